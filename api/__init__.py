"""Error analysis of language model outputs. docs/python.md describes these names; all others are internal."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from llm_triage.classifier import categorize_failure, classify
    from llm_triage.core.assessment import Assessment
    from llm_triage.core.errors import TriageError
    from llm_triage.core.prelabel import Finding, PreLabel
    from llm_triage.core.record import Record
    from llm_triage.core.taxonomy import Category, Subtype
    from llm_triage.workflows.importing.classifying import classify_frame
    from llm_triage.workflows.notebook.project import TriageProject, open_project

_HOMES = {
    "Assessment": "core.assessment",
    "Category": "core.taxonomy",
    "Finding": "core.prelabel",
    "PreLabel": "core.prelabel",
    "Record": "core.record",
    "Subtype": "core.taxonomy",
    "TriageError": "core.errors",
    "TriageProject": "workflows.notebook.project",
    "categorize_failure": "classifier",
    "classify": "classifier",
    "classify_frame": "workflows.importing.classifying",
    "open_project": "workflows.notebook.project",
}
__all__ = [
    "Assessment",
    "Category",
    "Finding",
    "PreLabel",
    "Record",
    "Subtype",
    "TriageError",
    "TriageProject",
    "categorize_failure",
    "classify",
    "classify_frame",
    "open_project",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
