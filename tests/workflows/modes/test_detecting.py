from random import Random
from statistics import fmean

import pytest

from llm_triage.classifier import rules_labeller
from llm_triage.classifier.rules.formatting import patterns
from llm_triage.core.detectors import DetectorKind
from llm_triage.core.errors import InputError, NotFoundError
from llm_triage.core.filters import Filter
from llm_triage.core.modes import MarkSource
from llm_triage.core.prelabel import Finding
from llm_triage.core.taxonomy import Category
from llm_triage.db.modes import detectors
from llm_triage.workflows.modes import detecting, finding, managing, marking
from llm_triage.workflows.project import Role, catalogue
from llm_triage.workflows.review import queues
from support.house_habits import brush_offs, japanese_brush_offs, sales_pitches
from support.modes import with_habit
from support.projects import add, stored

REPLIES = [("Ask the ＨＥＬＰ  desk.", True), ("Call IT.", True), ("No help desk needed.", False), ("Press OK.", False)]


def marked_replies(project):
    rows = [({"id": text, "prompt": text, "generation": text, "model_version": "v1"}, has) for text, has in REPLIES]
    mode, truth = with_habit(project, rows)
    marking.mark(project, mode, truth, MarkSource.FILE)
    return mode


def detected(project, mode):
    with project.database.read() as connection:
        found = detectors.detected(connection, mode)
    return [found.get(each.row) for each in stored(project)]


def test_a_detector_is_measured_on_marks_and_later_records_are_not_assessed_until_it_catches_up(project):
    mode = marked_replies(project)
    marks = marking.standing_marks(project, mode)
    detecting.detect(project, mode, DetectorKind.TEXT, "help desk")
    found = detecting.report(project, mode)
    assert (found.on_present.estimate.value, found.on_absent.estimate.value) == (0.5, 0.5)
    assert found.on_present.estimate.low == pytest.approx(0.0945, abs=1e-4)  # Wilson's, for 1 of 2.
    assert [each.record.id for each in detecting.mistakes(project, found.on_present)] == ["Call IT."]
    assert [each.record.id for each in detecting.mistakes(project, found.on_absent)] == ["No help desk needed."]
    assert marking.standing_marks(project, mode) == marks

    later = ["The help desk knows.", "<think>The help desk?</think>Press OK."]
    add(project, [{"generation": text, "model_version": "v2"} for text in later], "later")
    assert detected(project, mode) == [True, False, True, False, None, None]
    assert detecting.report(project, mode).versions == [("v1", 4, 4, 2), ("v2", 2, 0, 0)]
    detecting.bring_up_to_date(project, mode)
    assert detected(project, mode)[4:] == [True, False]
    assert detecting.report(project, mode).warnings == []
    catalogue.delete_dataset(project, "later")
    assert detecting.report(project, mode).versions == [("v1", 4, 4, 2)]
    managing.delete(project, mode)
    assert detecting.detector_of(project, mode) is None


@pytest.mark.parametrize(
    "change",
    [
        lambda project, mode: managing.edit(project, mode, definition="Something else."),
        lambda project, mode: managing.merge(project, managing.add(project, "Another"), mode),
    ],
)
def test_detections_stop_counting_when_the_mode_changes_but_not_when_it_is_renamed(sqlite_project, change):
    mode = marked_replies(sqlite_project)
    detecting.detect(sqlite_project, mode, DetectorKind.PATTERN, r"^(Ask|Call)\b")
    for name in ("Sent away", "Brush-off"):
        mode = managing.edit(sqlite_project, mode, name=name)
    assert detected(sqlite_project, mode) == [True, True, False, False]
    change(sqlite_project, mode)
    assert detected(sqlite_project, mode) == [None] * 4
    assert [each.id for each in detecting.report(sqlite_project, mode).warnings] == ["detector.outdated"]
    detecting.bring_up_to_date(sqlite_project, mode)
    assert detected(sqlite_project, mode) == [True, True, False, False]


def test_bad_input_is_explained_and_the_earlier_detector_stays(sqlite_project, monkeypatch):
    mode = marked_replies(sqlite_project)
    with pytest.raises(NotFoundError, match="has no detector"):
        detecting.report(sqlite_project, mode)
    monkeypatch.setattr(patterns, "MATCH_SECONDS", 0.01)
    add(sqlite_project, [{"generation": "a" * 60 + "!"}], "slow")
    detecting.detect(sqlite_project, mode, DetectorKind.PATTERN, slow := "^(a|aa)+$")
    assert detected(sqlite_project, mode) == [False] * 4 + [None]
    add(sqlite_project, [{"generation": "a" * length + "!"} for length in range(61, 71)], "slower")
    before = detecting.detector_of(sqlite_project, mode)
    for kind, text, said in (
        (DetectorKind.PATTERN, slow, "ran out of time on 10 records"),
        (DetectorKind.PATTERN, "(open", r"\(open"),
        (DetectorKind.TEXT, " ", "Give the text"),
        (DetectorKind.LEARNED, "", "has 2 and 2"),
    ):
        with pytest.raises(InputError, match=said):
            detecting.detect(sqlite_project, mode, kind, text)
    assert detecting.detector_of(sqlite_project, mode) == before


