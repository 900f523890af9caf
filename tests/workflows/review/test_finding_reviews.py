import json
from datetime import UTC, date, datetime

import pytest

from llm_triage.core.filter_text import filter_text
from llm_triage.core.filters import EVERYTHING, Filter, RecordOrder
from llm_triage.core.review import Review, Verdict
from llm_triage.core.taxonomy import Category
from llm_triage.db.review import reviews
from llm_triage.workflows.project import records
from llm_triage.workflows.report.reporting import report
from llm_triage.workflows.review import reviewing
from support.projects import add, output, review, run_cli, stored

NOTE = 'Says "100%" to the ÉCOLE\0 \\u0000'


@pytest.fixture
def reviewed(project):
    """Record 0 has only a review that was undone."""
    add(project, [output("other", number) for number in range(4)])
    every = stored(project)
    made = [(1, "b", 2, NOTE), (2, "b", 1, None), (2, "A", 4, None), (3, "b", 3, None)]
    with project.database.write() as connection:
        for place, name, day, note in made:
            when = datetime(2025, 1, day, 23, 59, tzinfo=UTC)
            reviews.append(
                connection, [(every[place].row, Review(name, Verdict(Category.OTHER, note=note), created_at=when))]
            )
    review(project, every[0].key, "other", "b", note="A slip")
    reviewing.undo(project, every[0].key, records.one(project, every[0].key).history[0].id)
    return project


def listed(project, chosen=EVERYTHING, order=RecordOrder.IMPORTED):
    return "".join(each.record.prompt_id for each in records.page(project, chosen, order=order).records)


def test_reviewer_and_days_are_about_one_review(reviewed):
    assert listed(reviewed, Filter(reviewed_by=("b",))) == "123"
    assert listed(reviewed, Filter(reviewed_since=date(2025, 1, 3))) == "23"
    assert listed(reviewed, Filter(reviewed_since=date(2025, 1, 3), reviewed_by=("b",))) == "3"
    assert listed(reviewed, Filter(reviewed_until=date(2025, 1, 2))) == "12"
    assert listed(reviewed, Filter(reviewed_since=date.min, reviewed_until=date.max)) == "123"


def test_records_are_ordered_by_the_filters_reviews(reviewed):
    assert [listed(reviewed, order=order) for order in RecordOrder] == ["0123", "2310", "1320", "2310"]
    assert listed(reviewed, Filter(reviewed_by=("b",)), RecordOrder.NEWEST_REVIEW) == "312"
    review(reviewed, stored(reviewed)[0].key, "other", "c")
    assert listed(reviewed, order=RecordOrder.REVIEWER) == "2310"


def test_search_reads_notes_and_nothing_else_of_a_review(reviewed):
    found = {text: listed(reviewed, Filter(search=text)) for text in (' says "100%" ', "école", "slip", "category")}
    assert list(found.values()) == ["1", "1", "", ""]


def test_commands_reports_and_data_cards_know_the_filters(reviewed, location, tmp_path):
    flags = "--reviewed-by", "b", "--reviewed-since", "2025-01-02", "--reviewed-until", "2025-01-02"
    rows = run_cli("export", *flags, cwd=tmp_path, database=location).stdout.splitlines()
    assert [json.loads(row)["id"] for row in rows] == ["v1-1"]
    chosen = Filter(reviewed_by=("b",), reviewed_since=date(2025, 1, 2), reviewed_until=date(2025, 1, 3))
    assert "2025-01-02" in filter_text(chosen)
    assert b"Reviewed until: 2025-01-03" in report(reviewed, chosen)
