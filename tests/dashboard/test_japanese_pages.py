"""On a project whose own text is all Japanese, no page or tab shows an English word."""

import html
import re

import pytest

from llm_triage.core.translations import source
from llm_triage.dashboard.app import VIEWS
from llm_triage.workflows.accounts import preferences
from llm_triage.workflows.project import open_project
from support import japanese_project
from support.pages import opened
from support.projects import stored

WORD = re.compile("[A-Za-z]*[a-z]{2}[A-Za-z]*")  # Japanese writes JSON and API too.
NAMES = " ".join(
    [
        "English Shift Space json jsonl PostgreSQL Excel Parquet pandas OpenAI Anthropic Inspect lm evaluation harness",
        "Lines promptfoo Ragas DeepEval Label Studio OpenTelemetry Langfuse LangSmith MLflow Phoenix",
        "none minimal low medium high xhigh max Question Answer",  # What is sent to an endpoint.
    ]
).split()
SHOWN_FIELDS = ("label", "body", "help", "placeholder", "options", "text")
MARKUP = re.compile(
    r"(?s)<(script|style)\b.*?</\1>|<[^>]+>|:material/\w+:|\]\([^)]*\)|`[^`]+`|\b[0-9a-f]{24}\b|https?://\S+"
)
PARTS = ("find", "detect", "rates", "audit", "edit")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = open_project(tmp_path_factory.mktemp("japanese") / "triage.db")
    japanese_project.fill(project)
    preferences.set_local_name(project, "主任")
    yield project
    project.database.close()


def texts(view, address):
    test = opened(view, **address, lang="ja")
    shown = [str(cell) for frame in test.dataframe for cell in frame.value.columns]
    for element in test.main:
        for field in SHOWN_FIELDS:
            value = getattr(getattr(element, "proto", None), field, "")
            shown += [value] if isinstance(value, str) else [getattr(each, "content", each) for each in value]
    return [html.unescape(MARKUP.sub("\n", text)) for text in shown], [tab.label for tab in test.tabs]


# The Taxonomy page quotes papers and code.
@pytest.mark.parametrize("view", [each.module for each in VIEWS if each.module != "taxonomy"])
def test_no_english_is_shown(project, monkeypatch, view):
    monkeypatch.setenv("LLM_TRIAGE_DB", project.database.name)
    shown, tabs = texts(view, {"key": stored(project)[4].key} if view == "record" else {})
    sections = re.findall(r'msgid "section\.(\w+)"\nmsgstr "(.+)"', source("ja").decode())
    addresses = [{"tab": name} for name, title in sections if title in tabs[1:]]
    addresses += [{"mode": japanese_project.MODE, "part": part} for part in PARTS if view == "modes"]
    shown += [text for address in addresses for text in texts(view, address)[0]]
    assert shown
    assert {word for text in shown for word in WORD.findall(text)} - set(NAMES) == set()
