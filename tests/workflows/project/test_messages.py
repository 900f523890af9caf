"""The messages of a project's own checks, and of its background jobs."""

import ast
from pathlib import Path
from threading import Event

import pytest

from llm_triage.core.errors import InputError, NotAllowedError, NotFoundError, StorageError
from llm_triage.core.language import ENGLISH
from llm_triage.core.message import FrontEnd, Message, wording
from llm_triage.core.translations import translations
from llm_triage.workflows.project import Role, catalogue, jobs, open_project
from llm_triage.workflows.project.catalogue import require_known

ROOT = Path(__file__).parents[3]
CALLS = [
    node
    for folder in ("cli", "dashboard", "workflows")
    for path in (ROOT / folder).rglob("*.py")
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
    if isinstance(node, ast.Call)
]
on_a_page = wording(FrontEnd.PAGE).say


def arguments_of(function):
    return [call.args for call in CALLS if ast.unparse(call.func).rpartition(".")[2] == function]


def entries(prefix):
    ids = (key.rpartition("\x04")[2] for key in translations(ENGLISH)._catalog if isinstance(key, str))
    return {each.removeprefix(prefix) for each in ids if each.startswith(prefix)}


def test_every_role_check_has_an_entry_that_names_the_role(sqlite_project):
    # Everyone is at least a viewer, so that check has nothing to say.
    checks = [(ast.unparse(role), action.value) for role, action in arguments_of("require")]
    checks = [(role, action) for role, action in checks if role != "Role.VIEWER"]
    assert {action for _, action in checks} == entries("not_allowed.") != set()
    for role, action in checks:
        needed, who = (Role.REVIEWER, "a reviewer") if role == "Role.REVIEWER" else (Role.ADMIN, "an admin")
        with pytest.raises(NotAllowedError, match=rf"^Only {who} can .+, and someone is a viewer\.$"):
            sqlite_project.acting_as("someone", Role.VIEWER).require(needed, action)


def test_every_kind_of_name_has_an_entry():
    assert {kind.value for kind, *_ in arguments_of("require_known")} == entries("no_such.") != set()


def test_a_name_that_looks_like_a_flag_is_shown_as_it_is():
    with pytest.raises(NotFoundError) as raised:
        catalogue.require_known("dataset", ["run (--slow)"], ["run (--fast)"])
    expected = "There is no dataset “run (--slow)”. Choose from: run (--fast)."
    assert str(raised.value) == on_a_page(raised.value) == expected


def test_only_a_terminal_is_told_the_flag(tmp_path):
    (path := tmp_path / "notes.txt").write_text("Some notes, and no database.")
    with pytest.raises(StorageError) as raised:
        open_project(path)
    assert str(raised.value) == f"{path} is not a database. Name another file with --db."
    assert on_a_page(raised.value) == f"{path} is not a database."


def test_a_job_keeps_its_messages(sqlite_project):
    title, step, problem = Message("probe.title"), Message("probe.counting"), Message("probe.no_address")
    go_on = Event()

    def work(progress):
        progress(0.5, step)
        go_on.wait()
        raise InputError(problem)

    job = jobs.start(sqlite_project, "slot", title, work)
    with pytest.raises(InputError) as raised:
        jobs.start(sqlite_project, "slot", title, work)
    go_on.set()
    job.wait()
    assert raised.value.args[0].values["title"] is title
    assert job.title is title and job.message is step and job.error is problem


@pytest.mark.parametrize(("asked", "offered"), [("latest", "nightly-199"), ("nigthly-042", "nightly-042")])
def test_of_many_choices_the_closest_or_the_last_are_named(asked, offered):
    with pytest.raises(NotFoundError, match=f"There are 200 to choose from, such as .*{offered}"):
        require_known("version", [asked], [f"nightly-{n:03}" for n in range(200)])
