"""A second command runs at a chosen moment of the first."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from llm_triage.classifier import plugins
from llm_triage.core.errors import CancelledError, InputError, StorageError
from llm_triage.core.filters import Filter
from llm_triage.core.review import Status, Verdict
from llm_triage.core.scores import ScoreRule
from llm_triage.core.taxonomy import Category
from llm_triage.db import database
from llm_triage.db.analysis import summary
from llm_triage.db.importing import imports
from llm_triage.db.review import reviews
from llm_triage.db.tables import project as tables
from llm_triage.db.tables.base import now
from llm_triage.workflows.importing import staging
from llm_triage.workflows.importing.sources import Source
from llm_triage.workflows.importing.storing import import_files
from llm_triage.workflows.labelling import learning, prelabelling, score_rule, switches
from llm_triage.workflows.project import catalogue, open_project
from llm_triage.workflows.review import review_files, reviewing
from support.house_habits import brush_offs
from support.projects import add, assert_sums_are_true, output, review, stored, write_jsonl

ROWS = [output("other", number) for number in range(prelabelling.BATCH + 50)]
PLUGIN = """
from llm_triage import Assessment, Category, Finding

class Strict:
    def assess(self, records, so_far):
        return [Assessment([Finding(Category.OTHER, "Too plain.")]) for _ in records]
