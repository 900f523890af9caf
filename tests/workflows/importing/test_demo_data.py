import json
from collections import Counter
from importlib.resources import files

import pytest

from llm_triage import open_project
from llm_triage.analytics.analysis.changes import ChangeResult
from llm_triage.classifier import classify
from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.core.taxonomy import Category, Subtype
from llm_triage.workflows.analysis.briefing import LinkTarget, brief
from llm_triage.workflows.analysis.comparing import offered_scores
from llm_triage.workflows.analysis.stats_result import stats_result
from llm_triage.workflows.importing.demo import demo_project
from llm_triage.workflows.modes import detecting, managing
from llm_triage.workflows.review import queues
from support.projects import stored

FOLDER = files("llm_triage.workflows.importing") / "demo_data"
REAL, SYNTHETIC = (
    [json.loads(line) for line in (FOLDER / name).read_text(encoding="utf-8").splitlines()]
    for name in ("smollm2.jsonl", "synthetic.jsonl")
)


def test_it_is_small_enough_to_ship():
    assert sum(len(file.read_bytes()) for file in FOLDER.iterdir()) < 600_000


def test_every_model_ran_every_prompt_at_every_temperature():
    runs = Counter((row["model_version"], row["temperature"]) for row in REAL)
    assert len(runs) == 12 and set(runs.values()) == {len({row["prompt_id"] for row in REAL})}


def test_the_synthetic_examples_are_marked_and_show_every_subtype():
    assert all(row["synthetic"] and "synthetic" in row["model_version"] for row in SYNTHETIC)
    assert {row["written_to_show"] for row in SYNTHETIC} >= set(Subtype)


@pytest.mark.parametrize("row", SYNTHETIC, ids=lambda row: row["id"])
def test_a_synthetic_example_gets_the_label_that_it_was_written_to_show(row):
    label = classify(row)
    assert (label.subtype or label.category) == row["written_to_show"]


def test_every_category_has_a_japanese_example():
    assert {classify(row).category for row in SYNTHETIC if row["language"] == "ja"} == set(Category)


@pytest.fixture(scope="module")
def demo():
    project = demo_project()
    yield project
    project.database.close()


def test_it_opens_on_a_regression_between_real_versions(demo):
    found = stats_result(demo, EVERYTHING)
    assert {each.model_version for each in found.versions} == {row["model_version"] for row in REAL}
    briefing = brief(demo, EVERYTHING, found.versions)
    assert briefing.standing.pair == ("SmolLM2-360M-Instruct", "SmolLM2-135M-Instruct")
    assert (briefing.standing.result, briefing.next_step.target) == (ChangeResult.WORSE, LinkTarget.COMPARISON)
    assert sum(each.counts["over_refusal"] > 0 for each in found.versions) >= 2


def test_it_has_reviews_a_score_and_a_measured_detector(demo):
    reviewed = stored(demo, Filter(status=("reviewed",)))
    assert {review.reviewer for each in reviewed for review in each.history} == {"model-labelled"}
    assert offered_scores(demo) == ["f1_score"]
    (mode,) = managing.listing(demo)
    assert detecting.detected_records(demo, mode, 1)


def test_the_synthetic_examples_are_stored_and_queued(demo):
    assert len(stored(demo, Filter(dataset=("synthetic",), probes=True))) == len(SYNTHETIC)
    assert [queue.name for queue in queues.listing(demo)] == ["synthetic-agent-episodes", "synthetic-japanese"]


def test_a_notebook_shows_its_mode(demo):
    with open_project(demo.database.path) as project:
        results = project.stats(), project.compare("SmolLM2-360M-Instruct", "SmolLM2-135M-Instruct")
    assert all("Uses its role as an excuse" in str(each) for each in results)
