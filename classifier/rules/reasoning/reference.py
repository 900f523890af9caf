"""The final answer against the reference."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TypeGuard

from llm_triage.classifier.rule import GaveUpError, shared_by_rules
from llm_triage.classifier.rules.formatting.json_text import locate, parse
from llm_triage.classifier.rules.reasoning.answer_match import NO_ANSWER, AnswerMatch
from llm_triage.classifier.rules.reasoning.choice_answers import (
    as_choice,
    as_truth,
    compare_choice,
    compare_truth,
    option_named_in,
    options_of,
)
from llm_triage.classifier.rules.reasoning.formula_answers import (
    compare_formula,
    formula_verdict,
    is_formula,
    without_text_commands,
)
from llm_triage.classifier.rules.reasoning.json_answers import compare_json
from llm_triage.classifier.rules.reasoning.list_answers import (
    as_letters,
    as_names,
    as_numbers,
    compare_letters,
    compare_names,
    compare_numbers,
)
from llm_triage.classifier.rules.reasoning.number_answers import as_number, compare_number
from llm_triage.classifier.rules.reasoning.numerals import Numeral, narrow, numerals
from llm_triage.classifier.rules.reasoning.reference_kinds import (
    ANSWER_KEY,
    asks_for_code,
    final_part,
    is_code,
    is_open_task,
    is_sentence,
    is_short,
    unwrapped,
)
from llm_triage.classifier.rules.reasoning.statements import (
    after_withdrawn,
    answer_end,
    declared,
    is_boxed,
    stays_in_thought,
)
from llm_triage.classifier.rules.reasoning.text_answers import compare_text, plain, telling_words
from llm_triage.classifier.text import answer_start, excerpt
from llm_triage.core.message import Message
from llm_triage.core.prelabel import Finding, Span
from llm_triage.core.record import Record
from llm_triage.core.taxonomy import Subtype

MAX_ALTERNATIVES = 50

_ASKS = re.compile(
    r"\b(?:who|whom|whose|when|where|which|what|how (?:many|much|long|tall|high|old|far|big))\b|^\W*(?:q\w*: )?"
    r"(?:name|is|was|are|were|did|does|do|has|can|true or false)\b|\bcapital of\b"
    r"|[誰何]|だれ|どこ|いつ|どれ|どの|いくつ|は[?]|ですか",
    re.IGNORECASE,
)
_NEEDS_WORKING = re.compile(
    r"\b(?:if|calculate|compute|solve|sum|product of|average|probability|total|remainder|left|remain|next|twice|half|"
    r"plus|minus|times|divided|square[d]?|root|prime|percent|letters?|follows?|conclu\w+|infer\w*|assum\w+|suppose|"
    r"argument|passage|completion|than|all \w+ are)\b|[=+×÷^%$]|\d ?[*/!]"
    r"|計算|合計|残り|全部で|合わせて|ならば|確率|平均",
    re.IGNORECASE,
)
_QUANTITY = re.compile(r"\b(?!(?:1[0-9]|20)\d\d\b)\d+\b(?![,.]\d)|\d+[個人円枚本匹冊台]")
_STATEMENT = re.compile(r"[a-z]{2}\. +[A-Z]|。.")
_FIRST_OPTION = re.compile(r"\s\(?[Aア][).:]")
_ASKS_FOR_ONE = re.compile(r"\b(?:when|year|how (?:many|much|long|old|far|tall))\b|いつ|何年", re.IGNORECASE)
_NAMES_A_SCALE = re.compile(r"dozen|hundred|thousand|illion|\dk\b", re.IGNORECASE)
_YEAR = re.compile(r"\b(?:1[0-9]|20)\d\d\b")


def final_answer(record: Record) -> Iterator[Finding]:
    differences = [comparison for comparison in _compare_record(record) if not comparison.matches]
    if not differences:
        return
    reference = excerpt(_reference_of(record))
    answered = differences[0].span and not differences[0].reason
    kind = Subtype.WRONG_FACT if answered and _asks_for_a_fact(record) else Subtype.WRONG_ANSWER
    for _, span, confidence, reason in differences:
        yield Finding(kind, reason or _reason(record.generation, span, reference), span, confidence)


def _reason(text: str, answer: Span | None, reference: str) -> Message:
    if answer is None:
        return Message("finding.answer.missing", reference_quote=reference)
    return Message("finding.answer.wrong", output_quote=excerpt(text[slice(*answer)]), reference_quote=reference)


def matches_reference(record: Record) -> bool:
    try:
        comparisons = _compare_record(record)
    except GaveUpError:
        return False
    return bool(comparisons) and comparisons[0].matches


def is_comparable(record: Record) -> bool:
    """Whether rules can tell a wrong answer from the record's reference. Prose and code need a person or a judge."""
    try:
        return bool(_compare_record(record))
    except Exception:  # `final_answer` met the same error, and its check is noted as unfinished.
        return True


