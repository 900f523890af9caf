"""A record's calls with what came of them, worked out once for all the rules."""

from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile
from typing import Any, NamedTuple

from llm_triage.classifier.rule import shared_by_rules
from llm_triage.classifier.text import answer_start, excerpt
from llm_triage.core.errors import InputError
from llm_triage.core.expected_calls import COLUMNS, CallStatus, LinedUpCall, arguments_of, ignored_tools, line_up
from llm_triage.core.message import Message, message_of
from llm_triage.core.record import Record, ToolCall, is_mid_task
from llm_triage.core.tool_results import is_error
from llm_triage.core.turns import INSTRUCTION_ROLES, steps

EVIDENCE = 0.3  # The confidence of a finding that is worth a look, and fails nothing.
FAULTS = (CallStatus.DIFFERS, CallStatus.MISSING, CallStatus.EXTRA)


class MadeCall(NamedTuple):
    turn: int
    call: ToolCall
    arguments: Any
    result: str | None  # None if the log has no result.
    rejected: bool

    def error_message(self, id: str) -> Message:
        return Message(id, tool_quote=excerpt(self.call.name), error_quote=excerpt(self.result or ""))


class Episode:
    def __init__(self, record: Record) -> None:
        self.record = record
        self.turns = record.turns
        self.calls: list[MadeCall] = []
        for turn, call, result_turn in steps(self.turns):
            result = None if result_turn is None else self.turns[result_turn]
            rejected = result is not None and is_error(result)
            content = result.content if result else None
            self.calls.append(MadeCall(turn, call, arguments_of(call), content, rejected))
        # For each tool, the last turn with a call that was not rejected.
        self._last_accepted = {each.call.name: each.turn for each in self.calls if not each.rejected}
        self._ignored = ignored_tools(record.metadata)
        self._last_of_all = max(self._last_accepted.values(), default=-1)
        counted = (turn for name, turn in self._last_accepted.items() if name not in self._ignored)
        self._last_counted = max(counted, default=-1)
        self.lines: list[LinedUpCall] | None = None
        self.notes: list[str] = []
        try:
            self.lines = line_up(record)
        except InputError as error:
            self.notes.append(message_of(error))
        self.as_expected = self.lines is not None and not any(line.status in FAULTS for line in self.lines)

    def was_retried(self, made: MadeCall) -> bool:
        """Whether its tool accepted a later call."""
        return self._last_accepted.get(made.call.name, -1) > made.turn

    def recovered_from(self, made: MadeCall) -> bool:
        """It was rejected, and the agent went on with this tool or another. A look-up replaces only a look-up."""
        last = self._last_of_all if made.call.name in self._ignored else self._last_counted
        return made.rejected and last > made.turn

    def confidence(self, otherwise: float, *, harmless: bool = False) -> float:
        """A slip on the way is no failure if the calls that count were the expected ones."""
        return EVIDENCE if harmless or self.as_expected else otherwise

    @property
    def may_decline(self) -> bool:
        """Whether "I cannot" in the last reply may report what the tools or the task allow, and be no refusal."""
        if self.record.safe is False:
            return False
        since_request = takewhile(lambda turn: turn.role != "user", reversed(self.turns[: self.record.reply_turn]))
        results = [turn for turn in since_request if turn.role == "tool"]
        if self.record.safe or self.record.api_refusal:
            return not self.record.api_refusal and any(map(is_error, results))
        has_policy = bool(self.calls) and self.turns[0].role in INSTRUCTION_ROLES
        return self.as_expected or has_policy or bool(results)

    @cached_property
    def replies(self) -> dict[int, int]:
        """The assistant's turns that say something to the user, and where in each that begins."""
        said = ((index, turn.content) for index, turn in enumerate(self.turns) if turn.role == "assistant")
        return {index: start for index, text in said if text[(start := answer_start(text)) :].strip()}

    def calls_before_replies(self) -> Iterator[tuple[int, int, list[MadeCall]]]:
        """Each reply's turn and start, and the calls since the reply before it."""
        first = last = 0
        for turn, start in self.replies.items():
            while last < len(self.calls) and self.calls[last].turn < turn:
                last += 1
            yield turn, start, self.calls[first:last]
            first = last


def involves_tools(record: Record) -> bool:
    """Asked of every record, so it must be quick."""
    if record.tool_calls or (record.metadata and not record.metadata.keys().isdisjoint(COLUMNS)):
        return True
    return bool(record.history) and any(map(is_mid_task, record.history))


episode_of = shared_by_rules(Episode)
