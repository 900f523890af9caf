"""A mode's detector: choosing and running it, how often it is right, and its mistakes."""

from collections.abc import Sequence

import streamlit as st

from llm_triage.core.detectors import Detector, DetectorKind
from llm_triage.core.message import Message, lines, words
from llm_triage.core.modes import Mode
from llm_triage.core.stored import StoredRecord
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets import calls, jobs, navigation
from llm_triage.dashboard.widgets.record import opening
from llm_triage.dashboard.widgets.text import anchor, line, notice, table
from llm_triage.workflows.endpoints import judge_detector, judge_settings
from llm_triage.workflows.modes import detecting
from llm_triage.workflows.modes.detecting import DetectorReport
from llm_triage.workflows.project import Project, Role

_LISTED = 50


def show(project: Project, mode: Mode) -> None:
    slot, detector = f"detector_{mode.id}", detecting.detector_of(project, mode)
    choosing, results = st.columns([2, 3], gap="large")
    with choosing:
        line(Message("detector.explained"), quiet=True)
        if project.actor.has(Role.ADMIN):
            _choose(project, mode, detector, slot)
        else:
            line(Message("detector.admins_only"), quiet=True)
    with results:
        jobs.watch(slot)
        if detecting.detector_of(project, mode):  # A quick run has ended by now.
            _report(project, session.cached(detecting.report, project, mode), slot)
        else:
            notice(Message("detector.none", name=mode.name))


def _choose(project: Project, mode: Mode, detector: Detector | None, slot: str) -> None:
    kinds, method = list(DetectorKind), detector.method if detector else None
    names = {kind: words(f"detector.kind.{kind}") for kind in kinds}
    place = kinds.index(method.kind if method else DetectorKind.LEARNED)
    kind = st.radio(words("detector.method"), kinds, place, names.get, f"{slot}_kind", horizontal=True)
    line(Message(f"detector.help.{kind}", needed=detecting.FEWEST_PROMPTS), quiet=True)
    if kind is DetectorKind.JUDGE:
        _judge(project, mode, f"{slot}_judge")
        return
    with st.form(f"{slot}_form", border=False):
        earlier = method.text if method and method.kind is kind else ""
        text = "" if kind is DetectorKind.LEARNED else st.text_input(names[kind], earlier, key=f"{slot}_{kind}")
        label = words("detector.replace" if detector else "detector.run")
        if st.form_submit_button(label, type="primary", key=f"{slot}_run", disabled=jobs.busy(slot)):
            jobs.start(
                slot, Message("detector.job"), lambda progress: detecting.detect(project, mode, kind, text, progress)
            )
            st.rerun()


def _judge(project: Project, mode: Mode, slot: str) -> None:
    if (endpoint := judge_settings.endpoint(project)) is None:
        navigation.link(words("detector.set_up_judge"), "judge")
        return
    trial = st.checkbox(words("detector.trial"), key=f"{slot}_trial")
    afresh = st.checkbox(words("detector.new_examples"), key=f"{slot}_examples")
    limit = st.number_input(
        words("detector.limit"), 1, None, None, key=f"{slot}_limit", placeholder=words("detector.all")
    )
    calls.count_then_run(
        slot,
        Message("detector.job"),
        (mode, endpoint, trial, afresh, limit),
        lambda progress: judge_detector.plan(
            project, mode, endpoint, limit, progress, trial=trial, new_examples=afresh
        ),
        lambda planned, progress: judge_detector.run(project, planned, progress),
    )


def _report(project: Project, found: DetectorReport, slot: str) -> None:
    mode, is_admin = found.mode, project.actor.has(Role.ADMIN)
    line(found.description)
    for warning in found.warnings:
        notice(warning, "warning")
    may_update = is_admin and found.warnings and found.detector.method.kind is not DetectorKind.JUDGE
    if may_update and st.button(words("detector.update"), f"{slot}_update", disabled=jobs.busy(slot)):
        jobs.start(slot, Message("detector.job"), lambda progress: detecting.bring_up_to_date(project, mode, progress))
        st.rerun()
    if found.detector.current:
        line(lines(found.coverage, *found.accuracy))
        line(Message("detector.measured_on_marks"), quiet=True)
        for name, rate in (("missed", found.on_present), ("false_alarms", found.on_absent)):
            title = words(f"detector.list.{name}", records=len(rate.mistakes))
            _records(title, detecting.mistakes(project, rate, _LISTED), f"{slot}_{name}")
        sample = session.cached(detecting.detected_records, project, mode, _LISTED)
        _records(words("detector.list.detected", records=len(sample)), sample, f"{slot}_detected")
    if is_admin:
        with st.popover(words("detector.remove"), type="tertiary", key=f"{slot}_remove"):
            line(Message("detector.remove_explained"))
            if st.button(words("detector.remove_now"), f"{slot}_remove_now", disabled=jobs.busy(slot)):
                detecting.remove(project, mode)
                st.rerun()


def _records(title: str, listed: Sequence[StoredRecord], key: str) -> None:
    if listed:
        with st.expander(title, key=key):
            rows = [
                (
                    opening(each.record.prompt),
                    opening(each.record.generation),
                    anchor(words("detector.open"), "record", key=each.key),
                )
                for each in listed
            ]
            table([words("finder.prompt"), words("detector.output"), words("detector.record")], rows)
