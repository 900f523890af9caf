"""What to do: remedies by the failures they would address, with examples of those failures."""

from collections.abc import Collection, Sequence
from math import ceil

import streamlit as st

from llm_triage.analytics.wording import count
from llm_triage.core.actions import ActionStatus, Kind, Tracking
from llm_triage.core.filters import NO_SUBTYPE, Filter
from llm_triage.core.message import Message, lines, sentences, words
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets import filters, record
from llm_triage.dashboard.widgets.text import (
    Html,
    NoticeKind,
    anchor,
    badge,
    explained,
    html,
    line,
    literal,
    notice,
    say,
)
from llm_triage.workflows.analysis import actions
from llm_triage.workflows.analysis.actions import Action, FollowUpResult
from llm_triage.workflows.analysis.patterns import Pattern, patterns
from llm_triage.workflows.analysis.version_pairs import latest_pair
from llm_triage.workflows.project import Project, Role
from llm_triage.workflows.project.catalogue import catalogue

ON_A_PAGE = 5
_LINKED = 50  # Keys in a link to a pattern's records.
_NOTICE_OF: dict[FollowUpResult, NoticeKind] = {FollowUpResult.FELL: "success", FollowUpResult.ROSE: "warning"}


def render() -> None:
    project = session.current_project()
    st.title(words("actions.title"), anchor=False)
    row = st.container(horizontal=True, vertical_alignment="bottom")
    with row:
        picker, earlier_picker = st.container(width=220), st.container(width=220)
        chosen = filters.filter_bar([name for name in filters.INPUTS if name != "model_version"], button_in=row)
    versions = session.cached(catalogue, project).versions
    offered = [name for name in versions if name in chosen.model_version] or versions
    if not offered:
        notice(words("actions.only_probes"))
        return
    _, latest = session.cached(latest_pair, project, offered)
    version = picker.selectbox(words("actions.failures_of"), offered, offered.index(latest), key=f"actions_of_{latest}")
    before, _ = session.cached(latest_pair, project, offered, version)
    others = [name for name in versions if name != version]
    earlier = None
    if others:
        default = others.index(before) if before else None
        earlier = earlier_picker.selectbox(
            words("actions.compared_with"),
            others,
            default,
            key=f"actions_before_{version}_{before}",
            placeholder=words("actions.no_earlier"),
        )
    with st.spinner(words("actions.ranking")):
        ranked = session.cached(actions.actions, project, version, chosen, earlier)
    if not ranked:
        notice(words("actions.nothing_to_remedy"))
        return
    listing, pages = st.container(), ceil(len(ranked) / ON_A_PAGE)
    page = st.pagination(pages, key=f"remedies_{pages}") if pages > 1 else 1
    for action in ranked[(page - 1) * ON_A_PAGE : page * ON_A_PAGE]:
        with listing.container(border=True):
            _action(project, action, version, versions, chosen, first=action is ranked[0])


def _action(
    project: Project, action: Action, version: str, versions: Sequence[str], chosen: Filter, *, first: bool
) -> None:
    kind = action.kind
    facts, form = st.columns([6, 5], gap="large")
    with facts:
        _facts(action, version, chosen)
    with form:
        # An open form for every remedy makes the page slow.
        editing = st.expander(words("actions.edit"), first, key=_key(kind, "editing"), on_change="rerun")
        if editing.open:
            with editing:
                _tracking(project, action, versions)
        else:
            line(_tracked(action.tracking), quiet=True)
    if action.failures and not action.of_mode:
        examples = st.expander(words("actions.examples"), key=f"examples_{kind}", on_change="rerun")
        if examples.open:
            with examples:
                for pattern in _patterns(project, version, chosen):
                    if pattern.kind == kind:
                        _pattern(pattern)


