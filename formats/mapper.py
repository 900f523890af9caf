"""Raw rows into records. The mapping is planned once for each set of keys, since this runs for every row."""

from collections.abc import Callable, Iterable, Iterator
from difflib import get_close_matches
from itertools import chain, islice
from typing import Any, NamedTuple

import msgspec

from llm_triage.core.chat import is_conversation
from llm_triage.core.coerce import CONVERTERS, VERBATIM_FIELDS, assemble, convert, convert_extra
from llm_triage.core.errors import InputError
from llm_triage.core.message import Message, message_of
from llm_triage.core.thinking import CHANNEL_OPENINGS, paragraphs, split_channels
from llm_triage.core.turns import INSTRUCTION_ROLES
from llm_triage.core.values import structure, too_deep
from llm_triage.formats import json_outputs, wrapped_replies
from llm_triage.formats.choosing import Chooser
from llm_triage.formats.encoding import codec_named
from llm_triage.formats.labels import REVIEW_FIELDS, UnknownLabelError, check_label_map, reviews_from_columns
from llm_triage.formats.layouts.conversation import output_fields, prompt_fields, with_steps
from llm_triage.formats.layouts.known import candidates
from llm_triage.formats.layouts.layout import Item, Layout, Surroundings, split_unnamed
from llm_triage.formats.limits import check_texts
from llm_triage.formats.lookup import ABSENT, column_named, follow
from llm_triage.formats.names import field_of, listing
from llm_triage.formats.rows import BadRow, Columns, MappingError, Place, RawRow, ReadOptions, Row, note
from llm_triage.formats.spool import Spool

SAMPLE_ROWS = 200
_MAX_PLANS = 2000
_TARGETS = (*CONVERTERS, *REVIEW_FIELDS)
# The spaces that matter to a field's conversion. In free text, only those that may come before a list do.
_TRIMS = dict.fromkeys(VERBATIM_FIELDS, str.strip) | dict.fromkeys(("prompt", "context", "reference"), str.lstrip)


class _Plan(NamedTuple):
    fields: tuple[tuple[str, str, Callable[[str], str] | None], ...]  # Field, column, and its entry in _TRIMS.
    paths: tuple[tuple[str, str], ...]  # Fields that lie deeper, and those of a review.
    extras: tuple[str, ...]
    stand_ins: tuple[tuple[str, str], ...]  # Second columns for a field, taken where its first is empty.
    fault: Message | None


def check_options(options: ReadOptions) -> None:
    for field, column in options.mapping.items():
        if field not in _TARGETS:
            if column in _TARGETS:
                fix = Message("column.field_comes_first", field=column, column=field)
            elif close := get_close_matches(field, _TARGETS, 1, 0.5):
                fix = Message("column.meant_field", field=close[0])
            else:
                fix = Message("column.the_fields", fields=_TARGETS)
            raise InputError(Message("column.no_such_field", field=repr(field), fix=fix))
    check_label_map(options.label_map)
    if options.encoding is not None:
        codec_named(options.encoding)


