"""PostgreSQL's locale, and the size of its index entries."""

import random
from contextlib import closing

import pytest

from llm_triage.core.actions import ActionStatus, Kind, Tracking
from llm_triage.core.errors import TriageError
from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.core.taxonomy import Category
from llm_triage.workflows.accounts import managing
from llm_triage.workflows.analysis import actions
from llm_triage.workflows.exporting import snapshots
from llm_triage.workflows.modes.managing import add as add_mode
from llm_triage.workflows.project import Role, catalogue, open_project
from llm_triage.workflows.review import cards, queues
from support.projects import add, assert_sums_are_true, output, postgres_database, review, stored
from support.reviewers import Reviewer

TEXTS = {"Q-1": "À L'ÉCOLE", "É-2": "ΟΔΟΣ и ШКОЛА", "q-3": "Große Straße", "q-4": "ＡＢＣ 100% é\0É", "Q-10": "ecole"}
FOUND = {
    "école": ["Q-1"],
    "  l'École\n": ["Q-1"],
    "ECOLE": ["Q-10"],
    "οδος": ["É-2"],
    "школа": ["É-2"],
    "GROẞE STRASSE": ["q-3"],
    "ａｂｃ 100%": ["q-4"],
    "É\0é": ["q-4"],
    "é%e": [],
    " q-1 ": ["Q-1"],
    "Q-3": ["q-3"],
    "é-2": ["É-2"],
    "  ": list(TEXTS),
}


@pytest.fixture
def in_c_locale():
    with postgres_database("TEMPLATE template0 ENCODING 'UTF8' LOCALE 'C'") as url:
        project = open_project(url).acting_as("admin")
        with closing(project.database):
            yield project


@pytest.mark.parametrize("fixture", ["sqlite_project", pytest.param("in_c_locale", id="postgres")])
def test_search_ignores_case_and_outer_spaces(request, fixture):
    project = request.getfixturevalue(fixture)
    add(project, [{"id": id_, "generation": text} for id_, text in TEXTS.items()])
    assert {text: [each.record.id for each in stored(project, Filter(search=text))] for text in FOUND} == FOUND
    first = stored(project)[0]
    assert stored(project, Filter(search=f" {first.key.upper()} ")) == [first]


NAMING = {
    "model version": lambda p, name: add(p, [output("other", version=name)], "named"),
    "subtype": lambda p, name: actions.track(p, Kind(Category.OTHER, name), Tracking("", ActionStatus.IN_PROGRESS)),
}
WITH_OWN_LIMIT = (
    queues.create,
    lambda p, name: review(p, stored(p)[0].key, "other", subtype=name),
    lambda p, name: snapshots.freeze(p, name, EVERYTHING),
    lambda p, name: managing.add(p, name, Role.ADMIN, "a synthetic password"),
    lambda p, name: add_mode(p, name),
)


def incompressible(length):
    return "".join(map(chr, random.Random(0).choices(range(0x20000, 0x2A000), k=length)))


@pytest.mark.parametrize("length", [1000, 5000])  # PostgreSQL has one error up to 8,191 bytes, and another beyond.
def test_a_name_too_long_for_a_postgres_index(in_c_locale, length):
    project, name = in_c_locale, incompressible(length)
    add(project, [output("other")])
    before = stored(project)
    for kind, use in NAMING.items():
        with pytest.raises(TriageError, match=f"{kind}.* is too long for PostgreSQL. .* at most 300 characters"):
            use(project, name)
    for use in WITH_OWN_LIMIT:
        with pytest.raises(TriageError, match=r"\d+ (printable )?characters"):
            use(project, name)
    reviewer = Reviewer(project, name)
    reply = cards.answer(reviewer.project, reviewer.stream, cards.CardRequest(tab="tab", want=1))
    assert "reviewer is too long for PostgreSQL" in reply.problem
    assert stored(project) == before and catalogue.catalogue(project).versions == ["v1"]
    assert_sums_are_true(project)


def test_postgres_takes_names_of_the_length_that_the_error_advises(in_c_locale):
    name = incompressible(300)
    for use in NAMING.values():
        use(in_c_locale, name)
    review(in_c_locale, stored(in_c_locale)[0].key, "other", subtype=name)
    assert stored(in_c_locale)[0].label.subtype == name
