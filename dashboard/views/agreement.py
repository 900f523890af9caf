"""How far reviewers agree; and, for an admin, the disputes and questions that wait for a decision."""

import streamlit as st

from llm_triage.core.filters import Filter
from llm_triage.core.glossary import display_name
from llm_triage.core.message import Message, sentences, words
from llm_triage.core.review import Review, ReviewKind, Status, Verdict, standing
from llm_triage.core.stored import StoredRecord
from llm_triage.core.taxonomy import SUBTYPES, Category
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets import drafts, record
from llm_triage.dashboard.widgets.filters import filter_bar
from llm_triage.dashboard.widgets.text import Html, badge, block, html, line, notice, say, table
from llm_triage.workflows.project import Project, Role
from llm_triage.workflows.review import agreement as workflow
from llm_triage.workflows.review.agreement import BAD_ITEM, Agreement, answer_name, coefficient_text
from llm_triage.workflows.review.guidelines import own_subtypes

_ANSWERS_IN_A_ROW = 3


def render() -> None:
    st.title(words("page_title.agreement"))
    project, chosen = session.current_project(), filter_bar()
    found = session.cached(workflow.agreement, project, chosen)
    _figures(found)
    _decisions(project, chosen, found)


def _figures(found: Agreement) -> None:
    if not found.records:
        notice(sentences(found.summary, Message("agreement.how_to_measure")))
        return
    with st.container(horizontal=True):
        st.metric(
            words("agreement_page.alpha"),
            say(coefficient_text(found.krippendorff_alpha)),
            help=words("agreement_page.alpha_help"),
        )
        if len(found.pairs) == 1:
            st.metric(
                words("agreement_page.kappa"),
                say(coefficient_text(found.cohen_kappa)),
                help=words("agreement_page.kappa_help"),
            )
        st.metric(words("agreement_page.disputed"), f"{found.disputed:,}")
        st.metric(words("agreement_page.decided"), f"{found.decided:,}")
    line(found.summary)
    if found.krippendorff_alpha is None:
        line(words("agreement_page.all_the_same"), quiet=True)
    with st.expander(words("agreement_page.details"), expanded=not (found.disputed or found.deferred)):
        left, right = st.columns(2)
        with left:
            table(_headings("reviewer", "with", "records", "agreed", "kappa"), found.pair_rows())
        with right:
            if found.confusions:
                table(_headings("category", "confused_with", "records"), found.confusion_rows())


def _headings(*names: str) -> list[str]:
    return [words(f"agreement_page.{name}") for name in names]


def _decisions(project: Project, chosen: Filter, found: Agreement) -> None:
    st.subheader(words("agreement_page.waiting"))
    total = found.disputed + found.deferred
    if not total:
        line(words("agreement_page.none_waiting"))
        return
    if not project.actor.has(Role.ADMIN):
        line(words("agreement_page.admin_decides", disputed=found.disputed, deferred=found.deferred))
        return
    place = st.session_state.get("dispute_place", 0) % total
    with st.container(horizontal=True, vertical_alignment="center"):
        for name, step in (("previous", -1), ("next", 1)):
            label, moved = words(f"agreement_page.{name}"), {"dispute_place": place + step}
            st.button(label, f"{name}_dispute", disabled=total == 1, on_click=st.session_state.update, args=(moved,))
        line(
            words(
                "agreement_page.place", place=place + 1, total=total, disputed=found.disputed, deferred=found.deferred
            )
        )
    status, offset = (Status.DISPUTED, place) if place < found.disputed else (Status.DEFERRED, place - found.disputed)
    if stored := workflow.waiting(project, status, chosen, offset):
        _dispute(project, stored)


def _dispute(project: Project, stored: StoredRecord) -> None:
    """Shows one record to decide. Each widget's key names it, so that a late click cannot decide the next one."""
    record.show(stored)
    reviews = standing(stored.history)
    for start in range(0, len(reviews), _ANSWERS_IN_A_ROW):
        row = reviews[start : start + _ANSWERS_IN_A_ROW]
        for column, review in zip(st.columns(len(row), border=True), row, strict=True):
            with column:
                _answer(project, stored, review)
    with st.expander(words("agreement_page.another"), expanded=stored.label.status is not Status.DISPUTED):
        _own_answer(project, stored)
    drafts.keep()


def _answer(project: Project, stored: StoredRecord, review: Review) -> None:
    if not (verdict := review.verdict):
        return
    who = f"<strong>{html(review.reviewer)}</strong>"
    if review.kind is ReviewKind.DEFERRAL:
        line(Html(f"{who} {html(words('agreement_page.asks'))}"))
        line(verdict.note or words("agreement_page.no_question"))
        return
    answer = html(answer_name(BAD_ITEM)) if verdict.bad_item else badge(verdict.category, verdict.subtype)
    line(Html(f"{who} · {answer}"))
    details = (
        (verdict.second_category, words("agreement_page.also", category=display_name(verdict.second_category))),
        (verdict.cause, words("agreement_page.cause", cause=display_name(verdict.cause))),
        (verdict.conflict_flag, words("record_field.conflict_flag")),
        (verdict.unverifiable_flag, words("record_field.unverifiable_flag")),
        (review.source == "bulk", words("agreement_page.bulk")),
    )
    if shown := [text for applies, text in details if applies]:
        line(" · ".join(shown), quiet=True)
    if verdict.note:
        line(verdict.note)
    if verdict.spans:
        block(
            words("agreement_page.marked"),
            "\n".join(stored.record.generation[start:end] for start, end in verdict.spans),
        )
    if verdict.failed_turn is not None:
        line(Message("timeline.failed_turn", turn=verdict.failed_turn))
    record.correction(verdict)
    if st.button(words("agreement_page.accept"), key=f"accept_{stored.key}_{review.id}"):
        _decide(project, stored, verdict)


def _own_answer(project: Project, stored: StoredRecord) -> None:
    left, right = st.columns(2)
    answer = left.selectbox(
        words("agreement_page.category"),
        [*Category, BAD_ITEM],
        None,
        lambda each: say(answer_name(each)),
        key=f"category_{stored.key}",
        placeholder=words("label_names.choose"),
    )
    category = Category.UNDETERMINED if answer in (None, BAD_ITEM) else Category(str(answer))
    own = [name for name, parent in own_subtypes(project).items() if parent == category]
    subtypes = [*SUBTYPES[category], *own]
    subtype = right.selectbox(
        words("agreement_page.subtype"),
        subtypes,
        None,
        display_name,
        key=f"subtype_{stored.key}_{category}",
        disabled=not subtypes,
        placeholder=words("agreement_page.choose_subtype"),
    )
    with left:
        note = drafts.field(words("agreement_page.note"), f"note_{stored.key}")
    with right:
        correction = drafts.field(words("record_text.correction"), f"correction_{stored.key}")
    if st.button(words("agreement_page.decide"), key=f"decide_{stored.key}", type="primary", disabled=answer is None):
        verdict = Verdict(
            category, subtype, note=note or None, correction=correction or None, bad_item=answer == BAD_ITEM
        )
        _decide(project, stored, verdict)


def _decide(project: Project, stored: StoredRecord, verdict: Verdict) -> None:
    workflow.decide(project, stored.key, verdict)
    st.toast(say(Message("agreement.decided", answer=answer_name(workflow.answer_of(verdict)))))
    st.rerun()
