import io
import json

import pytest

from llm_triage.analytics.analysis.matching import By
from llm_triage.analytics.estimates import proportion
from llm_triage.analytics.modes.rates import RateSource
from llm_triage.core.actions import Kind, Tracking
from llm_triage.core.detectors import DetectorKind
from llm_triage.core.filters import Filter
from llm_triage.core.modes import MarkSource
from llm_triage.core.stored import WithheldRecord
from llm_triage.workflows.analysis import actions, audit_samples, comparing, mode_audits
from llm_triage.workflows.analysis.actions import FollowUpResult
from llm_triage.workflows.analysis.mode_rates import mode_rates
from llm_triage.workflows.modes import detecting, managing, mark_files
from llm_triage.workflows.project import Role
from llm_triage.workflows.review import queues
from support.mode_simulation import answer, asked, search_one_version
from support.modes import with_habit
from support.projects import add, mark_trained, review, stored


def replies(version, having, prompts=100, copies=1, **fields):
    """The first `having` prompts have the habit. "desk" finds every other one, and the last five falsely."""
    return [
        (
            {
                "id": f"{version}-{number}-{copy}-{fields}",
                "prompt": f"Question {number}",
                "prompt_id": str(number),
                "generation": f"Reply {copy}" + " desk" * (number % 2 == 0 if number < having else number >= 95),
                "model_version": version,
                **fields,
            },
            number < having,
        )
        for number in range(prompts)
        for copy in range(copies)
    ]


@pytest.fixture
def habit(sqlite_project):
    return sqlite_project, *with_habit(sqlite_project, replies("v1", 60) + replies("v2", 10))


def change(project, *sides, **options):
    return comparing.compare(project, *(sides or ("v1", "v2")), **options).modes[0]


def sources(project, *chosen):
    return [each.source for each in mode_rates(project, *chosen)]


def keys_of(project, version):
    return [each.key for each in stored(project, Filter(model_version=(version,)))]


def test_marks_give_a_count_and_no_rate_until_they_cover_every_record(habit):
    project, mode, truth = habit
    answer(project, mode, truth, keys_of(project, "v1")[:99], MarkSource.SEARCH)
    first, _ = mode_rates(project)
    assert (first.rate, first.marked_present) == (None, 60) and "mode detect" in first.basis

    answer(project, mode, truth, keys_of(project, "v1"), MarkSource.SEARCH)
    assert [each.rate for each in mode_rates(project)] == [proportion(60, 100), None]
    assert change(project).to_dict()["difference"] is None
    detecting.detect(project, mode, DetectorKind.TEXT, "desk")
    assert change(project).provisional and change(project).found.change.rate_a.value == pytest.approx(0.35)

    answer(project, mode, truth, keys_of(project, "v2"), MarkSource.SEARCH)
    found = change(project).found
    assert (found.source, found.change.difference.value) == (RateSource.MARKS, pytest.approx(-0.5))
    assert mode_rates(project, Filter(category=("no_error",))) == []


def test_a_detectors_rate_leaves_out_what_it_did_not_assess_and_counts_a_prompt_once(project):
    mode, _ = with_habit(project, replies("v1", 20, 50, copies=3))
    add(project, [{"prompt": "Lost", "generation": "", "error": "Timed out", "model_version": "v1"}], "failed")
    detecting.detect(project, mode, DetectorKind.TEXT, "desk")
    add(project, [row for row, _ in replies("v2", 0, 50)] + [{"generation": "New", "model_version": "v1"}], "later")
    first, second = mode_rates(project)
    assert (first.records, first.assessed, first.detected, first.to_dict()["provisional"]) == (151, 150, 30, True)
    assert first.rate.to_dict() == pytest.approx(proportion(10, 50).to_dict())
    assert second.rate is None and change(project).found is None
    assert len(stored(project, Filter(detected=("habit",)))) == 30

    managing.edit(project, mode, definition="Something else.")
    assert sources(project) == [None, None] and stored(project, Filter(detected=("habit",))) == []


def test_an_audit_counts_in_its_order_and_gives_a_rate_with_or_without_a_detector(habit):
    project, mode, truth = habit
    audit_samples.draw(project, 50, about=[mode])
    order = asked(project, mode)
    assert len(order) == 100 and queues.listing(project) == []
    answer(project, mode, truth, order[-2:], MarkSource.SEARCH)
    answer(project, mode, truth, order[:58])
    assert sources(project) == [None, None]
    answer(project, mode, truth, order[58:60])
    assert asked(project, mode) == order[60:-2]
    assert sources(project) == [RateSource.AUDIT] * 2 and change(project).found.source is RateSource.AUDIT
    assert mode_rates(project)[0].rate.value == pytest.approx(sum(truth[key] for key in order[:60:2]) / 30)

    detecting.detect(project, mode, DetectorKind.TEXT, "desk")
    first, found = mode_rates(project)[0], change(project).found
    assert first.source is found.source is RateSource.CORRECTED
    assert first.uncorrected.high < 0.6 and first.rate.low < 0.6 < first.rate.high
    assert found.change.fell and found.change.difference.low < -0.5 < found.change.difference.high

    add(project, [{"generation": "New", "model_version": "v1"}], "later")
    assert sources(project) == [RateSource.DETECTOR, RateSource.CORRECTED]


