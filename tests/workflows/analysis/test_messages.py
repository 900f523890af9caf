"""Ids that are built from an enum, or chosen on the decision path, which the catalogue's own tests cannot follow."""

import pytest

from llm_triage.analytics.analysis.changes import ChangeResult
from llm_triage.analytics.analysis.matching import LabelSource
from llm_triage.analytics.modes.rates import RateSource
from llm_triage.core.actions import ActionStatus
from llm_triage.core.causes import Attribution, Output, Run, RunKind, attribute
from llm_triage.core.taxonomy import Basis, Cause
from llm_triage.workflows.analysis.actions import FollowUpResult
from llm_triage.workflows.analysis.attributing import MissingRun, cause_text


def test_every_member_has_words():
    runs = [Run(kind, "v1") for kind in RunKind]
    messages = [
        *(each.text for enum in (ChangeResult, FollowUpResult, ActionStatus, LabelSource, RateSource) for each in enum),
        *(source.basis for source in LabelSource),
        *(cause_text(Cause.SETUP, basis) for basis in Basis),
        *(MissingRun("v1", run, 2, 2).text for run in runs),
        *Attribution(Cause.UNKNOWN, Basis.HYPOTHESIS, (), tuple(runs), ()).next_step.values["parts"],
    ]
    assert [message.id for message in messages if message.startswith(message.id)] == []


@pytest.mark.parametrize(
    ("siblings", "answers"),
    [
        ([], ["Not run.", "base was not run on this prompt."]),
        ([("v1", "no_error")], ["Yes: it passes at temperature 0."]),
        ([("v1", "other"), ("base", "no_error")], ["No: it fails at temperature 0.", "Yes: it passes on base."]),
        (
            [("v1", "other"), ("v1", "no_error"), ("base", "other"), ("base", "other")],
            ["No: 1 of 2 outputs pass at temperature 0.", "No: 0 of 2 outputs pass on base.", "Yes.", "Yes."],
        ),
    ],
)
def test_the_answers_on_the_decision_path(siblings, answers):
    outputs = [Output("v1", 0.7, "other"), *(Output(version, 0.0, category) for version, category in siblings)]
    path = attribute(0, outputs, {"v1": "base"}).path
    assert (path[0].question, path[0].answer) == ("Did it hit the token limit?", "No.")
    assert [step.answer for step in path[1:]] == answers
