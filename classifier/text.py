"""Facts about text that several families of rules need."""

import json
import re
from collections.abc import Iterable

from llm_triage.core.prelabel import Span
from llm_triage.core.thinking import FINAL_CHANNEL

_THINKING_END = re.compile(
    r"(?:</(?:think|thinking|reasoning|thought|seed:think)>|\[/THINK\]|◁/think▷|<\|end_(?:of_thought|thinking)\|>)\s*",
    re.IGNORECASE,
)
_OPENS_CHANNEL = re.compile(
    r"\s*(?:(?:<\|start\|>assistant)?<\|channel\|>|assistant(?:analysis|commentary|final)"
    r"|analysis(?=[A-Z][a-z']* [a-z])|(?P<maybe>analysis|commentary))"
)
_OPENS_THINKING = re.compile(
    r"\s*(?:<(?:think|thinking|reasoning|thought|seed:think)>|\[THINK\]|◁think▷|<\|begin_(?:of_thought|thinking)\|>)",
    re.IGNORECASE,
)
CODE_BLOCK = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_KANA = re.compile(r"[ぁ-んァ-ヶ]")
# Japanese has no spaces, but a word starts after a particle.
_WORD_START = re.compile(r"(?<![\w'’-])(?<!\d[.,])\w|(?<=[はがをにでとのもへ])[^\Wぁ-ん]")


def answer_start(generation: str) -> int:
    """Where the part meant for the user begins: after any thinking block or analysis channel."""
    if channel := _OPENS_CHANNEL.match(generation):
        if final := FINAL_CHANNEL.search(generation):
            return final.end()
        if not channel["maybe"]:
            return len(generation)
    if "</" not in generation and "<|" not in generation and "[/" not in generation and "◁" not in generation:
        return 0
    return max((end.end() for end in _THINKING_END.finditer(generation)), default=0)


def without_thinking(generation: str) -> str:
    """The part of an output that is meant for the user."""
    return generation[answer_start(generation) :]


def opens_with_thinking(generation: str) -> bool:
    """Otherwise a closing tag may be part of the answer, as in XML."""
    if channel := _OPENS_CHANNEL.match(generation):
        return answer_start(generation) > 0 or not channel["maybe"]
    return _OPENS_THINKING.match(generation) is not None


def has_kana(text: str) -> bool:
    return not text.isascii() and _KANA.search(text) is not None


def ending(text: str, length: int = 40) -> Span:
    """The last `length` characters or fewer, from the start of a word if one starts among them."""
    end = len(text.rstrip())
    if end <= length:
        return 0, end
    word = _WORD_START.search(text, end - length, end)
    return word.start() if word else end - length, end


def excerpt(text: str, limit: int = 100) -> str:
    """A user's text on one line, short enough for a message.

    Pass it as a value whose name ends in `quote`. Similar failures are grouped by those values.
    """
    return shortened(" ".join(text[: limit * 4].split()), limit)


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def shown_as_json(value: object) -> str:
    """A value, short enough for a message."""
    return shortened(json.dumps(value, ensure_ascii=False), 60)


def json_path(steps: Iterable[str | int]) -> str:
    """As in `$.items[2].name`."""
    return "$" + "".join(f"[{step}]" if isinstance(step, int) else f".{step[:60]}" for step in steps)
