"""Text that appears as typed. Whatever came from a file or a person goes through here, never through Markdown."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from html import escape
from typing import Literal
from urllib.parse import urlencode

import streamlit as st

from llm_triage.analytics.palette import CATEGORY_COLOURS
from llm_triage.core.errors import TriageError
from llm_triage.core.glossary import display_name
from llm_triage.core.message import page_text, words

NoticeKind = Literal["info", "success", "warning", "error"]

_SHOWN_CHARACTERS = 200_000
_LONGEST_WORD = 30
_FIGURE = re.compile(r"[\d+−<].{,24}")  # Such as a rate with its interval.

say = page_text  # Every function here does this to what it is given.


class Html(str):
    """Markup that we built. Any other string is escaped."""


def shortened(text: str, longest: int) -> str:
    return text[:longest] + "…" * (len(text) > longest)


def html(value: object) -> Html:
    if isinstance(value, Html):
        return value
    # st.html trims indentation, line by line.
    return Html(escape(say(value)).replace("\0", "␀").replace("\r\n", "\n").replace("\n", "&#10;"))


def literal(text: str) -> str:
    """For the label of a widget, which Streamlit always reads as Markdown."""
    unshortcoded = re.sub(r":(?=[\w/+-]+:)", ":\u200b", " ".join(say(text).split()))
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", unshortcoded)


def line(text: object, *, quiet: bool = False) -> None:
    st.html(f'<div class="triage-text{" triage-quiet" if quiet else ""}">{html(text)}</div>')


def notice(text: object, kind: NoticeKind = "info") -> None:
    role = "alert" if kind == "error" else "status"
    st.html(f'<div class="triage-text triage-notice {kind}" role="{role}">{html(text)}</div>')


def block(label: str, text: str | None, spans: Iterable[tuple[int, int]] = ()) -> None:
    """A prompt, context or output, with evidence highlighted."""
    region = f'class="triage-text triage-block" tabindex="0" role="group" aria-label="{html(label)}"'
    st.html(f'<div class="triage-label">{html(label)}</div><div {region}>{highlighted(text or "", spans)}</div>')


def highlighted(whole: str, spans: Iterable[tuple[int, int]] = ()) -> Html:
    shown, parts, position = whole[:_SHOWN_CHARACTERS], [], 0
    for start, end in sorted(spans):
        if end > (start := max(start, position)):
            parts += [html(shown[position:start]), f"<mark>{html(shown[start:end])}</mark>"]
            position = end
    parts.append(html(shown[position:]))
    if len(whole) > len(shown):
        parts.append(f"<em> {html(words('shell.text_cut', more=len(whole) - len(shown)))}</em>")
    return Html("".join(parts) if whole else f"<em>{html(words('shell.text_empty'))}</em>")


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    head = "".join(f'<th scope="col"{_fit(heading)}>{html(heading)}</th>' for heading in headings)
    body = "".join(f"<tr>{''.join(f'<td{_fit(cell)}>{html(cell)}</td>' for cell in row)}</tr>" for row in rows)
    markup = f'<table class="triage-table"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
    st.html(f'<div class="triage-scroll" tabindex="0">{markup}</div>')


def _fit(cell: object) -> str:
    """A very long word may break anywhere, or it would squeeze the other columns. A figure never breaks."""
    text = re.sub("<[^>]*>", "", cell) if isinstance(cell, Html) else say(cell)
    if _FIGURE.fullmatch(text.strip()):
        return ' class="triage-figure"'
    return ' class="triage-long"' if any(len(word) > _LONGEST_WORD for word in text.split()) else ""


def anchor(label: object, page: str, **parameters: str | Sequence[str]) -> Html:
    """A link inside a table or a line."""
    return Html(f'<a href="./{page}?{escape(urlencode(parameters, doseq=True))}">{html(label)}</a>')


def badge(category: str, subtype: str | None = None) -> Html:
    name = display_name(category) + (f" · {display_name(subtype)}" if subtype else "")
    return Html(f'<span class="triage-swatch" style="background:{CATEGORY_COLOURS[category]}"></span>{html(name)}')


@contextmanager
def explained() -> Iterator[None]:
    """Shows an error that the user can fix. Fragments, dialogs and callbacks need their own."""
    try:
        yield
    except TriageError as error:
        notice(error, "error")
