"""The review card in Chromium. The tests share one server, and each has a dataset of its own."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from llm_triage.core.filters import Filter
from llm_triage.core.review import ReviewKind, Verdict
from llm_triage.core.taxonomy import Category
from llm_triage.workflows.modes import managing, marking
from llm_triage.workflows.project import catalogue, open_project
from llm_triage.workflows.review import guidelines, queues, reviewing
from support.browser import Server, new_page, settle, switch_language
from support.projects import add, chats, output, review, stored

pytestmark = pytest.mark.browser

CATEGORY_OF_KEY = dict(zip("1234560d", Category, strict=True))
# Notes which record is on screen as each key goes down, before the card hears of it.
WATCH = """
window.seen = [];
addEventListener("keydown", () => seen.push(document.querySelector("[data-record-id]")?.dataset.recordId), true);
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    database = tmp_path_factory.mktemp("review") / "triage.db"
    with Server(database) as server:
        server.project = open_project(database)
        yield server
        server.project.database.close()


class Screen:
    def __init__(self, site, page, dataset):
        self.site, self.page, self.dataset, self.project = site, page, dataset, site.project
        self.card = page.locator(".triage-card")
        page.add_init_script(WATCH)

    def add(self, rows):
        add(self.project, rows, self.dataset)
        return [each.key for each in self.records()]

    def open(self, rows=None, query=None):
        if rows:
            self.add(rows)
        self.page.goto(f"{self.site.url}/review?{query or f'dataset={self.dataset}'}")
        self.page.wait_for_selector("[data-record-id]")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def race(self, count):
        """Presses verdict keys 80 ms apart, and returns the (record on screen, category) of each."""
        keys = (list(CATEGORY_OF_KEY) * count)[:count]
        for key in keys:
            self.press(key)
            self.page.wait_for_timeout(80)
        return list(zip(self.page.evaluate("seen.splice(0)"), map(CATEGORY_OF_KEY.get, keys), strict=True))

    def shows(self, record_id):
        expect(self.card).to_have_attribute("data-record-id", record_id)

    def records(self):
        return stored(self.project, Filter(dataset=(self.dataset,)))

    def saved(self):
        expect(self.card).to_have_attribute("data-unsaved", "0")
        return self.records()

    def verdicts(self):
        return [(each.record.id, made.verdict.category) for each in self.saved() for made in each.history]


@pytest.fixture
def screen(site, page, request):
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    yield Screen(site, page, request.node.name)
    assert errors == []


def numbered(count, category="no_error"):
    return [output(category, number) for number in range(count)]


def test_thirty_fast_keys_give_thirty_reviews_on_the_records_shown(screen):
    screen.open(numbered(80))
    pressed = screen.race(30)
    assert [record for record, _ in pressed] == [f"v1-{number}" for number in range(30)]
    assert screen.verdicts() == pressed
    expect(screen.card).to_contain_text("30 of 80 done")


def test_a_reload_and_a_restart_lose_nothing(screen):
    screen.open(numbered(80))
    pressed = screen.race(10)
    screen.page.reload()
    screen.shows("v1-10")
    pressed += screen.race(5)
    screen.site.stop()
    pressed += screen.race(10)
    expect(screen.card).to_contain_text("The server is not answering")
    screen.site.start()
    assert screen.verdicts() == pressed  # The open page reconnects by itself.

    screen.site.stop()
    pressed += screen.race(5)
    expect(screen.card).to_contain_text("5 unsaved")
    screen.page.goto("about:blank")
    screen.site.start()
    screen.open()
    screen.shows("v1-30")
    assert screen.verdicts() == pressed


def test_without_browser_storage_a_verdict_outlives_its_card(screen):
    screen.page.add_init_script("Storage.prototype.setItem = () => { throw new Error('full'); }")
    screen.open([output("other", 0), output("no_error", 1)])
    screen.page.evaluate(
        """() => {
        const { send } = WebSocket.prototype;
        WebSocket.prototype.send = function (data) {
            if (window.heard || !new TextDecoder().decode(data).includes("verdict")) send.call(this, data);
        };
    }"""
    )
    screen.press("2")
    expect(screen.card).to_contain_text("keep the tab open")
    choose(screen, "Category", "No error")
    expect(screen.card).not_to_contain_text("Last:")
    screen.page.evaluate("window.heard = true")
    assert screen.verdicts() == [("v1-0", Category.FORMATTING)]


