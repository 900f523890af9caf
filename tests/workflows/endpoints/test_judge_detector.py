import json

import pytest

from llm_triage.core.detectors import DetectorKind
from llm_triage.core.errors import EndpointError
from llm_triage.core.modes import MarkSource
from llm_triage.workflows.endpoints import judge_detector
from llm_triage.workflows.endpoints.endpoint_settings import Endpoint, Use
from llm_triage.workflows.modes import detecting, managing, marking
from support.mock_endpoint import mock_endpoint, verdicts
from support.modes import with_habit


def judge(body):
    said = json.loads(body["messages"][1]["content"])["record"]["output"]
    verdict = "cannot_tell" if "19" in said else "present" if "Ask" in said else "absent"
    return verdicts({"reason": "Because.", "verdict": verdict})


@pytest.fixture
def mode(sqlite_project):
    """Twenty prompts in two versions. Eight records of the first are marked."""
    row = {"id": "{v}{n}", "prompt": "Q{n}", "generation": "{said} {v} {n}.", "model_version": "{v}"}
    replies = [
        ({name: text.format(v=v, n=n, said="Ask IT" if n % 2 else "Press") for name, text in row.items()}, n % 2 == 1)
        for v in "ab"
        for n in range(20)
    ]
    mode, truth = with_habit(sqlite_project, replies)
    marking.mark(sqlite_project, mode, dict([*truth.items()][:8]), MarkSource.SEARCH)
    return mode


def test_a_trial_a_partial_run_and_an_abstention_never_count_as_absent(sqlite_project, mode):
    def run(limit=None, **how):
        planned = judge_detector.plan(sqlite_project, mode, Endpoint(Use.JUDGE, model.url, "m"), limit, **how)
        before = len(model.seen)
        judge_detector.run(sqlite_project, planned)
        assert len(model.seen) - before == planned.calls
        return detecting.report(sqlite_project, mode)

    with mock_endpoint(judge) as model:
        tried = run(trial=True)
        assert (len(model.seen), tried.not_assessed) == (8, 40)
        assert len(tried.detector.method.examples) == 4
        assert [(each.marks, each.estimate.value) for each in (tried.on_present, tried.on_absent)] == [(2, 1), (2, 1)]
        first, second = run(10).versions
        assert first[1:] == second[1:] and first.assessed in (4, 5)
        assert run().versions == [("a", 20, 19, 9), ("b", 20, 19, 9)]
        assert len(model.seen) == 40
        assert not judge_detector.plan(sqlite_project, mode, Endpoint(Use.JUDGE, model.url, "m")).has_work
        for seen in model.seen:
            sent = json.loads(seen.body["messages"][1]["content"])
            assert sent["record"]["output"] not in [each["output"] for each in sent["examples"]]
        mode = managing.edit(sqlite_project, mode, definition="Asks IT.")
        assert detecting.report(sqlite_project, mode).not_assessed == 40
        assert run().not_assessed == 2
        assert "Asks IT." in model.seen[-1].body["messages"][0]["content"]


def test_a_judge_that_gives_no_answer_replaces_no_detector(sqlite_project, mode):
    detecting.detect(sqlite_project, mode, DetectorKind.TEXT, "ask")
    before = detecting.report(sqlite_project, mode)
    with mock_endpoint(lambda body: "") as model, pytest.raises(EndpointError):
        judge_detector.run(
            sqlite_project, judge_detector.plan(sqlite_project, mode, Endpoint(Use.JUDGE, model.url, "m"))
        )
    assert detecting.report(sqlite_project, mode) == before
