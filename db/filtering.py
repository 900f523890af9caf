"""A Filter as a condition on the labels table."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, time
from typing import Any

from msgspec.structs import replace
from sqlalchemy import (
    JSON,
    ColumnElement,
    and_,
    bindparam,
    cast,
    false,
    func,
    literal,
    literal_column,
    or_,
    select,
    true,
)

from llm_triage.core.filters import NO_SUBTYPE, Filter, GraderFlag
from llm_triage.core.record import digest
from llm_triage.core.review import ANSWERED, SETTLED, ReviewKind, Status
from llm_triage.core.taxonomy import OUTCOME_OF, Category
from llm_triage.db import text_search
from llm_triage.db.database import Connection
from llm_triage.db.facets import needles
from llm_triage.db.modes import marks, modes
from llm_triage.db.tables.base import UserText
from llm_triage.db.tables.exporting import exported_prompts
from llm_triage.db.tables.labelling import pre_labels
from llm_triage.db.tables.project import facets, imports, labels, records
from llm_triage.db.tables.review import reviews

Condition = ColumnElement[bool]
NOTHING: Condition = false()

# Spelled out, because SQLite uses a partial index only when the query repeats its condition.
UNREVIEWED = labels.c.status == literal_column("'unreviewed'")
TOUCHED = labels.c.status != literal_column("'unreviewed'")
_BAD_PROMPTS = select(labels.alias("bad").c.prompt_hash).where(literal_column("bad.bad_item"))

_UNDOS = reviews.alias("undos")
UNDONE = (
    select(1).where(_UNDOS.c.record == reviews.c.record, _UNDOS.c.undoes == reviews.c.id).correlate(reviews).exists()
)
_LATER, _LATER_UNDOS = reviews.alias("later"), reviews.alias("later_undos")


def followed_by_an_answer(*, or_own_verdict: bool) -> Condition:
    """A decision came after the review, and was not undone. With `or_own_verdict`, its reviewer's verdict will do."""
    own = and_(_LATER.c.kind == ReviewKind.VERDICT, _LATER.c.reviewer == reviews.c.reviewer)
    undone = select(1).where(_LATER_UNDOS.c.record == _LATER.c.record, _LATER_UNDOS.c.undoes == _LATER.c.id)
    later = select(1).where(
        _LATER.c.record == reviews.c.record,
        _LATER.c.id > reviews.c.id,
        or_(_LATER.c.kind == ReviewKind.DECISION, own if or_own_verdict else false()),
        ~undone.correlate(_LATER).exists(),
    )
    return later.correlate(reviews).exists()


# Someone deferred the record and still waits, whatever other reviewers have said.
OPEN_QUESTION = labels.c.record.in_(
    select(reviews.c.record).where(
        reviews.c.kind == ReviewKind.DEFERRAL, ~UNDONE, ~followed_by_an_answer(or_own_verdict=True)
    )
)
# The pre-label at a record's first review, or null. A bulk confirmation only repeats the pre-label, so it is none.
SHOWN = (
    select(func.coalesce(reviews.c.shown_category, labels.c.rule_category))
    .where(
        reviews.c.record == labels.c.record,
        reviews.c.kind.in_((ReviewKind.VERDICT, ReviewKind.DECISION)),
        reviews.c.source.is_distinct_from("bulk"),
        ~UNDONE,
    )
    .order_by(reviews.c.id)
    .limit(1)
    .correlate(labels)
    .scalar_subquery()
)

_COLUMNS = {
    "model_version": labels.c.model_version,
    "task": labels.c.task,
    "temperature": labels.c.temperature,
    "prompt_type": labels.c.prompt_type,
    "category": labels.c.category,
    "subtype": func.coalesce(labels.c.subtype, NO_SUBTYPE),
    "pre_label": labels.c.pre_category,
    "refusal": labels.c.refusal,
    "key": labels.c.key,
}
_FLAGS: dict[str, Condition] = {
    "conflict": labels.c.conflict_flag,
    "unverifiable": labels.c.unverifiable_flag,
    "bad_item": labels.c.bad_item,
    "question": OPEN_QUESTION,
}


def prompt_hash_of(prompt_id: str) -> int:
    return as_number(digest(prompt_id))


def as_number(hashed: str) -> int:
    """A digest as `labels.prompt_hash` and `labels.input` hold it: in 63 bits, since the columns are signed."""
    return int(hashed, 16) >> 1


def visible(connection: Connection) -> Condition:
    """Leaves out imports that are unfinished or being deleted."""
    hidden = connection.scalars(select(imports.c.id).where(imports.c.state != "complete")).all()
    return labels.c.import_id.not_in(hidden) if hidden else true()


def visible_rows(connection: Connection, rows: Sequence[int]) -> list[int]:
    """Those of a few hundred rows that are in the project, in order."""
    return sorted(connection.scalars(select(labels.c.record).where(labels.c.record.in_(rows), visible(connection))))


def visible_imports(connection: Connection) -> frozenset[int]:
    return frozenset(connection.scalars(select(imports.c.id).where(imports.c.state == "complete")))


def matching(connection: Connection, chosen: Filter) -> Condition:
    return and_(visible(connection), *_conditions(connection, chosen))


