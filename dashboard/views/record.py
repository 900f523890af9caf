"""One record, at an address of its own: its evidence, its modes, its fields and its history."""

import json
from collections.abc import Iterator

import streamlit as st

from llm_triage.core.glossary import display_name, remedy_for_record
from llm_triage.core.message import Message, sentences, words
from llm_triage.core.metadata import grader_reason
from llm_triage.core.review import Review, ReviewKind, standing
from llm_triage.core.stored import ShownRecord, StoredRecord
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets import decision_path, navigation, record, record_marks
from llm_triage.dashboard.widgets.text import Html, badge, block, html, line, notice, shortened, table
from llm_triage.workflows.analysis import attributing
from llm_triage.workflows.project import Project, Role, records
from llm_triage.workflows.report import pins
from llm_triage.workflows.review import assurance, reviewing

_FIELDS = (
    *("id", "prompt_id", "base_model", "task", "prompt_safe", "passed"),
    *("finish_reason", "expected_format", "expected_schema"),
)
_SOURCES = ("bulk", "import", "reused")


def render() -> None:
    project = session.current_project()
    st.title(words("page_title.record"), anchor=False)
    stored = records.one(project, st.query_params.get("key", ""))
    with st.container(horizontal=True, vertical_alignment="center"):
        line(" · ".join(filter(None, (stored.record.id, stored.dataset))), quiet=True)
        navigation.link(words("record_page.review"), "review", {"key": stored.key})
        if prompt := stored.record.prompt_id or stored.record.input_digest():
            navigation.link(words("record_page.siblings"), "records", {"prompt_id": prompt, "probes": "true"})
        _pin(project, stored)
    record.show(stored)
    if not isinstance(stored, StoredRecord):
        notice(Message("blinding.why"))
        return
    if stored.label.verdict:
        record.correction(stored.label.verdict)
    record_marks.show(project, stored)
    _pre_label(project, stored)
    if explanation := attributing.explain(project, stored):
        st.header(words("record_page.why"), anchor=False)
        decision_path.show(explanation)
    _history(project, stored)
    st.header(words("record_page.fields"), anchor=False)
    table(_headings("field", "value"), _fields(stored))


def _headings(*names: str) -> list[str]:
    return [words(f"record_column.{name}") for name in names]


def _pin(project: Project, stored: ShownRecord) -> None:
    pinned = pins.is_pinned(project, stored.key)
    label = words("record_page.unpin" if pinned else "record_page.pin")
    if st.button(label, "pin", icon=":material/keep:", disabled=not project.actor.has(Role.REVIEWER)):
        pins.set_pinned(project, stored.key, not pinned)
        st.rerun()


def _pre_label(project: Project, stored: StoredRecord) -> None:
    proposed, label = stored.pre_label, stored.label
    st.header(words("record_page.pre_label"), anchor=False)
    assured = assurance.of_record(project, stored)
    name = html(Message("passes.unchecked")) if assured.unchecked else badge(proposed.category, proposed.subtype)
    line(Html(f"{name}{html(words('separator.after_label'))}{html(proposed.reason)}"))
    line(Html(" · ".join(html(part) for part in (assured.text, assured.grade) if part)), quiet=True)
    if reason := grader_reason(stored.record.metadata):
        block(words("record_page.grader_reason"), reason)
    safety_known = stored.record.safe is not None or label.verdict is not None
    if advice := remedy_for_record(label.category, label.subtype, safety_known=safety_known):
        line(words("record_page.remedy", advice=advice))
    checks = [display_name(check).lower() for check in proposed.checked]
    checked = Message("record_page.checked", checks=checks) if checks else Message("record_page.checked_nothing")
    line(sentences(checked, *proposed.notes), quiet=True)
    if proposed.findings:
        rows = [
            (badge(each.category, each.subtype), each.reason, assurance.strength(each.confidence))
            for each in proposed.findings
        ]
        headings = _headings("finding", "evidence", "strength")
        turns = ["" if each.turn is None else str(each.turn) for each in proposed.findings]
        if any(turns):
            table(headings + _headings("turn"), [(*row, turn) for row, turn in zip(rows, turns, strict=True)])
        else:
            table(headings, rows)


def _history(project: Project, stored: StoredRecord) -> None:
    st.header(words("record_page.history"), anchor=False)
    if not stored.history:
        line(words("record_page.no_reviews"), quiet=True)
        return
    live = standing(stored.history)
    rows = [
        (
            f"{each.created_at:%Y-%m-%d %H:%M:%S} UTC",
            each.reviewer,
            _what(each, stored),
            _details(each),
            words("record_page.yes") * (each in live),
        )
        for each in reversed(stored.history)
    ]
    table(_headings("when", "who", "what", "details", "stands"), rows)
    own = [each.id for each in live if each.reviewer == project.actor.name and each.id]
    if own and st.button(words("record_page.undo"), "undo_review"):
        reviewing.undo(project, stored.key, own[-1])
        st.rerun()


def _what(review: Review, stored: StoredRecord) -> str:
    if review.verdict is None:
        undone = next(each for each in stored.history if each.id == review.undoes)
        return Html(f"{html(words('record_page.undid', reviewer=undone.reviewer))} {_what(undone, stored)}")
    if review.kind is ReviewKind.DEFERRAL:
        return html(words("record_page.deferred"))
    verdict = review.verdict
    label = html(words("agreement.bad_item")) if verdict.bad_item else badge(verdict.category, verdict.subtype)
    return Html(f"{html(words('record_page.decided'))} {label}") if review.kind is ReviewKind.DECISION else label


def _details(review: Review) -> str:
    verdict = review.verdict
    if verdict is None:
        return ""
    overrode = review.shown_category not in (None, verdict.category) and not review.blind
    parts = [
        overrode and words("review_detail.changed", category=review.shown_category),
        verdict.second_category and words("review_detail.also", category=verdict.second_category),
        verdict.conflict_flag and words("review_detail.conflict"),
        verdict.unverifiable_flag and words("review_detail.unverifiable"),
        verdict.cause and words("review_detail.cause", cause=verdict.cause),
        verdict.spans and words("review_detail.spans"),
        verdict.failed_turn is not None and words("review_detail.failed_turn", turn=verdict.failed_turn),
        verdict.correction and words("review_detail.correction"),
        review.blind and words("review_detail.blind"),
        review.source in _SOURCES and words(f"review_source.{review.source}"),
        verdict.note and words("review_detail.note", note=verdict.note),
    ]
    return " · ".join(str(part) for part in parts if part)


def _fields(stored: StoredRecord) -> Iterator[tuple[str, str]]:
    given, label = stored.record, stored.label
    own = {name: getattr(given, name) for name in _FIELDS} | {
        "prompt_type": display_name(given.prompt_type) or None,
        "conflict_flag": label.conflict_flag or None,
        "unverifiable_flag": label.unverifiable_flag or None,
    }
    values = [(words(f"record_field.{name}"), value) for name, value in own.items()]
    values += [*given.metadata.items(), (words("record_field.key"), stored.key)]
    for title, value in values:
        if isinstance(value, bool):
            yield title, words("record_page.yes" if value else "record_page.no")
        elif value is not None:
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            yield title, shortened(text, 2000)
