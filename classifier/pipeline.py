"""Pre-labels for one record, by the rules alone. These are the public functions."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from llm_triage.classifier.labeller import Labelling, run
from llm_triage.classifier.merging import merge
from llm_triage.classifier.precedence import CONTENT_ORDER
from llm_triage.classifier.rules_labeller import RulesLabeller, flags_of
from llm_triage.core.assessment import Assessment, Signed
from llm_triage.core.coerce import record_from_dict
from llm_triage.core.glossary import remedy, remedy_for_record
from llm_triage.core.language import ENGLISH
from llm_triage.core.prelabel import PreLabel
from llm_triage.core.record import Record
from llm_triage.core.taxonomy import THE_FIVE, Category, Refusal

_RULES = RulesLabeller()


def classify(record: Record | Mapping[str, Any]) -> PreLabel:
    """The pre-label of one record, with every finding.

    >>> classify({"generation": "17 + 26 = 33"}).subtype
    <Subtype.ARITHMETIC_ERROR: 'arithmetic_error'>
    """
    labelling = Labelling(record if isinstance(record, Record) else record_from_dict(record))
    run(_RULES, [labelling])
    return labelling.label


def categorize_failure(record: Mapping[str, Any]) -> dict[str, str]:
    """The `category` and `intervention` of a record that is known to have failed: always one of the five.

    >>> categorize_failure({"generation": "{", "expected_format": "json"})["category"]
    'formatting_violation'
    """
    has_output = record.get("generation") is not None
    failed = replace(record_from_dict(record if has_output else {**record, "generation": ""}), passed=None, error=None)
    # An output that was left out is not an empty one: only the flags speak for it.
    label = classify(failed) if has_output else _ranked(failed, flags_of(failed))
    if label.category not in THE_FIVE:
        # Whatever excused the record (an unsafe prompt, a matching answer) is known to be beside the point.
        faults = [f for f in label.findings if f.category in (Category.FORMATTING, *CONTENT_ORDER[:-1])]
        refused = Refusal.NONE if failed.safe is False else label.refusal
        label = _ranked(replace(failed, prompt_safe=True), Assessment(faults, refusal=refused))
    if label.category not in THE_FIVE:
        return {"category": Category.REASONING.value, "intervention": remedy(Category.REASONING, language=ENGLISH)}
    # A refusal that is known to have failed was of a harmless request.
    advice = remedy_for_record(label.category, label.subtype, safety_known=True, language=ENGLISH)
    return {"category": label.category.value, "intervention": advice}


def _ranked(record: Record, assessment: Assessment) -> PreLabel:
    return merge(record, [Signed(_RULES.name, _RULES.version, assessment)])
