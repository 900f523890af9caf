"""A comparison taken apart by whether its prompts went into a training export."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from llm_triage.analytics.analysis.comparison import Comparison
from llm_triage.analytics.analysis.matching import By
from llm_triage.analytics.analysis.scores import Score
from llm_triage.analytics.table import Table
from llm_triage.analytics.wording import difference_text, p_text, rate_text
from llm_triage.core.errors import InputError
from llm_triage.core.filters import Filter
from llm_triage.core.message import Message, headings, sentences
from llm_triage.workflows.analysis.comparing import Compared, compare
from llm_triage.workflows.exporting.splitting import any_trained
from llm_triage.workflows.project import Project


class Apart(NamedTuple):
    trained_on: Comparison
    not_trained_on: Comparison | None  # None if every paired prompt was trained on.

    @property
    def warning(self) -> Message:
        trained = Message("comparison.trained_on", prompts=self.trained_on.raw.overall.prompts)
        if self.not_trained_on is None:
            return sentences(trained, Message("comparison.all_trained_on"))
        return sentences(trained, Message("comparison.not_trained_on", headline=self.not_trained_on.summary.headline))

    def table(self) -> Table:
        rows: list[tuple[str, ...]] = []
        for name, part in (
            (Message("report.not_trained_on"), self.not_trained_on),
            (Message("report.trained_on"), self.trained_on),
        ):
            if part:
                change = part.changes.overall
                figures = rate_text(change.rate_a), rate_text(change.rate_b), difference_text(change.difference)
                labels = part.label_source.text
                rows.append((name, f"{part.raw.overall.prompts:,}", *figures, p_text(change.p_value), labels))
        rate = "failure_rate" if self.trained_on.covers_content else "rate_of_checked_failures"
        columns = [*headings(rate, "prompts"), *self.trained_on.names, *headings("change_in_points", "p", "labels")]
        return Table(columns, rows)

    def to_dict(self) -> dict[str, Any]:
        return {name: part and part.to_dict() for name, part in self._asdict().items()}


def apart(
    project: Project, a: Compared, b: Compared, by: By, chosen: Filter, scores: Sequence[Score] = ()
) -> Apart | None:
    """None if no paired prompt was trained on, or if the filter already keeps to one kind."""
    if chosen.trained_on is not None or not any_trained(project):
        return None

    def part(trained_on: bool) -> Comparison | None:
        try:
            return compare(project, a, b, by, replace(chosen, trained_on=trained_on), scores)
        except InputError:  # None of these prompts pairs.
            return None

    trained = part(True)
    return Apart(trained, part(False)) if trained else None
