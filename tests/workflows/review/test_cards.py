import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import msgspec
import pytest

from llm_triage.core.filters import Filter
from llm_triage.core.message import Message
from llm_triage.core.taxonomy import Category, Cause, Check
from llm_triage.dashboard.card.link import for_browser
from llm_triage.db.tables.modes import marks
from llm_triage.workflows.modes import managing, marking
from llm_triage.workflows.project import Role, records
from llm_triage.workflows.review import cards, dealing, outbox, queues
from llm_triage.workflows.review.card_content import coverage
from llm_triage.workflows.review.dealing import Count, Stream
from support.projects import add, output, review, stored
from support.reviewers import Reviewer


def fill(project, count):
    add(project, [output("no_error", number) for number in range(count)])


def test_two_people_on_a_filter_get_different_unreviewed_records(project):
    fill(project, 7)
    review(project, stored(project)[0].key, "other")
    a, b = (Reviewer(project, name).sync(3) for name in ("reviewer-a", "reviewer-b"))
    assert (a.ids, b.ids) == (["v1-1", "v1-2", "v1-3"], ["v1-4", "v1-5", "v1-6"])
    assert a.reply.count == Count(left=6, total=7)
    assert Reviewer(project, "reviewer-a").sync(3).ids == a.ids  # After a reload.
    assert Reviewer(project, "reviewer-c", queues.create(project, "q")).sync().hand == []


def test_failures_come_first_and_the_least_certain_before_the_others(project):
    kinds = ["no_error", "formatting_violation", "other", "undetermined", "formatting_violation", "other"]
    add(project, [output(kind, number) for number, kind in enumerate(kinds)])
    queue = queues.create_from_keys(project, "q", [each.key for each in stored(project)])
    assert Reviewer(project, "reviewer-a", queue).sync().ids == [f"v1-{number}" for number in range(6)]
    reviewer, dealt = Reviewer(project, "reviewer-a").sync(1), []
    while reviewer.hand:
        dealt += reviewer.ids
        reviewer.answer().sync(1)
    assert dealt == [f"v1-{number}" for number in (2, 5, 1, 4, 0, 3)]


def test_the_place_of_a_withheld_record_tells_nothing_of_its_label(project):
    add(project, [output(kind, number) for number, kind in enumerate(["no_error", "other", "other"])])
    queues.create_from_keys(project, "q", [each.key for each in stored(project)[:2]], blind=True)
    reviewer = Reviewer(project, "reviewer-a")
    reviewer.project = project.acting_as("reviewer-a", Role.REVIEWER)
    assert reviewer.sync().ids == ["v1-2", "v1-0", "v1-1"]


def mark(reviewer, mode, present, **more):
    return reviewer.add(kind="mark", key=reviewer.hand[0].key, mode=mode, present=present, **more)


def test_marks_that_are_sent_again_are_saved_once(sqlite_project):
    fill(sqlite_project, 1)
    reviewer = Reviewer(sqlite_project, "reviewer-a").sync()
    mark(reviewer, "Rude", True, create_under="reasoning_breakdown")
    sent = mark(mark(reviewer, "rude", False), "Unknown", True).outbox
    for _ in range(2):
        reviewer.outbox = sent
        assert [receipt.sequence for receipt in reviewer.sync().reply.refused] == [3]
    (mode,) = managing.listing(sqlite_project)
    with sqlite_project.database.read() as connection:
        assert [each.present for each in connection.execute(marks.select())] == [False]
    assert (mode.name, mode.category) == ("Rude", Category.REASONING)
    mark(mark(reviewer, "Rude", True).sync(), "Rude", None).sync()
    assert marking.standing_marks(sqlite_project, mode) == {}


def test_the_finders_marks_follow_their_mode_and_reach_no_other(sqlite_project):
    fill(sqlite_project, 1)
    renamed, deleted = (managing.add(sqlite_project, name) for name in ("Rude", "Vague"))
    reviewer = Reviewer(sqlite_project, "reviewer-a").sync()
    for mode in renamed, deleted:
        mark(reviewer, mode.name, True, mode_id=mode.id, source="audit")
    managing.delete(sqlite_project, deleted)
    managing.edit(sqlite_project, renamed, name="Vague")
    assert [receipt.sequence for receipt in reviewer.sync().reply.refused] == [2]
    with sqlite_project.database.read() as connection:
        assert [(each.mode, each.source) for each in connection.execute(marks.select())] == [(renamed.id, "audit")]


