import pytest

from llm_triage.core.actions import ActionStatus, Kind, Tracking
from llm_triage.core.errors import InputError, NotFoundError
from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.core.measures import BY_SUBTYPE
from llm_triage.core.modes import MarkSource
from llm_triage.core.tally import Totals
from llm_triage.core.taxonomy import Category
from llm_triage.db.analysis import actions, summary
from llm_triage.workflows.modes import managing, marking
from llm_triage.workflows.project.catalogue import checked_filter
from llm_triage.workflows.review import guidelines
from support.projects import add, assert_sums_are_true, output, review, stored


def records(project, count):
    add(project, [output("no_error", number) for number in range(count)])
    return stored(project)


def track(project, name, tracking):
    with project.database.write() as connection:
        actions.save(connection, Kind(Category.OTHER, name), tracking)


def tracked(project):
    with project.database.read() as connection:
        return actions.tracked(connection)


def test_a_rename_reaches_reviews_filters_sums_and_the_action(project):
    old = '敬語 "100%" \\'
    first, second = records(project, 2)
    mode = managing.add(project, old)
    review(project, first.key, "other", subtype=old)
    review(project, second.key, "other", note=old)
    track(project, old, tracking := Tracking("owner-a", ActionStatus.DONE, "Fix the prompt."))
    assert marking.standing_marks(project, mode) == {first.row: True}
    new = managing.edit(project, mode, name="Wrong honorifics")
    assert guidelines.own_subtypes(project) == {new.name: Category.OTHER}
    assert [each.label.subtype for each in stored(project, Filter(subtype=(new.name,)))] == ["Wrong honorifics"]
    assert stored(project)[1].label.verdict.note == old
    with project.database.read() as connection:
        counts = Totals(summary.tally(connection, EVERYTHING), "v1").counts(BY_SUBTYPE)
    assert counts == {("other", "Wrong honorifics"): 1, ("other", ""): 1}
    assert tracked(project) == {Kind(Category.OTHER, new.name): tracking}
    assert marking.standing_marks(project, mode) == {first.row: True}
    assert [each.key for each in stored(project, Filter(mode=(old,)))] == [first.key]
    with pytest.raises(NotFoundError, match="is now named “Wrong honorifics”"):
        managing.named_now(project, old)
    assert managing.named(project, old) == new


@pytest.mark.parametrize("name", ["", "x" * 61, "wrong_number", "wrong  NUMBER", "other", "rude", "Ｒｕｄｅ", "(none)"])
def test_a_mode_needs_a_name_of_its_own(sqlite_project, name):
    managing.add(sqlite_project, "Rude")
    with pytest.raises(InputError):
        managing.add(sqlite_project, name, category=Category.REASONING)


def test_a_mode_is_a_failure_and_an_unknown_name_is_refused_with_the_known_ones(sqlite_project):
    with pytest.raises(InputError, match="not a failure"):
        managing.add(sqlite_project, "Mine", category=Category.NO_ERROR)
    mode = managing.add(sqlite_project, "Rude")
    assert managing.named(sqlite_project, " ＲＵＤＥ") == mode
    assert managing.edit(sqlite_project, mode, name="RUDE").name == "RUDE"
    with pytest.raises(NotFoundError, match="The modes are: RUDE"):
        managing.named(sqlite_project, "wrong_number")


def test_a_merged_mode_is_present_where_either_was_and_keeps_both_actions(project):
    a, b, c, d = records(project, 4)
    rude, curt = managing.add(project, "Rude"), managing.add(project, "Curt", "Too short to be polite.")
    marking.mark(project, rude, {a.key: True, b.key: False, c.key: False}, MarkSource.CARD)
    marking.mark(project.acting_as("reviewer-b"), curt, {a.key: False, b.key: True}, MarkSource.CARD)
    review(project, d.key, "other", subtype="Curt")
    review(project, d.key, "other", "reviewer-b", subtype="Rude")
    track(project, "Rude", Tracking("owner-a", note="One."))
    track(project, "Curt", Tracking("owner-b", ActionStatus.IN_PROGRESS, "Two."))
    merged = managing.merge(project, curt, rude)
    assert managing.listing(project) == [merged]
    assert merged.definition == curt.definition
    assert marking.standing_marks(project, merged) == {a.row: True, b.row: True, c.row: False, d.row: True}
    assert [each.key for each in stored(project, Filter(subtype=("Rude",)))] == [d.key]
    joined = Tracking("owner-a, owner-b", ActionStatus.IN_PROGRESS, "One.\nTwo.")
    assert tracked(project) == {Kind(Category.OTHER, "Rude"): joined}
    assert_sums_are_true(project)


def test_a_moved_mode_takes_its_action_along(sqlite_project):
    mode = managing.add(sqlite_project, "Rude")
    track(sqlite_project, "Rude", tracking := Tracking("owner-a"))
    managing.edit(sqlite_project, mode, category=Category.FORMATTING)
    assert tracked(sqlite_project) == {Kind(Category.FORMATTING, "Rude"): tracking}


def test_a_deleted_mode_leaves_verdicts_their_category(project):
    first, second = records(project, 2)
    mode = managing.add(project, "Rude")
    review(project, first.key, "other", subtype="Rude", note="Kept.")
    marking.mark(project, mode, {second.key: True}, MarkSource.CARD)
    managing.delete(project, mode)
    label = stored(project)[0].label
    assert (label.category, label.subtype, label.verdict.note) == (Category.OTHER, None, "Kept.")
    assert marking.standing_marks(project, managing.add(project, "Rude")) == {}
    assert_sums_are_true(project)
    with pytest.raises(NotFoundError, match="deleted"):
        marking.mark(project, mode, {second.key: True}, MarkSource.CARD)


def test_a_former_name_is_refused_as_a_subtype_filter(sqlite_project):
    managing.edit(sqlite_project, managing.add(sqlite_project, "Curt"), name="Rude")
    assert checked_filter(sqlite_project, Filter(subtype=("Rude", "truncated"))).subtype == ("Rude", "truncated")
    with pytest.raises(NotFoundError, match="Rude"):
        checked_filter(sqlite_project, Filter(subtype=("Curt",)))