"""


def once(action):
    """A progress callback that runs `action` the first time that it is called."""
    waiting = [action]
    return lambda *_: waiting and waiting.pop()()


def before_first(monkeypatch, owner, name, action):
    real, hook = getattr(owner, name), once(action)

    def hooked(*arguments, **options):
        hook()
        return real(*arguments, **options)

    monkeypatch.setattr(owner, name, hooked)


def sources(tmp_path, names):
    return [Source(write_jsonl(tmp_path / f"{name}.jsonl", ROWS[:3]), f"{name}.jsonl") for name in names]


def test_two_imports_of_the_same_files_in_opposite_order(project, tmp_path):
    a, b = sources(tmp_path, "ab")
    second_is_under_way, futures = threading.Event(), []

    def start_second():
        futures.append(pool.submit(import_files, project, [b, a], progress=lambda *_: second_is_under_way.set()))
        assert second_is_under_way.wait(60)

    def first_progress(_, message, start=once(start_second)):  # noqa: B008
        if message.id == "import.waiting":
            raise CancelledError("Each import waits for the other.")
        start()

    with ThreadPoolExecutor() as pool:
        first = import_files(project, [a, b], progress=first_progress)
    assert [(each.added, each.already_there) for each in first + futures[0].result()] == [(3, 0)] * 2 + [(0, 3)] * 2
    assert_sums_are_true(project)


def test_a_file_that_waits_for_its_turn_is_not_taken_for_a_dead_import(project, tmp_path, monkeypatch):
    def import_from_another_process():
        with project.database.write() as connection:
            silent = tables.imports.update().where(tables.imports.c.dataset == "b.jsonl")
            connection.execute(silent.values(heartbeat=now() - timedelta(hours=1)))
        monkeypatch.setattr(staging, "_this_process", lambda: "elsewhere:1")
        add(project, ROWS[:1])

    results = import_files(project, sources(tmp_path, "ab"), progress=once(import_from_another_process))
    assert [each.added for each in results] == [3, 3]


@pytest.mark.parametrize("step", ["prepare", "publish"])
def test_deleting_a_dataset_while_a_longer_copy_imports(project, monkeypatch, step):
    add(project, ROWS[:50])
    before_first(monkeypatch, imports.Writer, step, lambda: delete(project))
    with pytest.raises(StorageError, match="“synthetic” was deleted or changed while"):
        add(project, ROWS)
    assert stored(project) == []
    assert add(project, ROWS).added == len(ROWS)
    assert_sums_are_true(project)


def test_a_longer_copy_imports_while_its_dataset_is_being_deleted(project, monkeypatch):
    add(project, ROWS[:50])
    before_first(monkeypatch, summary, "restructuring", lambda: add(project, ROWS))
    with pytest.raises(StorageError, match="nothing was deleted"):
        delete(project)
    assert len(stored(project)) == len(ROWS)
    assert_sums_are_true(project)


def delete(project):
    catalogue.delete_dataset(project, "synthetic")


@pytest.fixture
def strict_plugin(tmp_path, monkeypatch):
    info = tmp_path / "site" / "strict-1.dist-info"
    info.mkdir(parents=True)
    (info.parent / "strict_labeller.py").write_text(PLUGIN)
    (info / "METADATA").write_text("Name: strict\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[llm_triage.labellers]\nstrict = strict_labeller:Strict\n")
    monkeypatch.syspath_prepend(info.parent)
    yield
    plugins._loaded.cache_clear()


SWITCHES = {
    "model": (learning.learn, learning.switch_off),
    "plug-in": (lambda p: switches.switch(p, "strict", True), lambda p: switches.switch(p, "strict", False)),
    "score": (lambda p: score_rule.set_rule(p, ScoreRule("score", 0.5)), score_rule.switch_off),
}
REPLIES = [({**row, "score": float(not habit)}, habit) for row, habit in brush_offs(prelabelling.BATCH + 150)]
LATER = Filter(dataset=("later",))


@pytest.mark.usefixtures("strict_plugin")
@pytest.mark.parametrize("during", ["import", "relabel"])
@pytest.mark.parametrize("on", [True, False], ids=["on", "off"])
@pytest.mark.parametrize("labeller", SWITCHES)
def test_switching_a_labeller(project, labeller, on, during):
    add(project, [row for row, _ in REPLIES[:100]])
    verdicts = [Verdict(Category.OTHER if habit else Category.NO_ERROR) for _, habit in REPLIES]
    reviewing.submit(project, [reviewing.Submission(s.key, v) for s, v in zip(stored(project), verdicts, strict=False)])
    switch_on, switch_off = SWITCHES[labeller]
    if not on:
        switch_on(project)
    meanwhile, later = once(lambda: (switch_on if on else switch_off)(project)), [row for row, _ in REPLIES[100:]]
    if during == "import":
        add(project, later, "later", progress=meanwhile)
    else:
        add(project, later, "later")
        prelabelling.relabel(project, progress=meanwhile)
    labels = [each.pre_label for each in stored(project, LATER)]
    assert any(each.category is Category.OTHER for each in labels[-50:]) == on
    assert_sums_are_true(project)
    prelabelling.relabel(project, LATER)
    assert [each.pre_label for each in stored(project, LATER)] == labels


@pytest.fixture
def impatient(project, location, monkeypatch):
    """Another user of the project, whose writes fail if they have to wait."""
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0.05)
    other = open_project(location).acting_as("admin")
    yield other
    other.database.close()


def import_verdicts(project, tmp_path, keys, **last):
    rows = [{"key": key, "reviewer": "reviewer-b", "category": "no_error"} for key in keys]
    rows[-1].update(last)
    return review_files.import_reviews(project, write_jsonl(tmp_path / "reviews.jsonl", rows), "reviews.jsonl")


def test_people_review_while_a_file_of_reviews_is_checked(project, impatient, tmp_path, monkeypatch):
    add(project, ROWS)
    keys = [each.key for each in stored(project)]

    def others_review():
        review(impatient, keys[0], "other")
        review(impatient, keys[1], "no_error", "reviewer-b")

    before_first(monkeypatch, review_files, "make_review", others_review)
    assert import_verdicts(project, tmp_path, keys) == "Imported 249 reviews (1 already there)."
    assert [len(each.history) for each in stored(project)] == [2] + [1] * 249
    assert [each.key for each in stored(project, Filter(status=(Status.DISPUTED,)))] == keys[:1]
    assert len(stored(project, Filter(category=(Category.NO_ERROR,)))) == 249
    assert_sums_are_true(project)


@pytest.mark.parametrize("most_redone", [500, 0])
def test_a_relabel_while_a_file_of_reviews_is_checked(project, impatient, tmp_path, monkeypatch, most_redone):
    monkeypatch.setattr(reviews, "_MOST_REDONE", most_redone, raising=False)
    add(project, [output("no_error", number, passed=None, score=0.1) for number in range(3)])
    keys = [each.key for each in stored(project)]
    review(project, keys[0], "formatting_violation")
    before_first(monkeypatch, review_files, "make_review", lambda: SWITCHES["score"][0](impatient))
    assert import_verdicts(project, tmp_path, keys) == "Imported 3 reviews."
    assert [each.key for each in stored(project, Filter(category=(Category.OTHER,)))] == keys[:1]  # Disputed.
    assert_sums_are_true(project)


def test_a_sibling_is_reviewed_while_a_file_of_reviews_is_checked(project, impatient, tmp_path, monkeypatch):
    add(project, [output("other", number, version) for version in ("v1", "v2") for number in range(2)])
    keys = [each.key for each in stored(project)]
    before_first(monkeypatch, review_files, "make_review", lambda: review(impatient, keys[2], "other", bad_item=True))
    assert import_verdicts(project, tmp_path, keys[:2]) == "Imported 2 reviews."
    assert_sums_are_true(project)


def test_deleting_a_dataset_while_a_file_of_reviews_is_checked(project, impatient, tmp_path, monkeypatch):
    add(project, ROWS[:2], "kept")
    add(project, ROWS[2:4])
    before_first(monkeypatch, review_files, "make_review", lambda: delete(impatient))
    with pytest.raises(InputError, match=r"no longer in the project\. No review was saved"):
        import_verdicts(project, tmp_path, [each.key for each in stored(project)])
    assert [each.history for each in stored(project)] == [(), ()]


def test_a_large_file_of_reviews_is_saved_whole_or_not_at_all(project, tmp_path, monkeypatch):
    def fail(*_):
        raise StorageError("The disk is full.")

    add(project, [output("other", number) for number in range(600)])
    before = stored(project)
    keys = [each.key for each in before]
    with pytest.raises(InputError, match="No review was saved"):
        import_verdicts(project, tmp_path, keys, category="reasoning_breakdown", subtype="invalid_json")
    monkeypatch.setattr(summary, "_store", fail)
    with pytest.raises(StorageError):
        import_verdicts(project, tmp_path, keys)
    assert stored(project) == before
