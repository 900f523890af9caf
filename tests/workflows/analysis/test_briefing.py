import pytest

from llm_triage.analytics.analysis.changes import ChangeResult
from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.workflows.analysis import briefing, comparing
from llm_triage.workflows.analysis.briefing import LinkTarget
from llm_triage.workflows.analysis.stats import stats
from llm_triage.workflows.project import Role
from llm_triage.workflows.review import queues
from support.projects import add, chats, mark_trained, output, review, stored

REFUSED = "safety_over_refusal"


def run(version, failing, prompts=range(30), **fields):
    return [output(REFUSED if n < failing else "no_error", p, version, **fields) for n, p in enumerate(prompts)]


def brief(project, chosen=EVERYTHING, **options):
    versions = stats(project, chosen)
    return briefing.brief(project, chosen, versions, **options)


def test_a_regression_its_largest_failure_and_what_was_checked(sqlite_project):
    add(sqlite_project, [*run("v1", 0), *run("v2", 15)[:-1], output("other", 29, "v2")])
    found = brief(sqlite_project)
    assert (found.standing.headline, found.standing.result) == ("v2 fails more often than v1.", ChangeResult.WORSE)
    assert found.standing.caveats.startswith("Provisional")
    assert found.failure.text == "The largest failure of v2 is over-refusal, in 15 records (50%)."
    assert len(stored(sqlite_project, found.failure.records)) == 15
    assert (
        found.checked.text == "Of its 30 records, 100% were checked enough to pass or fail, and 0% have been reviewed."
    )
    assert found.next_step.target is LinkTarget.COMPARISON


@pytest.mark.parametrize(("dropped", "target"), [((), LinkTarget.COMPARISON), (("score",), LinkTarget.AUDIT)])
def test_unchecked_content_gets_no_verdict(sqlite_project, dropped, target):
    rows = chats("v1", 20, 30) + chats("v2", 2, 30)
    add(sqlite_project, [{name: row[name] for name in row if name not in dropped} for row in rows])
    found = brief(sqlite_project)
    assert found.standing.headline == "Cannot judge the quality of v2 against v1."
    assert found.failure.text == "No failure was found in v2."
    assert ", 0% were checked enough" in found.checked.text
    assert found.next_step.target is target


def test_a_gain_on_trained_prompts_keeps_its_warning(sqlite_project):
    add(sqlite_project, run("v1", 15) + run("v2", 0))
    mark_trained(sqlite_project, range(15))
    assert "may be memorised" in brief(sqlite_project).standing.caveats


def test_the_next_step_of_one_version_follows_its_reviews(sqlite_project):
    add(sqlite_project, run("v1", 1, range(2)))
    failure, passing = stored(sqlite_project)
    assert "v1 is the only version" in brief(sqlite_project).standing.headline
    steps = [brief(sqlite_project).next_step.target]
    for record, category in ((failure, REFUSED), (failure, "no_error"), (passing, "no_error")):
        review(sqlite_project, record.key, category)
        steps.append(brief(sqlite_project).next_step.target)
    assert steps == [LinkTarget.REVIEW, LinkTarget.REMEDIES, LinkTarget.AUDIT, LinkTarget.IMPORT]


def test_versions_that_share_no_prompt(sqlite_project):
    add(sqlite_project, run("v1", 0) + run("v2", 15, range(100, 130)))
    assert brief(sqlite_project).standing.headline == "v2 cannot be compared with v1."
    add(sqlite_project, run("v3", 15) + run("v4", 0, range(200, 203)), "later")
    standing = brief(sqlite_project).standing
    assert standing.pair == ("v1", "v3")
    assert "v4 is newer, but shares no prompt" in standing.caveats


def test_a_filter_chooses_the_version_and_the_prompts(sqlite_project):
    for version, failing in (("v1", 0), ("v2", 15), ("v3", 15)):
        add(sqlite_project, run(version, failing, task="a") + run(version, 0, range(50, 80), task="b"), version)
    second = brief(sqlite_project, Filter(model_version=("v2",)))
    assert second.standing.headline == "v2 fails more often than v1."
    other_task = brief(sqlite_project, Filter(model_version=("v2",), task=("b",)))
    assert other_task.standing.headline == "No detectable change from v1 to v2."
    assert brief(sqlite_project, Filter(model_version=("v1",))).failure.text == "No failure was found in v1."
    assert "v2 is the only version" in brief(sqlite_project, Filter(dataset=("v2",))).standing.headline


def test_a_blind_reviewer_is_sent_to_the_queue(sqlite_project):
    add(sqlite_project, run("v1", 0) + run("v2", 15))
    queues.create(sqlite_project, "second look", blind=True)
    assert "“second look”" in brief(sqlite_project.acting_as("reviewer-a", Role.REVIEWER)).next_step.text
    assert brief(sqlite_project.acting_as("lead", Role.ADMIN)).next_step.target is LinkTarget.COMPARISON


def test_a_large_pair_is_compared_only_on_request(sqlite_project, monkeypatch):
    add(sqlite_project, run("v1", 0) + run("v2", 15))
    monkeypatch.setattr(briefing, "AT_ONCE", 59)
    assert brief(sqlite_project, however_large=True).standing.result is ChangeResult.WORSE
    monkeypatch.delattr(comparing, "compare")
    standing = brief(sqlite_project).standing
    assert standing.postponed and standing.pair == ("v1", "v2")


def test_a_lasting_shift_among_many_versions_is_named_though_the_last_two_agree(sqlite_project):
    add(sqlite_project, [row for n in range(12) for row in run(f"night-{n}", 3 if n < 7 else 18)])
    found = brief(sqlite_project)
    assert found.standing.result is ChangeResult.NO_CHANGE
    assert "10.0% before night-7, and 60.0% from then on" in found.shift.text
    assert found.shift.records.model_version == ("night-6", "night-7")
    assert brief(sqlite_project, Filter(model_version=("night-6", "night-7"))).shift is None
