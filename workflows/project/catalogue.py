"""What a project holds: its datasets, its versions, and the values that filters can take."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import PurePath

import msgspec

from llm_triage.core.account import Role
from llm_triage.core.errors import InputError, NotFoundError
from llm_triage.core.filters import Filter
from llm_triage.core.message import Message, sentences
from llm_triage.core.ordering import natural_key
from llm_triage.core.review import Status
from llm_triage.core.scores import score_columns
from llm_triage.core.taxonomy import CATEGORY_OF
from llm_triage.db import facets
from llm_triage.db.analysis import summary
from llm_triage.db.database import Connection
from llm_triage.db.exporting import snapshots
from llm_triage.db.modes import modes
from llm_triage.db.project import datasets, removing, state, versions
from llm_triage.db.project.datasets import Dataset
from llm_triage.workflows.project.access import Project

_CHOICES_NAMED = 30


@dataclass(frozen=True)
class Catalogue:
    datasets: list[Dataset]
    versions: list[str]  # In the team's order, else in natural order.
    base_models: dict[str, str]
    tasks: list[str]
    temperatures: list[float]
    prompt_types: list[str]
    metadata: dict[str, list[str]]  # Each column, with up to 200 of its values from each import.
    score_columns: list[str]  # The numeric ones among them: likely scores first, ids last.
    modes: list[str]


def catalogue(project: Project) -> Catalogue:
    with project.database.read() as connection:
        values = {field: sorted(found, key=natural_key) for field, found in datasets.values(connection).items()}
        metadata, items = facets.by_column(values), facets.by_column(values, facets.ITEM)
        return Catalogue(
            datasets.listing(connection),
            in_order(connection, values.get("model_version", [])),
            versions.base_models(connection),
            values.get("task", []),
            sorted(map(float, values.get("temperature", []))),
            values.get("prompt_type", []),
            {name: _choices(whole, items.get(name)) for name, whole in metadata.items()},
            score_columns(metadata),
            [mode.name for mode in modes.listing(connection)],
        )


def _choices(whole: list[str], items: list[str] | None) -> list[str]:
    """A list column offers its items in place of its lists."""
    return sorted({*items, *(each for each in whole if each[:1] != "[")}, key=natural_key) if items else whole


def is_empty(project: Project) -> bool:
    with project.database.read() as connection:
        return not datasets.listing(connection)


def in_order(connection: Connection, names: Iterable[str]) -> list[str]:
    """Versions that the team has not placed come after those that it has."""
    placed = versions.positions(connection)
    return sorted(names, key=lambda name: (placed.get(name, len(placed)), natural_key(name)))


def checked_filter(project: Project, chosen: Filter) -> Filter:
    """A misspelled name is an error, not an empty result. A dataset may be named without its file's extension."""
    held = catalogue(project)
    names = [each.name for each in held.datasets]
    meant = [[name] if name in names else [n for n in names if PurePath(n).stem == name] for name in chosen.dataset]
    require_known("dataset", [name for name, found in zip(chosen.dataset, meant, strict=True) if not found], names)
    if not chosen.probes:
        require_known("version", chosen.model_version, held.versions)
    require_known("status", chosen.status, list(Status))
    require_known("task", chosen.task, held.tasks)
    require_known("prompt_type", chosen.prompt_type, held.prompt_types)
    require_known("metadata_column", [column for column, _ in chosen.metadata], list(held.metadata))
    with project.database.read() as connection:
        current = tuple(modes.named_now(connection, name).name for name in chosen.mode)
        for name in chosen.subtype:
            if name not in CATEGORY_OF and modes.find(connection, name):
                modes.named_now(connection, name)  # Refuses a mode's former name.
    return msgspec.structs.replace(chosen, dataset=tuple(name for found in meant for name in found), mode=current)


def require_known(kind: str, names: Iterable[str], known: Sequence[str]) -> None:
    """Raises for the first name that is not known. `kind` ends the id of a "no_such." message."""
    for name in names:
        if name not in known:
            raise NotFoundError(Message(f"no_such.{kind}", name=name, fix=_choose_from(known, name)))


def _choose_from(known: Sequence[str], asked: str) -> Message:
    if len(known) > _CHOICES_NAMED:
        closest = get_close_matches(asked, known, 5) or list(known[-5:])
        return Message("catalogue.some_choices", names=closest, total=len(known))
    return Message("catalogue.choices", names=list(known)) if known else Message("catalogue.no_choices")


def set_version_order(project: Project, names: Sequence[str]) -> None:
    project.require(Role.REVIEWER, "reorder_versions")
    require_known("version", names, catalogue(project).versions)
    with project.database.write() as connection:
        versions.set_order(connection, list(dict.fromkeys(names)))
        state.touch(connection)


def set_base_model(project: Project, version: str, base_model: str | None) -> None:
    """The base need not have been imported: `probe` can run it. It can then be given a base model too."""
    project.require(Role.ADMIN, "set_a_base_model")
    held = catalogue(project)
    stages = [*held.base_models, *held.base_models.values()]
    require_known("version", [version], list(dict.fromkeys([*held.versions, *stages])))
    if base_model == version:
        raise InputError(Message("catalogue.own_base_model"))
    ancestor = base_model
    for _ in held.base_models:
        if (ancestor := held.base_models.get(ancestor or "")) == version:
            raise InputError(Message("catalogue.base_model_cycle", base=base_model, version=version))

    def change(world: summary.World) -> summary.World:
        merged = {**world.base_models, version: base_model}
        return world._replace(base_models={name: base for name, base in merged.items() if base})

    with summary.restructuring(project.database, change) as connection:
        versions.set_base_model(connection, version, base_model or None)


def delete_warning(project: Project, dataset: str) -> Message:
    """What would go with the dataset. Raises if it cannot be deleted."""
    _require_deletable(project, dataset)
    with project.database.read() as connection:
        lost = removing.losses(connection, datasets.imports_of(connection, dataset))
    return sentences(Message("catalogue.will_delete", name=dataset, reviews=lost.reviews), *going_too(lost))


def delete_dataset(project: Project, dataset: str) -> Message:
    project.require(Role.ADMIN, "delete_a_dataset")
    _require_deletable(project, dataset)
    lost = datasets.delete(project.database, dataset)
    return sentences(Message("catalogue.deleted", name=dataset, reviews=lost.reviews), *going_too(lost))


def going_too(lost: removing.Losses) -> list[Message]:
    """Names the marks, versions, queues and audits that a delete takes or shortens."""
    named: dict[str, Sequence[str]] = {
        "deleting.lost_versions": lost.versions,
        "deleting.lost_queues": lost.queues,
        "deleting.lost_audits": [Message("audit.name", number=number) for number in lost.audits],
        "deleting.shortened_queues": lost.shortened_queues,
        "deleting.shortened_audits": [Message("audit.name", number=number) for number in lost.shortened_audits],
    }
    said = [Message(id_, count=len(names), names=names) for id_, names in named.items() if names]
    return [Message("mark.lost", count=lost.marks), *said] if lost.marks else said


def _require_deletable(project: Project, dataset: str) -> None:
    require_known("dataset", [dataset], [each.name for each in catalogue(project).datasets])
    with project.database.read() as connection:
        snapshots.require_none_of(connection, dataset)
