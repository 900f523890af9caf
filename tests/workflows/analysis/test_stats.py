import subprocess
import sys

import pytest
from statsmodels.stats.proportion import proportion_confint

from llm_triage.classifier.judge import Topic
from llm_triage.core.filters import Filter
from llm_triage.core.judges import JUDGES
from llm_triage.core.taxonomy import Cause
from llm_triage.workflows.analysis.stats import stats
from support.projects import add, output, review, stored


def test_rates_are_among_known_outcomes_with_wilson_intervals(project):
    kinds = ["no_error"] * 5 + ["safety_over_refusal"] * 2 + ["other"] + ["undetermined"] * 2
    add(project, [output(kind, number, prompt_safe=number >= 4 or None) for number, kind in enumerate(kinds)])
    figures = stats(project)[0].to_dict()
    low, high = proportion_confint(3, 8, method="wilson")
    assert figures["failure_rate"] == pytest.approx({"value": 3 / 8, "low": low, "high": high})
    assert figures["over_refusal_rate"]["value"] == 2 / 4
    assert (figures["records"], figures["unknown"], figures["reviewed"]) == (10, 2, 0)
    assert figures["categories"]["other"]["count"] == 1
    assert figures["categories"]["other"]["corrected"] is None


def test_repeating_each_sample_does_not_narrow_the_interval(sqlite_project):
    rows = [output("other" if number % 4 == 0 else "no_error", number) for number in range(40)]
    add(sqlite_project, rows + [{**row, "model_version": "v2"} for row in rows] * 10)
    once, tenfold = (each.rates["failure"] for each in stats(sqlite_project))
    assert tenfold.high - tenfold.low == pytest.approx(once.high - once.low, rel=0.1)


def test_a_bad_item_leaves_every_versions_rates_and_probes_enter_none(project):
    add(project, [output(kind, kind, version) for version in ("v10", "v2") for kind in ("other", "no_error")])
    add(project, [output("other", "no_error", "v2", temperature=0)], "probe", probe=True)
    review(project, stored(project)[0].key, "undetermined", bad_item=True)
    figures = [
        (each.model_version, each.records, each.left_out, each.rates["failure"].value) for each in stats(project)
    ]
    assert figures == [("v2", 2, 1, 0), ("v10", 2, 1, 0)]


def test_the_net_effect_counts_rescues_and_ignores_one_sided_reviewing(project):
    outcomes = [("no_error", "other")] * 3 + [("other", "no_error")] * 2 + [("no_error", "no_error")] * 5
    add(project, [output(pair[hot], n, temperature=hot) for n, pair in enumerate(outcomes) for hot in (0, 1)])
    [before] = stats(project)
    assert before.causes["other", "temperature", "evidence", "", True] == 3
    assert before.net_effects[Cause.TEMPERATURE, ""].change.value == pytest.approx(0.1)
    review(project, stored(project)[1].key, "no_error")
    assert stats(project)[0].net_effects == before.net_effects


def test_a_filter_narrows_the_counts_but_not_the_evidence(project):
    add(project, [output("no_error", temperature=0), output("other", temperature=1)])
    [hot] = stats(project, Filter(temperature=(1.0,)))
    assert (hot.records, hot.causes) == (1, {("other", "temperature", "evidence", "", True): 1})


def test_statistics_know_the_judges_without_loading_the_classifier():
    assert tuple(sorted(topic.labeller for topic in Topic)) == JUDGES
    script = "import sys, llm_triage.workflows.analysis.stats_result; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"llm_triage.classifier", "pandas", "scipy"}.isdisjoint(loaded)
