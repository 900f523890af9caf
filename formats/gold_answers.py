"""A column called `answer` holds the right answer as often as the model's. The other columns may show which."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from llm_triage.core.errors import InputError
from llm_triage.core.values import as_bool, as_number, as_text
from llm_triage.formats.names import field_of
from llm_triage.formats.rows import Columns

_MODEL = re.compile(
    r"^\[.+\]|gpt|claude|gemini|gemma|llama|mi[sx]tral|qwen|deepseek|openai|anthropic|モデル|生成|予測"
    r"|\b(model|llm|ai|bot|chatbot|assistant|generated|predicted|pred|phi|grok|sonnet|opus|haiku|o\d)(\b|\d)",
    re.ASCII,
)
_REPLY = re.compile(
    r"\b(output|response|completion|generation|prediction|reply|result|actual|hypothesis|hyp|candidate)s?\b"
    r"|出力|応答|返答|結果",
    re.ASCII,
)
_ABOUT_A_RECORD = re.compile(
    r"\b(id|name|version|type|family|provider|size|params|config|settings|score|grade|rating|label|verdict|judge"
    r"|judge?ment|eval|evaluation|reason|reasoning|thinking|rationale|explanation|feedback|comment|note|remark|status"
    r"|category|topic|subject|source|url|path|date|time|timestamp|at|latency|token|cost|usage|prompt|question|input"
    r"|context|choice|option|title|tag|used|correct|gold|expected|reference|confidence|error)s?\b"
    r"|名|理由|備考|評価|判定|採点|コメント|メモ|日時|時間|分類|カテゴリ|出典|解説|根拠|設定|検索",
    re.ASCII,
)
_SENTENCE = re.compile(r"\S\s+\S+\s+\S|\w[.!?]$|[。！？]|[ぁ-ん]{2}")


def is_prose(value: Any) -> bool:
    return isinstance(value, str) and _SENTENCE.search(value) is not None


def other_outputs(answer: str, columns: Sequence[str], rows: Sequence[Columns]) -> tuple[list[str], list[str]]:
    """Of the unknown columns: those whose name and values suit an output, and those whose values alone do."""
    likely, possible = [], []
    for column in columns:
        name = _words(column)
        if field_of(column) or (_ABOUT_A_RECORD.search(name) and not name.startswith("[")):
            continue
        pairs = [(as_text(row[column]) or "", as_text(row.get(answer)) or "") for row in rows if row.get(column)]
        texts, answers = [text for text, _ in pairs], [text for _, text in pairs]
        if len(pairs) * 2 < len(rows) or (len(set(texts)) == 1 and len(set(answers)) > 2):
            continue
        if _are_figures(texts) and not _are_figures(answers):
            continue
        agrees = any(text == expected for text, expected in pairs)
        has_prose = any(is_prose(row.get(column)) for row in rows)
        is_longer = has_prose and sum(map(len, texts)) > sum(map(len, answers))
        is_name = not has_prose and any(_MODEL.search(_words(text)) for text in texts)  # Of the model that was used.
        if (_MODEL.search(name) and not is_name) or (_REPLY.search(name) and (is_longer or agrees)):
            likely.append(column)
        elif has_prose or (agrees and not _are_figures(texts)):
            possible.append(column)
    return likely, possible


def _words(column: str) -> str:
    name = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|_", " ", unicodedata.normalize("NFKC", column))
    return name.casefold()


def _are_figures(texts: Sequence[str]) -> bool:
    """Numbers or yes and no, as in a column of scores."""
    for convert in (as_number, as_bool):
        try:
            list(map(convert, texts))
        except InputError:
            continue
        return True
    return False
