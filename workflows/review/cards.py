"""Answers the review card: saves its outbox, then sends its next records. It keeps nothing between requests."""

from collections.abc import Mapping, Sequence
from typing import Annotated

import msgspec

from llm_triage.core.criteria import criteria_of
from llm_triage.core.errors import TriageError
from llm_triage.core.expected_calls import COLUMNS
from llm_triage.core.record import UNNAMED_VERSION, Record
from llm_triage.core.stored import StoredRecord
from llm_triage.core.turns import Image
from llm_triage.db.database import Connection
from llm_triage.db.project import records
from llm_triage.db.review import counterparts
from llm_triage.workflows.project import Project, blinding, images
from llm_triage.workflows.review import assurance, card_marks, dealing, outbox, pairs
from llm_triage.workflows.review.card_content import Beside, Card, Reusable, beside, labelled, pair, unlabelled
from llm_triage.workflows.review.dealing import Count, Stream
from llm_triage.workflows.review.pairs import PairStream
from llm_triage.workflows.review.rendering import Tree, rendered

_Few = Annotated[Sequence[str], msgspec.Meta(max_length=20)]


class CardRequest(outbox.OutboxRequest, frozen=True, kw_only=True):
    tab: str
    held: Sequence[str] = ()
    want: Annotated[int, msgspec.Meta(ge=0, le=100)] = 0
    after: int = 0
    count: bool = False
    images: _Few = ()  # Digests. A card holds no image's bytes.
    again: _Few = ()  # Keys of cards whose words are out of date.
    render: _Few = ()  # Keys of cards to be shown rendered.


class Hand(msgspec.Struct, frozen=True):
    """Changes to the records that the browser holds: new cards, and the keys of those to drop."""

    cards: list[Card]
    withdrawn: list[str]
    after: int
    exhausted: bool | None  # None if nothing was asked for.


class CardResponse(outbox.OutboxReply):
    hand: Hand | None = None
    count: Count | None = None
    images: Mapping[str, str | None] | None = None  # A `data:` URL for each digest asked for, if there is one.
    again: Sequence[Card] = ()
    rendered: Mapping[str, dict[str, Tree]] | None = None  # By key, then by the text's name.


def answer(project: Project, stream: Stream | PairStream, request: CardRequest) -> CardResponse:
    reply = CardResponse(**msgspec.structs.asdict(outbox.save(project, request)))
    if reply.problem:
        return reply
    try:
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
        reply.report(error)
    return reply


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
        more = {"beside": others.get(each.row), "reusable": reusable.get(each.row), "marks": marks.get(each.row, [])}
        cards.append(msgspec.structs.replace(card, **more))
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
