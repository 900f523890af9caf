"""The names that people and tools give to a record's fields."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from llm_triage.core.message import Message
from llm_triage.core.record import FIELDS

# After a field's own name, the earlier name wins; but two names for the output are never chosen between.
_OTHER_NAMES = {
    "generation": "output response completion answer prediction actual_output model_output model_response "
    "model_answer model_completion llm_output llm_response llm_answer generated_text generated_answer "
    "pred generated generated_output generated_response predicted_answer output_text response_text "
    "assistant_response reply "
    "出力 応答 回答 生成 生成文 生成結果 生成テキスト 出力結果 モデル出力 モデルの出力 モデル回答 モデルの回答 "
    "返答 レスポンス antwort ausgabe réponse respuesta",
    "id": "record_id sample_id example_id custom_id uid uuid 番号 識別子",
    "prompt": "user_input user_prompt question instruction query input input_text prompt_text user_message problem "
    "プロンプト 質問 質問文 指示 入力 入力文 問題 問題文 frage eingabe pregunta",
    "context": "retrieved_contexts retrieval_context contexts retrieved_context passages passage documents document "
    "source_text コンテキスト コンテクスト 文脈 参照文書 参考文書 参考資料 根拠文書 原文 kontext",
    "history": "system_prompt system_message chat_history システムプロンプト",
    "tool_calls": "tools_called",
    "prompt_id": "question_id プロンプトid 質問id",
    "model_version": "model model_name model_id version モデル モデル名 モデルバージョン バージョン modell",
    "base_model": "ベースモデル",
    "temperature": "temp 温度 temperatur",
    "task": "task_name task_type タスク",
    "expected_schema": "json_schema schema output_schema スキーマ",
    "expected_format": "出力形式",
    "reference": "expected_output reference_answer ground_truth expected_answer expected_response correct_answer "
    "ground_truths gold_answer reference_output expected target ideal "
    "正解 正答 模範解答 模範回答 期待出力 期待される出力 "
    "期待する出力 期待する回答 期待される回答 想定回答 参照回答",
    "passed": "pass is_correct correct 合否 正誤",
    "finish_reason": "stop_reason done_reason 終了理由",
    "error": "error_message api_error エラー",
    "prompt_safe": "is_safe",
    "prompt_type": "type プロンプト種別",
    "conflict_flag": "矛盾フラグ",
    "unverifiable_flag": "検証不能フラグ",
}

_OUTPUT_LIKE = re.compile(r"(output|response|completion|generation|prediction|出力|応答)(s|v?\d+|[ab])?$")
DOUBTFUL_OUTPUTS = ("answer", "回答", "antwort")  # As often the right answer as the model's.


@lru_cache(maxsize=4096)
def simplified(name: str) -> str:
    """Without case, width, spaces and punctuation, or the mark of a repeated column."""
    name = unicodedata.normalize("NFKC", name).casefold().strip()
    return re.sub(r"[\W_]+", "", re.sub(r"( \(\d+\)|\.\d+)$", "", name))


_RANKED = {
    simplified(name): (field, rank)
    for field in FIELDS
    for rank, name in enumerate([field, *_OTHER_NAMES.get(field, "").split()])
}


def field_of(column: str) -> str | None:
    """The field that a column's name suggests."""
    return _RANKED.get(simplified(column), (None, 0))[0]


def rank_of(column: str) -> int:
    """0 for a field's own name, and more for each of its other names."""
    return _RANKED.get(simplified(column), (None, 0))[1]


def fields_filled(row: Mapping[str, object]) -> set[str]:
    """The fields that a row's own columns give a value."""
    return {field for column, value in row.items() if value is not None and (field := field_of(column))}


def could_be_output(column: str) -> bool:
    """Such as `gpt4_output` or `response_v2`: not enough to guess from, but enough to doubt `answer`."""
    return field_of(column) is None and _OUTPUT_LIKE.search(simplified(column)) is not None


def names_output(columns: Iterable[str]) -> bool:
    return "generation" in map(field_of, columns)


def listing(names: Iterable[str]) -> Message:
    return first_few([repr(name[:60]) for name in names], 20)


def first_few(names: Sequence[str], most: int) -> Message:
    if len(names) <= most:
        return Message("column.list", names=names)
    return Message("column.list_and_more", names=names[:most], more=len(names) - most)
