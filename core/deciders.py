"""Who decided a pre-label, where that is someone who does not see every record."""

import re
from collections.abc import Collection

from llm_triage.core.judges import JUDGES
from llm_triage.core.message import Message
from llm_triage.core.prelabel import PreLabel
from llm_triage.core.taxonomy import Category, Refusal, checks_content

GRADER = "grader"  # A score that was set as the grader, too.
_MODEL = re.compile(r"(?:^|(?<=\+))(?:learned|judge_[a-z]+)(?=$|[-+])")  # In a rule's name, or in `PreLabel.labeller`.
_GIVES_A_CATEGORY = 0.5  # The least confidence.


def decided_by(label: PreLabel) -> str:
    """For a failure, the one that found it. For a pass, all that passed it, joined by commas. Empty for the rules."""
    if label.category is Category.NO_ERROR:
        # A note may say that the judge gave no answer.
        models = [] if label.notes else _MODEL.findall(label.labeller)
        return ",".join([GRADER, *models] if _is_graders_pass(label.reason) else models)
    rules = [f.rule for f in label.findings if f.category is label.category and f.confidence >= _GIVES_A_CATEGORY]
    if rules:
        return rules[0] if all(map(_MODEL.fullmatch, rules)) else ""
    return GRADER if label.category is Category.OTHER and label.settled else ""


def is_unchecked_pass(pre_category: str | None, refusal: str, checked: Collection[str], deciders: str) -> bool:
    """Whether a pre-label is a pass only because nothing was found. To refuse an unsafe prompt is a checked pass."""
    judged = any(name in JUDGES for name in deciders.split(","))
    return pre_category == Category.NO_ERROR and refusal == Refusal.NONE and not (checks_content(checked) or judged)


def _is_graders_pass(reason: str) -> bool:
    """A score's sentence may follow the grader's."""
    if not isinstance(reason, Message):
        return False
    return reason.id == "label.grader_passed" or any(map(_is_graders_pass, reason.values.get("parts", ())))
