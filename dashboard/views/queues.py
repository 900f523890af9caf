"""Queues: how far each has got, and making one from any filter."""

import streamlit as st

from llm_triage.core.message import Message, words
from llm_triage.core.queue import Ordering, Queue, QueueProgress
from llm_triage.core.review import Status
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets import navigation
from llm_triage.dashboard.widgets.filters import EVERY, filter_bar
from llm_triage.dashboard.widgets.queues import describe, order_name
from llm_triage.dashboard.widgets.text import Html, explained, html, line, notice, say
from llm_triage.workflows.project import Project, Role, records
from llm_triage.workflows.project.catalogue import catalogue
from llm_triage.workflows.review import queues


def render() -> None:
    project = session.current_project()
    st.title(words("page_title.queues"), anchor=False)
    listed = queues.listing(project)
    if not listed:
        notice(words("queues_page.none_yet"))
    for queue in reversed(listed):
        _show(project, queue)
    if project.actor.has(Role.REVIEWER):
        _new(project)


def _show(project: Project, queue: Queue) -> None:
    progress = queues.progress(project, queue)
    with st.container(border=True, horizontal=True, vertical_alignment="center", gap="medium"):
        with st.container(gap=None):
            line(Html(f"<strong>{html(queue.title)}</strong>"))
            line(describe(queue), quiet=True)
        needed = progress.records * queue.reviewers
        st.progress(1 - progress.reviews_left / needed if needed else 1.0, say(_progress_text(progress)))
        with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="right", width=330):
            if progress.deferred:
                deferred = {"queue": queue.name, "status": Status.DEFERRED.value}
                navigation.link(words("queues_page.deferred", records=progress.deferred), "review", deferred)
            may_review = progress.reviews_left and project.actor.has(Role.REVIEWER)
            if st.button(words("queues_page.review"), key=f"review_{queue.id}", disabled=not may_review):
                navigation.go("review", {"queue": queue.name})
            if project.actor.has(queues.role_to_delete(project, queue)):
                _delete(project, queue)


def _delete(project: Project, queue: Queue) -> None:
    with st.popover(words("queues_page.open_delete"), type="tertiary", key=f"deleting_{queue.id}"), explained():
        line(words("queues_page.delete_warning"))
        if st.button(words("queues_page.delete"), key=f"delete_{queue.id}"):
            queues.delete(project, queue.name)
            st.rerun()


def _progress_text(progress: QueueProgress) -> Message:
    finished = Message("queue.progress", finished=progress.finished, records=progress.records)
    if not progress.seconds_left:
        return finished
    minutes = max(round(progress.seconds_left / 60), 1)
    if minutes < 90:
        return Message("queue.minutes_left", progress=finished, minutes=minutes)
    return Message("queue.hours_left", progress=finished, hours=round(minutes / 60))


def _new(project: Project) -> None:
    st.header(words("queues_page.new"), anchor=False)
    chosen = filter_bar(EVERY)
    line(Message("queue.filter_matches", records=session.cached(records.count, project, chosen)), quiet=True)
    with st.form("new_queue"):
        with st.container(horizontal=True):
            name = st.text_input(words("queues_page.name"), max_chars=queues.LONGEST_NAME, key="queue_name")
            ordering = st.selectbox(words("queues_page.order"), [*Ordering], format_func=order_name, key="queue_order")
            size = st.number_input(
                words("queues_page.size"),
                1,
                queues.LARGEST,
                None,
                placeholder=words("queues_page.all"),
                key="queue_size",
                width=170,
            )
            reviewers = st.number_input(
                words("queues_page.reviewers"), 1, queues.MOST_REVIEWERS, key="queue_reviewers", width=170
            )
            versions = session.cached(catalogue, project).versions
            beside = st.selectbox(
                words("queues_page.beside"),
                versions,
                index=None,
                placeholder=words("queues_page.no_other"),
                key="queue_beside",
            )
        blind = st.checkbox(words("queues_page.blind"), key="queue_blind")
        if st.form_submit_button(words("queues_page.create"), type="primary"):
            with explained():
                queues.create(
                    project,
                    name,
                    chosen,
                    ordering=ordering,
                    size=size,
                    reviewers=reviewers,
                    blind=blind,
                    beside_version=beside,
                )
                st.rerun()
