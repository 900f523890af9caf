"""What has been imported: grading it by a score, backing it up, and renaming, undoing or deleting it."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import streamlit as st

from llm_triage.core.message import Message, headings, words
from llm_triage.core.record import digest
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets import jobs, score_rule
from llm_triage.dashboard.widgets.text import anchor, explained, line, notice, table
from llm_triage.workflows.project import Project, Role, catalogue, past_imports, renaming
from llm_triage.workflows.project.past_imports import PastImport

_IMPORTS_SHOWN = 8  # A longer list scrolls.


def render() -> None:
    project = session.current_project()
    st.title(words("page_title.datasets"), anchor=False)
    working = {slot: jobs.busy(slot) for slot in ("rename", "delete")}  # Before anything that they change is read.
    held = catalogue.catalogue(project)
    datasets = held.datasets
    rows = [
        (
            anchor(each.name, "records", dataset=each.name, **({"probes": "true"} if each.probe else {})),
            Message("datasets_page.outside_rates", records=each.records) if each.probe else f"{each.records:,}",
            f"{each.imported_at:%Y-%m-%d %H:%M} UTC",
        )
        for each in datasets
    ]
    table(headings("dataset", "records", "last_import"), rows)
    past = past_imports.listing(project)
    _list_imports(past)
    if project.actor.has(Role.ADMIN):
        names = [each.name for each in datasets]
        _rename(project, names, working["rename"])
        _delete(project, names, past, working["delete"])
    if held.score_columns:
        st.header(words("datasets_page.by_score"), anchor=False)
        score_rule.control()
    if project.actor.has(Role.ADMIN):
        with explained():
            _back_up(project)


def _back_up(project: Project) -> None:
    st.header(words("datasets_page.back_up"), anchor=False)
    st.caption(words("datasets_page.about_backups"))
    suggested = Path(f"llm-triage-backup-{datetime.now(UTC):%Y-%m-%d}.db").absolute()
    with st.form("backup", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        target = st.text_input(words("datasets_page.backup_target"), str(suggested), key="backup_target", width=600)
        if st.form_submit_button(words("datasets_page.back_up"), disabled=jobs.busy("backup")):
            title = Message("backup.title")
            jobs.start("backup", title, lambda progress: project.back_up(target.strip() or suggested, progress))
    if name := jobs.watch("backup"):
        notice(Message("backup.copied", name=name), "success")


def _list_imports(past: list[PastImport]) -> None:
    st.header(words("datasets_page.imports"), anchor=False)
    rows = list(map(past_imports.cells, reversed(past)))
    with st.container(height=360 if len(rows) > _IMPORTS_SHOWN else "content", border=False):
        table(headings(*past_imports.HEADINGS), rows)


def _rename(project: Project, datasets: list[str], working: bool) -> None:
    st.header(words("datasets_page.rename"), anchor=False)
    line(Message("renaming.about_renaming"), quiet=True)
    _report("rename", working)
    if names := _old_and_new("version", renaming.version_names(project)):
        with explained():
            rename = partial(renaming.rename_version, project, *names)
            if warning := renaming.merge_warning(project, *names):
                st.dialog(words("datasets_page.ask_merge"))(_ask)(
                    warning, words("datasets_page.merge"), "rename", rename
                )
            else:
                _start("rename", rename)
    if names := _old_and_new("dataset", datasets):
        _start("rename", partial(renaming.rename_dataset, project, *names))


def _old_and_new(kind: str, names: list[str]) -> tuple[str, str] | None:
    """The form is empty again once its names have changed."""
    key = f"rename_{kind}_{digest(names)}"
    with st.form(key, border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        old = st.selectbox(words(f"rename_which.{kind}"), names, index=None, key=f"{key}_old", width=292)
        new = st.text_input(words(f"rename_to.{kind}"), key=f"{key}_new", width=292)
        submitted = st.form_submit_button(words(f"rename_button.{kind}"), disabled=jobs.busy("rename"))
    if submitted and old is None:
        notice(Message("renaming.choose_one_to_rename"), "error")
    return (old, new) if submitted and old is not None else None


def _delete(project: Project, names: list[str], past: list[PastImport], working: bool) -> None:
    st.header(words("datasets_page.undo_or_delete"), anchor=False)
    _report("delete", working)
    titles = {each.number: f"{each.number} · {each.dataset}" for each in reversed(past)}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        number = st.selectbox(
            words("datasets_page.import_to_undo"),
            titles,
            index=None,
            format_func=titles.__getitem__,
            key=f"undo_{digest(list(titles))}",
            width=600,
        )
        undoing = st.button(words("datasets_page.open_undo"), disabled=number is None)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(
            words("datasets_page.dataset_to_delete"), names, index=None, key=f"delete_{digest(names)}", width=600
        )
        deleting = st.button(words("datasets_page.open_delete"), disabled=name is None)
    with explained():
        if undoing and number:
            undo = partial(past_imports.undo_import, project, number)
            st.dialog(words("datasets_page.ask_undo"))(_ask)(
                past_imports.undo_warning(project, number), words("datasets_page.undo"), "delete", undo
            )
        if deleting and name:
            delete = partial(catalogue.delete_dataset, project, name)
            st.dialog(words("datasets_page.ask_delete"))(_ask)(
                catalogue.delete_warning(project, name), words("datasets_page.delete"), "delete", delete
            )


def _ask(warning: Message, button: str, slot: str, work: Callable[[], Message]) -> None:
    line(warning)
    with explained(), st.container(horizontal=True):
        if st.button(button, type="primary"):
            _start(slot, work)
        if st.button(words("datasets_page.cancel")):
            st.rerun()


def _start(slot: str, work: Callable[[], Message]) -> None:
    jobs.start(slot, Message("renaming.renaming" if slot == "rename" else "catalogue.deleting"), lambda _: work())
    st.rerun()


def _report(slot: str, working: bool) -> None:
    """Shows the outcome once, so that it does not stay after it has stopped being true."""
    if outcome := jobs.watch(slot):
        notice(outcome, "success")
    if not working:
        jobs.dismiss(slot)
    elif not jobs.busy(slot):  # It ended while the page was being drawn.
        st.rerun()
