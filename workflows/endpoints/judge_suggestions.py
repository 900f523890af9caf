"""Has the judge propose modes, and keeps only the examples that are real records."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from llm_triage.classifier.judge import UnusableError
from llm_triage.classifier.judge.question import brief
from llm_triage.classifier.modes import prompts
from llm_triage.classifier.text import excerpt
from llm_triage.core.errors import EndpointError
from llm_triage.core.filters import Filter
from llm_triage.core.message import Message, sentences
from llm_triage.core.progress import Progress, silent
from llm_triage.core.stored import StoredRecord
from llm_triage.core.taxonomy import FAILURES, Category
from llm_triage.workflows.endpoints.endpoint_settings import Endpoint, checked
from llm_triage.workflows.endpoints.judge_calls import CallCount, CallLog, CountedPlan, JudgeCall, call_for
from llm_triage.workflows.modes import managing, suggestions
from llm_triage.workflows.modes.suggesting import SuggestionResult, example_keys, material_in, offer_new, usual_category
from llm_triage.workflows.modes.suggestions import ModeSuggestion
from llm_triage.workflows.project import Project, Role

_SHOWN_TO_THE_JUDGE = 60


@dataclass(frozen=True)
class SuggestionPlan(CountedPlan):
    shown: Sequence[StoredRecord] = field(repr=False)
    call: JudgeCall = field(repr=False)
    count: CallCount

    @property
    def summary(self) -> Message:
        return self.count.summary(len(self.shown))


def plan(project: Project, chosen: Filter, endpoint: Endpoint) -> SuggestionPlan:
    """Counts the judge's one call, and does not make it."""
    endpoint, material = checked(endpoint), material_in(project, chosen)
    shown = sorted(material, key=lambda each: (not each.note, not each.remark))[:_SHOWN_TO_THE_JUDGE]
    known = [
        *(each.name for each in managing.listing(project)),
        *(each.name for each in suggestions.dismissed(project)),
    ]
    call, count = call_for(endpoint, shown[0].stored.row, prompts.to_suggest(shown, known)), CallCount(endpoint)
    count.add(project, call)
    return SuggestionPlan([each.stored for each in shown], call, count)


def by_judge(project: Project, planned: SuggestionPlan, progress: Progress = silent) -> SuggestionResult:
    project.require(Role.ADMIN, "run_the_judge")
    replies: list[str | UnusableError] = []
    log, waiting = CallLog(), Message("suggestion.waiting")
    calls = [(None, planned.call)]
    log.ask(project, planned.endpoint, calls, lambda _, reply: replies.append(reply), lambda: progress(None, waiting))
    if not isinstance(reply := replies[0], str):
        raise EndpointError(sentences(*log.warnings))
    proposals, shown = planned.call.prompt.verdicts(reply), dict(enumerate(planned.shown, 1))
    found, invented = [], 0
    for each in filter(None, proposals):
        real = [shown[number] for number in dict.fromkeys(each.examples) if number in shown]
        invented += len(set(each.examples)) - len(real)
        if real and (name := excerpt(brief(each.name), managing.LONGEST_NAME)):
            category = Category(each.category) if each.category in FAILURES else usual_category(real)
            found.append(ModeSuggestion(name, brief(each.definition) or name, category, example_keys(real)))
    return SuggestionResult(len(shown), *offer_new(project, found), True, invented, len(proposals) - len(found))
