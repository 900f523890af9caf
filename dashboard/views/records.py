"""Every record that a filter matches, a page at a time."""

from collections.abc import Sequence
from math import ceil

import msgspec
import pandas as pd
import streamlit as st

from llm_triage.core.filters import Filter, RecordOrder
from llm_triage.core.glossary import display_name
from llm_triage.core.message import Message, sentences, words
from llm_triage.core.record import UNNAMED_VERSION
from llm_triage.core.review import Review, standing
from llm_triage.core.stored import ShownRecord, StoredRecord
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets import filters, navigation, record
from llm_triage.dashboard.widgets.text import explained, line, notice, say
from llm_triage.workflows.project import Project, Role, blinding, records
from llm_triage.workflows.review import reviewing

PAGE_SIZE = 50
_WIDTHS = {"id": 90, "category": 160, "subtype": 170, "reviewer": 150, "prompt": 280, "output": 320}


def render() -> None:
    project = session.current_project()
    st.title(words("page_title.records"), anchor=False)
    chosen = filters.filter_bar(filters.EVERY)
    if session.in_demo():  # Its synthetic examples are stored as probe outputs, so that no rate counts them.
        chosen = msgspec.structs.replace(chosen, probes=True)
    asked = st.query_params.get("page", "1")
    number = max(1, int(asked)) if asked.isdecimal() and len(asked) < 9 else 1
    order = next((each for each in RecordOrder if each == st.query_params.get("order")), RecordOrder.IMPORTED)
    summary = st.container(horizontal=True, vertical_alignment="center")
    # The page comes before the count, which for a text search has to read every record.
    shown, left_out = records.page(project, chosen, (number - 1) * PAGE_SIZE, PAGE_SIZE, order)
    if not (shown or left_out) and number > 1:
        st.query_params.pop("page")
        st.rerun()
    if not (shown or left_out):
        notice(Message("records_page.no_match"))
        _undo_bulk(project)
        return
    if left_out:
        notice(Message("blinding.left_out"))
    selected = _table(shown, chosen) if shown else []
    total = session.cached(records.count, project, chosen)
    with summary:  # Its right end stays empty, since the table's toolbar appears there.
        with st.container(width="content"):
            line(Message("count.record", count=total))
        _order(project, order)
        navigation.link(words("records_page.review"), "review", filters.parameters(chosen))
        if not blinding.unfinished_queue(project):
            navigation.link(words("records_page.export"), "export", filters.parameters(chosen))
        if project.actor.name in session.cached(records.reviewers, project):
            own = {"reviewed_by": project.actor.name, "order": RecordOrder.NEWEST_REVIEW.value}
            navigation.link(words("records_page.my_reviews"), "records", own)
    with st.container(horizontal=True, vertical_alignment="center"):
        _pager(number, ceil(total / PAGE_SIZE))
        if selected and project.actor.has(Role.REVIEWER):
            picked = msgspec.structs.replace(chosen, key=tuple(each.key for each in selected))
            st.button(
                words("records_page.confirm", number=len(selected)),
                "confirm",
                on_click=_confirm,
                args=(project, picked),
            )
        _undo_bulk(project)
        if shown and not selected:
            st.caption(words("records_page.how_to_select"))
    if len(selected) == 1:
        record.show(selected[0])


def _order(project: Project, order: RecordOrder) -> None:
    if session.cached(records.reviewers, project):
        st.session_state["order"] = order
        st.selectbox(
            words("records_page.order"),
            list(RecordOrder),
            0,
            lambda each: words(f"records_order.{each}"),
            "order",
            on_change=navigation.keep_in_address("order", "order", dropping="page"),
            label_visibility="collapsed",
            width=200,
        )


def _table(shown: Sequence[ShownRecord], chosen: Filter) -> list[ShownRecord]:
    reviews = {each.key: _reviews(each, chosen) for each in shown}
    with_modes = any(map(record.modes_of, shown))
    rows = [
        {
            "record": f"./record?key={each.key}",
            "id": each.record.id or "",
            "version": each.record.model_version or UNNAMED_VERSION,
            **_label_cells(each),
            **({"modes": ", ".join(record.modes_of(each))} if with_modes else {}),
            **(_review_cells(reviews[each.key]) if any(reviews.values()) else {}),
            "prompt": record.opening(each.record.prompt),
            "output": record.opening(each.record.generation),
        }
        for each in shown
    ]
    titles = {name: words(f"records_column.{name}") for name in rows[0]}
    columns = {title: st.column_config.TextColumn(width=_WIDTHS.get(name)) for name, title in titles.items()}
    columns[titles["record"]] = st.column_config.LinkColumn(display_text=words("records_page.open"), width=70)
    frame = pd.DataFrame(rows).rename(columns=titles)
    # A selection is a list of positions, so it must not outlive the rows that it was made on.
    key = f"table_{hash(tuple((each.key, isinstance(each, StoredRecord) and len(each.history)) for each in shown))}"
    height = min(430, 38 + 35 * len(rows))
    event = st.dataframe(frame, hide_index=True, column_config=columns, on_select="rerun", key=key, height=height)
    return [shown[position] for position in event["selection"]["rows"]]


def _label_cells(shown: ShownRecord) -> dict[str, str]:
    if not isinstance(shown, StoredRecord):
        return {"category": "", "subtype": "", "status": words("record_text.hidden")}
    label = shown.label
    return {
        "category": display_name(label.category),
        "subtype": display_name(label.subtype),
        "status": display_name(label.status),
    }


def _reviews(shown: ShownRecord, chosen: Filter) -> list[Review]:
    """Those that stand. With a filter on reviewers, only theirs."""
    every = standing(shown.history) if isinstance(shown, StoredRecord) else []
    return [each for each in every if not chosen.reviewed_by or each.reviewer in chosen.reviewed_by]


def _review_cells(reviews: Sequence[Review]) -> dict[str, str]:
    latest = max((each.created_at for each in reviews if each.created_at), default=None)
    return {
        "reviewer": ", ".join(dict.fromkeys(each.reviewer for each in reviews)),
        "reviewed": f"{latest:%Y-%m-%d %H:%M}" if latest else "",
    }


def _pager(number: int, pages: int) -> None:
    if pages > 1:
        key = f"pager_{number}_of_{pages}"  # The address decides the page, so each page gets a pager of its own.

        def turn() -> None:
            st.query_params["page"] = str(st.session_state[key])

        st.pagination(pages, default=min(number, pages), key=key, on_change=turn)


def _confirm(project: Project, picked: Filter) -> None:
    with explained():
        _, confirmed = reviewing.bulk_confirm(project, picked)
        passed_over = len(picked.key) - confirmed
        left = Message("records_page.passed_over", number=passed_over) if passed_over else None
        st.toast(say(sentences(Message("records_page.confirmed", number=confirmed), left)))


def _undo_bulk(project: Project) -> None:
    if (last := reviewing.last_bulk(project)) and st.button(
        words("records_page.undo_bulk", number=last[1]), "undo_bulk", type="tertiary"
    ):
        reviewing.undo_bulk(project, last[0])
        st.rerun()
