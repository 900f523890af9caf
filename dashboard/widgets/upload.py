"""Uploading a file of outputs: a preview, the columns as guessed, and the import itself."""

from collections.abc import Callable
from io import BytesIO
from itertools import filterfalse
from typing import Any, TypeVar, cast

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.uploaded_file_manager import UploadedFile

from llm_triage.core.message import Message, lines, sentences, words
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets import jobs, navigation
from llm_triage.dashboard.widgets.columns import choose_columns, field_title
from llm_triage.dashboard.widgets.label_names import choose_meanings
from llm_triage.dashboard.widgets.text import explained, line, notice, say, shortened, table
from llm_triage.workflows.importing.sources import (
    BAD_ROWS,
    ENCODINGS,
    Earlier,
    Preview,
    ReadOptions,
    Source,
    Unit,
    is_doubt,
    preview,
    sorted_details,
    unknown_labels,
)
from llm_triage.workflows.importing.storing import ImportResult, import_files
from llm_triage.workflows.importing.surveying import Survey, survey
from llm_triage.workflows.project import Role, past_imports
from llm_triage.workflows.project.jobs import find

T = TypeVar("T")

SLOT = "import"
_PREVIEWED = ("id", "model_version", "temperature", "prompt", "context", "generation", "error", "reference", "passed")


def upload_records() -> None:
    session.current_project().require(Role.ADMIN, "import_records")
    if results := jobs.watch(SLOT):
        _report(results[0])
        if st.session_state.pop("importing", None):
            st.session_state["uploads"] = st.session_state.get("uploads", 0) + 1  # A new key empties the uploader.
    if jobs.busy(SLOT):
        return
    _offer_retry()
    key = f"upload_{st.session_state.get('uploads', 0)}"
    file = st.file_uploader(words("import_page.output_file"), key=key, on_change=jobs.dismiss, args=(SLOT,))
    if file is None:
        st.caption(words("import_page.needed_columns"))
        st.caption(words("import_page.formats"))
    else:
        _prepare(file)


def remembered(name: str, inputs: object, compute: Callable[[], T]) -> T:
    """Reads the file again only when `inputs` change, and not at every click."""
    if name not in st.session_state or st.session_state[name][0] != inputs:
        st.session_state[name] = inputs, compute()
    return cast(T, st.session_state[name][1])


def choose_encoding(place: DeltaGenerator, tag: str) -> str | None:
    """None leaves it to be detected. A name that is not in the list can be typed."""
    return place.selectbox(
        words("import_page.encoding"),
        ENCODINGS,
        None,
        key=f"encoding_{tag}",
        placeholder=words("import_page.detect"),
        accept_new_options=True,
    )


def _prepare(file: UploadedFile) -> None:
    requests: UploadedFile | None = None
    above = st.container()
    left, middle, right = st.columns(3)
    # These come before the first look at the file, which a wrong encoding can stop.
    dataset = left.text_input(words("import_page.dataset"), file.name, key=f"dataset_{file.file_id}")
    encoding = choose_encoding(middle, file.file_id)
    tag = f"{file.file_id}_{encoding}"  # Columns and labels have other names in another encoding.

    def source(dataset: str | None = None, **options: Any) -> Source:
        joined = BytesIO(requests.getvalue()) if requests else None
        chosen = ReadOptions(requests=joined, encoding=encoding, **options)
        return Source(BytesIO(file.getvalue()), file.name, dataset, chosen)

    first = remembered("first_look", tag, lambda: preview(source()))
    if first.takes_requests:
        requests = above.file_uploader(words("import_page.requests"), key=f"requests_{file.file_id}")
    hint = words("import_page.version_in_file") if "model_version" in first.mapping else words("import_page.no_version")
    version = right.text_input(field_title("model_version"), placeholder=hint, key=f"version_{file.file_id}")

    files = (tag, requests and requests.file_id)

    def guess(output: dict[str, str]) -> Preview:
        return remembered("guess", (files, dict(output)), lambda: preview(source(mapping=output)))

    mapping, fixed = choose_columns(first, guess, tag)
    fixed = {name: value.strip() for name, value in (fixed | {"model_version": version}).items() if value.strip()}
    with explained():
        mapped = remembered("first_row", (files, mapping), lambda: preview(source(mapping=mapping), rows=1))
        if problem := mapped.problem:
            notice(problem, "warning")
            return
        labels = remembered("own_labels", (files, mapping), lambda: unknown_labels(source(mapping=mapping)))
        meanings = choose_meanings(labels, tag)
        options: dict[str, Any] = {
            "mapping": mapping,
            "fixed": fixed,
            "label_map": dict.fromkeys(labels, "") | meanings,
        }
        with st.container(horizontal=True):
            options["samples"] = st.checkbox(words("import_page.samples"), key=f"samples_{tag}")
            options["skip_uneven_rows"] = st.checkbox(words("import_page.skip_uneven"), key=f"uneven_{tag}")
        if first.default_unit:
            options["unit"] = _choose_unit(first.default_unit, tag)
        found = remembered("preview", (files, options), lambda: preview(source(**options)))
        _show(found)
        project = session.current_project()
        compared = (files, options, dataset, past_imports.listing(project))
        held = remembered("survey", compared, lambda: survey(project, source(dataset, **options)))
        for warning in held.warnings:
            notice(warning, "warning")
        _offer_import(source(dataset, **options), found, held, len(meanings) < len(labels), tag)


