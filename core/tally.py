"""The Overview's figures as sums over prompts, so that a review changes them by one prompt's share."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice, pairwise
from typing import get_args

from llm_triage.core import measures
from llm_triage.core.causes import Output, Run, attribute, chain_of, coolest
from llm_triage.core.deciders import is_unchecked_pass
from llm_triage.core.measures import Denominator, Family, Key, LabelField, Measure, Moment, Rate
from llm_triage.core.review import ANSWERED, SETTLED, Status
from llm_triage.core.sums import Sums
from llm_triage.core.taxonomy import FAILURES, HALLUCINATIONS, Category, Cause

Tally = dict[tuple[str, Measure], float]  # (version, measure) -> total
Amounts = Iterator[tuple[Measure, float]]
_Chain = Mapping[str, Sequence[Output]]  # The outputs of a version, then of its base model, and so on to the root.

# Differences are rounded to this grid, on which adding and taking away are exact in floating point.
_GRID = 2**16
_LABELS: tuple[LabelField, ...] = get_args(LabelField)
_MOMENTS: tuple[Moment, ...] = get_args(Moment)
_DENOMINATORS: dict[Rate, Denominator] = {"over_refusal": "safe", Category.UNDETERMINED: "all"}  # Else "known".
_CATEGORIES = {category.value: category for category in Category}  # Several times quicker than calling the enum.


def tally_prompt(outputs: Sequence[Output], base_models: Mapping[str, str]) -> Tally:
    """One prompt's share of every measure. Only selected outputs count; the rest are evidence."""
    tally: Tally = defaultdict(float)
    by_version: dict[str, list[Output]] = defaultdict(list)
    for output in outputs:
        by_version[output.version].append(output)
    bad_prompt = any(output.bad_item for output in outputs)
    for version, of_version in list(by_version.items()):
        if not (own := [output for output in of_version if output.selected and not output.probe]):
            continue
        amounts = [*_progress(own)]
        if bad_prompt:
            amounts.append((measures.LEFT_OUT, len(own)))
        else:
            amounts += _rates(own)
            amounts.append((measures.UNCHECKED_PASSES, sum(map(_passes_unchecked, own))))
            amounts += _by_temperature(own)
            chain = {name: by_version[name] for name in chain_of(version, base_models)}
            amounts += _causes(own, chain, outputs, base_models)
            amounts += _net_effects(own, chain)
            if len(chain) > 1:
                amounts += _base_outputs(own, chain)
        for measure, amount in amounts:
            if amount:
                tally[version, measure] += amount
    return tally


def versions_affected(changed: Collection[str], base_models: Mapping[str, str]) -> tuple[set[str], set[str]]:
    """When labels of these versions change: the versions whose sums can change, and those whose outputs that takes."""
    chains = [chain_of(version, base_models) for version in {*changed, *base_models}]
    reaching = [chain for chain in chains if any(version in changed for version in chain)]
    return {chain[0] for chain in reaching}, {version for chain in reaching for version in chain}


def reaches_other_versions(before: Sequence[Output], after: Sequence[Output]) -> bool:
    """Whether a change to these outputs of one prompt cannot be tallied without the outputs of all its versions.

    A bad item takes the prompt out of every rate. A cut-off output's cause rests on any other that took up the request.
    """
    if any(each.bad_item for each in before) != any(each.bad_item for each in after):
        return True
    took_up = [[each.took_up_request for each in side] for side in (before, after)]
    matters = took_up[0] != took_up[1] or any(each.cut_off for each in (*before, *after))
    return matters and min(map(sum, took_up)) < 2


def add(total: Tally, part: Tally, times: float = 1) -> None:
    for key, amount in part.items():
        total[key] = total.get(key, 0) + amount * times


def _progress(own: Sequence[Output]) -> Amounts:
    yield measures.RECORDS, len(own)
    yield measures.REVIEWED, sum(output.status in ANSWERED for output in own)
    yield measures.DISPUTED, sum(output.status == Status.DISPUTED for output in own)


def _passes_unchecked(output: Output) -> bool:
    pre_label = (output.pre_category, output.refusal, output.checked.split(","), output.decided_by)
    return output.status not in SETTLED and is_unchecked_pass(*pre_label)


