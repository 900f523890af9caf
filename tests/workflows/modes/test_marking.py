import io

import pytest

from llm_triage.core.errors import InputError, NotAllowedError, NotFoundError
from llm_triage.core.filters import Filter
from llm_triage.core.modes import MarkSource
from llm_triage.core.review import Verdict
from llm_triage.core.taxonomy import Category
from llm_triage.workflows.exporting import exports
from llm_triage.workflows.importing.sources import Earlier, ReadOptions, Source
from llm_triage.workflows.importing.storing import import_files
from llm_triage.workflows.modes import managing, marking
from llm_triage.workflows.modes.mark_files import import_marks
from llm_triage.workflows.project import Role, catalogue, open_project, past_imports, records, renaming
from llm_triage.workflows.review import agreement, queues, review_files
from support.projects import add, assert_sums_are_true, output, postgres_database, review, stored, write_jsonl

RUDE = Filter(mode=("rude",))


def prepared(project, count=3):
    add(project, [output("no_error", number) for number in range(count)])
    return managing.add(project, "Rude", "It insults the user."), *stored(project)


def say(project, mode, record, present, reviewer="reviewer-a", **options):
    marking.mark(project.acting_as(reviewer), mode, {record.key: present}, MarkSource.CARD, **options)


def from_file(project, mode, text, **options):
    return import_marks(project, mode, io.BytesIO(text.encode()), "marks.csv", **options)


def test_a_decision_counts_else_reviewers_who_agree_and_an_undo_goes_back(project):
    mode, a, _, _ = prepared(project)

    def standing():
        present = marking.standing_marks(project, mode).get(a.row)
        assert [each.key for each in stored(project, RUDE)] == [a.key] * bool(present)
        return present

    say(project, mode, a, False)
    say(project, mode, a, True)
    say(project, mode, a, True)
    assert standing() is True
    say(project, mode, a, False, "reviewer-b")
    assert standing() is None
    assert marking.counts(project) == [(mode, 0, 0, 1)]
    say(project, mode, a, True, "admin", decision=True)
    assert standing() is True
    marking.undo(project.acting_as("admin"), mode, a.key)
    marking.undo(project.acting_as("reviewer-a"), mode, a.key)
    assert standing() is False
    theirs = marking.marked(project, mode)[a.row].marks[-1]
    with pytest.raises(NotAllowedError):
        marking.undo(project.acting_as("someone", Role.REVIEWER), mode, a.key, theirs.id)


def test_a_verdict_with_the_mode_as_its_subtype_is_its_reviewers_mark(sqlite_project):
    project = sqlite_project
    mode, a, b, c = prepared(project)
    for each in (a, b, c):
        review(project, each.key, "other", subtype="RUDE")
    say(project, mode, b, False)
    agreement.decide(project, c.key, Verdict(Category.NO_ERROR))
    assert marking.standing_marks(project, mode) == {a.row: True, b.row: False}


def test_a_draft_brings_back_no_old_name_and_a_file_can_bring_a_new_mode(sqlite_project):
    project = sqlite_project
    mode, a, b, c = prepared(project)
    managing.edit(project, mode, name="Curt")
    managing.merge(project, mode, managing.add(project, "Impolite"))
    managing.delete(project, managing.add(project, "Long"))
    review(project, a.key, "other", subtype="Rude")
    review(project, b.key, "other", subtype="Long")
    rows = f"key,reviewer,category,subtype\n{c.key},r,reasoning_breakdown,Evasive\n{a.key},r,other,curt\n".encode()
    assert review_files.import_reviews(project, io.BytesIO(rows), "r.csv") == "Imported 2 reviews."
    assert "2 already there" in review_files.import_reviews(project, io.BytesIO(rows), "r.csv")
    assert [each.label.subtype for each in stored(project)] == ["Impolite", None, "Evasive"]
    known = [(each.name, each.category) for each in managing.listing(project)]
    assert known == [("Evasive", Category.REASONING), ("Impolite", Category.OTHER)]
    assert_sums_are_true(project)


def test_the_filter_refuses_an_unknown_name_with_the_known_ones(sqlite_project):
    prepared(sqlite_project)
    assert catalogue.checked_filter(sqlite_project, RUDE).mode == ("Rude",)
    with pytest.raises(NotFoundError, match="The modes are: Rude"):
        records.count(sqlite_project, Filter(mode=("Rood",)))


