"""A file that meets what earlier imports stored. All records are synthetic."""

import json
from io import BytesIO

import pytest

from llm_triage.core.errors import InputError
from llm_triage.core.filters import EVERYTHING
from llm_triage.db.importing import held
from llm_triage.db.tables.project import imports
from llm_triage.workflows.analysis import audit_corrections, audit_samples
from llm_triage.workflows.exporting import snapshots
from llm_triage.workflows.importing.sources import Earlier, ReadOptions, Source
from llm_triage.workflows.importing.storing import import_files
from llm_triage.workflows.project import catalogue, past_imports, renaming
from llm_triage.workflows.review import queues
from support.projects import add, assert_sums_are_true, review, stored


def rows(numbers=range(10), **fields):
    return [{"id": str(n), "prompt": f"Question {n}?", "generation": f"Answer {n}.", **fields} for n in numbers]


def source(content, name="run.jsonl", dataset=None, earlier=Earlier.LEAVE, version=None):
    text = "".join(json.dumps(row) + "\n" for row in content)
    options = ReadOptions(fixed={"model_version": version} if version else {})
    return Source(BytesIO(text.encode()), name, dataset, options, earlier)


def bring(project, content, *arguments, **options):
    return import_files(project, [source(content, *arguments, **options)])[0]


def counts(result):
    return result.added, result.already_there


def as_first_release(project, content, dataset="run.jsonl"):
    add(project, content, dataset)
    with project.database.write() as connection:
        connection.execute(imports.update().values(readers=None, base_models=None))


@pytest.mark.parametrize("in_a_column", [False, True])
def test_after_renames_the_file_is_there_under_old_names_and_new(project, in_a_column):
    def again(version, dataset, content=(*range(10), 0)):
        if in_a_column:
            return bring(project, rows(content, model_version=version), dataset=dataset)
        return bring(project, rows(content), dataset=dataset, version=version)

    again("nwe", None)
    renaming.rename_version(project, "nwe", "new")
    assert [counts(again(version, None)) for version in ("new", "nwe")] == [(0, 11)] * 2
    renaming.rename_dataset(project, "run.jsonl", "week 1")
    results = [again(version, dataset) for version in ("new", "nwe") for dataset in ("week 1", None)]
    assert [(each.dataset, *counts(each), len(each.warnings)) for each in results] == [
        ("week 1", 0, 11, warnings) for warnings in (0, 1, 1, 2)
    ]
    assert counts(again("nwe", None, [*range(10), 0, 0, 10])) == (2, 11)
    assert counts(again("new", "week 1", [*range(10), 0, 0, 10])) == (0, 13)
    assert {(each.dataset, each.record.model_version) for each in stored(project)} == {("week 1", "new")}
    assert_sums_are_true(project)


@pytest.mark.parametrize("rename", [("version", "latest", "v1"), ("dataset", "run.jsonl", "week 1")])
def test_an_old_name_can_be_used_again_for_another_run(project, rename):
    bring(project, rows(), version="latest")
    getattr(renaming, f"rename_{rename[0]}")(project, *rename[1:])
    second = [*rows(range(5)), *rows(range(5, 10), generation="Another answer.")]
    assert counts(bring(project, second, version="latest")) == (10, 0)
    assert counts(bring(project, second, version="latest")) == (0, 10)
    assert counts(bring(project, rows(), version="latest")) == (0, 10)
    assert len({each.key for each in stored(project)}) == 20
    assert {(each.dataset, each.record.model_version) for each in stored(project)[10:]} == {("run.jsonl", "latest")}


def test_merged_twins_are_both_there(project):
    bring(project, [*rows(model_version="a"), *rows(model_version="b")])
    renaming.rename_version(project, "a", "b")
    assert counts(bring(project, rows(model_version="b") * 2)) == (0, 20)


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        (
            "nwe",
            "new",
            "under the version nwe. Imported as new, both copies count. To change only the name, use `rename-version",
        ),
        (None, "new", "with no version. Imported as new"),
        ("old", None, "under the version old. Imported with no version"),
    ],
)
@pytest.mark.parametrize("name", ["run.jsonl", "copy.jsonl"])
def test_the_same_rows_under_another_version_are_warned_of_before_storing(project, first, second, words, name):
    bring(project, rows(), version=first)
    seen = []
    [result] = import_files(
        project, [source(rows(), name, version=second)], warn=lambda each: seen.append((each, len(stored(project))))
    )
    [(warning, size)] = seen
    assert (words in warning, size, result.added, result.warnings) == (True, 10, 10, [])
    assert "`undo-import 2`" in "".join(result.details)


def test_a_different_file_of_the_same_name_is_warned_of(project):
    assert bring(project, rows()).warnings == []
    assert bring(project, rows(range(12))).warnings == bring(project, rows(range(3))).warnings == []
    assert bring(project, rows(range(20, 25)), "more.jsonl", "run.jsonl").warnings == []
    [warning] = bring(project, [*rows([0]), *rows(range(30, 34))]).warnings
    assert "already holds 17 records from a different file. This file has the same name, so it adds 4 rows" in warning
    both = import_files(project, [source(rows([40]), "x.jsonl"), source(rows([41]), "x.jsonl")])
    assert "Different files have the name x.jsonl" in both[1].warnings[0]


def test_another_version_with_some_equal_outputs_gets_no_warning(sqlite_project):
    bring(sqlite_project, rows(), "v1.jsonl", version="v1")
    second = [*rows(range(7)), *rows(range(7, 10), generation="No.")]
    assert bring(sqlite_project, second, "v2.jsonl", version="v2").warnings == []


