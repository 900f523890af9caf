"""What a span's attributes and events say, by the conventions of OpenInference, OpenTelemetry's GenAI and MLflow."""

from typing import Any

from llm_triage.core.chat import content_text
from llm_triage.core.errors import InputError
from llm_triage.core.message import Message
from llm_triage.core.values import as_number, structure
from llm_triage.formats.lookup import dig, given, mapping_at, object_in, unquoted
from llm_triage.formats.rows import Columns
from llm_triage.formats.traces import payloads
from llm_triage.formats.traces.spans import SpanKind, SpanScore, kind_named

_KIND = "openinference.span.kind mlflow.spanType gen_ai.operation.name llm.request.type traceloop.span.kind"
_MODEL = (
    "gen_ai.response.model llm.response.model_name llm.model_name mlflow.llm.model "
    "gen_ai.request.model llm.request.model_name"
)
_INPUT = "input.value mlflow.spanInputs gen_ai.tool.call.arguments gen_ai.prompt traceloop.entity.input"
_OUTPUT = "output.value mlflow.spanOutputs gen_ai.tool.call.result gen_ai.completion traceloop.entity.output"
_ROLE_EVENTS = {f"gen_ai.{role}.message": role for role in ("system", "user", "assistant", "tool")}
_KEPT = {
    "session_id": "session.id gen_ai.conversation.id",
    "user_id": "user.id",
    "tags": "tag.tags",
    "service": "service.name",
    "app_version": "service.version",
}
Event = tuple[str, Columns]  # Its name, and its attributes with its body.


class SpanAttributes:
    def __init__(self, flat: Columns, events: list[Event]) -> None:
        for name, body in events:
            if name.startswith(("gen_ai.content.", "gen_ai.client.inference.")):
                flat = body | flat  # These events hold what would otherwise be attributes.
        self._tree = _nested(flat)
        self._events = events

    def get(self, names: str) -> Any:
        """The value of the first of these dotted names that has one."""
        for name in names.split():
            value = dig(self._tree, *name.split("."))
            if name.startswith("mlflow."):  # MLflow writes each value as JSON.
                value = None if value == "null" else unquoted(value) if str(value)[:1] == '"' else structure(value)
            if value not in (None, "", [], {}):
                return value
        return None

    def kind(self) -> SpanKind:
        if name := self.get(_KIND):
            return kind_named(name)
        is_call = self.get(_MODEL) or self._input_messages() or self.get("gen_ai.prompt")
        return SpanKind.MODEL if is_call else SpanKind.TOOL if self.get("gen_ai.tool.name") else SpanKind.OTHER

    def input(self) -> Any:
        messages = self._input_messages()
        if self.kind() is SpanKind.TOOL or not messages:
            prompts = [dig(each, "prompt", "text") or each for each in _as_list(self.get("llm.prompts"))]
            if not (whole := prompts or self.get(_INPUT)):
                self._check_readable("gen_ai.input.messages", "llm.input_messages")
            return whole
        instructions = self.get("gen_ai.system_instructions")
        parts = [dig(part, "content") or part for part in _as_list(instructions)]
        return given(messages=messages, system=content_text(parts or instructions))

    def _input_messages(self) -> list[Any]:
        logged = [_event_message(_ROLE_EVENTS[name], body) for name, body in self._events if name in _ROLE_EVENTS]
        return (
            _as_list(self.get("gen_ai.input.messages"))
            or [_openinference_message(each, "user") for each in _entries(self.get("llm.input_messages"))]
            or [_indexed_message(each, "user") for each in _entries(self.get("gen_ai.prompt"))]
            or logged
        )

    def output(self) -> Any:
        if documents := _entries(self.get("retrieval.documents gen_ai.retrieval.documents")):
            return documents
        chosen = sorted((body for name, body in self._events if name == "gen_ai.choice"), key=_choice_number)
        completions = _entries(self.get("llm.choices"))
        messages = (
            _as_list(self.get("gen_ai.output.messages"))
            or [_openinference_message(each, "assistant") for each in _entries(self.get("llm.output_messages"))]
            or [_indexed_message(each, "assistant") for each in _entries(self.get("gen_ai.completion"))]
            or [_choice_message(body) for body in chosen]
            or [_indexed_message(mapping_at(each, "completion"), "assistant") for each in completions]
        )
        whole = self.get(_OUTPUT)
        if whole and (not messages or payloads.is_model_response(whole)):  # It has the finish reason too.
            return whole
        if not messages:
            self._check_readable("gen_ai.output.messages", "llm.output_messages")
            return None
        reasons = _as_list(self.get("gen_ai.response.finish_reasons")) or [self.get("llm.finish_reason")]
        return [
            given(finish_reason=dig(reasons, number)) | message if isinstance(message, dict) else message
            for number, message in enumerate(messages)
        ]

    def _check_readable(self, *names: str) -> None:
        """Collectors and spreadsheets cut long values short."""
        for name in names:
            if isinstance(structure(self.get(name)), str):
                raise InputError(Message("trace.unreadable_messages", name=name))

    def settings(self, kind: SpanKind) -> Columns:
        if kind is not SpanKind.MODEL:  # An agent's span may name its model.
            return given(model_version=self.get(_MODEL))
        parameters = object_in(self.get("llm.invocation_parameters invocation_params"))
        tools = [
            structure(dig(each, "tool", "json_schema")) or each
            for each in _entries(self.get("llm.tools llm.request.functions"))
        ]
        return (
            payloads.request_settings(self.get(_INPUT))
            | payloads.request_settings(parameters)
            | given(
                model_version=self.get(_MODEL),
                temperature=self.get("gen_ai.request.temperature"),
                tools=_as_list(self.get("gen_ai.tool.definitions mlflow.chat.tools")) or tools,
                expected_format="json" if self.get("gen_ai.output.type") == "json" else None,
            )
        )

    def scores(self) -> list[SpanScore]:
        found = []
        for name, body in self._events:
            if name == "gen_ai.evaluation.result":
                result = mapping_at(_nested(body), "gen_ai", "evaluation")
                score = {"score": dig(result, "score", "value"), "label": dig(result, "score", "label")}
                found.append(as_score(result.get("name"), result | score))
        for word in ("annotation", "evaluation"):
            for each in _entries(self.get(f"{word}s")) + _entries(self.get(f"trace.{word}s")):
                result = mapping_at(each, word) or each
                found.append(as_score(result.get("name"), mapping_at(result, "result") or result))
            for name, result in mapping_at(self._tree, word).items():
                found.append(as_score(name, object_in(result)))
        return found + [as_score(name, object_in(result)) for name, result in mapping_at(self._tree, "eval").items()]

    def metadata(self) -> Columns:
        return object_in(self.get("metadata")) | given(**{name: self.get(keys) for name, keys in _KEPT.items()})


