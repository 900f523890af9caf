"""Adding, changing and deleting a team's failure modes."""

from msgspec.structs import replace

from llm_triage.core.errors import InputError
from llm_triage.core.filters import NO_SUBTYPE, Filter
from llm_triage.core.folding import folded
from llm_triage.core.glossary import entry, section
from llm_triage.core.language import languages
from llm_triage.core.message import Message, sentences
from llm_triage.core.modes import Mode
from llm_triage.core.taxonomy import FAILURES, Category
from llm_triage.db.database import Connection
from llm_triage.db.modes import asking, audited, changing, modes
from llm_triage.db.project import records
from llm_triage.workflows.modes import marking
from llm_triage.workflows.project import Project, Role, blinding

LONGEST_NAME = 60
_IDS_SHOWN = 5


def listing(project: Project) -> list[Mode]:
    """In order of name."""
    with project.database.read() as connection:
        return modes.listing(connection)


def named(project: Project, name: str) -> Mode:
    """Ignores case and full-width forms, and knows former names. An unknown name is refused with the known ones."""
    with project.database.read() as connection:
        return modes.named(connection, name)


def named_now(project: Project, name: str) -> Mode:
    """For a command, which must not change or delete a mode by a name that was merged into it."""
    with project.database.read() as connection:
        return modes.named_now(connection, name)


def add(project: Project, name: str, definition: str = "", category: Category = Category.OTHER) -> Mode:
    project.require(Role.REVIEWER, "add_a_mode")
    with project.database.write() as connection:
        return add_within(project, connection, name, definition, category)


def add_within(project: Project, connection: Connection, name: str, definition: str, category: Category) -> Mode:
    """`add`, for a workflow that has more to do in the same transaction."""
    project.require(Role.REVIEWER, "add_a_mode")
    return modes.add(connection, _unused(connection, name), definition.strip(), _failure(category))


def edit(
    project: Project,
    mode: Mode,
    *,
    name: str | None = None,
    definition: str | None = None,
    category: Category | None = None,
) -> Mode:
    """Renames it, changes its definition or moves it to another category. What is not given stays."""
    project.require(Role.ADMIN, "change_a_mode")
    with project.database.write() as connection:
        old = modes.by_id(connection, mode.id)
        new = replace(
            old,
            name=old.name if name in (None, old.name) else _unused(connection, name or "", old),
            definition=old.definition if definition is None else definition.strip(),
            category=_failure(category or old.category),
        )
        changing.update(connection, old, new)
    return new


def merge(project: Project, mode: Mode, into: Mode, *, ask_again: bool = False) -> Mode:
    """`into` takes the marks, verdicts, audits and action of `mode`, which is then gone.

    A merge that would bias an audit is refused, unless `ask_again` lets it undo the answers that are in doubt.
    """
    project.require(Role.ADMIN, "change_a_mode")
    if mode.id == into.id:
        raise InputError(Message("mode.merge_with_itself", name=into.name))
    with project.database.write() as connection:
        old, kept = modes.by_id(connection, mode.id), modes.by_id(connection, into.id)
        if not ask_again and (warning := _merge_warning(project, connection, old, kept)):
            raise InputError(warning)
        for each in list(audited.biased_by_merging(connection, old, kept)):
            changing.undo_absent(connection, each.mode, each.unchecked, project.actor.name)
            asking.ask(connection, each.audit, [kept])
        changing.merge(connection, old, kept, project.actor.name)
        return modes.by_id(connection, into.id)


def merge_warning(project: Project, mode: Mode, into: Mode) -> Message | None:
    """Why the merge needs `ask_again`, if it does."""
    with project.database.read() as connection:
        return _merge_warning(project, connection, mode, into)


def _merge_warning(project: Project, connection: Connection, mode: Mode, into: Mode) -> Message | None:
    if not (biased := list(audited.biased_by_merging(connection, mode, into))):
        return None
    overturned = sorted({row for each in biased for row in each.overturned})
    examples = blinding.without_withheld(project, connection, records.by_rows(connection, overturned[:_IDS_SHOWN]))
    ids = [each.record.id or each.key for each in examples]
    unchecked = {row for each in biased for row in each.unchecked}
    return sentences(
        Message("mode_merge.would_bias", records=len(overturned)),
        Message("mode_merge.examples", ids=ids) if ids else None,
        Message("mode_merge.choices", records=len(unchecked)),
    )


def delete_warning(project: Project, mode: Mode) -> Message:
    """What would go with the mode."""
    marked = marking.marked(project, mode, Filter(probes=True))
    return Message("mode.will_delete", name=mode.name, records=len(marked))


def delete(project: Project, mode: Mode) -> None:
    """Its marks go too. A verdict that had it as a subtype keeps its category."""
    project.require(Role.ADMIN, "delete_a_mode")
    with project.database.write() as connection:
        changing.delete(connection, modes.by_id(connection, mode.id))


def _failure(category: Category) -> Category:
    if category not in FAILURES:
        raise InputError(Message("mode.not_a_failure", category=category, failures=FAILURES))
    return Category(category)


def _unused(connection: Connection, name: str, own: Mode | None = None) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise InputError(Message("mode.name_length", longest=LONGEST_NAME))
    terms = (pair for language in languages() for pair in section("subtype", language).items())
    built_in = {folded(text) for value, term in terms for text in (value, term.name)}
    if entry(name) or folded(name) in {NO_SUBTYPE, *built_in}:
        raise InputError(Message("mode.name_built_in", name=name))
    for other in modes.listing(connection):
        if other != own and folded(other.name) == folded(name):
            raise InputError(Message("mode.name_taken", name=other.name))
    return name
