"""Writes the judge's prompts about modes, and reads its replies. Nothing here makes a call."""

from collections.abc import Sequence
from typing import Any, Literal

import msgspec

from llm_triage.classifier.judge import Prompt
from llm_triage.classifier.judge.material import material
from llm_triage.classifier.modes import instructions
from llm_triage.classifier.modes.matching import reply_text
from llm_triage.classifier.text import excerpt
from llm_triage.core.metadata import grader_reason
from llm_triage.core.record import Record
from llm_triage.core.stored import StoredRecord
from llm_triage.core.taxonomy import FAILURES

MOST_MODES = 6


class ModeVerdict(msgspec.Struct):
    reason: str
    verdict: Literal["present", "absent", "cannot_tell"]


class ProposedMode(msgspec.Struct):
    name: str
    definition: str
    category: str
    examples: list[int]  # Places in the list that was sent, from 1.


def to_detect(definition: str, examples: Sequence[tuple[Record, bool]], record: Record) -> Prompt[ModeVerdict]:
    shown = [{**_in_short(each, 1500), "verdict": "present" if present else "absent"} for each, present in examples]
    whole = {"examples": shown, "record": {name: part for name, part in material(record).items() if part is not None}}
    return Prompt(instructions.DETECT.format(definition=definition), whole, ModeVerdict)


def detection_in(prompt: Prompt[ModeVerdict], reply: str) -> bool | None:
    """None unless the reply says one thing, present or absent."""
    said = {each.verdict if each else None for each in prompt.verdicts(reply)}
    return True if said == {"present"} else False if said == {"absent"} else None


def to_suggest(noted: Sequence[tuple[StoredRecord, str]], known: Sequence[str]) -> Prompt[ProposedMode]:
    """`noted` pairs each record with its reviewers' notes, which may be empty."""
    listed = []
    for number, (stored, note) in enumerate(noted, 1):
        findings = (each.reason for each in stored.pre_label.findings if each.category is stored.label.category)
        said = {"note": note, "grader_reason": grader_reason(stored.record.metadata), "finding": next(findings, "")}
        brief = {name: excerpt(str(text), 300) for name, text in said.items() if text}
        listed.append({"number": number, **_in_short(stored.record, 300), **brief})
    told = instructions.SUGGEST.format(most=MOST_MODES, categories=" or ".join(f'"{each}"' for each in FAILURES))
    return Prompt(told, {"known_modes": list(known), "records": listed}, ProposedMode)


def _in_short(record: Record, characters: int) -> dict[str, Any]:
    return {"request": excerpt(record.prompt or "", characters // 2), "output": excerpt(reply_text(record), characters)}
