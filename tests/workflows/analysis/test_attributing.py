from collections import Counter

import pytest

from llm_triage.core.errors import InputError
from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.core.taxonomy import Basis, Cause
from llm_triage.workflows.analysis import attributing
from llm_triage.workflows.analysis.stats import stats
from llm_triage.workflows.project.catalogue import set_base_model
from support.projects import AS, add, output, review, stored

WRONG, PASS, REFUSED = "reasoning_breakdown", "no_error", "safety_over_refusal"
TUNED = Filter(model_version=("tuned",))


def tuned(category, prompt, temperature=0, **fields):
    return output(category, prompt, "tuned", temperature=temperature, base_model="base", **fields)


def base(category, prompt):
    return output(category, prompt, "base", temperature=0)


PLANTED = [
    *(tuned("formatting_violation", "cut", finish_reason="length"), base(PASS, "cut")),
    *(tuned(WRONG, "hot", 1), tuned(PASS, "hot", id="cool"), base(PASS, "hot")),
    *(tuned(REFUSED, "timid"), base(PASS, "timid")),
    *(tuned(WRONG, "hard"), base(WRONG, "hard")),
    tuned(WRONG, "alone", 1),
]


def found(project, chosen=TUNED):
    return {each.id: each.to_dict() for each in attributing.attributions(project, chosen)}


def test_every_planted_cause_is_recovered_with_its_evidence(project):
    add(project, PLANTED)
    ids = {each.key: each.record.id for each in stored(project)}
    assert {
        name: (row["cause"], row["basis"], [ids[key] for key in row["evidence"]])
        for name, row in found(project).items()
    } == {
        "tuned-cut": ("setup", "evidence", ["base-cut"]),
        "tuned-hot": ("temperature", "evidence", ["cool"]),
        "tuned-timid": ("instruction_tuning", "evidence", ["base-timid"]),
        "tuned-hard": ("pretraining_gap", "evidence", ["base-hard"]),
        "tuned-alone": ("pretraining_gap", "hypothesis", []),
    }
    listed = Counter(
        (
            row["category"],
            row["cause"] if row["basis"] == "evidence" else "unknown",
            row["basis"],
            row["stage"] or "",
            row["within_noise"],
        )
        for row in found(project).values()
    )
    assert stats(project, TUNED)[0].causes == listed


def test_a_record_without_siblings_is_never_evidence(sqlite_project):
    failures = [name for name in AS if name not in (PASS, "undetermined")]
    rows = [tuned(name, f"{name}{t}", t) for name in failures for t in (None, 0, 1)]
    add(sqlite_project, [*rows, tuned("formatting_violation", "cut", finish_reason="length")])
    attributed = found(sqlite_project).values()
    assert len(attributed) == len(rows) + 1
    assert all(row["basis"] == "hypothesis" and not row["evidence"] and row["next_step"] for row in attributed)


@pytest.mark.parametrize(("passes", "basis"), [(1, "hypothesis"), (2, "evidence")])
def test_several_siblings_count_by_their_pass_rate(sqlite_project, passes, basis):
    greedy = [tuned(PASS if n < passes else WRONG, "p", id=f"greedy-{n}") for n in range(3)]
    add(sqlite_project, [tuned(WRONG, "p", 1), *greedy])
    assert found(sqlite_project)["tuned-p"]["basis"] == basis
    explanation = attributing.explain(sqlite_project, stored(sqlite_project)[0])
    assert f"{passes} of 3 outputs pass" in explanation.found.path[1].answer
    assert [each.record.id for each in explanation.siblings.values()] == ["greedy-0", "greedy-1"]


def test_the_missing_runs_are_named_until_a_base_model_supplies_them(sqlite_project):
    add(sqlite_project, [output(REFUSED, "p", "tuned", temperature=0), base(PASS, "p")])
    (missing,) = attributing.experiments(stats(sqlite_project)).missing
    assert missing.text == "Name the base model of tuned, and run it on 1 prompt."
    set_base_model(sqlite_project, "tuned", "base")
    assert attributing.experiments(stats(sqlite_project)).missing == []
    assert found(sqlite_project)["tuned-p"]["basis"] == "evidence"


def test_a_reviewers_cause_is_told_apart_and_a_bar_opens_just_its_failures(sqlite_project):
    add(sqlite_project, PLANTED)
    review(sqlite_project, found(sqlite_project)["tuned-hard"]["key"], WRONG, cause=Cause.SETUP)
    for basis, expected in ((Basis.REVIEWER, "tuned-hard"), (Basis.EVIDENCE, "tuned-cut")):
        total, shown = attributing.behind(sqlite_project, EVERYTHING, attributing.Bar(Cause.SETUP, basis), 0, 5)
        assert (total, [each.stored.record.id for each in shown]) == (1, [expected])


def test_failure_rate_against_temperature(sqlite_project):
    add(sqlite_project, [tuned(WRONG if n < 5 * t else PASS, n, t) for n in range(10) for t in (0, 1.2)])
    points = attributing.experiments(stats(sqlite_project)).by_temperature.points["tuned"]
    assert [(point.temperature, point.rate.value) for point in points] == [(0, 0), (1.2, 0.6)]


@pytest.mark.parametrize("descendant", ["tuned", "next"])
def test_a_model_is_not_tuned_from_its_own_descendant(sqlite_project, descendant):
    add(sqlite_project, [base(PASS, 1), tuned(PASS, 1), output(PASS, 1, "next", base_model="tuned")])
    with pytest.raises(InputError, match=f"{descendant} was tuned from base"):
        set_base_model(sqlite_project, "base", descendant)


def test_the_largest_cause_is_one_that_evidence_shows(sqlite_project):
    add(sqlite_project, [tuned(WRONG, f"alone {n}", 1) for n in range(3)])
    assert attributing.largest_cause(*stats(sqlite_project, TUNED)) is None
    add(sqlite_project, [tuned(WRONG, "hot", 1), tuned(PASS, "hot", id="cool")])
    assert attributing.largest_cause(*stats(sqlite_project, TUNED)) is None  # One prompt may be chance.
    add(sqlite_project, [row for n in range(19) for row in (tuned(WRONG, n, 1), tuned(PASS, n, id=f"cool {n}"))])
    said = attributing.largest_cause(*stats(sqlite_project, TUNED))
    assert said == "The largest known cause for tuned is temperature, in 20 of its 23 failures."
