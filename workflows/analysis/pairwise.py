"""Which of two versions is better, prompt by prompt: the pairs, and the win rates."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from msgspec.structs import replace

from llm_triage.analytics.analysis.matching import COLUMNS, By, paired
from llm_triage.analytics.analysis.scorecard import share_right
from llm_triage.analytics.analysis.win_rate import WinRate, win_rate
from llm_triage.analytics.estimates import Estimate
from llm_triage.analytics.table import Table
from llm_triage.analytics.wording import p_text, rate_text, whole_percent
from llm_triage.classifier.judge import Signature, pair
from llm_triage.core.errors import InputError
from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.core.message import Message
from llm_triage.core.pair_answer import PairAnswer, Winner
from llm_triage.core.taxonomy import Category
from llm_triage.db.analysis.frames import label_frame
from llm_triage.db.bulk import chunks
from llm_triage.db.database import Connection
from llm_triage.db.endpoints import pair_answers
from llm_triage.db.project import records
from llm_triage.workflows.analysis.judge_samples import place
from llm_triage.workflows.project import Project
from llm_triage.workflows.project.catalogue import catalogue, require_known
from llm_triage.workflows.review.pairs import PairStream

_PAIRS_AT_A_TIME = 100


class OutputPair(NamedTuple):
    """A prompt, and the row of each version's record."""

    prompt: int
    a: int
    b: int


@dataclass(frozen=True)
class Pairwise:
    a: str
    b: str
    shared_prompts: int
    judge: WinRate | None
    model: str | None
    asked: int  # The judge's prompts, without those whose outputs are identical: these tie without a call.
    splits: int  # Of those, the prompts on which its answer changed with the order.
    people: WinRate | None
    agreement: Estimate | None  # Of the judge with people.
    both_answered: int  # People's answers to pairs that the judge answered too.
    picked: bool  # Some figure is not from all the prompts, nor from the first of them in the random order.

    @property
    def warning(self) -> Message | None:
        return Message("pairwise.picked") if self.picked else None

    @property
    def notes(self) -> list[Message]:
        return [*self.basis, self.warning] if self.warning else self.basis

    @property
    def basis(self) -> list[Message]:
        notes = [Message("pairwise.basis", a=self.a, b=self.b, prompts=self.shared_prompts)]
        if self.asked:
            share = whole_percent(self.splits, self.asked)
            notes.append(Message("pairwise.order_disagreement", share=share, prompts=self.asked))
            notes.append(
                Message("pairwise.agreement", share=rate_text(self.agreement), count=self.both_answered)
                if self.agreement
                else Message("pairwise.not_measured")
            )
        return notes

    def table(self) -> Table:
        columns = ("by", "prompts", "win_rate", "wins", "ties", "losses", "p")
        named = (Message("pairwise.by_judge", model=self.model), self.judge), (Message("pairwise.people"), self.people)
        rows = [
            (
                *(name, f"{each.prompts:,}", rate_text(each.win_rate)),
                *(f"{each.wins:,}", f"{each.ties:,}", f"{each.losses:,}", p_text(each.p_value)),
            )
            for name, each in named
            if each
        ]
        return Table([Message(f"pairwise.column.{name}", version=self.b) for name in columns], rows)

    def to_dict(self) -> dict[str, Any]:
        judge, disagreement = self.judge, self.splits / self.asked if self.asked else None
        return {
            "shared_prompts": self.shared_prompts,
            "judge": judge and {**judge.to_dict(), "model": self.model, "order_disagreement": disagreement},
            "people": self.people and self.people.to_dict(),
            "agreement": self.agreement and self.agreement.to_dict(),
            "random_sample": not self.picked,
        }