MISREADINGS = {
    "placeholder": lambda row: row | {"reference": "0"},
    "wrapper": lambda row: row | {"generation": json.dumps({"text": row["generation"]})},
    "wrong column": lambda row: row | {"generation": "gold", "reply": row["generation"]},
    "no prompt or id": lambda row: {"generation": row["generation"], "request": row["prompt"]},
    "all in the output": lambda row: {"generation": json.dumps(row)},
}


@pytest.mark.parametrize("misread", MISREADINGS.values(), ids=MISREADINGS)
def test_an_older_reading_is_reported_and_replaced(project, misread):
    file = rows([*range(6), 0])
    as_first_release(project, [file[1], *map(misread, [file[0], *file[2:]])])
    before = stored(project)
    queues.create(project, "all")
    review(project, before[2].key, "other", note="Mine", spans=((0, 2),))

    left = bring(project, [*file, *rows([6])])
    assert (*counts(left), left.older_reading) == (1, 1, 6)
    assert "holds an older reading of 6 rows" in left.warnings[0]
    assert "--replace" in left.warnings[0]

    replaced = bring(project, file, earlier=Earlier.REPLACE)
    assert (*counts(replaced), replaced.replaced, replaced.warnings) == (0, 1, 6, [])
    with project.database.read() as connection:
        last = max(each.number for each in held.listing(connection))
    with pytest.raises(InputError, match="replaced an older reading"):
        past_imports.undo_import(project, last)
    after = stored(project)
    assert [each.key for each in after[:7]] == [each.key for each in before]
    assert [(each.record.generation, each.record.reference, each.record.metadata) for each in after] == [
        (f"Answer {n}.", None, {}) for n in (1, 0, 2, 3, 4, 5, 0, 6)
    ]
    verdict = after[2].label.verdict
    assert (verdict.note, bool(verdict.spans)) == ("Mine", before[2].record.generation == "Answer 2.")
    assert [each.records for each in catalogue.catalogue(project).datasets] == [8]
    assert queues.progress(project, queues.listing(project)[0]).records == 7
    assert_sums_are_true(project)
    assert counts(bring(project, file)) == (0, 7)
    assert "with no version" in bring(project, file, "copy.jsonl", version="v2").warnings[0]


def test_records_that_match_no_row_stay_and_are_named(sqlite_project):
    as_first_release(sqlite_project, rows(reference="0"))
    [warning] = bring(sqlite_project, rows(range(7)), earlier=Earlier.REPLACE).warnings
    assert warning.startswith("3 records of import 1 match no row")
    assert [each.records for each in past_imports.listing(sqlite_project)] == [3, 7]


def test_an_older_reading_is_found_after_renames_and_its_audit_stays(project):
    as_first_release(project, rows(reference="0", model_version="nwe"))
    audit_samples.draw(project, 10)
    for each in stored(project):
        review(project, each.key, "no_error")
    renaming.rename_version(project, "nwe", "new")
    renaming.rename_dataset(project, "run.jsonl", "week 1")
    assert bring(project, rows(model_version="nwe")).older_reading == 10
    assert bring(project, rows(model_version="nwe"), earlier=Earlier.REPLACE).replaced == 10
    assert [(each.dataset, each.versions, each.records) for each in past_imports.listing(project)] == [
        ("week 1", ["new"], 10)
    ]
    assert audit_corrections.corrected_rates(project)["new"]["failure"].value == 0


def test_a_failed_call_and_a_streamed_reply_are_older_readings(sqlite_project):
    pieces = [{"generation": word, "time": 1} for word in ["Yes "] * 30]
    as_first_release(
        sqlite_project, [{"generation": "{}", "status": "No quota"}, *pieces, {"generation": "", "time": 2}]
    )
    file = [{"generation": "", "error": "No quota"}, {"generation": "Yes " * 30, "time": 2}]
    assert bring(sqlite_project, file).older_reading == 2


@pytest.mark.parametrize(
    ("old", "new", "version"),
    [
        (rows(generation="A", reference="B"), rows(generation="B", reference="B"), None),
        (rows(generation="", error="timeout"), rows(), None),
        (rows(seed=1), rows(seed=2), None),
        (rows(temperature=0), rows(temperature=1), None),
        (rows(model_version="v1"), rows(), "v10"),
        (rows(), rows(), "v1"),
        (rows(generation="Yes."), rows(range(10, 20), generation="Yes."), None),
    ],
)
def test_another_run_is_not_an_older_reading(sqlite_project, old, new, version):
    as_first_release(sqlite_project, old)
    assert bring(sqlite_project, new, version=version).added == 10


def test_a_snapshot_stops_a_replacement_and_both_readings_can_be_kept(project):
    as_first_release(project, rows(reference="0"))
    snapshots.freeze(project, "kept", EVERYTHING)
    before = stored(project)
    with pytest.raises(InputError, match="First delete “kept”"):
        bring(project, rows(), earlier=Earlier.REPLACE)
    assert stored(project) == before
    assert bring(project, rows(), earlier=Earlier.KEEP_BOTH).added == 10


def test_a_placeholder_that_stood_for_a_tool_call_is_an_older_reading(project):
    asked = {"id": "1", "prompt": "Book room 12."}
    as_first_release(project, [asked | {"generation": "[tool-call]"}])
    result = bring(project, [asked | {"generation": "", "tool_calls": [{"name": "book", "arguments": {"room": 12}}]}])
    assert (result.added, result.older_reading) == (0, 1)
