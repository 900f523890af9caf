"""Ollama's replies. One from /api/generate is an ordinary row once its pieces are joined, and needs no layout."""

from collections.abc import Iterator
from typing import Any

from llm_triage.core.values import as_text, structure
from llm_triage.formats.layouts import call_errors, responses
from llm_triage.formats.layouts.conversation import merged, request_fields
from llm_triage.formats.layouts.layout import Item, Layout, Regrouping, Surroundings
from llm_triage.formats.lookup import dig, given, mapping_at, objects_at, without
from llm_triage.formats.names import field_of, names_output
from llm_triage.formats.rows import BadRow, Columns, Place, RawRow

_HOLDERS = ("response", "output", "completion", "result", "raw_response")


def _is_reply(body: Any) -> bool:
    if not (isinstance(body, dict) and isinstance(body.get("done"), bool) and "model" in body):
        return False
    return isinstance(body.get("response"), str) or "role" in mapping_at(body, "message")


def _is_piece(row: Columns) -> bool:
    return _is_reply(row) and "created_at" in row


def _join_streams(rows: Iterator[RawRow], around: Surroundings) -> Iterator[RawRow]:
    """A streamed reply has a row for each token, and `done` on its last. An error ends it too."""
    streams: dict[str | None, tuple[Place, list[Columns]]] = {}
    for place, row in rows:
        if isinstance(row, BadRow):
            yield place, row
        elif _is_piece(row):
            call = as_text([row["model"], row.get("id"), row.get("prompt")])
            streams.setdefault(call, (place, []))[1].append(row)
            if row["done"]:
                start, pieces = streams.pop(call)
                yield start, _joined(pieces)
        elif streams and row.keys() == {"error"}:
            start, pieces = streams.popitem()[1]
            yield start, _joined(pieces) | row
        else:
            yield place, row
    for start, pieces in streams.values():
        yield start, _joined(pieces) | {"error": call_errors.STREAM_CUT_OFF}


def _joined(pieces: list[Columns]) -> Columns:
    if len(pieces) == 1:
        return pieces[0]
    whole = pieces[0] | pieces[-1] | _joined_texts(pieces, "response", "thinking")
    if messages := [piece["message"] for piece in pieces if mapping_at(piece, "message")]:
        calls = [call for message in messages for call in objects_at(message, "tool_calls")]
        whole["message"] = messages[0] | _joined_texts(messages, "content", "thinking") | given(tool_calls=calls)
    return whole


def _joined_texts(pieces: list[Columns], *keys: str) -> Columns:
    texts = {key: "".join(as_text(piece.get(key)) or "" for piece in pieces) for key in keys}
    return {key: text for key, text in texts.items() if text}


def _holder(row: Columns) -> str | None:
    return None if "generation" in row else next((key for key in _HOLDERS if _is_reply(row.get(key))), None)


def _matches(row: Columns) -> bool:
    return _holder(row) is not None or (_is_reply(row) and not names_output(row))


def _unpack(row: Columns, around: Surroundings) -> Iterator[Item]:
    holder = _holder(row) or ""
    reply = row[holder] if holder else row
    request = mapping_at(row, "request") or row
    asked = request_fields(request) if "messages" in request or "prompt" in request else {}
    wanted = structure(request.get("format"))
    asked |= given(
        temperature=dig(request, "options", "temperature"),
        expected_schema=wanted if isinstance(wanted, dict) else None,
        expected_format="json" if wanted == "json" else None,
    )
    message = mapping_at(reply, "message") or {"content": reply["response"], "thinking": reply.get("thinking")}
    output = responses.message_fields(message, reply.get("done_reason"))
    rest = without(row, holder, "request", "message", "messages", "system", "format", "done", "done_reason")
    named = "model_version" in map(field_of, rest)
    found = merged(asked, output)
    yield Item(rest | (without(found, "model_version") if named else found | {"model_version": reply["model"]}))


LAYOUT = Layout("ollama_replies", ("done", *_HOLDERS), _matches, _unpack)
REGROUPING = Regrouping(_is_piece, _join_streams)