def test_a_file_of_marks_is_saved_once(sqlite_project):
    mode, a, b, _ = prepared(sqlite_project)
    text = f"Key,ID,Reviewer,Present\n{a.key},,r,no\n{a.key},,r,TRUE\n,v1-1,,0\n,v1-2,r,\n"
    said = from_file(sqlite_project, mode, text, reviewer="s")
    assert said == "Imported 2 marks for “Rude” (1 replaced by a later row, 1 without an answer)."
    assert "0 marks for “Rude” (2 already there" in from_file(sqlite_project, mode, text, reviewer="s")
    assert marking.standing_marks(sqlite_project, mode) == {a.row: True, b.row: False}


@pytest.mark.parametrize(
    ("row", "cause"), [("v1-1,r,maybe", "present"), ("v9,r,1", "no record has the id"), ("v1-1,,1", "no reviewer")]
)
def test_a_bad_row_saves_no_mark(sqlite_project, row, cause):
    mode, *_ = prepared(sqlite_project)
    with pytest.raises(InputError, match=f"line 3.*{cause}.*No mark was saved"):
        from_file(sqlite_project, mode, f"id,reviewer,present\nv1-0,r,1\n{row}\n")
    assert marking.marked(sqlite_project, mode) == {}


def test_a_blind_queue_hides_other_peoples_marks_until_the_record_is_answered(sqlite_project):
    project, blind = sqlite_project, sqlite_project.acting_as("reviewer-b", Role.REVIEWER)
    mode, a, b, _ = prepared(project)
    say(project, mode, a, True)
    say(project, mode, b, True, decision=True)
    queues.create(project, "blind", blind=True)
    marking.mark(blind, mode, {b.key: False}, MarkSource.CARD)
    assert marking.standing_marks(blind, mode) == {b.row: False}
    assert [mark.reviewer for each in marking.of_records(blind, [a.row, b.row])[b.row] for mark in each.marks] == [
        "reviewer-b"
    ]
    assert stored(blind, RUDE) == []
    assert marking.standing_marks(blind, mode, RUDE) == {}
    with pytest.raises(NotAllowedError):
        exports.export(blind, RUDE, "jsonl", io.BytesIO())
    review(project, a.key, "other", "reviewer-b")
    assert [each.key for each in stored(blind, RUDE)] == [a.key]


def test_marks_are_copied_to_postgres(sqlite_project):
    mode, a, b, _ = prepared(sqlite_project)
    say(sqlite_project, mode, a, True)
    with postgres_database() as url:
        sqlite_project.back_up(url)
        copy = open_project(url)
        say(copy, mode, b, False)
        assert marking.standing_marks(copy, mode) == {a.row: True, b.row: False}
        copy.database.close()


def test_a_replaced_record_keeps_its_marks(sqlite_project, tmp_path):
    path = write_jsonl(tmp_path / "rows.jsonl", [{"id": "1", "ask": "Why?", "generation": "Because."}])
    import_files(sqlite_project, [Source(path, path.name)])
    mode, (record,) = managing.add(sqlite_project, "Rude"), stored(sqlite_project)
    say(sqlite_project, mode, record, True)
    again = Source(path, path.name, None, ReadOptions(mapping={"context": "ask"}), Earlier.REPLACE)
    assert import_files(sqlite_project, [again])[0].replaced == 1
    assert [each.record.context for each in stored(sqlite_project, RUDE)] == ["Why?"]


def test_marks_follow_their_records(project, tmp_path):
    mode, a, *_ = prepared(project)
    add(project, [output("no_error", "later")], "later")
    later = stored(project)[-1]
    for each in (a, later):
        say(project, mode, each, True)
    renaming.rename_dataset(project, "synthetic", "renamed")
    assert "That includes 1 mark" in past_imports.undo_import(project, 2)
    project.back_up(tmp_path / "copy.db")
    copy = open_project(tmp_path / "copy.db")
    assert marking.standing_marks(copy, managing.named(copy, "Rude")) == {a.row: True}
    copy.database.close()
    catalogue.delete_dataset(project, "renamed")
    assert marking.counts(project) == [(mode, 0, 0, 0)]