def _facts(action: Action, version: str, chosen: Filter) -> None:
    kind, of_mode, follow_up = action.kind, action.of_mode, action.follow_up
    if of_mode:
        size = anchor(of_mode.text, "records", **filters.parameters(of_mode.chosen))
    elif action.failures:
        own = {"model_version": (version,), "category": (kind.category,), "subtype": (kind.subtype or NO_SUBTYPE,)}
        size = anchor(count(action.failures, "failure"), "records", **filters.parameters(chosen, **own, in_rates=True))
    else:
        size = html(words("actions.no_failures"))
    line(Html(f"<strong>{badge(*kind)}</strong> · {size}<br>{html(sentences(*action.advice))}"))
    outcome = (
        Html(f"<strong>{html(follow_up.result.text)}</strong> {html(sentences(*follow_up.details))}")
        if follow_up
        else Message("follow_up.needs_two_versions")
    )
    stressed = _NOTICE_OF.get(follow_up.result) if follow_up else None
    causes = Message("attribution.cause", cause=action.causes_text) if action.causes else None
    if notes := [each for each in (causes, of_mode and of_mode.without_cause, None if stressed else outcome) if each]:
        line(Html("<br>".join(map(html, notes))), quiet=True)
    if stressed:
        notice(outcome, stressed)


def _tracked(held: Tracking) -> Message:
    values = {**held._asdict(), "status": held.status.text}
    return lines(*(Message("axis.field", title=_field(name), value=value) for name, value in values.items() if value))


def _field(name: str) -> Message:
    return Message(f"actions_field.{name}")


def _tracking(project: Project, action: Action, versions: Sequence[str]) -> None:
    kind, locked = action.kind, not project.actor.has(Role.REVIEWER)
    # Filled once: showing someone else's change on a later run would wipe out what is being typed.
    if _key(kind, "owner") not in st.session_state:
        held = action.tracking
        _fill(kind, held if held.since in versions else held._replace(since=None))
    with st.form(_key(kind, "form"), border=False):
        row = st.container(horizontal=True)
        row.text_input(say(_field("owner")), max_chars=actions.LONGEST_OWNER, key=_key(kind, "owner"), disabled=locked)
        row.selectbox(
            say(_field("status")),
            list(ActionStatus),
            format_func=lambda each: say(each.text),
            key=_key(kind, "status"),
            disabled=locked,
        )
        row.selectbox(
            say(_field("since")),
            versions,
            None,
            key=_key(kind, "since"),
            placeholder=words("actions.as_above"),
            disabled=locked,
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.text_area(
                say(_field("note")),
                height="content",
                max_chars=actions.LONGEST_NOTE,
                key=_key(kind, "note"),
                disabled=locked,
            )
            st.form_submit_button(
                words("actions.save"), disabled=locked, key=_key(kind, "save"), on_click=_save, args=(kind,)
            )
        if told := st.session_state[_key(kind, "told")]:
            notice(*told)


def _key(kind: Kind, name: str) -> str:
    return f"remedy_{name}_{kind.category}_{kind.subtype or ''}"


def _fill(kind: Kind, held: Tracking, sparing: Collection[str] = ()) -> None:
    st.session_state[_key(kind, "seen")], st.session_state[_key(kind, "told")] = held, None
    for name in set(Tracking._fields).difference(sparing):
        st.session_state[_key(kind, name)] = getattr(held, name)


def _save(kind: Kind) -> None:
    typed = Tracking(*(st.session_state[_key(kind, name)] for name in Tracking._fields))
    with explained():
        saved = actions.track(session.current_project(), kind, typed, st.session_state[_key(kind, "seen")])
        _fill(kind, saved.tracking, sparing=saved.clashes)
        if saved.clashes:
            theirs = {**saved.tracking._asdict(), "status": saved.tracking.status.text}
            clashes = [
                Message("remedy.clash", field=_field(name), theirs=theirs[name])
                if theirs[name]
                else Message("remedy.clash_with_empty", field=_field(name))
                for name in saved.clashes
            ]
            st.session_state[_key(kind, "told")] = sentences(*clashes, Message("remedy.after_a_clash")), "warning"
            return
        if saved.by_others:
            fields = [_field(name) for name in saved.by_others]
            st.session_state[_key(kind, "told")] = Message("remedy.merged", fields=fields), "info"
        st.toast(literal(Message("remedy.saved", kind=kind.title)))


def _patterns(project: Project, version: str, chosen: Filter) -> list[Pattern]:
    with st.spinner(words("actions.grouping")):
        return session.cached(patterns, project, version, chosen)


def _pattern(pattern: Pattern) -> None:
    label = words("actions.read_some" if len(pattern.keys) > _LINKED else "actions.read_all", records=_LINKED)
    line(Html(f"{html(pattern.description)} · {anchor(label, 'records', key=pattern.keys[:_LINKED])}"))
    record.show(pattern.example)
