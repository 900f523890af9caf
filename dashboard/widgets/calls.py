"""What the forms that call a language model share: count the calls, show the count, then run."""

from collections.abc import Callable
from typing import Any, NamedTuple

import streamlit as st

from llm_triage.core.message import Message, words
from llm_triage.core.progress import Progress
from llm_triage.dashboard.widgets import jobs
from llm_triage.dashboard.widgets.text import notice
from llm_triage.workflows.endpoints.endpoint_settings import DEFAULT_EFFORT, EFFORTS, MAX_CONCURRENCY, Endpoint


class _Counted(NamedTuple):
    choices: object
    plan: Any


def limits(slot: str, current: Endpoint) -> dict[str, Any]:
    """Fields for an endpoint's limits. Returns them as arguments of `Endpoint`."""
    default = words("endpoint.default_effort")
    first, second = st.columns(2)
    third, fourth = st.columns(2)
    return {
        "max_tokens": first.number_input(
            words("endpoint.token_limit"), 1, None, current.max_tokens, key=f"{slot}_tokens"
        ),
        "reasoning_effort": second.selectbox(
            words("endpoint.effort"),
            EFFORTS,
            EFFORTS.index(current.reasoning_effort or DEFAULT_EFFORT),
            format_func=lambda effort: default if effort == DEFAULT_EFFORT else effort,
            key=f"{slot}_effort",
            help=words("endpoint.effort_help"),
        ),
        "concurrency": third.number_input(
            words("endpoint.concurrency"), 1, MAX_CONCURRENCY, current.concurrency, key=f"{slot}_n"
        ),
        "timeout": fourth.number_input(
            words("endpoint.timeout"), 0.0, 3600.0, float(current.timeout), 10.0, "%g", key=f"{slot}_wait"
        ),
    }


def count_then_run(
    slot: str, title: str, choices: object, plan: Callable[[Progress], Any], run: Callable[[Any, Progress], Any]
) -> None:
    """A count is offered only while `choices` are what it was made from, so the calls made are the calls shown."""
    if st.button(words("endpoint.count_calls"), key=f"{slot}_count", disabled=jobs.busy(slot)):
        jobs.start(slot, Message("endpoint.counting"), lambda progress: _Counted(choices, plan(progress)))
    result = jobs.watch(slot)
    if isinstance(result, _Counted):
        if result.choices == choices:
            _offer(slot, title, result.plan, run)
    elif result is not None:
        notice(result.summary, "info" if result.warnings else "success")
        for warning in result.warnings:
            notice(warning, "warning")


def _offer(slot: str, title: str, planned: Any, run: Callable[[Any, Progress], Any]) -> None:
    notice(planned.summary)
    label = words("endpoint.make_calls", calls=planned.calls) if planned.calls else words("endpoint.use_cache")
    if planned.has_work and st.button(label, key=f"{slot}_run", type="primary"):
        jobs.start(slot, title, lambda progress: run(planned, progress))
        st.rerun()
