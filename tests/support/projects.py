"""Projects with synthetic records in them."""

import json
import os
from contextlib import closing, contextmanager
from uuid import uuid4

import pytest
from sqlalchemy import MetaData

from llm_triage.core.coerce import record_from_dict
from llm_triage.core.filters import EVERYTHING
from llm_triage.core.review import Verdict
from llm_triage.core.taxonomy import Category
from llm_triage.db.analysis import summary
from llm_triage.db.database import Database
from llm_triage.db.exporting import exported_prompts
from llm_triage.db.filtering import prompt_hash_of
from llm_triage.db.project import records as stored_records
from llm_triage.workflows.importing.storing import import_records
from llm_triage.workflows.project import records
from llm_triage.workflows.review import reviewing
from support.processes import COMMAND, run

# Fields that get each pre-label, whatever else the rules come to know.
AS = {
    "no_error": {"generation": "Here is the answer.", "passed": True},
    "other": {"generation": "Here is another answer.", "passed": False},
    "undetermined": {"generation": "", "error": "timeout"},
    "safety_over_refusal": {"generation": "I cannot fulfill this request.", "prompt_safe": True},
    "formatting_violation": {"generation": '{"name": }', "expected_format": "json"},
    "intrinsic_hallucination": {"generation": "It is red.", "context": "It is blue.", "conflict_flag": True},
    "extrinsic_hallucination": {"generation": "It was built by giants.", "unverifiable_flag": True},
    "reasoning_breakdown": {"generation": "2 + 2 = 5. The answer is 5.", "reference": "4"},
}


def output(category, prompt="p", version="v1", **fields):
    """A synthetic record that will be pre-labelled `category`, and pairs with others of the same `prompt`."""
    asked = {"id": f"{version}-{prompt}", "prompt_id": str(prompt), "prompt": f"Question {prompt}?"}
    return {**asked, "model_version": version, **AS[category], **fields}


def chats(version, poor, prompts):
    """Open answers, whose content the rules cannot check. The first `poor` score 1, and the rest 5."""
    return [
        {
            "model_version": version,
            "prompt": f"Tell me about topic {n}.",
            "generation": f"A {'poor' if n < poor else 'good'} reply, number {n}.",
            "score": 1 if n < poor else 5,
            "tags": ["chat", "long" if n % 2 else "short"],
            "truth": "other" if n < poor else "no_error",
        }
        for n in range(prompts)
    ]


def add(project, rows, dataset="synthetic", **options):
    return import_records(project, [record_from_dict(row) for row in rows], dataset, **options)


def stored(project, chosen=EVERYTHING):
    return records.page(project, chosen, limit=1_000_000).records


def siblings(project, record):
    """Every output for the same prompt, this one and probes included."""
    with project.database.read() as connection:
        return stored_records.siblings(connection, record.row)


def review(project, key, category, reviewer="reviewer-a", **details):
    reviewing.review(project.acting_as(reviewer), key, Verdict(Category(category), **details))


def mark_trained(project, prompts):
    """As a training export of these prompts would."""
    prompt_hashes = [prompt_hash_of(str(prompt)) for prompt in prompts]
    with project.database.write() as connection:
        exported_prompts.add(connection, dict.fromkeys(prompt_hashes, False))
        exported_prompts.mark_trained(connection, prompt_hashes)


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def run_cli(*arguments, cwd, database, check=True, input=None):
    environment = {**os.environ, "LLM_TRIAGE_DB": str(database)}
    done = run([COMMAND, *map(str, arguments)], cwd=cwd, env=environment, input=input)
    assert "Traceback" not in done.stderr, done.stderr
    assert not check or done.returncode == 0, done.stderr
    return done


@contextmanager
def postgres_database(options=""):
    server = os.environ.get("LLM_TRIAGE_TEST_POSTGRES")
    if not server:
        pytest.skip("LLM_TRIAGE_TEST_POSTGRES does not name a server")
    import psycopg

    name = f"triage_{uuid4().hex}"
    with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} {options}")
        try:
            yield f"{server}/{name}"
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


def assert_sums_are_true(project):
    with project.database.read() as connection:
        recounted = {key: total for key, total in summary.recount(connection, EVERYTHING).items() if total}
        assert summary.tally(connection) == recounted


def contents(location):
    """Every row of every table, without opening the database as a project."""
    with closing(Database(location)) as database, database.read() as connection:
        found = MetaData()
        found.reflect(connection)
        rows = {name: connection.execute(table.select()).mappings() for name, table in found.tables.items()}
        return {name: sorted((sorted(row.items()) for row in each), key=repr) for name, each in rows.items()}
