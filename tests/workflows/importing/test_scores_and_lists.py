import json
from io import BytesIO
from pathlib import Path

import pytest
from msgspec.structs import replace
from sqlalchemy import select

from llm_triage.core.filters import Filter
from llm_triage.core.metadata import GRADER_LOG, grader_reason
from llm_triage.core.scores import score_of
from llm_triage.db import facets
from llm_triage.db.project import derived
from llm_triage.db.tables.project import facets as facets_table
from llm_triage.workflows.importing.record_keys import KeyMaker
from llm_triage.workflows.importing.sources import Source
from llm_triage.workflows.importing.storing import import_files
from llm_triage.workflows.project.catalogue import catalogue
from support.projects import add, stored

LOGS = Path(__file__).parents[2] / "formats" / "logs"
OUTPUT = {"choices": [{"message": {"role": "assistant", "content": "Paris."}}]}
LM_EVAL = {"doc_id": 0, "doc": {}, "arguments": [["Say it.", {}]], "resps": [["It is 0."]]}
# Synthetic: each log, its score's column and value, and its grader's reason.
GRADED = {
    "inspect": (
        {
            "eval": {"task": "t", "model": "m"},
            "samples": [
                {
                    "id": 1,
                    "input": "Capital?",
                    "output": OUTPUT,
                    "scores": {
                        "match": {"value": "I", "explanation": "Paris."},
                        "style": {"value": "C", "explanation": "Short."},
                        "qa": {"value": "P", "explanation": "Half right."},
                    },
                }
            ],
        },
        ("score_qa", 0.5, "Half right."),
    ),
    "promptfoo": (
        {
            "success": False,
            "prompt": {"raw": "Capital?"},
            "provider": "m",
            "response": {"output": "Paris."},
            "namedScores": {"tone": 0.25},
            "gradingResult": {"reason": "Rude."},
        },
        ("score_tone", 0.25, "Rude."),
    ),
    "langfuse": (
        {
            "traceId": "t",
            "type": "GENERATION",
            "input": "Capital?",
            "output": "Paris.",
            "scores": [{"name": "help", "value": 0, "comment": "No help."}],
        },
        ("score_help", 0, "No help."),
    ),
    "label_studio": (
        {
            "data": {"prompt": "Capital?", "output": "Paris."},
            "annotations": [{"result": [{"from_name": "stars", "value": {"rating": n}}]} for n in (2, 5)],
        },
        ("score_stars", 3.5, None),
    ),
    "lm_eval": (LM_EVAL | {"f1": 0.4}, ("f1", 0.4, None)),
    "deepeval": (
        json.loads((LOGS / "deepeval-test-run.json").read_text()),
        ("metricsData.Exact Match", 0, "The actual and expected outputs are different."),
    ),
}


def imported(project, document):
    (result,) = import_files(project, [Source(BytesIO(json.dumps(document).encode()), "log.json")])
    return result


@pytest.mark.parametrize("tool", GRADED)
def test_each_logs_scores_are_offered_and_its_reason_kept_outside_the_key(sqlite_project, tool):
    document, (column, score, reason) = GRADED[tool]
    assert column in imported(sqlite_project, document).score_columns
    (found,) = stored(sqlite_project)
    metadata = found.record.metadata
    assert (score_of(metadata, column), grader_reason(metadata)) == (score, reason)
    as_first_read = replace(found.record, metadata={k: v for k, v in metadata.items() if k != GRADER_LOG})
    assert KeyMaker("log.json").key_of(as_first_read) == found.key
    assert not reason or stored(sqlite_project, Filter(metadata=(("grader_reason", reason),))) == [found]


def test_import_offers_scores_but_no_ids(sqlite_project):
    result = add(sqlite_project, [{"generation": "Hi.", "doc_id": 7, "my score": "4", "topic": "law"}])
    assert result.score_columns == ["my score"]
    assert "set-score 'my score' --pass-from N" in result.details[-1]


@pytest.mark.parametrize(
    ("fields", "reference"),
    [
        ({"target": "0", "prompt_level_strict_acc": False}, None),
        ({"target": 0, "doc": {"key": 0}, "acc": 1}, None),
        ({"target": "0", "exact_match": 1}, "0"),
        ({"target": "0", "doc": {"answers": [0]}, "acc": 1}, "0"),
        ({"target": "7", "acc": 1}, "7"),
    ],
)
def test_a_placeholder_target_of_lm_eval_is_no_reference(sqlite_project, fields, reference):
    imported(sqlite_project, LM_EVAL | fields)
    assert stored(sqlite_project)[0].record.reference == reference


TAGS = {"a": ["law", "art", "x" * 200], "b": "['art', 'tax']", "c": "law", "d": [], "e": ["lawn"], "f": "[" * 5000}


def with_tag(project, tag):
    return [each.record.id for each in stored(project, Filter(metadata=(("tags", tag),)))]


def test_filters_reach_into_list_columns(project):
    add(project, [{"id": name, "generation": "Hi.", "tags": tags} for name, tags in TAGS.items()])
    found = [with_tag(project, tag) for tag in ("law", "art", "x" * 200, '["lawn"]')]
    assert found == [["a", "c"], ["a", "b"], ["a"], ["e"]]
    assert catalogue(project).metadata["tags"][:4] == ["art", "law", "lawn", "tax"]
    with project.database.read() as connection:
        texts = connection.scalars(select(facets_table.c.text).order_by(facets_table.c.record)).all()
    assert [facets.values_of(each, "tags") for each in texts[1:5]] == [["art", "tax"], ["law"], [], ["lawn"]]


def test_a_list_of_numbers_is_no_score(sqlite_project):
    assert add(sqlite_project, [{"generation": "Hi.", "scores": [1, 2]}]).score_columns == []


def test_lists_that_an_earlier_release_stored_are_indexed(project, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(facets, "_MOST_ITEMS", 0)
        add(project, [{"id": name, "generation": "Hi.", "tags": tags} for name, tags in TAGS.items()])
    assert with_tag(project, "art") == []
    with project.database.write() as connection:
        derived.refresh(connection)
    assert with_tag(project, "art") == ["a", "b"]
    assert "tax" in catalogue(project).metadata["tags"]
