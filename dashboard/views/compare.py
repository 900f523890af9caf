"""Is the new version better? The verdict first, then what is behind it."""

from collections.abc import Sequence

import streamlit as st
from msgspec.structs import replace

from llm_triage.analytics.analysis.comparison import Comparison
from llm_triage.analytics.analysis.matching import By
from llm_triage.analytics.analysis.scores import Score
from llm_triage.analytics.analysis.slices import ScoreSlices, Slices
from llm_triage.analytics.analysis.tables import change_table, score_table, slice_table
from llm_triage.analytics.charts import compare as charts
from llm_triage.core.filters import Filter
from llm_triage.core.message import Message, sentences, words
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets import (
    changed_prompts,
    mode_rates,
    navigation,
    pairwise,
    score_choice,
    score_rule,
    sections,
    version_trend,
)
from llm_triage.dashboard.widgets.briefing import NOTICE_OF
from llm_triage.dashboard.widgets.drawing import clicked, draw
from llm_triage.dashboard.widgets.filters import INPUTS, address_text, filter_bar, from_address, parameters
from llm_triage.dashboard.widgets.text import Html, explained, html, line, literal, notice, table
from llm_triage.workflows.analysis import comparing, trained_prompts
from llm_triage.workflows.analysis.version_pairs import pair_within
from llm_triage.workflows.project.catalogue import Catalogue, catalogue

SLICES_CHARTED = 12
SCORES_OFFERED = 3


def render() -> None:
    st.title(words("compare.title"), anchor=False)
    project = session.current_project()
    held = session.cached(catalogue, project)
    if len(held.versions) < 2 and len(held.temperatures) < 2:
        notice(words("compare.nothing_yet"))
        navigation.link(words("compare.import"), "upload")
        return
    by, a, b, chosen, scores = _question(held)
    result = None
    with explained(), st.spinner(words("compare.working")):
        result = session.cached(comparing.compare, project, a, b, by, chosen, scores)
    if result is None:
        # Other versions may have prompts in common even if these two have none.
        if len(held.versions) > 2:
            st.header(words("section.trend"))
            version_trend.show(chosen, held.versions, scores)
        return

    if apart := session.cached(trained_prompts.apart, project, a, b, by, chosen, scores):
        notice(apart.warning, "warning")
        table(*apart.table())
        st.header(words("compare.all_paired"), anchor=False)
    _verdict(result)
    mode_rates.headlines(result)
    if not result.judges_quality:
        _ways_forward(result, chosen)
    sections.show(
        {
            **({"scores": lambda: _scores(result)} if scores else {}),
            "differences": lambda: _differences(result),
            **({"modes": lambda: mode_rates.changes(result, chosen)} if result.modes else {}),
            "transitions": lambda: _transitions(result),
            **({"pairwise": lambda: pairwise.show(a, b, chosen)} if by is By.VERSION else {}),
            "slices": lambda: _slices(result, chosen),
            **({"trend": lambda: version_trend.show(chosen, held.versions, scores)} if held.versions[1:] else {}),
        }
    )


def _question(held: Catalogue) -> tuple[By, str, str, Filter, tuple[Score, ...]]:
    address = from_address()
    kinds = [kind for kind, values in (("version", held.versions), ("temperature", held.temperatures)) if values[1:]]
    row = st.container(horizontal=True, vertical_alignment="bottom")
    with row:
        kind = _choice(words("compare.by"), "by", kinds, kinds[0]) if len(kinds) > 1 else kinds[0]
        by = By[kind.upper()]
        if by is By.VERSION:
            project = session.current_project()
            sides, first, last = session.cached(pair_within, project, held.versions, address.model_version)
        else:
            temperatures = sorted(address.temperature) if address.temperature[1:] else held.temperatures
            sides = [address_text(each) for each in temperatures]
            first, last = sides[0], sides[-1]
        a, b = _choice(words("axis.before"), "a", sides, first or last), _choice(words("axis.after"), "b", sides, last)
        scores = score_choice.choose()
    chosen = filter_bar([name for name in INPUTS if name != by.value], button_in=row)
    if len(getattr(chosen, by.value)) == 1:  # It gives one side, and would hide the other.
        chosen = replace(chosen, **{by.value: ()})
    return by, a, b, chosen, scores


def _choice(label: str, name: str, options: Sequence[str], default: str) -> str:
    """Kept in the address, as the filters are."""
    key, asked = f"compare_{name}", st.query_params.get(name)
    st.session_state[key] = asked if asked in options else default
    remember = navigation.keep_in_address(name, key)
    namer = (lambda kind: words(f"compare_by.{kind}")) if name == "by" else str
    return st.selectbox(label, options, format_func=namer, key=key, on_change=remember, width=260)


