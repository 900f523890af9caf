"""Options that commands share: the database, the filters, and how to read a file."""

import inspect
import sys
from collections.abc import Callable
from datetime import datetime
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO, Literal

from typer import Option

from llm_triage.core.errors import InputError
from llm_triage.core.message import Message
from llm_triage.core.taxonomy import Category, Outcome, Refusal

if TYPE_CHECKING:
    from llm_triage.core.filters import Filter
    from llm_triage.workflows.importing.sources import ReadOptions

Db = Annotated[
    str | None,
    Option("--db", envvar="LLM_TRIAGE_DB", metavar="PATH_OR_URL", help="SQLite file or PostgreSQL URL."),
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Map = Annotated[list[str] | None, Option("--map", metavar="FIELD=COLUMN", help="Take a field from this column.")]
Set = Annotated[list[str] | None, Option("--set", metavar="FIELD=VALUE", help="Give every record this value.")]
MapLabel = Annotated[
    list[str] | None,
    Option("--label", metavar="THEIRS=OURS", help="Read a label in the file as this category or subtype."),
]
Requests = Annotated[Path | None, Option(metavar="FILE", help="A batch's requests, which hold its prompts.")]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="The file's encoding, such as utf-8 or shift-jis. Default: detected.")
]
Earlier = Annotated[
    str | None, Option(metavar="VERSION", help="The earlier version. Default: the one before, with shared prompts.")
]
Newer = Annotated[
    str | None, Option(metavar="VERSION", help="The newer version. Default: the last imported, base models aside.")
]
Yes = Annotated[bool, Option("--yes", help="Do not ask first.")]
SkipBadRows = Annotated[bool, Option("--skip-bad-rows", help="Leave out rows that cannot be read.")]
SkipUnevenRows = Annotated[
    bool, Option("--skip-uneven-rows", help="Leave out CSV rows with fewer or more cells than the header.")
]
TraceUnit = Annotated[
    Literal["trace", "call"] | None,
    Option("--unit", help="In traces, a record for each trace or model call. Default: trace; for Langfuse, call."),
]
Samples = Annotated[bool, Option("--samples", help="Read an output that is a list of texts as a record for each.")]

Command = Callable[..., None]
_DAY = ["%Y-%m-%d"]


