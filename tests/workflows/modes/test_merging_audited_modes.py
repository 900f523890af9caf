import pytest

from llm_triage.core.errors import InputError
from llm_triage.core.filters import Filter
from llm_triage.core.modes import MarkSource
from llm_triage.workflows.analysis import audit_samples, comparing, mode_audits
from llm_triage.workflows.analysis.mode_rates import mode_rates
from llm_triage.workflows.modes import managing, marking
from support.mode_simulation import answer, asked
from support.modes import with_habit
from support.projects import stored

TWINS = [
    ({"id": f"{side}-{at}", "prompt": f"Question {at}", "generation": "Hello.", "model_version": side}, at < 5)
    for side in ("v1", "v2")
    for at in range(50)
]


def numbered(project, numbers):
    """By key, whether the record's prompt has one of these numbers."""
    return {each.key: int(each.record.id[3:]) in numbers for each in stored(project)}


def audited_twins(project, asks=True):
    """Two equal versions, a mode with a finished audit, and a second mode that was sought in one version."""
    mode, truth = with_habit(project, TWINS)
    other, sought = managing.add(project, "Other habit"), numbered(project, range(5, 35))
    audit_samples.draw(project, 40, 0, about=[mode, other] if asks == "both" else [mode] if asks else [other])
    answer(project, mode, truth, asked(project, mode if asks else other))
    searched = [each.key for each in stored(project, Filter(model_version=("v1",))) if sought[each.key]]
    answer(project, other, sought, searched, MarkSource.SEARCH)
    return mode, other, truth, sought


@pytest.mark.parametrize(("asks", "step"), [(True, 1), (True, -1), (False, 1)])
def test_merging_a_mode_that_was_sought_in_one_version_makes_no_difference(sqlite_project, asks, step):
    mode, other, truth, sought = audited_twins(sqlite_project, asks)
    before = marking.counts(sqlite_project)
    with pytest.raises(InputError, match=r"not real\. For example: v1-.*--ask-again"):
        managing.merge(sqlite_project, *(mode, other)[::step])
    assert marking.counts(sqlite_project) == before

    merged = managing.merge(sqlite_project, *(mode, other)[::step], ask_again=True)
    assert comparing.compare(sqlite_project, "v1", "v2").modes[0].found is None
    answer(sqlite_project, merged, {key: truth[key] or sought[key] for key in truth}, asked(sqlite_project, merged))
    assert comparing.compare(sqlite_project, "v1", "v2").modes[0].found.change.difference.value == 0


def test_two_modes_that_one_audit_answered_merge_with_its_answers(sqlite_project):
    mode, other, _, sought = audited_twins(sqlite_project, "both")
    answer(sqlite_project, other, sought, asked(sqlite_project, other))
    managing.merge(sqlite_project, mode, other)
    change = comparing.compare(sqlite_project, "v1", "v2").modes[0].found.change
    assert change.difference.value == 0 and change.rate_a.low < 0.7 < change.rate_a.high


def test_an_audit_asks_about_the_mode_that_its_own_was_merged_into(sqlite_project):
    mode, _ = with_habit(sqlite_project, [({"id": "a", "generation": "Hello."}, False)])
    audit_samples.draw(sqlite_project, 1, 0, about=[mode])
    merged = managing.merge(sqlite_project, mode, managing.add(sqlite_project, "Other habit"))
    assert len(mode_audits.current(sqlite_project, merged).unanswered) == 1


def fully_marked_twins(project, sought=range(5, 35)):
    """Two equal versions, a mode that was marked on every record, and a second mode that was sought in v1."""
    mode, truth = with_habit(project, TWINS)
    answer(project, mode, truth, truth, MarkSource.FILE)
    other, has_other = managing.add(project, "Other habit"), numbered(project, sought)
    searched = [each.key for each in stored(project, Filter(model_version=("v1",))) if has_other[each.key]]
    answer(project, other, has_other, searched, MarkSource.SEARCH)
    return mode, other, {key: truth[key] or has_other[key] for key in truth}


def figures(project):
    """Each version's rate, their difference, and whether each of the three is provisional."""
    rates, (change,) = mode_rates(project), comparing.compare(project, "v1", "v2").modes
    values = [*(each.rate.value for each in rates), change.found.change.difference.value]
    return pytest.approx(values), [each.to_dict()["provisional"] for each in (*rates, change)]


@pytest.mark.parametrize(("step", "name"), [(1, None), (-1, "reviewer-b")])
def test_marks_for_one_of_two_merged_modes_are_provisional_until_made_again(sqlite_project, step, name):
    mode, other, truth = fully_marked_twins(sqlite_project)
    merged = managing.merge(sqlite_project, *(mode, other)[::step])
    assert figures(sqlite_project) == ([0.7, 0.1, -0.6], [True] * 3)
    assert mode_rates(sqlite_project)[0].basis.startswith("Provisional")
    answer(sqlite_project.acting_as(name) if name else sqlite_project, merged, truth, truth, MarkSource.FILE)
    assert figures(sqlite_project) == ([0.7, 0.7, 0], [False] * 3)


def test_an_audit_after_a_merge_asks_again_and_corrects_the_rate(sqlite_project):
    mode, other, truth = fully_marked_twins(sqlite_project)
    merged = managing.merge(sqlite_project, other, mode)
    audit_samples.draw(sqlite_project, 40, 0, about=[merged])
    answer(sqlite_project, merged, truth, asked(sqlite_project, merged))
    (change,) = comparing.compare(sqlite_project, "v1", "v2").modes
    assert (change.found.change.difference.value, change.provisional) == (0, False)
    assert all(each.rate.low < 0.7 < each.rate.high for each in mode_rates(sqlite_project))


def test_merging_a_mode_that_adds_no_record_keeps_the_rate(sqlite_project):
    mode, other, _ = fully_marked_twins(sqlite_project, sought=range(3))
    managing.merge(sqlite_project, other, mode)
    assert figures(sqlite_project) == ([0.1, 0.1, 0], [False] * 3)
