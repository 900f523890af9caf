"""Taking records out with their labels, or as examples to train on."""

from collections.abc import Callable
from functools import partial
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import streamlit as st

from llm_triage.core.filters import Filter
from llm_triage.core.message import FrontEnd, Message, words
from llm_triage.core.progress import Progress
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets import curated_sets, downloads, filters, jobs, navigation
from llm_triage.dashboard.widgets.text import explained, line, notice
from llm_triage.workflows.exporting import exports, snapshots
from llm_triage.workflows.exporting.data_card import DataCard
from llm_triage.workflows.exporting.exports import ExportResult, ExportSize
from llm_triage.workflows.exporting.splitting import TEST_SHARE, Part, Side
from llm_triage.workflows.project import Project, Role

_FORMATS = {each.name: each for each in (*exports.FORMATS, *exports.TRAINING_FORMATS)}


class ExportOrder(NamedTuple):
    source: Filter | str
    format: str
    part: Part | None

    @property
    def file_stem(self) -> str:
        name = self.source if isinstance(self.source, str) else "llm-triage"
        kind = self.format if exports.is_for_training(self.format) else None
        stem = "-".join(filter(None, (name, kind, self.part.side if self.part else None)))
        return "".join(letter if letter.isalnum() or letter in "-_." else "-" for letter in stem)


class Prepared(NamedTuple):
    order: ExportOrder
    result: ExportResult
    folder: TemporaryDirectory[str]  # Removed with the last reference to it.

    def contents(self) -> bytes:
        return Path(self.folder.name, "export").read_bytes()


def render() -> None:
    project = session.current_project()
    st.title(words("page_title.export"), anchor=False)
    frozen = {each.name: each for each in snapshots.listing(project)}
    name = _snapshot_choice(list(frozen))
    source: Filter | str = name or filters.filter_bar(filters.EVERY)

    left, right = st.columns([5, 6], gap="large")
    with left:
        format = st.radio(
            words("export_page.format"),
            list(_FORMATS),
            format_func=lambda each: words(f"format_name.{each}"),
            captions=[words(f"format_about.{each}") for each in _FORMATS],
            key="export_format",
        )
    size = session.cached(exports.size_of, project, source, for_training=exports.is_for_training(format))
    with right, explained():
        order = ExportOrder(source, format, _part())
        prepared: Prepared | None = jobs.watch("export")
        if prepared and prepared.order == order:
            _offer(prepared)
        else:
            _take(project, order, size)
            if prepared:  # Whoever left the page and came back has other choices now.
                _offer_earlier(prepared)
    curated_sets.manage_snapshots(
        project, list(frozen.values()), source if isinstance(source, Filter) and size.selected else None
    )
    curated_sets.manage_exported_prompts(project)


def _snapshot_choice(names: list[str]) -> str | None:
    """Kept in the address, as the filters are."""
    asked = st.query_params.get("snapshot")
    if asked and asked not in names:
        notice(words("export_page.no_such_snapshot", name=asked), "warning")
    if not names:
        return None
    st.session_state["export_snapshot"] = asked if asked in names else ""
    picked = st.selectbox(
        words("export_page.source"),
        ["", *names],
        format_func=lambda each: words("export_page.snapshot", name=each) if each else words("export_page.current"),
        key="export_snapshot",
        on_change=navigation.keep_in_address("snapshot", "export_snapshot"),
        width=380,
    )
    return picked or None


def _part() -> Part | None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        side = st.segmented_control(
            words("export_page.split"),
            ["all", *Side],
            format_func=lambda each: words(f"export_side.{each}"),
            key="export_side",
            default="all",
            required=True,
        )
        if side == "all":
            return None
        percent = st.number_input(
            words("export_page.test_share"), 1, 99, round(TEST_SHARE * 100), step=5, key="test_share", width=150
        )
    return Part(Side(side), percent / 100)


def _take(project: Project, order: ExportOrder, size: ExportSize) -> None:
    if not size.selected:
        notice(words("export_page.no_match"))
    elif not size.needs_background:
        _at_once(project, order, size.selected)
    elif not jobs.busy("export"):
        line(Message("export.in_background", records=size.selected))
        if _allowed(project, order) and st.button(words("export_page.prepare"), type="primary"):
            jobs.start("export", Message("export_page.job"), partial(_prepare, project, order))
            st.rerun()


def _at_once(project: Project, order: ExportOrder, records: int) -> None:
    def contents() -> bytes:
        out = BytesIO()
        exports.export(project, order.source, order.format, out, part=order.part)
        return out.getvalue()

    def preview() -> ExportResult:
        return session.cached(exports.preview, project, *order)

    # A preview reads every record. All of them as JSONL leaves none out and gives no warning, so it needs none.
    if order.format == "jsonl" and order.part is None:
        curated_sets.headline(Message("count.record", count=records))
        empty = False
    else:
        curated_sets.summary(result := preview())
        empty = not result.card.counts.lines
    if _allowed(project, order):
        _downloads(order, contents, lambda: preview().card, empty=empty)
    curated_sets.data_card(lambda: preview().card, "chosen")


def _offer(prepared: Prepared, key: str = "chosen") -> None:
    curated_sets.summary(prepared.result)
    st.caption(words("export_page.as_prepared"))
    card = prepared.result.card
    _downloads(prepared.order, prepared.contents, lambda: card, key, empty=not card.counts.lines)
    st.button(words("export_page.discard"), type="tertiary", on_click=jobs.dismiss, args=("export",))
    curated_sets.data_card(lambda: card, key)


def _offer_earlier(prepared: Prepared) -> None:
    with st.container(border=True):
        line(words("export_page.prepared_earlier", format=Message(f"format_name.{prepared.order.format}")))
        _offer(prepared, key="earlier")


def _prepare(project: Project, order: ExportOrder, progress: Progress) -> Prepared:
    folder = TemporaryDirectory(prefix="llm-triage-export-")
    path = Path(folder.name, "export")
    return Prepared(order, exports.export(project, order.source, order.format, path, progress, part=order.part), folder)


def _allowed(project: Project, order: ExportOrder) -> bool:
    if not exports.is_remembered(order.format, order.part):
        return True
    if not project.actor.has(Role.REVIEWER):
        notice(words("export_page.reviewers_only"))
        return False
    if order.part and order.part.side is Side.TEST:
        st.caption(words("export_page.keeps_side"))
    else:
        st.caption(words("export_page.counts_as_trained"))
    return True


def _downloads(
    order: ExportOrder, contents: Callable[[], bytes], card: Callable[[], DataCard], key: str = "chosen", *, empty: bool
) -> None:
    def markdown() -> bytes:
        return card().markdown(FrontEnd.PAGE).encode()

    kind, stem = _FORMATS[order.format], order.file_stem
    with st.container(horizontal=True):
        downloads.button(
            words("export_page.download"), contents, stem + kind.extension, kind.mime_type, key=key, disabled=empty
        )
        downloads.button(
            words("export_page.save_card"), markdown, f"{stem}-card.md", "text/markdown", key=f"{key}_card", main=False
        )