def _filter(
    dataset: Annotated[list[str] | None, Option(help="Only this dataset.")] = None,
    model_version: Annotated[
        list[str] | None, Option("--model-version", "--version", help="Only this version.")
    ] = None,
    task: Annotated[list[str] | None, Option(help="Only this task.")] = None,
    temperature: Annotated[list[float] | None, Option(help="Only this temperature.")] = None,
    prompt_type: Annotated[list[str] | None, Option(help="Only this type of prompt.")] = None,
    category: Annotated[list[Category] | None, Option(metavar="NAME", help="Only this current category.")] = None,
    subtype: Annotated[list[str] | None, Option(help="Only this current subtype.")] = None,
    mode: Annotated[list[str] | None, Option(metavar="NAME", help="Only records marked with this mode.")] = None,
    detected: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only records in which this mode's detector found it.")
    ] = None,
    outcome: Annotated[list[Outcome] | None, Option(help="Only this outcome.")] = None,
    pre_label: Annotated[list[Category] | None, Option(metavar="NAME", help="Only this proposed category.")] = None,
    refusal: Annotated[list[Refusal] | None, Option(help="Only this degree of refusal.")] = None,
    status: Annotated[list[str] | None, Option(help="unreviewed, deferred, reviewed, disputed or decided.")] = None,
    reviewed: Annotated[bool, Option("--reviewed", help="Short for --status reviewed.")] = False,
    reviewed_by: Annotated[list[str] | None, Option(metavar="NAME", help="Only this person's reviews.")] = None,
    reviewed_since: Annotated[
        datetime | None, Option(formats=_DAY, metavar="YYYY-MM-DD", help="Only reviews from this day on (UTC).")
    ] = None,
    reviewed_until: Annotated[
        datetime | None, Option(formats=_DAY, metavar="YYYY-MM-DD", help="Only reviews up to this day (UTC).")
    ] = None,
    trained_on: Annotated[
        bool | None, Option("--trained-on/--not-trained-on", help="Only prompts that were, or were not, trained on.")
    ] = None,
    grader_differs: Annotated[
        bool,
        Option("--grader-differs", help="Only records that your grader passes and the rules fail, or the reverse."),
    ] = False,
    where: Annotated[list[str] | None, Option(metavar="COLUMN=VALUE", help="Only this metadata value.")] = None,
    search: Annotated[str, Option(help="Text in the prompt, context, output or a review's note; or an id.")] = "",
) -> "Filter":
    from llm_triage.core.filters import Filter, GraderFlag

    return Filter(
        dataset=tuple(dataset or ()),
        model_version=tuple(model_version or ()),
        task=tuple(task or ()),
        temperature=tuple(temperature or ()),
        prompt_type=tuple(prompt_type or ()),
        category=tuple(category or ()),
        subtype=tuple(subtype or ()),
        mode=tuple(mode or ()),
        detected=tuple(detected or ()),
        outcome=tuple(outcome or ()),
        pre_label=tuple(pre_label or ()),
        refusal=tuple(refusal or ()),
        status=(*(status or ()), *(["reviewed"] if reviewed else [])),
        flag=tuple(flag.value for flag in GraderFlag if grader_differs),
        metadata=tuple(pairs("--where", where)),
        reviewed_by=tuple(reviewed_by or ()),
        reviewed_since=reviewed_since.date() if reviewed_since else None,
        reviewed_until=reviewed_until.date() if reviewed_until else None,
        search=search,
        trained_on=trained_on,
    )


def uses_project(command: Command) -> Command:
    """Turns a command's `project` parameter into --db, and its `chosen` parameter, if it has one, into the filters."""
    own = dict(inspect.signature(command).parameters)
    del own["project"]
    filters = inspect.signature(_filter).parameters if own.pop("chosen", None) else {}
    db = inspect.Parameter("db", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Db)

    @wraps(command)
    def run(db: str | None, **arguments: Any) -> None:
        from llm_triage.workflows.project import open_project
        from llm_triage.workflows.project.catalogue import checked_filter

        project = open_project(db, create=False)
        try:
            if filters:
                arguments["chosen"] = checked_filter(
                    project, _filter(**{name: arguments.pop(name) for name in filters})
                )
            command(project=project, **arguments)
        finally:
            project.database.close()

    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in (*own.values(), db, *filters.values())]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


def pairs(flag: str, values: list[str] | None) -> list[tuple[str, str]]:
    split = [value.partition("=") for value in values or ()]
    for name, equals, rest in split:
        if not (name.strip() and equals):
            raise InputError(Message("option.not_a_pair", flag=flag, given=name + equals + rest))
    return [(name.strip(), value) for name, _, value in split]


def read_options(
    mapping: Map,
    fixed: Set,
    requests: Requests,
    encoding: Encoding,
    labels: MapLabel = None,
    *,
    samples: bool,
    skip_uneven_rows: bool,
    unit: TraceUnit,
) -> "ReadOptions":
    from llm_triage.workflows.importing.sources import ReadOptions, Unit

    return ReadOptions(
        mapping=dict(pairs("--map", mapping)),
        fixed=dict(pairs("--set", fixed)),
        requests=requests,
        label_map=dict(pairs("--label", labels)),
        encoding=encoding,
        samples=samples,
        skip_uneven_rows=skip_uneven_rows,
        unit=Unit(unit) if unit else None,
    )


def source(path: Path) -> tuple[Path | BinaryIO, str]:
    """What to read and its name. "-" is standard input."""
    if str(path) == "-":
        return sys.stdin.buffer, "stdin"
    if not path.exists():
        raise InputError(Message("option.no_such_file", path=path))
    return path, path.absolute().name
