"""A conversation's turns in order, read-only, and the calls that were expected of it."""

from collections.abc import Iterator, Mapping, Sequence

import streamlit as st

from llm_triage.core.message import words
from llm_triage.core.prelabel import Span
from llm_triage.core.review import Verdict
from llm_triage.dashboard import session
from llm_triage.dashboard.widgets.text import highlighted, html
from llm_triage.workflows.project import images
from llm_triage.workflows.review.timeline import ShownCall, ShownTurn, Timeline, image_note

_PREVIEW = 200  # Characters of a folded text, of which one line shows.


def show(title: str, timeline: Timeline, verdict: Verdict | None) -> None:
    urls = images.data_urls(session.current_project(), timeline.images) if timeline.images else {}
    failed, marked = (verdict.failed_turn, verdict.spans) if verdict else (None, ())
    opening = timeline.opening_turn(failed)
    rows = []
    for index, turn in enumerate(timeline.turns):
        leading = [each for each in turn.findings if each.leads]
        spans = (marked if index == timeline.reply_turn else ()) or [each.span for each in leading if each.span]
        styles = {"given": turn.role != "assistant", "found": leading, "wrong": index == failed}
        style = " ".join(name for name, applies in {**styles, "opening": index == opening}.items() if applies)
        chips = _chip(words("card.tool_error")) if turn.is_error else ""
        chips += _chip(words("card.first_wrong_turn")) if index == failed else ""
        heading = f'<div class="triage-label">{html(turn.title)}{chips}</div>'
        rows.append(f'<div class="triage-turn {style}">{heading}{"".join(_parts(index, turn, spans, urls))}</div>')
    marked_turn = "" if failed is None else f" · {html(words('timeline.failed_turn', turn=failed))}"
    _box(html(title) + marked_turn, rows)


def expected_calls(timeline: Timeline) -> None:
    if timeline.expected is None:
        return
    rows = [
        _call(call, call.name if call.turn is None else words("card.call_in_turn", name=call.name, turn=call.turn))
        for call in timeline.expected
    ]
    rows = rows or [html(words("timeline.none_expected"))]
    _box(html(words("card.pane.expected_calls")), [f'<div class="triage-turn">{row}</div>' for row in rows])


def _box(label: str, rows: Sequence[str]) -> None:
    region = f'class="triage-text triage-block triage-turns" tabindex="0" role="group" aria-label="{label}"'
    st.html(f'<div class="triage-label">{label}</div><div {region}>{"".join(rows)}</div>')


def _parts(index: int, turn: ShownTurn, spans: Sequence[Span], urls: Mapping[str, str]) -> Iterator[str]:
    for finding in turn.findings:
        yield f'<div class="triage-finding">{html(finding.reason)}</div>'
    if turn.thinking:
        yield _fold(words("card.thinking"), turn.thinking, f'<div dir="auto">{highlighted(turn.thinking)}</div>')
    if turn.text or not (turn.calls or turn.images):
        body = f'<div dir="auto" class="{"triage-code" * turn.is_json}">{highlighted(turn.text, spans)}</div>'
        yield _fold(words("card.text"), turn.text, body) if turn.folded else body
    for image in turn.images:
        if url := urls.get(image.digest or ""):
            yield f'<img src="{html(url)}" alt="{html(words("card.image_in_turn", turn=index))}">'
        else:
            yield f"<div>{html(image_note(image))}</div>"
    for call in turn.calls:
        yield _call(call, words("card.calls_tool", name=call.name))


def _call(call: ShownCall, title: str) -> str:
    status = _chip(call.status_text, call.status) if call.status and call.status_text else ""
    differences = "".join(f'<div class="triage-finding triage-code">{html(each)}</div>' for each in call.differences)
    arguments = words("card.any_arguments") if call.arguments is None else call.arguments
    body = f'<div class="triage-code">{highlighted(arguments)}</div>'
    shown = _fold(words("card.arguments"), arguments, body) if call.folded else body
    return f"<div><strong>{html(title)}</strong>{status}</div>{differences}{shown}"


def _chip(text: str, style: str = "") -> str:
    return f'<span class="triage-chip {style}">{html(text)}</span>'


def _fold(title: str, whole: str, body: str) -> str:
    preview = " ".join(whole[: _PREVIEW * 2].split())[:_PREVIEW]
    return f"<details><summary><strong>{html(title)}</strong> <span>{html(preview)}</span></summary>{body}</details>"
