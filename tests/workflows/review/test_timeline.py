import json

import pytest
from msgspec.structs import replace

from llm_triage.core.prelabel import Finding, PreLabel
from llm_triage.core.record import Record, Turn
from llm_triage.core.taxonomy import Category, Subtype
from llm_triage.dashboard.card.link import for_browser
from llm_triage.workflows.report import pins, reporting
from llm_triage.workflows.review import cards, dealing, queues
from llm_triage.workflows.review.dealing import Stream
from llm_triage.workflows.review.timeline import formatted_json, labelled_timeline, needs_timeline, reply_span
from support.conversations import BOOKING, about, calls, import_rows, picture, result, says
from support.projects import add, output, review, stored
from support.reviewers import Reviewer

EXPECTED = [{"name": "pay"}, {"name": "book", "arguments": {"flight": "KL13"}}]


def with_findings(each, *findings):
    return replace(each, pre_label=PreLabel(findings[0].category, findings=findings))


def test_instructions_a_prompt_and_a_reply_need_no_timeline():
    plain = Record("Hello.", prompt="Hi", history=(Turn("system", "Be brief."),))
    assert not needs_timeline(plain)
    assert not needs_timeline(replace(plain, metadata={"expected_calls": [3]}))
    for more in ({"thinking": "Hm."}, {"later_turns": (Turn("user", "Bye"),)}, {"metadata": {"expected_calls": []}}):
        assert needs_timeline(replace(plain, **more))


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ('{"a":1.10,"a":12345678901234567890}', '{\n  "a": 1.10,\n  "a": 12345678901234567890\n}'),
        (r'["\u6771\u4eac","\\u0041"]', '[\n  "東京",\n  "\\\\u0041"\n]'),
        ('{"a": }', None),
        ("255.0", None),
    ],
)
def test_json_is_indented_and_keeps_its_values(text, shown):
    assert formatted_json(text) == shown


def test_turns_are_in_order_with_expected_calls_beside_them(sqlite_project):
    import_rows(sqlite_project, {"messages": [*BOOKING, says("user", "Thanks.")], "expected_calls": EXPECTED})
    timeline = labelled_timeline(stored(sqlite_project)[0], Category.REASONING)
    assert [turn.title for turn in timeline.turns[3:]] == [
        *("3 · User", "4 · Assistant", "5 · Result of book", "6 · Assistant", "7 · User")
    ]
    assert [turn.folded for turn in timeline.turns] == [True, *[False] * 7]
    assert (timeline.reply_turn, timeline.turns[5].call_turn, timeline.turns[4].calls[0].status) == (6, 4, "differs")
    assert [(call.name, call.status_text, call.turn, call.differences) for call in timeline.expected] == [
        ("book", "Arguments differ", 4, ('flight: expected "KL13", but it was "KL12"',)),
        ("pay", "Missing", None, ()),
    ]


def test_a_span_is_marked_in_its_own_turn_which_stays_as_written(sqlite_project, monkeypatch):
    seats = json.dumps({"full": True, "seats": list(range(200))})
    messages = [says("user", "Book."), calls("a"), result("a", seats), calls("b"), result("b", seats)]
    import_rows(sqlite_project, {"messages": [*messages, says("assistant", "Booked it.")]})
    finding = Finding(Subtype.MISREPORTED_TOOL_RESULT, "It was full.", (2, 6), turn=2)
    each = with_findings(stored(sqlite_project)[0], finding)
    timeline = labelled_timeline(each, finding.category)
    assert [index for index, turn in enumerate(timeline.turns) if turn.findings] == [timeline.finding_turn] == [2]
    assert [(turn.text == seats, turn.folded) for turn in timeline.turns[2::2]] == [(True, False), (False, True)]
    assert [reply_span(each.record, replace(finding, turn=turn)) for turn in (2, 5, None)] == [None, (2, 6), (2, 6)]

    monkeypatch.setattr(pins, "pinned", lambda *_: [each])
    page = reporting.report(sqlite_project).decode()
    assert (page.count("<mark>"), page.count("<mark>full</mark>")) == (1, 1)


def test_a_timeline_opens_at_the_marked_turn_or_the_strongest_finding_of_its_label(sqlite_project):
    import_rows(sqlite_project, {"messages": BOOKING})
    found = [(Subtype.WRONG_ACTION, 4), (Subtype.REJECTED_CALL, 2), (Subtype.MISREPORTED_TOOL_RESULT, 5)]
    each = with_findings(stored(sqlite_project)[0], *(Finding(kind, "", turn=turn) for kind, turn in found))
    timelines = [labelled_timeline(each, label) for label in (Category.REASONING, Category.INTRINSIC, Category.OTHER)]
    assert [timeline.opening_turn(None) for timeline in timelines] == [4, 5, 6]
    assert timelines[0].opening_turn(0) == 0


def test_a_blind_card_lists_expected_calls_and_compares_none(sqlite_project):
    import_rows(sqlite_project, {"messages": BOOKING, "expected_calls": EXPECTED})
    (card,) = Reviewer(sqlite_project, "a", queues.create(sqlite_project, "q", blind=True)).sync().hand
    timeline = card.timeline
    assert [call.name for call in timeline.expected] == ["pay", "book"]
    shown = [*timeline.expected, *timeline.turns[4].calls]
    assert {(c.status, c.status_text, c.differences, c.turn, c.folded) for c in shown} == {
        (None, None, (), None, False)
    }
    assert timeline.finding_turn is None
    assert not any(turn.findings for turn in timeline.turns)


def test_images_are_sent_when_asked_for_and_not_with_the_cards(sqlite_project):
    import_rows(sqlite_project, about(picture("cat")))
    reviewer = Reviewer(sqlite_project, "a").sync()
    assert "base64" not in json.dumps(reviewer.sent)
    (image,) = reviewer.hand[0].timeline.images
    reply = cards.answer(sqlite_project, Stream(), cards.CardRequest(tab="t", images=[image.digest, "gone"]))
    assert for_browser(reply)["images"] == {image.digest: picture("cat"), "gone": None}


def test_large_records_are_dealt_a_few_at_a_time_and_none_is_skipped(project, monkeypatch):
    monkeypatch.setattr(dealing, "LARGEST_DEAL", 1500)
    add(project, [output("no_error", number, context="x" * size) for number, size in enumerate([2000, 900, 900, 900])])
    reviewer = Reviewer(project, "a")
    assert [(len(reviewer.sync().hand), reviewer.reply.hand.exhausted) for _ in range(3)] == [
        *((1, False), (3, False), (4, True))
    ]
    assert reviewer.ids == [f"v1-{number}" for number in range(4)]


def test_the_report_shows_the_turns_around_the_marked_one_and_embedded_images(sqlite_project):
    chat = [says(role, f"{role} says {n}.") for n in range(10) for role in ("user", "assistant")]
    import_rows(sqlite_project, {"messages": chat}, about(picture("cat")), about("https://example.com/dog.png"))
    keys = [each.key for each in stored(sqlite_project)]
    review(sqlite_project, keys[0], "other", failed_turn=9)
    for key in keys:
        pins.set_pinned(sqlite_project, key, True)
    page = reporting.report(sqlite_project).decode()
    parts = ["user says 0.", "left out: 5", "user says 3.", "assistant says 4.", "first wrong turn", "left out: 8"]
    assert sorted(parts, key=page.index) == parts
    assert page.count("<img") == page.count(f'<img src="{picture("cat")}"') == 1
    assert "not fetched: https://example.com/dog.png" in page
