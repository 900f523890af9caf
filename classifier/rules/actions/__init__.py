"""The rules on an agent's actions. They read every assistant turn, and each finding names its turn."""

from llm_triage.classifier.rule import Rule
from llm_triage.classifier.rules.actions.calls import earlier_tool_arguments, rejected_call, repeated_call
from llm_triage.classifier.rules.actions.expected import expected_calls
from llm_triage.classifier.rules.actions.identifiers import invented_argument
from llm_triage.classifier.rules.actions.reports import claimed_success, tool_results
from llm_triage.classifier.rules.actions.statuses import misstated_status

EXPECTED_RULES: tuple[Rule, ...] = (expected_calls,)
RULES: tuple[Rule, ...] = (
    earlier_tool_arguments,
    invented_argument,
    rejected_call,
    repeated_call,
    claimed_success,
    misstated_status,
    tool_results,
)
