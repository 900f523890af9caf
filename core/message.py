"""Messages as data: an id with values, which each front end puts into words. The words are in locales/en.po."""

from collections.abc import Mapping
from enum import StrEnum
from functools import cache, cached_property, lru_cache, partial
from numbers import Number
from string import Formatter
from typing import TYPE_CHECKING, Any, Self

from llm_triage.core.language import ENGLISH, current_language, languages
from llm_triage.core.translations import translations

if TYPE_CHECKING:
    from babel import Locale

_SEPARATORS = ("commas", "semicolons", "sentences", "lines")


class FrontEnd(StrEnum):
    """The gettext context of a message that names a flag in a terminal, a field on a page, or an argument in Python."""

    COMMAND = "command"
    PAGE = "page"
    PYTHON = "python"  # Where it has no words of its own, it has the command's.


class Message(str):
    """An error, a note, a reason or a verdict: an id, its values, and perhaps a second message with the fix.

    Programs have always received these as text, so it is also a string: its English words for a terminal. Front
    ends call `Wording.say` instead. Joining or formatting it gives plain text, so nest it in another message.

    >>> skipped = Message("count.record", count=1200)
    >>> skipped.id, skipped.values, skipped
    ('count.record', {'count': 1200}, '1,200 records')
    """

    __slots__ = ("fix", "id", "values")
    id: str
    values: Mapping[str, Any]
    fix: "Message | None"

    def __new__(cls, id: str, /, *, fix: "Message | None" = None, **values: object) -> Self:
        values = {name: _as_value(value) for name, value in values.items()}
        self = super().__new__(cls, wording(FrontEnd.COMMAND, ENGLISH).words_for(id, values, fix))
        self.id, self.values, self.fix = id, values, fix
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Message, self.id, fix=self.fix, **self.values), ()


def sentences(*parts: str | None) -> Message:
    """Whole sentences as one message. Empty parts are left out."""
    return Message("join.sentences", parts=[part for part in parts if part])


def lines(*parts: str | None) -> Message:
    """One message with a line for each part. Empty parts are left out."""
    return Message("join.lines", parts=[part for part in parts if part])


def headings(*names: str) -> list[Message]:
    """The headings of a table's columns.

    >>> headings("version", "records")
    ['Version', 'Records']
    """
    return [Message(f"heading.{name}") for name in names]


def message_of(error: BaseException) -> str:
    """The error's message, or its plain text if it was raised with none."""
    return error.args[0] if len(error.args) == 1 and isinstance(error.args[0], Message) else str(error)


def _as_value(value: object) -> Any:
    """Text, a number, a message, or a tuple of those: what can be stored and sent to another process."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list | tuple):
        return tuple(map(_as_value, value))
    if isinstance(value, BaseException):
        return message_of(value)
    return value.item() if isinstance(value, Number) and hasattr(value, "item") else str(value)


class Wording:
    """Puts messages into words, for one front end and one language. locales/en.po explains the placeholders."""

    def __init__(self, front_end: FrontEnd, language: str) -> None:
        self._contexts = (front_end, FrontEnd.COMMAND) if front_end is FrontEnd.PYTHON else (front_end,)
        self._language = language
        self._template = lru_cache(maxsize=4096, typed=True)(self._look_up)

    def say(self, text: object) -> str:
        """A message in words. Anything else, such as a user's or a plug-in's own text, is left as it is."""
        if isinstance(text, BaseException):
            text = message_of(text)
        return self.words_for(text.id, text.values, text.fix) if isinstance(text, Message) else str(text)

    def words_for(self, id: str, values: Mapping[str, Any], fix: Message | None = None) -> str:
        if (template := self._template(id, values.get("count"))) is None:
            # It is for the other front end, or a plug-in that stored it is gone.
            return " ".join([id, *map(self.say, values.values())])
        text = "".join(
            [said + self._value(values[name], style) if name else said for said, name, style in _parsed(template)]
        )
        # A fix that only the other front end can offer is left out.
        if fix is None or self._template(fix.id, fix.values.get("count")) is None:
            return text
        return self._value((text, fix), "sentences")

    def optional(self, id: str) -> str | None:
        """The words of an entry that may not exist."""
        return None if self._template(id) is None else self.words_for(id, {})

    def name(self, value: str | None) -> str:
        """The name of a value of the taxonomy. Any other value is its own name."""
        return (self._template(f"term_name.{value}") or value) if value else ""

    def _look_up(self, id: str, count: int | None = None) -> str | None:
        catalogue = translations(self._language)
        found = [catalogue.pgettext(context.value, id) for context in self._contexts] + [catalogue.gettext(id)]
        if count is not None:
            plurals = [catalogue.npgettext(context.value, id, id, count) for context in self._contexts]
            found = [*plurals, catalogue.ngettext(id, id, count), *found]
        return next((each for each in found if each != id), None)

    def _value(self, value: Any, style: str) -> str:
        if not style:
            return self.say(value)
        if style.startswith("#"):
            return self.words_for(f"count.{style[1:]}", {"count": value})
        if style in _SEPARATORS:
            separator, parts = self._template(f"separator.{style}") or "", list(map(self.say, value))
            # A full-width full stop has its own space.
            ended = [part if separator == " " and part.endswith("。") else part + separator for part in parts[:-1]]
            return "".join(ended + parts[-1:])
        if style == "name":
            return self.name(value)
        if style == "lower name":
            return self.name(value).lower()
        if style in ("and", "or"):
            from babel.lists import format_list

            return format_list([*map(self.say, value)], "or" if style == "or" else "standard", self._locale)
        return self._number(value, style)

    def _number(self, number: float, style: str) -> str:
        from babel.numbers import format_decimal, get_decimal_symbol

        if style == ",":
            return format_decimal(number, locale=self._locale)
        # Python does the rounding, as it does for the same figure in a table.
        digits = points(number, signed=style == "+points") if style.endswith("points") else format(number, style)
        return digits.replace(".", get_decimal_symbol(self._locale))

    @cached_property
    def _locale(self) -> "Locale":
        from babel import Locale

        return Locale.parse(translations(self._language).info()["language"])


_wording = cache(Wording)


def wording(front_end: FrontEnd, language: str | None = None) -> Wording:
    """In the reader's language, unless one is named."""
    return _wording(front_end, language or current_language())


def words(id: str, /, **values: object) -> str:
    """A label of a page, a chart or the report, in the reader's language. Never store or cache it."""
    return wording(FrontEnd.PAGE).words_for(id, {name: _as_value(value) for name, value in values.items()})


def page_text(text: object) -> str:
    """A message as a page, a chart or the report shows it. Any other text is left as it is."""
    return wording(FrontEnd.PAGE).say(text)


def language_names() -> dict[str, str]:
    """Each language on offer by its code, named in that language."""
    return {code: wording(FrontEnd.PAGE, code).words_for("language.name", {}) for code in languages()}


def points(share: float, *, signed: bool = False) -> str:
    """Percentage points, to one decimal, or to one digit where that would show a change as 0."""
    share = round(share, 10)  # Sums of thirds leave a residue, which is no change.
    size = abs(share) * 100
    digits = f"{size:.1g}" if 1e-4 <= size < 0.05 else f"{size:.1f}"
    return ("−" if share < 0 else "+" if signed and share > 0 else "") + digits


@cache
def _parsed(template: str) -> list[tuple[str, str | None, str]]:
    return [(said, name, style or "") for said, name, style, _ in Formatter().parse(template)]