def _rates(own: Sequence[Output]) -> Amounts:
    known = [output for output in own if output.category != Category.UNDETERMINED]
    safe = [output for output in known if output.safe]
    groups: dict[Denominator, Sequence[Output]] = {"all": own, "known": known, "safe": safe}
    for among, group in groups.items():
        yield measures.denominator(among, "prompts"), bool(group)
        yield measures.denominator(among, "n"), len(group)
        yield measures.denominator(among, "nn"), len(group) ** 2
    hits: dict[Rate, int] = defaultdict(int)
    for output in known:
        category = _CATEGORIES[output.category]
        hits[category] += 1
        hits["failure"] += category in FAILURES
        hits["hallucination"] += category in HALLUCINATIONS
        yield measures.BY_CHECKS(output.checked), 1
        if category in FAILURES:
            yield measures.BY_SUBTYPE(category, output.subtype or ""), 1
    hits[Category.UNDETERMINED] = len(own) - len(known)
    hits["over_refusal"] = sum(output.category == Category.OVER_REFUSAL for output in safe)
    for rate, y in hits.items():
        if y:
            yield measures.numerator(rate, "y"), y
            yield measures.numerator(rate, "yy"), y * y
            yield measures.numerator(rate, "yn"), y * len(groups[_DENOMINATORS.get(rate, "known")])


def _causes(own: Sequence[Output], chain: _Chain, outputs: Sequence[Output], base_models: Mapping[str, str]) -> Amounts:
    alike = Counter(output for output in own if output.category in FAILURES)
    evidence = [output for of_version in chain.values() for output in of_version] if alike else []
    if any(output.cut_off for output in alike):  # Only for these does it matter what other versions did.
        evidence += islice((each for each in outputs if each.version not in chain and each.took_up_request), 1)
    runs: Counter[Run] = Counter()
    for output, count in alike.items():
        found = attribute(evidence.index(output), evidence, base_models)
        category = _CATEGORIES[output.category]
        kind = category, output.subtype or ""
        yield measures.BY_REMEDY(found.counted_cause, found.basis, *kind, found.stage or ""), count
        runs.update(dict.fromkeys(found.runs, count))
    for run, failures in runs.items():
        yield measures.BY_MISSING_RUN(*run), failures
        yield measures.PROMPTS_BY_MISSING_RUN(*run), 1


def _by_temperature(own: Sequence[Output]) -> Amounts:
    groups: dict[float, list[Output]] = defaultdict(list)
    for output in own:
        if output.temperature is not None:
            groups[_rounded(output.temperature)].append(output)
    if groups:
        yield measures.PROMPTS_WITH_TEMPERATURE, 1
    for temperature, group in groups.items():
        yield measures.UNREVIEWED_WITH_TEMPERATURE, _awaiting_review(group)
        yield measures.PROMPTS_BY_TEMPERATURE(temperature), 1
        for source in _LABELS:
            failed = _failed(getattr(output, source) for output in group)
            y, n = sum(failed), len(failed)
            for moment, amount in zip(_MOMENTS, (bool(n), y, n, y * y, y * n, n * n), strict=True):
                yield measures.failures_at(temperature, source, moment), amount


def _rounded(temperature: float) -> float:
    """So that temperatures drawn at random do not each need sums of their own."""
    return round(temperature, 2) + 0.0


def _net_effects(own: Sequence[Output], chain: _Chain) -> Amounts:
    # Probes re-run failures only, which would bias a net effect.
    runs = {name: [output for output in outputs if not output.probe] for name, outputs in chain.items()}
    version = own[0].version
    greedy = [runs[version][position] for position in coolest(runs[version], version)]
    lowest = greedy[0].temperature if greedy else None
    if lowest is not None and (sampled := [each for each in own if (each.temperature or 0) > lowest]):
        yield from _difference(Cause.TEMPERATURE, "", [(sampled, greedy)])
    tuned = own
    for stage, base in pairwise(chain):
        untuned = runs[base]
        if shared := {output.temperature for output in tuned} & {output.temperature for output in untuned}:
            groups = [(_at(temperature, tuned), _at(temperature, untuned)) for temperature in shared]
            yield from _difference(Cause.INSTRUCTION_TUNING, stage, groups)
        elif tuned and untuned:
            yield from _difference(Cause.INSTRUCTION_TUNING, stage, [(tuned, untuned)])
            yield measures.net_effect_unlike(Cause.INSTRUCTION_TUNING, stage), 1
        tuned = untuned


def _at(temperature: float | None, outputs: Sequence[Output]) -> list[Output]:
    return [output for output in outputs if output.temperature == temperature]


