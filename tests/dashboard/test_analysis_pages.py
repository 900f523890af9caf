"""Each section of the analysis pages, run without a browser."""

import json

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
