"""The form that re-runs failures greedily and on the base model."""

import streamlit as st
from msgspec.structs import replace

from llm_triage.core.filters import Filter
from llm_triage.core.message import Message, words
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets import calls
from llm_triage.dashboard.widgets.text import line, notice
from llm_triage.workflows.endpoints import probing
from llm_triage.workflows.endpoints.endpoint_settings import Endpoint, Use
from llm_triage.workflows.project import Project, Role
from llm_triage.workflows.project.catalogue import catalogue

_ADDRESS = "http://localhost:8000/v1"


def probe_form(project: Project, record_filter: Filter) -> None:
    line(words("probe_form.intro"))
    if not project.actor.has(Role.ADMIN):
        notice(words("probe_form.admin_only"))
        return
    versions = session.cached(probing.failing_versions, project, record_filter)
    if not versions:
        notice(Message("probe.no_failures"))
        return
    first, second = st.columns(2)
    version = first.selectbox(words("probe_form.version"), versions, key="probe_version")
    limit = second.number_input(
        words("probe_form.limit"), 1, None, None, placeholder=words("probe_form.all"), key="probe_limit"
    )
    base_name = session.cached(catalogue, project).base_models.get(version, "")
    # Keyed by version, so that one version's address is never used for another.
    first, second = st.columns(2)
    url = first.text_input(words("probe_form.url"), placeholder=_ADDRESS, key=f"probe_url_{version}")
    model = second.text_input(words("probe_form.model"), version, key=f"probe_model_{version}")
    first, second = st.columns(2)
    base_url = first.text_input(words("probe_form.base_url"), placeholder=_ADDRESS, key=f"probe_base_url_{version}")
    base_model = second.text_input(words("probe_form.base_model"), base_name, key=f"probe_base_{version}")
    line(words("probe_form.keys", own=Use.PROBE.key_variable, base=Use.BASE.key_variable), quiet=True)
    with_format = st.checkbox(
        words("probe_form.format"), True, key="probe_format", help=words("probe_form.format_help")
    )
    with st.expander(words("probe_form.more")):
        examples = st.text_area(
            words("probe_form.examples"),
            placeholder=words("probe_form.example"),
            key="probe_examples",
        )
        limits = calls.limits("probe", Endpoint(Use.PROBE, url, model))
    own = Endpoint(Use.PROBE, url, model, **limits) if url.strip() else None
    base = Endpoint(Use.BASE, base_url, base_model, **limits) if base_url.strip() else None
    choices = (replace(record_filter, model_version=(version,)), own, base, examples, limit)
    calls.count_then_run(
        "probe",
        Message("probe.title"),
        (choices, with_format),
        lambda progress: probing.plan(project, *choices, progress, with_format=with_format),
        lambda planned, progress: probing.run(project, planned, progress),
    )
