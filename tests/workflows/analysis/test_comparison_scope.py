"""The ways to a verdict on outputs whose content the rules cannot check. The records are synthetic."""

import json

import pytest

from llm_triage.analytics.analysis.matching import ANY_FAILURE
from llm_triage.analytics.analysis.scores import Score
from llm_triage.core.errors import NotFoundError
from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.core.scores import ScoreRule
from llm_triage.db.tables.project import labels
from llm_triage.workflows.analysis import audit_samples, comparing
from llm_triage.workflows.analysis.passes import Passes, passes
from llm_triage.workflows.analysis.stats import stats
from llm_triage.workflows.endpoints import judging
from llm_triage.workflows.endpoints.endpoint_settings import Endpoint, Use
from llm_triage.workflows.labelling.score_rule import set_rule
from llm_triage.workflows.report import reporting
from support.audits import answer, sampled
from support.mock_endpoint import mock_endpoint, verdicts
from support.projects import add, chats, output, review, stored


def strict(body):
    """A judge that faults the poor answers, and gives no verdict on the odd ones."""
    said = json.loads(body["messages"][1]["content"])["output"]
    fault = {"step": said, "reason": "It is beside the point.", "verdict": "does_not_follow"}
    return "No idea." if "odd" in said else verdicts(fault) if "poor" in said else verdicts()


def judge(project, chosen=EVERYTHING, model="m"):
    with mock_endpoint(strict) as server:
        judging.run(
            project, judging.plan(project, chosen, Endpoint(Use.JUDGE, server.url, model, 1), [judging.Topic.STEPS])
        )


def figures(project):
    return comparing.compare(project, "v1", "v2").to_dict()


def test_a_judge_counts_once_it_has_seen_both_sides(project):
    failed_call = [{**row, "prompt": "Another?", "generation": "", "error": "timeout"} for row in chats("v1", 1, 1)]
    add(project, chats("v1", 12, 20) + chats("v2", 2, 20) + failed_call + [{**failed_call[0], "model_version": "v2"}])
    judge(project, Filter(model_version=("v1",)))
    found = figures(project)
    assert (found["label_source"], found["covers_content"], found["difference"]["value"]) == ("pre_labels", False, 0)

    judge(project, Filter(model_version=("v2",)), "another")
    assert not figures(project)["covers_content"]

    judge(project)
    found = figures(project)
    assert (found["label_source"], found["judges"], found["content_checked"]) == ("judge", ["m"], {"a": 1, "b": 1})
    assert found["verdict"].startswith("v2 fails less often than v1.") and found["difference"]["value"] == -0.5
    trend = comparing.version_trend(project)
    assert [point.rates[ANY_FAILURE].value for point in trend.points] == pytest.approx([0.6, 0.1]) and not trend.warning
    assert comparing.version_trend(project, Filter(search="absent")).points == ()
    (tags, *_) = comparing.sliced(project, "v1", "v2", comparing.Column("tags")).changes
    assert (tags.measure, tags.prompts, tags.difference.value, tags.covers_content) == ("chat", 20, -0.5, True)


def test_beside_a_judge_neither_reviews_nor_the_learned_model_make_a_difference(sqlite_project):
    add(sqlite_project, chats("v1", 5, 10) + chats("v2", 5, 10))
    judge(sqlite_project)
    for each in stored(sqlite_project, Filter(model_version=("v1",))):
        review(sqlite_project, each.key, "no_error")
    with sqlite_project.database.write() as connection:  # As the learned model would.
        connection.execute(
            labels.update().where(labels.c.model_version == "v2").values(pre_category="other", category="other")
        )
    found = figures(sqlite_project)
    assert (found["label_source"], found["failure_rate_a"]["value"], found["difference"]["value"]) == ("judge", 0.5, 0)


