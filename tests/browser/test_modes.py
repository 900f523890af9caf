import pytest
from playwright.sync_api import expect

from llm_triage.core.filters import Filter
from llm_triage.workflows.analysis import mode_audits
from llm_triage.workflows.modes import managing, marking
from llm_triage.workflows.report import reporting
from support.browser import settle
from support.house_habits import brush_offs
from support.modes import with_notes
from support.projects import stored

pytestmark = pytest.mark.browser

# Presses keys with no pause, as a Japanese input method reports them. Returns the record shown at each.
PRESS_AT_ONCE = """(truth) => Array.from({ length: 8 }, () => {
    const key = document.querySelector(".triage-finder").dataset.key;
    const press = { key: "Process", keyCode: 229, code: truth[key] ? "KeyY" : "KeyN", bubbles: true };
    document.body.dispatchEvent(new KeyboardEvent("keydown", press));
    return key;
})"""
LOSE_MESSAGES = "() => { WebSocket.prototype.send = () => {}; }"
LOSE_ONE_MESSAGE = """() => {
    const { send } = WebSocket.prototype;
    WebSocket.prototype.send = () => (WebSocket.prototype.send = send);
}"""


def test_from_notes_to_a_mode_more_of_it_and_a_detector(sqlite_project, server, page):
    replies = [
        (row | {"model_version": version, "prompt_id": str(number), "generation": f"<b>{row['generation']}</b>"}, habit)
        for version, seed, share in (("v1", 1, 0.4), ("v2", 2, 0.1))
        for number, (row, habit) in enumerate(brush_offs(80, seed, share))
    ]
    truth = with_notes(sqlite_project, replies)
    page.goto(f"{server.url}/modes")
    expect(page.get_by_text("There are no modes yet.")).to_be_visible()
    page.get_by_role("button", name="Suggest modes").click()
    expect(page.get_by_text("The notes or graders' reasons of 4 records")).to_be_visible()
    settle(page)
    page.get_by_role("textbox", name="Name").fill("Brush-off *")
    page.get_by_role("button", name="Accept").click()
    expect(page.get_by_role("heading", name="Brush-off *")).to_be_visible()

    queue, answered = page.locator(".triage-finder"), []
    expect(queue).to_contain_text("Found so far: 4.")
    expect(queue).to_contain_text("<b>")
    first = queue.get_attribute("data-key")
    for key in "nzs":
        page.keyboard.press(key)
    for _ in range(7):
        expect(queue).to_have_attribute("data-unsaved", "0")
        answered += page.evaluate(PRESS_AT_ONCE, truth)
    expect(queue).to_have_attribute("data-unsaved", "0")

    def answer_unheard(losing):
        answered.append(queue.get_attribute("data-key"))
        page.evaluate(losing)
        page.keyboard.press("y" if truth[answered[-1]] else "n")

    answer_unheard(LOSE_ONE_MESSAGE)
    page.get_by_role("radio", name="Detector").click()  # It waits until the answer has been sent again.
    expect(page.get_by_text("has no detector")).to_be_visible()
    mode, keys = managing.named(sqlite_project, "Brush-off *"), {each.row: each.key for each in stored(sqlite_project)}
    assert len(marking.standing_marks(sqlite_project, mode)) == 4 + len(answered)
    detector_address = page.url
    page.get_by_role("radio", name="Find").click()
    answer_unheard(LOSE_MESSAGES)
    page.goto(f"{server.url}/review")  # The card sends the same outbox.
    page.wait_for_selector('.triage-card[data-unsaved="0"]')
    page.goto(detector_address)
    expect(page.get_by_text("has no detector")).to_be_visible()
    marks = {keys[row]: present for row, present in marking.standing_marks(sqlite_project, mode).items()}
    assert len(marks) == 4 + len(answered) and first not in marks
    assert marks == {key: truth[key] for key in (*marks, *answered)}
    assert sum(marks.values()) > 0.75 * sum(truth.values())

    page.get_by_role("button", name="Run the detector").click()
    expect(page.get_by_text("of the 160 records that it assessed")).to_be_visible()
    expect(page.get_by_text(f"on {sum(marks.values())} records marked present")).to_be_visible()

    page.get_by_role("radio", name="Rates").click()
    expect(page.get_by_role("cell", name="Provisional: by its detector alone.")).to_have_count(2)

    page.get_by_role("radio", name="Audit").click()
    page.get_by_role("spinbutton", name="Records of each version").fill("50")
    page.keyboard.press("Tab")
    expect(page.get_by_text("An audit of 50 records")).to_be_visible()
    page.get_by_role("button", name="Draw the sample").click()
    expect(queue).to_contain_text("of 100 records answered")
    page.reload()
    expect(queue).to_contain_text("of 100 records answered")
    expect(queue).not_to_contain_text("Output of")
    for each in mode_audits.current(sqlite_project, mode).unanswered:
        expect(queue).to_have_attribute("data-key", each.key)
        page.keyboard.press("y" if truth[each.key] else "n")
    expect(queue).to_contain_text("100 of 100 records answered")

    managing.edit(sqlite_project, mode, name="Sends away")
    page.reload()
    expect(page.get_by_role("heading", name="Sends away")).to_be_visible()

    page.goto(f"{server.url}/compare?tab=modes")
    headline = page.get_by_text("“Sends away” fell from")
    expect(headline).to_contain_text("Corrected by a random audit.")
    said = headline.inner_text()
    page.get_by_role("row", name="Sends away").get_by_role("link").nth(1).click()
    detected = stored(sqlite_project, Filter(model_version=("v1",), detected=("Sends away",)))
    expect(page.get_by_text(f"{len(detected)} records").first).to_be_visible()

    page.goto("about:blank")
    page.set_content(reporting.report(sqlite_project).decode())
    expect(page.get_by_text(said)).to_be_visible()
    expect(page.get_by_role("row", name="Sends away").first).to_contain_text("Better")
