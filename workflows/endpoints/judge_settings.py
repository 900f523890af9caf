"""The project's judge: its endpoint and the team's rubric."""

import re

import msgspec

from llm_triage.db.project import state
from llm_triage.workflows.endpoints.endpoint_settings import Endpoint, Use, checked
from llm_triage.workflows.project import Project, Role

_BULLET = re.compile(r"^(?:[-*•]|\d+[.)])\s+")


def endpoint(project: Project) -> Endpoint | None:
    with project.database.read() as connection:
        stored = state.setting(connection, "judge_endpoint")
    return None if stored is None else msgspec.convert(stored, Endpoint)


def endpoint_with(project: Project, **changes: object) -> Endpoint:
    """The saved endpoint, or an empty one, with these settings in place of its own."""
    return msgspec.structs.replace(endpoint(project) or Endpoint(Use.JUDGE, "", ""), **changes)


def set_endpoint(project: Project, new: Endpoint) -> None:
    project.require(Role.ADMIN, "set_an_endpoint")
    with project.database.write() as connection:
        state.set_setting(connection, "judge_endpoint", checked(new))


def rubric(project: Project) -> tuple[str, ...]:
    with project.database.read() as connection:
        return tuple(state.setting(connection, "judge_rubric", ()))


def criteria_in(text: str) -> tuple[str, ...]:
    """One criterion a line, with or without a bullet."""
    return tuple(_BULLET.sub("", line.strip()) for line in text.splitlines() if line.strip())


def set_rubric(project: Project, criteria: tuple[str, ...]) -> None:
    project.require(Role.ADMIN, "set_the_rubric")
    with project.database.write() as connection:
        state.set_setting(connection, "judge_rubric", criteria)
