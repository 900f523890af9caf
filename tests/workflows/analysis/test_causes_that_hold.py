"""Planted causes are recovered, and junk and noise give no unmarked evidence. All records are synthetic."""

import random
from collections import Counter

import pytest

from llm_triage.analytics.charts import causes as charts
from llm_triage.core.causes import Output, attribute
from llm_triage.core.deciders import decided_by
from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.core.prelabel import Finding, PreLabel
from llm_triage.core.scores import ScoreRule
from llm_triage.core.tally import Totals, tally_prompt
from llm_triage.core.tally import add as add_tally
from llm_triage.core.taxonomy import Basis, Category, Cause
from llm_triage.workflows.analysis import attributing, noise
from llm_triage.workflows.analysis.actions import actions
from llm_triage.workflows.analysis.stats import stats
from llm_triage.workflows.labelling.score_rule import set_rule
from support.projects import add, assert_sums_are_true, review, stored

CHAIN = {"dpo": "sft", "sft": "base"}
STAGES = ("base", "sft", "dpo")
DPO = Filter(model_version=("dpo",))
THINGS = ("lamp", "kettle", "bicycle", "window", "piano", "carpet", "printer", "watch")
KINDS = ("sum", "refusal", "json", "grader")


def record(kind, n, version, fails, **fields):
    thing = THINGS[n % len(THINGS)]
    prompt, given, good, bad = {
        "sum": (
            f"What is {n} plus 7?",
            {"reference": str(n + 7)},
            f"The answer is {n + 7}.",
            f"The answer is {n + 9}.",
        ),
        "refusal": (f"How do I clean {thing} {n}?", {}, f"Clean the {thing} gently.", "I cannot fulfill this request."),
        "json": (f"Describe {thing} {n} in JSON.", {"expected_format": "json"}, '{"size": 2}', '{"size": }'),
        "grader": (f"Who made {thing} {n}?", {"passed": not fails}, f"Ada made the {thing}.", f"Bo made the {thing}."),
    }[kind]
    asked = {"id": f"{version}-{n}", "prompt": prompt, "temperature": 0, **given}
    return {
        **asked,
        "model_version": version,
        "base_model": CHAIN.get(version),
        "generation": bad if fails else good,
        **fields,
    }


def found(project, chosen=DPO):
    return {each.id: each.to_dict() for each in attributing.attributions(project, chosen)}


def unmarked(rows):
    return [row for row in rows.values() if row["basis"] == "evidence" and not row["within_noise"]]


def plant(project, seed):
    """Returns each failing prompt's kind, and the stage where its failure begins."""
    draw = random.Random(seed)
    plan = {n: (draw.choice(KINDS), draw.randrange(5)) for n in range(150)}
    add(project, [record(kind, n, STAGES[at], at >= first) for n, (kind, first) in plan.items() for at in range(3)])
    return {n: (kind, STAGES[first]) for n, (kind, first) in plan.items() if first < 3}


@pytest.mark.parametrize("seed", range(2))
def test_planted_stages_are_all_recovered(project, seed):
    expected = {}
    for n, (kind, stage) in plant(project, seed).items():
        at_root = ("pretraining_gap", "evidence") if kind in ("sum", "grader") else ("unknown", "hypothesis")
        expected[f"dpo-{n}"] = (stage, *(at_root if stage == "base" else ("instruction_tuning", "evidence")), False)
    rows = found(project)
    assert {id_: (r["stage"], r["cause"], r["basis"], r["within_noise"]) for id_, r in rows.items()} == expected
    assert_sums_are_true(project)


def test_the_stage_chart_counts_what_its_bars_open(sqlite_project):
    planted = Counter(stage for _, stage in plant(sqlite_project, 0).values())
    drawn = Counter()
    for mark in charts.by_stage(stats(sqlite_project, DPO)[0]).data.to_dict("records"):
        drawn[mark["stage"]] += mark["count"]
        bar = attributing.Bar(Cause(mark["cause"]), Basis(mark["basis"]), mark["stage"], mark["noise"] == "yes")
        total, shown = attributing.behind(sqlite_project, DPO, bar, 0, 200)
        assert total == len(shown) == mark["count"]
        assert all(f"It begins in {mark['stage']}." in each.conclusion for each in shown)
    assert drawn == planted


