"""Reviews beside the pre-labels that they answered, for the scorecard and for learning."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace
from sqlalchemy import func, select

from llm_triage.core.filters import EVERYTHING, Filter, GraderFlag
from llm_triage.core.prelabel import PreLabel
from llm_triage.core.review import SETTLED
from llm_triage.core.taxonomy import FAILURES, THE_FIVE, Category
from llm_triage.db.analysis.rule_counts import rule_names
from llm_triage.db.database import Connection
from llm_triage.db.facets import values_of
from llm_triage.db.filtering import SHOWN, TOUCHED, matching
from llm_triage.db.labelling import stored_json
from llm_triage.db.tables.labelling import pre_labels
from llm_triage.db.tables.project import facets, labels
from llm_triage.db.tables.review import reviews


class Reviewed(NamedTuple):
    row: int
    prompt: int
    shown: Category
    category: Category  # The reviewers'.


class LabelBasis(NamedTuple):
    """What a pre-label rests on: the rule that gave its category, or else what was checked."""

    category: Category
    rule: str
    checked: str


def scored(chosen: Filter) -> Filter:
    """The chosen records that people looked at and gave a category. An undetermined pre-label is never wrong."""
    return replace(chosen, shown=chosen.shown or (*FAILURES, Category.NO_ERROR))


def reviewed(connection: Connection, chosen: Filter) -> list[Reviewed]:
    """In import order."""
    query = select(labels.c.record, labels.c.prompt_hash, SHOWN, labels.c.category)
    rows = connection.execute(query.where(matching(connection, scored(chosen))).order_by(labels.c.record))
    return [Reviewed(row, prompt, Category(shown), Category(category)) for row, prompt, shown, category in rows]


def reviewed_findings(connection: Connection, chosen: Filter) -> Iterator[tuple[int, bool | None, PreLabel]]:
    """(row, whether the prompt is safe, pre-label) of each scored record that has a finding."""
    query = select(labels.c.record, labels.c.safe, pre_labels.c.body).join_from(labels, pre_labels)
    for row, safe, body in connection.execute(
        query.where(matching(connection, scored(chosen)), pre_labels.c.rules != "\n")
    ):
        yield row, safe, stored_json.pre_label(body)


def unjudged(connection: Connection, chosen: Filter) -> int:
    """Settled records that have no score, because people or the rules could not judge them."""
    condition = matching(connection, chosen) & TOUCHED & labels.c.status.in_(SETTLED)
    undetermined = (labels.c.category == Category.UNDETERMINED) | SHOWN.in_([Category.UNDETERMINED])
    return connection.scalar(select(func.count()).where(condition, undetermined)) or 0


def basis_of(category: Category, rules: Sequence[str], checked: str) -> LabelBasis:
    """`rules` are those of the pre-label's findings, in order."""
    return LabelBasis(category, rules[0], "") if category in THE_FIVE and rules else LabelBasis(category, "", checked)


def track_records(connection: Connection, latest: int) -> dict[LabelBasis, tuple[int, int]]:
    """(agreed, reviewed) among the records of the latest reviews that still have the pre-label they had then."""
    recent = labels.c.record.in_(select(reviews.c.record).order_by(reviews.c.id.desc()).limit(latest).correlate(None))
    columns = select(labels.c.pre_category, pre_labels.c.rules, labels.c.checked, labels.c.category)
    query = columns.join_from(labels, pre_labels).where(recent, matching(connection, scored(EVERYTHING)))
    found: dict[LabelBasis, tuple[int, int]] = {}
    for proposed, rules, checked, category in connection.execute(query.where(labels.c.pre_category == SHOWN)):
        basis = basis_of(Category(proposed), rule_names(rules), checked)
        agreed, total = found.get(basis, (0, 0))
        found[basis] = agreed + (category == proposed), total + 1
    return found


def flagged(connection: Connection, chosen: Filter, flag: GraderFlag) -> Sequence[int]:
    """The rows of the chosen records that have this flag too."""
    both = matching(connection, chosen) & matching(connection, Filter(flag=(flag,), probes=True))
    return connection.scalars(select(labels.c.record).where(both).order_by(labels.c.record)).all()


def metadata_values(connection: Connection, chosen: Filter, column: str) -> list[tuple[int, str, str]]:
    """(row, version, value) for each value that a chosen record has in the column."""
    query = select(labels.c.record, labels.c.model_version, facets.c.text).join_from(labels, facets)
    rows = connection.execute(query.where(matching(connection, chosen)))
    return [(row, version, value) for row, version, text in rows for value in values_of(text, column)]
