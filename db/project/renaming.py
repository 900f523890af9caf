"""Renames a version or a dataset in one transaction, everywhere that its name is stored.

Tables refer to both by name. tests/db/test_name_columns.py fails for a new column until it is known to hold no name,
or is covered here.
"""

import json
from collections.abc import Collection
from typing import Literal

import msgspec
from msgspec.structs import replace
from sqlalchemy import Select, func, select

from llm_triage.core.audit import Audit
from llm_triage.core.filters import Filter
from llm_triage.core.renames import Renames, followed_by
from llm_triage.db.analysis import audits, summary
from llm_triage.db.database import Connection
from llm_triage.db.filtering import visible
from llm_triage.db.project import state, versions
from llm_triage.db.tables import analysis, project
from llm_triage.db.tables.exporting import snapshots
from llm_triage.db.tables.project import import_values, imports, labels
from llm_triage.db.tables.review import queues

NamedField = Literal["model_version", "dataset"]

_COMPLETE = imports.c.state == "complete"
_VERSION = import_values.c.field == "model_version"


def former_names(connection: Connection, field: NamedField) -> Renames:
    """What each earlier name became, so that old page addresses still work."""
    return dict(state.setting(connection, f"former_names.{field}", {}))


def rename_dataset(connection: Connection, old: str, new: str) -> None:
    renames = func.coalesce(imports.c.renames, "{}")
    connection.execute(imports.update().where(imports.c.dataset == old, _COMPLETE).values(dataset=new, renames=renames))
    if samples := state.setting(connection, "judge_samples"):
        for among in (sample["among"] for sample in samples):
            among["dataset"] = [new if name == old else name for name in among.get("dataset", ())]
        state.set_setting(connection, "judge_samples", samples)
    _finish(connection, "dataset", old, new)


def rename_version(connection: Connection, old: str, new: str, base_models: Renames) -> list[Audit]:
    """Merges the two if `new` exists. Returns the audits that had a sample of each, and now keep only one.

    `base_models` are those of every version after the change.
    """
    sizes = {name: size_of(connection, name) for name in (old, new)}
    narrowed = [audit for audit in audits.listing(connection) if {old, new} <= audit.versions.keys()]
    for audit in narrowed:  # Samples that were drawn at two rates are not one random sample.
        _leave_out(connection, audit, min(sizes, key=sizes.__getitem__))
    for audit in audits.listing(connection):
        frozen = {new if name == old else name: each for name, each in audit.versions.items()}
        _set_audit(connection, audit, versions=msgspec.json.encode(frozen).decode())
    _rename_in_imports(connection, old, new)
    connection.execute(
        labels.update().where(labels.c.model_version == old, visible(connection)).values(model_version=new)
    )
    for column in (queues.c.beside_version, analysis.actions.c.since):
        connection.execute(column.table.update().where(column == old).values({column: new}))
    positions = versions.positions(connection)
    if not (sizes[new] and new in positions):
        positions = {new if name == old else name: place for name, place in positions.items() if name != new}
    connection.execute(project.versions.delete())
    versions.set_order(connection, sorted(positions.keys() - {old}, key=positions.__getitem__))
    for name, base in base_models.items():
        versions.set_base_model(connection, name, base)
    summary.rebuild(connection)  # Measures name versions too, and a merge changes which outputs share a prompt.
    _finish(connection, "model_version", old, new)
    return narrowed


def version_names(connection: Connection) -> set[str]:
    """Every version that has records or probe outputs, or is part of a chain of base models."""
    bases = versions.base_models(connection)
    held = connection.scalars(select(import_values.c.value).join(imports).where(_VERSION, _COMPLETE))
    return {*held, *bases, *bases.values()}


def size_of(connection: Connection, version: str) -> int:
    return connection.scalar(select(func.count()).where(labels.c.model_version == version, visible(connection))) or 0


def shared_prompts(connection: Connection, a: str, b: str) -> int:
    def prompts(version: str) -> Select[int]:
        return select(labels.c.prompt_hash).where(labels.c.model_version == version, ~labels.c.probe, shown)

    shown = visible(connection)
    return connection.scalar(select(func.count()).select_from(prompts(a).intersect(prompts(b)).subquery())) or 0


def _rename_in_imports(connection: Connection, old: str, new: str) -> None:
    tuned = [name for name, base in versions.base_models(connection).items() if base == old]
    naming = _imports_with(connection, [old, *tuned])
    for row in connection.execute(select(imports).where(_COMPLETE)).all():
        values = {}
        if row.id in naming:
            values["renames"] = json.dumps(followed_by(json.loads(row.renames or "{}"), old, new))
        if row.base_models:
            pairs = ([new if name == old else name for name in pair] for pair in json.loads(row.base_models).items())
            values["base_models"] = json.dumps(dict(pairs))
        if values:
            connection.execute(imports.update().where(imports.c.id == row.id).values(values))
    offered = _VERSION & (import_values.c.value == old)
    connection.execute(
        import_values.delete().where(offered, import_values.c.import_id.in_(_imports_with(connection, [new])))
    )
    connection.execute(import_values.update().where(offered).values(value=new))


def _imports_with(connection: Connection, names: Collection[str]) -> set[int]:
    return set(connection.scalars(select(import_values.c.import_id).where(_VERSION, import_values.c.value.in_(names))))


def _leave_out(connection: Connection, audit: Audit, version: str) -> None:
    """Takes a version out of an audit's population and sample. Its reviews stay."""
    own = select(labels.c.record).where(labels.c.model_version == version)
    codes = bytearray(audits.frozen_pre_labels(connection, audit))
    for row in connection.scalars(own.where(labels.c.record < len(codes))):
        codes[row] = audits.OUTSIDE
    samples = analysis.audit_samples
    connection.execute(samples.delete().where(samples.c.audit == audit.id, samples.c.record.in_(own)))
    kept = {name: each for name, each in audit.versions.items() if name != version}
    _set_audit(connection, audit, versions=msgspec.json.encode(kept).decode(), pre_labels=audits.packed(bytes(codes)))


def _set_audit(connection: Connection, audit: Audit, **values: object) -> None:
    connection.execute(analysis.audits.update().where(analysis.audits.c.id == audit.id).values(values))


def _finish(connection: Connection, field: NamedField, old: str, new: str) -> None:
    for table in (analysis.audits, snapshots):
        for id_, text in connection.execute(select(table.c.id, table.c.record_filter)).all():
            chosen = msgspec.json.decode(text, type=Filter)
            if old in (names := getattr(chosen, field)):
                respelled = tuple(dict.fromkeys(new if name == old else name for name in names))
                text = msgspec.json.encode(replace(chosen, **{field: respelled})).decode()
                connection.execute(table.update().where(table.c.id == id_).values(record_filter=text))
    former = {name: now for name, now in former_names(connection, field).items() if name != old}
    state.set_setting(connection, f"former_names.{field}", followed_by(former, old, new))
    state.touch(connection, structure=True)
