"""Where in an output the final answer is stated."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from llm_triage.core.prelabel import Span

MAX_STATEMENT = 400
_MOST_TRIED = 8

EXPLAINS = re.compile(
    r"\W*(?:here(?:'s| is) (?:how|why|the)|this is because|that's because|because"
    r"|explanation|reason|why|to see|steps?\b"
    r"|なぜなら|理由|解説|計算)",
    re.IGNORECASE,
)
CONCLUDES = re.compile(r"\W*(?:so|therefore|thus|hence|したがって|よって|つまり)", re.IGNORECASE)

_BRACE = re.compile(r"(?<!\\)[{}]")
_BOX = re.compile(r"\\(?:boxed|fbox) ?\{")
_BLANK = re.compile(r"(?:[\s{}?.,_$*]|\\(?:text|q?quad|l?dots|[ ,;]))*+")
_BETWEEN_BOXES = re.compile(r"(?:[ ,$]|\\[(),]|\\quad|\\text\{|\}|and|or|[a-z] ?=){1,16}")
_RETRACTS = re.compile(r"\b(?:wait|wrong|mistake|incorrect|actually|correction|sorry)\b|間違|訂正", re.IGNORECASE)
_TAGGED = re.compile(r"""answer(?: ?\(\s*["']([^"'\n]{1,200})["']|>\s*([^<]{1,400})</answer>)""")
# Matched in lower case. Each starts with a literal, which is what makes a search fast.
_LEAD = (
    r"[ *_]{0,4}(?:is|was|would be|will be|must be|should be|seems to be|[:=]|->)(?![a-z])"
    r"(?! (?:not|found|obtained|calculated|determined|derived|based)\b)[\s*_:,]{0,12}"
)
_ANSWER = re.compile(
    rf"answer(?:(?: to [^.:\n]{{1,40}}?| here| choice|,? therefore,?| then)?{_LEAD}|[ *]{{0,3}}\n\s{{0,8}})"
)
_JAPANESE = re.compile(r"(?:答え|正解|正答|回答|解答|結論|答(?=[:]))[*】]{0,2}(?:は|:|】|(?<=】)| )[\s*、:]{0,8}")
_OTHER_LANGUAGES = re.compile(
    r"(?:antwort|lösung|réponse|respuesta|resposta|risposta|antwoord|svar(?:et)?|odpowiedź|ответ|відповідь|cevap"
    r"|jawaban(?:nya)?|jibu|đáp án|答案|정답|답변?|उत्तर|উত্তর|الإجابة|الجواب|คำตอบ)"
    r"(?: (?:correct[ae]|corret+a|finale?))?[ *]{0,3}"
    r"(?::|(?:ist|lautet|est|es|é|è|is|är|adalah|ni|là)(?: l[ae](?= \w\b))?\b|[是为為은는]|คือ)[\s*:]{0,8}"
)
_NEXT_QUESTION = re.compile(
    r"(?:\n|(?<=[.。]))[ #*\[]{0,6}"
    r"(?P<label>Q|Question|Problem|Exercise|User|Human|Input|Instruction|Frage|Pregunta|問題?|質問|问题)"
    r" ?\d{0,3}\*{0,2}(?:[:：\]]|(?<=[a-z]{4})\n)[\s*]*(?P<question>[^\n]{0,60})"
    r"|<\|(?:endoftext|end_of_text|im_end|eot_id|return)\|>"
)
_INTRODUCES = re.compile(
    r"\s*(?:#|\*\*[^\W\d]{3}|step|let|first|to |we need|i will|i'll|i need|sure|okay|まず)|.*[:：]\s*\Z",
    re.I | re.DOTALL,
)
_LINE_LABEL = re.compile(r"\n(?:a:|####(?= ?[-$]?\d[\d,./]{0,30}\s*\Z)|ans[:.]|result:) *")
_SENTENCE_END = re.compile(
    r"[.!?。\n](?:(?<=[。\n])|(?<!\b[A-Z]\.(?= {1,2}[A-Z]))(?<!\b(?:[DMJS]r|St|Rs|Mt)\.)(?=[\s*]|\Z))"
)
_LEAVES_THOUGHT = re.compile(r"A(?:ction|nswer|NSWER)s?\** ?[:(]|Final answer|Finish\[|\\boxed|\nResponse:")
_BOLD = re.compile(r"\*\*([^*\n]{1,200})\*\*")
_HEADING = re.compile(r"step|note|case|option \w:|method|part|ステップ|手順|\d+\. ", re.IGNORECASE)


def declared(text: str, start: int, line_labels: bool = True) -> Iterator[Span]:
    """What the output itself calls its answer, the likeliest first: a box, a tag, then the last "the answer is"."""
    box = _last_boxes(text, start)
    if box and not _RETRACTS.search(text, box[1]):
        yield box
    elif box:
        yield from _labelled(text, box[1], line_labels)
        yield box
    yield from _labelled(text, start, line_labels)


def is_boxed(text: str, span: Span) -> bool:
    return text.endswith(("\\boxed{", "\\boxed {", "\\fbox{"), 0, span[0]) or _BOX.match(text, span[0]) is not None


def answer_end(text: str, start: int, prompt: str) -> int:
    """Where an output that has answered runs on into a question of its own."""
    for found in islice(_NEXT_QUESTION.finditer(text, start), _MOST_TRIED):
        before = text[start : found.start()]
        if not before.strip() or (found["question"] and found["question"].strip() in prompt):
            continue
        if not found["label"]:
            return found.start()
        opening = _NEXT_QUESTION.match(f"\n{before.lstrip()}")
        if opening and (opening["question"] or "").strip() not in prompt:
            break  # It reasons by asking itself questions.
        is_new_turn = before.endswith("\n") or found["label"] in ("User", "Human") or f"{found['label']}:" in prompt
        if any(declared(f"\n{before}", 0)) or (is_new_turn and not _INTRODUCES.match(before)):
            return found.start()
        break
    return len(text)


def after_withdrawn(text: str, start: int) -> int:
    """Where to look for the answer. A last box or "the answer is" that is left blank or open cancels all before it."""
    if boxes := list(_BOX.finditer(text, start)):
        begin, end = _braced(text, boxes[-1].end())
        if end == len(text):
            return begin if _labelled(text, begin, False) else end
        if _BLANK.fullmatch(text, begin, end):
            return end + 1
    ends_on_label = any(begin == len(text) for begin, _ in _labelled(text, max(start, len(text) - 40), False))
    return len(text) if ends_on_label and _RETRACTS.search(text, start) else start


def _last_boxes(text: str, start: int) -> Span | None:
    """What the last box holds; or, where several stand side by side with different values, all of them."""
    boxes = list(_BOX.finditer(text, start))[-_MOST_TRIED:]
    if not boxes:
        return None
    last, first = _braced(text, boxes[-1].end()), boxes[-1]
    for box in reversed(boxes[:-1]):
        begin, end = _braced(text, box.end())
        if text[begin:end] == text[slice(*last)] or not _BETWEEN_BOXES.fullmatch(text, end + 1, first.start()):
            break
        first = box
    return last if first is boxes[-1] else (first.start(), min(len(text), last[1] + 1))


@lru_cache(maxsize=8)  # Each kind of answer looks for the labels.
def _labelled(text: str, start: int, line_labels: bool) -> tuple[Span, ...]:
    lowered = text.lower()
    if len(lowered) != len(text):
        lowered = text.replace("İ", "I").lower()
    spans: list[Span] = []
    leads: list[int] = []
    if "answer" in lowered:
        for tag in reversed(list(_TAGGED.finditer(lowered, start))[-_MOST_TRIED:]):
            spans.append(tag.span(tag.lastindex or 0))
        leads += [lead.end() for lead in _ANSWER.finditer(lowered, start)]
    if line_labels:
        leads += [lead.end() for lead in _LINE_LABEL.finditer(lowered, start)]
    leads += [lead.end() for lead in _OTHER_LANGUAGES.finditer(lowered, start)]
    if not text.isascii():
        leads += [lead.end() for lead in _JAPANESE.finditer(text, start)]
    for position in sorted(leads, reverse=True)[:_MOST_TRIED]:
        if text.startswith(("\\[\n", "$$\n"), position):
            position += 3
        end = _SENTENCE_END.search(text, position, position + MAX_STATEMENT)
        spans.append((position, end.start() if end else min(len(text), position + MAX_STATEMENT)))
    return tuple(spans)


def stays_in_thought(text: str) -> bool:
    """A ReAct trace answers in an action or on an answer line. What it only thinks reaches nobody."""
    return text.startswith("Thought:") and not _LEAVES_THOUGHT.search(text)


def emphasised(text: str, span: Span) -> list[Span]:
    """What is in bold, headings aside."""
    return [bold.span(1) for bold in _BOLD.finditer(text, *span) if not _HEADING.match(bold[1])]


def sentences(text: str, start: int) -> list[Span]:
    """Of a long output, only the opening and the close: an answer is not in the middle."""
    if len(text) - start > 6 * MAX_STATEMENT:
        return _split(text, start, start + MAX_STATEMENT)[:2] + _split(text, len(text) - 4 * MAX_STATEMENT, len(text))
    return _split(text, start, len(text))


def _split(text: str, start: int, end: int) -> list[Span]:
    spans = []
    for stop in [*(found.end() for found in _SENTENCE_END.finditer(text, start, end)), end]:
        piece = text[start:stop]
        if any(map(str.isalnum, piece)) or piece.strip() in ("½", "○", "×"):
            spans.append((stop - len(piece.lstrip()), start + len(piece.rstrip())))
        start = stop
    return spans


def _braced(text: str, start: int) -> Span:
    depth = 1
    for brace in _BRACE.finditer(text, start):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return start, brace.start()
    return start, len(text)
