"""What each release promised: its database still opens whole, and a program written against it still works.

`PYTHONPATH=tests python tests/releases/test_releases.py` records the current release. Never edit an earlier one.
"""

import gzip
import json
import os
import sqlite3
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

import llm_triage
from llm_triage.core.filters import EVERYTHING
from llm_triage.core.ordering import natural_key
from llm_triage.dashboard.app import VIEWS
from llm_triage.db import schema
from llm_triage.db.database import Database
from llm_triage.workflows.analysis.stats import stats
from llm_triage.workflows.endpoints import judging
from llm_triage.workflows.modes import managing
from llm_triage.workflows.project import backups, open_project
from support import busy_project, promises, release_project
from support.commands import flags_by_command, invoke
from support.projects import add, assert_sums_are_true, contents, output, review, stored
from support.schemas import schema_of, schema_of_new_project

HERE = Path(__file__).parent
RELEASES = sorted((each.parent.name for each in HERE.glob("*/project.db.gz")), key=natural_key)
SAME_VALUES = (
    "export",
    "export --snapshot first",
    "export --snapshot first --format dpo",
    "export --snapshot second",
    "export --snapshot second --format openai",
    "export --mode Brush-off",
    "export --detected Shelved",
)
SAME_KEYS = (
    "stats --json",
    "compare v1 v2 --json",
    "compare chat-1 chat-2 --score score --json",
    "attribute --json",
    "agreement --json",
    "scorecard --json",
    "mode list --json",
    "mode find Brush-off --dataset later --limit 1",
    "mode detect Brush-off --json",
    "mode suggest --offline --json",
    "learn --json",
)
RENAMED_COLUMNS = {("labels", "cluster"): "prompt_hash"}
# What the first release recorded no value for. Later releases leave nothing out.
UNFILLED = {
    "0.1.0": [
        "accounts.signed_in_at",
        "labels.cause",
        "labels.prompt_type",
        "queues.beside_version",
        "reservations.wanted_by",
        "reviews.batch",
        "reviews.client",
        "reviews.queue_id",
        "reviews.seconds",
        "reviews.sequence",
        "sign_in_failures",
        "sign_ins",
    ]
}


def printed(command, location):
    text = invoke([*command.split(), "--db", str(location)])
    return [json.loads(each) for each in ([text] if text.startswith(("{\n", "[")) else text.splitlines())]


def key_paths(value, path=""):
    if isinstance(value, dict):
        return {path}.union(*(key_paths(each, f"{path}.{key}") for key, each in value.items()))
    return {path}.union(*(key_paths(each, path) for each in value)) if isinstance(value, list) else {path}


def surface(location, commands):
    return sorted(
        [
            *(f"{name} {flag}" for name, flags in flags_by_command().items() for flag in flags),
            *(f"{command}: {path}" for command in commands for path in key_paths(printed(command, location)) if path),
            *(f"llm_triage.{name}" for name in llm_triage.__all__),
            *(f"/{view.module}" for view in VIEWS),
        ]
    )


def narrowed(now, then):
    """`now` without the keys that were added since."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: narrowed(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(narrowed, now, then))
    return now


def read(release, name):
    return gzip.decompress((HERE / release / f"{name}.gz").read_bytes())


@pytest.fixture(params=RELEASES)
def release(request, tmp_path):
    (tmp_path / "old.db").write_bytes(read(request.param, "project.db"))
    return request.param


@pytest.fixture
def in_old_format(release, tmp_path, location, monkeypatch):
    """Every row of the release's database, after copying it to `location` with no upgrade."""
    monkeypatch.chdir(tmp_path)  # Upgrading PostgreSQL leaves its backup here.
    with closing(Database(tmp_path / "old.db")) as old:
        backups.copy_to(old, location)
    rows, original = contents(location), contents(tmp_path / "old.db")
    assert rows["alembic_version"] == original["alembic_version"]
    assert {table: len(each) for table, each in rows.items()} == {table: len(each) for table, each in original.items()}
    return rows


def assert_format_is_current(project, _):
    with project.database.read() as connection:
        assert schema.format_of(connection, project.database.name) == schema.FORMAT


def assert_judgements_are_kept(project, rows):
    shown = {
        (each.row, finding.rule, finding.reason) for each in stored(project) for finding in each.pre_label.findings
    }
    for row in rows:
        findings = json.loads(row["findings"])
        assert findings and {(row["record"], each["rule"], each["reason"]) for each in findings} <= shown
    assert judging.forget(project, EVERYTHING) == len({row["record"] for row in rows}) > 0


def assert_sums_are_recounted(project, rows):
    assert_sums_are_true(project)
    then = {row["model_version"]: row["total"] for row in rows if row["measure"] == "failure|y"}
    versions = stats(project)
    assert then and {each.model_version: sum(each.causes.values()) for each in versions if each.causes} == then


def assert_subtypes_are_modes(project, rows):
    assert rows and [{"name": mode.name, "category": mode.category} for mode in managing.listing(project)] == rows


# The tables that a migration may rewrite or replace, each with the check that its old rows still have their effect.
REWRITTEN = {
    "alembic_version": assert_format_is_current,
    "judgements": assert_judgements_are_kept,
    "own_subtypes": assert_subtypes_are_modes,
    "sums": assert_sums_are_recounted,
}


