"""A trace into one record, or into one for each model call."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from llm_triage.core.chat import as_tools, as_turns
from llm_triage.core.message import Message
from llm_triage.core.turns import Turn
from llm_triage.core.values import structure
from llm_triage.formats.layouts import call_errors
from llm_triage.formats.layouts.conversation import input_fields, merged
from llm_triage.formats.layouts.layout import Item, grader_log, mean_score, named_verdict, unnamed
from llm_triage.formats.lookup import given, mapping_at
from llm_triage.formats.rows import Columns, Unit, note
from llm_triage.formats.traces import payloads
from llm_triage.formats.traces.spans import Span, SpanKind, SpanScore, Trace, ancestors
from llm_triage.formats.traces.timeline import ModelCall, conversation

_YES_OR_NO = {"yes": 1, "no": 0, "true": 1, "false": 0, "pass": 1, "fail": 0, "correct": 1, "incorrect": 0}


class _Tree:
    """The spans of a trace in the order in which they began. A span that was exported twice counts once."""

    def __init__(self, trace: Trace) -> None:
        self._by_id = {span.id or str(number): span for number, span in enumerate(trace.spans)}
        self._parents = {span.id: span.parent for span in trace.spans}
        self.spans = sorted(self._by_id.values(), key=lambda span: (span.start, span.start and span.id))

    def above(self, span: Span) -> list[Span]:
        return [self._by_id[id_] for id_ in ancestors(span.id, self._parents) if id_ in self._by_id]

    def is_under(self, span: Span, kind: SpanKind) -> bool:
        return any(each.kind is kind for each in self.above(span))

    def of_kind(self, kind: SpanKind) -> list[Span]:
        return [span for span in self.spans if span.kind is kind]


def items(trace: Trace, unit: Unit | None, notes: list[Message]) -> list[Item]:
    tree = _Tree(trace)
    calls = _model_calls(tree, notes)
    own = [call for call in calls if not tree.is_under(call.span, SpanKind.GRADER)]
    outer = _outermost(tree)
    answering = _up_to_answer(own, outer)
    if unit is Unit.CALL:
        found = [item for call in calls for item in _call_items(trace, tree, call, call in answering[-1:])]
    else:
        if len(answering) < len(calls):
            note(notes, Message("trace.side_calls_left_out"))
        found = list(_trace_items(trace, tree, answering or ([outer] if outer else []), outer))
    if not found:
        note(notes, Message("trace.without_calls_left_out"))
    return found


def _model_calls(tree: _Tree, notes: list[Message]) -> list[ModelCall]:
    """Where wrappers logged a call as well, the innermost span is the call."""
    calls = []
    for span in tree.of_kind(SpanKind.MODEL):
        call = ModelCall(span, payloads.request_turns(span.input), payloads.replies(span.output))
        if call.asked or call.replies or span.error:
            calls.append(call)
        else:
            note(notes, Message("trace.no_content"))
    wrappers: set[str] = set()
    for call in calls:
        for each in tree.above(call.span) if call.replies or call.span.error else ():
            if each.kind is SpanKind.TOOL:
                break
            if each.kind is SpanKind.MODEL:
                wrappers.add(each.id)
                call.span.settings = each.settings | call.span.settings
    inner = [call for call in calls if call.span.id not in wrappers]
    return sorted(inner, key=lambda call: (call.span.start, len(call.asked)))


def _outermost(tree: _Tree) -> ModelCall | None:
    """What the application was asked and what it answered, as if it were a model."""
    spans = [span for span in tree.spans if span.kind is SpanKind.OTHER and (span.input or span.output)]
    span = min(spans, key=lambda span: len(tree.above(span)), default=None)
    if span is None or any(each.kind is not SpanKind.OTHER for each in tree.above(span)):
        return None
    answer = payloads.answer_in(span.output)
    asked, messages = payloads.request_turns(span.input), payloads.messages_in(structure(answer))
    # Its output may hold the steps that led to the answer, or the whole conversation.
    said = as_turns(messages)
    steps = said[: payloads.reply_start(said)]
    whole = steps if any(turn.role == "user" for turn in steps) else (*asked, *steps)
    return ModelCall(span, whole, payloads.replies(messages or answer))


def _up_to_answer(calls: list[ModelCall], outer: ModelCall | None) -> list[ModelCall]:
    """Calls after the one that gave the application's answer did something else, such as writing a title."""
    answer = _text(outer) if outer else ""
    ends = [index + 1 for index, call in enumerate(calls) if answer and _text(call) == answer]
    return calls[: ends[-1]] if ends else calls


def _text(call: ModelCall) -> str:
    return payloads.reply_turn(call.replies[0]).content.strip() if call.replies else ""


