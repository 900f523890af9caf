"""The prompts behind a difference, with both outputs side by side."""

import math
from collections.abc import Callable, Mapping, Sequence

import streamlit as st

from llm_triage.analytics.analysis.changes import measure_name
from llm_triage.analytics.analysis.comparison import Comparison
from llm_triage.analytics.analysis.matching import ANY_FAILURE, Ints
from llm_triage.analytics.analysis.pairs import PairedOutput
from llm_triage.core.message import Message, words
from llm_triage.core.stored import StoredRecord
from llm_triage.core.taxonomy import FAILURES
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets import record, score_choice
from llm_triage.dashboard.widgets.text import line, notice, say
from llm_triage.workflows.analysis import comparing
from llm_triage.workflows.analysis.comparing import ChangedPrompt, Counted

ON_A_PAGE = 5
_MEASURES = (ANY_FAILURE, *(category.value for category in FAILURES))


def show(result: Comparison, clicked: str | None) -> None:
    """`clicked` is the measure selected in the chart. The list offers the same choice to the keyboard."""
    if clicked != st.session_state.get("changed_clicked"):
        st.session_state["changed_clicked"] = clicked
        st.session_state["changed_measure"] = clicked or ANY_FAILURE
    st.header(words("changed.heading"), anchor=False)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        measure = st.selectbox(
            words("changed.kind"),
            _MEASURES,
            format_func=lambda each: say(measure_name(each, covers_content=result.covers_content)),
            key="changed_measure",
            width=260,
        )
        if measure == ANY_FAILURE:
            names = {True: words("move_legend.failing"), False: words("move_legend.passing")}
            lists = {worse: result.pairs.flipped(worse=worse) for worse in names}
        else:
            names = {True: words("changed.more"), False: words("changed.less")}
            lists = {worse: result.pairs.moved(measure, worse=worse) for worse in names}
        worse, shown = _page(names, lists, repr((result.a, result.b, measure)), len(lists[True]) >= len(lists[False]))
    _side_by_side(comparing.examples(session.current_project(), result, shown, measure, worse), shown, _label_notes)


def show_scores(result: Comparison) -> None:
    """The largest drops of a score, or its largest gains."""
    st.header(words("changed.score_heading"), anchor=False)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        score = score_choice.one_of([each.score for each in result.scores], "changed_score")
        scored = next(each for each in result.scores if each.score == score)
        names = {True: words("changed.drops"), False: words("changed.gains")}
        lists = {worse: scored.moved(worse=worse) for worse in names}
        _, shown = _page(names, lists, repr((result.a, result.b, score)), len(lists[True]) > 0)
    examples = comparing.score_examples(session.current_project(), scored, shown)
    _side_by_side(examples, shown, lambda _, output: line(scored.caption(output)))


def _page(names: Mapping[bool, str], lists: Mapping[bool, Ints], question: str, worse: bool) -> tuple[bool, list[int]]:
    """The direction that is chosen, by default `worse`, and the prompts on the chosen page of its list."""
    worse = st.segmented_control(
        words("changed.prompts"),
        list(names),
        format_func=lambda each: words("changed.direction", name=names[each], prompts=len(lists[each])),
        default=worse,
        required=True,
        key=f"changed_direction_{question}",
    )
    pages = math.ceil(len(lists[worse]) / ON_A_PAGE)
    key = f"changed_page_{question}_{worse}_{pages}"
    page = st.number_input(words("changed.page", pages=pages), 1, pages, key=key, width=150) if pages > 1 else 1
    return worse, lists[worse][(page - 1) * ON_A_PAGE : page * ON_A_PAGE].tolist()


def _side_by_side(
    examples: Sequence[ChangedPrompt[Counted]], asked_for: Sequence[int], notes: Callable[[StoredRecord, Counted], None]
) -> None:
    if not asked_for:
        line(words("changed.none"), quiet=True)
    if len(examples) < len(asked_for):
        notice(Message("blinding.left_out"))
    for example in examples[:1]:
        _both_outputs(example, notes)
    if examples[1:]:  # They are far below the chart, and take the browser longer to draw than all the rest.
        more = st.expander(words("changed.rest_of_page"), key="changed_rest", on_change="rerun")
        if more.open:
            with more:
                for example in examples[1:]:
                    _both_outputs(example, notes)


def _both_outputs(example: ChangedPrompt[Counted], notes: Callable[[StoredRecord, Counted], None]) -> None:
    with st.container(border=True):
        asked, *sides = st.columns(3)
        with asked:
            record.inputs(example.b)
        for column, stored, counted in zip(sides, (example.a, example.b), example.counted, strict=True):
            with column:
                record.output(stored)
                notes(stored, counted)


def _label_notes(stored: StoredRecord, counted: PairedOutput) -> None:
    if counted.samples > 1:
        line(Message("changed.samples", failed=counted.failed, samples=counted.samples), quiet=True)
    if counted.category != stored.label.category:
        line(Message("changed.counted_as", category=counted.category), quiet=True)
