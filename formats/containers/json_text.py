"""JSON Lines, a JSON array, or JSON objects one after another, whatever the file is called."""

import codecs
import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any, BinaryIO

from llm_triage.core.errors import InputError
from llm_triage.core.library_errors import recognised
from llm_triage.core.message import Message, message_of
from llm_triage.core.values import LENIENT_JSON, decode_strict_json, parse_json, plain, too_deep
from llm_triage.formats.containers.wrappers import list_rows, unwrap
from llm_triage.formats.encoding import Encoding
from llm_triage.formats.limits import MAX_DOCUMENT_BYTES, MAX_RECORD_BYTES, MB, too_large
from llm_triage.formats.rows import BadRow, Place, RawRow, bad

_SPACE = re.compile(r"[\s\ufeff\x1a\x1e]*")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


def read(stream: BinaryIO, encoding: Encoding, notes: list[Message], output: str) -> tuple[str, Iterator[RawRow]]:
    start = stream.tell()
    by_line = _is_json_lines(stream)
    stream.seek(start)
    if by_line:
        return "json_lines", _lines(stream, encoding)
    return "json", _documents(_Scanner(stream, encoding), notes, output)


def _is_json_lines(stream: BinaryIO) -> bool:
    lines = (line for line in iter(partial(stream.readline, MAX_RECORD_BYTES), b"") if line.strip())
    first = next(lines, b"")
    if first.lstrip().startswith(b"[") and not first.rstrip().endswith(b"]"):
        return False
    following = list(islice(lines, 3))
    if not following:
        return False
    if _is_object(first):
        return True
    if not any(line.startswith(b"{") and _is_object(line) for line in following):
        return False
    # Either the first line is damaged, or it opens an object with a record on each line.
    return not first.rstrip().endswith((b"[", b"{"))


def _is_object(line: bytes) -> bool:
    try:
        return isinstance(_parse_line(line), dict)
    except ValueError:
        return False


def _parse_line(line: bytes) -> Any:
    """Joined files leave byte order marks inside, and a list that lost its brackets leaves commas."""
    text = line.removeprefix(codecs.BOM_UTF8).strip(b" \t\r\n\x1a\x1e").removesuffix(b",")
    return parse_json(text) if text else {}


def _lines(stream: BinaryIO, encoding: Encoding) -> Iterator[RawRow]:
    next_line = partial(stream.readline, MAX_RECORD_BYTES + 1)
    for number, line in enumerate(iter(next_line, b""), 1):
        place = Place("place.line", number)
        if len(line) > MAX_RECORD_BYTES:
            while line and not line.endswith(b"\n"):
                line = next_line()
            yield bad(place, too_large())
            continue
        try:
            try:
                row = decode_strict_json(line)
            except (ValueError, RecursionError):
                row = _parse_line(line)
        except ValueError as error:
            yield bad(place, encoding.misfit if isinstance(error, UnicodeError) else _cause(error))
            continue
        if type(row) is not dict:
            yield bad(place, Message("row.not_an_object"))
        elif row:
            yield place, row


def _cause(error: ValueError) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return message_of(error)
    if error.msg.startswith("Unterminated") or error.pos >= len(error.doc.rstrip()):
        return Message("row.cut_off")
    return Message("row.invalid_json", reason=recognised(error.msg.removesuffix(" at")), column=error.colno)


class _Scanner:
    """Reads one JSON value at a time, holding little more than that value."""

    def __init__(self, stream: BinaryIO, encoding: Encoding) -> None:
        self._stream = stream
        self._encoding = encoding
        self._decoder = codecs.getincrementaldecoder("utf-8")()
        self._text = ""
        self._at = 0
        self.line = 1

    def peek(self) -> str:
        """The next character that is not a space; nothing at the end."""
        while True:
            space = _SPACE.match(self._text, self._at)
            self._move_to(space.end() if space else self._at)
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def skip(self, character: str) -> bool:
        if found := self.peek() == character:
            self._at += 1
        return found

    def value(self, limit: int) -> Any:
        self.peek()
        while True:
            try:
                value, end = LENIENT_JSON.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                unfinished = error.msg.startswith("Unterminated") or error.pos > len(self._text) - 16
                if unfinished and len(self._text) - self._at > limit:
                    raise self.fault(Message("row.value_too_large", megabytes=limit // MB)) from None
                if unfinished and self._read_more():
                    continue
                if not error.msg.startswith("Unterminated"):
                    self._move_to(error.pos)
                raise self.fault(_cause(error)) from None
            except RecursionError:
                raise self.fault(too_deep()) from None
            if _SURROGATE_ESCAPE.search(self._text, self._at, end):
                value = plain(value, -10, keep_spelling=True)  # Wrappers do not count towards a record's depth.
            self._move_to(end)
            return value

    def fault(self, cause: str) -> InputError:
        return BadRow(Message("place.line", number=self.line), cause).as_error()

    def _move_to(self, position: int) -> None:
        self.line += self._text.count("\n", self._at, position)
        self._at = position

    def _read_more(self) -> bool:
        chunk = self._stream.read(max(MB, len(self._text) - self._at))  # Doubling keeps the retries linear.
        try:
            more = self._decoder.decode(chunk, final=not chunk)
        except UnicodeDecodeError as error:
            self.line += self._text.count("\n", self._at) + chunk.count(b"\n", 0, error.start)
            raise self.fault(self._encoding.misfit) from None
        if chunk:
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(chunk)


def _documents(scanner: _Scanner, notes: list[Message], output: str) -> Iterator[RawRow]:
    while scanner.peek():
        if scanner.skip("["):
            yield from list_rows(_items(scanner))
        else:
            place = Place("place.line", scanner.line)
            yield from unwrap(place, scanner.value(MAX_DOCUMENT_BYTES), notes, output)
        scanner.skip(",")


def _items(scanner: _Scanner) -> Iterator[tuple[Place, Any]]:
    number = 0
    while not scanner.skip("]"):
        number += 1
        place = Place("place.line_item", number, scanner.line)
        yield place, scanner.value(MAX_RECORD_BYTES)
        if not scanner.skip(",") and scanner.peek() != "]":
            raise scanner.fault(Message("row.comma_missing" if scanner.peek() else "row.cut_off"))