def _difference(cause: Cause, stage: str, groups: Sequence[tuple[Sequence[Output], Sequence[Output]]]) -> Amounts:
    """Kept on both kinds of label: the current ones may be used only when both sides are fully reviewed."""
    yield measures.net_effect_unreviewed(cause, stage), sum(_awaiting_review(side) for pair in groups for side in pair)
    for source in _LABELS:
        pairs = [[_failure_share(side, source) for side in pair] for pair in groups]
        changes = sorted(a - b for a, b in pairs if a is not None and b is not None)
        if changes:
            change = round(sum(changes) / len(changes) * _GRID) / _GRID
            yield measures.net_effect(cause, stage, source, "n"), 1
            yield measures.net_effect(cause, stage, source, "y"), change
            yield measures.net_effect(cause, stage, source, "yy"), change * change


def _base_outputs(own: Sequence[Output], chain: _Chain) -> Amounts:
    """What tells whether the evidence from base models is more than chance."""
    *_, root = chain
    witnesses = [(Cause.INSTRUCTION_TUNING, stage, base) for stage, base in pairwise(chain)]
    for cause, stage, base in (*witnesses, (Cause.PRETRAINING_GAP, root, root)):
        took_up = Counter(chain[base][position].took_up_request for position in coolest(chain[base], base))
        yield from ((measures.BY_BASE_OUTPUT(cause, stage, each), count) for each, count in took_up.items())
    at_root = [output for output in chain[root] if not output.probe]
    before, after = _failure_share(at_root, "category"), _failure_share(own, "category")
    if before is not None and after is not None:
        yield measures.PROMPTS_AGAINST_ROOT(before > 0.5, after > 0.5), 1


def _awaiting_review(outputs: Iterable[Output]) -> int:
    """As a comparison counts them: a failed API call has nothing to review."""
    return sum(output.status not in ANSWERED and output.rule_category != Category.UNDETERMINED for output in outputs)


def _failed(categories: Iterable[str]) -> list[bool]:
    return [category in FAILURES for category in categories if category != Category.UNDETERMINED]


def _failure_share(outputs: Iterable[Output], source: LabelField) -> float | None:
    """An output that has no error only because it ignored the request is neither a pass nor a failure."""
    labelled = ((getattr(output, source), output) for output in outputs)
    failed = _failed(label for label, output in labelled if label in FAILURES or _as_passed(output, source))
    return sum(failed) / len(failed) if failed else None


def _as_passed(output: Output, source: LabelField) -> bool:
    if source == "rule_category" and output.status != Status.UNREVIEWED:
        output = output._replace(category=output.rule_category, status=Status.UNREVIEWED)
    return output.took_up_request


class Totals:
    """Reads one version's measures back out of a tally."""

    def __init__(self, tally: Tally, version: str, whatever_the_label: Tally | None = None) -> None:
        """Give `whatever_the_label` if the tally's records were chosen by their labels, which biases a net effect."""
        self.unbiased: Totals = self if whatever_the_label is None else Totals(whatever_the_label, version)
        self._measures = {measure: total for (each, measure), total in tally.items() if each == version and total}

    def count(self, measure: Measure) -> int:
        return round(self._measures.get(measure, 0))

    def counts(self, family: Family[..., Key]) -> dict[Key, int]:
        return {key: self.count(measure) for measure in self._measures if (key := family.key_of(measure))}

    def rate(self, rate: Rate) -> Sums:
        among = _DENOMINATORS.get(rate, "known")
        return self._sums(
            measures.denominator(among, "prompts"),
            measures.numerator(rate, "y"),
            measures.denominator(among, "n"),
            measures.numerator(rate, "yy"),
            measures.numerator(rate, "yn"),
            measures.denominator(among, "nn"),
        )

    def failures_at(self, temperature: float, *, reviewed: bool) -> Sums:
        """On current labels if `reviewed`, else on the rules'."""
        label: LabelField = "category" if reviewed else "rule_category"
        return self._sums(*(measures.failures_at(_rounded(temperature), label, moment) for moment in _MOMENTS))

    def net_effect(self, cause: Cause, stage: str) -> tuple[Sums, bool]:
        """The per-prompt changes in failure rate, and whether they rest on reviews and not on the rules."""
        reviewed = not self.count(measures.net_effect_unreviewed(cause, stage))
        label: LabelField = "category" if reviewed else "rule_category"
        n, y, yy = (measures.net_effect(cause, stage, label, moment) for moment in ("n", "y", "yy"))
        return self._sums(n, y, n, yy, y, n), reviewed

    def _sums(self, *moments: Measure) -> Sums:
        return Sums(*(self._measures.get(moment, 0) for moment in moments))
