"""Projects whose synthetic records have a known mode."""

from llm_triage.workflows.modes import managing
from support.projects import add, stored


def with_habit(project, replies, definition="Sends the user elsewhere."):
    """Imports (row, has the habit) pairs. Returns a new mode, and the truth by key."""
    add(project, [row for row, _ in replies])
    habits = {row["id"]: habit for row, habit in replies}
    return managing.add(project, "Habit", definition), {each.key: habits[each.record.id] for each in stored(project)}
