"""A path or a stream, however it is packed and encoded, into raw rows."""

import bz2
import gzip
import lzma
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, cast

import zstandard

from llm_triage.core.errors import InputError
from llm_triage.core.library_errors import recognised
from llm_triage.core.message import Message, message_of
from llm_triage.core.ordering import natural_key
from llm_triage.formats.containers import delimited, json_text
from llm_triage.formats.encoding import Encoding, as_utf8
from llm_triage.formats.limits import MB, check_unpacked
from llm_triage.formats.rows import FileOrStream, RawRow, ReadOptions, note

_PACKINGS: dict[bytes, Callable[[BinaryIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ\x00": lzma.open,
}
_PACKED_SUFFIXES = (".gz", ".bz2", ".xz")
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_SUFFIXES = (*_JSON_SUFFIXES, ".csv", ".tsv", ".xlsx", ".xlsm", ".parquet", ".eval")
_JSON_START = re.compile(rb'\s*(\{\s*["}]|\[\s*[\[{\]])')
_UNREADABLE = {
    b"\xd0\xcf\x11\xe0": "file.is_old_excel",
    b"%PDF-": "file.is_pdf",
    b"\x89PNG": "file.is_image",
    b"\xff\xd8\xff": "file.is_image",
    b"SQLite format": "file.is_database",
    b"\x28\xb5\x2f\xfd": "file.is_zstandard",
    b"version https://git-lfs": "file.is_git_lfs",
}
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, zstandard.ZstdError)


@dataclass
class OpenedFile:
    kind: str  # Its name is the message layout.KIND.
    rows: Iterator[RawRow]
    progress: Callable[[], float | None]
    encoding: Encoding | None = None  # Only text has one.


def files_in(folder: Path, notes: list[Message]) -> list[Path]:
    files = []
    for path in folder.rglob("*"):
        relative = path.relative_to(folder)
        if path.is_file() and not any(part.startswith((".", "~$", "__MACOSX")) for part in relative.parts):
            files.append(path)
    # Split at dots too, so that part.csv comes before part2.csv.
    files.sort(key=lambda path: [list(map(natural_key, part.split("."))) for part in path.parts])
    for path in files:
        if _suffix(path.name) not in _SUFFIXES:
            note(notes, Message("file.left_out", name=path.relative_to(folder)))
    return [path for path in files if _suffix(path.name) in _SUFFIXES]


def _suffix(name: str) -> str:
    path = Path(name.lower().removesuffix(".out"))  # Bedrock adds it to the name of a batch's input.
    return Path(path.stem).suffix if path.suffix in _PACKED_SUFFIXES else path.suffix


def open_table(
    source: FileOrStream, name: str, stack: ExitStack, notes: list[Message], options: ReadOptions
) -> OpenedFile:
    """Goes by content. `stack` closes what was opened here, never the caller's stream."""
    try:
        table = _open(_unpacked(_seekable(source, stack), stack), name, stack, notes, options)
    except _DAMAGE as error:
        raise _unreadable(error) from None
    table.rows = _naming_damage(table.rows)
    return table


def _naming_damage(rows: Iterator[RawRow]) -> Iterator[RawRow]:
    try:
        yield from rows
    except _DAMAGE as error:
        raise _unreadable(error) from None


def _unreadable(error: Exception) -> InputError:
    if reason := getattr(error, "strerror", None):
        return InputError(Message("file.unreadable", reason=recognised(reason)))
    return InputError(Message("file.damaged", reason=recognised(message_of(error))))


def _open(stream: BinaryIO, name: str, stack: ExitStack, notes: list[Message], options: ReadOptions) -> OpenedFile:
    head = _head(stream)
    for magic, reason in _UNREADABLE.items():
        if head.startswith(magic):
            raise InputError(Message(reason))
    if head.startswith(b"PAR1"):
        from llm_triage.formats.containers import parquet

        return OpenedFile("parquet", *parquet.read(stream))
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _open_archive(stream, stack, notes, options)
    if head[257:262] == b"ustar":
        raise InputError(Message("file.is_tar"))
    stream, encoding = as_utf8(stream, options.encoding, stack)
    size = _size(stream)
    head = _head(stream)
    if _JSON_START.match(head) or (_suffix(name) in _JSON_SUFFIXES and re.search(rb"(?m)^\s*[\[{]", head)):
        kind, rows = json_text.read(stream, encoding, notes, options.mapping.get("generation", ""))
    else:
        kind, rows = delimited.read(stream, encoding, notes, options.skip_uneven_rows)
    return OpenedFile(kind, rows, lambda: 1.0 if stream.closed else stream.tell() / max(size, 1), encoding)


def _open_archive(stream: BinaryIO, stack: ExitStack, notes: list[Message], options: ReadOptions) -> OpenedFile:
    from llm_triage.formats.containers import excel, inspect_archive

    try:
        archive = stack.enter_context(zipfile.ZipFile(stream))
    except (NotImplementedError, ValueError) as error:
        raise _unreadable(error) from None
    check_unpacked(sum(member.file_size for member in archive.infolist()), _size(stream))
    names = archive.namelist()
    if "xl/workbook.xml" in names:
        return OpenedFile("excel", *excel.read(stream, stack, notes, options.mapping))
    if any(header in names for header in inspect_archive.HEADERS):
        return OpenedFile("inspect_log", *inspect_archive.read(archive, stream))
    raise InputError(Message("file.is_zip"))


def _seekable(source: FileOrStream, stack: ExitStack) -> BinaryIO:
    stream = stack.enter_context(source.open("rb")) if isinstance(source, Path) else source
    if stream.seekable():
        stream.seek(0)
        return stream
    copy = _scratch(stack)
    shutil.copyfileobj(stream, copy)
    copy.seek(0)
    return copy


def _unpacked(stream: BinaryIO, stack: ExitStack) -> BinaryIO:
    head, size = _head(stream), _size(stream)
    for magic, unpack in _PACKINGS.items():
        if head.startswith(magic):
            copy = _scratch(stack)
            with unpack(stream) as packed:
                while chunk := packed.read(MB):
                    copy.write(chunk)
                    check_unpacked(copy.tell(), size)
            copy.seek(0)
            return copy
    return stream


def _scratch(stack: ExitStack) -> BinaryIO:
    return cast(BinaryIO, stack.enter_context(tempfile.TemporaryFile()))


def _head(stream: BinaryIO) -> bytes:
    start = stream.tell()
    head = stream.read(4096)
    stream.seek(start)
    return head


def _size(stream: BinaryIO) -> int:
    start = stream.tell()
    size = stream.seek(0, 2)
    stream.seek(start)
    return size
