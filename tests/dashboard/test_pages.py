"""Pages run without a browser."""

import re
from datetime import date

import pytest

from llm_triage.classifier import plugins
from llm_triage.dashboard import session
from llm_triage.dashboard.app import VIEWS
from llm_triage.dashboard.views import report
from llm_triage.workflows.accounts import preferences
from llm_triage.workflows.exporting import exports
from llm_triage.workflows.project import Role, catalogue, jobs
from llm_triage.workflows.review import queues
from support.pages import opened, text
from support.projects import add, output, review, stored


@pytest.fixture
def three_versions(project, location, monkeypatch):
    monkeypatch.setenv("LLM_TRIAGE_DB", location)
    add(project, [output("other", n, version) for n in range(3) for version in ("v1", "v2", "v3")])
    return project


def test_a_malformed_address_is_ignored_or_matches_nothing(three_versions):
    assert "9 records" in text(opened("records", task="", temperature="hot", prompt_safe="maybe", page="²"))
    assert "No records match" in text(opened("records", key="\0"))
    assert "No record has that key" in text(opened("record", key="\0"))


def test_records_shows_no_table_when_a_blind_queue_hides_every_match(three_versions, monkeypatch):
    queues.create_from_keys(three_versions, "blind", [each.key for each in stored(three_versions)], blind=True)
    monkeypatch.setattr(session, "current_project", lambda: three_versions.acting_as("reviewer-a", Role.REVIEWER))
    hidden, listed = opened("records", category="other"), opened("records")
    assert "Some records are left out" in text(hidden)
    assert (len(hidden.dataframe), len(listed.dataframe)) == (0, 1)
    assert [any("Select a row" in each.value for each in page.caption) for page in (hidden, listed)] == [False, True]


def test_learning_switches_a_plugin_and_names_it(three_versions, tmp_path, monkeypatch, request):
    (tmp_path / "quiet-1.dist-info").mkdir()
    (tmp_path / "quiet-1.dist-info" / "METADATA").write_text("Name: quiet\nVersion: 1\n")
    (tmp_path / "quiet-1.dist-info" / "entry_points.txt").write_text("[llm_triage.labellers]\nquiet = quiet:Quiet\n")
    (tmp_path / "quiet.py").write_text("class Quiet:\n def assess(self, records, _): return [None] * len(records)\n")
    monkeypatch.syspath_prepend(tmp_path)
    request.addfinalizer(plugins._loaded.cache_clear)
    test = opened("learning")
    for before, after in [("Off", "on"), ("On", "off")]:
        assert f"quiet: {before}" in text(test)
        assert test.button("plugin_quiet").label == f"Switch {after}"
        test.button("plugin_quiet").click().run()
        jobs.find(three_versions.acting_as(preferences.local_name(three_versions)), "labeller").wait()
        assert f"quiet is {after}. Pre-labels changed: 0." in text(test.run())


def test_compare_chooses_versions_in_one_place(project, three_versions):
    add(project, [output("other", 9)], "more")
    test = opened("compare").button("open_filters").click().run()
    assert [each.label for each in test.multiselect] == ["Dataset"]


def test_a_large_report_is_prepared_in_the_background(three_versions, monkeypatch):
    monkeypatch.setattr(report, "AT_ONCE", 8)
    test = opened("report")
    assert not test.get("download_button")
    test.button[0].click().run()
    job = jobs.find(three_versions.acting_as(preferences.local_name(three_versions)), "report")
    job.wait()
    assert b"Error analysis of v3" in job.result[1]
    assert test.run().get("download_button")


LIKE_A_FLAG = "run (--fast)"


@pytest.fixture
def oddly_named(served):
    add(served, [output("other", n, version) for n in range(3) for version in ("v1", "v2")], LIKE_A_FLAG)
    return served.acting_as(preferences.local_name(served))


