import time

import pytest

from llm_triage.core.errors import CancelledError, InputError, NotAllowedError, NotFoundError, StorageError
from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.workflows.exporting import exports, snapshots
from llm_triage.workflows.exporting.splitting import Part, Side
from llm_triage.workflows.modes import managing
from llm_triage.workflows.project import Role, catalogue
from support.projects import add, output, review, stored
from support.sets import add_reviewed, exported, lines

NAMES = [each.name for each in (*exports.FORMATS, *exports.TRAINING_FORMATS)]


def test_a_snapshot_exports_the_same_bytes_after_later_edits(project):
    managing.add(project, "Rude")
    add_reviewed(project, "other", output("other", 1, team="検索"), subtype="Rude", note="a\0b", correction="Polite.")
    add_reviewed(project, "safety_over_refusal", output("safety_over_refusal", 2))
    add_reviewed(project, "no_error", output("no_error", 2, "v2"), output("safety_over_refusal", 3, prompt_safe=False))
    add(project, [output("reasoning_breakdown", 4)])
    failures = Filter(outcome=("fail",))

    def files(source):
        return {format: exported(project, format, source) for format in NAMES}

    before = files(failures)
    assert all(before.values())
    assert snapshots.freeze(project, "failures", failures).records == 3
    card = exports.preview(project, "failures", "dpo").card.markdown()

    managing.edit(project, managing.named(project, "Rude"), name="Curt")
    for each in stored(project):
        review(project, each.key, "extrinsic_hallucination", bad_item=True)
    add(project, [output("other", n, "v3", column="new") for n in range(9)])
    exported(project, "jsonl", part=Part(Side.TEST, 0.9))
    time.sleep(2)  # A workbook is a ZIP, whose clock ticks every two seconds.
    assert files("failures") == before
    assert exports.preview(project, "failures", "dpo").card.markdown() == card
    assert not set(files(failures).values()) & set(before.values())


def test_a_dataset_cannot_be_deleted_from_under_a_snapshot(project):
    add(project, [output("other")], "held")
    add(project, [output("other", 2)], "free")
    snapshots.freeze(project, "kept", Filter(dataset=("held",)))
    catalogue.delete_dataset(project, "free")
    with pytest.raises(InputError, match="First delete “kept”"):
        catalogue.delete_dataset(project, "held")
    assert len(lines(project, "jsonl", "kept")) == 1
    snapshots.delete(project, "kept")
    catalogue.delete_dataset(project, "held")
    assert (snapshots.listing(project), stored(project)) == ([], [])


def test_a_snapshot_that_was_cut_short_leaves_nothing(sqlite_project):
    def cancel(share, message):
        raise CancelledError("Cancelled.")

    add(sqlite_project, [output("other")])
    with pytest.raises(CancelledError):
        snapshots.freeze(sqlite_project, "a", EVERYTHING, cancel)
    with pytest.raises(StorageError, match="was deleted"):
        snapshots.freeze(
            sqlite_project, "a", EVERYTHING, lambda *_: catalogue.delete_dataset(sqlite_project, "synthetic")
        )
    assert snapshots.listing(sqlite_project) == []


def test_names_and_roles_are_checked(sqlite_project):
    project = sqlite_project
    add(project, [output("other")])
    snapshots.freeze(project.acting_as("reviewer-a", Role.REVIEWER), "五月　版", EVERYTHING)
    for name, chosen in (("五月　版", EVERYTHING), (" ", EVERYTHING), ("a\0", EVERYTHING), ("b", Filter(task=("x",)))):
        with pytest.raises(InputError):
            snapshots.freeze(project, name, chosen)
    with pytest.raises(NotFoundError, match="Choose from: 五月"):
        exported(project, "csv", "June")
    with pytest.raises(NotAllowedError):
        snapshots.freeze(project.acting_as("viewer-a", Role.VIEWER), "c", EVERYTHING)
    with pytest.raises(NotAllowedError):
        snapshots.delete(project.acting_as("reviewer-a", Role.REVIEWER), "五月　版")
