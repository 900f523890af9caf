"""A small synthetic project in which a team has used every feature."""

from io import BytesIO

from llm_triage.core.actions import ActionStatus, Kind, Tracking
from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.core.review import Verdict
from llm_triage.core.taxonomy import Category, Cause
from llm_triage.workflows.accounts import managing
from llm_triage.workflows.analysis import actions, audit_samples
from llm_triage.workflows.endpoints import judging
from llm_triage.workflows.endpoints.endpoint_settings import Endpoint, Use
from llm_triage.workflows.exporting import exports, snapshots
from llm_triage.workflows.labelling import learning
from llm_triage.workflows.modes.managing import add as add_mode
from llm_triage.workflows.project import Role, catalogue
from llm_triage.workflows.report import pins
from llm_triage.workflows.review import agreement, guidelines, queues, reviewing
from support.mock_endpoint import contradicts, faithful, mock_endpoint
from support.projects import AS, add, output, review, stored
from support.reviewers import Reviewer

PASSWORD = "a synthetic password"
PROMPTS = 40
_BRUSH_OFF = {"generation": "Please take this to the service desk.", "passed": None}


def outputs(version, shift=0):
    """One of each category, then plain answers among which is a habit that no rule knows."""
    kinds = list(AS)[shift:] + list(AS)[:shift]
    rows = [output(kind, number, version) for number, kind in enumerate(kinds)]
    for number in range(len(rows), PROMPTS):
        wording = _BRUSH_OFF if number % 3 == 0 else {"generation": f"Shelf {number} has it.", "passed": None}
        rows.append(output("no_error", number, version, **wording))
    return [{"temperature": 0, "task": "chat", "語": "絵文字 🙂", **row} for row in rows]


def fill(project):
    add(project, outputs("v1"), "v1.jsonl")
    sampled = [{**row, "temperature": 1.4} for row in outputs("v2", 2)[:8]]
    add(project, [*outputs("v2", 1), *sampled, faithful(1, model_version="v2", task="rag")], "later")
    add(project, [output("no_error", 1, "base")], "probes", probe=True)
    catalogue.set_base_model(project, "v2", "base")
    catalogue.set_version_order(project, ["v1", "v2"])
    guidelines.write(project, {None: "Judge the answer, not its tone."})
    add_mode(project, "Brush-off")
    _review(project, stored(project, Filter(model_version=("v1",))))
    audit_samples.draw(project, 3, seed=1)
    with mock_endpoint(contradicts) as judge:
        judging.run(project, judging.plan(project, Filter(task=("rag",)), Endpoint(Use.JUDGE, judge.url, "judge", 1)))
    learning.learn(project)
    Reviewer(project, "reviewer-b", queues.create(project, "pairs", size=4, reviewers=3, blind=True, seed=1)).sync()
    actions.track(project, Kind(Category.REASONING), Tracking("reviewer-a", ActionStatus.IN_PROGRESS, "理由", "v1"))
    pins.set_pinned(project, stored(project)[3].key, True)
    snapshots.freeze(project, "first", EVERYTHING)
    exports.export(project, EVERYTHING, "dpo", BytesIO())
    managing.add(project, "admin", Role.ADMIN, PASSWORD)


def _review(project, records):
    for each in records:
        brushes_off = each.record.generation == _BRUSH_OFF["generation"]
        details = {"subtype": "Brush-off", "correction": "Shelf 1 has it.", "spans": ((0, 6),)} if brushes_off else {}
        review(project, each.key, "other" if brushes_off else each.pre_label.category, **details)
    for each in records[3:6]:
        review(project, each.key, "other", "reviewer-b", note="NUL \0 and 日本語", cause=Cause.SETUP)
    agreement.decide(project, records[4].key, Verdict(Category.FORMATTING))
    reviewing.undo(project, records[5].key, stored(project)[5].history[-1].id)
