"""tau-bench's results: a row for each trial of a task, with the conversation in `traj`."""

import re
from collections.abc import Iterator, Sequence

from llm_triage.core.chat import as_turns, is_conversation
from llm_triage.core.coerce import convert
from llm_triage.core.expected_calls import IGNORED_TOOLS
from llm_triage.core.turns import Turn
from llm_triage.core.values import structure
from llm_triage.formats.layouts import call_errors
from llm_triage.formats.layouts.conversation import conversation_fields
from llm_triage.formats.layouts.layout import Item, Layout, Surroundings
from llm_triage.formats.lookup import dig, given, object_in, objects_at, without
from llm_triage.formats.names import field_of, names_output
from llm_triage.formats.rows import Columns

# The benchmark scores the state of its database. Its tools that leave that alone are named like this.
_CHANGES_NOTHING = re.compile(r"(?:get|find|list|search)_\w+|calculate|think|transfer_to_human_agents")
_TEXT_RESULT = "API output: "  # Its ReAct agents write their actions as text, and are answered as a user would be.
_TOLERANCE = 1e-6  # Its own, for a reward of 1.


def _matches(row: Columns) -> bool:
    if not {"task_id", "reward"} <= row.keys() or names_output(row):
        return False
    return is_conversation(messages := structure(row.get("traj"))) or messages == []


def _unpack(row: Columns, around: Surroundings) -> Iterator[Item]:
    turns, info = as_turns(row["traj"]), object_in(row.get("info"))
    task, trial = convert("id", row["task_id"]), convert("id", row.get("trial"))
    # The user is simulated and never says the same twice, so only the task can pair two episodes.
    found = conversation_fields(turns) | given(id=task and trial and f"{task}-{trial}", prompt_id=task)
    if error := info.get("error"):  # A run that crashed has a reward of 0, which is no verdict on the model.
        found = call_errors.failure(error) | found
    else:
        found |= given(passed=_passed(row["reward"])) | _expected(info, turns)
    rest = without(row, "traj", "info") | given(
        instruction_to_user=dig(info, "task", "instruction"), required_outputs=dig(info, "task", "outputs")
    )
    own = {field_of(column) or column for column, value in rest.items() if value is not None}
    yield Item(without(found, *own) | rest)


def _passed(reward: object) -> bool | None:
    try:
        return abs(float(str(reward)) - 1) <= _TOLERANCE
    except ValueError:
        return None


def _expected(info: Columns, turns: Sequence[Turn]) -> Columns:
    if dig(info, "task", "actions") is None or any(turn.content.startswith(_TEXT_RESULT) for turn in turns):
        return {}
    actions = [action for action in objects_at(info, "task", "actions") if action.get("name") != "respond"]
    calls = [{"name": action.get("name"), "arguments": action.get("kwargs")} for action in actions]
    names = {str(call["name"]) for call in calls} | {call.name for turn in turns for call in turn.tool_calls}
    return {"expected_calls": calls, IGNORED_TOOLS: sorted(filter(_CHANGES_NOTHING.fullmatch, names))}


LAYOUT = Layout("tau_bench", ("traj",), _matches, _unpack)
