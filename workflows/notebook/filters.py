"""The commands' filters as keyword arguments."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime
from numbers import Real
from typing import Any, TypedDict

from llm_triage.core.errors import InputError
from llm_triage.core.filters import NO_SUBTYPE, Filter, GraderFlag
from llm_triage.core.message import Message
from llm_triage.core.record import UNNAMED_VERSION
from llm_triage.core.review import Status
from llm_triage.core.taxonomy import Category, Outcome, Refusal, Subtype
from llm_triage.core.values import as_text
from llm_triage.workflows.project import Project, records
from llm_triage.workflows.project.catalogue import catalogue, checked_filter

_Names = str | Iterable[str] | None
_FLAGS = ("reviewed", "trained_on", "grader_differs")
_DAYS = ("reviewed_since", "reviewed_until")


class FilterArguments(TypedDict, total=False):
    """None is the same as leaving a filter out."""

    dataset: _Names
    model_version: _Names
    version: _Names
    task: _Names
    temperature: float | Iterable[float] | None
    prompt_type: _Names
    category: _Names
    subtype: _Names
    mode: _Names
    detected: _Names
    outcome: _Names
    pre_label: _Names
    refusal: _Names
    status: _Names
    reviewed: bool | None
    reviewed_by: _Names
    reviewed_since: date | str | None
    reviewed_until: date | str | None
    trained_on: bool | None
    grader_differs: bool | None
    where: Mapping[str, Any] | None
    search: str | None


def filter_of(project: Project, arguments: FilterArguments) -> Filter:
    """A misspelled filter or value is an error, not an empty result."""
    for name in arguments:
        if name not in (known := list(FilterArguments.__annotations__)):
            raise InputError(Message("python.no_such_filter", name=name, fix=Message("catalogue.choices", names=known)))
    given = {name: value for name, value in arguments.items() if value is not None}
    fields: dict[str, Any] = {name: _day(name, given.pop(name)) for name in _DAYS if name in given}
    flags = {name: _flag(name, given.pop(name)) for name in _FLAGS if name in given}
    fields |= {"metadata": _pairs(given.pop("where", {})), "search": str(given.pop("search", ""))}
    for name in given.keys() & {"model_version", "version"}:  # As `records` gives them, with gaps.
        given[name] = [as_text(each) or UNNAMED_VERSION for each in _several(given[name])]
    named = {name: texts(name, value) for name, value in given.items()}
    named["model_version"] = named.get("model_version", ()) + named.pop("version", ())
    if "reviewed" in flags:
        statuses = (Status.REVIEWED,) if flags["reviewed"] else (Status.UNREVIEWED, Status.DEFERRED)
        named["status"] = (*named.get("status", ()), *statuses)
    held = catalogue(project)
    choices: dict[str, Sequence[str]] = {
        "category": list(Category),
        "pre_label": list(Category),
        "outcome": list(Outcome),
        "refusal": list(Refusal),
        "subtype": [*Subtype, *held.modes, NO_SUBTYPE],
        "detected": held.modes,
        "reviewed_by": records.reviewers(project) if "reviewed_by" in named else [],
    }
    for name in choices.keys() & named.keys():
        for value in named[name]:
            require_choice(name, value, choices[name])
    fields["temperature"] = tuple(_temperature(each, held.temperatures) for each in named.pop("temperature", ()))
    fields["flag"] = tuple(flag.value for flag in GraderFlag if flags.get("grader_differs"))
    fields.update(named)
    return checked_filter(project, Filter(**fields, trained_on=flags.get("trained_on")))


def texts(name: str, value: object) -> tuple[str, ...]:
    """One value or several, as the text that they have in a stored record."""
    if value is None:
        return ()
    if not (found := tuple(dict.fromkeys(str(as_text(each)) for each in _several(value)))):
        raise InputError(Message("python.no_values", name=name))  # A `Filter` would take it as "any value".
    return found


def as_dict(name: str, value: object) -> Mapping[Any, Any]:
    if not isinstance(value, Mapping | None):
        raise InputError(Message("python.not_a_dict", name=name, type=type(value).__name__))
    return value or {}


def require_choice(name: str, value: object, choices: Sequence[object]) -> None:
    if value not in choices:
        fix = Message("catalogue.choices", names=list(choices)) if choices else Message("catalogue.no_choices")
        raise InputError(Message("python.no_such_value", name=name, value=str(value), fix=fix))


def _flag(name: str, value: object) -> bool:
    require_choice(name, value, (True, False))
    return bool(value)


def _day(name: str, value: object) -> date:
    try:
        return datetime.fromisoformat(str(value)).date()
    except ValueError:
        raise InputError(Message("python.not_a_day", name=name, value=str(value))) from None


def _temperature(text: str, held: Sequence[float]) -> float:
    require_choice("temperature", float(text) if text.replace(".", "", 1).isdecimal() else text, held)
    return float(text)


def _pairs(where: object) -> tuple[tuple[str, str], ...]:
    return tuple(
        (str(column), text)
        for column, given in as_dict("where", where).items()
        for text in texts(str(column), [spelt for value in _several(given) for spelt in _spellings(value)])
    )


def _spellings(value: object) -> tuple[object, ...]:
    """3 and 3.0 are one number in Python, and two texts in a project."""
    is_whole = isinstance(value, Real) and not isinstance(value, bool) and float(value).is_integer()
    return (whole := int(value), f"{whole}.0") if is_whole else (value,)  # type: ignore[call-overload]


def _several(value: object) -> Iterable[object]:
    return value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