def result(project: Project, a: str, b: str, chosen: Filter = EVERYTHING) -> Pairwise | None:
    """None if nobody has answered. Of the judge's answers, only those of its latest set-up count."""
    with project.database.read() as connection:
        if not (stored := pair_answers.every(connection)):
            return None
        pairs, prompt_of = _pairs(connection, a, b, chosen)
    answers = _standing(stored, prompt_of)
    latest = next((each.judge for each in reversed(answers) if each.judge), None)
    judged = {each[:2]: each.winner for each in answers if latest and each.judge == latest and each.winner}
    people = [(each[:2], each.winner) for each in answers if each.reviewer is not None and each.winner]
    if not (judged or people):
        return None
    asked = judged.keys() - _identical(project, [rows for rows, winner in judged.items() if winner is Winner.TIE])
    marks = [(prompt_of[0][rows[0]], judged[rows].lead == winner.lead) for rows, winner in people if rows in asked]
    by_judge, by_people = ([(prompt_of[0][rows[0]], each) for rows, each in own] for own in (judged.items(), people))
    answered = [{prompt for prompt, _ in own} for own in (by_judge, by_people)]
    return Pairwise(
        a,
        b,
        len(pairs),
        win_rate(by_judge),
        latest and Signature.parse(latest).model,
        len({prompt_of[0][first] for first, _ in asked}),
        len({prompt for prompt, winner in by_judge if winner is Winner.SPLIT}),
        win_rate(by_people),
        share_right(marks),
        len(marks),
        any(own != {each.prompt for each in pairs[: len(own)]} for own in answered),
    )


def _identical(project: Project, tied: Sequence[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """The pairs of rows that the judge is never asked about."""
    for chunk in chunks(tied, _PAIRS_AT_A_TIME):
        with project.database.read() as connection:
            stored = records.by_rows(connection, [row for rows in chunk for row in rows], findings=False)
        found = {each.row: each.record for each in stored}
        yield from ((a, b) for a, b in chunk if {a, b} <= found.keys() and pair.prompt(found[a], found[b], ()) is None)


def _standing(stored: Sequence[PairAnswer], prompt_of: Sequence[dict[int, int]]) -> list[PairAnswer]:
    """Each answerer's latest answer to each pair of these records, with A's as the first. The oldest first."""
    latest: dict[object, PairAnswer] = {}
    for given in stored:
        each = given if given.first in prompt_of[0] else given.swapped
        if each.first in prompt_of[0] and each.second in prompt_of[1]:
            latest.pop(each._replace(winner=None), None)
            latest[each._replace(winner=None)] = each
    return list(latest.values())


def pairs(project: Project, a: str, b: str, chosen: Filter = EVERYTHING) -> list[OutputPair]:
    """One pair for each shared prompt, in a random order that never changes. Raises if there is none."""
    require_known("version", (a, b), catalogue(project).versions)
    if a == b:
        raise InputError(Message("comparison.same_side", side=a))
    with project.database.read() as connection:
        shared, _ = _pairs(connection, a, b, chosen)
    if not shared:
        raise InputError(Message("comparison.nothing_in_common", a=a, b=b))
    return shared


def stream(project: Project, a: str, b: str, chosen: Filter = EVERYTHING) -> PairStream:
    """The same pairs, for the review card."""
    return PairStream((a, b), chosen, [(each.a, each.b) for each in pairs(project, a, b, chosen)])


def _pairs(connection: Connection, a: str, b: str, chosen: Filter) -> tuple[list[OutputPair], list[dict[int, int]]]:
    """The pairs, and for each version the prompt of every record that has a partner. Failed calls are left out."""
    if chosen.selects_by_label:
        raise InputError(Message("comparison.filtered_by_label"))
    frame = label_frame(connection, replace(chosen, model_version=(a, b)), COLUMNS)
    frame = frame[frame["rule_category"] != Category.UNDETERMINED]
    matched = paired(frame, By.VERSION, (a, b))
    # Sorted by temperature, so that a prompt's first record is at the same one on both sides.
    frame = frame.iloc[matched.row].sort_values(["temperature", "record"])
    sides = [frame[frame["model_version"] == version] for version in (a, b)]
    firsts = [side.groupby("prompt_hash")["record"].first().to_dict() for side in sides]
    order = sorted(sides[0]["prompt_hash"].unique().tolist(), key=place)
    prompt_of = [dict(zip(side["record"].tolist(), side["prompt_hash"].tolist(), strict=True)) for side in sides]
    return [OutputPair(prompt, firsts[0][prompt], firsts[1][prompt]) for prompt in order], prompt_of
