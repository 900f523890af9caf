import os
import re
import subprocess
import sys
from html.parser import HTMLParser
from io import BytesIO
from pathlib import Path

import pytest
from babel.messages.pofile import read_po

from llm_triage.analytics.analysis.scores import Score
from llm_triage.core.actions import ActionStatus, Kind, Tracking
from llm_triage.core.errors import InputError, NotFoundError
from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.core.language import reading_in
from llm_triage.core.taxonomy import Category
from llm_triage.core.translations import source
from llm_triage.workflows.analysis.actions import track
from llm_triage.workflows.report import pins, reporting
from support.projects import add, mark_trained, output, stored

MARKUP = '<script>alert(1)</script><img src="x.png"> {{ 7 * 7 }} $5'


class Report(HTMLParser):
    def __init__(self, project, *arguments):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(reporting.report(project, *arguments).decode())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data


def version(name, failing, **fields):
    return [output("other" if n < failing else "no_error", n, name, **fields) for n in range(30)]


def test_a_report_has_every_part_and_keeps_all_text_as_text(sqlite_project):
    newer = 'v2 "><img src=y>\0' + "😀" * 50
    add(sqlite_project, version("v1", 0) + version(newer, 20, generation=MARKUP, prompt_safe=True))
    track(sqlite_project, Kind(Category.OTHER), Tracking("<b>owner</b>", ActionStatus.DONE, "<i>note</i>", "v1"))
    report = Report(sqlite_project)
    assert "svg" in report.tags and not report.tags & {"script", "img", "link", "b", "i"}
    assert not report.attributes & {"src", "href"}
    for part in (MARKUP, "fails more often than v1.", "Provisional", "Hypothesis only", "Rose.", "0 of 30 (0%)"):
        assert part in report.text
    assert "Done · <b>owner</b>" in report.text and "<i>note</i>" in report.text


def test_pinned_records_replace_the_typical_ones(sqlite_project):
    add(sqlite_project, version("v1", 5))
    key = stored(sqlite_project)[17].key
    pins.set_pinned(sqlite_project, key, True)
    text = Report(sqlite_project).text
    assert "Question 17?" in text and "Question 0?" not in text and "no earlier version" in text
    pins.set_pinned(sqlite_project, key, False)
    assert "Question 0?" in Report(sqlite_project).text


def test_a_gain_on_prompts_that_were_trained_on_is_shown_apart(sqlite_project):
    add(sqlite_project, version("v1", 20) + version("v2", 0))
    mark_trained(sqlite_project, range(20))
    assert "On the prompts not trained on: No detectable change" in Report(sqlite_project).text


def test_one_version_is_compared_across_its_temperatures(sqlite_project):
    add(sqlite_project, version("v1", 0, temperature=0) + version("v1", 20, temperature=1.2))
    text = Report(sqlite_project).text
    assert "Temperature 1.2 fails more often than Temperature 0." in text


def test_a_report_without_a_verdict_says_why_and_names_its_filter(sqlite_project):
    add(sqlite_project, [output("no_error", 1, "v1", task="chat"), output("undetermined", 2, "v2", task="chat")])
    text = Report(sqlite_project, Filter(task=("chat",))).text
    assert "no prompt in common" in text and "Filtered by Task: chat" in text


def test_a_report_that_cannot_be_made_leaves_the_file_alone(sqlite_project, tmp_path):
    add(sqlite_project, version("v1", 1))
    (path := tmp_path / "report.html").write_text("last week")
    with pytest.raises(NotFoundError, match="Choose from: v1"):
        reporting.write(sqlite_project, path, EVERYTHING, "v0", None)
    assert path.read_text() == "last week"
    for name in ("triage.db", "triage.db-wal"):
        with pytest.raises(InputError, match="--out"):
            reporting.write(sqlite_project, tmp_path / name, EVERYTHING, None, None)


def test_a_report_names_no_flag_and_shows_a_name_that_looks_like_one(sqlite_project):
    newer = "run (--fast)"
    add(sqlite_project, [output("no_error", 0, "v1"), output("other", 1, newer)])
    text = Report(sqlite_project, EVERYTHING, "v1", newer).text
    assert f"v1 and {newer} have no prompt in common" in text
    assert "choose it as the Prompt ID column" in text and "--map" not in text


def test_a_dataset_named_like_a_category_keeps_its_name(sqlite_project):
    add(sqlite_project, version("v1", 3), "other")
    chosen = Filter(dataset=("other",), category=("other",), trained_on=False)
    assert "Dataset: other; Category: Other failure; Prompts not trained on" in Report(sqlite_project, chosen).text


def test_the_catalogue_has_what_the_template_needs():
    template = Path(reporting.__file__).with_name("report.html.jinja").read_text(encoding="utf-8")
    needed = {f"report_text.{name}" for name in re.findall(r"message\(.(\w+)", template)}
    entries = [each.id for each in read_po(BytesIO(source("en")))]
    assert needed == {id for id in entries if str(id).startswith("report_text.")}


def test_a_report_is_in_the_readers_language(sqlite_project):
    add(sqlite_project, version("v1", 0) + version("v2", 20, prompt_safe=True))
    with reading_in("ja"):
        page = reporting.report(sqlite_project).decode()
        text = Report(sqlite_project).text.partition("llm-triage")[2]
    assert '<html lang="ja">' in page and "v2 のエラー分析" in page
    own_text = re.sub(r"<style>.*?</style>|<div class=\"text\".*?</div>|<[^>]*>", " ", page, flags=re.DOTALL)
    assert "是正策" in text and set(re.findall(r"[A-Z][a-z]{2,}", own_text)) == set()


def test_of_many_versions_the_latest_and_the_compared_are_shown(sqlite_project):
    add(sqlite_project, [each for n in range(12) for each in version(f"night-{n}", n)[:8]])
    page = reporting.report(sqlite_project, EVERYTHING, "night-2", "night-11").decode()
    assert set(re.findall(r"<tr><td>night-(\d+)</td>", page)) == {"2", "7", "8", "9", "10", "11"}
    assert "show 6 of the 12 versions" in page


def test_a_largest_drop_shows_the_turns_of_a_conversation(sqlite_project):
    history = [{"role": "user", "content": "Book a table."}, {"role": "assistant", "content": "For how many?"}]
    rows = [
        output("no_error", n, name, history=history, generation=f"Reply of {name}", metadata={"reward": reward})
        for name, reward in (("v1", 1), ("v2", 0))
        for n in range(10)
    ]
    add(sqlite_project, rows)
    page = reporting.report(sqlite_project, scores=[Score("reward")]).decode()
    drop = page.partition("Largest drops")[2].partition("</article>")[0]
    assert re.findall(r"Book a table|For how many|Reply of v.", drop) == [
        *("Book a table", "For how many", "Reply of v1"),
        *("Book a table", "For how many", "Reply of v2"),
    ]


def test_charts_leave_room_for_japanese_on_a_machine_without_fonts(tmp_path):
    (tmp_path / "fonts.conf").write_text(f"<fontconfig><dir>{tmp_path}</dir></fontconfig>")
    # Fonts are loaded once in a process.
    script = """
import altair as alt, pandas as pd
from llm_triage.analytics.charts.svg import to_svg
print(to_svg(alt.Chart(pd.DataFrame({"name": ["\\u63a8" * 14]})).mark_point().encode(alt.Y("name", title=None)), 700))
"""
    environment = {**os.environ, "FONTCONFIG_FILE": str(tmp_path / "fonts.conf")}
    svg = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, check=True).stdout
    assert int(re.search(rb"translate\((\d+)", svg)[1]) >= 14 * 11