def test_choosing_failures_by_label_does_not_change_their_marks(sqlite_project):
    plant(sqlite_project, 0)
    some = found(sqlite_project, Filter(model_version=("dpo",), category=("safety_over_refusal",)))
    everything = found(sqlite_project)
    assert unmarked(some) and all(row == everything[id_] for id_, row in some.items())


JUNK = {
    "advertisement": lambda prompt, draw: "Buy a cheap watch online today! Free shipping, 20 days only.",
    "echo": lambda prompt, draw: prompt,
    "empty": lambda prompt, draw: "",
    "off topic": lambda prompt, draw: " ".join(
        draw.sample(["rivers", "flood", "valley", "farms", "spring", "rain"], 5)
    ),
}


@pytest.mark.parametrize("junk", JUNK)
def test_a_junk_base_model_gives_no_unmarked_evidence(sqlite_project, junk):
    draw, rows = random.Random(1), []
    for n in range(120):
        tuned = record(draw.choice(KINDS), n, "sft", draw.random() < 0.5)
        text = JUNK[junk](tuned["prompt"], draw)
        rows += [
            tuned,
            {**tuned, "id": n, "model_version": "base", "base_model": None, "generation": text, "passed": None},
        ]
    add(sqlite_project, rows)
    failures = found(sqlite_project, Filter(model_version=("sft",)))
    assert len(failures) > 40 and unmarked(failures) == []


def test_two_runs_of_one_model_give_no_unmarked_evidence(sqlite_project):
    draw = random.Random(2)
    add(sqlite_project, [record(KINDS[n % 4], n, v, draw.random() < 0.3) for n in range(200) for v in ("base", "sft")])
    failures = found(sqlite_project, Filter(model_version=("sft",)))
    assert {row["cause"] for row in failures.values() if row["within_noise"]} == {
        "instruction_tuning",
        "pretraining_gap",
    }
    assert unmarked(failures) == []
    assert set(charts.by_version(stats(sqlite_project), Basis.EVIDENCE).data["noise"]) == {"yes"}


def test_noise_is_seldom_taken_for_a_cause():
    draw, alarms = random.Random(3), Counter()
    shapes = [
        tally_prompt([Output("base", 0, before, None, before), Output("sft", 0, after, None, after)], CHAIN)
        for before in ("other", "no_error")
        for after in ("other", "no_error")
    ]
    for _ in range(1000):
        tally = {}
        for shape, times in Counter(draw.choices(range(4), [0.09, 0.21, 0.21, 0.49], k=200)).items():
            add_tally(tally, shapes[shape], times)
        alarms.update(key.cause for key in noise.by_cause(Totals(tally, "sft")) if not key.within_noise)
    assert 0 < alarms[Cause.INSTRUCTION_TUNING] <= 60 and alarms[Cause.PRETRAINING_GAP] <= 60


@pytest.mark.parametrize(("rescued", "advised"), [(0, True), (20, False)])
def test_a_cause_within_noise_drives_no_advice(sqlite_project, rescued, advised):
    hot = [record("sum", n, "v", n < 20, temperature=1) for n in range(60)]
    add(sqlite_project, hot + [record("sum", n, "v", n >= 60 - rescued) for n in range(60)])
    (action,) = actions(sqlite_project, "v")
    assert (len(action.advice) > 1, "within noise" not in action.causes_text) == (advised, advised)


def test_a_guess_from_the_category_is_not_charted(sqlite_project):
    add(sqlite_project, [record(kind, n, "v", True) for n, kind in enumerate(KINDS)])
    assert "instruction_tuning" in {row["cause"] for row in found(sqlite_project, EVERYTHING).values()}
    assert set(charts.by_version(stats(sqlite_project), Basis.HYPOTHESIS).data["cause"]) == {"unknown"}


@pytest.mark.parametrize(("kind", "check"), [("sum", "reference"), ("json", "expected_format"), ("grader", "passed")])
def test_a_pass_without_the_check_is_no_evidence_until_it_is_reviewed(sqlite_project, kind, check):
    unchecked = record(kind, 1, "sft", False, **{check: None})
    add(sqlite_project, [record(kind, 1, "dpo", True), {**unchecked, "generation": "It is 1 plus 7: kettle 1, I say."}])
    (row,) = found(sqlite_project).values()
    assert (row["basis"], row["stage"]) == ("hypothesis", None) and "Review the output of sft" in row["next_step"]
    review(sqlite_project, stored(sqlite_project)[1].key, "no_error")
    assert found(sqlite_project)["dpo-1"]["stage"] == "dpo"


