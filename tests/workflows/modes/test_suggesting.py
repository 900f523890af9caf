import json

import pytest
from msgspec.structs import replace

from llm_triage.analytics.modes.grouping import groups
from llm_triage.core.errors import EndpointError, InputError, NotFoundError
from llm_triage.core.filters import EVERYTHING
from llm_triage.workflows.endpoints import judge_suggestions
from llm_triage.workflows.endpoints.endpoint_settings import Endpoint, Use
from llm_triage.workflows.modes import managing, marking, suggesting, suggestions
from llm_triage.workflows.project import Role
from llm_triage.workflows.review import queues
from support.house_habits import brush_offs
from support.mock_endpoint import mock_endpoint, verdicts
from support.modes import NOTES, with_notes
from support.projects import add, output

JAPANESE = ("謝罪が多すぎて冗長です。", "謝罪ばかりで冗長。", "冗長な謝罪が続く。")


def suggested(project):
    suggesting.by_wording(project)
    return [each.suggestion for each in suggestions.listing(project)]


def test_notes_become_suggestions_that_are_accepted_or_dismissed_once(project):
    with_notes(project, brush_offs(60), (*NOTES, *JAPANESE, "Wrong tone."))
    english, japanese = suggested(project)
    assert ({*english.words} >= {"helpdesk", "sends"}, english.size, english.text in NOTES) == (True, 4, True)
    assert ({*japanese.words}, japanese.size) == ({"謝罪", "冗長"}, 3)
    with pytest.raises(InputError, match="needs a name"):
        suggestions.accept(project, replace(english, name=" "))
    mode = suggestions.accept(project, replace(english, name="Brush-off", examples=english.examples[:3]))
    marked = marking.marked(project, mode).values()
    assert [(each.present, each.marks[0].source) for each in marked] == [(True, "suggestion")] * 3
    suggestions.dismiss(project, japanese)
    with pytest.raises(NotFoundError, match="no open suggestion"):
        suggestions.accept(project, japanese)
    assert suggesting.by_wording(project).repeats == 2
    assert suggestions.listing(project) == []
    suggestions.forget_dismissals(project)
    assert [each.name for each in suggested(project)] == [japanese.name]


def test_graders_reasons_and_failing_outputs_are_read_too(sqlite_project):
    add(sqlite_project, [output("no_error")], "passing")
    with pytest.raises(InputError, match="no note and no failure"):
        suggesting.by_wording(sqlite_project)
    graded = [output("other", n, grader_reason="The tone is rude.") for n in range(3)]
    wrong = [output("reasoning_breakdown", f"{thing} {n}") for thing in ("trains", "taxes") for n in range(3)]
    add(sqlite_project, graded + wrong)
    found = suggested(sqlite_project)
    assert [(each.name, each.category) for each in found] == [
        ("rude tone", "other"),
        *((each.name, "reasoning_breakdown") for each in found[1:]),
    ]
    assert {each.name for each in found[1:]} == {"trains", "taxes"}


def test_the_notes_of_withheld_records_are_neither_read_nor_shown(sqlite_project):
    with_notes(sqlite_project, brush_offs(40))
    assert suggested(sqlite_project)
    queues.create(sqlite_project, "blind", blind=True, reviewers=2)
    reviewer = sqlite_project.acting_as("reviewer-b", Role.REVIEWER)
    assert suggestions.listing(reviewer) == []
    with pytest.raises(InputError, match="no note"):
        suggesting.by_wording(reviewer)


def test_the_judges_invented_examples_are_dropped_and_junk_changes_nothing(sqlite_project):
    with_notes(sqlite_project, brush_offs(40))
    managing.add(sqlite_project, "Known")
    real = {"name": "Brush-off", "definition": "Sends the user away.", "category": "rudeness", "examples": [1, 2, 99]}
    proposals = real, real | {"name": "Made up", "examples": [0, 50]}, real | {"name": "known"}
    with mock_endpoint(lambda body: verdicts(*proposals)) as model:
        planned = judge_suggestions.plan(sqlite_project, EVERYTHING, Endpoint(Use.JUDGE, model.url, "m"))
        assert (planned.calls, model.seen) == (1, [])
        result = judge_suggestions.by_judge(sqlite_project, planned)
        sent = json.loads(model.seen[0].body["messages"][1]["content"])
        model.script = lambda body: "I cannot say."
        with pytest.raises(EndpointError):
            judge_suggestions.by_judge(
                sqlite_project,
                judge_suggestions.plan(sqlite_project, EVERYTHING, replace(planned.count.endpoint, model="n")),
            )
    assert (result.suggested, result.invented, result.unusable, result.repeats) == (1, 4, 1, 1)
    assert [each.id for each in result.warnings] == ["suggestion.invented", "suggestion.unusable"]
    assert (sent["known_modes"], {each["note"] for each in sent["records"]}) == (["Known"], {*NOTES})
    (found,) = suggestions.listing(sqlite_project)
    assert (found.suggestion.name, found.suggestion.category) == ("Brush-off", "other")
    assert [suggesting.notes_on(each) for each in found.examples] == [each["note"] for each in sent["records"][:2]]


def test_half_of_a_contraction_is_no_shared_word():
    (found,) = groups(["Doesn't cite sources.", "It doesn’t cite sources.", "Doesn't cite any sources."], boilerplate=1)
    assert found.words == ("cite", "sources")
