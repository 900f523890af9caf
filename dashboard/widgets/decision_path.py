"""How one failure's cause was decided, with the siblings' outputs that decided it."""

from llm_triage.core.message import Message, sentences, words
from llm_triage.dashboard.widgets import record
from llm_triage.dashboard.widgets.grid import in_columns
from llm_triage.dashboard.widgets.text import line, notice, table
from llm_triage.workflows.analysis.attributing import Explanation


def show(explanation: Explanation) -> None:
    found = explanation.found
    next_step = found.next_step and Message("attribution.next_step", runs=found.next_step)
    notice(sentences(explanation.conclusion, next_step))
    table([words("causes.question"), words("causes.answer")], [(step.question, step.answer) for step in found.path])
    siblings = list(explanation.siblings.values())
    for column, sibling in in_columns(siblings, 2):
        with column:
            record.output(sibling)
    if len(found.evidence) > len(explanation.siblings.keys() & found.evidence):
        line(Message("causes.first_outputs", outputs=len(found.evidence)), quiet=True)
