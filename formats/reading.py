"""Files into records. docs/files.md says what is read."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import Self

from msgspec.structs import replace

from llm_triage.core.errors import InputError
from llm_triage.core.message import Message, sentences
from llm_triage.formats.encoding import Encoding
from llm_triage.formats.layouts import batch
from llm_triage.formats.layouts.known import is_companion, regrouped
from llm_triage.formats.layouts.layout import Surroundings
from llm_triage.formats.mapper import Mapper, check_options
from llm_triage.formats.opening import OpenedFile, files_in, open_table
from llm_triage.formats.rows import BadRow, Columns, FileOrStream, MappingError, ReadOptions, Row, is_doubt, note

__all__ = ["BadRow", "MappingError", "ReadOptions", "Reading", "Row", "read", "read_rows"]

_NO_OPTIONS = ReadOptions()


class Reading:
    """Iterate once. `layout`, `columns` and `mapping` are known at the start; `notes` may grow until the end."""

    def __init__(self, source: FileOrStream, options: ReadOptions, name: str) -> None:
        check_options(options)
        self.layout_id = ""
        self.columns: list[str] = []
        self.mapping: dict[str, str] = {}
        self.notes: list[Message] = []
        self.unknown_labels: list[str] = []  # Met so far, and neither mapped nor ours.
        self.encodings: list[Message] = []  # A note for each encoding that was taken.
        self.doubts: list[Message] = []  # Those of them that may be wrong, and so may explain an error.
        self._options = options
        self._name = name
        self._files = _files(source, name, self.notes)
        self._in_folder = isinstance(source, Path) and source.is_dir()
        self._requests = self._read_requests(options.requests) if options.requests else None
        self._stack = ExitStack()
        self._opened = 0
        self._table: OpenedFile | None = None
        try:
            self._mapper = self._open_next()
            if self._mapper is None:
                raise self._no_records()
        except BaseException:
            self.close()
            raise

    @property
    def layout(self) -> Message:
        return Message(f"layout.{self.layout_id}")

    @property
    def progress(self) -> float | None:
        within = self._table.progress() if self._table else 1.0
        return None if within is None else min(1.0, (self._opened - 1 + within) / len(self._files))

    def __iter__(self) -> Iterator[Row | BadRow]:
        rows = self._rows()
        if (first := next(rows, None)) is None:
            raise self._no_records()
        return chain([first], rows)

    def _rows(self) -> Iterator[Row | BadRow]:
        while mapper := self._mapper:
            name = self._files[self._opened - 1][1]
            with _naming(name, self.doubts):
                yield from (_placed_in(name, row) for row in mapper) if self._in_folder else mapper
            self.mapping = mapper.mapping | self.mapping
            if self._in_folder:
                self._name_doubts(name)
            self._mapper = self._open_next()

    def _name_doubts(self, name: str) -> None:
        """A line number says little until its file is named."""
        for index, each in enumerate(self.notes):
            if is_doubt(each) and each.id != "doubt.in_file":
                self.notes[index] = Message("doubt.in_file", name=name, message=each)

    def _no_records(self) -> InputError:
        return InputError(sentences(Message("file.no_records", name=self._name), *self.notes))

    def _read_requests(self, source: FileOrStream) -> dict[str, Columns]:
        taken: list[Message] = []
        requests = batch.index_requests(read_rows(source, None, self._options.encoding, taken))
        self.encodings += [Message("file.about_requests", message=each) for each in taken]
        return requests

    def _note_encoding(self, encoding: Encoding, name: str) -> None:
        named = self._in_folder and encoding.may_be_wrong
        taken = Message("file.about", name=name, message=encoding.note) if named else encoding.note
        note(self.encodings, taken)
        if encoding.may_be_wrong:
            note(self.doubts, taken)

    def _open_table(self, source: FileOrStream, name: str) -> OpenedFile:
        return open_table(source, name, self._stack, self.notes, self._options)

    def _open_next(self) -> Mapper | None:
        while self._opened < len(self._files):
            self.close()
            source, name = self._files[self._opened]
            self._opened += 1
            path = source if isinstance(source, Path) else None
            with _naming(name, self.doubts):
                self._table = table = self._open_table(source, name)
                if table.encoding:
                    self._note_encoding(table.encoding, name)
                around = Surroundings(self.notes, self._options, name, path, self._requests, self.unknown_labels)
                mapper = Mapper(regrouped(table.rows, around), around)
            if not mapper.is_empty:
                self.layout_id = self.layout_id or mapper.layout_id or table.kind
                self.columns = list(dict.fromkeys([*self.columns, *mapper.columns]))
                self.mapping = mapper.mapping | self.mapping
                return mapper
            if self._in_folder:
                note(self.notes, Message("file.empty_in_folder", name=name))
        self.close()
        return None

    def close(self) -> None:
        self._table = None
        self._stack.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def read(source: FileOrStream, options: ReadOptions = _NO_OPTIONS, name: str | None = None) -> Reading:
    """A file, a folder or a stream. `name` is what messages call it."""
    return Reading(source, options, name or _name_of(source))


def read_rows(
    source: FileOrStream, name: str | None = None, encoding: str | None = None, encodings: list[Message] | None = None
) -> Iterator[tuple[Message, Columns]]:
    """Each row's place and its columns as they stand. Empty cells are None; an unreadable row raises.

    A note on each encoding that was taken is added to `encodings`.
    """
    options = ReadOptions(encoding=encoding)
    check_options(options)
    files = _files(source, name or _name_of(source), [])
    for file, file_name in files:
        with ExitStack() as stack, _naming(file_name):
            table = open_table(file, file_name, stack, [], options)
            if table.encoding and encodings is not None:
                note(encodings, table.encoding.note)
            for place, row in table.rows:
                if isinstance(row, BadRow):
                    raise row.as_error()
                yield replace(place, file=file_name if len(files) > 1 else "").message, row


def _files(source: FileOrStream, name: str, notes: list[Message]) -> list[tuple[FileOrStream, str]]:
    if not (isinstance(source, Path) and source.is_dir()):
        return [(source, name)]
    paths = [path for path in files_in(source, notes) if not is_companion(path)]
    return [(path, path.relative_to(source).as_posix()) for path in paths]


def _placed_in(name: str, row: Row | BadRow) -> Row | BadRow:
    if isinstance(row, BadRow):
        return replace(row, place=Message("place.in_file", name=name, place=row.place))
    return replace(row, at=row.at and replace(row.at, file=name))


def _name_of(source: FileOrStream) -> str:
    name = str(source) if isinstance(source, Path) else getattr(source, "name", None)
    return (Path(name).name or name) if isinstance(name, str) and name != "<stdin>" else Message("file.unnamed")


@contextmanager
def _naming(name: str, doubts: Sequence[Message] = ()) -> Iterator[None]:
    try:
        yield
    except MappingError as error:
        raise MappingError(sentences(Message("file.about", name=name, message=error), *doubts), error.columns) from None
    except InputError as error:
        raise InputError(Message("file.about", name=name, message=error)) from None
