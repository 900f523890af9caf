"""`classify_frame` on a tracing tool's spans. All are synthetic."""

import pandas as pd
import pytest

from llm_triage import TriageError, classify_frame
from support.traces import agent_spans, otlp

SPANS = pd.DataFrame([*agent_spans(trace="t1"), *agent_spans(trace="t2")], index=list("abcdefgh"))


def test_a_trace_is_labelled_on_its_first_span():
    labelled = classify_frame(SPANS)
    assert labelled["subtype"].to_dict() == {"a": "misreported_tool_result", "e": "misreported_tool_result"}


@pytest.mark.parametrize(
    ("column", "mapping"), [("said", {"generation": "said"}), ("output", None), ("generation", None)]
)
def test_spans_with_an_output_column_are_labelled_row_by_row(column, mapping):
    labelled = classify_frame(SPANS.assign(**{column: ["Yes.", "I cannot fulfill this request."] * 4}), mapping)
    assert list(labelled.index) == list(SPANS.index)
    assert list(labelled["refusal"]) == ["none", "full"] * 4


def test_a_row_with_two_traces_is_refused():
    with pytest.raises(TriageError, match="exactly one output"):
        classify_frame(pd.DataFrame([otlp(*agent_spans(trace="t1"), *agent_spans(trace="t2"))]))
