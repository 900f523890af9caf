"""Lists a project's labellers, and switches plug-ins on and off."""

from enum import StrEnum
from typing import NamedTuple

from llm_triage.classifier.learned import LearnedLabeller
from llm_triage.classifier.plugins import PluginLabeller, installed_labellers
from llm_triage.classifier.rules_labeller import RulesLabeller
from llm_triage.core.errors import InputError, NotFoundError
from llm_triage.core.judges import JUDGES
from llm_triage.core.message import Message, message_of
from llm_triage.core.progress import Progress, silent
from llm_triage.workflows.labelling.grading import ScoreLabeller
from llm_triage.workflows.labelling.lineup import PLUGINS_SETTING, change_lineup, plugins_on
from llm_triage.workflows.labelling.prelabelling import relabel
from llm_triage.workflows.project import Project, Role

_BUILT_IN = (RulesLabeller.name, LearnedLabeller.name, ScoreLabeller.name, *JUDGES)


class Switch(StrEnum):
    ON = "on"
    OFF = "off"
    MISSING = "missing"  # On, but not installed here.

    @property
    def text(self) -> Message:
        return Message(f"labellers.switch.{self.value}")


class Plugin(NamedTuple):
    name: str
    switch: Switch


def plugins(project: Project) -> list[Plugin]:
    """Those that are on, in the order they run, then the rest. None is loaded."""
    with project.database.read() as connection:
        on = plugins_on(connection)
    installed = installed_labellers()
    running = [Plugin(name, Switch.ON if name in installed else Switch.MISSING) for name in on]
    return [*running, *(Plugin(name, Switch.OFF) for name in installed if name not in on)]


def switch(project: Project, name: str, on: bool, progress: Progress = silent) -> int:
    """Relabels every record, so that all versions have the same labellers. Returns how many categories changed."""
    project.require(Role.ADMIN, "relabel_records")
    if name in _BUILT_IN:
        raise InputError(Message("labellers.built_in", name=name))
    found = plugins(project)
    if name not in (known := [each.name for each in found]):
        raise NotFoundError(Message("labellers.unknown" if known else "labellers.none", name=name, known=known))
    if on:
        _require_loads(name, is_on=Plugin(name, Switch.OFF) not in found)
    with project.database.write() as connection:
        names = plugins_on(connection)
        kept = list(dict.fromkeys([*names, name])) if on else [each for each in names if each != name]
        change_lineup(connection, PLUGINS_SETTING, kept)
    return relabel(project, progress=progress, reuse=True)


def _require_loads(name: str, is_on: bool) -> None:
    try:
        PluginLabeller(name)
    except InputError as error:
        said = message_of(error)
        if is_on or not isinstance(said, Message):
            raise
        # The usual fix is to switch the plug-in off, and this one is off already.
        raise InputError(Message(said.id, fix=Message("labellers.stays_off"), **said.values)) from error