def _choose_unit(default: Unit, tag: str) -> Unit | None:
    """None for the default, so that the file is read as the command reads it without --unit."""
    titles = {Unit.TRACE: words("import_page.trace"), Unit.CALL: words("import_page.model_call")}
    chosen = st.radio(
        words("import_page.unit"),
        titles,
        list(titles).index(default),
        format_func=titles.__getitem__,
        key=f"unit_{tag}",
        help=say(Message("trace.unit_help")),
        horizontal=True,
    )
    return None if chosen == default else chosen


def _offer_import(source: Source, found: Preview, held: Survey, unexplained_labels: bool, tag: str) -> None:
    choices = {words("import_page.import"): Earlier.LEAVE}
    if held.other_readings:
        choices = {words("import_page.replace"): Earlier.REPLACE, words("import_page.only_new"): Earlier.LEAVE}
    if held.other_readings or held.renames is not None:
        choices[words("import_page.keep_both")] = Earlier.KEEP_BOTH
    with st.container(horizontal=True, vertical_alignment="center"):
        buttons = st.container(horizontal=True, width="content")
        skip = st.checkbox(words("import_page.skip_bad"), key=f"skip_{tag}")
        if unexplained_labels:
            st.caption(words("import_page.explain_labels"))
    disabled = unexplained_labels or bool(found.bad_rows and not skip)
    for place, (label, earlier) in enumerate(choices.items()):
        if buttons.button(label, type="secondary" if place else "primary", disabled=disabled):
            _start(source._replace(earlier=earlier), skip)


def _offer_retry() -> None:
    """A bad row past the preview need not cost the upload and its mapping."""
    job, source = find(session.current_project(), SLOT), st.session_state.get("importing")
    has_bad_rows = job and isinstance(job.error, Message) and job.error.id == BAD_ROWS
    if source and has_bad_rows and st.button(words("import_page.retry")):
        _start(source, True)


def _start(source: Source, skip: bool) -> None:
    project = session.current_project()
    jobs.start(
        SLOT,
        Message("import_page.import"),
        lambda progress: import_files(project, [source], skip_bad_rows=skip, progress=progress),
    )
    st.session_state["importing"] = source
    navigation.go("upload")


def _show(found: Preview) -> None:
    line(sentences(*filterfalse(is_doubt, found.notes)), quiet=True)
    for doubt in filter(is_doubt, found.notes):
        notice(doubt, "warning")
    if first := found.records[:4]:
        names = [name for name in _PREVIEWED if any(getattr(each, name) is not None for each in first)]
        table(list(map(field_title, names)), ([_excerpt(getattr(each, name)) for name in names] for each in first))
    if found.bad_rows:
        notice(lines(Message("import.preview_has_bad_rows"), *found.bad_rows[:5]), "warning")


def _report(result: ImportResult) -> None:
    details, doubts = sorted_details(result.details)
    notice(lines(result.headline, *details), "success")
    for warning in (*doubts, *result.warnings):
        notice(warning, "warning")
    with st.container(horizontal=True):
        navigation.link(words("import_page.see_overview"), "overview")
        navigation.link(words("import_page.start_reviewing"), "review", {"dataset": result.dataset})
        if result.score_columns:
            navigation.link(words("import_page.compare_by_score"), "compare", {"score": result.score_columns[0]})
            navigation.link(words("import_page.grade_by_score"), "datasets")


def _excerpt(value: object) -> str:
    if isinstance(value, bool):
        return words("import_page.yes") if value else words("import_page.no")
    return "" if value is None else shortened(str(value), 140)
