"""Why each version fails, what that rests on, and which runs would settle the rest."""

from collections.abc import Sequence
from math import ceil

import streamlit as st

from llm_triage.analytics.analysis.temperature import TemperatureCurves
from llm_triage.analytics.charts.temperature import temperature_chart
from llm_triage.analytics.wording import count
from llm_triage.core.filters import Filter
from llm_triage.core.message import Message, words
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets import (
    causes,
    decision_path,
    filters,
    latest_versions,
    mode_rates,
    navigation,
    record,
    sections,
)
from llm_triage.dashboard.widgets.drawing import draw
from llm_triage.dashboard.widgets.grid import in_columns
from llm_triage.dashboard.widgets.probe import probe_form
from llm_triage.dashboard.widgets.text import Html, anchor, explained, html, line, literal, notice, table
from llm_triage.workflows.analysis import attributing
from llm_triage.workflows.analysis.stats import VersionStats, stats
from llm_triage.workflows.analysis.version_pairs import latest_pair
from llm_triage.workflows.project import Project, Role
from llm_triage.workflows.project.catalogue import catalogue, set_base_model

ON_A_PAGE = 5


def render() -> None:
    project = session.current_project()
    bar = causes.bar_in_address()
    chosen = filters.filter_bar(button_in=filters.title(words("causes.title")), lists_records=bar is not None)
    if bar:
        _behind_a_bar(project, chosen, bar)
        return
    every = {each.model_version: each for each in session.cached(stats, project, chosen)}
    if not any(version.causes for version in every.values()):
        notice(words("causes.no_failures"))
        return
    _, newest = session.cached(latest_pair, project, list(every))
    if largest := attributing.largest_cause(every[newest]):
        line(Html(f"<strong>{html(largest)}</strong>"))
    versions = [every[name] for name in latest_versions.choose(list(every))]
    experiments = attributing.experiments(versions, chosen)
    curves, has_modes = experiments.by_temperature, bool(session.cached(catalogue, project).modes)
    sections.show(
        {
            "causes_by_version": lambda: _by_version(versions, chosen),
            "causes_by_category": lambda: _by_category(
                {name: each for name, each in every.items() if each.causes}, chosen
            ),
            **({"causes_by_mode": lambda: mode_rates.causes_of_one(list(every), chosen)} if has_modes else {}),
            **({"temperature": lambda: _temperature(curves)} if curves else {}),
            "evidence": lambda: _evidence(project, versions, experiments.missing, chosen),
        }
    )


def _by_version(versions: Sequence[VersionStats], chosen: Filter) -> None:
    if any(version.causes for version in versions):
        causes.by_version(versions, chosen)
    else:
        notice(words("causes.no_failures"))


def _evidence(
    project: Project, versions: Sequence[VersionStats], missing: Sequence[attributing.MissingRun], chosen: Filter
) -> None:
    st.header(words("causes.missing_evidence"), anchor=False)
    if missing:
        table(*attributing.missing_run_table(missing))
    else:
        line(Message("attribution.no_run_missing"), quiet=True)
    _base_models(project, versions)
    st.header(words("causes.probe"), anchor=False)
    probe_form(project, chosen)


def _by_category(failing: dict[str, VersionStats], chosen: Filter) -> None:
    names = list(failing)
    _, latest = session.cached(latest_pair, session.current_project(), names)
    name = st.selectbox(words("causes.of_version"), names, names.index(latest), key=f"causes_of_{latest}", width=260)
    if bar := causes.by_category(failing[name]):
        navigation.go("attribution", causes.address(chosen, {**bar, "version": name}))
    with st.expander(words("causes.as_table")):
        rows = []
        for key, failures in attributing.largest_first(failing[name]):
            bar = {**key._asdict(), "version": name, "noise": "yes" if key.within_noise else "no"}
            rows.append(
                (*attributing.cause_cells(key), anchor(f"{failures:,}", "attribution", **causes.address(chosen, bar)))
            )
        table(
            [
                words("axis.category"),
                words("axis.cause"),
                words("causes.begins_in"),
                words("causes.basis"),
                words("causes.failures"),
            ],
            rows,
        )


def _behind_a_bar(project: Project, chosen: Filter, bar: attributing.Bar) -> None:
    total, _ = session.cached(attributing.behind, project, chosen, bar, 0, 0)
    st.header(words(f"cause_heading.{bar.basis}", cause=bar.cause), anchor=False)
    if bar.stage:
        line(Message("attribution.these_begin_in", stage=bar.stage))
    if bar.within_noise:
        notice(Message("attribution.within_noise"))
    with st.container(horizontal=True, vertical_alignment="center"):
        line(count(total, "failure"))
        navigation.link(words("causes.all"), "attribution", filters.parameters(chosen, model_version=(), category=()))
        pages = ceil(total / ON_A_PAGE)
        page = st.pagination(pages, key=f"behind_{chosen}_{bar}_{pages}") if pages > 1 else 1
    _, shown = session.cached(attributing.behind, project, chosen, bar, (page - 1) * ON_A_PAGE, ON_A_PAGE)
    if len(shown) < min(ON_A_PAGE, total - (page - 1) * ON_A_PAGE):
        notice(Message("blinding.left_out"))
    for explanation in shown:
        with st.container(border=True):
            record.show(explanation.stored)
            decision_path.show(explanation)


def _temperature(curves: TemperatureCurves) -> None:
    st.header(words("causes.against_temperature"), anchor=False)
    line(curves.basis, quiet=True)
    names = list(curves.points)
    across = 2 if len(names) in (1, 2, 4) else 3
    for column, name in in_columns(names, across, gap="large"):
        column.subheader(literal(name), anchor=False)
        with column:
            draw(temperature_chart(curves, name))


def _base_models(project: Project, versions: Sequence[VersionStats]) -> None:
    held = session.cached(catalogue, project)
    st.header(words("causes.base_models"), anchor=False)
    line(Message("attribution.base_models"), quiet=True)
    names = [version.model_version for version in versions]
    stages = list(dict.fromkeys([*names, *held.versions, *held.base_models.values()]))
    listed = names if latest_versions.are_many(stages) else stages
    if known := [(name, held.base_models[name]) for name in listed if name in held.base_models]:
        table([words("axis.version"), words("causes.base_model")], known)
    if not project.actor.has(Role.ADMIN):
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        newest = latest_versions.oldest_first(names)[-1]
        version = st.selectbox(
            words("causes.tuned_version"), stages, stages.index(newest), key="tuned_version", width=300
        )
        current = held.base_models.get(version)
        others = [name for name in dict.fromkeys([*held.versions, *held.base_models.values()]) if name != version]
        base = st.selectbox(
            words("causes.base_model"),
            others,
            others.index(current) if current in others else None,
            key=f"base_of_{version}",
            placeholder=words("causes.choose_base"),
            accept_new_options=True,
            width=300,
        )
        save = st.button(words("causes.set_base"), disabled=base == current)
        clear = bool(current) and st.button(words("causes.clear_base"), type="tertiary")
    if save or clear:
        with explained(), st.spinner(words("causes.recounting")):
            set_base_model(project, version, None if clear else base)
            del st.session_state[f"base_of_{version}"]
            st.rerun()
