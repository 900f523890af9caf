from llm_triage.analytics.palette import CATEGORY_COLOURS, CAUSE_COLOURS, category_scale, cause_scale
from llm_triage.core.taxonomy import FAILURES, Category, Cause


def test_every_category_and_cause_has_its_own_colour():
    assert len({CATEGORY_COLOURS[category] for category in Category}) == len(Category)
    assert len(set(cause_scale()["range"])) == len(CAUSE_COLOURS) == len(Cause)
    assert set(CAUSE_COLOURS.values()).isdisjoint(CATEGORY_COLOURS[failure] for failure in FAILURES)


def test_a_category_keeps_its_colour_when_others_are_absent():
    scale = category_scale([Category.REASONING])
    assert (scale["domain"], scale["range"]) == ([Category.REASONING], [CATEGORY_COLOURS[Category.REASONING]])
