"""Conversations on the card and on the record's page, in Chromium. Every conversation here is synthetic."""

import json

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from llm_triage.core.filters import Filter
from llm_triage.workflows.project import open_project
from support.browser import Server, new_page, settle
from support.conversations import BOOKING, about, calls, import_rows, result, says
from support.projects import review, run_cli, stored
from support.traces import ANSWER, write_agent_trace

pytestmark = pytest.mark.browser

DOT = "data:image/gif;base64,R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"
EPISODE = {"messages": BOOKING, "expected_calls": [{"name": "book", "arguments": {"flight": "KL13"}}, "pay"]}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    database = tmp_path_factory.mktemp("timeline") / "triage.db"
    with Server(database) as server:
        server.project, server.database = open_project(database), database
        yield server
        server.project.database.close()


class Card:
    def __init__(self, site, page, dataset):
        self.site, self.page, self.dataset = site, page, dataset
        self.root, self.current = page.locator(".triage-card"), page.locator(".step[aria-current]")

    def open(self, *rows):
        import_rows(self.site.project, *rows, dataset=self.dataset)
        self.page.goto(f"{self.site.url}/review?dataset={self.dataset}")
        self.page.wait_for_selector(".timeline")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def saved(self):
        expect(self.root).to_have_attribute("data-unsaved", "0")
        return stored(self.site.project, Filter(dataset=(self.dataset,)))

    def exported(self, *flags):
        self.saved()
        database = self.site.database
        done = run_cli("export", "--dataset", self.dataset, *flags, cwd=database.parent, database=database)
        return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.fixture
def card(site, page, request):
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    yield Card(site, page, request.node.name)
    assert errors == []


def test_the_wrong_step_of_a_trace_is_marked_and_exported(card, tmp_path):
    trace = write_agent_trace(tmp_path / "trace.json")
    run_cli("import", trace, "--dataset", card.dataset, cwd=tmp_path, database=card.site.database)
    card.page.goto(f"{card.site.url}/review?dataset={card.dataset}")
    expect(card.root.locator(".step.found")).to_contain_text(ANSWER)
    card.press("Home", "j", "j")
    expect(card.current).to_contain_text("Calls book")
    card.press("j", "j", "f", "3")
    (row,) = card.exported()
    assert (row["category"], row["failed_turn"]) == ("intrinsic_hallucination", 4)
    assert row["turns"][4]["content"] == ANSWER


def test_a_correction_stands_for_the_marked_call(card):
    card.open(EPISODE)
    card.press("End", "e", "Escape", "k", "f", "e")  # On the result, with an untouched correction of the reply.
    field = card.root.get_by_role("textbox", name="Corrected turn 4")
    field.fill(field.input_value().replace("KL12", "KL13"))
    card.press("Escape", "5")
    (pair,) = card.exported("--format", "dpo")
    assert pair["prompt"][-1]["content"] == "Yes, book it."
    flights = [pair[side][0]["tool_calls"][0]["function"]["arguments"]["flight"] for side in ("chosen", "rejected")]
    assert flights == ["KL13", "KL12"]


def test_a_marked_turn_is_not_confirmed_as_no_error_and_comes_back_with_undo(card):
    card.open({"messages": BOOKING[1:3] + BOOKING[3::3], "passed": True})
    card.press("Home", "f")
    expect(card.root.locator(".wrong")).to_have_count(0)
    card.press("j", "f", "Enter")
    expect(card.root).to_contain_text("choose a category")
    card.press("e", "Escape", "6")
    verdict = card.saved()[0].label.verdict
    assert (verdict.failed_turn, verdict.correction) == (1, None)
    card.press("z")
    expect(card.current).to_contain_text("First wrong turn")
    card.press("0")
    assert card.saved()[0].label.verdict.failed_turn is None


def test_every_turn_of_a_long_episode_is_reached_and_text_is_marked_in_the_reply(card):
    rows = json.dumps([{"seat": number} for number in range(40)])
    steps = [each for n in range(99) for each in (calls(f"c{n}", flight=n), result(f"c{n}", rows))]
    card.open({"messages": [says("user", "Book them all."), *steps, says("assistant", "All booked.")]})
    assert card.root.locator(".step").count() < 20
    card.current.hover()
    for _ in range(3):
        drawn = card.root.locator(".step").count()
        card.page.mouse.wheel(0, -2000)
        expect(card.root.locator(".step")).not_to_have_count(drawn)
    card.press("Home", *"j" * 100)
    expect(card.current).to_contain_text("100 · Result of book")
    expect(card.current).to_be_in_viewport(ratio=1)
    expect(card.current.locator(".text")).to_be_hidden()
    card.press("o", "j")  # It is now higher than the pane.
    assert '{\n    "seat": 39\n  }' in card.current.locator(".text").inner_text()
    card.press("Control+f")
    expect(card.root.locator(".step")).to_have_count(200)
    card.press("m", "Shift+End", "m")
    expect(card.root.locator(".generation mark")).to_be_in_viewport()
    card.press("6")
    assert card.saved()[0].label.verdict.spans == ((0, 11),)


def test_an_embedded_image_is_shown_and_a_linked_one_is_never_fetched(card):
    linked, requests = f"{card.site.url}/linked.png", []
    card.page.on("request", lambda request: requests.append(request.url))
    card.open(about(DOT), about(linked))
    expect(card.root.locator("img")).to_have_js_property("naturalWidth", 1)
    card.press("ArrowRight")
    expect(card.root).to_contain_text(f"not fetched: {linked}")
    embedded, by_address = card.saved()
    card.page.goto(f"{card.site.url}/record?key={embedded.key}")
    expect(card.page.locator(".triage-turn img")).to_have_js_property("naturalWidth", 1)
    card.page.goto(f"{card.site.url}/record?key={by_address.key}")
    expect(card.page.locator(".triage-turns")).to_contain_text(f"not fetched: {linked}")
    assert linked not in requests


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_card_and_the_page_show_the_turns_in_order_and_pass_axe(site, browser, scheme):
    with new_page(browser, scheme) as page:
        card = Card(site, page, scheme)
        card.open({**EPISODE, "id": scheme})
        card.press("End", "k", "f")
        expect(card.root.get_by_role("group", name="Expected calls")).to_contain_text('expected "KL13"')
        settle(page)
        found = Axe().run(page, ".triage-card")
        assert found.violations_count == 0, found.generate_report()

        key = card.saved()[0].key
        review(site.project, key, "other", failed_turn=4)
        page.goto(f"{site.url}/record?key={key}")
        turns = page.get_by_role("group", name="Conversation of").locator(".triage-turn")
        expect(turns).to_contain_text(
            ["Ask before", "Find a", "Shall I", "Yes, book it.", "First wrong turn", "Seat 4A", "Booked."]
        )
        settle(page)
        found = Axe().run(page, ".triage-turns")
        assert found.violations_count == 0, found.generate_report()