def test_a_connection_that_drops_replies_saves_each_verdict_once(screen):
    line = {"up": True}

    def relay(socket):
        line["socket"] = socket
        socket.connect_to_server().on_message(lambda message: line["up"] and socket.send(message))

    screen.page.route_web_socket("**/_stcore/stream", relay)
    screen.open(numbered(10))
    line["up"] = False
    pressed = screen.race(6)
    expect(screen.card).to_contain_text("The server is not answering")
    line["up"] = True
    line["socket"].close()
    assert screen.verdicts() == pressed


def test_markup_is_text_and_fetches_nothing(screen):
    elsewhere = f"http://localhost:{screen.site.port}/pixel.png"
    markup = f'$5 and $6 <think> :red[x] **b** ![]({elsewhere}) <img src="{elsewhere}"> <script>seen.push(1)</script>'
    call = {"name": markup, "arguments": markup}
    history = [{"role": "system", "content": markup}, {"role": "assistant", "content": "", "tool_calls": [call]}]
    fields = dict.fromkeys(("id", "prompt", "context", "generation", "reference", "model_version", "task"), markup)
    requests = []
    screen.page.on("request", lambda request: requests.append(request.url))
    screen.open([{**fields, "history": history, "tool_calls": [call]}])
    assert screen.card.locator(".text").all_text_contents().count(markup) == 7
    assert screen.card.locator("img, script, think, a").count() == 0
    screen.press("v")
    expect(screen.card.locator(".rendered strong")).to_have_count(5)
    assert screen.card.locator(".rendered").all_text_contents().count(markup.replace("**", "")) == 5
    assert screen.card.locator("img, script, think, a").count() == 0
    assert [url for url in requests if not url.removeprefix("blob:").startswith(screen.site.url)] == []


def test_typing_and_the_enter_of_an_ime_save_nothing(screen):
    screen.open(numbered(2))
    screen.press("n", "1", "x")
    devtools = screen.page.context.new_cdp_session(screen.page)
    devtools.send("Input.imeSetComposition", {"text": "けいご", "selectionStart": 3, "selectionEnd": 3})
    devtools.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229})
    devtools.send("Input.insertText", {"text": "敬語"})
    expect(screen.card.get_by_role("textbox", name="Note")).to_be_focused()
    screen.press("Enter")
    screen.shows("v1-0")
    assert screen.verdicts() == []
    screen.press("Enter")
    assert screen.saved()[0].label.verdict.note == "1x敬語"


def test_keys_work_under_an_input_method_and_other_layouts(screen):
    screen.open(numbered(6))
    devtools = screen.page.context.new_cdp_session(screen.page)
    for key, code, number in [
        ("Process", "Digit2", 229),
        ("５", "Digit5", 229),
        ("é", "Digit2", 50),  # On AZERTY this is no digit.
        ("d", "KeyH", 68),  # Dvorak.
        ("ぬ", "Digit1", 49),
        ("Process", "Enter", 229),
        ("Process", "KeyL", 229),
    ]:
        event = {"type": "rawKeyDown", "key": key, "code": code, "windowsVirtualKeyCode": number}
        devtools.send("Input.dispatchKeyEvent", event)
    devtools.send("Input.imeSetComposition", {"text": "けいご", "selectionStart": 3, "selectionEnd": 3})
    devtools.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229})
    expect(screen.card.get_by_role("textbox", name="Find a failure mode")).to_be_focused()
    assert [category for _, category in screen.verdicts()] == [CATEGORY_OF_KEY[key] for key in "25d10"]


def test_switching_language_keeps_the_place_and_the_draft(screen):
    screen.open(numbered(3, "other"))
    screen.press("s", "2", "n", "h", "i", "Escape")
    for current, chosen, fact in ("English", "日本語", "採点器"), ("日本語", "English", "Your grader"):
        screen.page.get_by_role("button", name=current).click()
        screen.page.get_by_text(chosen, exact=True).last.click()
        expect(screen.card.locator(".facts")).to_contain_text(fact)
        screen.shows("v1-2")
        if chosen == "日本語":
            expect(screen.card.get_by_role("textbox", name="メモ")).to_have_value("hi")
            expect(screen.card).to_contain_text("3 件中 1 件完了")
        settle(screen.page)
        screen.press("Escape")
    screen.press("Enter", "z", "z")
    screen.shows("v1-1")
    assert screen.saved()[2].history[0].verdict.note == "hi"


