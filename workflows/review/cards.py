"""Answers the review card: saves its outbox, then sends its next records. It keeps nothing between requests."""

from collections.abc import Sequence
from typing import Annotated, Any

import msgspec

from llm_triage.core.criteria import criteria_of
from llm_triage.core.errors import NotAllowedError, TriageError
from llm_triage.core.expected_calls import COLUMNS
from llm_triage.core.message import Message, message_of
from llm_triage.core.record import UNNAMED_VERSION, Record
from llm_triage.core.stored import StoredRecord
from llm_triage.core.turns import Image
from llm_triage.db.database import Connection
from llm_triage.db.project import records
from llm_triage.db.review import counterparts
from llm_triage.workflows.project import Project, blinding, images
from llm_triage.workflows.review import assurance, card_marks, dealing, pairs, reviewing
from llm_triage.workflows.review.card_content import Beside, Card, Reusable, beside, labelled, pair, unlabelled
from llm_triage.workflows.review.card_marks import MarkEntry
from llm_triage.workflows.review.dealing import Count, Stream
from llm_triage.workflows.review.pairs import PairEntry, PairStream
from llm_triage.workflows.review.rendering import Tree, rendered
from llm_triage.workflows.review.reviewing import Submission


class CardRequest(msgspec.Struct, frozen=True, kw_only=True):
    client: str = ""
    number: int = 0
    tab: str
    entries: list[dict[str, Any]] = []  # Each is read by itself, so that a bad one spoils no other.
    held: list[str] = []
    want: Annotated[int, msgspec.Meta(ge=0, le=100)] = 0
    after: int = 0
    count: bool = False
    images: Annotated[list[str], msgspec.Meta(max_length=20)] = []  # Digests. A card holds no image's bytes.
    again: Annotated[list[str], msgspec.Meta(max_length=20)] = []  # Keys of cards whose words are out of date.
    render: Annotated[list[str], msgspec.Meta(max_length=20)] = []  # Keys of cards to be shown rendered.


class Receipt(msgspec.Struct, frozen=True):
    """Tells the browser that one of its entries was saved or refused."""

    client: Any
    sequence: Any
    reason: str | None = None  # Why it was refused.


class Hand(msgspec.Struct, frozen=True):
    """Changes to the records that the browser holds: new cards, and the keys of those to drop."""

    cards: list[Card]
    withdrawn: list[str]
    after: int
    exhausted: bool | None  # None if nothing was asked for.


class CardResponse(msgspec.Struct):
    client: str
    number: int
    saved: list[Receipt] = []
    refused: list[Receipt] = []
    hand: Hand | None = None
    count: Count | None = None
    images: dict[str, str | None] = {}  # A `data:` URL for each digest that was asked for, if there is one.
    again: list[Card] = []
    rendered: dict[str, dict[str, Tree]] = {}  # By key, then by the text's name.
    problem: str | None = None  # Entries without a receipt stay in the outbox, and are sent again.
    not_allowed: bool = False  # The problem is the person's role, so waiting will not end it.


def answer(project: Project, stream: Stream | PairStream, request: CardRequest) -> CardResponse:
    reply = CardResponse(request.client, request.number)
    try:
        for receipt in _save(project, request.entries):
            (reply.refused if receipt.reason else reply.saved).append(receipt)
        if isinstance(stream, PairStream):
            deal = pairs.deal(project, stream, request.held, request.want)
        else:
            deal = dealing.deal(project, stream, request.tab, request.held, request.want, request.after)
        exhausted = deal.exhausted if request.want else None
        reply.hand = Hand(_cards(project, stream, deal.rows), deal.withdrawn, deal.after, exhausted)
        if request.images:
            found = images.data_urls(project, [Image(digest=digest) for digest in request.images])
            reply.images = {digest: found.get(digest) for digest in request.images}
        if request.again or request.render:
            with project.database.read() as connection:
                again, render = (records.rows_by_key(connection, keys) for keys in (request.again, request.render))
            reply.again = _cards(project, stream, list(again.values()))
            reply.rendered = {card.key: _rendered(card) for card in _cards(project, stream, list(render.values()))}
        if isinstance(stream, PairStream):
            reply.count = pairs.count(project, stream) if request.count else None
        elif request.count:
            reserved = len(request.held) - len(deal.withdrawn) + len(deal.rows)
            reply.count = dealing.count(project, stream, reserved, deal.after)
    except TriageError as error:
        reply.problem = message_of(error)
        reply.not_allowed = isinstance(error, NotAllowedError)
    return reply


