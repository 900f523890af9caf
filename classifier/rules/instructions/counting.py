"""Counts the words, sentences and other parts of an output.

People count in several ways: with or without a title, say. So a counter gives every fair count, the usual one first.
"""

import re
from collections.abc import Callable

from llm_triage.classifier.rules.instructions.instruction import InstructionKind as Kind
from llm_triage.classifier.text import CODE_BLOCK, has_kana

Counts = tuple[int, ...]

_PREAMBLE = re.compile(
    r"\A(?:(?:sure|certainly|of course|okay|absolutely|here(?: is| are|['’]s)|はい、|もちろん|承知|かしこまり"
    r"|以下)[^\n]{0,200}|[^\n]{0,200}[:：])\n+(?=\S)",
    re.IGNORECASE,
)
_AFTERWORD = re.compile(
    r"\n(?:[(（*]*(?:word count|\d+ ?(?:words|characters|文?字))|let me know|i hope|hope this|feel free"
    r"|would you like|いかが|ご参考)[^\n]*\Z",
    re.IGNORECASE,
)
_DIVIDER = re.compile(r"^[ \t]*(?:\* ?\* ?\*[* ]*|-{3,}|={3,}|_{3,})[ \t]*$", re.MULTILINE)
_HEADING = re.compile(
    r"^[ \t]*(?:#{1,6} .*|\*\*[^*\n]+\*\*[:：]?|<<.*>>|【.*】|(?:title|subject): .*)[ \t]*$",
    re.MULTILINE | re.IGNORECASE,
)
BULLET = re.compile(r"^([ \t]*)(?:[-*+–] +(?![-* ]+$)|[•・●■◆] ?)\S", re.MULTILINE)
NUMBERED = re.compile(
    r"^([ \t]*)(?:#+ |\*\*)?(?:[(（]?\d{1,3}[.)）．、](?!\d)|[①-⑳]|[一二三四五六七八九十]+[、.．])", re.MULTILINE
)
_NOT_A_STOP = re.compile(
    r"\b(?:Mr|Mrs|Ms|Dr|Prof|St|Jr|Sr|Inc|Ltd|vs|etc|approx|[A-Z]|e\.g|i\.e|[ap]\.m)\.|^[ \t#*]*\d+\.", re.MULTILINE
)
_STOP = re.compile(r"(?<![.!?])[.!?]+[\"”’')*_]*(?:\s+(?![a-z])|\Z)|[。！？]+[」』）]*")
_ANY_STOP = re.compile(r"(?<![.!?])[.!?]+[\"”’')*_]*(?:\s|\Z)|[。！？]+|\n")
_LETTER = re.compile(r"[^\W_]")
_NOUN_END = re.compile(r"(?:[一-鿿ァ-ヶー々A-Za-z0-9さみりきしちびいえけめれ]|こと|もの|ひとつ|一つ)(?<![なしさ]い)\Z")
_SPEECH = re.compile(r"「[^「」]*」|『[^『』]*』|（[^（）]*）|\([^()]*\)")


def without_code(text: str) -> str:
    return CODE_BLOCK.sub(lambda block: " " * len(block[0]), text) if "```" in text else text


def body(text: str) -> str:
    """The piece itself, without a line that presents it or takes leave."""
    return _AFTERWORD.sub("", _PREAMBLE.sub("", text)).strip()


def prose(text: str) -> str:
    return _DIVIDER.sub("", _HEADING.sub("", body(without_code(text)))).strip() or text


def _pieces(separator: re.Pattern[str] | str, text: str) -> list[str]:
    return [piece.strip() for piece in re.split(separator, text) if _LETTER.search(piece)]


def paragraphs(text: str) -> list[str]:
    return _pieces(r"\n[^\S\n]*\n", text)


def japanese_sentences(text: str) -> list[str]:
    """The writer's own full sentences: no speech, headings or list labels."""
    ended = re.findall(r"(?:^|(?<=[。！？!?]))([^。！？!?\n]+)[。！？!?]", _SPEECH.sub("", prose(text)), re.MULTILINE)
    return [each.strip('*」』" ') for each in ended or _pieces("\n", prose(text)) if has_kana(each)]


def _words(text: str, _: tuple[str, ...]) -> Counts:
    if has_kana(text):  # It has no spaces to count by.
        return ()
    return len(_pieces(r"\s+", text)), len(_pieces(r"\s+", prose(text))), len(re.findall(r"\w+", text))


def _characters(text: str, _: tuple[str, ...]) -> Counts:
    piece = prose(text)
    return len(text), len(re.sub(r"[\s*#]", "", piece) if has_kana(text) else piece.strip('"'))


def _sentences(text: str, _: tuple[str, ...]) -> Counts:
    def stops(part: str) -> int:
        return len(_pieces(_STOP, _NOT_A_STOP.sub("x", part)))

    plain = _NOT_A_STOP.sub("x", text)
    usual = sum(map(stops, paragraphs(text))) if not text.islower() else len(_pieces(_ANY_STOP, plain))
    fewest = usual if text.islower() else stops(_SPEECH.sub("x", prose(text)))
    return usual, fewest, len(_pieces(_ANY_STOP, text if "\n" not in text else plain))


