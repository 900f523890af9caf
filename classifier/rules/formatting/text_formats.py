"""`expected_format` other than JSON: YAML, XML, CSV or a regular expression."""

import csv
import io
import json
import re
import time
from collections.abc import Callable, Iterator

from llm_triage.classifier.rule import GaveUpError
from llm_triage.classifier.rules.formatting.wrapping import fenced, text_before, trimmed
from llm_triage.classifier.text import answer_start, excerpt, opens_with_thinking
from llm_triage.core.library_errors import recognised
from llm_triage.core.message import Message
from llm_triage.core.prelabel import Finding, Span
from llm_triage.core.record import Record
from llm_triage.core.taxonomy import Category, Subtype

YAML_SECONDS = 1.5
MAX_YAML_DEPTH = 100
MAX_YAML_FOR_SCHEMA = 100_000  # Characters.
# Names that people give to a format with no grammar to break. As patterns they would fail every output.
FREE_FORMATS = frozenset({"text", "txt", "plain", "plaintext", "plain text", "string", "markdown", "md", "html"})

_PREAMBLE = re.compile(
    r"(?:(?:Sure|Certainly|Of course|Okay)[,!.] |Here(?: is| are|['’]s) |Below (?:is|are) |以下[はがにの]).*[:：.。!]\n"
)
_SENTENCE = re.compile(r"\w \w+ \w+[.!?:]$|。$", re.MULTILINE)

# What is wrong with a text, and on which line (from 1) if that is known.
_Fault = tuple[Message, int | None]


def expected_format(record: Record) -> Iterator[Finding]:
    if not record.expected_format:
        return
    name, text = record.expected_format.lower(), record.generation
    if name == "json" or name in FREE_FORMATS:
        return
    start, end = trimmed(text, answer_start(text) if opens_with_thinking(text) else 0, len(text))
    if name not in _CHECKS:
        yield from _against_pattern(record.expected_format, text, start, end)
    elif start < end:
        yield from _against_grammar(record, "yaml" if name == "yml" else name, start, end)


def _against_grammar(record: Record, name: str, start: int, end: int) -> Iterator[Finding]:
    text, label = record.generation, name.upper()
    if preamble := _PREAMBLE.match(text, start, end):
        yield from text_before(text, preamble.span(), label)
        start, end = trimmed(text, preamble.end(), end)
    fault = _CHECKS[name](text[start:end])
    # Valid data may hold a fence in one of its values.
    if (fault or text.startswith(("```", "~~~"), start)) and (fence := fenced(text, start, end, label)):
        wrapping, (start, end) = fence
        yield from wrapping
        fault = _CHECKS[name](text[start:end])
    if fault:
        problem, line = fault
        reason = Message("finding.format.wrong_format", format=label, problem=problem)
        yield Finding(Subtype.WRONG_FORMAT, reason, _line_span(text, start, end, line or 1), 0.93)
    elif name == "yaml" and record.expected_schema is not None:
        from llm_triage.classifier.rules.formatting.schemas import violations

        yield from violations(record.expected_schema, _yaml_as_json(text[start:end]))


def _against_pattern(pattern: str, text: str, start: int, end: int) -> Iterator[Finding]:
    """The whole output must match, unless the pattern's own ^ or $ says which end matters."""
    from llm_triage.classifier.rules.formatting.patterns import BrokenPatternError, matches

    body = text[start:end]
    try:
        if matches(pattern, body, whole=True) or not body:
            return
    except BrokenPatternError as error:
        yield Finding(Category.UNDETERMINED, Message("finding.format.broken_pattern", problem=error), confidence=1.0)
        return
    if not ((pattern.startswith("^") or pattern.endswith("$")) and matches(pattern, body)):
        reason = Message("finding.format.pattern_not_matched", pattern_quote=excerpt(pattern))
        yield Finding(Subtype.WRONG_FORMAT, reason, (start, end), 0.93)


