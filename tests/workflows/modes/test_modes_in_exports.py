import io
import json

import pytest

from llm_triage.core.filters import EVERYTHING
from llm_triage.core.modes import MarkSource
from llm_triage.core.taxonomy import Category
from llm_triage.formats.export_table import metadata_of
from llm_triage.workflows.exporting import exports, snapshots
from llm_triage.workflows.importing.sources import Source
from llm_triage.workflows.importing.storing import import_files
from llm_triage.workflows.modes import managing, marking
from llm_triage.workflows.project import open_project
from support.projects import add, output, review, stored


def exported(project, source=EVERYTHING):
    exports.export(project, source, "jsonl", out := io.BytesIO())
    return [json.loads(line) for line in out.getvalue().splitlines()]


@pytest.fixture
def marked(sqlite_project):
    project = sqlite_project
    add(project, [output("no_error", number, modes="mine", marks=number) for number in range(4)])
    a, b, c, _ = stored(project)
    rude = managing.add(project, "=Rude, 失礼", "It insults the user.")
    vague = managing.add(project, "Vague", "It says nothing.", Category.REASONING)
    marking.mark(project.acting_as("reviewer-a"), rude, {a.key: True, b.key: True}, MarkSource.CARD)
    marking.mark(project.acting_as("reviewer-b"), rude, {a.key: False, b.key: False}, MarkSource.SEARCH)
    marking.mark(project, rude, {a.key: True}, MarkSource.PAGE, decision=True)
    for each in (a, c):
        review(project, each.key, "reasoning_breakdown", subtype=vague.name)
    return project


@pytest.mark.parametrize("format", ["jsonl", "csv", "xlsx", "parquet"])
def test_an_export_read_back_has_the_same_keys_modes_and_marks(marked, format, tmp_path):
    def essentials(project):
        return [
            (
                row["key"],
                row["metadata"],
                row["subtype"],
                row["modes"],
                [each | {"source": ""} for each in row["mode_marks"]],
            )
            for row in exported(project)
        ]

    assert [row["modes"] for row in exported(marked)] == [["=Rude, 失礼", "Vague"], [], ["Vague"], []]
    exports.export(marked, EVERYTHING, format, path := tmp_path / f"out.{format}")
    other = open_project(tmp_path / "other.db")
    (first,) = import_files(other, [Source(path, path.name, "synthetic")])
    assert "mark.modes_changed" not in [each.id for each in first.details]
    revision = other.revision()
    import_files(other, [Source(path, path.name, "synthetic")])
    assert other.revision() == revision
    assert essentials(other) == essentials(marked)
    other.database.close()


def test_a_column_named_modes_in_an_export_of_the_first_release_is_metadata():
    assert metadata_of({"key": "k", "modes": "chat"}) == {"modes": "chat"}


def test_a_snapshot_keeps_the_modes_of_its_moment(marked):
    snapshots.freeze(marked, "then", EVERYTHING)
    before = exported(marked)
    managing.delete(marked, managing.named(marked, "vague"))
    assert exported(marked, "then") == before != exported(marked)