def as_score(name: Any, result: Columns) -> SpanScore:
    """From a `score`, `label` and `explanation`. Without a number, the label is the value."""
    try:
        number = as_number(result.get("score"))
    except InputError:
        number = None
    return SpanScore(str(name), result.get("label") if number is None else number, result.get("explanation"))


def _nested(flat: Columns) -> Columns:
    """Dotted names as objects inside objects."""
    tree: Columns = {}
    for name, value in flat.items():
        if value is not None:
            *path, last = name.split(".")
            branch = tree
            for step in path:
                inner = branch.get(step)
                branch[step] = dict(inner) if isinstance(inner, dict) else {}
                branch = branch[step]
            if not isinstance(branch.get(last), dict):
                branch[last] = value
    return tree


def _as_list(value: Any) -> list[Any]:
    """A list, whether it is one, is JSON text, or was flattened into numbered names."""
    value = structure(value)
    if isinstance(value, dict):
        return [value[key] for key in sorted(filter(str.isdecimal, value), key=lambda key: (len(key), key))]
    return value if isinstance(value, list) else []


def _entries(value: Any) -> list[Columns]:
    return [_nested(each) for each in _as_list(value) if isinstance(each, dict)]


def _openinference_message(entry: Columns, role: str) -> Columns:
    message = mapping_at(entry, "message") or entry
    blocks = [mapping_at(each, "message_content") for each in _entries(message.get("contents"))]
    calls = [mapping_at(each, "tool_call") or each for each in _entries(message.get("tool_calls"))]
    if name := message.get("function_call_name"):
        calls.append({"name": name, "arguments": message.get("function_call_arguments_json")})
    content = message.get("content") or [block for block in blocks if block.get("type") not in (None, "tool_use")]
    return message | {"role": message.get("role") or role, "content": content or "", "tool_calls": calls}


def _indexed_message(entry: Columns, role: str) -> Columns:
    """As OpenLLMetry writes `gen_ai.prompt.0.role`. Content that has several blocks is JSON text."""
    content = entry.get("content", entry.get("text"))
    blocks = structure(content)
    is_blocks = dig(blocks, 0, "type") in ("text", "image", "image_url", "tool_use", "tool_result")
    calls = _entries(entry.get("tool_calls"))
    return entry | {"role": entry.get("role") or role, "content": blocks if is_blocks else content, "tool_calls": calls}


def _event_message(role: str, body: Columns) -> Columns:
    body = object_in(body.get("gen_ai.event.content")) or body
    message = _indexed_message({key: body[key] for key in ("role", "content", "tool_calls") if key in body}, role)
    return message | given(tool_call_id=body.get("id") if role == "tool" else None)


def _choice_message(body: Columns) -> Columns:
    body = object_in(body.get("gen_ai.event.content")) or body
    message = object_in(body.get("message")) or {"content": body.get("message", body.get("content"))}
    calls = given(tool_calls=body.get("tool_calls"))
    return _event_message("assistant", calls | message) | given(finish_reason=body.get("finish_reason"))


def _choice_number(body: Columns) -> int:
    return index if isinstance(index := body.get("index"), int) else 0
