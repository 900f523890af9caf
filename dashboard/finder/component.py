"""Mounts the queue, saves its answers, and sends it the next records: the likeliest, or those of an audit."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from llm_triage.classifier.text import shortened
from llm_triage.core.filters import Filter
from llm_triage.core.message import Message, words
from llm_triage.core.metadata import grader_reason
from llm_triage.core.modes import MarkSource, Mode
from llm_triage.core.record import UNNAMED_VERSION, ToolCall
from llm_triage.core.stored import ShownRecord, StoredRecord
from llm_triage.dashboard.card.link import for_browser, request_from, setup_for
from llm_triage.dashboard.card.sources import FINDER_SCRIPT, FINDER_STYLE
from llm_triage.dashboard.widgets.record import role_name
from llm_triage.dashboard.widgets.text import explained, say
from llm_triage.workflows.analysis import mode_audits
from llm_triage.workflows.modes import finding
from llm_triage.workflows.modes.suggesting import notes_on
from llm_triage.workflows.project import Project
from llm_triage.workflows.review import outbox

_KEY = "mode-finder"
_AHEAD = 12  # Records that the browser holds, so that a key never waits for the server.
_CHARACTERS = 50_000
_mount = st.components.v2.component("mode_finder", js=FINDER_SCRIPT, css=FINDER_STYLE, isolate_styles=False)


class _FinderRequest(outbox.OutboxRequest, frozen=True):
    skipped: frozenset[str] = frozenset()


@st.fragment
def finder(project: Project, mode: Mode, chosen: Filter) -> None:
    with explained():
        data, skipped = _receive(project, mode, MarkSource.SEARCH, chosen)
        found = finding.likeliest(project, mode, _AHEAD, chosen, skipped)
        marked = Message("finder.marked", present=found.present, absent=found.absent)
        _show(data, [_card(each, hints=True) for each in found.records], marked, found.notes)


def audit_queue(project: Project, mode: Mode) -> None:
    """An audit's records in their random order, with no sign of what anyone or anything said of them."""
    if audit := mode_audits.current(project, mode):
        _audit_queue(project, mode, audit.audit.id)


@st.fragment
def _audit_queue(project: Project, mode: Mode, first_shown: int) -> None:
    """The queue starts again when the page opens on another audit than `first_shown`."""
    with explained():
        data, skipped = _receive(project, mode, MarkSource.AUDIT, first_shown)
        if audit := mode_audits.current(project, mode):
            cards = [_card(each) for each in mode_audits.next_records(project, audit, _AHEAD, skipped)]
            note = "in_order" if cards else "skipped" if audit.unanswered else "finished"
            _show(data, cards, audit.progress, [Message(f"mode_audit.{note}")])


def _receive(
    project: Project, mode: Mode, source: MarkSource, among: Filter | int
) -> tuple[dict[str, Any], frozenset[str]]:
    """Saves the browser's outbox. Returns the setup with the reply, and the keys of the records that were skipped."""
    setup = setup_for(project, project.revision()[0], [mode.id, among]) | {"mode": mode, "source": source}
    if request := request_from(_KEY, setup, _FinderRequest):
        return {"setup": setup, "reply": outbox.save(project, request)}, request.skipped
    return {"setup": setup}, frozenset()


def _show(data: dict[str, Any], cards: list[dict[str, Any]], status: Message, notes: Sequence[Message]) -> None:
    queue = {"records": cards, "status": status, "note": " ".join(map(say, notes))}
    _mount(key=_KEY, data=for_browser(data | queue), on_sync_change=lambda: None)


def _card(stored: ShownRecord, *, hints: bool = False) -> dict[str, Any]:
    """Each side is a list of (heading, text). The browser shows both as plain text.

    The `hints` are the version, reviewers' notes and the grader's reason.
    """
    record = stored.record
    earlier = record.turns[: record.reply_turn]
    turns = [(role_name(turn.role), _with_calls(turn.content, turn.tool_calls)) for turn in earlier]
    given = [
        *(turns if record.history else [(words("finder.prompt"), record.prompt)]),
        (words("finder.context"), record.context if record.context_is_apart else None),
        (words("finder.reference"), record.reference),
    ]
    output = _with_calls(record.generation, record.tool_calls) or words("finder.empty")
    said: list[tuple[str, str | None]] = [(words("detector.output"), output)]
    if hints and isinstance(stored, StoredRecord):
        said = [
            (words("finder.output", version=record.model_version or UNNAMED_VERSION), output),
            (words("finder.notes"), notes_on(stored)),
            (words("finder.grader_reason"), grader_reason(record.metadata)),
        ]
    sides = [[(heading, shortened(text, _CHARACTERS)) for heading, text in side if text] for side in (given, said)]
    return {"key": stored.key, "sides": sides}


def _with_calls(text: str, calls: tuple[ToolCall, ...]) -> str:
    return "\n".join([text, *(f"{call.name}({call.arguments})" for call in calls)]).strip()
