"""When a judge counts in a comparison, and how it is measured. The records and the judges are synthetic."""

import json
import random

import pytest

from llm_triage.analytics.analysis.scores import Score
from llm_triage.core.errors import EndpointError, InputError
from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.workflows.analysis import audit_samples, comparing
from llm_triage.workflows.endpoints import judge_calls, judge_settings, judging, rubric_trial
from llm_triage.workflows.endpoints.endpoint_settings import Endpoint, Use
from llm_triage.workflows.endpoints.replies import Reply
from llm_triage.workflows.project import renaming
from llm_triage.workflows.report import reporting
from support.audits import answer, sampled
from support.commands import invoke
from support.mock_endpoint import verdicts
from support.projects import add, chats, output, review, stored

V1, V2 = Filter(model_version=("v1",)), Filter(model_version=("v2",))
URL = "http://judge.invalid/v1"


def marks(fails):
    return verdicts({"criterion": 1, "quotation": "", "reason": "Weak.", "verdict": "not_met" if fails else "met"})


@pytest.fixture
def script(monkeypatch):
    """The judge without HTTP. `script["reply"]` takes the instructions and the output."""
    held = {"reply": lambda told, said: marks("poor" in said)}

    def call_all(endpoint, calls, heartbeat):
        for tag, call in calls:
            told, shown = (each["content"] for each in call.body["messages"])
            yield tag, Reply(held["reply"](told, json.loads(shown)["output"]))

    monkeypatch.setattr(judge_calls, "call_all", call_all)
    return held


@pytest.fixture
def team(sqlite_project, script):
    add(sqlite_project, chats("v1", 30, 40) + chats("v2", 4, 40))
    return sqlite_project


def judge(project, chosen=EVERYTHING, rubric="It is good.", effort=None, **options):
    endpoint = Endpoint(Use.JUDGE, URL, "m", reasoning_effort=effort)
    return judging.run(project, judging.plan(project, chosen, endpoint, [judging.Topic.RUBRIC], [rubric], **options))


def figures(project, chosen=EVERYTHING, **options):
    return comparing.compare(project, "v1", "v2", chosen=chosen, **options).to_dict()


@pytest.mark.parametrize("changed", [{"rubric": "It is short."}, {"effort": "high"}])
def test_one_model_with_two_set_ups_does_not_count(team, changed):
    judge(team, V1)
    judge(team, V2, **changed)
    found = figures(team)
    assert found["label_source"] == "pre_labels" and "was not the same" in found["notes"][0]
    judge(team, V1, **changed)
    assert (figures(team)["label_source"], figures(team)["judges"]) == ("judge", ["m"])


def test_a_verdict_kept_from_another_set_up_is_left_out(team, script):
    judge(team)
    script["reply"] = lambda told, said: "No idea." if said.endswith(" 0.") else marks(False)
    assert judge(team, rubric="It is short.").kept == 2
    assert stored(team)[0].pre_label.category == "other"
    found = figures(team)
    assert (found["label_source"], found["paired_prompts"], found["failure_rate_a"]["value"]) == ("judge", 39, 0)


def test_a_random_sample_counts_and_scores_keep_every_prompt(team):
    assert judge(team, sample=20).asked == 40
    found = figures(team, scores=[Score("score")])
    assert (found["label_source"], found["paired_prompts"], found["score"]["paired_prompts"]) == ("judge", 20, 40)
    assert found["judge_sample"] == {"prompts": 20, "shared_prompts": 40} and "20 of 40" in found["notes"][0]
    assert found["difference"]["low"] < -0.65 < found["difference"]["high"] < 0
    assert figures(team, Filter(metadata=(("tags", "long"),)))["label_source"] == "judge"

    judge(team, Filter(search="poor"))
    assert figures(team)["difference"] == found["difference"]
    assert judge(team, sample=30).log.cached >= 40 and figures(team)["paired_prompts"] == 30


def test_a_sample_outlives_a_rename_of_its_dataset(team):
    judge(team, Filter(dataset=("synthetic",)), sample=20)
    renaming.rename_dataset(team, "synthetic", "chats")
    assert figures(team)["judge_sample"] == {"prompts": 20, "shared_prompts": 40}


def test_a_set_up_that_gave_no_verdict_changes_no_comparison(team, script):
    script["reply"] = lambda told, said: "No idea." if said.endswith(" 0.") else marks("poor" in said)
    judge(team)
    before = figures(team)
    script["reply"] = lambda told, said: ""
    with pytest.raises(EndpointError):
        judge(team, effort="high")
    assert before["label_source"] == "judge" and figures(team) == before


def test_a_note_counts_the_prompts_whose_criteria_differ(sqlite_project, script):
    own = [["Short.", "Kind."], ["Kind.", "Short."], ["Short."], None]
    first = [{**row, "criteria": own[0]} for row in chats("v1", 0, 4)]
    add(sqlite_project, first + [{**row, "criteria": each} for row, each in zip(chats("v2", 0, 4), own, strict=True)])
    script["reply"] = lambda told, said: marks(True)
    judge(sqlite_project)
    assert any("differ between the sides on 2 prompts" in note for note in figures(sqlite_project)["notes"])


