"""A person's own settings: an account's language, and the reviewer's name where there is no sign-in."""

from llm_triage.db.project import state
from llm_triage.workflows.project import Project, Role, system_user


def local_name(project: Project) -> str:
    with project.database.read() as connection:
        return str(state.setting(connection, _setting(), system_user()))


def set_local_name(project: Project, name: str) -> str:
    """An empty name goes back to the system user's."""
    project.require(Role.ADMIN, "review_under_another_name")
    name = name.strip() or system_user()
    with project.database.write() as connection:
        state.set_setting(connection, _setting(), name)
    return name


def language(project: Project) -> str | None:
    with project.database.read() as connection:
        chosen: str | None = state.setting(connection, f"language of {project.actor.name}")
    return chosen


def set_language(project: Project, code: str) -> None:
    project.require(Role.VIEWER, "choose_a_language")
    with project.database.write() as connection:
        state.set_setting(connection, f"language of {project.actor.name}", code)


def _setting() -> str:
    return f"reviewer of {system_user()}"
