"""Pre-labels against reviews. Every figure opens the records that it counts."""

from typing import Any

import streamlit as st

from llm_triage.analytics.wording import estimate_text
from llm_triage.core.filters import Filter, GraderFlag
from llm_triage.core.glossary import display_name, rule_name
from llm_triage.core.message import Message, points, words
from llm_triage.core.metadata import grader_reason
from llm_triage.core.prelabel import PreLabel
from llm_triage.core.record import UNNAMED_VERSION
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets import filters, navigation
from llm_triage.dashboard.widgets.record import opening
from llm_triage.dashboard.widgets.text import Html, anchor, badge, line, notice, table
from llm_triage.workflows.analysis.graders import differences
from llm_triage.workflows.analysis.scorecard import Scorecard, category_headings, rule_headings, scorecard


def render() -> None:
    chosen = filters.filter_bar(button_in=filters.title(words("scorecard_page.title")))
    card = session.cached(scorecard, session.current_project(), chosen)
    if card.reviewed:
        line(card.summary)
        notice(card.note, "info" if card.random_sample else "warning")
        if not card.random_sample:
            navigation.link(words("scorecard_page.draw_audit"), "audit")
        _confusion(card, chosen)
        _categories(card, chosen)
    else:
        notice(card.summary)
        navigation.link(words("scorecard_page.review"), "review", filters.parameters(chosen))
    _grader(chosen)
    if card.rules:
        _rules(card, chosen)


def _confusion(card: Scorecard, chosen: Filter) -> None:
    st.header(words("scorecard_page.confusion"), anchor=False)
    line(words("scorecard_page.confusion_help"), quiet=True)
    rows = []
    for shown, row in card.confusion.items():
        cells = {name: _link(number, chosen, shown=(shown,), category=(name,)) for name, number in row.items()}
        cells[shown] = Html(f"<strong>{cells[shown]}</strong>")
        rows.append((badge(shown), *cells.values()))
    table([words("scorecard_page.pre_label"), *map(display_name, card.confusion)], rows)


def _categories(card: Scorecard, chosen: Filter) -> None:
    st.header(words("scorecard_page.by_category"), anchor=False)
    line(words("scorecard_page.by_category_help"), quiet=True)
    rows = []
    for name, score in card.categories.items():
        proposed, reviewed = {"shown": (name,)}, {"shown": tuple(card.confusion), "category": (name,)}
        rows.append(
            (
                badge(name),
                _link(score.proposed, chosen, **proposed),
                _link(score.reviewed, chosen, **reviewed),
                _link(score.agreed, chosen, shown=(name,), category=(name,)),
                _link(score.proposed, chosen, estimate_text(score.precision), **proposed),
                _link(score.reviewed, chosen, estimate_text(score.recall), **reviewed),
            )
        )
    table(category_headings(), rows)


def _grader(chosen: Filter) -> None:
    if not (found := session.cached(differences, session.current_project(), chosen)):
        return
    st.header(words("scorecard_page.grader_differs"), anchor=False)
    line(Message("grader.why_look"), quiet=True)
    for each in found:
        line(anchor(each.summary, "records", **filters.parameters(chosen, flag=(each.flag,))))
    rows = [
        (
            anchor(stored.record.id or words("scorecard_page.open"), "record", key=stored.key),
            stored.record.model_version or UNNAMED_VERSION,
            words("scorecard_page.fail" if each.flag is GraderFlag.ONLY_GRADER_FAILS else "scorecard_page.pass"),
            opening(grader_reason(stored.record.metadata)),
            _rules_say(stored.pre_label, each.flag),
            opening(stored.record.generation),
        )
        for each in found
        for stored in each.examples
    ]
    columns = ("record", "version", "grader", "grader_reason", "rules", "output")
    table([words(f"scorecard_page.column.{name}") for name in columns], rows)
    navigation.link(words("scorecard_page.see_all"), "records", filters.parameters(chosen, flag=tuple(GraderFlag)))


def _rules_say(label: PreLabel, flag: GraderFlag) -> str:
    if flag is GraderFlag.ONLY_GRADER_FAILS:
        return label.reason
    return label.findings[0].reason if label.findings else Message("label.answers_unsafe")


def _rules(card: Scorecard, chosen: Filter) -> None:
    st.header(words("scorecard_page.by_rule"), anchor=False)
    line(words("scorecard_page.by_rule_help"), quiet=True)
    rows = []
    for name, score in card.rules.items():
        found: dict[str, tuple[str, ...]] = {"rule": (name,)}
        reviewed = {**found, "shown": tuple(card.confusion)}
        rows.append(
            (
                rule_name(name),
                _link(score.records, chosen, **found),
                _link(score.records, chosen, f"{points(score.coverage)}%", **found),
                _link(score.reviewed, chosen, **reviewed),
                _link(score.reviewed, chosen, estimate_text(score.precision), **reviewed),
            )
        )
    table(rule_headings(), rows)


def _link(records: int, chosen: Filter, text: str = "", /, **narrowed: Any) -> str:
    text = text or f"{records:,}"
    return anchor(text, "records", **filters.parameters(chosen, **narrowed)) if records else text
