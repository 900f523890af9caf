"""Mounts the queue, saves its answers, and sends it the next likeliest records."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Literal

import msgspec
import streamlit as st

from llm_triage.classifier.text import shortened
from llm_triage.core.errors import NotFoundError, TriageError
from llm_triage.core.filters import Filter
from llm_triage.core.message import words
from llm_triage.core.metadata import grader_reason
from llm_triage.core.modes import MarkSource, Mode
from llm_triage.core.record import UNNAMED_VERSION, ToolCall, digest
from llm_triage.core.stored import StoredRecord
from llm_triage.dashboard.widgets.text import explained, say
from llm_triage.workflows.modes import finding, marking
from llm_triage.workflows.modes.suggesting import notes_on
from llm_triage.workflows.project import Project

_KEY, _SAVED = "mode-finder", "mode-finder-saved"
_AHEAD = 12  # Records that the browser holds, so that a key never waits for the server.
_CHARACTERS = 50_000
_SCRIPT, _STYLE = (Path(__file__).with_name(name).read_text(encoding="utf-8") for name in ("finder.js", "finder.css"))
_mount = st.components.v2.component("mode_finder", js=_SCRIPT, css=_STYLE, isolate_styles=False)


class _Entry(msgspec.Struct):
    """It names its own mode and record, so that it can be saved on no other."""

    sequence: int
    mode: int
    key: str
    action: Literal["yes", "no", "undo"]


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
        data = {
            "owner": _owner(project),
            "stream": digest([mode.id, chosen]),
            "mode": mode.id,
            "saved": st.session_state[_SAVED],
            "records": [_card(each) for each in found.records],
            "labels": _labels(),
            "marked": words("finder.marked", present=found.present, absent=found.absent),
            "note": " ".join(map(say, found.notes)),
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
            with suppress(NotFoundError):  # The record or the mode is gone, and later entries must still be saved.
                if entry.action == "undo":
                    marking.undo(project, own, entry.key)
                else:
                    marking.mark(project, own, {entry.key: entry.action == "yes"}, MarkSource.SEARCH)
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


def _card(stored: StoredRecord) -> dict[str, Any]:
    """Each side is a list of (heading, text). The browser shows both as plain text."""
    record = stored.record
    turns = [(turn.role, _with_calls(turn.content, turn.tool_calls)) for turn in record.turns[: record.reply_turn]]
    given = [
        *(turns if record.history else [(words("finder.prompt"), record.prompt)]),
        (words("finder.context"), record.context if record.context_is_apart else None),
        (words("finder.reference"), record.reference),
    ]
    title = words("finder.output", version=record.model_version or UNNAMED_VERSION)
    said = [
        (title, _with_calls(record.generation, record.tool_calls) or words("finder.empty")),
        (words("finder.notes"), notes_on(stored)),
        (words("finder.grader_reason"), grader_reason(record.metadata)),
    ]
    sides = [[(heading, shortened(text, _CHARACTERS)) for heading, text in side if text] for side in (given, said)]
    return {"key": stored.key, "sides": sides}


def _with_calls(text: str, calls: tuple[ToolCall, ...]) -> str:
    return "\n".join([text, *(f"{call.name}({call.arguments})" for call in calls)]).strip()
