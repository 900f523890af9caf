import pytest

from llm_triage.analytics.modes.grouping import _quotations
from llm_triage.core.filters import EVERYTHING
from llm_triage.core.message import Message
from llm_triage.workflows.analysis.patterns import Pattern, patterns
from support.projects import add


def test_failures_are_grouped_by_what_their_stored_reasons_quote(sqlite_project):
    references = ["Canberra"] * 4 + ["Ottawa"] * 3
    rows = [
        {"model_version": "v1", "prompt": f"What is capital {n}?", "generation": "Sydney", "reference": reference}
        for n, reference in enumerate(references)
    ]
    add(sqlite_project, rows)
    found = patterns(sqlite_project, "v1", EVERYTHING)
    assert [each.description for each in found] == ["4 failures that share: canberra", "3 failures that share: ottawa"]


def test_quotations_come_from_nested_values_and_never_from_words():
    words = [Message("finding.quotation", quote=word) for word in ("free", "a ” mark")]
    assert list(_quotations(Message("finding.grounding.unsupported_words", words=words))) == ["free", "a ” mark"]
    assert list(_quotations(Message("finding.format.in_code_fence", format="JSON"))) == []
    assert list(_quotations("A plug-in says “this”.")) == []


@pytest.mark.parametrize(
    ("words", "failures", "estimated", "whole_kind", "description"),
    [
        (("a", "b"), 1200, True, False, "About 1,200 failures that share: a, b"),
        ((), 5, True, False, "About 5 failures that fit no closer group"),
        ((), 1, False, False, "1 failure that fits no closer group"),
        ((), 5, False, True, "5 failures"),
    ],
)
def test_a_pattern_in_words(words, failures, estimated, whole_kind, description):
    assert Pattern(None, words, failures, estimated, whole_kind, None, []).description == description