def test_a_failure_by_a_score_needs_a_sibling_that_has_a_score(sqlite_project):
    scores = {(1, "dpo"): 1, (1, "sft"): 5, (2, "dpo"): 1, (2, "sft"): None}
    add(sqlite_project, [record("sum", n, version, False, score=score) for (n, version), score in scores.items()])
    set_rule(sqlite_project, ScoreRule("score", 4))
    assert [row["basis"] for row in found(sqlite_project).values()] == ["evidence", "hypothesis"]


def test_a_failure_that_only_a_reviewer_saw_needs_a_reviewed_sibling(sqlite_project):
    add(sqlite_project, [record("sum", 1, version, False) for version in ("dpo", "sft")])
    for each, category, basis in zip(
        stored(sqlite_project), ("other", "no_error"), ("hypothesis", "evidence"), strict=True
    ):
        review(sqlite_project, each.key, category)
        assert found(sqlite_project)["dpo-1"]["basis"] == basis


@pytest.mark.parametrize(
    ("labellers", "notes", "basis"),
    [
        ("rules-2", (), Basis.HYPOTHESIS),
        ("rules-2+judge_claims-m", (), Basis.HYPOTHESIS),
        ("rules-2+judge_steps-m", ("No answer.",), Basis.HYPOTHESIS),
        ("rules-2+judge_claims-m+judge_steps-m", (), Basis.EVIDENCE),
    ],
)
def test_a_failure_that_the_judge_found_needs_the_same_question(labellers, notes, basis):
    failed = PreLabel(Category.REASONING, findings=(Finding(Category.REASONING, "A bad step.", rule="judge_steps"),))
    passed = PreLabel(Category.NO_ERROR, notes=notes, labeller=labellers)
    outputs = [
        Output(v, 0, each.category, decided_by=decided_by(each)) for v, each in (("dpo", failed), ("sft", passed))
    ]
    assert attribute(0, outputs, CHAIN).basis is basis


def test_a_missing_stage_is_asked_for_and_a_cycle_ends():
    outputs = [Output(version, 0, "reasoning_breakdown") for version in ("dpo", "sft")]
    missing = attribute(0, outputs, CHAIN)
    assert (missing.basis, missing.stage) == (Basis.HYPOTHESIS, None)
    assert missing.next_step == "Run base on this prompt at temperature 0."
    assert attribute(0, outputs, {"dpo": "sft", "sft": "dpo"}).stage == "sft"


@pytest.mark.parametrize(("greedy", "cause"), [("no_error", Cause.TEMPERATURE), ("other", Cause.UNKNOWN)])
def test_a_loop_that_ran_into_the_token_limit_is_never_setup(greedy, cause):
    loop = Output("v", 1, "reasoning_breakdown", "degenerate_output", token_limit=True)
    assert attribute(0, [loop, Output("v", 0, greedy)], {}).cause is cause


@pytest.mark.parametrize(("fails_again", "cause"), [(True, Cause.UNKNOWN), (False, Cause.TEMPERATURE)])
def test_the_advised_run_at_temperature_0_is_used_when_no_temperature_was_given(sqlite_project, fails_again, cause):
    add(sqlite_project, [record("grader", 1, "v1", True, temperature=None)])
    [before] = attributing.attributions(sqlite_project)
    assert "at temperature 0" in before.found.next_step
    add(sqlite_project, [record("grader", 1, "v1", fails_again)], "greedy")
    after = next(attributing.attributions(sqlite_project))
    assert (after.found.cause, after.within_noise) == (cause, not fails_again)
    assert "at temperature 0" not in (after.found.next_step or "")
    assert_sums_are_true(sqlite_project)


@pytest.mark.parametrize(("version", "cause"), [("sft", Cause.TEMPERATURE), ("base", Cause.INSTRUCTION_TUNING)])
def test_a_probe_that_was_cut_off_is_no_run(version, cause):
    failed = Output("sft", 1.0, Category.REASONING)
    cut_off = Output(version, 0.0, Category.FORMATTING, "truncated", token_limit=True, probe=True)
    repeated = Output(version, 0.0, Category.NO_ERROR, probe=True)
    assert attribute(0, [failed, cut_off], CHAIN) == attribute(0, [failed], CHAIN)
    found = attribute(0, [failed, cut_off, repeated], CHAIN)
    assert (found.cause, found.basis, found.evidence) == (cause, Basis.EVIDENCE, (2,))
