"""Checks each calculation in an output. Where a reading is in doubt, it says nothing."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise, product
from math import isclose
from typing import NamedTuple

from llm_triage.classifier.rule import GaveUpError
from llm_triage.classifier.rules.reasoning.calculator import evaluate
from llm_triage.classifier.rules.reasoning.equations import Equation, equations
from llm_triage.classifier.rules.reasoning.notation import as_plain_arithmetic
from llm_triage.classifier.rules.reasoning.screening import doubtful_lines
from llm_triage.classifier.text import answer_start, excerpt
from llm_triage.core.message import Message
from llm_triage.core.prelabel import Finding, Span
from llm_triage.core.record import Record
from llm_triage.core.taxonomy import Subtype

MAX_EQUATIONS = 5000
MAX_FINDINGS = 20

_DECIMALS = re.compile(r"\.(\d+)")
_ROUNDED = re.compile(r"\.(?:\d{3,}|\d?(?:33?|6[67])\b|14\b)")
_OPERATOR = re.compile(r"[\d)%A-Z] *[-+*/^(]")
_LONE_FRACTION = re.compile(r"\d+/\d+")
_RANGE = re.compile(r"\d+-\d+")
_FIRST_NUMBER = re.compile(r"[\d.,]+(?= *[-+*/])")
_CONVERSIONS = (7, 10, 12, 16, 24, 60, 100, 1000, 3600, 10**4, 10**6, 10**9)
# Other arithmetics, dates and clock times, and sums that are quoted in order to be denied.
_NOT_ASSERTED = re.compile(
    r"\bmod|\bbase[ -]\d|binary|octal|\bhex|remainder|\b(?:false|wrong|incorrect|mistake|error|impossible"
    r"|absurd|slogan)|contradict|not (?:true|correct|right|possible|equal|valid)|which is not|\bif\b[^,]*=|[≠?]"
    r"|\bR ?\d|あまり|余り|誤|間違|進[数法]|\b\d{4}([-/])\d\d\1\d\d\b|\d ?[ap]\.?m\b"
    r"|\bxor\b|concatenat|megapixel|\b[KMGT]iB\b",
    re.IGNORECASE,
)


class _Slip(NamedTuple):
    calculation: Span
    claimed: Span
    result: float


def arithmetic(record: Record) -> Iterator[Finding]:
    """A slip in a thinking block, or in a passage that the output copies, is not counted."""
    text = record.generation
    if text.startswith(("{", '["', "[{")):
        return
    names: dict[str, float] = {}
    found, limit = 0, None
    for count, (offset, line, equation) in enumerate(_equations_of(text)):
        if count == MAX_EQUATIONS:
            raise GaveUpError(Message("finding.gave_up.too_many_calculations", limit=MAX_EQUATIONS))
        try:
            slip = _first_slip(equation, names)
        except GaveUpError as error:
            limit = error
            continue
        if not slip:
            continue
        start, end = slip.calculation[0], slip.claimed[1]
        if _is_asserted(line, (start, end), record):
            yield Finding(Subtype.ARITHMETIC_ERROR, _reason(slip, line), (offset + start, offset + end), 0.96)
            if (found := found + 1) == MAX_FINDINGS:
                break
    if limit:
        raise limit


def _reason(slip: _Slip, line: str) -> Message:
    return Message(
        "finding.reasoning.wrong_integer" if isinstance(slip.result, int) else "finding.reasoning.wrong_decimal",
        calculation_quote=excerpt(line[slice(*slip.calculation)]),
        result=slip.result,
        claimed_quote=excerpt(line[slice(*slip.claimed)]),
    )


def _equations_of(text: str) -> Iterator[tuple[int, str, Equation]]:
    for offset, line in doubtful_lines(text, answer_start(text)):
        for equation in equations(as_plain_arithmetic(line)):
            yield offset, line, equation


def _first_slip(equation: Equation, names: dict[str, float]) -> _Slip | None:
    values = [evaluate(side.text, names) for side in equation.sides]
    if equation.name:
        names.pop(equation.name, None)
        if values[-1] is not None and "(" in equation.sides[0].text:
            names[equation.name] = values[-1]
    if values[0] is not None and values[0] == values[-1]:
        return None  # A typo in the middle of a chain does not change its result.
    for (left, worked), (right, claimed) in pairwise(zip(equation.sides, values, strict=True)):
        if worked is None or claimed is None or worked == claimed or not _OPERATOR.search(left.text):
            continue
        if not _is_excused(left.text, right.text, worked, claimed, equation):
            return _Slip((left.start, left.end), (right.start, right.end), worked)
    return None


def _is_excused(left: str, right: str, worked: float, claimed: float, equation: Equation) -> bool:
    if _LONE_FRACTION.fullmatch(left) and worked < 1 < claimed and "%" not in right:
        return True  # "3/4 = 75 pupils" names a share.
    if _RANGE.fullmatch(left) and worked < 0 < claimed != -worked:
        return True  # "Ages 18-24 = 35%"
    if "%" in left and ("+" in left or "-" in left) and "*" not in left and "%" not in right:
        return True  # "80 + 10%" adds a tenth of 80.
    inexact = equation.is_approximate or (_ROUNDED.search(left) and ("*" in left or "/" in left))
    running = _FIRST_NUMBER.match(right)
    share = 0.05 if equation.is_approximate else 0.011 if inexact else 0.005 if "." in right and running else 1e-12
    # One unit in the last place allows for rounding either way, and for cutting off.
    step = 0.999 * 10.0 ** -max(map(len, _DECIMALS.findall(right)), default=0)
    if "." not in right and _OPERATOR.search(right):
        step = 0
    if "%" in right:
        if abs(worked - claimed * 100) <= step:  # "3 / 7 * 100 = 42.86%"
            return True
        step /= 100
    are_whole = isinstance(worked, int) and isinstance(claimed, int) and not inexact
    if not are_whole and isclose(worked, claimed, rel_tol=share, abs_tol=step):
        return True
    readings, claims = [worked], [claimed]
    if "/" in left or "/" in right:
        readings.append(evaluate(left, {}, tight_fractions=True) or worked)
        claims.append(evaluate(right, {}, tight_fractions=True) or claimed)
    if running:  # "2 + 3 = 5 * 2 = 10" carries on from its result.
        claims.append(evaluate(running[0], {}) or claimed)
    scales = _CONVERSIONS if equation.has_measure else (100,) if "%" in left else ()
    readings += [value for scale in scales for value in (worked * scale, worked / scale)]
    return any(pair != (worked, claimed) and isclose(*pair, rel_tol=share) for pair in product(readings, claims))


def _is_asserted(line: str, span: Span, record: Record) -> bool:
    start, end = span
    if _NOT_ASSERTED.search(line, max(0, start - 120), end + 80):
        return False
    written = line[start:end].replace(" ", "")
    return not any(written in _without_spaces(source) for source in (record.prompt, record.context) if source)


@lru_cache(maxsize=2)
def _without_spaces(source: str) -> str:
    return source.replace(" ", "")
