"""An export's data card: its counts, how far its reviewers agreed, and where its labels came from."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import NamedTuple

from llm_triage.core.filter_text import filter_text
from llm_triage.core.filters import Filter
from llm_triage.core.message import FrontEnd, Message, headings, sentences, wording
from llm_triage.core.record import UNNAMED_VERSION
from llm_triage.core.review import COPIED, ReviewKind, Status, standing
from llm_triage.core.snapshot import Snapshot
from llm_triage.core.stored import StoredRecord
from llm_triage.workflows.exporting.examples import Reason


class LabelOrigin(StrEnum):
    """Where a record's current label came from."""

    UNREVIEWED = auto()
    DISPUTED = auto()
    DECIDER = auto()
    SEVERAL_REVIEWERS = auto()
    ONE_REVIEWER = auto()
    BULK = auto()
    REUSED = auto()
    IMPORTED = auto()


_ORIGIN_BY_SOURCE = {"bulk": LabelOrigin.BULK, "reused": LabelOrigin.REUSED, "import": LabelOrigin.IMPORTED}


class Section(NamedTuple):
    title: Message
    headings: Sequence[Message]
    rows: Sequence[tuple[str, ...]]
    note: Message | None = None


@dataclass
class ExportCounts:
    """Every selected record is either in the export or left out: selected + borrowed = records + left out."""

    selected: int
    records: int = 0
    borrowed: int = 0  # From outside the selection, to complete a pair.
    lines: int = 0
    corrections: int = 0  # Lines whose good answer a reviewer wrote.
    left_out: Counter[Reason] = field(default_factory=Counter)
    _categories: Counter[str] = field(default_factory=Counter)
    _origins: Counter[str] = field(default_factory=Counter)
    _versions: Counter[str] = field(default_factory=Counter)
    _datasets: Counter[str] = field(default_factory=Counter)
    _opinions: list[dict[str, str]] = field(default_factory=list)

    def consider(self, stored: StoredRecord) -> None:
        """Notes a record's answers, even if it is left out: without the disputes, agreement would always be perfect."""
        if len(stored.history) > 1:
            from llm_triage.workflows.review.agreement import opinions

            if len(answers := opinions(stored.history)) > 1:
                self._opinions.append(answers)

    def include(self, stored: StoredRecord) -> None:
        category, origin = stored.pre_label.category, LabelOrigin.UNREVIEWED
        if stored.history:
            category, origin = stored.label.category, _origin(stored, stored.label.status)
        self.records += 1
        self._categories[category] += 1
        self._origins[origin] += 1
        self._versions[stored.record.model_version or UNNAMED_VERSION] += 1
        self._datasets[stored.dataset] += 1

    def left_out_rows(self) -> list[tuple[str, ...]]:
        """Each reason and its count, as text."""
        return [(reason.message, f"{self.left_out[reason]:,}") for reason in Reason if self.left_out[reason]]

    def sections(self) -> Iterator[Section]:
        counts = {
            "data_card.selected": self.selected,
            "data_card.left_out": self.left_out.total(),
            "data_card.borrowed": self.borrowed or None,
            "data_card.used": self.records,
            "data_card.lines": self.lines,
            "data_card.corrections": self.corrections or None,
        }
        yield Section(
            Message("data_card.counts"),
            headings("what", "count"),
            [(Message(id), f"{n:,}") for id, n in counts.items() if n is not None],
        )
        if left_out := self.left_out_rows():
            yield Section(Message("data_card.left_out_title"), headings("why", "records"), left_out)
        if self.records:
            categories = [(Message("glossary.name", term=each), n) for each, n in _ranked(self._categories)]
            origins = [(Message(f"label_origin.{each}"), n) for each, n in _ranked(self._origins)]
            yield Section(Message("data_card.categories"), headings("category", "records"), categories)
            yield Section(Message("data_card.origins"), headings("source", "records"), origins)
            yield Section(Message("data_card.versions"), headings("version", "records"), _ranked(self._versions))
            yield Section(Message("data_card.datasets"), headings("dataset", "records"), _ranked(self._datasets))
        yield self._agreement()

    def _agreement(self) -> Section:
        from llm_triage.workflows.review.agreement import PAIR_HEADINGS, agreement_of, coefficient_text

        found = agreement_of(self._opinions)
        alpha = Message("data_card.alpha", alpha=coefficient_text(found.krippendorff_alpha)) if found.records else None
        return Section(
            Message("data_card.agreement"), headings(*PAIR_HEADINGS), found.pair_rows(), sentences(found.summary, alpha)
        )


class DataCard(NamedTuple):
    format: str
    source: Filter | Snapshot
    side: str | None
    counts: ExportCounts

    def sections(self) -> list[Section]:
        source, facts = self.source, [(Message("data_card.format"), self.format)]
        if isinstance(source, Snapshot):
            time = f"{source.frozen_at:%Y-%m-%d %H:%M}"
            facts.append(
                (
                    Message("data_card.snapshot_label"),
                    Message("data_card.snapshot", name=source.name, time=time, by=source.frozen_by),
                )
            )
        facts.append(
            (
                Message("data_card.filter_label"),
                filter_text(source.record_filter if isinstance(source, Snapshot) else source),
            )
        )
        if self.side:
            facts.append((Message("data_card.split"), self.side))
        return [Section(Message("data_card.about"), headings("setting", "value"), facts), *self.counts.sections()]

    def markdown(self, front_end: FrontEnd = FrontEnd.COMMAND) -> str:
        """The card as Markdown, in the reader's language."""
        say = wording(front_end).say
        lines = [f"# {say(Message('data_card.title'))}"]
        for title, columns, rows, note in self.sections():
            lines += ["", f"## {say(title)}", *(["", say(note)] if note else [])]
            if rows:
                lines += ["", _table_line([*map(say, columns)]), "|" + "---|" * len(columns)]
                lines += [_table_line([say(cell) for cell in row]) for row in rows]
        return "\n".join(lines) + "\n"


def _origin(stored: StoredRecord, status: Status) -> LabelOrigin:
    if status is Status.DECIDED:
        return LabelOrigin.DECIDER
    if status is Status.DISPUTED:
        return LabelOrigin.DISPUTED
    if status is not Status.REVIEWED:
        return LabelOrigin.UNREVIEWED
    sources = [each.source or "" for each in standing(stored.history) if each.kind is ReviewKind.VERDICT]
    own = [source for source in sources if source not in COPIED]
    if len(own) > 1:
        return LabelOrigin.SEVERAL_REVIEWERS
    return _ORIGIN_BY_SOURCE.get((own or sources)[0], LabelOrigin.ONE_REVIEWER)


def _ranked(counts: Counter[str]) -> list[tuple[str, str]]:
    """Each value with its count as text, the largest first."""
    return [(value, f"{n:,}") for value, n in sorted(counts.items(), key=lambda each: (-each[1], each[0]))]


def _table_line(cells: Sequence[str]) -> str:
    escaped = (re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", " ".join(cell.split())) for cell in cells)
    return f"| {' | '.join(escaped)} |"
