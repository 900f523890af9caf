"""The scores that a command or a Python caller names, each with its direction."""

from collections.abc import Iterable

from llm_triage.analytics.analysis.scores import Score
from llm_triage.core.errors import InputError
from llm_triage.core.message import Message


def chosen_scores(
    columns: Iterable[str] | None, lower_is_better: bool, lower_columns: Iterable[str] | None
) -> list[Score]:
    """`lower_is_better` is for all of `columns`. It always holds for `lower_columns`."""
    lower = dict.fromkeys(columns or (), lower_is_better) | dict.fromkeys(lower_columns or (), True)
    if lower_is_better and not lower:
        raise InputError(Message("score.direction_without_score"))
    return [Score(*each) for each in lower.items()]
