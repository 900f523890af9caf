"""Whether a project still holds findings from release 0.1.0, which cannot be shown in another language."""

from llm_triage.db.labelling import old_format
from llm_triage.workflows.project.access import Project

_RULES = "rules"  # The labeller's stored name. Importing its class would load every rule.
_without: set[tuple[str, str]] = set()  # Finding none reads every record, and a project never gains one.


def has_english_findings(project: Project) -> bool:
    identity = (project.database.name, project.revision()[0])
    if identity not in _without:
        with project.database.read() as connection:
            if old_format.remains(connection, _RULES):
                return True
        _without.add(identity)
    return False
