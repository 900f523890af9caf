"""Renames versions and datasets, and merges two versions."""

from collections.abc import Mapping

from llm_triage.core.account import Role
from llm_triage.core.causes import chain_of
from llm_triage.core.errors import InputError
from llm_triage.core.message import Message, sentences
from llm_triage.core.ordering import natural_key
from llm_triage.core.renames import Renames
from llm_triage.db.database import Connection
from llm_triage.db.project import datasets, renaming, versions
from llm_triage.workflows.project.access import Project
from llm_triage.workflows.project.catalogue import require_known


def version_names(project: Project) -> list[str]:
    """Those that can be renamed, which include base models that have no records."""
    with project.database.read() as connection:
        return _version_names(connection)


def former_names(project: Project) -> dict[str, Renames]:
    """For the filters `dataset` and `model_version`: what each name that is no longer in use became."""
    with project.database.read() as connection:
        in_use: dict[renaming.NamedField, list[str]] = {
            "dataset": _dataset_names(connection),
            "model_version": _version_names(connection),
        }
        return {
            field: {old: new for old, new in renaming.former_names(connection, field).items() if old not in names}
            for field, names in in_use.items()
        }


def merge_warning(project: Project, old: str, new: str) -> Message | None:
    """What to know before this rename, if it is a merge."""
    with project.database.read() as connection:
        new = _new_name(old, new)
        require_known("version", [old], _version_names(connection))
        if not (renaming.size_of(connection, old) and renaming.size_of(connection, new)):
            return None
        return sentences(Message("renaming.will_merge", old=old, new=new), *_overlap(connection, old, new))


def rename_version(project: Project, old: str, new: str) -> Message:
    """Merges `old` into `new` if both have records. Keys, reviews and everything that names the version follow."""
    project.require(Role.ADMIN, "rename")
    new = _new_name(old, new)
    with project.database.write() as connection:
        require_known("version", [old], _version_names(connection))
        size = renaming.size_of(connection, old)
        merging = size and renaming.size_of(connection, new)
        notes = _overlap(connection, old, new) if merging else []
        bases = _bases_after(versions.base_models(connection), old, new)
        narrowed = renaming.rename_version(connection, old, new, bases)
    notes += [Message("renaming.audit_narrowed", audit=audit.name) for audit in narrowed]
    return sentences(Message("renaming.merged" if merging else "renaming.renamed", old=old, new=new, size=size), *notes)


def rename_dataset(project: Project, old: str, new: str) -> Message:
    project.require(Role.ADMIN, "rename")
    new = _new_name(old, new)
    with project.database.write() as connection:
        sizes = {each.name: each.records for each in datasets.listing(connection)}
        require_known("dataset", [old], list(sizes))
        if new in sizes:
            raise InputError(Message("renaming.dataset_exists", name=new))
        renaming.rename_dataset(connection, old, new)
    return Message("renaming.renamed", old=old, new=new, size=sizes[old])


def _version_names(connection: Connection) -> list[str]:
    return sorted(renaming.version_names(connection), key=natural_key)


def _dataset_names(connection: Connection) -> list[str]:
    return [each.name for each in datasets.listing(connection)]


def _new_name(old: str, new: str) -> str:
    if not (new := new.strip()):
        raise InputError(Message("renaming.no_new_name"))
    if new == old:
        raise InputError(Message("renaming.same_name", name=old))
    return new


def _overlap(connection: Connection, old: str, new: str) -> list[Message]:
    shared = renaming.shared_prompts(connection, old, new)
    return [Message("renaming.shared_prompts", shared=shared)] if shared else []


def _bases_after(bases: Mapping[str, str], old: str, new: str) -> dict[str, str]:
    """Where both versions have a base model, that of `new` stays."""
    after = {name: new if base == old else base for name, base in bases.items() if name not in (old, new)}
    if base := next((bases[name] for name in (new, old) if bases.get(name, new) not in (old, new)), None):
        if new in chain_of(base, after):
            raise InputError(Message("renaming.merge_makes_a_cycle", old=old, new=new, between=base))
        after[new] = base
    return after