def test_the_card_keeps_its_place_when_streamlit_mounts_it_again(screen):
    """A request that arrives during a run of the whole page can make Streamlit drop the card's part of that run."""
    line = {"dropping": False}

    def relay(socket):
        def pass_on(frame):
            if not (line["dropping"] and ForwardMsg.FromString(frame).delta.fragment_id):
                socket.send(frame)

        socket.connect_to_server().on_message(pass_on)

    screen.page.route_web_socket("**/_stcore/stream", relay)
    screen.open(numbered(3))
    screen.press("s", "2")
    screen.saved()
    line["dropping"] = True
    switch_language(screen.page, "日本語")
    expect(screen.card).to_have_count(0)
    screen.press("5")
    line["dropping"] = False
    switch_language(screen.page, "English")
    screen.shows("v1-2")
    screen.press("z")
    screen.shows("v1-1")
    assert [len(each.history) for each in screen.saved()] == [0, 2, 0]


def test_formulas_are_rendered_code_is_monospaced_and_a_short_prompt_takes_no_column(screen):
    text = "Use `len` for $x^2$:\n```python\nprint(1)\n```"
    screen.open([output("no_error", number, generation=text) for number in range(2)])
    assert screen.card.locator(".generation code").all_text_contents() == ["`len`", "```python\nprint(1)\n```"]
    assert screen.card.locator(".pane.output").bounding_box()["width"] == screen.card.bounding_box()["width"]
    screen.press("v", "Enter")
    screen.shows("v1-1")
    expect(screen.card.locator("math msup")).to_be_visible()
    screen.press("m", "Shift+End", "m")
    assert "".join(screen.card.locator("mark.marked").all_text_contents()) == "Use `len` for $x^2$:"


def test_modes_are_marked_and_created_through_the_outbox_and_a_draft_follows_a_rename(screen):
    tone = managing.add(screen.project, "Rude tone", "Insults the user.")
    screen.open(numbered(2))
    screen.card.get_by_role("combobox", name="Subtype").select_option(label="Rude tone")
    screen.press("l", *"insult", "Shift+Enter")
    (first, _) = screen.saved()
    expect(screen.card.locator(".marks")).to_have_text("Absent: Rude tone")
    screen.site.stop()
    try:
        screen.press("l", *"Made up", "Enter")
        expect(screen.card.locator(".marks")).to_contain_text("Present: Made up")
        screen.page.goto("about:blank")
        managing.edit(screen.project, tone, name="Curt", category=Category.FORMATTING)
    finally:
        screen.site.start()
    screen.open()
    expect(screen.card.locator(".marks .chip")).to_have_text(["Absent: Curt", "Present: Made up"])
    marked = marking.of_records(screen.project, [first.row])[first.row]
    assert [(each.mode.name, each.present) for each in marked] == [("Curt", False), ("Made up", True)]
    expect(screen.card.locator(".headline strong")).to_have_text("Formatting violation · Curt")
    screen.press("Enter")
    assert screen.saved()[0].label.verdict == Verdict(Category.FORMATTING, "Curt")


def test_spans_count_code_points(screen):
    text = "👩‍👩‍👧🎉 𠮷田さんの答え:\r\n2 + 2 = 5。東京🗼です"
    screen.open([{"id": "r", "prompt": "2 + 2?", "generation": text}])
    start, end = screen.records()[0].pre_label.findings[0].span
    assert screen.card.locator("mark.evidence").all_text_contents() == [text[start:end]]
    screen.page.evaluate("""() => {
        const node = document.querySelector(".generation").firstChild, at = node.data.indexOf("𠮷");
        getSelection().setBaseAndExtent(node, at, node, at + "𠮷田さん".length);
    }""")
    screen.card.get_by_role("button", name="Mark").click()
    screen.press("m", "Control+End", "ArrowLeft", "ArrowLeft", *["Shift+ArrowLeft"] * 3, "m")
    assert screen.card.locator("mark.marked").all_text_contents()[0] == "𠮷田さん"
    screen.press("3")
    assert [text[start:end] for start, end in screen.saved()[0].label.verdict.spans] == ["𠮷田さん", "東京🗼"]


def test_a_blind_queue_sends_no_label(screen):
    keys = screen.add([output("formatting_violation", number) for number in range(2)])
    review(screen.project, keys[0], "other", "reviewer-b", note="Seen by nobody")
    queues.create_from_keys(screen.project, "blind", keys, blind=True, reviewers=2)
    frames = []
    screen.page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame)))
    screen.open(query="queue=blind")
    screen.press("Enter")
    screen.shows("v1-0")
    screen.press("0")
    first = screen.saved()[0]
    received = b"".join(frames).decode(errors="replace")
    assert keys[0] in received
    assert [
        text for text in ("Seen by nobody", "reviewer-b", first.pre_label.findings[0].reason) if text in received
    ] == []
    assert (first.history[-1].blind, first.history[-1].shown_category) == (True, Category.FORMATTING)


