"""How far reviewers agree, and the decisions that settle their disputes."""

from datetime import timedelta
from typing import Any

import msgspec

from llm_triage.analytics.review.agreement import (
    Confusion,
    ReviewerPair,
    confusions,
    krippendorff_alpha,
    reviewer_pairs,
)
from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.core.message import Message
from llm_triage.core.review import COPIED, Review, ReviewKind, Status, Verdict, resolve, standing
from llm_triage.core.stored import StoredRecord
from llm_triage.db.project import records
from llm_triage.db.review.agreement import count_with_status, row_with_status, shared_histories
from llm_triage.workflows.project import Project, Role
from llm_triage.workflows.project.records import one
from llm_triage.workflows.review.reviewing import review as save_review

PAIR_HEADINGS = ("reviewer", "with", "records", "agreed", "kappa")
CONFUSION_HEADINGS = ("category", "confused_with", "records")
BAD_ITEM = "bad_item"  # An answer of its own: it disputes every category.
_TIME_TO_FIX_A_SLIP = timedelta(seconds=30)


class Agreement(msgspec.Struct, frozen=True):
    records: int  # That two or more reviewers answered.
    agreed: int  # Of those, the ones where all chose the same category.
    krippendorff_alpha: float | None
    pairs: list[ReviewerPair]
    confusions: list[Confusion]
    disputed: int  # Still waiting for a decision.
    deferred: int  # With an open question, and not disputed.
    decided: int

    @property
    def cohen_kappa(self) -> float | None:
        """Defined for two reviewers. With more, see `pairs`."""
        return self.pairs[0].cohen_kappa if len(self.pairs) == 1 else None

    @property
    def summary(self) -> Message:
        if not self.records:
            return Message("agreement.no_records")
        return Message("agreement.summary", agreed=self.agreed, records=self.records, share=self.agreed / self.records)

    def pair_rows(self) -> list[tuple[str, ...]]:
        """As text, under `PAIR_HEADINGS`."""
        return [
            (a, b, f"{shared:,}", f"{agreed / shared:.0%}", coefficient_text(kappa))
            for a, b, shared, agreed, kappa in self.pairs
        ]

    def confusion_rows(self) -> list[tuple[str, ...]]:
        """As text, under `CONFUSION_HEADINGS`."""
        return [(answer_name(a), answer_name(b), f"{times:,}") for a, b, times in self.confusions]

    def to_dict(self) -> dict[str, Any]:
        return {
            "cohen_kappa": self.cohen_kappa,
            **msgspec.structs.asdict(self),
            "pairs": [pair._asdict() for pair in self.pairs],
            "confusions": [confusion._asdict() for confusion in self.confusions],
        }


def agreement(project: Project, record_filter: Filter = EVERYTHING) -> Agreement:
    """How far reviewers' `opinions` agree. A decision settles a dispute, and changes no figure but the counts."""
    with project.database.read() as connection:
        everyone = (opinions(history) for history in shared_histories(connection, record_filter))
        answers = [each for each in everyone if len(each) > 1]
        disputed, deferred, decided = (
            count_with_status(connection, record_filter, status)
            for status in (Status.DISPUTED, Status.DEFERRED, Status.DECIDED)
        )
    return agreement_of(answers, disputed, deferred, decided)


def agreement_of(answers: list[dict[str, str]], disputed: int = 0, deferred: int = 0, decided: int = 0) -> Agreement:
    """`answers` has the `opinions` on each record that two or more answered."""
    agreed = sum(len(set(each.values())) == 1 for each in answers)
    figures = krippendorff_alpha(answers), reviewer_pairs(answers), confusions(answers)
    return Agreement(len(answers), agreed, *figures, disputed, deferred, decided)


def waiting(project: Project, status: Status, record_filter: Filter, offset: int) -> StoredRecord | None:
    """One of the disputed or deferred records, by its place in import order."""
    project.require(Role.ADMIN, "decide_a_dispute")
    with project.database.read() as connection:
        row = row_with_status(connection, record_filter, status, offset)
        return None if row is None else records.by_rows(connection, [row])[0]


def decide(project: Project, key: str, verdict: Verdict) -> Verdict:
    """Settles a record. Details left out, such as a correction, are taken from the reviewers who answered the same."""
    project.require(Role.ADMIN, "decide_a_dispute")
    history = found.history if isinstance(found := one(project, key), StoredRecord) else ()
    verdicts = [review for review in standing(history) if review.kind is ReviewKind.VERDICT]
    _, theirs = resolve([each for each in verdicts if each.verdict and answer_of(each.verdict) == answer_of(verdict)])
    given = {name: value for name, value in msgspec.structs.asdict(verdict).items() if value not in (None, ())}
    decision = msgspec.structs.replace(theirs or verdict, **given)
    save_review(project, key, decision, ReviewKind.DECISION)
    return decision


def answer_of(verdict: Verdict) -> str:
    return BAD_ITEM if verdict.bad_item else verdict.category.value


def answer_name(answer: str) -> Message:
    return Message("agreement.bad_item") if answer == BAD_ITEM else Message("agreement.category", category=answer)


def coefficient_text(value: float | None) -> Message:
    if value is None:
        return Message("agreement.undefined")
    return Message("agreement.negative_coefficient" if value < 0 else "agreement.coefficient", size=abs(value))


def opinions(history: tuple[Review, ...]) -> dict[str, str]:
    """Each reviewer's own answer, by reviewer: the one given blind if there is one, else their last.

    Bulk and reused reviews are left out. So is an answer given with someone else's blind answer in sight.
    """
    blind = _blind_answers(history)
    found = {}
    for last in (review for review in standing(history) if review.kind is ReviewKind.VERDICT):
        own = blind.get(last.reviewer, last)
        after_blind = any(history.index(each) < history.index(own) for each in blind.values())
        independent = own.blind or own.source == "import" or not (after_blind or own.source in COPIED)
        if independent and own.verdict:
            found[own.reviewer] = answer_of(own.verdict)
    return found


def _blind_answers(history: tuple[Review, ...]) -> dict[str, Review]:
    """By reviewer. Answering shows a reviewer the others' answers, so a second blind answer may not be blind."""
    undone = {review.undoes for review in history if review.kind is ReviewKind.UNDO}
    answers: dict[str, Review] = {}
    answered: set[str] = set()
    for review in (each for each in history if each.kind in (ReviewKind.VERDICT, ReviewKind.DECISION)):
        answered.add(review.reviewer)
        if review.blind:
            earlier = answers.setdefault(review.reviewer, review)
            new_queue = review.queue_id not in (None, earlier.queue_id) and earlier.id not in undone
            if len(answered) == 1 or new_queue or _fixes_a_slip(review, earlier):
                answers[review.reviewer] = review
    return answers


def _fixes_a_slip(review: Review, earlier: Review) -> bool:
    """It was given on the same card, moments later."""
    if not (review.client and review.client == earlier.client and review.created_at and earlier.created_at):
        return False
    return review.created_at - earlier.created_at <= _TIME_TO_FIX_A_SLIP