@pytest.mark.parametrize(("odd", "source", "prompts"), [(4, "judge", 6), (6, "pre_labels", 10)])
def test_the_judges_abstentions_are_no_passes(sqlite_project, odd, source, prompts):
    later = [{**row, "generation": "An odd reply."} if n < odd else row for n, row in enumerate(chats("v2", 10, 10))]
    add(sqlite_project, chats("v1", 10, 10) + later)
    judge(sqlite_project)
    found = figures(sqlite_project)
    assert (found["label_source"], found["paired_prompts"], found["difference"]["value"]) == (source, prompts, 0)


def test_a_pass_is_checked_once_the_judge_has_answered_and_until_it_is_forgotten(project):
    good = chats("v1", 0, 10)
    add(project, [{**row, "generation": "An odd reply."} for row in good[:4]] + good[4:])
    judge(project)
    assert passes(stats(project)) == passes(stats(project, Filter(search="e"))) == {"v1": Passes(6, 4)}
    judging.forget(project, EVERYTHING)
    assert passes(stats(project)) == {"v1": Passes(0, 10)}


def test_the_judge_does_not_overrule_a_score_that_grades(sqlite_project):
    add(sqlite_project, chats("v1", 5, 10) + chats("v2", 0, 10))
    set_rule(sqlite_project, ScoreRule("score", 1))
    judge(sqlite_project)
    assert figures(sqlite_project)["failure_rate_a"]["value"] == 0


def test_an_audit_covers_content(sqlite_project):
    add(sqlite_project, chats("v1", 50, 60) + chats("v2", 5, 60))
    answer(sqlite_project, sampled(sqlite_project, audit_samples.draw(sqlite_project, 30).audit))
    found = figures(sqlite_project)
    assert found["covers_content"] and found["verdict"].startswith("v2 fails less often than v1.")


@pytest.mark.parametrize(("truth", "size", "stands"), [("safety_over_refusal", 40, True), ("no_error", 250, False)])
def test_a_finding_stays_until_an_audit_is_large_enough_to_overturn_it(sqlite_project, truth, size, stands):
    add(sqlite_project, [output("no_error", n, "v1", truth="no_error") for n in range(400)], "earlier")
    add(sqlite_project, [output("safety_over_refusal", n, "v2", truth=truth) for n in range(20)], "refused")
    add(sqlite_project, [output("no_error", n, "v2", truth="no_error") for n in range(20, 400)], "later")
    assert figures(sqlite_project)["categories"]["safety_over_refusal"]["adjusted_p_value"] < 0.001
    answer(sqlite_project, sampled(sqlite_project, audit_samples.draw(sqlite_project, size).audit))
    found = figures(sqlite_project)
    refusals = found["categories"]["safety_over_refusal"]
    assert found["label_source"] == "corrected" and refusals["p_value"] > 0.05
    assert found["regression"] is refusals["detected"] is refusals["unconfirmed"] is stands
    assert (
        ("Over-refusal rose 5.0 points" in found["verdict"]) is ("too small to confirm" in found["verdict"]) is stands
    )


def test_the_report_gives_no_verdict_until_it_has_a_score(sqlite_project):
    add(sqlite_project, chats("v0", 0, 20) + chats("v1", 2, 20) + chats("v2", 15, 20))
    plain = reporting.report(sqlite_project).decode()
    assert "Cannot judge the quality of v2 against v1." in plain and "These columns hold numbers: score." in plain
    assert "do not show which version" in plain and "No detectable change" not in plain and "--score" not in plain
    scored = reporting.report(sqlite_project, scores=[Score("score")]).decode()
    assert "v2 is worse than v1 by “score”." in scored and "Cannot judge" not in scored
    assert "Largest drops" in scored and "A poor reply, number 2." in scored and "“score” by version" in scored


def test_scores_come_from_nested_columns_and_a_wrong_name_lists_the_choices(project):
    add(project, [{**row, "marks": {"style": row["score"]}} for row in chats("v1", 8, 10) + chats("v2", 0, 10)])
    assert comparing.compare(project, "v1", "v2", scores=[Score("marks.style")]).to_dict()["score"]["wins"] == 8
    with pytest.raises(NotFoundError, match=r"no metadata column “scor”.*score"):
        comparing.compare(project, "v1", "v2", scores=[Score("scor")])