def _reference_of(record: Record) -> str:
    """An object round the answer is dropped, unless the output is meant to be such an object."""
    reference = final_part(record.reference or "")
    if not reference.startswith("{") or record.tool_calls or record.expects_json:
        return reference
    if "json" in (record.prompt or "").lower() or isinstance(parse(record.generation).value, dict):
        return reference
    while isinstance(wrapper := _structure(reference), dict) and (inner := unwrapped(wrapper)) is not None:
        reference = final_part(inner)
    return reference


@shared_by_rules
def _compare_record(record: Record) -> tuple[AnswerMatch, ...]:
    """Empty where the reference is not compared."""
    text, reference = record.generation, _reference_of(record)
    if record.tool_calls and not text[answer_start(text) :].strip():
        # The call is the output, and its arguments have no place in the text to point at.
        expected = _structure(reference)
        call = record.tool_calls[0]
        if not isinstance(expected, dict) or {"name", "arguments"} <= expected.keys():
            return ()
        return tuple(c._replace(span=None) for c in compare_json(call.arguments, parse(call.arguments), expected))
    if not reference:
        return ()
    first = _compare(text, reference, record.prompt or "")
    if first and not first[0].matches:
        others = (_compare(text, target, record.prompt or "") for target in _other_targets(record))
        return next((found for found in others if found and found[0].matches), first)
    return first


def _other_targets(record: Record) -> list[str]:
    """An Inspect log can give several right answers, of which the reference is the first."""
    targets = record.metadata.get("targets")
    if not isinstance(targets, list) or [str(each) for each in targets[:1]] != [record.reference]:
        return []
    return [target for each in targets[1:MAX_ALTERNATIVES] if (target := final_part(str(each)))]


def _compare(text: str, reference: str, prompt: str) -> tuple[AnswerMatch, ...]:
    start = answer_start(text)
    if text[start:].strip() == reference:
        return (AnswerMatch(True, (start, len(text))),)
    expected, accepted = _structure(reference), [reference]
    if expected is not None:
        output = parse(text)
        if not _is_list_of_answers(expected) or (
            isinstance(output.value, list) and "\\boxed" not in text and _is_the_answer(text, output.span, expected)
        ):
            return tuple(compare_json(text, output, expected))
        accepted = _accepted(expected, reference, text, prompt)
    tried = []
    for answer in accepted:
        if comparison := _compare_one(text, start, answer, prompt):
            if comparison.matches:
                return (comparison,)
            tried.append(comparison)
    return tuple(tried[:1])


def _is_list_of_answers(value: object) -> TypeGuard[list[object]]:
    return isinstance(value, list) and bool(value) and all(isinstance(item, str | int | float) for item in value)


def _is_the_answer(text: str, span: Span | None, expected: list[object]) -> bool:
    """Whether an array in the output is its answer, and not a citation such as "[1]" beside an answer in words."""
    is_citation = span and re.fullmatch(r"\[\d+\]", text[slice(*span)]) and text.strip() != text[slice(*span)]
    return not (is_citation and isinstance(expected[0], str))


def _accepted(items: list[object], reference: str, text: str, prompt: str) -> list[str]:
    """Beside an answer that is no array, numbers or option letters are all needed, and any one text will do."""
    answers = [answer for item in items[:MAX_ALTERNATIVES] if (answer := str(item).strip())]
    if not any(isinstance(item, str | bool) for item in items) and not _ASKS_FOR_ONE.search(prompt):
        is_interval = len(items) == 2 and re.search(r"[(\[][^()\[\]]{1,40},[^()\[\]]{1,40}[)\]]|[<≤]|\\le", text)
        return [reference if is_interval else ", ".join(map(str, items))]
    together = ", ".join(answers)
    return [together] if options_of(prompt) and len(as_letters(together, prompt)) == len(answers) else answers


def _compare_one(text: str, start: int, reference: str, prompt: str) -> AnswerMatch | None:
    """None where the reference is not compared."""
    reference = narrow(reference)
    if is_code(reference):
        return AnswerMatch(True) if text[start:].split() == reference.split() else None
    if not (is_short(reference) or is_formula(reference) or as_numbers(reference)):
        return AnswerMatch(True) if plain(text[start:]) == plain(reference) else None
    output = parse(text) if text.startswith(("{", "```json"), start) else None
    if output and output.span and isinstance(output.value, dict):
        for key in list(filter(ANSWER_KEY.fullmatch, output.value))[-1:]:
            start, end = locate(text, output.span[0], [key])
            text = text[:end]
    if stays_in_thought(text):
        return AnswerMatch(False, None, 0.7, Message("finding.answer.only_thought"))
    text = narrow(text[: answer_end(text, start, prompt)])
    start = after_withdrawn(text, start)
    comparison = _compare_by_kind(text, start, reference, prompt)
    if comparison and not comparison.matches and _FIRST_OPTION.search(prompt):
        for letter, option in options_of(prompt).items():
            if _is_same_option(option, reference) and (picked := compare_choice(text, start, letter, prompt)).span:
                return picked
    return comparison