class Mapper:
    """For one file. Looks at its first rows at once, so that a wrong mapping is known before any work is done."""

    def __init__(self, rows: Iterator[RawRow], around: Surroundings) -> None:
        self.layout_id: str | None = None
        self.columns: list[str] = []
        self.mapping: dict[str, str] = {}
        self._options = options = around.options
        self._around = around
        self._chooser = Chooser(options, around.notes)
        self._plans: dict[tuple[str, ...], _Plan] = {}
        self._fixed, self._fixed_review, self._fixed_metadata = _split_fixed(options.fixed)
        self._unseen = {path for path in options.mapping.values() if path}
        for name in self._fixed_metadata.keys() & options.fixed.keys():
            if meant := field_of(name) or next(iter(get_close_matches(name, CONVERTERS, 1, 0.8)), None):
                note(around.notes, Message("column.fixed_as_metadata", name=name, meant=meant))
        rows = wrapped_replies.opened(rows, options)
        sample = Spool(islice(rows, SAMPLE_ROWS))
        self.is_empty = not sample
        self._rows = chain(sample, rows)
        self._study(sample, len(sample) < SAMPLE_ROWS)

    def _study(self, sample: Iterable[RawRow], is_everything: bool) -> None:
        paths = {field: path for field, path in self._options.mapping.items() if path}
        shapes: dict[tuple[str, ...], None] = {}
        reached: set[str] = set()
        for place, columns, row in self._items_in(sample):
            self._chooser.study(place, columns)
            shapes[tuple(columns)] = None
            reached.update(field for field, path in paths.items() if _reach(columns, row, path) is not ABSENT)
        self.columns = list(dict.fromkeys(chain.from_iterable(shapes)))
        self._chooser.rank_rivals(shapes)
        plans = list(map(self._plan, shapes))
        for field, path in paths.items():
            if field in reached:
                self._unseen.discard(path)
                self.mapping.setdefault(field, path)
        if not shapes:
            return
        if plans[0].fault and all(plan.fault for plan in plans):
            raise MappingError(plans[0].fault, self.columns)
        if is_everything or self._options.mapping.get("generation") in self._unseen:
            self._check_all_seen()
        # Failed calls and tool calls need no output, but any unknown column beside them might be one.
        needs_none = {"error", "tool_calls"} & self.mapping.keys() and len(self.mapping) == len(self.columns)
        if not (needs_none or "generation" in self.mapping | self._fixed):
            raise MappingError(Message("column.no_output", columns=listing(self.columns)), self.columns)

    def _items_in(self, sample: Iterable[RawRow]) -> Iterator[tuple[Place, Columns, Columns]]:
        """The columns of each record, and the row that they came from. Faults are reported in their turn."""
        for place, row in sample:
            if isinstance(row, BadRow):
                continue
            try:
                unpacked = self._unpack(row, candidates(tuple(row)))
            except (InputError, RecursionError):
                continue
            for columns in [row] if unpacked is None else [split_unnamed(item.columns)[0] for item in unpacked]:
                yield place, columns, row

    def _check_all_seen(self) -> None:
        if self._unseen:
            missing = Message("column.not_found", names=listing(sorted(self._unseen)), columns=listing(self.columns))
            raise MappingError(missing, self.columns)

    def __iter__(self) -> Iterator[Row | BadRow]:
        return json_outputs.checked(self._mapped(), self.mapping, self._options, self._around.notes)

    def _mapped(self) -> Iterator[Row | BadRow]:
        plans = self._plans
        for place, row in self._rows:
            if isinstance(row, BadRow):
                yield row
                continue
            try:
                keys = tuple(row)
                if (layouts := candidates(keys)) and (items := self._unpack(row, layouts)) is not None:
                    yield from [self._item_row(item, row, place) for item in items]
                else:
                    yield self._row(plans.get(keys) or self._plan(keys), row, row, place)
            except InputError as error:
                if isinstance(error, UnknownLabelError):
                    note(self._around.unknown_labels, error.label)
                yield BadRow(place.message, message_of(error))
            except RecursionError:
                yield BadRow(place.message, too_deep())
        if self.columns:
            self._check_all_seen()

    def _unpack(self, row: Columns, layouts: Iterable[Layout]) -> list[Item] | None:
        for layout in layouts:
            if layout.matches(row):
                self.layout_id = self.layout_id or layout.id
                return list(layout.unpack(row, self._around))
        return None

    def _plan(self, columns: tuple[str, ...]) -> _Plan:
        if plan := self._plans.get(columns):
            return plan
        fault = None
        try:
            chosen, stand_ins = self._chooser.choose(columns)
        except MappingError as error:
            chosen, stand_ins, fault = {}, [], error.message
        paths = {field: column_named(path, columns) or path for field, path in self._options.mapping.items() if path}
        chosen |= {field: path for field, path in paths.items() if path in columns}
        self._unseen -= {self._options.mapping.get(field) for field in chosen}
        self.mapping |= {f: column for f, column in chosen.items() if f not in self._fixed and f not in self.mapping}
        direct = {field: column for field, column in chosen.items() if field in CONVERTERS}
        plan = _Plan(
            tuple((f, column, _TRIMS.get(f)) for f, column in direct.items() if f not in self._fixed),
            tuple((field, path) for field, path in paths.items() if field not in direct),
            tuple(column for column in columns if column not in chosen.values()),
            tuple(stand_ins),
            fault,
        )
        if len(self._plans) >= _MAX_PLANS:
            self._plans.clear()
        self._plans[columns] = plan
        return plan

    def _item_row(self, item: Item, raw: Columns, place: Place) -> Row:
        columns, unnamed = split_unnamed(item.columns)
        # An export's text is already as it was stored, and a review's spans count from the start of the text.
        as_written = item.exported or any(review.verdict and review.verdict.spans for review in item.reviews)
        row = self._row(self._plan(tuple(columns)), columns, raw, place, unnamed, as_written)
        record = row.record
        if item.exported and record.prompt_id and record.prompt_id == record.input_digest():
            record = msgspec.structs.replace(record, prompt_id=None)
        return Row(record, place, row.reviews or item.reviews, item.marks)

    def _row(
        self,
        plan: _Plan,
        row: Columns,
        raw: Columns,
        place: Place,
        unnamed: Columns | None = None,
        as_written: bool = False,
    ) -> Row:
        direct, paths, extras, stand_ins, fault = plan
        if fault:
            raise InputError(fault)
        fields: dict[str, Any] = dict(unnamed) if unnamed else {}
        for field, column, trim in direct:
            value = row[column]
            if trim and type(value) is str and (field == "generation" or _is_ordinary(value, trim)):
                fields[field] = value
            else:
                self._set(fields, field, value, column)
        metadata = {}
        for column in extras:
            value = row[column]
            if type(value) is str or (value := convert_extra(column, value)) is not None:
                metadata[column] = value
        for field, column in stand_ins:
            if fields.get(field) is None:
                self._set(fields, field, row[column], column)
                metadata.pop(column, None)
        review = self._follow_paths(paths, fields, row, raw) if paths else None
        if self._options.fixed:
            fields |= self._fixed
            metadata |= self._fixed_metadata
        steps = fields.pop("steps", None)
        if "prompt_at" in fields and (not unnamed or "history" in self._fixed or "history" in self._options.mapping):
            _put_instructions_first(fields)
        record = assemble(fields, metadata)
        if steps:
            record = with_steps(record, steps)
        if record.generation.startswith(CHANNEL_OPENINGS) and not as_written:
            thinking, answer = split_channels(record.generation)
            record = msgspec.structs.replace(record, generation=answer, thinking=paragraphs(record.thinking, thinking))
        check_texts(record)
        if review or self._fixed_review:
            reviews = reviews_from_columns((review or {}) | self._fixed_review, self._options.label_map)
            return Row(record, place, reviews)
        return Row(record, place)

    def _follow_paths(self, paths: Iterable[tuple[str, str]], fields: Columns, row: Columns, raw: Columns) -> Columns:
        """Fills `fields`, and returns the values that belong to a review."""
        review = {}
        for field, path in paths:
            if (value := _reach(row, raw, path)) is not ABSENT:
                self._unseen.discard(path)
                if field in REVIEW_FIELDS:
                    review[field] = value
                else:
                    self._set(fields, field, value, path)
            elif field == "generation" and _is_bare(value := follow(row, path.partition(".")[0])):
                self._set(fields, field, value, path)  # Only some of the file's outputs are wrapped.
        return review

    def _set(self, fields: Columns, field: str, value: Any, column: str) -> None:
        if field == "prompt" and self.layout_id is None and is_conversation(messages := structure(value)):
            value = messages  # Only in a plain table: a tool's log, or our export, has the prompt as it was sent.
        if (
            found := prompt_fields(value)
            if field == "prompt"
            else output_fields(value)
            if field == "generation"
            else {}
        ):
            found, unnamed = split_unnamed(found)
            fields |= unnamed
            for name, inner in found.items():
                if name == field or (not fields.get(name) and name not in self._options.mapping):
                    fields[name] = convert(name, inner)
            return
        try:
            converted = convert(field, value)
        except InputError as error:
            raise InputError(Message("column.unfit_value", cause=error, column=repr(column), field=field)) from None
        if converted or not fields.get(field):
            fields[field] = converted


