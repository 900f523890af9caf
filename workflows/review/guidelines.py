"""A team's guidelines, and its modes as subtypes."""

from collections.abc import Mapping

from llm_triage.core.taxonomy import Category
from llm_triage.db.modes import modes
from llm_triage.db.review import guidelines
from llm_triage.workflows.project import Project, Role


def texts(project: Project) -> dict[Category | None, str]:
    """By category; the general guidelines are under None."""
    with project.database.read() as connection:
        return guidelines.texts(connection)


def write(project: Project, changed: Mapping[Category | None, str]) -> None:
    """An empty text removes that guideline."""
    project.require(Role.ADMIN, "write_guidelines")
    with project.database.write() as connection:
        for category, text in changed.items():
            guidelines.set_text(connection, category, text.strip())


def own_subtypes(project: Project) -> dict[str, Category]:
    """Each mode's category, by name: a verdict of that category can have the mode as its subtype."""
    with project.database.read() as connection:
        return {mode.name: mode.category for mode in modes.listing(connection)}