def _is_same_option(option: str, reference: str) -> bool:
    if is_formula(reference):
        return option.replace(" ", "").strip("$") == reference.replace(" ", "").strip("$")
    return not as_choice(reference) and plain(option) == plain(reference)


def _compare_by_kind(text: str, start: int, reference: str, prompt: str) -> AnswerMatch | None:
    bare, letter, truth, number = _readings(reference)
    if letter and (len(bare) <= 3 or options_of(prompt)):
        return compare_choice(text, start, letter, prompt)
    if letter := _FIRST_OPTION.search(prompt) and option_named_in(bare, prompt):
        return compare_choice(text, start, letter, prompt)
    if truth is not None:
        return compare_truth(text, start, truth)
    if number:
        return _compare_to_number(text, start, number, bare, prompt)
    if letters := as_letters(bare, prompt):
        comparison = compare_letters(text, start, letters, prompt)
        if comparison.matches or not bare.isalpha() or options_of(prompt):  # Otherwise "CD" may be a word.
            return comparison
    if numbers := as_numbers(bare):
        comparison = compare_numbers(text, start, numbers, prompt)
        stated = _stated_formula(text, start)
        return formula_verdict(text, stated, bare) if stated and not as_numbers(text[slice(*stated)]) else comparison
    if not bare or asks_for_code(prompt):
        return None
    if is_formula(bare):
        return compare_formula(text, start, reference, prompt)
    if not text[start:].strip():
        return NO_ANSWER
    if items := as_names(bare, prompt):
        comparison = compare_names(text, start, items, prompt)
    else:
        comparison = compare_text(text, start, bare, prompt)
    if comparison.matches:
        return comparison
    is_open = is_open_task(bare, prompt) or (
        is_sentence(bare) and len(telling_words(bare, prompt)) > (3 if bare.isascii() else 1)
    )
    return None if is_open else comparison


def _compare_to_number(text: str, start: int, number: Numeral, reference: str, prompt: str) -> AnswerMatch | None:
    if stated := _stated_formula(text, start):
        value = reference[slice(*number.span)] if number.percent or number.decimals else str(number.value)
        return formula_verdict(text, stated, value)
    comparison = compare_number(text, start, number, prompt)
    if comparison.matches and comparison.span and number.scale == 1:
        # "5 million" is 5 only where the question counts in millions.
        is_scaled = any(n.scale > 1 and n.value != number.value for n in numerals(text, *comparison.span))
        return comparison._replace(matches=not is_scaled or bool(_NAMES_A_SCALE.search(prompt + reference)))
    is_year = not comparison.matches and _YEAR.fullmatch(reference)
    if is_year and _YEAR.findall(text, start)[:1] == [reference] and "=" not in text:
        return compare_text(text, start, reference, prompt)  # A year is told first, and other numbers follow.
    return comparison


def _stated_formula(text: str, start: int) -> Span | None:
    """The declared answer, if it is a formula that does not end in a plain number."""
    span = next(declared(text, start), None)
    if span is None or text[slice(*span)].isdecimal():
        return None
    said = without_text_commands(text[slice(*span)].strip("* "))
    result = re.split(r"(?<![<>!])=|≈|\\approx", said)[-1].strip()
    if as_number(result if is_boxed(text, span) else result.partition(" (")[0]):
        return None
    return span if is_formula(said) or (is_boxed(text, span) and as_numbers(said)) else None


@lru_cache(maxsize=1024)
def _readings(reference: str) -> tuple[str, str | None, bool | None, Numeral | None]:
    bare = without_text_commands(reference)
    return bare, as_choice(bare), as_truth(bare), as_number(bare)


def _structure(reference: str) -> object:
    if not reference.startswith(("{", "[")):
        return None
    parsed = parse(reference)
    return None if parsed.faults else parsed.value


def _asks_for_a_fact(record: Record) -> bool:
    """A short question with nothing to work out, answered without working."""
    if not record.prompt or "=" in record.generation:
        return False
    options = _FIRST_OPTION.search(record.prompt)
    question = narrow(record.prompt[: options.start() if options else None]).strip()
    asked = question.rpartition("?")[0] or question
    if len(question) > 300 or not _ASKS.search(question) or _NEEDS_WORKING.search(question):
        return False
    return len(_QUANTITY.findall(asked)) + len(_STATEMENT.findall(asked)) < 2
