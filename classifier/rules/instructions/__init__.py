"""The instruction rules: does the output keep the orders that can be counted or matched?

`reading` finds orders in prose and `constraints` in a column. `checks` has a check for each kind, which names its rule.
"""

from collections.abc import Iterator, Sequence

from llm_triage.classifier.precedence import STRONG
from llm_triage.classifier.rules.instructions import constraints
from llm_triage.classifier.rules.instructions.checks import CHECKS, CannotTellError
from llm_triage.classifier.rules.instructions.instruction import Instruction, InstructionKind
from llm_triage.classifier.rules.instructions.reading import instructions_of
from llm_triage.classifier.text import without_thinking
from llm_triage.core.message import Message
from llm_triage.core.prelabel import Finding
from llm_triage.core.record import Record
from llm_triage.core.taxonomy import Subtype

_NO_ANSWER = (Subtype.EMPTY_OUTPUT, Subtype.TRUNCATED, Subtype.DEGENERATE_OUTPUT)


class InstructionRule:
    """The rule for one record. After it has run, `checked` says whether any instruction could be checked."""

    def __init__(self, record: Record) -> None:
        self.instructions: Sequence[Instruction] = instructions_of(record)
        self.notes: Sequence[str] = ()
        self.checked = False
        if (cell := record.metadata.get(constraints.COLUMN)) is not None:
            stated, self.notes = constraints.stated(cell)
            kinds = {each.kind for each in stated}
            self.instructions = [*stated, *(each for each in self.instructions if each.kind not in kinds)]

    def applies(self, record: Record, so_far: Sequence[Finding]) -> bool:
        """Only to a finished answer. A cut-off output or a loop has a label of its own."""
        if not self.instructions or record.error or record.tool_calls or record.hit_token_limit:
            return False
        return not any(each.kind in _NO_ANSWER and each.confidence >= STRONG for each in so_far)

    def __call__(self, record: Record) -> Iterator[Finding]:
        text = without_thinking(record.generation).lstrip()
        start, text = len(record.generation) - len(text), text.rstrip()
        for order in self.instructions:
            if record.expects_json and not order.exact and order.kind not in _INSIDE_JSON:
                continue
            try:
                breach = CHECKS[order.kind](text, order)
            except CannotTellError:
                continue
            self.checked = True
            if breach:
                id = "finding.instruction.constraint_broken" if order.exact else "finding.instruction.broken"
                reason = Message(id, instruction_quote=order.quote, found=breach.found)
                span = breach.span and (start + breach.span[0], start + breach.span[1])
                yield Finding(
                    Subtype.BROKEN_INSTRUCTION, reason, span, 0.97 if order.exact else 0.8, rule=order.kind.value
                )


# Where JSON is expected, the format rules check its shape, and other orders are about one of its values.
_INSIDE_JSON = (InstructionKind.REQUIRED_WORDS, InstructionKind.FORBIDDEN_WORDS)
