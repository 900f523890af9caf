"""Each section of the analysis pages, run without a browser."""

import html
import json
import re

import altair as alt
import pytest

from support import busy_project
from support.pages import opened, text
from support.projects import add, output

SECTIONS = {
    "overview": ("categories", "rates", "subtypes", "causes"),
    "attribution": ("causes_by_version", "causes_by_category"),
    "compare": ("differences", "transitions", "trend"),
    "refusals": ("",),
}


def charts(page):
    return [json.loads(each.proto.spec) for each in page.get("vega_lite_chart")]


def test_each_section_draws_valid_charts(served):
    busy_project.fill(served)
    for view, tabs in SECTIONS.items():
        for tab in tabs:
            drawn = charts(opened(view, tab=tab))
            assert drawn, (view, tab)
            for spec in drawn:
                alt.LayerChart.validate(spec)


@pytest.mark.parametrize("view", ["overview", "attribution", "refusals"])
def test_of_many_versions_the_latest_are_shown_and_the_rest_on_request(served, view):
    names = [f"night-{n}" for n in range(12)]
    add(served, [output("safety_over_refusal", 1, name, prompt_safe=True) for name in names])

    def versions_along(axis):
        scales = (spec["layer"][0]["encoding"][axis].get("scale", {}) for spec in charts(page))
        return next((scale["domain"] for scale in scales if "night-11" in scale.get("domain", ())), None)

    page = opened(view)
    assert versions_along("y") == names[:-6:-1]
    assert versions_along("x") == (None if view == "attribution" else names)
    assert "night-0" not in text(page)
    page.toggle("all_versions").set_value(True).run()
    assert versions_along("y") == names[::-1]


def test_a_changed_conversation_shows_its_turns(served):
    history = [{"role": "user", "content": "Hello."}, {"role": "assistant", "content": "How can I help?"}]
    add(served, [output("no_error", 1, "v1", history=history), output("other", 1, "v2", history=history)])
    shown = text(opened("compare"))
    assert shown.count('triage-turns"') == shown.count("How can I help?") == 2


def test_filters_are_shown_on_request_or_in_use_and_stay_once_cleared(served):
    add(served, [output("other", 1, "v1"), output("other", 1, "v2")])
    page = opened("overview")
    assert not page.multiselect
    assert page.button("open_filters").click().run().multiselect("filter_model_version").value == []
    page = opened("overview", model_version="v1")
    assert page.multiselect("filter_model_version").value == ["v1"]
    assert page.button("clear_filters").click().run().multiselect("filter_model_version").value == []


def test_the_briefing_links_to_its_evidence(served):
    add(served, [output(kind, n, name) for name, kind in (("v1", "no_error"), ("v2", "other")) for n in range(20)])
    links = re.findall(r'<a href="./([^"]+)">([^<]+)', html.unescape(text(opened("overview"))))
    verdict, failure, checked, step = links[:4]
    assert verdict == ("compare?a=v1&b=v2", "v2 fails more often than v1.")
    assert "category=other" in failure[0] and failure[1].startswith("The largest failure of v2")
    assert checked[0] == "records?model_version=v2"
    assert step == ("compare?a=v1&b=v2", "See the comparison")


@pytest.mark.parametrize("large", [False, True])
def test_a_large_project_offers_a_tab_before_reading_whether_it_is_empty(served, monkeypatch, large):
    monkeypatch.setattr("llm_triage.dashboard.views.overview.AT_ONCE", 0 if large else 100)
    add(served, [output("formatting_violation")])
    assert ("These records have none." in text(opened("overview", tab="steps"))) is large
