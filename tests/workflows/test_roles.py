"""What each role is refused, by the workflows themselves."""

import ast
from pathlib import Path

import pytest

from llm_triage.core.errors import NotAllowedError
from llm_triage.core.filters import EVERYTHING
from llm_triage.core.modes import MarkSource, Mode
from llm_triage.core.review import Verdict
from llm_triage.core.taxonomy import Category
from llm_triage.workflows.accounts import managing, preferences
from llm_triage.workflows.analysis import audit_samples
from llm_triage.workflows.endpoints import judge_detector, judge_settings, judge_suggestions, judging, probing
from llm_triage.workflows.endpoints.endpoint_settings import Endpoint, Use
from llm_triage.workflows.labelling import prelabelling
from llm_triage.workflows.modes import detecting, marking, suggesting
from llm_triage.workflows.modes import managing as modes
from llm_triage.workflows.project import Role, catalogue, open_project
from llm_triage.workflows.report import pins
from llm_triage.workflows.review import agreement, dealing, guidelines, queues, review_files, reviewing
from support.projects import add, output, review, stored

VERDICT = Verdict(Category.OTHER)
MODE = Mode(1, "Rude", "", Category.OTHER)
FOR_REVIEWERS = {
    "review": lambda project, key: reviewing.review(project, key, VERDICT),
    "reserve records": lambda project, key: dealing.deal(project, dealing.Stream(), "tab", [], 1),
    "confirm in bulk": lambda project, key: reviewing.bulk_confirm(project, EVERYTHING),
    "undo a bulk confirmation": lambda project, key: reviewing.undo_bulk(project, "batch"),
    "make a queue": lambda project, key: queues.create_from_keys(project, "new", [key]),
    "add a mode": lambda project, key: modes.add(project, "Evasive"),
    "mark": lambda project, key: marking.mark(project, MODE, {key: True}, MarkSource.PAGE),
    "suggest modes": lambda project, key: suggesting.by_wording(project),
    "pin": lambda project, key: pins.set_pinned(project, key, True),
    "reorder versions": lambda project, key: catalogue.set_version_order(project, ["v1"]),
}
FOR_ADMINS = {
    "decide": lambda project, key: agreement.decide(project, key, VERDICT),
    "undo another's review": lambda project, key: reviewing.undo(project, key, stored(project)[0].history[0].id),
    "delete another's queue": lambda project, key: queues.delete(project, "theirs"),
    "import": lambda project, key: add(project, [output("other", "new")]),
    "import reviews": lambda project, key: review_files.import_reviews(project, None, "reviews.csv"),
    "relabel": lambda project, key: prelabelling.relabel(project),
    "delete a dataset": lambda project, key: catalogue.delete_dataset(project, "synthetic"),
    "set a base model": lambda project, key: catalogue.set_base_model(project, "v1", None),
    "draw an audit": lambda project, key: audit_samples.draw(project, 1),
    "write guidelines": lambda project, key: guidelines.write(project, {None: "Text."}),
    "edit a mode": lambda project, key: modes.edit(project, MODE, name="Curt"),
    "merge modes": lambda project, key: modes.merge(project, MODE, MODE),
    "delete a mode": lambda project, key: modes.delete(project, MODE),
    "decide a mark": lambda project, key: marking.mark(project, MODE, {key: True}, MarkSource.PAGE, decision=True),
    "set an endpoint": lambda project, key: judge_settings.set_endpoint(
        project, Endpoint(Use.JUDGE, "http://judge.invalid/v1", "model")
    ),
    "set the rubric": lambda project, key: judge_settings.set_rubric(project, ("Be brief.",)),
    "run the judge": lambda project, key: judging.run(project, None),
    "run a detector": lambda project, key: detecting.detect(project, None, None),
    "detect with the judge": lambda project, key: judge_detector.run(project, None),
    "suggest with the judge": lambda project, key: judge_suggestions.by_judge(project, None),
    "run a probe": lambda project, key: probing.run(project, None),
    "take another name": lambda project, key: preferences.set_local_name(project, "admin"),
    "list accounts": lambda project, key: managing.listing(project),
    "add an account": lambda project, key: managing.add(project, "new", Role.ADMIN, "a long password"),
    "change a role": lambda project, key: managing.set_role(project, "someone", Role.ADMIN),
    "set a password": lambda project, key: managing.set_password(project, "admin", "a long password"),
    "revoke": lambda project, key: managing.revoke(project, "admin"),
}
# Modules that write for someone who is not signed in yet, or only as a step of a workflow that has checked.
UNCHECKED = {"publishing", "signing_in", "staging"}


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    project = open_project(tmp_path_factory.mktemp("roles") / "triage.db").acting_as("admin")
    add(project, [output("other", number) for number in range(2)])
    key = stored(project)[0].key
    review(project, key, "other")
    modes.add(project, MODE.name)
    queues.create(project, "theirs")
    yield project, key
    project.database.close()


@pytest.mark.parametrize(
    ("role", "action"),
    [*((Role.VIEWER, each) for each in FOR_REVIEWERS | FOR_ADMINS), *((Role.REVIEWER, each) for each in FOR_ADMINS)],
)
def test_a_role_is_refused_and_nothing_changes(team, role, action):
    project, key = team
    before = project.revision()
    with pytest.raises(NotAllowedError, match=f"someone is a {role}"):
        (FOR_REVIEWERS | FOR_ADMINS)[action](project.acting_as("someone", role), key)
    assert project.revision() == before


@pytest.mark.parametrize("action", FOR_REVIEWERS)
def test_a_reviewer_may_do_the_rest(team, action):
    project, key = team
    try:
        FOR_REVIEWERS[action](project.acting_as("someone", Role.REVIEWER), key)
    except NotAllowedError as error:
        pytest.fail(str(error))


def test_every_public_workflow_that_writes_asks_for_a_role():
    writers = {
        f"{path.parent.name}.{path.stem}.{node.name}": ast.unparse(node)
        for path in (Path(__file__).parents[2] / "workflows").rglob("*.py")
        for node in ast.parse(path.read_text(encoding="utf-8")).body
        if isinstance(node, ast.FunctionDef) and not node.name.startswith("_") and path.stem not in UNCHECKED
        if ".database.write(" in ast.unparse(node)
    }
    assert "accounts.managing.add" in writers
    assert [name for name, source in writers.items() if ".require(Role." not in source] == []