def _conditions(connection: Connection, chosen: Filter) -> Iterator[Condition]:
    for name, column in _COLUMNS.items():
        if values := getattr(chosen, name):
            yield column.in_(values)
    if not chosen.probes:
        yield ~labels.c.probe
    if chosen.dataset:
        named = select(imports.c.id).where(imports.c.dataset.in_(chosen.dataset))
        yield labels.c.import_id.in_(connection.scalars(named).all())
    if chosen.prompt_safe is not None:
        yield labels.c.safe == chosen.prompt_safe
    if chosen.outcome:
        yield labels.c.category.in_([each for each, outcome in OUTCOME_OF.items() if outcome in chosen.outcome])
    if chosen.mode:
        yield _has_mode(connection, chosen.mode)
    if chosen.detected:
        yield or_(*(_is_detected(connection, name) for name in chosen.detected))
    if chosen.status:
        yield _status({*chosen.status, *(ANSWERED if Status.REVIEWED in chosen.status else ())})
    if chosen.shown:
        yield and_(_status(set(SETTLED)), labels.c.category != Category.UNDETERMINED, SHOWN.in_(chosen.shown))
    if chosen.flag:
        # A grader flag is stored among the names of a record's rules.
        flags = _FLAGS | {flag: _has_rule(connection, [flag]) for flag in GraderFlag}
        yield or_(false(), *(flags[flag] for flag in chosen.flag if flag in flags))
    if chosen.prompt_id:
        yield labels.c.prompt_hash.in_([prompt_hash_of(prompt_id) for prompt_id in chosen.prompt_id])
    if chosen.trained_on is not None:
        trained = or_(_trained(labels.c.prompt_hash), _trained(labels.c.input))
        yield trained if chosen.trained_on else ~trained
    if chosen.in_rates and connection.scalar(_BAD_PROMPTS.limit(1)) is not None:
        yield labels.c.prompt_hash.not_in(_BAD_PROMPTS)
    if chosen.rule:
        yield _has_rule(connection, chosen.rule)
    for name in dict(chosen.metadata):
        wanted = [each for column, value in chosen.metadata if column == name for each in needles(name, value)]
        yield _has(facets, or_(*(_holds(connection, facets.c.text, each) for each in wanted)))
    if chosen.reviewed_by or chosen.reviewed_since or chosen.reviewed_until:
        yield labels.c.record.in_(select(reviews.c.record).where(matching_reviews(chosen)))
    if text := (chosen.search or "").strip():
        yield or_(_search(connection, text), _in_notes(connection, text))


def matching_reviews(chosen: Filter) -> Condition:
    """The reviews by the filter's reviewers on its days, without any that were undone."""
    since, until = chosen.reviewed_since, chosen.reviewed_until
    return and_(
        reviews.c.kind != ReviewKind.UNDO,
        ~UNDONE,
        reviews.c.reviewer.in_(chosen.reviewed_by) if chosen.reviewed_by else true(),
        reviews.c.created_at >= datetime.combine(since, time.min) if since else true(),
        reviews.c.created_at <= datetime.combine(until, time.max) if until else true(),
    )


def revealed_by(connection: Connection, chosen: Filter) -> Condition:
    """The records whose match with the filter tells of their labels, reviews or metadata."""
    unreviewed_only = chosen.status == (Status.UNREVIEWED,)  # That tells no label.
    if chosen.metadata or replace(chosen, status=() if unreviewed_only else chosen.status).selects_by_label:
        return true()
    if text := (chosen.search or "").strip():
        return _search(connection, text).is_not(true())  # Only a note can have matched.
    return false()


def _in_notes(connection: Connection, text: str) -> Condition:
    if connection.dialect.name == "sqlite":
        note = func.json_extract(reviews.c.verdict, "$.note", type_=UserText)
    else:  # PostgreSQL refuses JSON that holds a NUL.
        readable = cast(func.replace(reviews.c.verdict, r"\u0000", r"\u2400"), JSON)
        note = func.json_extract_path_text(readable, "note", type_=UserText)
    mentions = text_search.mentions(connection, note, text)
    return labels.c.record.in_(select(reviews.c.record).where(mentions, ~UNDONE))


def _status(statuses: set[str]) -> Condition:
    if statuses == {Status.UNREVIEWED}:
        return UNREVIEWED
    wanted = labels.c.status.in_(sorted(statuses))
    return wanted if Status.UNREVIEWED in statuses else and_(TOUCHED, wanted)


def _has_mode(connection: Connection, names: Iterable[str]) -> Condition:
    marked = (marks.standing(connection, modes.named(connection, name), true()) for name in names)
    rows = sorted({row for answers in marked for row, present in answers.items() if present})
    # Written into the statement, since there may be more of them than a statement can have parameters.
    return labels.c.record.in_(bindparam(None, rows, expanding=True, literal_execute=True))


def _is_detected(connection: Connection, name: str) -> Condition:
    from llm_triage.db.modes import detectors  # It imports this module.

    return detectors.found_by(connection, modes.named(connection, name))


def _trained(prompt: ColumnElement[int]) -> Condition:
    return select(1).where(exported_prompts.c.prompt == prompt, exported_prompts.c.trained).correlate(labels).exists()


def _has_rule(connection: Connection, rules: Iterable[str]) -> Condition:
    return _has(pre_labels, or_(*(_holds(connection, pre_labels.c.rules, f"\n{rule}\n") for rule in rules)))


def _has(table: Any, condition: Condition) -> Condition:
    """Correlated, so that a page of results stops reading at its last hit."""
    return select(1).where(table.c.record == labels.c.record, condition).correlate(labels).exists()


def _holds(connection: Connection, column: ColumnElement[str], text: str) -> Condition:
    position = func.instr if connection.dialect.name == "sqlite" else func.strpos
    return position(column, literal(text, UserText)) > 0


def _search(connection: Connection, text: str) -> Condition:
    """The text is a record's id or key, or is in one of its texts. Case and width are ignored."""
    texts = (records.c.generation, records.c.prompt, records.c.context)
    return or_(
        text_search.equals(connection, labels.c.id, text),
        labels.c.key == text_search.search_form(text).replace("\0", " "),
        _has(records, or_(*(text_search.mentions(connection, each, text) for each in texts))),
    )
