"""Win rates from the judge and from people. The records and the judge are synthetic."""

import json

import pytest

from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.core.pair_answer import PairAnswer, Winner
from llm_triage.db.endpoints import pair_answers
from llm_triage.workflows.analysis import comparing, pairwise
from llm_triage.workflows.endpoints import pair_judging
from llm_triage.workflows.endpoints.endpoint_settings import Endpoint, Use
from llm_triage.workflows.project import Role
from llm_triage.workflows.project.catalogue import delete_dataset
from llm_triage.workflows.review import cards
from llm_triage.workflows.review.cards import CardRequest
from support.commands import invoke
from support.mock_endpoint import mock_endpoint, verdicts
from support.projects import add, chats, stored


def prefers_good(body):
    """On topics 0 and 1 it takes whichever comes first."""
    shown = json.loads(body["messages"][1]["content"])
    first = "good" in shown["first"]["output"] or shown["request"].endswith((" 0.", " 1."))
    return verdicts({"reason": "Clearer.", "verdict": "first" if first else "second"})


def judge(project, server, chosen=EVERYTHING, **options):
    planned = pair_judging.plan(project, ("v1", "v2"), chosen, Endpoint(Use.JUDGE, server.url, "m"), **options)
    return pair_judging.run(project, planned)


def test_both_orders_are_asked_and_a_disagreement_is_a_tie(sqlite_project):
    add(sqlite_project, chats("v1", 14, 20) + chats("v2", 0, 20))
    assert comparing.compare(sqlite_project, "v1", "v2").to_dict()["pairwise"] is None
    with mock_endpoint(prefers_good) as server:
        where = ["--db", sqlite_project.database.name, "--url", server.url, "--model", "m"]
        assert "80.0%" in invoke(["pairwise", "v1", "v2", *where, "--yes"])
    assert len(server.seen) == 28 and not any("v2" in str(each.body) for each in server.seen)
    found = comparing.compare(sqlite_project, "v1", "v2").to_dict()["pairwise"]
    judged = found["judge"]
    assert [judged[name] for name in ("wins", "ties", "losses", "order_disagreement")] == [12, 8, 0, 2 / 14]
    assert 0.5 < judged["win_rate"]["low"] < judged["win_rate"]["value"] == 0.8
    assert (found["people"], found["agreement"], found["random_sample"]) == (None, None, True)
    assert pairwise.result(sqlite_project, "v2", "v1").judge.win_rate.value == pytest.approx(0.2)


@pytest.mark.parametrize(("differing", "disagreement", "agreement"), [(2, 1, 0), (0, None, None)])
def test_identical_outputs_say_nothing_about_the_judge(sqlite_project, differing, disagreement, agreement):
    add(sqlite_project, chats("v1", differing, 10) + chats("v2", 0, 10))
    with mock_endpoint(prefers_good) as server:
        judge(sqlite_project, server)
    rows = {each.row for each in stored(sqlite_project) if "poor" in each.record.generation}
    answers = [
        PairAnswer(each.a, each.b, Winner.SECOND if each.a in rows else Winner.TIE, "reviewer-a")
        for each in pairwise.pairs(sqlite_project, "v1", "v2")
    ]
    with sqlite_project.database.write() as connection:
        pair_answers.add(connection, answers)
    found = pairwise.result(sqlite_project, "v1", "v2")
    assert (found.judge.ties, found.to_dict()["judge"]["order_disagreement"]) == (10, disagreement)
    assert (found.both_answered, found.agreement and found.agreement.value) == (differing, agreement)
    assert ("100% of the 2 prompts" in " ".join(found.basis)) == bool(differing)


def test_only_the_latest_set_up_counts_and_picked_prompts_are_flagged(sqlite_project):
    add(sqlite_project, chats("v1", 12, 12) + chats("v2", 0, 12))
    with mock_endpoint(prefers_good) as server:
        judge(sqlite_project, server, sample=8)
        assert not pairwise.result(sqlite_project, "v1", "v2").picked
        judge(sqlite_project, server, Filter(metadata=(("tags", "long"),)), rubric=["It is kind."])
        server.script = lambda body: "Both."
        assert judge(sqlite_project, server, sample=1, rubric=["It is new."]).log.went_wrong
    found = pairwise.result(sqlite_project, "v1", "v2")
    assert (found.judge.prompts, found.picked) == (6, True)


def test_a_run_with_no_answer_keeps_the_earlier_win_rate(sqlite_project):
    add(sqlite_project, chats("v1", 2, 6) + chats("v2", 0, 6))
    with mock_endpoint(prefers_good) as server:
        judge(sqlite_project, server)
        before = pairwise.result(sqlite_project, "v1", "v2")
        server.script = lambda body: "Both."
        assert judge(sqlite_project, server, rubric=["It is new."]).answered == 0
    assert pairwise.result(sqlite_project, "v1", "v2") == before


def test_peoples_answers_are_kept_apart_and_only_ever_added(project):
    add(project, chats("v1", 4, 4) + chats("v2", 0, 4))
    with mock_endpoint(prefers_good) as server:
        judge(project, server)
    shared = pairwise.stream(project, "v1", "v2")

    def send(person, *entries):
        return cards.answer(person, shared, CardRequest(tab="t", entries=list(entries), want=50))

    def entry(card, winner):
        return {"kind": "pair", "key": card.key, "other": card.beside.key, "winner": winner}

    for name in ("reviewer-a", "reviewer-b"):
        person = project.acting_as(name, Role.REVIEWER)
        hand = send(person).hand.cards
        entries = [entry(card, "first" if "good" in card.generation else "second") for card in hand]
        assert send(person, *entries).hand.cards == send(person, *entries).hand.cards == []
    found = pairwise.result(project, "v1", "v2")
    assert (found.people.prompts, found.people.win_rate.value, found.judge.win_rate.value) == (4, 1, 0.75)
    assert (found.agreement.value, found.both_answered) == (0.5, 8)

    last = hand[-1]
    assert send(person, entry(last, None) | {"key": last.beside.key, "other": last.key}).hand.cards == [last]
    assert pairwise.result(project, "v1", "v2").both_answered == 7
    with project.database.read() as connection:
        assert len(pair_answers.every(connection)) == 4 + 8 + 1
    (refused,) = send(person, entry(last, "tie") | {"other": hand[0].key}).refused
    assert "same prompt" in refused.reason
    assert send(project.acting_as("someone", Role.VIEWER), entry(last, "tie")).not_allowed
    delete_dataset(project, "synthetic")
    after = send(person, entry(last, "tie"))
    assert (len(after.refused), after.hand.cards, after.hand.exhausted) == (1, [], True)
    assert pairwise.result(project, "v1", "v2") is None
