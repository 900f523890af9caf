"""What to do: remedies by the failures they would address, with examples of those failures."""

from collections.abc import Collection, Iterator, Sequence
from math import ceil
from typing import TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from llm_triage.analytics.wording import count
from llm_triage.core.actions import ActionStatus, Kind, Tracking
from llm_triage.core.filters import NO_SUBTYPE, Filter
from llm_triage.core.message import Message, sentences
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets import filters, record
from llm_triage.dashboard.widgets.text import Html, anchor, badge, explained, html, line, literal, notice, say
from llm_triage.workflows.analysis import actions
from llm_triage.workflows.analysis.actions import Action, FollowUpResult
from llm_triage.workflows.analysis.patterns import Pattern, patterns
from llm_triage.workflows.analysis.version_pairs import latest_pair
from llm_triage.workflows.project import Project, Role
from llm_triage.workflows.project.catalogue import catalogue

T = TypeVar("T")

ON_A_PAGE = 10
_LINKED = 50  # Keys in a link to a pattern's records.
_FIELDS = {"owner": "Owner", "status": "Status", "note": "Note", "since": "Measure from"}
_AS_ABOVE = "As chosen above"


def render() -> None:
    project = session.current_project()
    st.title("Actions", anchor=False)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        picker, earlier_picker = st.container(width=220), st.container(width=220)
        chosen = filters.filter_bar([name for name in filters.INPUTS if name != "model_version"])
    versions = session.cached(catalogue, project).versions
    offered = [name for name in versions if name in chosen.model_version] or versions
    if not offered:
        notice("This project has only probe outputs, which count in no rate.")
        return
    _, latest = session.cached(latest_pair, project, offered)
    version = picker.selectbox("Failures of", offered, offered.index(latest))
    before, _ = session.cached(latest_pair, project, offered, version)
    others = [name for name in versions if name != version]
    earlier = None
    if others:
        default = others.index(before) if before else None
        earlier = earlier_picker.selectbox("Compared with", others, default, placeholder="No earlier version")
    with st.spinner("Ranking the remedies…"):
        ranked = session.cached(actions.actions, project, version, chosen, earlier)
    if not ranked:
        notice("None of these records is a failure, so there is nothing to remedy.")
        return
    for box, action in _page(ranked, "remedies"):
        with box:
            _action(project, action, version, versions, chosen)


def _action(project: Project, action: Action, version: str, versions: Sequence[str], chosen: Filter) -> None:
    kind = action.kind
    facts, form = st.columns([6, 5], gap="large")
    with facts:
        subtype = (kind.subtype or NO_SUBTYPE,)
        own = filters.parameters(
            chosen, model_version=(version,), category=(kind.category,), subtype=subtype, in_rates=True
        )
        size = anchor(count(action.failures, "failure"), "records", **own) if action.failures else "no failures"
        line(Html(f"<strong>{badge(*kind)}</strong> · {size}"))
        line(sentences(*action.advice))
        if action.causes:
            line(Message("attribution.cause", cause=action.causes_text), quiet=True)
        if follow_up := action.follow_up:
            result = follow_up.result
            text = Html(f"<strong>{html(result.text)}</strong> {html(sentences(*follow_up.details))}")
            if result in (FollowUpResult.FELL, FollowUpResult.ROSE):
                notice(text, "success" if result is FollowUpResult.FELL else "warning")
            else:
                line(text, quiet=True)
        else:
            why = "follow_up.filtered_by_label" if chosen.selects_by_label else "follow_up.needs_two_versions"
            line(Message(why), quiet=True)
    with form:
        _tracking(project, action, versions)
    if action.failures:
        examples = st.expander("Examples", key=f"examples_{kind}", on_change="rerun")
        if examples.open:
            with examples:
                for pattern in _patterns(project, version, chosen):
                    if pattern.kind == kind:
                        _pattern(pattern)


def _tracking(project: Project, action: Action, versions: Sequence[str]) -> None:
    kind, locked = action.kind, not project.actor.has(Role.REVIEWER)
    # Filled once: showing someone else's change on a later run would wipe out what is being typed.
    if _key(kind, "owner") not in st.session_state:
        held = action.tracking
        _fill(kind, held if held.since in versions else held._replace(since=None))
    with st.form(_key(kind, "form"), border=False):
        first, second, third = st.columns([3, 3, 4])
        first.text_input(_FIELDS["owner"], max_chars=actions.LONGEST_OWNER, key=_key(kind, "owner"), disabled=locked)
        second.selectbox(
            _FIELDS["status"],
            list(ActionStatus),
            format_func=lambda each: say(each.text),
            key=_key(kind, "status"),
            disabled=locked,
        )
        third.selectbox(
            _FIELDS["since"], versions, None, key=_key(kind, "since"), placeholder=_AS_ABOVE, disabled=locked
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.text_area(
                _FIELDS["note"],
                height="content",
                max_chars=actions.LONGEST_NOTE,
                key=_key(kind, "note"),
                disabled=locked,
            )
            st.form_submit_button("Save", disabled=locked, key=_key(kind, "save"), on_click=_save, args=(kind,))
        if told := st.session_state[_key(kind, "told")]:
            notice(*told)


def _key(kind: Kind, name: str) -> str:
    return f"remedy_{name}_{kind.category}_{kind.subtype or ''}"


def _fill(kind: Kind, held: Tracking, sparing: Collection[str] = ()) -> None:
    st.session_state[_key(kind, "seen")], st.session_state[_key(kind, "told")] = held, None
    for name in _FIELDS.keys() - sparing:
        st.session_state[_key(kind, name)] = getattr(held, name)


def _save(kind: Kind) -> None:
    typed = Tracking(*(st.session_state[_key(kind, name)] for name in Tracking._fields))
    with explained():
        saved = actions.track(session.current_project(), kind, typed, st.session_state[_key(kind, "seen")])
        _fill(kind, saved.tracking, sparing=saved.clashes)
        if saved.clashes:
            theirs = {**saved.tracking._asdict(), "status": saved.tracking.status.text}
            clashes = [
                Message("remedy.clash", field=_FIELDS[name], theirs=theirs[name])
                if theirs[name]
                else Message("remedy.clash_with_empty", field=_FIELDS[name])
                for name in saved.clashes
            ]
            st.session_state[_key(kind, "told")] = sentences(*clashes, Message("remedy.after_a_clash")), "warning"
            return
        if saved.by_others:
            fields = [_FIELDS[name] for name in saved.by_others]
            st.session_state[_key(kind, "told")] = Message("remedy.merged", fields=fields), "info"
        st.toast(literal(Message("remedy.saved", kind=kind.title)))


def _patterns(project: Project, version: str, chosen: Filter) -> list[Pattern]:
    with st.spinner("Grouping similar failures…"):
        return session.cached(patterns, project, version, chosen)


def _pattern(pattern: Pattern) -> None:
    label = f"Read {_LINKED} of them" if len(pattern.keys) > _LINKED else "Read them"
    line(Html(f"{html(pattern.description)} · {anchor(label, 'records', key=pattern.keys[:_LINKED])}"))
    record.show(pattern.example)


def _page(items: Sequence[T], name: str) -> Iterator[tuple[DeltaGenerator, T]]:
    """One page of the items, each with a box of its own, with the pager below them."""
    listing, pages = st.container(), ceil(len(items) / ON_A_PAGE)
    page = st.pagination(pages, key=f"{name}_{pages}") if pages > 1 else 1
    for item in items[(page - 1) * ON_A_PAGE : page * ON_A_PAGE]:
        yield listing.container(border=True), item