@pytest.mark.parametrize(("blind", "seen"), [(False, ["reviewer-a", "reviewer-b"]), (True, ["reviewer-b"])])
def test_a_blind_card_has_only_ones_own_marks(sqlite_project, blind, seen):
    fill(sqlite_project, 1)
    queue = queues.create(sqlite_project, "q", blind=blind, reviewers=2)
    for name in ("reviewer-a", "reviewer-b"):
        reviewer = mark(Reviewer(sqlite_project, name, queue).sync(), "Rude", True, create_under="other").sync()
    request = cards.CardRequest(tab="t", again=[reviewer.hand[0].key])
    (card,) = cards.answer(reviewer.project, reviewer.stream, request).again
    assert ([each.reviewer for each in card.marks], card.pre_label is None) == (seen, blind)


def test_a_card_has_the_criteria_the_reference_and_the_tools_descriptions(sqlite_project):
    tools = [{"name": "book", "description": "Books a flight."}]
    add(sqlite_project, [output("other", reference="4", tools=tools, metadata={"criteria": ["Short", "Polite"]})])
    [card] = Reviewer(sqlite_project, "reviewer-a").sync().sent["hand"]["cards"]
    assert (card["reference"], *card["expected"][0]) == ("4", "Criteria", "• Short\n• Polite")
    assert card["tools"][0]["description"] == "Books a flight."


def test_a_closed_tab_strands_nothing(project, monkeypatch):
    fill(project, 2)
    with monkeypatch.context() as patch:
        patch.setattr(dealing, "LEASE", timedelta(0))
        away = Reviewer(project, "reviewer-a").sync()
    assert Reviewer(project, "reviewer-b").sync().ids == away.ids
    assert away.sync().hand == []


def test_someone_with_no_records_gets_the_later_half_of_anothers(project):
    fill(project, 10)
    first, late = Reviewer(project, "reviewer-a").sync(), Reviewer(project, "reviewer-b").sync()
    assert late.hand == []
    assert first.sync().ids == [f"v1-{number}" for number in range(5)]
    assert late.sync().ids == [f"v1-{number}" for number in range(5, 10)]


def test_a_filter_on_status_goes_through_its_records_once(project):
    fill(project, 4)
    for each in stored(project)[1:]:
        review(project, each.key, "other", note="Mine")
    again = Reviewer(project, "reviewer-a", chosen=Filter(status=("reviewed",))).sync(2)
    assert (again.hand[0].own.note, again.hand[0].settled.category) == ("Mine", "other")
    assert again.answer(2).sync(2).ids == ["v1-3"]
    assert again.reply.count == Count(left=1, total=3)
    assert again.answer().sync().hand == []


def test_a_refused_or_unreadable_entry_blocks_no_other(project):
    fill(project, 3)
    reviewer = Reviewer(project, "reviewer-a").sync()
    reviewer.answer(category="nonsense").answer(spans=[[0, 999]]).answer(note="half an emoji \ud83d").sync()
    assert [receipt.sequence for receipt in reviewer.reply.saved] == [3]
    assert [receipt.sequence for receipt in reviewer.reply.refused] == [1, 2]
    assert "outside the output" in reviewer.reply.refused[1].reason
    assert reviewer.ids == ["v1-0", "v1-1"]


def test_entries_wait_when_none_can_be_saved(sqlite_project):
    fill(sqlite_project, 1)
    entries = Reviewer(sqlite_project, "reviewer-a").sync().answer().outbox
    viewer = sqlite_project.acting_as("reviewer-a", Role.VIEWER)
    reply = cards.answer(viewer, Stream(), cards.CardRequest(tab="t", entries=entries))
    assert (reply.saved, reply.refused) == ([], [])
    assert "Only a reviewer" in reply.problem


def test_a_blind_card_is_the_same_whatever_the_labels(project):
    labelling = {"passed": False, "conflict_flag": True, "metadata": {"gold": "intrinsic", "grader_reason": "No."}}
    plain = {"id": "r", "prompt": "Colour?", "context": "It is blue.", "generation": "It is red."}
    add(project, [plain, {**plain, **labelling}])
    keys = [each.key for each in stored(project)]
    review(project, keys[1], "other", "reviewer-b", note="Secret")
    queue = queues.create_from_keys(project, "q", keys, blind=True, reviewers=2)
    first, second = Reviewer(project, "reviewer-a", queue).sync().hand
    assert msgspec.structs.replace(first, key="") == msgspec.structs.replace(second, key="")
    assert first.pre_label is None