def _put_instructions_first(fields: Columns) -> None:
    """A system prompt from a column or an option may have replaced the turns that `prompt_at` was a place in."""
    history = fields.get("history", ())
    if all(turn.role in INSTRUCTION_ROLES for turn in history):
        fields["prompt_at"] = len(history)


def _is_ordinary(text: str, trim: Callable[[str], str]) -> bool:
    """Whether the text needs no conversion, which is slow."""
    return text != "" and text[0] != "[" and trim(text) is text


def _is_bare(value: Any) -> bool:
    return isinstance(value, str) and not value.lstrip().startswith(("{", "["))


def _reach(columns: Columns, raw: Columns, path: str) -> Any:
    value = follow(columns, path)
    return follow(raw, path) if value is ABSENT and raw is not columns else value


def _split_fixed(fixed: Any) -> tuple[Columns, Columns, Columns]:
    """Fixed values for the record's fields, for its review, and for its metadata."""
    try:
        fields = {name: convert(name, value) for name, value in fixed.items() if name in CONVERTERS}
    except InputError as error:
        raise InputError(Message("column.unfit_fixed_value", cause=error)) from None
    review = {name: value for name, value in fixed.items() if name in REVIEW_FIELDS}
    rest = {name: convert_extra(name, value) for name, value in fixed.items() if name not in _TARGETS}
    return fields, review, rest | fields.pop("metadata", {})
