"""Suggesting modes, finding more records of one, and detecting it."""

import json
import sys
from io import BytesIO
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from llm_triage.cli import endpoint_options as calling
from llm_triage.cli import options, output
from llm_triage.cli.commands.mode import group
from llm_triage.core.errors import InputError
from llm_triage.core.message import Message, lines
from llm_triage.core.taxonomy import Category

if TYPE_CHECKING:
    from llm_triage.core.filters import Filter
    from llm_triage.core.modes import Mode
    from llm_triage.workflows.endpoints.endpoint_settings import Endpoint
    from llm_triage.workflows.modes.detecting import DetectorReport
    from llm_triage.workflows.modes.suggestions import OpenSuggestion
    from llm_triage.workflows.project import Project

app = typer.Typer()  # Its commands belong to the group of mode.py.

_KEYS_AT_A_TIME = 500


@group.command()
@options.uses_project
def suggest(
    project: "Project",
    chosen: "Filter",
    offline: Annotated[bool, Option("--offline", help="Group by wording, even if a judge is set up.")] = False,
    url: calling.Url = None,
    model: calling.JudgeModel = None,
    max_tokens: calling.MaxTokens = None,
    reasoning_effort: calling.ReasoningEffort = None,
    dry_run: calling.DryRun = False,
    yes: calling.YesToCalls = False,
    as_json: options.Json = False,
) -> None:
    """Suggest modes. It reads reviewers' notes, graders' reasons and failing records."""
    from llm_triage.workflows.endpoints import judge_settings, judge_suggestions
    from llm_triage.workflows.modes import suggesting, suggestions

    settings = calling.given(url=url, model=model, max_tokens=max_tokens, reasoning_effort=reasoning_effort)
    if offline and settings:
        raise InputError(Message("suggestion.offline_with_endpoint"))
    if offline or not (settings or dry_run or judge_settings.endpoint(project)):
        result = suggesting.by_wording(project, chosen)
    else:
        planned = judge_suggestions.plan(project, chosen, _endpoint(project, settings))
        if not calling.approved(planned.summary, planned.calls, dry_run, yes):
            return
        result = judge_suggestions.by_judge(project, planned)
        judge_settings.set_endpoint(project, planned.count.endpoint)
    found = suggestions.listing(project)
    if as_json:
        source = "judge" if result.by_judge else "wording"
        output.print_json({"source": source, "suggestions": [each.to_dict() for each in found]})
    else:
        output.show(*map(_described, found))
    output.tell(result.summary, *([Message("suggestion.next_commands")] if found else []))
    output.warn(*result.warnings)


@group.command()
@options.uses_project
def accept(
    project: "Project",
    number: int,
    name: Annotated[str | None, Option(metavar="TEXT", help="In place of the suggested name.")] = None,
    definition: Annotated[str | None, Option(metavar="TEXT", help="In place of the suggested definition.")] = None,
    category: Annotated[Category | None, Option(metavar="NAME", help="In place of the suggested category.")] = None,
) -> None:
    """Add a suggested mode, and mark its examples as present."""
    from msgspec.structs import replace

    from llm_triage.workflows.modes import suggestions

    found = suggestions.numbered(project, number)
    text = output.say(found.definition) if definition is None else definition
    mode = suggestions.accept(project, replace(found, text=text, **calling.given(name=name, category=category)))
    output.tell(Message("suggestion.accepted", name=mode.name, records=len(found.examples)))


@group.command()
@options.uses_project
def dismiss(project: "Project", number: int) -> None:
    """Dismiss a suggested mode, so that it is not suggested again."""
    from llm_triage.workflows.modes import suggestions

    found = suggestions.numbered(project, number)
    suggestions.dismiss(project, found)
    output.tell(Message("suggestion.dismissed", name=found.name))


@group.command()
@options.uses_project
def find(
    project: "Project",
    chosen: "Filter",
    name: str,
    limit: Annotated[int, Option(min=1, metavar="N", help="How many records.")] = 20,
) -> None:
    """Find more records of a mode. It prints the likeliest unmarked ones, as `export` does."""
    from llm_triage.core.filters import Filter
    from llm_triage.workflows.exporting import exports
    from llm_triage.workflows.modes import finding, managing

    with output.progress_bar() as progress:
        found = finding.likeliest(project, managing.named(project, name), limit, chosen, progress=progress)
    for start in range(0, len(found.records), _KEYS_AT_A_TIME):
        keys, exported = tuple(each.key for each in found.records[start : start + _KEYS_AT_A_TIME]), BytesIO()
        exports.export(project, Filter(key=keys), "jsonl", exported)
        by_key = {json.loads(line)["key"]: line for line in exported.getvalue().splitlines(keepends=True)}
        sys.stdout.buffer.writelines(by_key[key] for key in keys if key in by_key)
    output.tell(*found.notes)


