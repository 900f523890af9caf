import re
from io import BytesIO

from llm_triage.core.batches import BATCH_BYTES
from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.core.language import reading_in
from llm_triage.core.message import Message
from llm_triage.db.project import records
from llm_triage.workflows.exporting import exports, snapshots
from llm_triage.workflows.exporting.data_card import LabelOrigin
from llm_triage.workflows.exporting.examples import Reason
from support.projects import add, output
from support.sets import add_reviewed


def test_a_training_set_is_sized_by_the_reviewed_records_of_any_label(sqlite_project, monkeypatch):
    monkeypatch.setattr(exports, "AT_ONCE", 2)
    add_reviewed(sqlite_project, "no_error", output("no_error", 0), output("no_error", 1))
    add(sqlite_project, [output("other", number, "v2") for number in range(3)])
    failures = Filter(category=("other",))
    table, training = (exports.size_of(sqlite_project, failures, for_training=each) for each in (False, True))
    assert (table, table.needs_background) == ((3, 3), True)
    assert (training, training.needs_background) == ((3, 2), False)


def test_a_snapshot_is_sized_by_its_records_and_a_new_one_of_its_name_is_a_new_revision(sqlite_project):
    add(sqlite_project, [output("other", 0), output("other", 0, "v2")])
    snapshots.freeze(sqlite_project, "first", EVERYTHING)
    assert exports.size_of(sqlite_project, "first", for_training=True) == (2, 2)
    before = sqlite_project.revision()
    snapshots.delete(sqlite_project, "first")
    snapshots.freeze(sqlite_project, "first", Filter(model_version=("v2",)))
    assert exports.size_of(sqlite_project, "first", for_training=False) == (1, 1)
    assert sqlite_project.revision() != before


def test_every_reason_and_origin_has_words():
    said = [*(each.message for each in Reason), *(Message(f"label_origin.{each}") for each in LabelOrigin)]
    assert [each for each in said if each == each.id] == []


def test_the_card_follows_the_language(sqlite_project):
    add(sqlite_project, [output("other", 0)])
    card = exports.preview(sqlite_project, EVERYTHING, "csv").card
    with reading_in("ja"):
        text = card.markdown()
    assert text.startswith("# データカード") and set(re.findall("[A-Za-z]{2,}", text)) == {"csv", "synthetic"}


def test_long_records_are_read_a_few_at_a_time_and_all_exported(project, monkeypatch):
    long = "Long. " * (BATCH_BYTES // 15)
    add(project, [output("no_error", n, metadata={f"column_{n}": long}) for n in range(5)])
    read, where, out = [], records.where, BytesIO()
    monkeypatch.setattr(records, "where", lambda *args, **more: read.append(where(*args, **more)) or read[-1])
    exports.export(project, EVERYTHING, "csv", out)
    assert list(map(len, read)) == [2, 2, 1]
    assert re.findall(rb"column_(\d)", out.getvalue()) == [b"0", b"1", b"2", b"3", b"4"]
    assert out.getvalue().count(long.encode()) == 5
