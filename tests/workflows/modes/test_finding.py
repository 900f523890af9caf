from statistics import fmean

import pytest

from llm_triage.core.filters import Filter
from llm_triage.core.modes import MarkSource
from llm_triage.workflows.modes import finding, managing, marking
from llm_triage.workflows.project import Role, catalogue
from llm_triage.workflows.review import queues
from support.accuracy import read
from support.house_habits import brush_offs, japanese_brush_offs, sales_pitches
from support.mode_search import MODES, ranker_of, shares_found
from support.modes import with_habit
from support.projects import add, stored


def keys(found):
    return [each.key for each in found.records]


@pytest.mark.parametrize("habit", [brush_offs, sales_pitches, japanese_brush_offs])
def test_a_few_examples_lead_to_the_rest_and_each_answer_helps(sqlite_project, habit):
    mode, truth = with_habit(sqlite_project, habit(200))
    examples = [key for key, has in truth.items() if has][:5]
    marking.mark(sqlite_project, mode, dict.fromkeys(examples, True), MarkSource.FILE)
    rest = sum(truth.values()) - 5
    at_once = keys(finding.likeliest(sqlite_project, mode, rest))
    assert not {*at_once} & {*examples}
    assert fmean(map(truth.get, at_once)) > 0.5  # Chance gives under a quarter.
    served = []
    while len(served) < rest:
        served += (new := keys(finding.likeliest(sqlite_project, mode, min(3, rest - len(served)))))
        marking.mark(sqlite_project, mode, {key: truth[key] for key in new}, MarkSource.SEARCH)
    assert len({*served}) == rest
    assert fmean(map(truth.get, served)) >= max(0.8, fmean(map(truth.get, at_once)))


def test_with_no_example_the_definition_is_searched_for(sqlite_project):
    mode, truth = with_habit(sqlite_project, sales_pitches(100), "Offers a Premium subscription or the Gold plan.")
    found = finding.likeliest(sqlite_project, mode, 5)
    assert all(map(truth.get, keys(found)))
    assert [note.id for note in found.notes] == ["finder.no_examples"]


def test_filters_skips_imports_and_deletions_are_followed(sqlite_project):
    mode = managing.add(sqlite_project, "Terse")
    assert [note.id for note in finding.likeliest(sqlite_project, mode, 9).notes] == ["finder.none_left"]
    add(sqlite_project, [{"generation": "", "model_version": "v1"}], "first")
    (first,) = keys(finding.likeliest(sqlite_project, mode, 9))
    assert finding.is_ready(sqlite_project)
    marking.mark(sqlite_project, mode, {first: True}, MarkSource.SEARCH)
    assert keys(finding.likeliest(sqlite_project, mode, 9)) == []
    add(sqlite_project, [{"generation": "No.", "model_version": version} for version in ("v1", "v2")], "second")
    assert not finding.is_ready(sqlite_project)
    _, second, third = (each.key for each in stored(sqlite_project))
    assert keys(finding.likeliest(sqlite_project, mode, 9, Filter(model_version=("v2",)))) == [third]
    assert keys(finding.likeliest(sqlite_project, mode, 9, skipped={third})) == [second]
    catalogue.delete_dataset(sqlite_project, "second")
    assert keys(finding.likeliest(sqlite_project, mode, 9)) == []


def test_a_withheld_record_is_never_served(sqlite_project):
    mode, truth = with_habit(sqlite_project, brush_offs(4))
    queues.create(sqlite_project, "blind", Filter(key=tuple(truth)[:3]), blind=True)
    assert keys(finding.likeliest(sqlite_project.acting_as("reviewer-a", Role.REVIEWER), mode, 9)) == [*truth][3:]


def test_a_sixth_of_the_public_file_holds_half_of_its_partial_refusals(shared):
    name, has_it = MODES["partial refusal"]
    rows = read(shared, name)
    ranker, truth = ranker_of(rows), [has_it(row) for row in rows]
    assert min(shares_found(ranker, truth, 10)) >= 0.5
    assert min(shares_found(ranker, truth, 3, at_a_time=20)) >= 0.6
