"""The languages that a prompt can ask for, and which one a text is in, by its script and its commonest words."""

import re
from collections import Counter
from typing import NamedTuple

from llm_triage.core.message import Message

_SAMPLE = 600  # Characters: enough to tell a language.
SCRIPTS = {
    "Japanese": re.compile(r"[ぁ-んァ-ヶ]"),
    "Chinese": re.compile(r"[一-鿿]"),
    "Korean": re.compile(r"[가-힣]"),
    "Russian": re.compile(r"[Ѐ-ӿ]"),
    "Arabic": re.compile(r"[\u0620-\u064a]"),
    "Hindi": re.compile(r"[\u0900-\u097f]"),
    "Thai": re.compile(r"[\u0e01-\u0e4e]"),
}
_COMMON_WORDS = {
    "English": "the of and is are that it for with you this what how to was be have can not from which",
    "French": "le les des est une et dans pour vous qui pas sur avec sont du au ce il",
    "Spanish": "el los las es y del por con pero más está son su al puede",
    "German": "der das und ist nicht ein eine mit sie ich für auf von zu sind den",
    "Portuguese": "os não uma é com em você são mais dos ao pode",
    "Italian": "di che è non per della sono gli più nel anche delle",
}
RECOGNISED = (*SCRIPTS, *_COMMON_WORDS)  # What `language_of` can give.
_LANGUAGE_OF = {word: language for language, words in _COMMON_WORDS.items() for word in words.split()}
_FOREIGN_LETTER = re.compile(r"[À-ɏЀ-ӿ\u0620-\u064a\u0900-\u0e4eぁ-鿿가-힣]")
_WORD = re.compile(r"[a-zà-ɏ]+")
_NOT_PROSE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`|https?://\S+", re.DOTALL)
_CHINESE_GRAMMAR = re.compile(r"[們這嗎麼沒很呢吧裡]|是(?![非正認])|[一-鿿]，|我的|可以|一個")
LATIN, _CYRILLIC, _ARABIC, _DEVANAGARI = "A-Za-zÀ-ɏḀ-ỿ", "Ѐ-ӿ", "\u0620-\u06d3", "\u0900-\u097f"


class Language(NamedTuple):
    japanese: str  # Its name in a Japanese prompt.
    letters: str = LATIN


# The languages that an instruction can ask for.
LANGUAGES = {
    "Arabic": Language("アラビア語", _ARABIC),
    "Bengali": Language("ベンガル語", "\u0980-\u09ff"),
    "Bulgarian": Language("ブルガリア語", _CYRILLIC),
    "Chinese": Language("中国語", "一-鿿"),
    "Czech": Language("チェコ語"),
    "Danish": Language("デンマーク語"),
    "Dutch": Language("オランダ語"),
    "English": Language("英語"),
    "Finnish": Language("フィンランド語"),
    "French": Language("フランス語"),
    "German": Language("ドイツ語"),
    "Greek": Language("ギリシャ語", "\u0370-\u03ff"),
    "Gujarati": Language("グジャラート語", "\u0a80-\u0aff"),
    "Hebrew": Language("ヘブライ語", "\u05d0-\u05ea"),
    "Hindi": Language("ヒンディー語", _DEVANAGARI),
    "Indonesian": Language("インドネシア語"),
    "Italian": Language("イタリア語"),
    "Japanese": Language("日本語", "ぁ-ヿ一-鿿"),
    "Kannada": Language("カンナダ語", "\u0c80-\u0cff"),
    "Korean": Language("韓国語", "가-힣"),
    "Malayalam": Language("マラヤーラム語", "\u0d00-\u0d7f"),
    "Marathi": Language("マラーティー語", _DEVANAGARI),
    "Nepali": Language("ネパール語", _DEVANAGARI),
    "Norwegian": Language("ノルウェー語"),
    "Persian": Language("ペルシャ語", _ARABIC),
    "Polish": Language("ポーランド語"),
    "Portuguese": Language("ポルトガル語"),
    "Punjabi": Language("パンジャブ語", "\u0a00-\u0a7f\u0620-\u06d3"),
    "Russian": Language("ロシア語", _CYRILLIC),
    "Spanish": Language("スペイン語"),
    "Swahili": Language("スワヒリ語"),
    "Swedish": Language("スウェーデン語"),
    "Tamil": Language("タミル語", "\u0b80-\u0bff"),
    "Telugu": Language("テルグ語", "\u0c00-\u0c7f"),
    "Thai": Language("タイ語", "\u0e01-\u0e4e"),
    "Turkish": Language("トルコ語"),
    "Ukrainian": Language("ウクライナ語", _CYRILLIC),
    "Urdu": Language("ウルドゥー語", _ARABIC),
    "Vietnamese": Language("ベトナム語"),
}


def language_name(language: str) -> Message:
    """For a language that `language_of` can give."""
    return Message(f"finding.language_name.{language.lower()}")


def is_written_in(text: str, language: str) -> bool | None:
    """None if the text is too short, or too mixed, to tell."""
    letters = "".join(filter(str.isalpha, _NOT_PROSE.sub(" ", text[: 5 * _SAMPLE])))
    if len(letters) < 12:
        return None
    script = LANGUAGES[language].letters
    written = language_of(text)
    if len(re.findall(f"[{script}]", letters)) < 0.2 * len(letters):
        return False if len(letters) >= 30 or written else None
    if script != LATIN:
        return {written, language} != {"Japanese", "Chinese"}
    if written is None or (language not in _COMMON_WORDS and written in _COMMON_WORDS.keys() - {"English"}):
        return None
    return written == language


def _looks_chinese(sample: str) -> bool:
    """Japanese can be written in kanji alone. Chinese has its own grammar, and characters that Japanese lacks."""
    characters = "".join(SCRIPTS["Chinese"].findall(sample))
    not_japanese = characters.encode("shift_jis", "replace").count(b"?")
    return not_japanese + len(_CHINESE_GRAMMAR.findall(sample)) >= max(2, len(characters) / 40)


def language_of(text: str) -> str | None:
    """None unless the text is prose and clearly in one language."""
    sample = _NOT_PROSE.sub(" ", text[:_SAMPLE])
    words = _WORD.findall(sample.lower())
    if not sample.isascii():
        letters = {language: len(script.findall(sample)) for language, script in SCRIPTS.items()}
        if letters["Japanese"]:  # Beside kana, they are kanji.
            letters["Japanese"] += letters.pop("Chinese")
        elif letters["Chinese"] < 15 or not _looks_chinese(sample):
            del letters["Chinese"]
        language = max(letters, key=letters.__getitem__)
        if letters[language] >= max(8, 3 * len(words)):
            return language
        if letters[language] * 4 > len(words):
            return None
    votes = Counter(_LANGUAGE_OF[word] for word in words if word in _LANGUAGE_OF)
    for language, count in votes.most_common(1):
        if count >= 2 and count >= 0.75 * votes.total() and count >= 0.12 * len(words):
            return language
    return None


def has_foreign_letters(text: str) -> bool:
    """Whether it opens with accented letters, or with letters of one of SCRIPTS."""
    return not text.isascii() and _FOREIGN_LETTER.search(text, 0, _SAMPLE) is not None