def _line_span(text: str, start: int, end: int, line: int) -> Span:
    lines = text[start:end].split("\n", line)[:line]
    start += sum(len(before) + 1 for before in lines[:-1])
    return start, start + min(len(lines[-1]), 200)


def _parser_error(text: str) -> Message:
    return Message("finding.format.parser_error", problem=recognised(text))


def _yaml_fault(text: str) -> _Fault | None:
    """Reads events and builds nothing, so aliases cannot multiply."""
    import yaml

    deadline = time.thread_time() + YAML_SECONDS
    depth, has_structure, anchors = 0, False, set()
    try:
        for event in yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            if isinstance(event, yaml.AliasEvent) and event.anchor not in anchors:
                return (
                    Message("finding.yaml.alias_without_anchor", alias=event.anchor),
                    event.start_mark.line + 1 if event.start_mark else None,
                )
            anchors.add(getattr(event, "anchor", None))
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            has_structure |= depth > 0
            if depth > MAX_YAML_DEPTH or time.thread_time() > deadline:
                raise GaveUpError(Message("finding.gave_up.yaml_too_large"))
    except yaml.MarkedYAMLError as error:
        if "depth" in (error.problem or ""):  # The parser's own limit, met while it looks ahead.
            raise GaveUpError(Message("finding.gave_up.yaml_too_deep")) from None
        problem = _parser_error(error.problem) if error.problem else Message("finding.yaml.unreadable")
        return problem, error.problem_mark.line + 1 if error.problem_mark else None
    except (yaml.YAMLError, UnicodeError):
        return Message("finding.format.forbidden_character", format="YAML"), None
    return None if has_structure else (Message("finding.yaml.plain_text"), None)


def _yaml_as_json(text: str) -> object:
    """Dates and numeric keys become the text that a JSON Schema would expect."""
    import yaml

    try:
        aliases = (isinstance(event, yaml.AliasEvent) for event in yaml.parse(text))
        if len(text) > MAX_YAML_FOR_SCHEMA or sum(aliases) > 10:
            raise GaveUpError(Message("finding.gave_up.yaml_too_large_for_schema"))
        return json.loads(json.dumps(yaml.safe_load(text), default=str))
    except (yaml.YAMLError, TypeError, ValueError):
        raise GaveUpError(Message("finding.gave_up.yaml_has_no_json_form")) from None


def _xml_fault(text: str) -> _Fault | None:
    from defusedxml import DefusedXmlException, ElementTree

    try:
        ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        line, column = error.position
        problem = recognised(str(error).removesuffix(f": line {line}, column {column}"))
        return Message("finding.xml.fault_at", problem=problem, line=line, column=column), line
    except DefusedXmlException:
        raise GaveUpError(Message("finding.gave_up.xml_entities")) from None
    except UnicodeError:
        return Message("finding.format.forbidden_character", format="XML"), None
    return None


def _csv_fault(text: str) -> _Fault | None:
    header = text.partition("\n")[0]
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=";" if ";" in header and "," not in header else ",",
        skipinitialspace=True,
        strict=True,
    )
    width, rows = 0, 0
    try:
        for row in filter(None, reader):
            width, rows = width or len(row), rows + 1
            if len(row) != width:
                problem = Message("finding.csv.uneven_row", line=reader.line_num, count=len(row), expected=width)
                return problem, reader.line_num
    except csv.Error as error:
        if "field limit" in str(error):
            raise GaveUpError(Message("finding.gave_up.csv_field_too_long")) from None
        return _parser_error(str(error)), reader.line_num
    if header.startswith(("|", "{", "[", "<")):
        return Message("finding.csv.other_format"), None
    if (width <= 1 or rows == 1) and _SENTENCE.search(header[-200:]):
        return Message("finding.csv.prose"), None
    return None


_CHECKS: dict[str, Callable[[str], _Fault | None]] = {
    "yaml": _yaml_fault,
    "yml": _yaml_fault,
    "xml": _xml_fault,
    "csv": _csv_fault,
}