def test_a_file_that_answers_only_some_of_an_audit_corrects_nothing(habit):
    project, mode, truth = habit
    detecting.detect(project, mode, DetectorKind.TEXT, "desk")
    out = io.BytesIO()
    audit_samples.write_sample(project, audit_samples.draw(project, 80).audit, out)
    keys = [json.loads(line)["key"] for line in out.getvalue().splitlines()]

    def from_file(own):
        rows = "\n".join(json.dumps({"key": key, "present": truth[key]}) for key in own)
        mark_files.import_marks(project, mode, io.BytesIO(rows.encode()), "marks.jsonl", reviewer="reviewer-a")

    from_file(key for place, key in enumerate(keys) if truth[key] or place < 70)
    assert sources(project) == [RateSource.DETECTOR] * 2 and change(project).provisional
    audit_samples.draw(project, 80, about=[mode])
    assert "skip" in mode_rates(project)[0].basis
    from_file(keys)
    assert sources(project) == [RateSource.CORRECTED] * 2


def test_a_blind_queue_hides_marks_and_labels_but_does_not_break_an_audits_order(habit):
    project, mode, truth = habit
    answer(project, mode, truth, keys_of(project, "v1")[:3], MarkSource.SEARCH)
    queues.create_from_keys(project, "Blind", list(truth), blind=True)
    audit_samples.draw(project, 5, about=[mode])
    reviewer = project.acting_as("reviewer-b", Role.REVIEWER)
    assert mode_rates(reviewer)[0].marked_present == 0 and asked(reviewer, mode) == asked(project, mode)
    served = mode_audits.next_records(reviewer, mode_audits.current(reviewer, mode), 3)
    assert list(map(type, served)) == [WithheldRecord] * 3


def test_modes_are_tested_together_and_between_temperatures(sqlite_project):
    project = sqlite_project
    mode, _ = with_habit(project, replies("v1", 0, 90, temperature=0) + replies("v1", 20, 90, temperature=1))
    detecting.detect(project, mode, DetectorKind.TEXT, "desk")
    detecting.detect(project, managing.add(project, "Replies"), DetectorKind.TEXT, "Reply")
    found = change(project, 0, 1, by=By.TEMPERATURE).found.change
    assert found.difference.value == pytest.approx(10 / 90)
    assert found.adjusted_p_value == pytest.approx(2 * found.p_value)


def test_a_modes_action_is_followed_up_by_its_detector_and_never_by_verdicts(habit):
    project, mode, _ = habit
    kind = Kind(mode.category, mode.name)
    actions.track(project, kind, Tracking(owner="reviewer-a"))
    for key in keys_of(project, "v2")[:12]:
        review(project, key, "other", subtype=mode.name)

    def action():
        (found,) = [each for each in actions.actions(project, "v2", earlier="v1") if each.kind == kind]
        return found

    assert (action().failures, action().follow_up.result) == (12, FollowUpResult.CANNOT_TELL)
    detecting.detect(project, mode, DetectorKind.TEXT, "desk")
    found = action()
    assert (found.failures, found.causes.total(), found.tracking.owner) == (10, 5, "reviewer-a")
    assert found.follow_up.result is FollowUpResult.FELL and "Provisional" in found.follow_up.details[1]
    assert len(stored(project, found.of_mode.chosen)) == 10
    mark_trained(project, range(60))
    assert action().follow_up.result is FollowUpResult.NO_CHANGE


@pytest.mark.parametrize("seed", range(3))
def test_searching_in_one_version_alone_creates_no_difference(sqlite_project, seed):
    searched, learned, audited = search_one_version(sqlite_project, seed, shares=(0.25, 0.25))
    unsearched_marks, searched_marks = (each.marked_present for each in searched.rates)
    assert unsearched_marks == 0 and searched_marks > 20
    assert searched.change.found is None and [each.rate for each in searched.rates] == [None, None]
    for stage, source in ((learned, RateSource.DETECTOR), (audited, RateSource.CORRECTED)):
        found = stage.change.found
        assert found.source is source and found.change.occurs and not found.change.detected
    assert all(each.rate.low < 0.25 < each.rate.high for each in audited.rates)
