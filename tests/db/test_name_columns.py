"""A rename must reach every column that holds the name of a version or a dataset (db/project/renaming.py)."""

from sqlalchemy import LargeBinary, String, TypeDecorator

from llm_triage.db.tables import metadata

RENAMED = {
    "actions": "since",
    "audits": "record_filter versions",
    "import_values": "value",
    "imports": "dataset base_models renames",
    "labels": "model_version",
    "queues": "beside_version",
    "records": "rest",  # Through `imports.renames`, when it is read.
    "snapshots": "record_filter",
    "sums": "model_version measure",
    "versions": "name base_model",
}
WITHOUT_NAMES = {
    "accounts": "handle name role password_hash",
    "actions": "category subtype owner status note",
    "assessments": "labeller version body",
    "audit_samples": "pre_label",
    "audits": "imports drawn_by pre_labels",
    "detectors": "method basis created_by",
    "facets": "text",
    "guidelines": "category text",
    "images": "digest media_type content",
    "import_values": "field",
    "imports": "state imported_by process file",
    "judge_replies": "call reply",
    "labels": (
        "key id task prompt_type labeller rule_category pre_category pre_subtype refusal checked "
        "category subtype status cause decided_by attempt "
    ),
    "marks": "reviewer source",
    "modes": "name definition category",
    "pair_answers": "winner reviewer judge",
    "pre_labels": "rules body",
    "project": "uid",
    "queues": "name ordering created_by",
    "record_images": "digest",
    "records": "prompt generation context",
    "reservations": "reviewer tab wanted_by",
    "reviews": "reviewer kind verdict shown_category shown_subtype shown_labeller source batch client",
    "settings": "name value",
    "sign_in_failures": "handle_hash address",
    "sign_ins": "token_hash handle",
    "snapshot_records": "labels",
    "snapshots": "name frozen_by",
}


def columns(listed):
    return {f"{table}.{name}" for table, names in listed.items() for name in names.split()}


def holds_text(column):
    kind = column.type.impl if isinstance(column.type, TypeDecorator) else column.type
    return isinstance(kind, String | LargeBinary)


def test_every_text_column_is_renamed_or_is_known_to_hold_no_name():
    found = {str(column) for table in metadata.tables.values() for column in table.columns if holds_text(column)}
    assert found == columns(RENAMED) | columns(WITHOUT_NAMES)
