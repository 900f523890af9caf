"""Columns that stay in the metadata but would change a result. The rows are synthetic."""

from llm_triage.classifier import classify
from support.files import jsonl, reading_of, records_of


def advises(file, flag, **options):
    return any(flag in note for note in reading_of(file, **options)[0].notes)


def test_a_schema_in_response_format_is_offered():
    wanted = {"type": "json_schema", "json_schema": {"name": "city", "schema": {"required": ["name"]}}}
    row = {"prompt": "Name a city.", "output": "{}"}
    file, path = jsonl(row | {"response_format": wanted}, row), "response_format.json_schema.schema"
    mapping = {"expected_schema": path}
    assert advises(file, f"--map expected_schema={path}")
    assert not advises(file, "expected_schema", mapping=mapping)
    assert not advises(jsonl(row | {"response_format": "short"}), "expected_schema")
    assert [classify(record).subtype for record in records_of(file, mapping=mapping)] == ["missing_key", None]


def test_a_column_of_pictures_is_offered_as_the_prompt_id():
    rows = [{"prompt": "What animal is this?", "output": "A cat.", "image_url": name} for name in ("a.png", "b.png")]
    assert advises(jsonl(*rows), "--map prompt_id=image_url")
    assert not advises(jsonl(rows[0] | {"prompt_id": "a"}), "image_url")
    records = records_of(jsonl(*rows), mapping={"prompt_id": "image_url"})
    assert [record.prompt_id for record in records] == ["a.png", "b.png"]


def test_alpaca_evals_generator_is_offered_as_the_version_and_not_taken():
    file = jsonl({"instruction": "Say hello.", "output": "Hello.", "generator": "small"})
    flag = "--map model_version=generator"
    reading, [row] = reading_of(file)
    assert (row.record.model_version, row.record.metadata["generator"]) == (None, "small")
    assert sum(flag in note for note in reading.notes) == 1
    assert not advises(file, flag, mapping={"model_version": "generator"})
    assert not advises(file, flag, fixed={"model_version": "v1"})
