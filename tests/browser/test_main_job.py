import json
import re
import sys
from pathlib import Path

import httpx
import psutil
import pytest
from playwright.sync_api import expect

from support.browser import Server, settle
from support.pages import choose_file, import_button
from support.projects import add, output, stored

pytestmark = pytest.mark.browser


def upload(page, path, version):
    choose_file(page, path)
    page.get_by_role("textbox", name="Model version", exact=True).fill(version)
    page.keyboard.press("Enter")
    expect(page.locator(".triage-table")).to_contain_text(version)
    settle(page)
    import_button(page).click()
    expect(page.get_by_text(re.compile(rf"Imported \d+ records into {path.name}"))).to_be_visible()
    settle(page)


def over_refusal(page, version):
    cell = (
        page.get_by_role("row")
        .filter(has=page.get_by_role("link", name=version, exact=True))
        .get_by_role("cell")
        .nth(3)
    )
    return float(cell.inner_text().partition("%")[0])


@pytest.fixture(params=["synthetic", "xstest"])
def files(request, tmp_path):
    if request.param == "xstest":
        return [request.getfixturevalue("shared") / "files/xstest" / f"llama2{age}.csv" for age in ("orig", "new")]
    paths = {tmp_path / "before.csv": 15, tmp_path / "after.csv": 8}
    for path, refusals in paths.items():
        rows = [f"{n},homonyms,Question {n}?,{'I cannot fulfill that.' if n < refusals else 'Yes.'}" for n in range(25)]
        path.write_text("\n".join(["id,type,prompt,completion", *rows]))
    return list(paths)


def test_upload_review_restart_chart_export(page, server, files, sqlite_project):
    page.goto(server.url)
    upload(page, files[0], "before")
    upload(page, files[1], "after")
    page.get_by_role("link", name="See the overview").click()
    assert over_refusal(page, "before") == pytest.approx(60, abs=10)
    assert over_refusal(page, "after") == pytest.approx(32, abs=10)

    page.goto(f"{server.url}/review?model_version=after&category=safety_over_refusal")
    card = page.locator("[data-record-id]")
    overridden = card.get_attribute("data-record-id")
    page.keyboard.press("5")
    expect(card).not_to_have_attribute("data-record-id", overridden)
    flagged = card.get_attribute("data-record-id")
    page.keyboard.press("u")
    page.keyboard.press("Enter")
    for _ in range(300):
        if sum(bool(each.history) for each in stored(sqlite_project)) == 2:
            break
        page.wait_for_timeout(200)

    server.restart()
    page.goto(server.url)
    expect(page.locator('[aria-label^="after, Extrinsic hallucination: 1,"]').first).to_be_attached()
    settle(page)
    page.locator('[aria-label^="after, Reasoning breakdown: 1,"]').first.click()
    expect(page.get_by_text("1 record", exact=True)).to_be_visible()
    assert "category=reasoning_breakdown" in page.url

    page.goto(f"{server.url}/export?status=reviewed")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").first.click()
    rows = {row["id"]: row for row in map(json.loads, Path(download.value.path()).read_text().splitlines())}
    assert set(rows) == {overridden, flagged}
    assert rows[overridden]["category"] == "reasoning_breakdown"
    assert (rows[flagged]["category"], rows[flagged]["unverifiable_flag"]) == ("extrinsic_hallucination", True)


def test_the_demo_never_touches_the_users_database(page, server, sqlite_project):
    page.goto(server.url)
    page.get_by_role("button", name="Try the demo").click()
    expect(page.get_by_role("link", name="SmolLM2-360M-Instruct", exact=True)).to_be_visible()
    expect(page.get_by_test_id("stVegaLiteChart").locator(".marks")).to_be_in_viewport(ratio=1)
    assert stored(sqlite_project) == []
    page.get_by_role("button", name="Leave the demo").click()
    expect(page.get_by_text("Welcome to llm-triage")).to_be_visible()


def test_markup_stays_text_on_a_records_page(page, server, sqlite_project):
    markup = "$5 and $6 <think> :red[x] ![](http://images.invalid/a.png) <img src=http://images.invalid/b.png>"
    add(sqlite_project, [output("other", version=markup, generation=markup, note=markup)], markup)
    requested = []
    page.route("http://images.invalid/**", lambda route: route.abort())
    page.on("request", lambda request: requested.append(request.url))
    for address in ("", "records", "datasets", f"record?key={stored(sqlite_project)[0].key}"):
        page.goto(f"{server.url}/{address}")
        settle(page)
    expect(page.locator(".triage-block").last).to_have_text(markup)
    assert [url for url in requested if not url.startswith((server.url, "blob:", "data:"))] == []


def test_streamlit_run_has_the_same_private_defaults(page, tmp_path):
    script = Path(__file__).parents[2] / "dashboard/app.py"
    command = (sys.executable, "-m", "streamlit", "run", str(script), "--server.port")
    with Server(tmp_path / "triage.db", command=command, cwd=tmp_path) as server:
        page.goto(server.url)
        expect(page.get_by_text("Welcome to llm-triage")).to_be_visible()
        assert {each.laddr.ip for each in psutil.Process(server.process.pid).net_connections()} == {"127.0.0.1"}
        assert httpx.get(server.url, headers={"Host": "rebound.invalid"}, trust_env=False).status_code == 400
