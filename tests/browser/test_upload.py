import pytest
from playwright.sync_api import expect

from support.browser import settle
from support.pages import choose_file, import_button, pick
from support.projects import stored, write_jsonl

pytestmark = pytest.mark.browser


def test_mapping_labels_a_late_bad_row_and_a_batchs_requests(page, server, sqlite_project, tmp_path):
    sheet = tmp_path / "sheet.csv"
    sheet.write_text("question,output,response,verdict\n" + "q,a,b,\n" * 200 + "q,a,b,Bad\nq,too,many,cells,here\n")
    page.goto(server.url)
    choose_file(page, sheet)
    expect(page.get_by_text("More than one column could be the output")).to_be_visible()
    pick(page, "Output column", "response")
    page.get_by_text("More columns").click()
    pick(page, "Your label column", "verdict")
    start = import_button(page)
    expect(start).to_be_disabled()
    pick(page, "Bad", "Other failure")
    start.click()
    page.get_by_role("button", name="Skip bad rows and import the rest").click()
    expect(page.get_by_text("Imported 201 records")).to_be_visible()
    last = stored(sqlite_project)[-1]
    assert (last.record.prompt, last.record.generation, last.label.category) == ("q", "b", "other")

    results = [{"custom_id": "a", "response": {"body": {"choices": [{"message": {"content": "Hello"}}]}}}]
    requests = [{"custom_id": "a", "body": {"model": "m", "messages": [{"role": "user", "content": "Greet me"}]}}]
    settle(page)
    choose_file(page, write_jsonl(tmp_path / "results.jsonl", results))
    expect(page.get_by_text("The batch's requests, which hold its prompts")).to_be_visible()
    expect(page.get_by_text("Imported 201 records")).to_be_hidden()
    page.locator("input[type=file]").nth(1).set_input_files(write_jsonl(tmp_path / "requests.jsonl", requests))
    expect(page.locator(".triage-table")).to_contain_text("Greet me")
    settle(page)
    start.click()
    expect(page.get_by_text("Imported 1 record into")).to_be_visible()
    assert stored(sqlite_project)[-1].record.prompt == "Greet me"


def test_choosing_the_encoding_of_records_and_reviews(page, server, sqlite_project, tmp_path):
    sheet, reviews = tmp_path / "sheet.csv", tmp_path / "reviews.csv"
    sheet.write_text("番号,質問,出力\n1,日本の首都はどこですか。,東京です。\n", encoding="cp932")
    reviews.write_text("id,reviewer,category,note\n1,reviewer-a,other,élève\n", encoding="cp1252")
    page.goto(server.url)
    choose_file(page, sheet)
    expect(page.get_by_text("was read as Shift JIS")).to_contain_text("“Encoding” field")
    pick(page, "Encoding", "UTF-8")
    expect(page.get_by_role("alert")).to_contain_text("line 1: it has bytes that are not UTF-8 text")
    pick(page, "Encoding", "Shift JIS")
    import_button(page).click()
    expect(page.get_by_text("Imported 1 record into")).to_contain_text("read as Shift JIS")

    settle(page)
    page.get_by_role("tab", name="Reviews").click()
    page.locator("input[type=file]").last.set_input_files(reviews)
    settle(page)
    pick(page, "Encoding", "Windows-1252")
    expect(page.get_by_text("The text was read as Windows-1252.")).to_be_visible()
    page.get_by_role("button", name="Import reviews").click()
    expect(page.get_by_text("Imported 1 review.")).to_be_visible()
    [only] = stored(sqlite_project)
    assert (only.record.generation, only.label.verdict.note) == ("東京です。", "élève")


def test_following_each_warning_gives_the_right_import(page, server, sqlite_project, tmp_path):
    sheet = tmp_path / "sheet.csv"
    wrapped = '"{""raw"": [""It is 41."", ""It is 42.""]}"'
    sheet.write_text(f"question,answer,temp,gpt4,note\nq1,42,0.2,{wrapped},a\nq2,7,hot,b,c\nq3,0.2,0.2,d\n")
    page.goto(server.url)
    choose_file(page, sheet)
    warnings = page.get_by_role("status")
    expect(warnings.filter(has_text="More than one")).to_contain_text(
        "set “Output column” to “gpt4”, and “Reference column” to “answer”"
    )
    pick(page, "Output column", "gpt4")
    pick(page, "Reference column", "answer")
    expect(warnings.filter(has_text="line 4")).to_contain_text("tick “Skip uneven rows”")
    expect(warnings.filter(has_text="several samples")).to_contain_text("“Output column” to “gpt4.raw”")
    expect(warnings.filter(has_text="'hot'")).to_contain_text("tick “Skip bad rows”")
    pick(page, "Output column", "gpt4.raw")
    page.get_by_text("More columns, your own").click()
    pick(page, "Temperature column", "temp")
    for box in ("Lists are several samples", "Skip uneven rows", "Skip bad rows"):
        page.get_by_text(box, exact=True).click()
        settle(page)
    import_button(page).click()
    expect(page.get_by_text("Imported 2 records")).to_contain_text("Skipped line 4")
    records = [
        (each.record.generation, each.record.reference, each.record.temperature) for each in stored(sqlite_project)
    ]
    assert records == [("It is 41.", "42", 0.2), ("It is 42.", "42", 0.2)]
