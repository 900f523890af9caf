"""Parts of the Export page: an export's summary and data card, snapshots, and the prompts exported for training."""

from collections.abc import Callable, Sequence

import streamlit as st

from llm_triage.core.filters import Filter
from llm_triage.core.message import Message, headings, words
from llm_triage.core.snapshot import Snapshot
from llm_triage.dashboard.widgets import jobs
from llm_triage.dashboard.widgets.text import Html, anchor, explained, html, line, notice, table
from llm_triage.workflows.exporting import snapshots, splitting
from llm_triage.workflows.exporting.data_card import DataCard
from llm_triage.workflows.exporting.exports import ExportResult
from llm_triage.workflows.project import Project, Role


def headline(text: Message) -> None:
    line(Html(f"<strong>{html(text)}</strong>"))


def summary(result: ExportResult) -> None:
    """What an export holds, what it left out, and its warnings."""
    headline(result.summary)
    if left_out := result.card.counts.left_out_rows():
        table(headings("left_out", "records"), left_out)
    for warning in result.warnings:
        notice(warning, "warning")


def data_card(card: Callable[[], DataCard], key: str) -> None:
    """It is worked out only when it is opened."""
    expander = st.expander(words("data_card.title"), key=f"data_card_{key}", on_change="rerun")
    with expander:
        for title, columns, rows, note in card().sections() if expander.open else ():
            headline(title)
            if note:
                line(note)
            if rows:
                table(columns, rows)


def manage_snapshots(project: Project, frozen: Sequence[Snapshot], chosen: Filter | None) -> None:
    """`chosen` is the filter that can be frozen, if there is one."""
    st.header(words("curated.snapshots"), anchor=False)
    st.caption(words("curated.about_snapshots"))
    if frozen:
        rows = [(anchor(each.name, "export", snapshot=each.name), *snapshots.cells(each)[1:]) for each in frozen]
        table(headings(*snapshots.HEADINGS), rows)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if chosen is not None and project.actor.has(Role.REVIEWER):
            _freeze(project, chosen)
        if frozen and project.actor.has(Role.ADMIN):
            _delete(project, [each.name for each in frozen])
    if (made := jobs.watch("snapshot")) in frozen:
        notice(Message("snapshot.frozen", records=made.records, name=made.name), "success")
    elif made and made in snapshots.listing(project):  # It was finished during this run.
        st.rerun()


def manage_exported_prompts(project: Project) -> None:
    if not splitting.any_placed(project):
        return
    st.header(words("curated.exported_prompts"), anchor=False)
    trained = anchor(words("curated.see_trained"), "records", trained_on="true")
    line(Html(f"{html(words('curated.remembered'))} {trained}"))
    if project.actor.has(Role.ADMIN):
        with st.popover(words("curated.open_forget")), explained():
            line(words("curated.forget_warning"))
            if st.button(words("curated.forget")):
                splitting.forget(project)
                st.rerun()


def _freeze(project: Project, chosen: Filter) -> None:
    with st.form("freeze", border=False, width=520), st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input(words("curated.name"), max_chars=snapshots.LONGEST_NAME, key="snapshot_name")
        if st.form_submit_button(words("curated.freeze"), disabled=jobs.busy("snapshot")):
            jobs.start(
                "snapshot", Message("curated.job"), lambda progress: snapshots.freeze(project, name, chosen, progress)
            )
            st.rerun()


def _delete(project: Project, names: list[str]) -> None:
    with st.popover(words("curated.open_delete")), explained():
        name = st.selectbox(words("curated.snapshot"), names, index=None, key="snapshot_to_delete", width=320)
        line(words("curated.delete_warning"))
        if st.button(words("curated.delete"), disabled=name is None) and name:
            snapshots.delete(project, name)
            st.query_params.pop("snapshot", None)
            st.rerun()
