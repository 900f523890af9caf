"""Pairs of outputs on the card, and another version's conversation beside a record. All are synthetic."""

import pytest

from llm_triage.core.errors import TriageError
from llm_triage.core.filters import Filter
from llm_triage.dashboard.card.link import for_browser
from llm_triage.workflows.analysis import pairwise
from llm_triage.workflows.review import cards, queues
from llm_triage.workflows.review.cards import CardRequest
from llm_triage.workflows.review.dealing import Count
from support.conversations import BOOKING, calls, import_rows, result, says
from support.projects import add, chats, output, stored
from support.reviewers import Reviewer


def send(project, **request):
    return cards.answer(project, pairwise.stream(project, "v1", "v2"), CardRequest(tab="t", want=50, **request))


def tie(card):
    return {"kind": "pair", "key": card.key, "other": card.beside.key, "winner": "tie"}


def test_sides_are_shuffled_and_no_version_or_label_is_sent(sqlite_project):
    add(sqlite_project, [output(kind, n, v) for kind, v in (("other", "v1"), ("no_error", "v2")) for n in range(40)])
    hand = send(sqlite_project).hand.cards
    first = {each.key for each in stored(sqlite_project, Filter(model_version=("v1",)))}
    assert len(hand) == 40 and 5 < sum(card.key in first for card in hand) < 35
    assert all((card.key in first) != (card.beside.key in first) for card in hand)
    sent = str(for_browser(hand))
    assert "v1" not in sent and "v2" not in sent and not any(card.pre_label or card.facts for card in hand)
    assert [card.key for card in send(sqlite_project, held=[hand[0].key]).hand.cards] == [card.key for card in hand[1:]]


def test_a_skipped_pair_is_reported_until_it_is_answered(sqlite_project):
    add(sqlite_project, chats("v1", 6, 6) + chats("v2", 0, 6))
    hand = send(sqlite_project).hand.cards
    assert send(sqlite_project, entries=[tie(hand[0]), tie(hand[2])], count=True).count == Count(4, 6)
    found = pairwise.result(sqlite_project, "v1", "v2")
    assert "not a whole random sample" in found.warning and found.warning in found.notes
    send(sqlite_project, entries=[tie(hand[1])])
    assert pairwise.result(sqlite_project, "v1", "v2").warning is None


@pytest.mark.parametrize(
    ("a", "chosen"),
    [("v2", Filter()), ("v3", Filter()), ("v1", Filter(outcome=("fail",))), ("v1", Filter(task=("x",)))],
)
def test_pairs_need_two_versions_and_cannot_be_chosen_by_label(sqlite_project, a, chosen):
    add(sqlite_project, chats("v1", 2, 2) + chats("v2", 0, 2))
    with pytest.raises(TriageError):
        pairwise.stream(sqlite_project, a, "v2", chosen)


def test_both_conversations_are_shown_whole(sqlite_project):
    other = [*BOOKING[:4], calls("c9", flight="KL13"), result("c9", "Full"), says("assistant", "It is **full**.")]
    rows = [{"prompt_id": "p", "model_version": v, "messages": turns} for v, turns in (("v1", other), ("v2", BOOKING))]
    import_rows(sqlite_project, *rows)
    queue = queues.create_from_keys(sqlite_project, "q", [stored(sqlite_project)[1].key], beside_version="v1")
    (card,) = Reviewer(sqlite_project, "reviewer-a", queue).sync().hand
    assert [turn.text for turn in card.beside.timeline.turns[4:]] == ["", "Full", "It is **full**."]
    assert card.beside.first_difference == 4
    (card,) = send(sqlite_project).hand.cards
    assert {side.timeline.turns[5].text for side in (card, card.beside)} == {"Full", "Seat 4A"}
    assert send(sqlite_project, render=[card.key]).rendered[card.key].keys() & {"6", "beside.6"}


def test_each_side_of_a_pair_shows_its_own_input_where_they_differ(sqlite_project):
    sides = [
        {"prompt": f"Ask {v}", "context": f"Read {v}", "generation": "A.", "model_version": v} for v in ("v1", "v2")
    ]
    add(sqlite_project, [{"prompt_id": "p", **side} for side in sides])
    (card,) = send(sqlite_project).hand.cards
    shown = {(side.timeline.turns[0].text, side.context) for side in (card, card.beside)}
    assert shown == {("Ask v1", "Read v1"), ("Ask v2", "Read v2")}