@group.command()
@options.uses_project
def detect(
    project: "Project",
    name: str,
    text: Annotated[str | None, Option(help="Detect it by this text in the reply, whatever its case.")] = None,
    pattern: Annotated[str | None, Option(metavar="REGEX", help="Detect it by this regular expression.")] = None,
    learned: Annotated[bool, Option("--learned", help="Learn a detector from the mode's marks.")] = False,
    judge: Annotated[bool, Option("--judge", help="Ask the judge about each record.")] = False,
    off: Annotated[bool, Option("--off", help="Remove the detector and its detections.")] = False,
    trial: Annotated[bool, Option("--trial", help="Ask the judge only about marked records, to measure it.")] = False,
    new_examples: Annotated[bool, Option("--new-examples", help="Choose the judge's examples again.")] = False,
    url: calling.Url = None,
    model: calling.JudgeModel = None,
    limit: calling.Limit = None,
    max_tokens: calling.MaxTokens = None,
    reasoning_effort: calling.ReasoningEffort = None,
    dry_run: calling.DryRun = False,
    yes: calling.YesToCalls = False,
    as_json: options.Json = False,
) -> None:
    """Run a mode's detector on every version. It is measured against the marks.

    With NAME alone, the mode's detector assesses the records that are new.
    """
    from llm_triage.core.detectors import DetectorKind
    from llm_triage.workflows.modes import detecting, managing

    mode = managing.named_now(project, name)
    flags = (text is not None, pattern is not None, learned, judge)
    kinds = [kind for kind, given in zip(DetectorKind, flags, strict=True) if given]
    if len(kinds) + off > 1:
        raise InputError(Message("detector.choose_one"))
    kind = None if off else kinds[0] if kinds else detecting.required_detector(project, mode).method.kind
    settings = calling.given(url=url, model=model, max_tokens=max_tokens, reasoning_effort=reasoning_effort)
    if kind is not DetectorKind.JUDGE and (settings or limit or trial or new_examples or dry_run):
        raise InputError(Message("detector.judge_flags"))
    if kind is None:
        detecting.remove(project, mode)
        return output.tell(Message("detector.removed", name=mode.name))
    went_wrong = False
    if kind is DetectorKind.JUDGE:
        endpoint = _endpoint(project, settings)
        went_wrong = _judge(project, mode, endpoint, limit, dry_run, yes, trial=trial, new_examples=new_examples)
    else:
        with output.progress_bar() as progress:
            if kinds:
                detecting.detect(project, mode, kind, text or pattern or "", progress)
            else:
                detecting.bring_up_to_date(project, mode, progress)
    detector = detecting.detector_of(project, mode)
    if detector and detector.method.kind is kind:
        _print_report(project, detecting.report(project, mode), as_json)
    raise typer.Exit(int(went_wrong))


def _endpoint(project: "Project", settings: dict[str, Any]) -> "Endpoint":
    from llm_triage.workflows.endpoints import judge_settings

    endpoint = judge_settings.endpoint_with(project, **settings)
    if not endpoint.url:
        raise InputError(Message("mode_command.no_judge"))
    return endpoint


def _judge(
    project: "Project", mode: "Mode", endpoint: "Endpoint", limit: int | None, dry_run: bool, yes: bool, **how: bool
) -> bool:
    """Returns whether any call went wrong."""
    from llm_triage.workflows.endpoints import judge_detector, judge_settings

    with output.progress_bar() as progress:
        planned = judge_detector.plan(project, mode, endpoint, limit, progress, **how)
    if not (calling.approved(planned.summary, planned.calls, dry_run, yes) and planned.has_work):
        return False
    judge_settings.set_endpoint(project, endpoint)
    with output.progress_bar() as progress:
        result = judge_detector.run(project, planned, progress)
    output.tell(result.summary)
    output.warn(*result.warnings)
    return result.log.went_wrong


def _print_report(project: "Project", found: "DetectorReport", as_json: bool) -> None:
    from llm_triage.workflows.modes import detecting

    missed, false_alarms = (detecting.mistakes(project, rate) for rate in (found.on_present, found.on_absent))
    if as_json:
        keys = {"missed": [each.key for each in missed], "false_alarms": [each.key for each in false_alarms]}
        output.print_json(found.to_dict() | keys)
    else:
        output.show(found.description, found.coverage, *found.accuracy, Message("detector.measured_on_marks"))
        for message_id, wrong in (("detector.missed_ids", missed), ("detector.false_alarm_ids", false_alarms)):
            if wrong:
                output.show(
                    Message(message_id, records=len(wrong), ids=[each.record.id or each.key for each in wrong[:5]])
                )
    output.warn(*found.warnings)


def _described(found: "OpenSuggestion") -> Message:
    own = found.suggestion
    return lines(
        Message("suggestion.title", number=own.number, name=own.name, category=own.category),
        Message("suggestion.indented", text=own.definition),
        Message("suggestion.indented", text=own.origin),
        Message("suggestion.example_ids", ids=[each.record.id or each.key for each in found.examples]),
    )