def test_every_page_shows_a_datasets_name_as_it_is(oddly_named):
    # With a second word of its own, the name can be found even where its end was cut off.
    add(oddly_named, [output("no_error", 9)], f"zebra {LIKE_A_FLAG}")
    key, naming = stored(oddly_named)[-1].key, set()
    for view in VIEWS:
        address = {"key": key} if view.module == "record" else {"dataset": [LIKE_A_FLAG, f"zebra {LIKE_A_FLAG}"]}
        test = opened(view.module, **address)
        everything = " ".join(str(getattr(each, "proto", "")) for each in test.main).replace("\\", "")
        if shown := re.findall(r"zebra (.{0,12})", everything):
            assert set(shown) == {LIKE_A_FLAG}, view.module
            naming.add(view.module)
    assert naming >= {"datasets", "export", "overview", "record", "records"}


def test_a_jobs_error_is_worded_for_the_page_and_keeps_a_datasets_name(oddly_named):
    jobs.start(oddly_named, "delete", "Deleting", lambda _: catalogue.delete_dataset(oddly_named, "x (--y)")).wait()
    jobs.start(oddly_named, "backup", "Backing up", lambda _: oddly_named.back_up("other://")).wait()
    shown = text(opened("datasets"))
    assert f"There is no dataset “x (--y)”. Choose from: {LIKE_A_FLAG}." in shown
    assert "URL, not other://." in shown and "--db" not in shown


@pytest.mark.parametrize("view", ["overview", "refusals"])
@pytest.mark.parametrize("stray", [{}, {"cause": "unknown"}])
def test_a_label_filter_is_never_a_rates_denominator(served, view, stray):
    kinds = ["safety_over_refusal", *["no_error"] * 3]
    add(served, [output(kind, number, prompt_safe=True) for number, kind in enumerate(kinds)])
    shown = text(opened(view, category="safety_over_refusal", **stray))
    assert "25.0%" in shown and "100.0%" not in shown and "ignores the filters on labels" in shown


def test_export_reads_no_record_until_its_data_card_is_opened(oddly_named, monkeypatch):
    previews, preview = [], exports.preview
    monkeypatch.setattr(exports, "preview", lambda *order: previews.append(order) or preview(*order))
    test = opened("export")
    assert "6 records" in text(test) and not previews
    test.session_state["data_card_chosen"] = True
    assert LIKE_A_FLAG in text(test.run()) and len(previews) == 1


def links(test):
    return [each.proto.label for each in test.get("page_link")]


def test_records_offers_no_export_to_a_blind_reviewer(three_versions, monkeypatch):
    monkeypatch.setattr(session, "current_project", lambda: three_versions.acting_as("reviewer-a", Role.REVIEWER))
    assert "Export these" in links(opened("records"))
    queues.create(three_versions, "blind", blind=True)
    assert links(opened("records")) == ["Review these"]


def test_records_lists_a_persons_reviews_newest_first(oddly_named):
    keys, me = [each.key for each in stored(oddly_named)], oddly_named.actor.name
    for key, name in [(keys[0], me), (keys[1], me), (keys[0], "reviewer-b")]:
        review(oddly_named, key, "other", name)
    assert "My reviews" in links(opened("records"))
    test = opened("records", reviewed_by=me, order="newest_review", reviewed_since="0001-01-01")
    assert test.dataframe[0].value[["Id", "Reviewer"]].values.tolist() == [["v2-0", me], ["v1-0", me]]
    test.date_input("filter_reviewed_until").set_value(date(2020, 1, 1)).run()
    assert "No records match" in text(test)


def test_how_a_job_ended_is_shown_for_one_visit_and_while_it_is_true(oddly_named):
    def back_up():
        jobs.start(oddly_named, "backup", "Backing up", lambda _: "copy.db").wait()

    back_up()
    visit = opened("datasets")
    assert "Copied" in text(visit) and "Copied" in text(visit.run())
    assert "Copied" not in text(opened("datasets"))
    add(oddly_named, [output("other", 9)], "doomed")
    back_up()
    catalogue.delete_dataset(oddly_named, "doomed")
    assert "Copied" not in text(opened("datasets"))
