"""Mounts the queue, saves its answers, and sends it the next records: the likeliest, or those of an audit."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Literal

import msgspec
import streamlit as st

from llm_triage.classifier.text import shortened
from llm_triage.core.errors import NotFoundError, TriageError
from llm_triage.core.filters import Filter
from llm_triage.core.message import Message, words
from llm_triage.core.metadata import grader_reason
from llm_triage.core.modes import MarkSource, Mode
from llm_triage.core.record import UNNAMED_VERSION, ToolCall, digest
from llm_triage.core.stored import ShownRecord, StoredRecord
from llm_triage.dashboard.inline_code import joined, one_module
from llm_triage.dashboard.widgets.record import role_name
from llm_triage.dashboard.widgets.text import explained, say
from llm_triage.workflows.analysis import mode_audits
from llm_triage.workflows.modes import finding, marking
from llm_triage.workflows.modes.suggesting import notes_on
from llm_triage.workflows.project import Project

_KEY, _SAVED = "mode-finder", "mode-finder-saved"
_AHEAD = 12  # Records that the browser holds, so that a key never waits for the server.
_CHARACTERS = 50_000
_FOLDER = Path(__file__).parent
_SCRIPT = one_module([_FOLDER.with_name("card") / "keyboard.js", _FOLDER / "finder.js"])
_STYLE = joined([_FOLDER / "finder.css"])
_mount = st.components.v2.component("mode_finder", js=_SCRIPT, css=_STYLE, isolate_styles=False)


class _Entry(msgspec.Struct):
    """It names its own mode and record, so that it can be saved on no other."""

    sequence: int
    mode: int
    key: str
    action: Literal["yes", "no", "undo"]
    audit: bool = False


class _Sync(msgspec.Struct):
    owner: str = ""
    client: str = ""
    entries: list[_Entry] = []  # Sent again until they are acknowledged.
    skipped: list[str] = []


@st.fragment
def finder(project: Project, mode: Mode, chosen: Filter) -> None:
    with explained():
        sync = _receive(project, mode)
        found = finding.likeliest(project, mode, _AHEAD, chosen, set(sync.skipped))
        marked = Message("finder.marked", present=found.present, absent=found.absent)
        _show(project, mode, chosen, [_card(each, hints=True) for each in found.records], marked, found.notes)


@st.fragment
def audit_queue(project: Project, mode: Mode) -> None:
    """An audit's records in their random order, with no sign of what anyone or anything said of them."""
    with explained():
        sync = _receive(project, mode)
        if audit := mode_audits.current(project, mode):
            cards = [_card(each) for each in mode_audits.next_records(project, audit, _AHEAD, set(sync.skipped))]
            note = "in_order" if cards else "skipped" if audit.unanswered else "finished"
            _show(project, mode, audit.audit.id, cards, audit.progress, [Message(f"mode_audit.{note}")])


def save_waiting(project: Project, mode: Mode) -> None:
    """Shows nothing. Streamlit may drop an answer that is sent as the queue is left, so the browser sends it again."""
    _receive_if_leaving(project, mode)
    data = {"owner": _owner(project), "saved": st.session_state[_SAVED], "stream": "", "records": [], "unseen": True}
    with st.container(key="waiting_marks"):
        _mount(key=_KEY, data=data, on_sync_change=partial(_receive_if_leaving, project, mode))


def _show(
    project: Project,
    mode: Mode,
    source: Filter | int,
    cards: list[dict[str, Any]],
    status: Message,
    notes: Sequence[Message],
) -> None:
    """`source` is the filter of a search, or the id of an audit."""
    data = {
        "owner": _owner(project),
        "stream": digest([mode.id, source]),
        "mode": mode.id,
        "audit": isinstance(source, int),
        "saved": st.session_state[_SAVED],
        "records": cards,
        "labels": _labels(),
        "marked": say(status),
        "note": " ".join(map(say, notes)),
    }
    _mount(key=_KEY, data=data, on_sync_change=partial(_receive_if_leaving, project, mode))


def _receive_if_leaving(project: Project, mode: Mode) -> None:
    """A callback runs even when the queue is not drawn again. If it is, `finder` shows the error."""
    with suppress(TriageError):
        _receive(project, mode)


def _receive(project: Project, mode: Mode) -> _Sync:
    """Saves each entry once."""
    sync = msgspec.convert(st.session_state.get(_KEY, {}).get("sync") or {}, _Sync)
    saved: dict[str, int] = st.session_state.setdefault(_SAVED, {})
    for entry in sync.entries if sync.owner == _owner(project) else ():
        if entry.sequence > saved.get(sync.client, 0):
            own = msgspec.structs.replace(mode, id=entry.mode)
            source = MarkSource.AUDIT if entry.audit else MarkSource.SEARCH
            with suppress(NotFoundError):  # The record or the mode is gone, and later entries must still be saved.
                if entry.action == "undo":
                    marking.undo(project, own, entry.key)
                else:
                    marking.mark(project, own, {entry.key: entry.action == "yes"}, source)
            saved[sync.client] = entry.sequence
    return sync


def _owner(project: Project) -> str:
    return digest([project.revision()[0], project.actor.name])


def _labels() -> dict[str, str]:
    return {
        "question": words("finder.question"),
        "yes": words("finder.yes"),
        "no": words("finder.no"),
        "skip": words("finder.skip"),
        "undo": words("finder.undo"),
        "open": words("finder.open"),
        "saving": words("finder.saving"),
        "waiting": words("finder.waiting"),
    }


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
