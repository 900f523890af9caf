"""Bringing in outputs, and reviews that were made elsewhere."""

from io import BytesIO

import streamlit as st

from llm_triage.core.filters import Filter
from llm_triage.core.message import sentences, words
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets.label_names import choose_meanings
from llm_triage.dashboard.widgets.text import explained, line, notice
from llm_triage.dashboard.widgets.upload import choose_encoding, remembered, upload_records
from llm_triage.workflows.project.catalogue import catalogue
from llm_triage.workflows.review.review_files import import_reviews, preview_reviews


def render() -> None:
    st.title(words("page_title.upload"), anchor=False)
    if session.in_demo():
        st.info(
            words("import_page.demo_only" if session.demo_only() else "import_page.in_demo", command="llm-triage serve")
        )
        return
    outputs, reviews = st.tabs([words("import_page.outputs"), words("import_page.reviews")])
    with outputs, explained():
        upload_records()
    with reviews, explained():
        _upload_reviews()


def _upload_reviews() -> None:
    project = session.current_project()
    file = st.file_uploader(words("import_page.review_file"), key="review_file")
    st.caption(words("import_page.about_review_files"))
    if file is None:
        return
    known = session.cached(catalogue, project)
    datasets = [each.name for each in known.datasets]
    left, middle, right, last = st.columns(4)
    reviewer = left.text_input(words("import_page.reviewer"), project.actor.name, key="review_file_reviewer")
    chosen = Filter(
        dataset=tuple(
            middle.multiselect(
                words("import_page.in_datasets"),
                datasets,
                placeholder=words("import_page.all"),
                key="review_file_datasets",
            )
        ),
        model_version=tuple(
            right.multiselect(
                words("import_page.in_versions"),
                known.versions,
                placeholder=words("import_page.all"),
                key="review_file_versions",
            )
        ),
    )
    encoding = choose_encoding(last, file.file_id)
    labels, encodings = remembered(
        "review_labels",
        (file.file_id, encoding),
        lambda: preview_reviews(BytesIO(file.getvalue()), file.name, encoding),
    )
    if encodings:
        line(sentences(*encodings), quiet=True)
    meanings = choose_meanings(labels, file.file_id)
    if st.button(words("import_page.import_reviews"), type="primary", disabled=len(meanings) < len(labels)):
        content = BytesIO(file.getvalue())
        saved = import_reviews(
            project, content, file.name, chosen=chosen, reviewer=reviewer, label_map=meanings, encoding=encoding
        )
        notice(saved, "success")
