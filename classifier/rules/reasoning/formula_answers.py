"""Answers that are formulas: finds them in an output, for `algebra` to compare."""

import re

from llm_triage.classifier.rule import GaveUpError
from llm_triage.classifier.rules.reasoning.answer_match import NO_ANSWER, AnswerMatch
from llm_triage.classifier.rules.reasoning.statements import EXPLAINS, declared, is_boxed, sentences
from llm_triage.core.message import Message
from llm_triage.core.prelabel import Span

MAX_FORMULA = 1000

FUNCTION_NAMES = r"sqrt|pi|(?:arc)?(?:sin|cos|tan)h?|cot|sec|csc|log|ln|exp|alpha|beta|theta"
TEXT_COMMAND = r"\\(?:text(?:bf|it|rm|normal)?|mbox|math(?:rm|bf|it)) ?\{([^{}]*)\}"
_NOT_VARIABLES = re.compile(
    rf"\\(?:begin|end|operatorname)\{{\w+\}}|{TEXT_COMMAND}|\\[A-Za-z]+|(?<![a-z])(?:{FUNCTION_NAMES}|and|or)"
)
_SURE_SIGN = re.compile(r"\\[A-Za-z{]|[√π∞±≤≥≠∪]|[\w)}|] ?(?:[\^=]|[<>]=?) ?[-\w({\\.]|\d_\{?\d|\bsqrt\(|[a-z\d)][²³]")
_LIKELY_SIGN = re.compile(
    r"[\w)] ?(?:[+*×÷·]|\*\*) ?[-\w(]|[\w)] [-/] [\w(]|[a-z)][-/][\da-z(]|\d[-/][a-z(]|\A-[a-z(]|\A-?[\d.]+ ?[a-z(]"
    r"|[\da-z)]!|\A[(\[{].*,.*[)\]}]\Z|\b(?:sin|cos|tan|log|ln|exp)[ (]|\)\(|\A-?\d+, ?-?\d+\Z"
)
_TWO_WORDS = re.compile(r"[^\W\d_]{3,},? [^\W\d_]{2,}|[^\W\d_]{2,} [^\W\d_]{3,}|[^\W\d_]{6}|[\u3040-\u9fff]")
_SHORT_WORDS = "am|an|as|at|be|by|do|he|if|in|is|it|me|my|no|of|on|so|to|up|us|we|cm|km|kg|mm|ft|pm"
_WORD = re.compile(rf"[^\W\d_]{{3}}|[A-Z]\w|\b(?:{_SHORT_WORDS})\b|[A-Z]-|\d(?:s|st|nd|rd|th)\b|:")
_PROSE = re.compile(
    rf"(?P<latex>\\(?:begin|end)\{{\w+\}}|{TEXT_COMMAND}|\\[A-Za-z]+)"
    rf"|(?<![\w^])(?!(?:{FUNCTION_NAMES})x?\b|and\b|or\b)"
    rf"(?:[A-Za-z]+'[a-z]+|[A-Za-z]{{3,}}|(?i:{_SHORT_WORDS})|I(?= [a-z]))(?![\w^])"
    r"|[\u3001-\u9fff]+|:(?!\d)"
)
_EDGE = re.compile(r"(?:[\s,.;*`\"]|\b(?:and|or)\b)*")
_MATHEMATICAL = re.compile(rf"[\d√π∞]|\\[A-Za-z]|\w ?[-+*/^=<>] ?[\w(]|\b(?:{FUNCTION_NAMES})\b|\$[a-z]\$")
_NOT_THE_ANSWER = re.compile(r"(?:\b(?:not|for|when|where|if|since|because|rather than|instead of)|n't) \Z")


def without_text_commands(latex: str) -> str:
    r"""As it reads: `$15\text{ cm}$` is "15 cm"."""
    if "\\" not in latex and not latex.endswith("$"):
        return latex
    latex = re.sub(r"\A\$+(.+?)\$+\Z|\A\\[(\[](.+)\\[)\]]\Z", r"\1\2", latex.strip())
    latex = re.sub(r"\\! *|\^\{?(?:\\circ| ?(?:st|nd|rd|th))\}?", "", re.sub(TEXT_COMMAND, r" \1", latex))
    return " ".join(re.sub(r"(?<!\\)\\[ ;]|~", " ", latex).split())


def is_formula(text: str) -> bool:
    """Names, dates and ranges such as "B-52" and "1914-1918" are not."""
    variables = _NOT_VARIABLES.sub(" ", text)
    if _SURE_SIGN.search(text):
        return not _TWO_WORDS.search(variables)
    return _LIKELY_SIGN.search(text) is not None and not _WORD.search(variables)


def compare_formula(text: str, start: int, reference: str, prompt: str) -> AnswerMatch | None:
    """None if the reference cannot be read."""
    found = _formulas(text, start, prompt)
    for span in found:
        if (verdict := formula_verdict(text, span, reference)) is None or verdict.matches:
            return verdict
    return formula_verdict(text, found[0], reference) if found else NO_ANSWER


def formula_verdict(text: str, span: Span, reference: str) -> AnswerMatch | None:
    """Compares the formula at `span`. None if the reference cannot be read."""
    from llm_triage.classifier.rules.reasoning.algebra import Equality, equality
    from llm_triage.classifier.rules.reasoning.latex import as_latex

    answer = text[slice(*span)]
    if answer.replace(" ", "") == reference.replace(" ", ""):
        return AnswerMatch(True, span)
    if max(len(answer), len(reference)) > MAX_FORMULA:
        raise GaveUpError(Message("finding.gave_up.formula_too_long", limit=MAX_FORMULA))
    result = equality(as_latex(reference), as_latex(answer))
    if result is Equality.UNREADABLE_REFERENCE:
        return None
    return AnswerMatch(result is Equality.EQUAL, span, 0.6 if result is Equality.UNREADABLE_ANSWER else 0.9)


def _formulas(text: str, start: int, prompt: str) -> list[Span]:
    """The one that is declared; else the closing one, and the opening one if an explanation follows it."""
    for span in declared(text, start):
        if is_boxed(text, span) or is_formula(text[slice(*span)]):
            return [span]
        if found := _between_words(text, span, prompt):
            return found[:1]
    spans = sentences(text, start)
    closing = next((found for span in reversed(spans) if (found := _between_words(text, span, prompt))), [])
    leads = len(spans) > 1 and EXPLAINS.match(text, *spans[1])
    return closing[-1:] + (_between_words(text, spans[0], prompt)[-1:] if leads else [])


def _between_words(text: str, span: Span, prompt: str) -> list[Span]:
    """A sentence's formulas, less its conditions, denials, bare numbers and what it repeats from the prompt."""
    words = [word.span() for word in _PROSE.finditer(text, *span) if not word["latex"]]
    found = []
    for (_, start), (end, _) in zip([(0, span[0]), *words], [*words, (span[1], 0)], strict=True):
        start = edge.end() if (edge := _EDGE.match(text, start, end)) else start
        piece = re.sub(r" (?:and|or|a)\Z", "", text[start:end].rstrip(' \n,.;*`"(')).rstrip(",")
        if _MATHEMATICAL.search(piece) and not _NOT_THE_ANSWER.search(text, max(0, start - 12), start):
            found.append((start, start + len(piece)))
    new = [(start, end) for start, end in found if text[start:end].strip("$") not in prompt] or found
    return [(start, end) for start, end in new if not text[start:end].isdecimal()] or new