def test_details_survive_moving_away_and_an_undo(screen):
    managing.add(screen.project, "Wrong honorifics")
    screen.open(numbered(2))
    screen.press("c")
    expect(screen.card.locator(".headline")).to_contain_text("Intrinsic")
    screen.press("c", "u")
    expect(screen.card.locator(".headline")).to_contain_text("Extrinsic")
    screen.card.get_by_role("combobox", name="Subtype").select_option(label="Wrong honorifics")
    screen.card.get_by_role("combobox", name="Cause").select_option("setup")
    screen.card.get_by_role("combobox", name="Second category").select_option("reasoning_breakdown")
    screen.press("e", "Control+a", "o", "k", "Escape", "n", "h", "i", "Escape", "ArrowRight")
    screen.shows("v1-1")
    screen.page.reload()
    screen.shows("v1-0")
    screen.press("1", "z", "Enter")
    first = screen.saved()[0]
    assert [made.kind for made in first.history] == [ReviewKind.VERDICT, ReviewKind.UNDO, ReviewKind.VERDICT]
    verdict = first.label.verdict
    assert (verdict.category, verdict.subtype, verdict.cause) == ("other", "Wrong honorifics", "setup")
    assert (verdict.second_category, verdict.correction, verdict.note) == ("reasoning_breakdown", "ok", "hi")
    assert (verdict.conflict_flag, verdict.unverifiable_flag) == (False, True)


def test_skip_defer_bad_item_and_reuse(screen):
    rows = [output("other", f"twin-{number}") for number in range(4)]
    keys = screen.add([output("other", "twin-3", "v0"), *rows])
    review(screen.project, keys[0], "reasoning_breakdown")
    screen.open()
    screen.press("s", "q", "w", "h", "y", "Enter", "x", "r")
    expect(screen.card).to_contain_text("You skipped 1 record")
    screen.press("Enter", "Enter")
    expect(screen.card).to_contain_text("Nothing left to review")
    _, skipped, deferred, bad, reused = screen.saved()
    assert (skipped.label.status, deferred.label.status, bad.label.bad_item) == ("reviewed", "deferred", True)
    assert deferred.history[0].verdict.note == "why"
    assert (reused.label.category, reused.history[0].source) == (Category.REASONING, "reused")


def test_a_refused_verdict_is_shown_and_blocks_no_other(screen):
    add(screen.project, [output("no_error", "doomed")], "doomed")
    screen.open(numbered(1), f"dataset=doomed&dataset={screen.dataset}")
    catalogue.delete_dataset(screen.project, "doomed")
    screen.press("1", "2")
    expect(screen.card).to_contain_text("Not saved (record v1-doomed): This record is no longer in the project.")
    assert screen.verdicts() == [("v1-0", Category.FORMATTING)]
    assert screen.card.locator(".saved").text_content() == "1 not saved"


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_one_screen_holds_the_card_and_axe_finds_nothing(site, browser, scheme):
    guidelines.write(site.project, {None: "Read the context first."})
    with new_page(browser, scheme) as page:
        screen = Screen(site, page, scheme)
        screen.open([output("intrinsic_hallucination", context="It is blue. " * 2000, reference="Blue")])
        expect(screen.card).to_contain_text("Read the context first.")
        for button in screen.card.locator(".keys button").all():
            expect(button).to_be_in_viewport(ratio=1)
        for key in ("e", "Escape"), ("l", "a"), ("Escape", "?"):
            screen.press(*key)
            found = Axe().run(page, ".triage-card")
            assert found.violations_count == 0, found.generate_report()


def test_pairs_are_answered_with_keys_and_compare_shows_the_win_rate(screen):
    screen.add(chats("old", 8, 8) + chats("new", 0, 8))
    screen.page.goto(f"{screen.site.url}/compare?a=old&b=new&tab=pairwise&dataset={screen.dataset}")
    screen.page.get_by_role("button", name="Answer pairs yourself").click()
    left = screen.card.get_by_role("group", name="Left")
    for _ in range(4):
        screen.press("1" if "good" in left.text_content() else "2")
    screen.press("1", "z", "0", "2", "z")
    expect(screen.card).to_contain_text("5 of 8 done")
    screen.page.get_by_role("link", name="See the win rate on Compare").click()
    cells = screen.page.get_by_role("row").filter(has_text="People").locator("th, td")
    expect(cells).to_contain_text(["People", "5", "90.0%", "4", "1", "0"])
    expect(screen.page.get_by_text("not a whole random sample")).to_have_count(0)


