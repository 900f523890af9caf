import re
from pathlib import Path

from llm_triage.classifier.rules import actions, formatting, given, grounding, reasoning, refusal
from llm_triage.classifier.rules.instructions.instruction import InstructionKind

DOCS = Path(__file__).parents[3] / "docs"


def test_the_reference_lists_exactly_the_built_in_rules():
    rules = (
        *given.RULES,
        *refusal.RULES,
        *formatting.RULES,
        *grounding.RULES,
        *reasoning.ANSWER_RULES,
        *reasoning.RULES,
        *actions.EXPECTED_RULES,
        *actions.RULES,
    )
    pages = "".join((DOCS / name).read_text(encoding="utf-8") for name in ("rule-reference.md", "instructions.md"))
    first_cells = re.findall(r"^\| (`[^|]+)\|", pages, re.MULTILINE)
    assert set(re.findall(r"\w+", " ".join(first_cells))) == {*(rule.__name__ for rule in rules), *InstructionKind}
