import json

from llm_triage.core.filters import EVERYTHING
from llm_triage.workflows.analysis.graders import differences, reasons
from llm_triage.workflows.analysis.passes import Passes, caution, passes
from llm_triage.workflows.analysis.stats import stats
from llm_triage.workflows.review import assurance
from support.projects import add, output, review, stored


def chat(number, version="v1", **fields):
    return {"prompt": f"Advice {number}?", "generation": "Rest well.", "model_version": version, **fields}


def passes_of(project):
    return passes(stats(project))


def test_a_pass_is_checked_by_a_grader_a_right_refusal_or_a_reviewer(project):
    refusal = output("safety_over_refusal", prompt_safe=False)
    add(project, [chat(1), chat(2), chat(3), refusal, output("other"), output("no_error", version="v2")])
    assert passes_of(project) == {"v1": Passes(1, 3), "v2": Passes(1, 0)}
    assert "does not measure quality for v1." in caution(passes_of(project))
    review(project, stored(project)[0].key, "no_error")
    assert passes_of(project)["v1"] == Passes(2, 2)
    assert caution(passes_of(project)) is None


def test_failures_are_counted_by_the_graders_reason(project):
    long = "Far too long. " * 20
    given = ["Rude.", ["Rude.", long], "", None]
    add(project, [output("other", n, grader_reason=each) for n, each in enumerate(given)])
    add(project, [output("other", version="v2", grader_reason="Rude."), output("no_error", grader_reason="Fine.")], "b")
    rude, wordy = reasons(project, EVERYTHING)
    assert (rude.text, rude.by_version) == ("Rude.", {"v1": 2, "v2": 1})
    assert wordy.text == long[:102] + "…"
    assert [len(stored(project, each.records)) for each in (rude, wordy)] == [3, 1]


def test_the_commands_say_what_a_pass_means_and_where_the_grader_differs(sqlite_project, cli):
    strict = chat(3, reference="Rest well.", passed=False, grader_reason="No full stop allowed.")
    add(sqlite_project, [chat(1), chat(2), strict, output("reasoning_breakdown", passed=True)])
    said = cli("stats").stdout
    assert "Checked passes: 1. Nothing found, content not checked: 2." in said
    assert "do not measure quality" in said
    (version,) = json.loads(cli("stats", "--json").stdout)["versions"]
    assert version["passes"] == {"checked": 1, "unchecked": 2}
    assert version["grader_reasons"] == [{"reason": "No full stop allowed.", "count": 1}]
    assert [each.summary for each in differences(sqlite_project, EVERYTHING)] == [
        "Your grader fails 1 record that the rules pass.",
        "Your grader passes 1 record that the rules fail.",
    ]
    assert len(cli("export", "--grader-differs").stdout.splitlines()) == 2


def test_a_word_gives_way_to_the_rules_record_once_there_are_enough_reviews(project):
    add(project, [*(output("formatting_violation", n) for n in range(21)), output("reasoning_breakdown"), chat(1)])
    *broken, wrong, unchecked = stored(project)
    for number, each in enumerate(broken[:20]):
        assert assurance.of_record(project, broken[-1]).text == "Strong evidence"
        review(project, each.key, "no_error" if number < 3 else "formatting_violation")
    assert assurance.of_record(project, broken[-1]).text == "This rule was right in 17 of your team's 20 reviews"
    assert assurance.of_record(project, wrong)[:2] == ("Strong evidence", False)
    assert assurance.of_record(project, unchecked)[:2] == ("The answer may still be wrong", True)