def _verdict(result: Comparison) -> None:
    summary = result.summary
    text = Html("<br>".join((f"<strong>{html(summary.headline)}</strong>", *map(html, summary.details))))
    notice(text, NOTICE_OF[result.result])
    if trials := result.trials_text:
        line(trials)
    line(sentences(result.basis, *result.notes), quiet=True)


def _ways_forward(result: Comparison, chosen: Filter) -> None:
    columns = session.cached(comparing.offered_scores, session.current_project())
    both_sides = parameters(replace(chosen, **{result.by.value: (result.a, result.b)}))
    line(Message("scope.ways_forward"))
    with st.container(horizontal=True, vertical_alignment="center"):
        for place, column in enumerate(columns[:SCORES_OFFERED]):
            label = literal(Message("scope.compare_by", column=column))
            st.button(label, type="secondary" if place else "primary", on_click=score_choice.use, args=(column,))
        if not columns and st.button(words("compare.import_scores")):
            navigation.go("upload")
        if st.button(words("overview.draw_audit")):
            navigation.go("audit", both_sides)
        if st.button(words("overview.run_judge"), help=words("scope.run_judge")):
            navigation.go("judge", both_sides)


def _scores(result: Comparison) -> None:
    changes = [each.change for each in result.scores]
    left, right = st.columns([1, 2], gap="large")
    with left:
        draw(charts.tally_chart(changes))
    with right:
        table(*score_table(changes, result.names))
        line(Message("score.table_caption"), quiet=True)
    with st.expander(words("overview.grade_by_score"), key="score_rule_open"):
        score_rule.control(*result.scores[0].score)
    changed_prompts.show_scores(result)


def _differences(result: Comparison) -> None:
    left, right = st.columns([1, 2] if result.corrected else [2, 3], gap="large")
    with left:
        bar = clicked(charts.difference_chart(result), "compare_bars")
        line(words("compare.bars_caption"), quiet=True)
    with right:
        table(*change_table(result))
        line(words("compare.table_caption"), quiet=True)
    changed_prompts.show(result, bar["measure"] if bar else None)


def _transitions(result: Comparison) -> None:
    line(words("compare.transitions_caption"), quiet=True)
    draw(charts.transition_chart(result))


def _slices(result: Comparison, chosen: Filter) -> None:
    project = session.current_project()
    columns = session.cached(comparing.slice_columns, project)
    if not columns:
        notice(words("compare.nothing_to_slice"))
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        column = st.selectbox(
            words("compare.slice_by"),
            columns,
            format_func=lambda each: each.name if each.metadata else words(f"slice_field.{each.name}"),
            key="slice_column",
            width=260,
        )
        score = score_choice.one_of([each.score for each in result.scores], "slice_score", or_labels=True)
        orders = (
            (words("compare.worst_mean"), words("compare.largest_drop"))
            if score
            else (words("compare.highest_rate"), words("compare.largest_rise"))
        )
        by_change = st.segmented_control(
            words("compare.worst_first"),
            (0, 1),
            format_func=orders.__getitem__,
            default=0,
            required=True,
            key="slice_order",
        )
    if score:
        scored = session.cached(comparing.score_sliced, project, result.a, result.b, column, score, result.by, chosen)
        _score_slices(result, scored, bool(by_change))
    else:
        found = session.cached(comparing.sliced, project, result.a, result.b, column, result.by, chosen)
        _failure_slices(result, found, bool(by_change))


def _score_slices(result: Comparison, found: ScoreSlices, by_change: bool) -> None:
    _left_out(found)
    if ranked := found.most_worsened() if by_change else found.worst():
        draw(charts.score_slice_chart(ranked[:SLICES_CHARTED]))
        table(*score_table(ranked, result.names, words("axis.slice")))
        line(Message("score.table_caption"), quiet=True)


def _failure_slices(result: Comparison, found: Slices, by_change: bool) -> None:
    _left_out(found)
    if unchecked := sum(not change.covers_content for change in found.changes):
        notice(Message("scope.slices", slices=unchecked))
    if ranked := found.most_worsened() if by_change else found.worst():
        draw(charts.slice_chart(ranked[:SLICES_CHARTED], result.names))
        table(*slice_table(ranked, result.names))
        uncorrected = Message("compare.slices_uncorrected") if result.corrected else None
        line(sentences(Message("compare.slices_caption"), uncorrected), quiet=True)


def _left_out(found: Slices | ScoreSlices) -> None:
    if found.unpaired_records:
        line(Message("comparison.unpaired_in_slices", records=found.unpaired_records), quiet=True)
    if found.left_out:
        line(Message("comparison.smallest_slices", slices=found.left_out), quiet=True)