def _save(project: Project, entries: Sequence[dict[str, Any]]) -> list[Receipt]:
    reasons: dict[int, str] = {}
    readable: dict[int, Submission] = {}
    marks: dict[int, MarkEntry] = {}
    preferences: dict[int, PairEntry] = {}
    for position, entry in enumerate(entries):
        try:
            if entry.get("kind") == "mark":
                marks[position] = msgspec.convert(entry, MarkEntry)
            elif entry.get("kind") == "pair":
                preferences[position] = msgspec.convert(entry, PairEntry)
            else:
                readable[position] = msgspec.convert(entry, Submission)
        except msgspec.ValidationError as error:
            reasons[position] = Message("review.unreadable", cause=error)
    if marks:
        reasons.update(card_marks.save(project, marks))
    if preferences:
        reasons.update(pairs.save(project, preferences))
    if readable:
        positions = list(readable)
        refused = reviewing.submit(project, list(readable.values()))
        reasons.update({positions[index]: reason for index, reason in refused.items()})
    return [Receipt(entry.get("client"), entry.get("sequence"), reasons.get(at)) for at, entry in enumerate(entries)]


def _cards(project: Project, stream: Stream | PairStream, rows: Sequence[int]) -> list[Card]:
    if not rows:
        return []
    if isinstance(stream, PairStream):
        return _pair_cards(project, stream, rows)
    queue = stream.queue
    with project.database.read() as connection:
        stored = records.by_rows(connection, rows)
        others = _beside(connection, stream, stored)
        blind = set(rows) if queue and queue.blind else blinding.withheld_rows(project, connection, rows)
        sighted = [each for each in stored if each.row not in blind]
        reusable = {} if queue and queue.afresh else _reusable(project, connection, sighted)
        assured = assurance.of_records(connection, sighted)
    marks, cards = card_marks.shown(project, rows, blind), []
    for each in stored:
        if each.row in blind:
            card = unlabelled(each.key, each.record)
        else:
            card = labelled(each, assured[each.row], project.actor.name)
        card = msgspec.structs.replace(card, beside=others.get(each.row), reusable=reusable.get(each.row))
        cards.append(msgspec.structs.replace(card, marks=marks.get(each.row, [])))
    return cards


def _pair_cards(project: Project, stream: PairStream, lefts: Sequence[int]) -> list[Card]:
    sides = [(row, stream.partners[row]) for row in lefts if row in stream.partners]
    with project.database.read() as connection:
        stored = records.by_rows(connection, [row for both in sides for row in both], findings=False)
    found = {each.row: each for each in stored}
    return [pair(found[left], found[right]) for left, right in sides if left in found and right in found]


def _rendered(card: Card) -> dict[str, Tree]:
    """The names of the other version's texts start with "beside."."""
    texts = {"prompt": card.prompt, "reference": card.reference, **_output_texts(card)}
    if card.beside:
        texts |= {f"beside.{name}": text for name, text in _output_texts(card.beside).items()}
    return {name: tree for name, text in texts.items() if text and (tree := rendered(text))}


def _output_texts(side: Card | Beside) -> dict[str, str | None]:
    """A turn's text is named by its number. A tool's result is data, so it stays as it is."""
    if side.timeline is None:
        return {"context": side.context, "generation": side.generation}
    turns = {str(index): turn.text for index, turn in enumerate(side.timeline.turns) if turn.role != "tool"}
    return {"context": side.context, **turns}


def _beside(connection: Connection, stream: Stream, stored: Sequence[StoredRecord]) -> dict[int, Beside]:
    if not (stored and stream.queue and (version := stream.queue.beside_version)):
        return {}
    own = {each.row: each.record for each in stored}
    partners = counterparts.under_version(connection, list(own), version)
    others = {each.row: each for each in records.by_rows(connection, list(partners.values()), findings=False)}
    return {row: beside(own[row], others[other].key, others[other].record) for row, other in partners.items()}


def _reusable(project: Project, connection: Connection, stored: Sequence[StoredRecord]) -> dict[int, Reusable]:
    own = {each.row: each.record for each in stored if each.label.verdict is None}
    matches = counterparts.reviewed_twins(connection, list(own))
    twins = {each.row: each for each in records.by_rows(connection, list({twin for _, twin in matches}))}
    hidden = blinding.withheld_rows(project, connection, twins)
    offers = {}
    for row, twin_row in matches:
        twin = twins[twin_row]
        verdict = None if twin_row in hidden else twin.label.verdict
        if verdict and _judged_by(own[row]) == _judged_by(twin.record):
            # Why it failed is a fact about that version, not about the text.
            offer = msgspec.structs.replace(verdict, cause=None)
            offers[row] = Reusable(twin.record.model_version or UNNAMED_VERSION, offer)
    return offers


def _judged_by(record: Record) -> tuple[object, ...]:
    """The fields that a verdict depends on, besides the input and the generation."""
    expected = (record.expected_schema, record.expected_format, record.reference, criteria_of(record.metadata))
    conversation = (record.later_turns, record.prompt_position(), [record.metadata.get(name) for name in COLUMNS])
    return (*expected, record.tools, record.tool_calls, record.error, record.safe, *conversation)
