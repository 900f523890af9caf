"""One HTML file for a meeting. It opens offline, runs no script, and holds every output as text."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import jinja2
from msgspec.structs import replace

from llm_triage.analytics.analysis.matching import By
from llm_triage.analytics.analysis.scope import Scope, ways_forward
from llm_triage.analytics.analysis.scores import Score
from llm_triage.analytics.palette import CATEGORY_COLOURS
from llm_triage.analytics.table import Table
from llm_triage.analytics.wording import visible, whole_percent
from llm_triage.core.actions import Tracking
from llm_triage.core.errors import InputError, NotFoundError
from llm_triage.core.filter_text import filter_text
from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.core.glossary import display_name
from llm_triage.core.language import current_language
from llm_triage.core.message import Message, headings, message_of, page_text, sentences
from llm_triage.core.progress import Progress, silent
from llm_triage.core.record import UNNAMED_VERSION
from llm_triage.core.taxonomy import Category
from llm_triage.workflows.analysis import attributing, comparing
from llm_triage.workflows.analysis.actions import actions
from llm_triage.workflows.analysis.failed_steps import failed_steps
from llm_triage.workflows.analysis.mode_rates import mode_rates
from llm_triage.workflows.analysis.patterns import patterns, representative
from llm_triage.workflows.analysis.refusals import refusal_rates
from llm_triage.workflows.analysis.stats import VersionStats, stats
from llm_triage.workflows.analysis.trained_prompts import apart
from llm_triage.workflows.analysis.version_pairs import latest_pair, shown_versions
from llm_triage.workflows.project import Project, blinding, images
from llm_triage.workflows.project.catalogue import catalogue, require_known
from llm_triage.workflows.project.files import replacing, require_outside
from llm_triage.workflows.report import pins, report_figures
from llm_triage.workflows.review.timeline import image_note, labelled_timeline, needs_timeline, reply_span

MOST_EXAMPLES = 8
MOST_DROPS = 3
MOST_ACTIONS = 10  # And any other that someone has taken up.


def report(
    project: Project,
    chosen: Filter = EVERYTHING,
    earlier: str | None = None,
    newer: str | None = None,
    progress: Progress = silent,
    scores: Sequence[Score] = (),
) -> bytes:
    """About `newer`, against `earlier`. By default they are those of `latest_pair`."""
    blinding.require_none_withheld(project)
    progress(0.0, Message("report.counting"))
    versions = stats(project, chosen)
    if not versions:
        raise NotFoundError(Message("report.no_records"))
    names = [version.model_version for version in versions]
    require_known("version", [name for name in (earlier, newer) if name is not None], names)
    earlier, newer = latest_pair(project, names, newer, earlier)
    if earlier == newer:
        raise InputError(Message("report.same_version", version=newer))
    subject = versions[names.index(newer)]
    shown = shown_versions(project, names, also=(earlier, newer))
    versions = [versions[names.index(name)] for name in shown]
    of_shown = chosen if shown == names else replace(chosen, model_version=tuple(shown))

    progress(0.2, Message("report.comparing"))
    comparison, no_verdict = _verdict(project, chosen, earlier, newer, scores)
    trained = apart(project, earlier, newer, By.VERSION, chosen, scores) if comparison and earlier else None
    trend = comparing.version_trend(project, chosen) if names[2:] and not chosen.selects_by_label else None
    score_trends = [] if chosen.selects_by_label else [comparing.score_trend(project, each, chosen) for each in scores]
    first_score = comparison.scores[0] if comparison and comparison.scores else None
    drops = first_score.moved(worse=True)[:MOST_DROPS].tolist() if first_score else []
    judged = comparison.judges_quality if comparison else bool(scores) or _covers_content(subject)
    progress(0.4, Message("report.ranking"))
    ranked = actions(project, newer, chosen, earlier)
    pinned = pins.pinned(project, chosen)
    typical = [] if pinned else representative(patterns(project, newer, chosen), MOST_EXAMPLES)
    progress(0.7, Message("report.drawing"))
    experiments = attributing.experiments(versions, chosen)
    page = _template().render(
        made=f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
        language=current_language().replace("_", "-"),
        scope=_scope(chosen),
        latest_only=None
        if shown == names
        else Message("report.latest_versions", shown=len(shown), versions=len(names)),
        subject=subject,
        comparison=comparison,
        no_verdict=no_verdict,
        verdict=report_figures.verdict(comparison, trained) if comparison else [],
        ways_forward=[]
        if judged
        else [Message("scope.ways_forward"), *ways_forward(comparing.offered_scores(project))],
        unchecked=_unchecked([subject]),
        scores=list(report_figures.scores(score_trends, shown)),
        drops_lead=first_score and Message("score.largest_drops", column=first_score.score.column),
        drops=[
            (each, [first_score.caption(output) for output in each.counted])
            for each in comparing.score_examples(project, first_score, drops)
        ]
        if first_score
        else [],
        failures=[
            report_figures.Figure(table=_rates(versions), caption=_unchecked(versions)),
            *report_figures.failures(versions, trend),
            *report_figures.steps(versions, failed_steps(project, of_shown)),
        ],
        modes=list(report_figures.modes(mode_rates(project, of_shown), comparison)),
        refusals=report_figures.refusals(refusal_rates(project, of_shown)),
        causes=report_figures.causes(versions, subject, experiments),
        actions=[each for place, each in enumerate(ranked) if place < MOST_ACTIONS or each.tracking != Tracking()],
        actions_in_all=len(ranked),
        pinned=bool(pinned),
        examples=[
            (description, stored, attributing.explain(project, stored))
            for description, stored in [
                *(("", each) for each in pinned),
                *((p.description, p.example) for p in typical),
            ]
        ],
        image_urls=partial(images.data_urls, project),
        review=_review(versions),
    )
    return visible(page).encode()


def write(
    project: Project,
    path: Path,
    chosen: Filter,
    earlier: str | None,
    newer: str | None,
    progress: Progress = silent,
    scores: Sequence[Score] = (),
) -> None:
    require_outside(project.database.path, path, Message("export.out_flag"))
    with replacing(path) as out:
        out.write(report(project, chosen, earlier, newer, progress, scores))


def _verdict(
    project: Project, chosen: Filter, earlier: str | None, newer: str, scores: Sequence[Score]
) -> tuple[comparing.ProjectComparison | None, str]:
    """A version with none before it is compared with itself, at the lowest temperature and the highest."""
    try:
        if earlier:
            return comparing.compare(project, earlier, newer, By.VERSION, chosen, scores), ""
        own = replace(chosen, model_version=(newer,))
        if curves := attributing.experiments(stats(project, own), own).by_temperature:
            held = chosen.temperature or catalogue(project).temperatures
            ran = [each for each in held if round(each, 2) in {point.temperature for point in curves.points[newer]}]
            return comparing.compare(project, min(ran), max(ran), By.TEMPERATURE, own, scores), ""
    except InputError as error:
        return None, message_of(error)
    return None, Message("report.no_earlier_version")


def _covers_content(version: VersionStats) -> bool:
    checked = max(version.content_checked, version.reviewed)
    return bool(version.corrected) or Scope((version.known,), (checked,)).covers_content


def _unchecked(versions: Sequence[VersionStats]) -> Message | None:
    names = [version.model_version for version in versions if not _covers_content(version)]
    return Message("scope.rates", versions=names) if names else None


def _rates(versions: Sequence[VersionStats]) -> Table:
    rows = [(v.model_version, f"{v.records:,}", v.rate_text("failure") or "–", v.coverage_text) for v in versions]
    return Table(headings("version", "records", "rate_with_interval", "checked"), rows)


def _review(versions: Sequence[VersionStats]) -> Table:
    rows = [
        (
            version.model_version,
            Message(
                "report.reviewed",
                reviewed=version.reviewed,
                records=version.records,
                share=whole_percent(version.reviewed, version.records),
            ),
            *(f"{n:,}" for n in (version.disputed, version.counts[Category.UNDETERMINED], version.left_out)),
            version.audit_note or Message("report.no_audit"),
        )
        for version in versions
    ]
    return Table(headings("version", "reviewed", "disputed", "unknown_outcome", "bad_items", "random_audit"), rows)


def _scope(chosen: Filter) -> Message:
    """The filters in words, so that a part is never taken for the whole."""
    text = filter_text(chosen)
    scope = text if chosen == EVERYTHING else Message("report.only", conditions=text)
    return Message("report.among_chosen_labels", scope=scope) if chosen.selects_by_label else scope


def _template_message(name: str, **values: Any) -> Message:
    return Message(f"report_text.{name}", **values)


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: page_text(value) if isinstance(value, Message) else value,
    )
    environment.filters.update(name=display_name, say=page_text)
    environment.globals.update(
        colours=CATEGORY_COLOURS, unnamed=UNNAMED_VERSION, message=_template_message, sentences=sentences
    )
    environment.globals.update(
        needs_timeline=needs_timeline, timeline=labelled_timeline, reply_span=reply_span, image_note=image_note
    )
    return environment.get_template("report.html.jinja")
