"""One stored record, read-only, for any page that shows examples."""

import streamlit as st

from llm_triage.core.glossary import display_name
from llm_triage.core.message import Message, words
from llm_triage.core.modes import modes_present
from llm_triage.core.prelabel import Span
from llm_triage.core.record import UNNAMED_VERSION, ToolCall
from llm_triage.core.review import Verdict
from llm_triage.core.stored import ShownRecord, StoredRecord
from llm_triage.core.turns import Turn
from llm_triage.dashboard.widgets import timeline
from llm_triage.dashboard.widgets.text import Html, anchor, badge, block, html, line, shortened
from llm_triage.workflows.review.timeline import Timeline, blind_timeline, labelled_timeline, needs_timeline, reply_span

_ROLES = ("system", "user", "assistant", "tool")


def show(stored: ShownRecord) -> None:
    """The input and the output side by side, or a conversation beside what was expected of it."""
    record = stored.record
    if not needs_timeline(record):
        left, right = st.columns(2)
        with left:
            inputs(stored)
        with right:
            output(stored)
        return
    turns = _timeline(stored)
    beside = turns.expected is not None or record.context or record.reference is not None
    main, *sides = st.columns([3, 2] if beside else 1)
    with main:
        _output(stored, turns)
    for column in sides:
        with column:
            timeline.expected_calls(turns)
            _sources(stored)


def inputs(stored: ShownRecord) -> None:
    """For a conversation, its first request: `output` shows every turn."""
    record = stored.record
    if needs_timeline(record):
        block(
            words("record_text.first_request"),
            next((turn.content for turn in record.turns if turn.role == "user"), None),
        )
        timeline.expected_calls(blind_timeline(record))
    else:
        if record.history:
            block(words("record_text.earlier_turns"), "\n\n".join(map(_turn, record.history)))
        block(words("record_text.prompt"), record.prompt)
    _sources(stored)


def output(stored: ShownRecord) -> None:
    """The output or the conversation with its evidence marked, then its current label and a link to its page."""
    _output(stored, _timeline(stored) if needs_timeline(stored.record) else None)


def correction(verdict: Verdict) -> None:
    if verdict.correction:
        turn = verdict.failed_turn
        title = Message("record_text.correction") if turn is None else Message("timeline.corrected_turn", turn=turn)
        block(title, verdict.correction)


def modes_of(stored: ShownRecord) -> list[str]:
    return modes_present(stored.marks) if isinstance(stored, StoredRecord) else []


def opening(text: str | None) -> str:
    """The start of a text, on one line, for a table."""
    return " ".join(shortened(text or "", 300).split())


def _timeline(stored: ShownRecord) -> Timeline:
    if isinstance(stored, StoredRecord):
        return labelled_timeline(stored, stored.label.category)
    return blind_timeline(stored.record)


def _sources(stored: ShownRecord) -> None:
    record = stored.record
    if record.context:
        findings = stored.pre_label.findings if isinstance(stored, StoredRecord) else ()
        block(words("record_text.context"), record.context, [each.passage for each in findings if each.passage])
    if record.reference is not None:
        block(words("record_text.reference"), record.reference)


def _output(stored: ShownRecord, turns: Timeline | None) -> None:
    record = stored.record
    kind = "probe" if stored.probe and not record.metadata.get("synthetic") else "conversation" if turns else "output"
    title = Message(f"record_title.{kind}", version=record.model_version or UNNAMED_VERSION)
    if record.temperature is not None:
        title = Message("record_text.at_temperature", title=title, temperature=record.temperature)
    found: list[Span] = []
    verdict, current = None, str(html(words("record_text.hidden")))
    if isinstance(stored, StoredRecord):
        label = stored.label
        leading = (each for each in stored.pre_label.findings if each.category == label.category)
        found = [span for each in leading if (span := reply_span(record, each))]
        verdict = label.verdict
        current = f"{badge(label.category, label.subtype)} · {html(display_name(label.status))}"
        if names := modes_of(stored):
            current += f" · {html(words('record_text.modes', count=len(names), names=names))}"
    if turns:
        timeline.show(title, turns, verdict)
    else:
        block(title, record.generation + _calls(record.tool_calls), (verdict.spans if verdict else ()) or found)
    if record.error:
        block(words("record_text.error"), record.error)
    line(Html(f"{current} · {anchor(words('record_text.open'), 'record', key=stored.key)}"))


def _calls(calls: tuple[ToolCall, ...]) -> str:
    return "".join("\n" + words("record_text.tool_call", name=call.name, arguments=call.arguments) for call in calls)


def role_name(role: str) -> str:
    return words(f"record_role.{role}") if role in _ROLES else role.capitalize()


def _turn(turn: Turn) -> str:
    return f"{role_name(turn.role)}: {turn.content}"