def choose(screen, field, option):
    screen.page.get_by_role("combobox", name=field, exact=True).click()
    screen.page.get_by_role("option", name=option, exact=True).click()


@pytest.mark.parametrize("keys", [(), ("Escape",)], ids=["at_once", "after_esc"])
def test_choosing_a_queue_gives_the_card_the_keys_and_esc_stays_in_it(screen, keys):
    queue = queues.create_from_keys(screen.project, screen.dataset, screen.add(numbered(3))[1:], blind=True)
    screen.open()
    choose(screen, "Queue", queue.name)
    screen.shows("v1-1")
    if keys:
        screen.page.get_by_role("combobox", name="Queue").focus()
        screen.press(*keys)
        settle(screen.page)
    screen.press("2")
    assert [(made.queue_id, made.blind) for each in screen.saved() for made in each.history] == [(queue.id, True)]
    choose(screen, "Queue", "None")
    expect(screen.page).to_have_url(f"{screen.site.url}/review")


def test_choosing_a_filter_gives_the_card_the_keys_and_esc_keeps_it(screen):
    screen.open([output("other", 0), *(output("no_error", number) for number in (1, 2))])
    screen.shows("v1-0")
    choose(screen, "Category", "No error")
    screen.shows("v1-1")
    screen.press("2")
    screen.page.get_by_role("combobox", name="Category", exact=True).click()
    screen.press("Escape", "5")
    assert screen.verdicts() == [("v1-1", Category.FORMATTING), ("v1-2", Category.REASONING)]
    assert "category=no_error" in screen.page.url
    expect(screen.page.get_by_role("listbox")).to_have_count(0)


@pytest.mark.parametrize("decided", [False, True], ids=["disputed", "decided"])
def test_reopening_a_verdict_proposes_that_verdict(screen, decided):
    (key,) = screen.add([output("formatting_violation")])
    review(screen.project, key, "no_error", screen.project.actor.name)
    review(screen.project, key, "other", "reviewer-b")
    if decided:
        reviewing.review(screen.project, key, Verdict(Category.FORMATTING, "invalid_json"), ReviewKind.DECISION)
    screen.open(query=f"key={key}")
    assert screen.card.locator(".headline strong").text_content() == "No error"
    assert ("the decision stands" in screen.card.text_content()) == decided
    screen.press("Enter")
    assert screen.saved()[0].history[-1].verdict == Verdict(Category.NO_ERROR)
    assert ("The decision stands" in screen.card.locator(".message").text_content()) == decided


def test_m_without_a_selection_leaves_the_other_keys_working(screen):
    screen.open(numbered(4))
    screen.press("m", "2", "m", "Enter", "m", "m", "ArrowRight", "6")
    assert screen.verdicts() == [("v1-0", Category.FORMATTING), ("v1-1", Category.NO_ERROR), ("v1-3", Category.OTHER)]


@pytest.mark.parametrize("keys", ["cc", "uu", "cuuc", "cucu"])
def test_setting_a_flag_back_restores_the_label(screen, keys):
    screen.open(numbered(1))
    screen.card.get_by_role("combobox", name="Subtype").select_option(label="Invalid JSON")
    screen.press(*keys, "Enter")
    verdict = screen.saved()[0].label.verdict
    assert (verdict.category, verdict.subtype) == (Category.FORMATTING, "invalid_json")


def test_a_long_outage_leaves_the_card_uncovered_and_typing_undisturbed(screen):
    screen.open(numbered(3))
    screen.page.evaluate("""new MutationObserver(changes => {
        const added = changes.flatMap(change => [...change.addedNodes]);
        window.opened ||= added.some(node => node.textContent.includes("Connection error"));
    }).observe(document.body, {childList: true, subtree: true})""")
    screen.press("n", "a")
    screen.site.stop()
    try:
        screen.page.wait_for_function("window.opened")
        screen.press("1", "Enter", "2")
        assert screen.page.get_by_test_id("stDialog").count() == 0
    finally:
        screen.site.start()
    assert [made.verdict for made in screen.saved()[0].history] == [Verdict(Category.FORMATTING, note="a1")]