def _paragraphs(text: str, _: tuple[str, ...]) -> Counts:
    blocks = paragraphs(prose(text))
    full = [each for each in blocks if len(each) > 60 or each[-1] in ".!?。"]  # Not a greeting or a signature.
    divided = len(_pieces(r"\*\*\*|\n-{3,}\n", text))
    if divided > 1:
        return len(paragraphs(text)), divided, len(blocks)
    return (
        len(paragraphs(text)),
        len(blocks),
        len(full) or 1,
        len(_pieces("\n", text)) if len(blocks) == 1 else len(blocks),
    )


def _lines(text: str, _: tuple[str, ...]) -> Counts:
    counts = len(_pieces("\n", text)), len(_pieces("\n", prose(text)))
    return (*counts, *_sentences(text, ())) if has_kana(text) else counts  # 3行で often means three sentences.


def _bullets(text: str, _: tuple[str, ...]) -> Counts:
    counts = []
    for marker in (BULLET, NUMBERED):
        if indents := [len(indent) for indent in marker.findall(without_code(text))]:
            counts.append((min(indents), indents.count(min(indents)), len(indents)))
    counts.sort()
    return tuple(count for _, *both in counts for count in both) or (0,)


def _sections(text: str, marks: tuple[str, ...]) -> Counts:
    if marks:
        mark = re.escape(marks[0])
        numbered = re.findall(
            rf"{mark} ?(?:\d+|[ivx]+\b|one|two|three|four|five)|第[\d一二三四五六七八九十]+{mark}",
            text.lower(),
            re.IGNORECASE,
        )
        return len(set(numbered)), len(numbered)
    headings = len(_HEADING.findall(text))
    levels = [len(re.findall(rf"^{'#' * level} ", text, re.MULTILINE)) for level in (1, 2, 3)]
    return headings, *filter(None, levels), len(NUMBERED.findall(text)), len(paragraphs(text))


def _highlights(text: str, marks: tuple[str, ...]) -> Counts:
    if marks:
        return (len(re.findall(rf"{re.escape(marks[0][0])}[^\n]{{1,200}}?{re.escape(marks[0][-1])}", text)),)
    return (len(re.findall(r"\*[^\S\n]*+[^\s*][^\n*]*+\*|(?<!\w)_[^\n_]+_(?!\w)", text)),)


def _capital_words(text: str, _: tuple[str, ...]) -> Counts:
    words = [word for word in re.findall(r"\w+(?:[-'’]\w+)*", text) if word.isupper()]
    return sum(len(word) > 1 for word in words), len(words)


def _noun_endings(text: str, _: tuple[str, ...]) -> Counts:
    ends = [each.rstrip("*」』） ") for each in _pieces(r"[。！？!?\n]", _HEADING.sub("", text))]
    return (sum(_NOUN_END.search(each) is not None for each in ends),)


def occurrences(word: str, text: str, *, whole: bool) -> list[re.Match[str]]:
    """Ignores case. Japanese has no spaces, so only an edge that is a Latin letter or a digit must end a word."""
    pattern = re.escape(word).replace("'", "['’]").replace(r"\ ", r"\s+")
    edge = "[A-Za-zÀ-ɏ0-9]"
    if whole:
        pattern = f"(?<!{edge})" * bool(re.match(edge, word)) + pattern + f"(?!{edge})" * bool(re.match(edge, word[-1]))
    return list(re.finditer(pattern, text, re.IGNORECASE))


def is_in_compound(found: re.Match[str]) -> bool:
    """雨 in 梅雨 is part of another word."""
    before, after = (
        found.string[max(0, found.start() - 1) : found.start() + 1],
        found.string[found.end() - 1 : found.end() + 1],
    )
    return any(re.fullmatch("[一-鿿]{2}|[ァ-ヶー]{2}", pair) for pair in (before, after))


def _frequency(text: str, words: tuple[str, ...]) -> Counts:
    whole = occurrences(words[0], text, whole=True)
    return len(whole), sum(not is_in_compound(each) for each in whole), len(occurrences(words[0], text, whole=False))


COUNTERS: dict[Kind, Callable[[str, tuple[str, ...]], Counts]] = {
    Kind.WORD_COUNT: _words,
    Kind.CHARACTER_COUNT: _characters,
    Kind.SENTENCE_COUNT: _sentences,
    Kind.PARAGRAPH_COUNT: _paragraphs,
    Kind.LINE_COUNT: _lines,
    Kind.BULLET_COUNT: _bullets,
    Kind.SECTION_COUNT: _sections,
    Kind.PART_COUNT: lambda text, marks: (len(_pieces(re.escape(marks[0]), text)),),
    Kind.HIGHLIGHT_COUNT: _highlights,
    Kind.PLACEHOLDER_COUNT: lambda text, _: (len(re.findall(r"\[[^\[\]\n]*\]|\{[^{}\n]+\}|［[^［］\n]+］", text)),),
    Kind.CAPITAL_WORD_COUNT: _capital_words,
    Kind.NOUN_ENDING_COUNT: _noun_endings,
    Kind.WORD_FREQUENCY: _frequency,
    Kind.LETTER_FREQUENCY: lambda text, letters: (text.lower().count(letters[0].lower()),),
}
