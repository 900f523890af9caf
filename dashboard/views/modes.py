"""A team's own failure modes: suggesting and adding them, finding more of one, and detecting it."""

import streamlit as st

from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.core.message import Message, words
from llm_triage.core.modes import Mode
from llm_triage.dashboard import session
from llm_triage.dashboard.finder.component import finder
from llm_triage.dashboard.widgets import (
    mode_audit,
    mode_detector,
    mode_editor,
    mode_rates,
    mode_suggestions,
    navigation,
)
from llm_triage.dashboard.widgets.text import Html, anchor, badge, html, line, literal, notice, table
from llm_triage.workflows.modes import detecting, finding, managing, marking
from llm_triage.workflows.project import Project, Role
from llm_triage.workflows.project.catalogue import catalogue


def render() -> None:
    project = session.current_project()
    if mode := _opened(project):
        _one_mode(project, mode)
        return
    st.title(words("page_title.modes"))
    line(Message("modes_page.introduction"))
    if known := managing.listing(project):
        _listing(project, known)
    else:
        notice(Message("modes_page.steps"))
    if project.actor.has(Role.REVIEWER):
        with st.expander(words("modes_page.add"), icon=":material/add:", key="add_mode"):
            mode_editor.new_mode(project)
    st.header(words("modes_page.suggestions"), anchor=False)
    mode_suggestions.show(project, _scope)


def _opened(project: Project) -> Mode | None:
    """The address follows a mode that was renamed or merged."""
    if not (name := st.query_params.get("mode")):
        return None
    if (mode := finding.mode_in_address(project, name)) is None:
        del st.query_params["mode"]
        notice(Message("modes_page.unknown", name=name))
    elif mode.name != name:
        st.query_params["mode"] = mode.name
    return mode


def _listing(project: Project, known: list[Mode]) -> None:
    rows = []
    for mode in known:
        present = sum(session.cached(marking.standing_marks, project, mode).values())
        detector = detecting.detector_of(project, mode)
        kind = "none" if detector is None else detector.method.kind if detector.current else "outdated"
        link = anchor(mode.name, "modes", mode=mode.name)
        rows.append((link, mode.definition, badge(mode.category), f"{present:,}", words(f"detector.kind.{kind}")))
    columns = ("name", "definition", "category", "present", "detector")
    table([words(f"modes_page.column.{column}") for column in columns], rows)


def _one_mode(project: Project, mode: Mode) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(f'<h1 class="triage-text" style="margin:0">{html(mode.name)}</h1>')
        if st.button(words("modes_page.all"), "all_modes", icon=":material/arrow_back:", type="tertiary"):
            navigation.go("modes")
    marked = anchor(words("modes_page.marked_records"), "records", mode=mode.name)
    line(Html(" · ".join(filter(None, (badge(mode.category), html(mode.definition), marked)))))
    roles = {
        "find": Role.REVIEWER,
        "detect": Role.VIEWER,
        "audit": Role.REVIEWER,
        "rates": Role.VIEWER,
        "edit": Role.ADMIN,
    }
    asked = st.query_params.get("part")
    offered = [part for part, role in roles.items() if project.actor.has(role)]
    with st.container(horizontal=True, vertical_alignment="center"):
        # Not tabs: a hidden tab's queue would still hear its keys.
        part = st.segmented_control(
            words("modes_page.part"),
            offered,
            default=asked if asked in offered else offered[0],
            required=True,
            format_func={part: words(f"modes_page.part.{part}") for part in offered}.__getitem__,
            key="mode_part",
            label_visibility="collapsed",
        )
        chosen = _scope(project) if part == "find" else None
    if part != (asked or offered[0]):  # Else a reload in an audit would open the search, which has the same keys.
        st.query_params["part"] = part
    if chosen is not None:
        _find(project, mode, chosen)
    elif part == "audit":
        mode_audit.show(project, mode)
    elif part == "rates":
        mode_rates.by_version(EVERYTHING, mode)
    elif part == "edit":
        mode_editor.edit(project, mode)
    else:
        mode_detector.show(project, mode)


def _find(project: Project, mode: Mode, chosen: Filter) -> None:
    bar = st.empty()

    def report(share: float | None, step: str) -> None:
        bar.progress(share or 0.0, literal(step))

    finding.prepare(project, report)
    bar.empty()
    finder(project, mode, chosen)


def _scope(project: Project) -> Filter:
    """The usual filter bar would take `mode` in the address for a filter."""
    held = session.cached(catalogue, project)
    choices = {"model_version": held.versions, "dataset": [each.name for each in held.datasets if not each.probe]}
    picked = {}
    for field, values in choices.items():
        if len(values) > 1:
            label = words(f"modes_page.all_of.{field}")
            box = st.multiselect(
                label, values, key=f"modes_{field}", placeholder=label, label_visibility="collapsed", width=260
            )
            picked[field] = tuple(box)
    return Filter(model_version=picked.get("model_version", ()), dataset=picked.get("dataset", ()))
