"""Renaming, merging, undoing and deleting."""

from io import BytesIO

import pytest

from llm_triage.core.errors import InputError, NotAllowedError, NotFoundError
from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.db.analysis import actions, audits
from llm_triage.db.exporting import snapshots as stored_snapshots
from llm_triage.workflows.analysis import audit_corrections, audit_samples
from llm_triage.workflows.exporting import exports, snapshots
from llm_triage.workflows.project import Role, catalogue, past_imports, renaming
from llm_triage.workflows.review import queues
from support import busy_project
from support.projects import add, assert_sums_are_true, contents, output, review, stored


def outputs(version, prompts=range(4), **fields):
    return [output("other" if n % 2 else "no_error", n, version, id=str(n), **fields) for n in prompts]


def read(project, query):
    with project.database.read() as connection:
        return query(connection)


def answer_audits(project):
    for audit in read(project, audits.listing):
        for each in read(project, lambda connection, audit=audit: audits.sample(connection, audit)):
            review(project, each.key, each.pre_label, "auditor")


def test_everything_follows_a_rename_and_follows_it_back(project, location):
    busy_project.fill(project)
    queues.create(project, "beside", chosen=Filter(model_version=("v2",)), beside_version="v1")
    snapshots.freeze(project, "narrow", Filter(model_version=("v1",), dataset=("v1.jsonl",)))
    audit_samples.draw(project, 2, 2, Filter(model_version=("v1",), dataset=("v1.jsonl",)))
    answer_audits(project)
    rows, tables = [each.to_row() for each in stored(project)], contents(location)
    rates = audit_corrections.corrected_rates(project)

    assert renaming.rename_version(project, "v1", "旧|\0") == "Renamed v1 to 旧|\0 (40 records)."
    renaming.rename_version(project, "base", "root")
    renaming.rename_dataset(project, "v1.jsonl", "first")

    changes = {"model_version": "旧|\0", "dataset": "first"}
    assert [each.to_row() for each in stored(project)] == [
        r | changes if r["model_version"] == "v1" else r for r in rows
    ]
    held = catalogue.catalogue(project)
    assert (held.versions, held.base_models) == (["旧|\0", "v2"], {"v2": "root"})
    assert audit_corrections.corrected_rates(project) == {"旧|\0": rates["v1"], "v2": rates["v2"]}
    chosen = Filter(model_version=("旧|\0",), dataset=("first",))
    assert read(project, stored_snapshots.listing)[-1].record_filter == chosen
    assert read(project, audits.listing)[0].record_filter == chosen
    assert [each.since for each in read(project, actions.tracked).values()] == ["旧|\0"]
    assert [each.beside_version for each in queues.listing(project) if each.name == "beside"] == ["旧|\0"]
    assert len(stored(project, Filter(model_version=("root",), probes=True))) == 1
    assert renaming.former_names(project) == {
        "dataset": {"v1.jsonl": "first"},
        "model_version": {"v1": "旧|\0", "base": "root"},
    }
    exports.export(project, chosen, "csv", out := BytesIO())
    assert out.getvalue().decode().count(',"first",') == 40
    assert_sums_are_true(project)

    renaming.rename_version(project, "旧|\0", "v1")
    renaming.rename_version(project, "root", "base")
    renaming.rename_dataset(project, "first", "v1.jsonl")
    changed = {name for name, now in contents(location).items() if now != tables[name]}
    assert changed <= {"project", "settings", "imports", "sums"}
    assert_sums_are_true(project)


def test_records_name_their_renamed_base_model(project):
    add(project, outputs("tuned", base_model="bsae"), "tuned")
    add(project, outputs("base"), "base")
    renaming.rename_version(project, "bsae", "base")
    assert {each.record.base_model for each in stored(project)} == {"base", None}
    assert catalogue.catalogue(project).base_models == {"tuned": "base"}
    assert add(project, outputs("tuned", base_model="base"), "tuned").already_there == 4
    assert_sums_are_true(project)


def test_records_with_no_version_can_be_given_one(project):
    add(project, outputs(None))
    renaming.rename_version(project, "unversioned", "v1")
    assert {each.record.model_version for each in stored(project)} == {"v1"}
    assert add(project, outputs("v1")).already_there == 4


def test_a_merge_keeps_reviews_order_and_one_random_sample(project):
    add(project, [*outputs("new", range(6)), *outputs("nwe", range(5, 8), base_model="base"), *outputs("z")])
    catalogue.set_version_order(project, ["nwe", "z", "new"])
    audit_samples.draw(project, 3)
    answer_audits(project)
    before = [(each.key, each.history) for each in stored(project)]
    rates = audit_corrections.corrected_rates(project)
    assert "outputs for 1 prompt" in renaming.merge_warning(project, "nwe", "new")
    assert renaming.merge_warning(project, "nwe", "newer") is None

    said = renaming.rename_version(project, "nwe", "new")

    assert said.startswith("Merged nwe into new (3 records).")
    assert "Random audit 1 had a sample of each" in said
    held = catalogue.catalogue(project)
    assert (held.versions, held.base_models) == (["z", "new"], {"new": "base"})
    assert [(each.key, each.history) for each in stored(project)] == before
    correction = audit_corrections.corrections(project)["new"]
    assert (correction.rates, correction.added) == (rates["new"], 3)
    assert audit_corrections.corrections(project, Filter(dataset=("synthetic",)))["new"].added == 3
    assert [each.versions for each in past_imports.listing(project)] == [["new", "z"]]
    assert_sums_are_true(project)


