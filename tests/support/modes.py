"""Projects whose synthetic records have a known mode."""

from llm_triage.workflows.modes import managing
from support.projects import add, review, stored

NOTES = (
    "Sends the user to the helpdesk instead of answering.",
    "Just sends them to the helpdesk.",
    "No answer, sending the user to the helpdesk.",
    "Sends the user to a helpdesk again.",
)


def with_notes(project, replies, notes=NOTES):
    """Writes each note on a record with the habit. Returns the truth by key."""
    truth = imported(project, replies)
    for key, note in zip((key for key, has in truth.items() if has), notes, strict=False):
        review(project, key, "other", note=note)
    return truth


def with_habit(project, replies, definition="Sends the user elsewhere."):
    """A new mode, and the truth by key."""
    return managing.add(project, "Habit", definition), imported(project, replies)


def imported(project, replies):
    """Imports (row, has the habit) pairs, and returns the truth by key."""
    add(project, [row for row, _ in replies])
    habits = {row["id"]: habit for row, habit in replies}
    return {each.key: habits[each.record.id] for each in stored(project)}