def _call_items(trace: Trace, tree: _Tree, call: ModelCall, is_answer: bool) -> Iterator[Item]:
    """What the file says of the whole trace is said of the call that gave its answer."""
    span = call.span
    around = tree.above(span) if is_answer else []
    scores = [score for each in (*around, span) for score in each.scores] + (trace.scores if is_answer else [])
    quoted = [text for text in _passages(tree) if any(text in turn.content for turn in call.asked)]
    columns = span.settings | given(id=span.id or None, context=quoted, error=_failure(call))
    columns |= given(reference=trace.columns.get("reference") if is_answer else None)
    metadata = _metadata(trace, tree) | span.metadata | given(name=span.name or None)
    for reply in call.replies or [{"generation": ""}]:
        yield _item(merged(input_fields(call.asked), reply), columns, metadata, scores)


def _trace_items(trace: Trace, tree: _Tree, calls: list[ModelCall], outer: ModelCall | None) -> Iterator[Item]:
    if not calls:
        return
    last = calls[-1]
    if outer and outer.replies and not (last.replies or last.span.error):  # Only the application logged the answer.
        last = last._replace(replies=outer.replies)
    runs = [
        span
        for span in tree.of_kind(SpanKind.TOOL)
        if not any(
            each.kind is SpanKind.GRADER or (each.kind, each.name) == (span.kind, span.name)
            for each in tree.above(span)
        )
    ]
    if last is outer:  # It began before its tools, but answered after them.
        last = last._replace(span=replace(last.span, start=tree.spans[-1].start))
    turns = conversation([*calls[:-1], last], runs)
    end = max(i for i, turn in enumerate(turns) if turn.role == "assistant") if last.replies else len(turns)
    asked = _input_fields(turns[:end], calls, outer) | unnamed(later_turns=tuple(turns[end + 1 :]))
    crash = next((span.error for span in tree.of_kind(SpanKind.OTHER) if span.error and not span.parent), None)
    offered = (tool for call in calls for each in (call.span.settings, *call.replies) for tool in _tools(each))
    tools = {tool["function"]["name"]: tool for tool in offered}
    error = last.span.error or crash or _failure(last)
    columns = last.span.settings | trace.columns
    columns |= given(id=trace.id or None, context=_passages(tree), error=error, tools=list(tools.values()))
    scores = [score for span in tree.spans for score in span.scores] + trace.scores
    for reply in last.replies or [{"generation": ""}]:
        yield _item(merged(asked, reply), columns, _metadata(trace, tree), scores)


def _tools(columns: Columns) -> list[Columns]:
    return [tool.to_function() for tool in as_tools(columns.get("tools"))]


def _input_fields(turns: list[Turn], calls: list[ModelCall], outer: ModelCall | None) -> Columns:
    """An application may write prompts of its own after the user's. The user's is then the record's prompt."""
    requests = [turn for turn in outer.asked if turn.role == "user"] if outer else []
    if requests and len(calls) > 1 and requests[-1] in turns and requests[-1] not in calls[-1].asked:
        position = turns.index(requests[-1])
        return input_fields(turns, position) | unnamed(prompt_at=position)
    return input_fields(turns)


def _failure(call: ModelCall) -> str | None:
    return call.span.error or (None if call.replies else call_errors.NO_TRACE_OUTPUT)


def _passages(tree: _Tree) -> list[str]:
    """What a retriever gave to a tool is in that tool's result already."""
    spans = [span for span in tree.of_kind(SpanKind.RETRIEVER) if not tree.is_under(span, SpanKind.TOOL)]
    return list(dict.fromkeys(text for span in spans for text in payloads.passages(span.output)))


def _metadata(trace: Trace, tree: _Tree) -> Columns:
    root = min(tree.spans, key=lambda span: len(tree.above(span)))
    return root.metadata | given(trace_id=trace.id or None, name=root.name or None) | trace.metadata


def _item(said: Columns, columns: Columns, metadata: Columns, scores: list[SpanScore]) -> Item:
    values: dict[str, list[Any]] = {}
    for score in scores:
        if score.value is not None:
            values.setdefault(score.name, []).append(_YES_OR_NO.get(str(score.value).lower(), score.value))
    passed = named_verdict((name, value) for name, each in values.items() for value in each)
    logged = grader_log({f"score_{name}": _mean(each) for name, each in values.items()}, (s.reason for s in scores))
    exact = given(model_version=said.get("model_version"))  # The response knows the exact model.
    metadata = metadata | mapping_at(said, "metadata") | logged
    return Item(said | columns | exact | given(passed=passed) | {"metadata": metadata})


def _mean(values: list[Any]) -> Any:
    """Of a score that several people gave. Of labels, the last."""
    return mean_score(values) if values[1:] and all(isinstance(each, int | float) for each in values) else values[-1]