def test_its_database_is_upgraded_in_place_and_keeps_every_row(in_old_format, location):
    project = open_project(location)
    with closing(project.database):
        assert schema_of(location) == schema_of_new_project(like=location)
        upgraded = contents(location)
        # The check of judgements forgets them, which changes the sums.
        for table, rows in sorted(in_old_format.items(), key=lambda item: item[0] == "judgements"):
            if table in REWRITTEN:
                REWRITTEN[table](project, [dict(row) for row in rows])
                continue
            then = [{RENAMED_COLUMNS.get((table, column), column): value for column, value in row} for row in rows]
            assert len(upgraded[table]) == len(then), table
            now = [narrowed(dict(row), then[0]) for row in upgraded[table]]
            assert sorted(now, key=repr) == sorted(then, key=repr), table


@pytest.mark.parametrize("how", ["in place", "by backup"])
def test_its_database_opens_whole_and_work_goes_on(release, tmp_path, location, how, request):
    if how == "in place":
        request.getfixturevalue("in_old_format")
    else:
        invoke(["backup", location, "--db", str(tmp_path / "old.db")])
    for command, then in json.loads(read(release, "exports.json")).items():
        assert narrowed(printed(command, location), then) == then
    project = open_project(location)
    with closing(project.database):
        assert_sums_are_true(project)
        assert add(project, busy_project.outputs("v1"), "v1.jsonl").added == 0
        add(project, [output("no_error", 9, "v3", passed=None, generation="Take this to the service desk.")], "new")
        assert stored(project)[-1].pre_label.findings[0].rule == "learned"
        review(project, stored(project)[-1].key, "other", subtype="Brush-off")
        assert_sums_are_true(project)


def test_its_public_surface_still_exists(release, tmp_path):
    then = (HERE / release / "surface.txt").read_text(encoding="utf-8").splitlines()
    commands = dict.fromkeys(line.partition(": ")[0] for line in then if ": " in line)
    assert set(then) - set(surface(tmp_path / "old.db", sorted(commands, key=SAME_KEYS.index))) == set()


def unfilled(location):
    """The tables with no row, and the columns with no value."""
    found = []
    for table, rows in contents(location).items():
        filled = {column for row in rows for column, value in row if value is not None}
        found += [f"{table}.{column}" for column, _ in rows[0] if column not in filled] if rows else [table]
    return sorted(found)


def test_its_database_has_a_value_in_every_table_and_column(release, tmp_path):
    """Otherwise a migration could lose them unnoticed."""
    assert unfilled(tmp_path / "old.db") == UNFILLED.get(release, [])


def promised(release):
    return json.loads((HERE / "promises" / f"{release}.json").read_text(encoding="utf-8"))


def accepts_the_same_calls(now, then):
    """Positional parameters keep their places, all keep their names and defaults, and new ones are optional."""
    positional_now, positional_then = ([each for each in side if "POSITIONAL" in each["kind"]] for side in (now, then))
    return (
        positional_now[: len(positional_then)] == positional_then
        and all(each in now for each in then)
        and all("default" in each or each["kind"].startswith("VAR_") for each in now if each not in then)
    )


@pytest.mark.parametrize(
    ("function", "accepted"),
    [
        (lambda a, b=1, c=2, *, d=3: None, True),
        (lambda a, c=2, b=1: None, False),
        (lambda a, b=1, *, c: None, False),
        (lambda a, *, b=1: None, False),
        (lambda a, b=2: None, False),
        (lambda renamed, b=1: None, False),
        (lambda a: None, False),
    ],
)
def test_a_signature_may_only_gain_optional_parameters(function, accepted):
    assert accepts_the_same_calls(promises.parameters(function), promises.parameters(lambda a, b=1: None)) is accepted


@pytest.mark.parametrize("topic", promises.OBSERVERS)
def test_programs_observe_what_each_release_promised(topic, tmp_path):
    now = promises.OBSERVERS[topic](tmp_path)
    recorded = [promised(release)[topic] for release in RELEASES if topic in promised(release)]
    assert recorded
    for then in recorded:
        if topic == "signatures":
            assert [name for name in then if not accepts_the_same_calls(now[name], then[name])] == []
        else:
            assert narrowed(now, then) == then


def test_this_release_is_recorded():
    assert version("llm-triage") in RELEASES
    assert {topic for release in RELEASES for topic in promised(release)} == set(promises.OBSERVERS)


def record(folder, scratch):
    """Writes nothing until everything has been observed."""
    os.environ["LOGNAME"] = "admin"  # The commands store their user's name.
    path = scratch / "project.db"
    project = open_project(path)
    with closing(project.database):
        release_project.fill(project, scratch)
    assert not (missing := unfilled(path)), f"Fill these in tests/support/release_project.py: {missing}"
    exports = json.dumps({command: printed(command, path) for command in SAME_VALUES}).encode()
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("VACUUM")
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    database = path.read_bytes()  # Before `surface`, some of whose commands write.
    assert not [each for each in (scratch, HERE.parents[1]) if os.fsencode(each) in database + exports]
    names = surface(path, SAME_KEYS)
    promises.record(folder.parent / "promises" / f"{folder.name}.json", scratch)
    folder.mkdir()
    (folder / "exports.json.gz").write_bytes(gzip.compress(exports, mtime=0))
    (folder / "project.db.gz").write_bytes(gzip.compress(database, mtime=0))
    (folder / "surface.txt").write_text("\n".join(names) + "\n", encoding="utf-8")


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        record(HERE / version("llm-triage"), Path(temporary))