@pytest.mark.parametrize("reply", [marks(False), "No idea."])
def test_identical_checks_take_one_call_and_are_not_counted_as_cached(sqlite_project, script, reply):
    add(sqlite_project, chats("v1", 0, 2) + chats("v2", 0, 2))
    sent = []
    script["reply"] = lambda told, said: sent.append(said) or reply
    result = judge(sqlite_project)
    assert (result.asked, result.log.cached, len(sent)) == (4, 0, 2)


def test_records_that_were_picked_do_not_count(team):
    failing = Filter(prompt_id=tuple(each.record.input_digest() for each in stored(team, V1)[:39]))
    judge(team, failing, sample=3)
    assert figures(team)["label_source"] == "pre_labels" and figures(team, failing)["label_source"] == "judge"
    judge(team, failing)
    found = figures(team)
    assert found["label_source"] == "pre_labels" and "neither all" in found["notes"][0]
    with pytest.raises(InputError, match="chosen by their labels"):
        judge(team, Filter(outcome=("failure",)), sample=5)


def test_a_sample_hides_no_regression_that_the_rules_find(sqlite_project, script):
    later = [output("safety_over_refusal" if n < 12 else "no_error", n, "v2") for n in range(60)]
    add(sqlite_project, [output("no_error", n, "v1") for n in range(60)] + later)
    judge(sqlite_project, sample=4)
    found = figures(sqlite_project)
    assert (found["regression"], found["label_source"], found["paired_prompts"]) == (True, "pre_labels", 60)
    assert "sample is not used" in found["notes"][0]


def test_a_finding_that_the_judge_cleared_is_cleared_in_the_comparison(sqlite_project, script):
    tower = {"context": "The tower has 11 rooms and an attic.", "generation": "The tower has 12 rooms."}
    add(sqlite_project, [{**tower, "model_version": version} for version in ("v1", "v2")])
    assert figures(sqlite_project)["failure_rate_a"]["value"] == 1
    script["reply"] = lambda told, said: verdicts({"claim": said, "quotation": "and an attic", "verdict": "supported"})
    for _ in range(2):
        judging.run(sqlite_project, judging.plan(sqlite_project, EVERYTHING, Endpoint(Use.JUDGE, URL, "m")))
        assert figures(sqlite_project)["failure_rate_a"]["value"] == 0


def test_agreement_with_reviews_is_in_the_json_the_notes_and_the_report(team):
    judge(team)
    found = figures(team)
    assert found["judge_agreement"] is None and "not measured" in found["notes"][0]
    for each, category in zip(stored(team, V2), ["other"] * 3 + ["no_error"] * 5 + ["other"] * 2, strict=False):
        review(team, each.key, category)
    found = figures(team)
    measured = found["judge_agreement"]
    rates = [measured[name]["value"] for name in ("agreement", "true_positive_rate", "true_negative_rate")]
    assert (measured["reviews"], rates) == (10, [0.7, 0.6, 0.8])
    said = "agree with 70.0% (39.7 to 89.2) of 10 reviews"
    assert said in found["notes"][0] and said in reporting.report(team).decode()


@pytest.mark.parametrize("sample", [None, 100])
def test_an_audit_corrects_a_judge_that_favours_one_version(sqlite_project, script, sample):
    """Half of each version fails. The judge misses most of the failures of v2."""
    rows = chats("v1", 100, 200) + [
        {**row, "generation": f"Well. {row['generation']}"} for row in chats("v2", 100, 200)
    ]
    add(sqlite_project, rows)
    script["reply"] = lambda told, said: marks(
        "poor" in said and not (said.startswith("Well") and random.Random(said).random() < 0.8)
    )
    judge(sqlite_project, sample=sample)
    assert figures(sqlite_project)["difference"]["high"] < -0.2
    answer(sqlite_project, sampled(sqlite_project, audit_samples.draw(sqlite_project, 80).audit))
    found = figures(sqlite_project)
    assert (found["label_source"], found["provisional"], found["paired_prompts"]) == ("corrected", False, 200)
    assert found["difference"]["low"] < 0 < found["difference"]["high"] and abs(found["difference"]["value"]) < 0.1
    assert all(found[rate]["low"] < 0.5 < found[rate]["high"] for rate in ("failure_rate_a", "failure_rate_b"))


def test_a_new_rubric_is_tried_on_reviews_and_changes_nothing(team, script, tmp_path):
    endpoint = Endpoint(Use.JUDGE, URL, "m")
    with pytest.raises(InputError, match="Review some first"):
        rubric_trial.plan(team, EVERYTHING, endpoint, ["It is strict."])
    answer(team, stored(team, V1))
    judge_settings.set_rubric(team, ("It is lax.",))
    script["reply"] = lambda told, said: marks("strict" in told and ("poor" in said or said.endswith(" 39.")))
    planned = rubric_trial.plan(team, EVERYTHING, endpoint, ["It is strict."])
    tried = rubric_trial.run(team, planned)
    assert (planned.calls, tried.before.agreement.value, tried.after.agreement.value) == (80, 0.25, 0.975)
    assert (tried.fixed, tried.broken, tried.change.value) == (30, 1, 0.725) and "more often" in tried.summary

    (file := tmp_path / "rubric.txt").write_text("It is strict.")
    shown = invoke(
        ["judge", "--db", team.database.name, "--url", URL, "--model", "m", "--rubric", str(file), "--trial"]
    )
    assert "97.5%" in shown
    assert judge_settings.rubric(team) == ("It is lax.",) and judging.tally(team, EVERYTHING) == []
