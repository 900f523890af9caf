"""Against a real server that has SmolLM2-135M and its Instruct version: see CONTRIBUTING.md."""

import os

import pytest

from llm_triage.core.filters import EVERYTHING
from llm_triage.workflows.endpoints import judging, probing
from llm_triage.workflows.endpoints.endpoint_settings import Endpoint, Use
from support.mock_endpoint import faithful
from support.projects import add, siblings, stored

URL = os.environ.get("LLM_TRIAGE_TEST_ENDPOINT", "")
BASE = "HuggingFaceTB/SmolLM2-135M"
pytestmark = pytest.mark.skipif(not URL, reason="LLM_TRIAGE_TEST_ENDPOINT does not name a server")


def endpoint(use, model):
    return Endpoint(use, URL, model, concurrency=2, max_tokens=48, timeout=600)


def test_the_judge_is_answered_and_cached(sqlite_project):
    add(sqlite_project, [faithful(1, prompt="What is the shed made of?")])
    arguments = (
        sqlite_project,
        EVERYTHING,
        endpoint(Use.JUDGE, f"{BASE}-Instruct"),
        list(judging.Topic),
        ["Be brief."],
    )
    result = judging.run(sqlite_project, judging.plan(*arguments))
    assert (result.asked, result.log.failed) == (3, 0)
    assert judging.plan(*arguments).calls == 3 - result.log.answers


def test_a_probe_finds_that_sampling_was_the_cause(sqlite_project):
    asked = {"prompt": "What is the capital of France?", "reference": "Paris", "model_version": "tuned"}
    add(sqlite_project, [{**asked, "generation": "The capital of France is Lyon.", "temperature": 1.5}])
    plan = probing.plan(sqlite_project, EVERYTHING, endpoint(Use.PROBE, f"{BASE}-Instruct"), endpoint(Use.BASE, BASE))
    result = probing.run(sqlite_project, plan)
    assert (result.stored, result.explained) == (2, 1)
    _, greedy, base = siblings(sqlite_project, stored(sqlite_project)[0])
    assert "Paris" in greedy.record.generation and "Paris" in base.record.generation
