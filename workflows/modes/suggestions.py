"""The modes that were last suggested, for the team to accept, edit or dismiss."""

from collections.abc import Collection, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from llm_triage.core.errors import NotFoundError
from llm_triage.core.folding import folded
from llm_triage.core.message import Message
from llm_triage.core.modes import MarkSource, Mode
from llm_triage.core.stored import StoredRecord
from llm_triage.core.taxonomy import Category
from llm_triage.db.database import Connection
from llm_triage.db.project import records, state
from llm_triage.workflows.modes import managing, marking
from llm_triage.workflows.project import Project, Role, blinding

_OPEN, _DISMISSED, _LAST_NUMBER = "mode_suggestions", "mode_suggestions_dismissed", "mode_suggestions_made"


class ModeSuggestion(msgspec.Struct, frozen=True):
    name: str
    text: str  # The judge's definition, or the most typical note. A group of outputs has none.
    category: Category
    examples: tuple[str, ...]  # Keys, the most typical first.
    words: tuple[str, ...] = ()  # What a group shares. The judge's suggestions have none.
    size: int | None = None  # Of a group, among the records that were read.
    number: int = 0  # Never used twice, so an open page cannot accept another suggestion.

    @property
    def definition(self) -> str:
        return self.text or Message("suggestion.definition", words=self.words)

    @property
    def origin(self) -> Message:
        if not self.words:
            return Message("suggestion.from_judge")
        return Message(
            "suggestion.from_notes" if self.text else "suggestion.from_outputs", size=self.size, words=self.words
        )

    def repeats(self, name: str, keys: Collection[str]) -> bool:
        """Whether it has this name, or most of its examples are among these records."""
        return folded(name) == folded(self.name) or 2 * sum(key in keys for key in self.examples) > len(self.examples)


class OpenSuggestion(msgspec.Struct, frozen=True):
    suggestion: ModeSuggestion
    examples: list[StoredRecord]

    def to_dict(self) -> dict[str, Any]:
        own = self.suggestion
        return {
            "number": own.number,
            "name": own.name,
            "definition": str(own.definition),
            "category": own.category.value,
            "words": list(own.words),
            "records": own.size,
            "examples": [{"key": each.key, "id": each.record.id} for each in self.examples],
        }


def listing(project: Project) -> list[OpenSuggestion]:
    """One with an example that is gone or withheld is left out, since its definition may be that record's note."""
    with project.database.read() as connection:
        found = [
            OpenSuggestion(
                each, blinding.without_withheld(project, connection, records.by_keys(connection, each.examples))
            )
            for each in _stored(connection, _OPEN)
        ]
    return [each for each in found if len(each.examples) == len(each.suggestion.examples)]


def dismissed(project: Project) -> list[ModeSuggestion]:
    with project.database.read() as connection:
        return _stored(connection, _DISMISSED)


def offer(project: Project, new: Sequence[ModeSuggestion]) -> None:
    """In place of those that are open."""
    project.require(Role.REVIEWER, "suggest_modes")
    with project.database.write() as connection:
        last = state.setting(connection, _LAST_NUMBER, 0)
        state.set_setting(connection, _OPEN, [replace(each, number=at) for at, each in enumerate(new, last + 1)])
        state.set_setting(connection, _LAST_NUMBER, last + len(new))


def numbered(project: Project, number: int) -> ModeSuggestion:
    for each in listing(project):
        if each.suggestion.number == number:
            return each.suggestion
    raise NotFoundError(Message("suggestion.gone", number=number))


def accept(project: Project, edited: ModeSuggestion) -> Mode:
    """Adds the mode, and marks the examples as present in this person's name."""
    project.require(Role.REVIEWER, "add_a_mode")
    with project.database.write() as connection:
        _close(connection, edited.number)
        mode = managing.add_within(project, connection, edited.name, edited.text, edited.category)
        marking.mark_within(project, connection, mode, dict.fromkeys(edited.examples, True), MarkSource.SUGGESTION)
    return mode


def dismiss(project: Project, suggestion: ModeSuggestion) -> None:
    """It is not suggested again, by its name or by its examples."""
    project.require(Role.REVIEWER, "suggest_modes")
    with project.database.write() as connection:
        kept = replace(_close(connection, suggestion.number), text="")
        state.set_setting(connection, _DISMISSED, [*_stored(connection, _DISMISSED), kept])


def forget_dismissals(project: Project) -> None:
    project.require(Role.REVIEWER, "suggest_modes")
    with project.database.write() as connection:
        state.set_setting(connection, _DISMISSED, [])


def _close(connection: Connection, number: int) -> ModeSuggestion:
    still_open = {each.number: each for each in _stored(connection, _OPEN)}
    if (closed := still_open.pop(number, None)) is None:
        raise NotFoundError(Message("suggestion.gone", number=number))
    state.set_setting(connection, _OPEN, list(still_open.values()))
    return closed


def _stored(connection: Connection, setting: str) -> list[ModeSuggestion]:
    return msgspec.convert(state.setting(connection, setting, []), list[ModeSuggestion])
