"""jsonschema's errors as messages."""

from jsonschema.exceptions import ValidationError

from llm_triage.classifier.text import shortened, shown_as_json
from llm_triage.core.message import Message

_LONGEST_TEXT = 240
_MESSAGES = {
    "additionalProperties": "finding.schema.unknown_key",
    "anyOf": "finding.schema.any_of",
    "const": "finding.schema.const",
    "enum": "finding.schema.enum",
    "exclusiveMaximum": "finding.schema.exclusive_maximum",
    "exclusiveMinimum": "finding.schema.exclusive_minimum",
    "maxItems": "finding.schema.too_long",
    "maxLength": "finding.schema.too_long",
    "maximum": "finding.schema.maximum",
    "minItems": "finding.schema.too_short",
    "minLength": "finding.schema.too_short",
    "minimum": "finding.schema.minimum",
    "multipleOf": "finding.schema.multiple_of",
    "pattern": "finding.schema.pattern",
    "required": "finding.schema.required",
    "type": "finding.schema.type",
    "unevaluatedProperties": "finding.schema.unknown_key",
    "uniqueItems": "finding.schema.unique_items",
}


def describe(error: ValidationError) -> Message:
    """What is wrong with one value. The less common keywords keep jsonschema's own words."""
    keyword = _keyword(error)
    if keyword not in _MESSAGES:
        text, shown = error.message, repr(error.instance)
        if text.startswith(shown):
            text = shown_as_json(error.instance) + text[len(shown) :]
        return Message("finding.schema.other_keyword", keyword=error.validator, problem=shortened(text, _LONGEST_TEXT))
    expected = shortened(_expected(keyword, error.validator_value), _LONGEST_TEXT)
    return Message(_MESSAGES[keyword], value=shown_as_json(error.instance), expected=expected)


def _keyword(error: ValidationError) -> str:
    """Draft 4 reports an exclusive bound under `minimum` or `maximum`."""
    flag = {"minimum": "exclusiveMinimum", "maximum": "exclusiveMaximum"}.get(str(error.validator))
    return flag if flag and isinstance(error.schema, dict) and error.schema.get(flag) is True else str(error.validator)


def _expected(keyword: str, value: object) -> str:
    if keyword == "type" and isinstance(value, list):
        return ", ".join(map(repr, value))
    return str(value) if keyword == "pattern" else repr(value)
