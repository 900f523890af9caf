"""The synthetic project that a release records: the busy project, and then a value in every other table and column."""

from contextlib import suppress

from llm_triage.core.errors import NotAllowedError
from llm_triage.core.filters import Filter
from llm_triage.core.modes import MarkSource
from llm_triage.core.taxonomy import Cause
from llm_triage.workflows.accounts import preferences, signing_in
from llm_triage.workflows.analysis import pairwise
from llm_triage.workflows.modes import managing, marking
from llm_triage.workflows.review import cards, queues, reviewing
from support import busy_project
from support.commands import invoke
from support.conversations import BOOK, BOOKING, about, picture, says
from support.mock_endpoint import mock_endpoint, verdicts
from support.mock_judge import any_check
from support.modes import NOTES
from support.projects import chats, review, stored, write_jsonl
from support.reviewers import Reviewer

CHATS, TRIALS = 12, 2
_EPISODES = (
    {"messages": BOOKING, "tools": [BOOK], "expected_calls": [{"name": "book", "arguments": {"flight": "KL13"}}]},
    {"messages": [*BOOKING, says("user", "Thank you.")], "tools": [BOOK], "passed": True},
    {"messages": [*BOOKING[:-1], {**BOOKING[-1], "reasoning_content": "The seat is held."}], "tools": [BOOK]},
    about(picture("cat")),
    {"prompt": "Describe a cat. Do not use any commas.", "generation": "Small, furry and quick."},
    {"prompt": "What is 6 times 7?", "generation": "42", "reference": "42", "passed": False, "grader_reason": "Curt."},
)


def fill(project, folder):
    """`folder` takes the files that are imported."""

    def command(*arguments):
        return invoke([*map(str, arguments), "--db", str(project.database.path)])

    busy_project.fill(project)
    _import(command, folder)
    _find_modes(project, command, folder)
    with mock_endpoint(_judge) as judge:
        asking = ("--url", judge.url, "--model", "judge", "--yes")
        (folder / "rubric.txt").write_text("It answers the question.\n")
        command("judge", "--rubric", folder / "rubric.txt", "--sample", CHATS - 2, "--dataset", "chats", *asking)
        command("pairwise", "chat-1", "chat-2", *asking)
        command("mode", "detect", "Poor reply", "--judge", "--trial", *asking)
    _review_on_cards(project)
    command("plan-review", 9, "--earlier", "chat-1", "--newer", "chat-2", "--dataset", "chats", "--seed", 1)
    command("sample", 2, "--dataset", "chats", "--ask", "Poor reply", "--seed", 1)
    command("snapshot", "create", "second", "--dataset", "chats", "--dataset", "episodes")
    preferences.set_language(project.acting_as("reviewer-b"), "ja")
    signing_in.sign_in(project, "admin", busy_project.PASSWORD, "192.0.2.1")
    with suppress(NotAllowedError):
        signing_in.sign_in(project, "nobody", busy_project.PASSWORD, "192.0.2.1")


def _import(command, folder):
    tuned = [{**row, "base_model": "chat-1"} for row in chats("chta-2", 8, CHATS)]
    command("import", write_jsonl(folder / "chats.jsonl", [*chats("chat-1", 2, CHATS), *tuned] * TRIALS))
    command("rename-version", "chta-2", "chat-2")
    command("rename-dataset", "chats.jsonl", "chats")
    command("set-score", "score", "--pass-from", 3)
    episodes = write_jsonl(folder / "episodes.jsonl", [{**row, "model_version": "agent"} for row in _EPISODES])
    command("import", episodes, "--dataset", "episodes", "--set", "task=booking")
    command("import", episodes, "--dataset", "episodes", "--set", "task=support", "--set", "prompt_type=a", "--replace")


def _find_modes(project, command, folder):
    records = stored(project, Filter(model_version=("chat-2",)))
    for each, note in zip(records, NOTES, strict=False):
        review(project, each.key, "other", note=note, cause=Cause.SETUP)
    review(project, stored(project, Filter(model_version=("agent",)))[0].key, "reasoning_breakdown", failed_turn=4)
    command("mode", "add", "Poor", "--definition", "The reply says that it is poor.")
    command("mode", "rename", "Poor", "Poor reply")
    marks = [{"key": each.key, "present": "poor" in each.record.generation} for each in records]
    command("mode", "mark", "Poor reply", write_jsonl(folder / "marks.jsonl", marks), "--reviewer", "reviewer-a")
    brush_off, poor = (managing.named(project, name) for name in ("Brush-off", "Poor reply"))
    marking.mark(project, poor, {records[0].key: True}, MarkSource.PAGE, decision=True)
    marking.mark(project, brush_off, {each.key: False for each in records}, MarkSource.SEARCH)
    marking.undo(project, brush_off, records[0].key)
    command("mode", "detect", "Brush-off", "--learned")
    command("mode", "add", "Shelved", "--category", "formatting_violation")
    command("mode", "detect", "Shelved", "--pattern", "^Shelf")
    command("mode", "suggest", "--offline")
    command("mode", "dismiss", 1)


def _review_on_cards(project):
    pairs = pairwise.stream(project, "chat-1", "chat-2")
    card = cards.answer(project, pairs, cards.CardRequest(tab="tab", want=1)).hand.cards[0]
    answer = {"kind": "pair", "key": card.key, "other": card.beside.key, "winner": "first"}
    cards.answer(project, pairs, cards.CardRequest(tab="tab", entries=[answer]))
    queue = queues.create(project, "episodes", Filter(dataset=("episodes",)), seed=1)
    Reviewer(project, "reviewer-a", queue).sync().answer().sync()
    Reviewer(project, "reviewer-b", queue).sync()  # Finds every record held, and asks for some.
    reviewing.bulk_confirm(project, Filter(model_version=("chat-1",), search="number 11"))


def _judge(body):
    told = body["messages"][0]["content"]
    if '"present"' in told:
        return verdicts({"reason": "It says so.", "verdict": "present"})
    return verdicts({"reason": "Clearer.", "verdict": "first"}) if '"second"' in told else any_check(body)
