"""How many records of each version a rule has a finding in."""

from collections import Counter

from sqlalchemy import func, select

from llm_triage.core.filters import Filter, GraderFlag
from llm_triage.db.database import Connection
from llm_triage.db.filtering import matching
from llm_triage.db.tables.labelling import pre_labels
from llm_triage.db.tables.project import labels


def by_version_and_rule(connection: Connection, chosen: Filter) -> Counter[tuple[str, str]]:
    groups = (labels.c.model_version, pre_labels.c.rules)
    query = select(*groups, func.count()).join_from(labels, pre_labels).where(matching(connection, chosen))
    found: Counter[tuple[str, str]] = Counter()
    for version, rules, records in connection.execute(query.group_by(*groups)):
        found.update({(version, rule): records for rule in rule_names(rules)})
    return found


def rule_names(stored: str) -> list[str]:
    """From the `rules` column, which also holds how a grader differs from them."""
    return [name for name in stored.split("\n") if name and name not in tuple(GraderFlag)]
