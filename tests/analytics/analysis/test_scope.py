import re

import pytest

from llm_triage.analytics.analysis.comparison import compare
from llm_triage.analytics.analysis.slices import slices
from llm_triage.analytics.analysis.tables import change_table, slice_table
from llm_triage.analytics.analysis.trend import trend
from support.label_frames import BAD, FORMAT, OK, REFUSED, frame, run

VERDICT = re.compile(r"better|worse|unchanged|no detectable change|(more|less) often", re.IGNORECASE)


def unchecked(a, b, **columns):
    return frame(run("v1", a, checked="refusal", **columns), run("v2", b, checked="refusal", **columns))


@pytest.mark.parametrize(
    ("a", "b", "regression"),
    [
        ([OK] * 60, [OK] * 60, False),
        ([REFUSED] * 60, [OK] * 60, False),
        ([OK] * 60, [REFUSED] * 60, True),
        ([REFUSED] * 60, [FORMAT] * 20 + [OK] * 40, True),
    ],
)
def test_unchecked_content_gives_no_verdict_but_a_rise_is_a_regression(a, b, regression):
    result = compare(unchecked(a, b), "v1", "v2")
    found = result.to_dict()
    assert (found["covers_content"], found["content_checked"]) == (False, {"a": 0, "b": 0})
    assert found["regression"] is regression
    assert found["verdict"].startswith("Cannot judge the quality of v2 against v1")
    assert "refusals and cut-off outputs only" in found["verdict"]
    assert not VERDICT.search(f"{found['verdict']} {change_table(result)}")


@pytest.mark.parametrize(
    ("check", "records", "covered"),
    [
        ("answer", 5, True),
        ("grounding", 5, True),
        ("answer", 4, False),
        ("format", 10, False),
        ("instructions", 10, False),
    ],
)
def test_content_is_covered_from_half_of_each_side(check, records, covered):
    checks = [f"refusal,{check}"] * records + ["refusal"] * (10 - records)
    result = compare(frame(run("v1", [OK] * 10), run("v2", [OK] * 10, checked=checks)), "v1", "v2")
    assert result.covers_content is covered
    assert "can make a difference by itself" in result.notes[0]


def test_reviews_cover_content_only_when_the_labels_use_them():
    assert compare(unchecked([OK] * 9, [OK] * 9, status="reviewed"), "v1", "v2").scope.shares == [1, 1]
    nearly = unchecked([OK] * 9, [OK] * 9, status=["reviewed"] * 8 + ["unreviewed"])
    assert not compare(nearly, "v1", "v2").covers_content


def test_each_slice_has_its_own_scope():
    columns = {"slice": ["maths"] * 30 + ["chat"] * 10, "checked": ["refusal,answer"] * 30 + ["refusal"] * 10}
    both = frame(run("v1", [BAD] * 30 + [REFUSED] * 10, **columns), run("v2", [OK] * 40, **columns))
    rows = slice_table(slices(both, "v1", "v2").changes, ("v1", "v2")).rows
    assert [(row[0], row[-1]) for row in rows] == [("maths", "Better"), ("chat", "Fell")]


@pytest.mark.parametrize("prompts", [[0], [1]])
def test_a_trend_warns_if_any_version_is_unchecked(prompts):
    runs = run("v1", [OK]), run("v2", [OK], prompt_hash=prompts), run("v3", [OK], checked="refusal")
    assert "and 0% of the outputs of v3" in trend(frame(*runs), ["v1", "v2", "v3"]).warning
    assert trend(frame(*runs), ["v1", "v2"]).warning is None


def test_a_warning_about_many_versions_names_none():
    versions = [f"v{n}" for n in range(12)]
    runs = [run(name, [OK] * 4, checked="answer" if name == "v0" else "refusal") for name in versions]
    warning = trend(frame(*runs), versions).warning
    assert "11 of 12 versions" in warning and "v7" not in warning
