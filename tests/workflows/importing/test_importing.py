import threading
from io import BytesIO

import pytest

from llm_triage.core.errors import CancelledError, InputError, NotAllowedError
from llm_triage.core.filters import EVERYTHING
from llm_triage.workflows.analysis.stats import stats
from llm_triage.workflows.importing.sources import ReadOptions, Source
from llm_triage.workflows.importing.storing import import_files
from llm_triage.workflows.project import Role, catalogue, records
from support.projects import add, output, review, stored, write_jsonl


def source(text, name="outputs.jsonl", **options):
    return Source(BytesIO(text.encode()), name, options=ReadOptions(**options))


def test_importing_again_adds_nothing_and_keeps_reviews(project):
    rows = [output("no_error")] * 3
    assert add(project, rows).added == 3
    review(project, stored(project)[1].key, "other")
    again = add(project, [*rows, output("no_error")])
    assert (again.added, again.already_there) == (1, 3)
    assert [each.label.category for each in stored(project)] == ["no_error", "other", "no_error", "no_error"]


def test_keys_are_the_same_in_every_release(sqlite_project):
    add(sqlite_project, [{"id": "1", "generation": "Yes.", "lang": "en"}] * 2, "set")
    assert [each.key for each in stored(sqlite_project)] == ["0fc476e645740a84b8dbc435", "0fc476e645740a84b8dbc435-2"]


def test_fixed_values_are_part_of_a_records_identity(project):
    for version in ("v1", "v2", "v1"):
        import_files(project, [source('{"output": "Hello."}', fixed={"model_version": version})])
    assert [each.record.model_version for each in stored(project)] == ["v1", "v2"]


def test_a_bad_row_imports_nothing_from_any_file(project):
    good = '{"output": "Hello."}\n'
    with pytest.raises(InputError, match=r"(?s)b.jsonl, line 501.*--skip-bad-rows"):
        import_files(project, [source(good, "a.jsonl"), source(good * 500 + "{broken\n" + good, "b.jsonl")])
    assert catalogue.is_empty(project)
    assert stats(project) == stored(project) == []
    [result] = import_files(project, [source(good * 500 + "{broken\n" + good, "b.jsonl")], skip_bad_rows=True)
    assert (result.added, result.skipped) == (501, 1)
    assert any("line 501" in line for line in result.details)


def test_an_import_is_invisible_until_complete_and_can_be_cancelled(project):
    seen = []

    def watch_then_cancel(share, message):
        seen.append((records.count(project, EVERYTHING), stored(project), stats(project)))
        if len(seen) == 2:
            raise CancelledError

    rows = [output("no_error", prompt) for prompt in range(500)]
    with pytest.raises(CancelledError):
        add(project, rows, progress=watch_then_cancel)
    assert seen == [(0, [], [])] * 2
    assert add(project, rows).added == 500


def test_the_same_file_imported_twice_at_once_is_stored_once(project):
    rows = [output("no_error", prompt) for prompt in range(450)]
    added = []
    threads = [threading.Thread(target=lambda: added.append(add(project, rows).added)) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(added) == [0, 450]


def test_it_reports_pairs_clashing_ids_and_repeats(project):
    first = [output("no_error", prompt) for prompt in range(3)]
    add(project, first, "first")
    second = [output("no_error", 0, "v2"), {**output("no_error", 1, "v2"), "prompt": "Another?"}, first[2]]
    result = add(project, second, "second")
    assert "Records of v2 that pair by prompt: 2 with v1." in result.details
    assert len(result.warnings) == 2
    assert "1 prompt id " in result.warnings[0]
    assert "1 record " in result.warnings[1]
    assert "first" in result.warnings[1]


def test_of_many_versions_the_latest_are_named_and_the_rest_counted(sqlite_project):
    add(sqlite_project, [output("no_error", version=f"v{number}") for number in range(1, 13)], "first")
    assert add(sqlite_project, [output("no_error", version="next")], "second").details == [
        "Records of next that pair by prompt: 1 with v8, 1 with v9, 1 with v10, 1 with v11, 1 with v12. "
        "They also pair with 7 earlier versions."
    ]
    details = add(sqlite_project, [output("no_error", version=f"w{number}") for number in range(7)], "third").details
    assert [each.values.get("version") for each in details] == ["w2", "w3", "w4", "w5", "w6", None]
    assert details[-1] == "The pairs of 2 more new versions are not listed."


def test_records_with_no_input_pair_with_nothing(project):
    add(project, [{"generation": "Yes.", "model_version": "v1"}], "first")
    result = add(project, [{"generation": "Yes.", "model_version": "v2"}], "second")
    (detail,) = result.details
    assert detail.startswith("Records of v2 that pair by prompt: 0 with any earlier version. A pair needs")


def test_a_large_file_is_labelled_by_workers_in_order(sqlite_project, tmp_path):
    kinds = ["no_error", "other", "undetermined"] * 900
    path = write_jsonl(tmp_path / "large.jsonl", [output(kind, number) for number, kind in enumerate(kinds)])
    import_files(sqlite_project, [Source(path, path.name)])
    assert [each.label.category for each in stored(sqlite_project)] == kinds


def test_deleting_a_dataset_takes_its_reviews_and_leaves_the_rest(project):
    add(project, [output("no_error")], "kept")
    add(project, [output("other", version="v2")], "gone")
    review(project, stored(project)[1].key, "no_error")
    assert "its 1 review will" in catalogue.delete_warning(project, "gone")
    catalogue.delete_dataset(project, "gone")
    assert catalogue.catalogue(project).versions == [each.model_version for each in stats(project)] == ["v1"]
    add(project, [output("other", version="v2")], "gone")
    assert stored(project)[1].history == ()


def test_only_an_admin_imports(sqlite_project):
    with pytest.raises(NotAllowedError):
        add(sqlite_project.acting_as("reviewer-a", Role.REVIEWER), [output("no_error")])


def test_every_public_data_file_imports(sqlite_project, shared):
    files = sorted((shared / "data").glob("*.jsonl"))
    results = import_files(sqlite_project, [Source(path, path.name) for path in files])
    assert files
    assert [result.added for result in results] == [len(path.read_bytes().splitlines()) for path in files]
