"""JSON outputs and tool calls. jsonschema is slow to import, so it is loaded for the first schema."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from msgspec.structs import replace

from llm_triage.classifier.rule import GaveUpError, shared_by_rules
from llm_triage.classifier.rules.formatting.json_text import Parsed, locate, parse
from llm_triage.classifier.text import excerpt
from llm_triage.core.message import Message
from llm_triage.core.prelabel import Finding
from llm_triage.core.record import Record, ToolCall
from llm_triage.core.taxonomy import Subtype
from llm_triage.core.turns import tools_named


def broken_schema(record: Record) -> Iterator[Finding]:
    if record.expected_schema is not None:
        from llm_triage.classifier.rules.formatting.schemas import schema_faults

        yield from schema_faults(record.expected_schema)


def json_syntax(record: Record) -> Iterator[Finding]:
    if parsed := _parsed_output(record):
        yield from parsed.faults
        if parsed.limit:
            raise GaveUpError(parsed.limit)


def json_schema(record: Record) -> Iterator[Finding]:
    """Also for JSON inside a fence or prose: fixing the wrapping alone would not make it valid."""
    if record.expected_schema is not None and (parsed := _parsed_output(record)) and parsed.span:
        from llm_triage.classifier.rules.formatting.schemas import violations

        yield from violations(record.expected_schema, parsed.value, partial(locate, record.generation, parsed.span[0]))


def tool_arguments(record: Record) -> Iterator[Finding]:
    if not record.tool_calls:
        return
    # Where the call is the whole output, the record's own schema is about its arguments.
    fallback = None if record.generation.strip() else record.expected_schema
    for call in record.tool_calls:
        offered = tools_named(record.tools, call.name)
        if record.tools and not offered:
            reason = Message("finding.tool.not_offered", tool_quote=excerpt(call.name))
            yield Finding(Subtype.SCHEMA_MISMATCH, reason, confidence=0.94)
        schema = offered[0].parameters if len(offered) == 1 else None
        if not call.free_text:
            yield from _argument_faults(call, fallback if schema is None else schema, _stopped_itself(record))


def _argument_faults(call: ToolCall, schema: Any, stopped_itself: bool) -> Iterator[Finding]:
    parsed = parse(call.arguments.strip() or "{}", stopped_itself)
    for fault in parsed.faults:
        reason = Message("finding.tool.bad_arguments", tool_quote=excerpt(call.name), fault=fault.reason)
        yield replace(fault, reason=reason, span=None)
    if schema is not None:
        from llm_triage.classifier.rules.formatting.schemas import schema_faults, violations

        yield from schema_faults(schema, tool=call.name)
        if parsed.span:
            yield from violations(schema, parsed.value, tool=call.name)
    if parsed.limit:
        raise GaveUpError(parsed.limit)


def _parsed_output(record: Record) -> Parsed | None:
    if not record.expects_json or (record.expected_format or "").lower() in ("yaml", "yml"):
        return None
    return _parse_once(record) if record.generation.strip() else None


@shared_by_rules
def _parse_once(record: Record) -> Parsed:
    return parse(record.generation, _stopped_itself(record))


def _stopped_itself(record: Record) -> bool:
    return bool(record.finish_reason) and not record.hit_token_limit