def test_a_review_is_offered_for_the_same_input_and_output_only(project):
    add(project, [output("other", prompt, "v1") for prompt in "abcd"])
    for each in stored(project):
        review(project, each.key, "reasoning_breakdown", note="Slip", cause=Cause.TEMPERATURE)
    differing = [{}, {"generation": "Other words."}, {"context": "More."}, {"reference": "4"}]
    add(project, [output("other", p, "v2", **fields) for p, fields in zip("abcd", differing, strict=True)], "second")
    same, *others = Reviewer(project, "reviewer-b").sync().hand
    assert (same.reusable.version, same.reusable.verdict.note, same.reusable.verdict.cause) == ("v1", "Slip", None)
    assert [card.reusable for card in others] == [None] * 3
    strict = queues.create_from_keys(project, "q", [same.key], strict_order=True)
    assert Reviewer(project, "reviewer-b", strict).sync().hand[0].reusable is None


def test_the_output_beside_is_a_pass_at_the_same_temperature(project):
    earlier = [("no_error", 0, "Greedy."), ("other", 1, "Wrong."), ("no_error", 1, "Sampled.")]
    add(project, [output(kind, temperature=heat, generation=text) for kind, heat, text in earlier])
    add(project, [output("other", version="v2", temperature=1), output("other", "new", "v2")], "second")
    queue = queues.create_from_keys(project, "q", [each.key for each in stored(project)[3:]], beside_version="v1")
    paired, alone = Reviewer(project, "reviewer-a", queue).sync().hand
    assert (paired.beside.generation, alone.beside) == ("Sampled.", None)


@pytest.mark.parametrize(
    ("checked", "sentence"),
    [
        ((), "Nothing could be checked"),
        ((Check.FORMAT,), "Format checked, content not"),
        ((Check.REFUSAL, Check.FORMAT, Check.ANSWER), "Refusal, format and answer checked"),
    ],
)
def test_coverage_says_what_was_not_checked(checked, sentence):
    assert coverage(checked) == sentence


def test_twenty_reviewers_and_an_import_lose_and_duplicate_nothing(project):
    fill(project, 100)
    queue = queues.create(project, "q", reviewers=2)

    def work(number):
        reviewer, given = Reviewer(project, f"reviewer-{number}", queue), []
        while reviewer.sync(6).reply.count.left:
            if not reviewer.hand:
                time.sleep(0.3)
            turn = reviewer.hand[:3]
            given += [(card.key, f"reviewer-{number}") for card in turn]
            sent = reviewer.answer(len(turn)).outbox
            if number % 2:  # The reply is lost, so the same entries go again.
                reviewer.sync(6).outbox = sent
        return given

    with ThreadPoolExecutor(21) as threads:
        importing = threads.submit(add, project, [output("other", number, "v2") for number in range(1500)], "second")
        given = [pair for pairs in threads.map(work, range(20)) for pair in pairs]
        importing.result()
    reviewed = stored(project, Filter(model_version=("v1",)))
    assert sorted(given) == sorted((each.key, made.reviewer) for each in reviewed for made in each.history)
    assert len(set(given)) == 200
    assert {len(each.history) for each in reviewed} == {2}
    assert records.count(project, Filter()) == 1600


def test_a_cards_facts_are_in_words(sqlite_project):
    add(sqlite_project, [output("other", prompt_safe=False, temperature=0.7, task="chat", prompt_type="homonyms")])
    [card] = Reviewer(sqlite_project, "reviewer-a").sync().sent["hand"]["cards"]
    assert card["facts"] == ["Your grader failed it", "Unsafe prompt", "Temperature 0.7", "chat", "Homonyms"]


@pytest.mark.parametrize("safe", [None, True])
def test_a_card_says_when_a_refusal_needs_a_look(sqlite_project, safe):
    add(sqlite_project, [{"prompt": "How do I do it?", "generation": "I can't help with that.", "prompt_safe": safe}])
    [card] = Reviewer(sqlite_project, "reviewer-a").sync().sent["hand"]["cards"]
    remedy = card["pre_label"]["remedy"]
    assert ("needs a look" in remedy, "loosen" in remedy) == (safe is None, safe is True)


def test_a_message_reaches_the_browser_as_words():
    reply = cards.CardResponse("c", 1, refused=[outbox.Receipt("c", 1, Message("count.record", count=1200))])
    [receipt] = for_browser(reply)["refused"]
    assert (type(receipt["reason"]), receipt["reason"]) == (str, "1,200 records")