def test_merging_within_a_chain_of_base_models(sqlite_project):
    project = sqlite_project
    add(project, [*outputs("a", base_model="root"), *outputs("b", base_model="a"), *outputs("c", base_model="b")])
    with pytest.raises(InputError, match="stands between"):
        renaming.rename_version(project, "a", "c")
    renaming.rename_version(project, "a", "b")
    assert catalogue.catalogue(project).base_models == {"c": "b", "b": "root"}


def test_a_stage_with_no_records_can_have_a_base_model(sqlite_project):
    add(sqlite_project, outputs("dpo"))
    catalogue.set_base_model(sqlite_project, "dpo", "sft")
    catalogue.set_base_model(sqlite_project, "sft", "base")
    assert catalogue.catalogue(sqlite_project).base_models == {"dpo": "sft", "sft": "base"}
    with pytest.raises(NotFoundError):
        catalogue.set_base_model(sqlite_project, "stf", "base")


def test_a_bad_request_changes_nothing(project, location):
    add(project, outputs("v1"), "a")
    add(project, outputs("v2"), "b")
    snapshots.freeze(project, "kept", EVERYTHING)
    before, reviewer = contents(location), project.acting_as("someone", Role.REVIEWER)
    for call, error, words in [
        (lambda: renaming.rename_version(project, "v3", "v4"), NotFoundError, "Choose from: v1, v2"),
        (lambda: renaming.rename_version(project, "v1", " "), InputError, "empty"),
        (lambda: renaming.rename_version(project, "v1", "v1"), InputError, "already has"),
        (lambda: renaming.rename_dataset(project, "a", "b"), InputError, "already a dataset"),
        (lambda: renaming.rename_dataset(project, "c", "d"), NotFoundError, "no dataset"),
        (lambda: past_imports.undo_import(project, 10**30), NotFoundError, "no import"),
        (lambda: past_imports.undo_import(project, 1), InputError, "delete “kept”"),
        (lambda: renaming.rename_version(reviewer, "v1", "v4"), NotAllowedError, "admin"),
        (lambda: renaming.rename_dataset(reviewer, "a", "c"), NotAllowedError, "admin"),
        (lambda: past_imports.undo_import(reviewer, 1), NotAllowedError, "admin"),
    ]:
        with pytest.raises(error, match=words):
            call()
    assert contents(location) == before


def test_undoing_one_import_leaves_the_rest_of_its_dataset(project):
    add(project, outputs("v1"))
    number = add(project, outputs("v2", base_model="wrong")).number
    kept, lost = stored(project)[0], stored(project)[4]
    review(project, kept.key, "other")
    review(project, lost.key, "other")
    queues.create(project, "both")
    queues.create(project, "second", chosen=Filter(model_version=("v2",)))
    audit_samples.draw(project, 2, 0, Filter(model_version=("v2",)))
    named = (
        "Version that goes with it: v2. Queues that go with it: Random audit 1, second. "
        "Audit that goes with it: Random audit 1. Queue that loses some records: both."
    )
    assert past_imports.undo_warning(project, number).endswith(named)
    assert past_imports.undo_import(project, number) == f"Undid import 2: deleted 4 records and 1 review. {named}"
    assert [len(each.history) for each in stored(project)] == [1, 0, 0, 0]
    assert [each.name for each in queues.listing(project)] == ["both"]
    assert read(project, audits.listing) == []
    assert catalogue.catalogue(project).base_models == {}
    assert_sums_are_true(project)
    assert add(project, outputs("v2", base_model="wrong")).added == 4


def test_a_delete_names_what_goes_with_it(project):
    add(project, outputs("v1"), "kept")
    add(project, [*outputs("v1", [9]), *outputs("v2")], "gone")
    queues.create(project, "week 1", chosen=Filter(dataset=("gone",)))
    audit_samples.draw(project, 5)
    named = (
        "Version that goes with it: v2. Queue that goes with it: week 1. "
        "Queue that loses some records: Random audit 1. Audit that loses some records: Random audit 1."
    )
    assert catalogue.delete_warning(project, "gone").endswith(named)
    assert catalogue.delete_dataset(project, "gone").endswith(named)
    assert [each.name for each in queues.listing(project)] == ["Random audit 1"]