def test_a_reviewer_sees_no_withheld_record_among_mistakes_or_detections(sqlite_project):
    mode = marked_replies(sqlite_project)
    detecting.detect(sqlite_project, mode, DetectorKind.TEXT, "help desk")
    queues.create(sqlite_project, "blind", blind=True)
    reviewer = sqlite_project.acting_as("reviewer-a", Role.REVIEWER)
    assert detecting.report(reviewer, mode).on_present == (0, None, [])
    assert detecting.detected_records(reviewer, mode, 9) == []
    assert len(detecting.detected_records(sqlite_project, mode, 9)) == 2


def test_a_learned_detector_is_not_measured_on_its_memory(sqlite_project):
    chance = Random(0)
    words = [f"{a}{b}{c}" for a in "bdfgklmn" for b in "aeiou" for c in "prstvz"]
    texts = [" ".join(chance.sample(words, 12)) for _ in range(60)]
    noise = [({"id": f"{n}", "prompt": f"{n // 3}", "generation": texts[n // 3]}, n // 3 % 2 == 0) for n in range(180)]
    mode, truth = with_habit(sqlite_project, noise)
    marking.mark(sqlite_project, mode, truth, MarkSource.FILE)
    detecting.detect(sqlite_project, mode, DetectorKind.LEARNED)
    found = detecting.report(sqlite_project, mode)
    assert found.on_present.marks == found.on_absent.marks == 90
    assert found.on_present.estimate.value + found.on_absent.estimate.value < 1.3  # Chance gives 1, and memory 2.


@pytest.mark.parametrize("habit", [brush_offs, sales_pitches, japanese_brush_offs])
@pytest.mark.parametrize("absent_elsewhere", [0, 30])
def test_searching_one_version_teaches_the_mode_and_not_that_versions_style(sqlite_project, habit, absent_elsewhere):
    styles = {"v1": "Certainly, my friend! {} Have a lovely day!", "v2": "{}"}
    replies = [
        (
            row | {"id": version + row["id"], "model_version": version, "generation": style.format(row["generation"])},
            has,
        )
        for version, style in styles.items()
        for row, has in habit(200)
    ]
    mode, truth = with_habit(sqlite_project, replies)
    first, second = [*truth][:200], [*truth][200:]
    answers = [*[key for key in first if truth[key]][:5], *[key for key in second if not truth[key]][:absent_elsewhere]]
    for _ in range(7):
        marking.mark(sqlite_project, mode, {key: truth[key] for key in answers}, MarkSource.SEARCH)
        answers = [
            each.key for each in finding.likeliest(sqlite_project, mode, 10, Filter(model_version=("v1",))).records
        ]
    detecting.detect(sqlite_project, mode, DetectorKind.LEARNED)
    found = detected(sqlite_project, mode)
    assert abs(fmean(found[:200]) - fmean(found[200:])) <= 0.03
    assert fmean(said == has for said, has in zip(found, truth.values(), strict=True)) > 0.9


@pytest.mark.parametrize("learned_first", [True, False])
def test_a_change_of_rules_between_two_imports_makes_no_difference(sqlite_project, monkeypatch, learned_first):
    def replies(version):
        texts = (" ".join(Random(n).sample("abcdefghijklmnopqrstuvwxyz", 9)) + "." for n in range(100))
        return [
            ({"id": f"{version}-{n}", "prompt": f"{n}", "generation": text, "model_version": version}, n % 4 == 0)
            for n, text in enumerate(texts)
        ]

    def own_rule(record):
        if int(record.prompt) % 4 == 0:
            yield Finding(Category.OTHER, "The team's rule found it.")

    with monkeypatch.context() as earlier:
        earlier.setattr(rules_labeller, "_OWN", (("own_rule", own_rule),))
        earlier.setattr(rules_labeller.RulesLabeller, "version", "earlier")
        mode, truth = with_habit(sqlite_project, replies("v1"))
        marking.mark(sqlite_project, mode, truth, MarkSource.FILE)
        if learned_first:
            detecting.detect(sqlite_project, mode, DetectorKind.LEARNED)
            assert detected(sqlite_project, mode) == [*truth.values()]
    add(sqlite_project, [row for row, _ in replies("v2")], "later")
    if not learned_first:
        detecting.detect(sqlite_project, mode, DetectorKind.LEARNED)
    detecting.bring_up_to_date(sqlite_project, mode)
    found = detected(sqlite_project, mode)
    assert None not in found and found[:100] == found[100:]
