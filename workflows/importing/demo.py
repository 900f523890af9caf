"""The bundled outputs, in a database of their own, with some reviews and a failure mode."""

import atexit
import shutil
import tempfile
import tomllib
from pathlib import Path

from msgspec.structs import replace

from llm_triage.core.detectors import DetectorKind
from llm_triage.core.filters import Filter
from llm_triage.core.queue import Ordering
from llm_triage.core.taxonomy import Category
from llm_triage.formats.reading import Row
from llm_triage.workflows.importing.sources import Source
from llm_triage.workflows.importing.storing import import_files, import_records
from llm_triage.workflows.modes import detecting, managing
from llm_triage.workflows.modes.mark_files import import_marks
from llm_triage.workflows.project import Project, catalogue, open_project
from llm_triage.workflows.review import queues
from llm_triage.workflows.review.review_files import import_reviews

_FILES = Path(__file__).parent / "demo_data"
_REVIEWER = "model-labelled"  # A language model wrote the reviews and the marks.
# The story is of a team that moves to a smaller model.
_OLDEST_FIRST = ("SmolLM2-360M", "SmolLM2-360M-Instruct", "SmolLM2-135M", "SmolLM2-135M-Instruct")


def demo_project() -> Project:
    """Made afresh in a temporary folder, and gone when the process ends."""
    folder = tempfile.mkdtemp(prefix="llm-triage-demo-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    project = open_project(Path(folder) / "demo.db")
    labeller = project.acting_as(_REVIEWER)
    import_files(labeller, [Source(_FILES / "smollm2.jsonl", "smollm2")])
    catalogue.set_version_order(labeller, _OLDEST_FIRST)
    import_reviews(labeller, _FILES / "reviews.jsonl", "reviews.jsonl", reviewer=_REVIEWER)
    _add_mode(labeller)
    _add_synthetic_examples(labeller)
    return project


def _add_mode(project: Project) -> None:
    described = tomllib.loads((_FILES / "mode.toml").read_text(encoding="utf-8"))
    mode = managing.add(project, described["name"], described["definition"], Category.OVER_REFUSAL)
    import_marks(project, mode, _FILES / "marks.jsonl", "marks.jsonl", reviewer=_REVIEWER)
    detecting.detect(project, mode, DetectorKind.TEXT, described["detector_text"])


def _add_synthetic_examples(project: Project) -> None:
    """No model wrote them, so they are stored as a probe's outputs are: outside every version and rate."""
    with Source(_FILES / "synthetic.jsonl", "synthetic").open() as reading:
        import_records(project, (row.record for row in reading if isinstance(row, Row)), "synthetic", probe=True)
    synthetic = Filter(dataset=("synthetic",), probes=True)
    queues.create(project, "synthetic-agent-episodes", replace(synthetic, task=("agent",)), ordering=Ordering.GIVEN)
    queues.create(project, "synthetic-japanese", replace(synthetic, metadata=(("language", "ja"),)))
