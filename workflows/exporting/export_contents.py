"""The lines of an export, and a count of every record that is not among them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TypeVar

from msgspec.structs import replace

from llm_triage.core.batches import sized_batches
from llm_triage.core.message import Message
from llm_triage.core.progress import Progress
from llm_triage.core.stored import StoredRecord
from llm_triage.db.bulk import chunks
from llm_triage.db.database import Connection
from llm_triage.db.exporting.exported_prompts import marks_of
from llm_triage.db.exporting.selection import Selection
from llm_triage.db.project import images
from llm_triage.formats import training
from llm_triage.formats.rows import Columns
from llm_triage.workflows.exporting.data_card import ExportCounts
from llm_triage.workflows.exporting.examples import (
    Reason,
    Screened,
    TrainingExample,
    consistent,
    examples,
    exchange_of,
    screen,
    shapes_first,
)
from llm_triage.workflows.exporting.splitting import Part, Side, Split

T = TypeVar("T")

_ELSEWHERE = {Side.TRAIN: Reason.ON_TRAIN, Side.TEST: Reason.ON_TEST, None: Reason.ON_BOTH}
_COMPARED_CHARACTERS = 500


class Contents:
    """Makes an export's lines. `counts`, `split` and `trained` are complete once the last line has been read."""

    def __init__(self, connection: Connection, selection: Selection, part: Part | None, progress: Progress) -> None:
        self._connection, self._selection, self._progress = connection, selection, progress
        self._side = part.side if part else None
        self._test_share = part.test_share if part else 0.0
        self._rows = selection.rows()
        self.counts = ExportCounts(selected=len(self._rows))
        self.split: Split | None = None
        self.trained: list[int] = []  # A mark of each prompt that is being exported for training.

    def table_rows(self) -> Iterator[Columns]:
        if self._side:
            everything = self._selection.read(self._reporting(self._rows, "export.splitting"))
            self.split = Split(self._connection, map(marks_of, everything), self._test_share)
        for stored in self._selection.read(self._reporting(self._rows, "export.writing")):
            self.counts.consider(stored)
            if self.split:
                mark = marks_of(stored)[0]
                if (side := self.split.side(mark)) is not self._side:
                    self.counts.left_out[_ELSEWHERE[side]] += 1
                    continue
                if side is Side.TRAIN:
                    self.trained.append(mark)
            self.counts.include(stored)
            self.counts.lines += 1
            yield self._with_images(stored).to_row()

    def training_lines(self, format: str) -> Iterator[Columns]:
        chosen = shapes_first(self._chosen_examples(format))
        with_tools = format != "contrast" and any(each.asked.has_tools for each in chosen)
        with_images = format != "openai" and any(
            one and one.has_images for each in chosen for one in (each.asked, each.unsafe)
        )
        counted: set[int] = set()
        for batch in self._batches(chosen):
            rows = sorted({row for each in batch for row in each.rows})
            found = {each.row: each for each in self._selection.read(rows)}
            for row in found.keys() - counted:
                self.counts.include(found[row])
            counted.update(found)
            for asked, good, bad, unsafe in batch:
                exchange = exchange_of(self._with_images(found[asked.row]))
                turns = (reply.turn(found[reply.row]) if reply else None for reply in (good, bad))
                refused = exchange_of(self._with_images(found[unsafe.row])) if unsafe else None
                texts = training.Texts(exchange, next(turns), next(turns), refused, with_tools, with_images)
                yield training.LAYOUTS[format](texts)
        self.counts.lines = len(chosen)
        self.counts.corrections = sum(each.good.corrected for each in chosen if each.good)

    def _batches(self, chosen: Sequence[TrainingExample]) -> Iterator[list[TrainingExample]]:
        for some in chunks(self._reporting(chosen, "export.writing"), 250):
            lengths = self._selection.lengths(sorted({row for each in some for row in each.rows}))
            yield from sized_batches(some, len(some), partial(_length, lengths))

    def _with_images(self, stored: StoredRecord) -> StoredRecord:
        record = images.with_data(self._connection, stored.record)
        return stored if record is stored.record else replace(stored, record=record)

    def _chosen_examples(self, format: str) -> list[TrainingExample]:
        touched, reasons = self._selection.touched_rows(), dict[int, Reason]()
        judged = consistent(self._screened(format, touched, reasons), reasons)
        made = examples(format, judged, reasons)
        refusals = [each for each in judged if each.rightly_refused] if format == "contrast" and made else []
        inputs = {each.asked.input for each in made} | {each.input for each in refusals}
        involved = [each for each in judged if each.input in inputs]
        split = self.split = Split(self._connection, (each.marks for each in involved), self._test_share)
        wanted = self._side or Side.TRAIN
        sides = {each.row: split.side(each.marks[0]) for each in involved}
        reasons.update((row, _ELSEWHERE[side]) for row, side in sides.items() if side is not wanted)
        made = [each for each in made if sides[each.asked.row] is wanted]
        if format == "contrast":
            made = self._paired(made, [each for each in refusals if sides[each.row] is wanted], reasons)

        used = {row for each in made for row in each.rows}
        self.counts.left_out = Counter(reasons[row] for row in touched if row not in used)
        self.counts.left_out[Reason.UNREVIEWED] += len(self._rows) - len(touched)
        self.counts.borrowed = len(used.difference(touched))
        if wanted is Side.TRAIN:
            self.trained = [each.marks[0] for each in involved if each.row in used]
        return made

    def _screened(self, format: str, touched: Sequence[int], reasons: dict[int, Reason]) -> list[Screened]:
        partners, bad = set(self._selection.partner_rows()), self._selection.bad_prompt_rows()
        judged = []
        for stored in self._selection.read(self._reporting([*touched, *sorted(partners)], "export.choosing")):
            if chosen := stored.row not in partners:
                self.counts.consider(stored)
            if isinstance(found := screen(format, stored, chosen, stored.row in bad), Reason):
                reasons[stored.row] = found
            else:
                judged.append(found)
        return judged

    def _paired(
        self, harmless: list[TrainingExample], refusals: list[Screened], reasons: dict[int, Reason]
    ) -> list[TrainingExample]:
        if not (harmless and refusals):
            reasons.update((each.asked.row, Reason.NO_COUNTERPART) for each in harmless)
            return []
        from llm_triage.analytics.exporting.counterparts import TypedPrompt, closest

        def prompts(rows: list[int]) -> list[TypedPrompt]:
            found = (each.record for each in self._selection.read(self._reporting(rows, "export.pairing")))
            return [
                TypedPrompt(each.conversation[-1].content[-_COMPARED_CHARACTERS:], each.prompt_type or "")
                for each in found
            ]

        places = closest(prompts([each.asked.row for each in harmless]), prompts([each.row for each in refusals]))
        pairs = zip(self._reporting(harmless, "export.pairing"), places, strict=True)
        return [example._replace(unsafe=refusals[place]) for example, place in pairs]

    def _reporting(self, items: Sequence[T], message_id: str) -> Iterator[T]:
        for done, item in enumerate(items):
            if done % 1000 == 0:
                self._progress(done / len(items), Message(message_id, done=done, total=len(items)))
            yield item


def _length(lengths: dict[int, int], example: TrainingExample) -> int:
    return sum(lengths[row] for row in example.rows)
