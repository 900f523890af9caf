"""Why a record failed, judged from its siblings: the other outputs for the same prompt."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from functools import lru_cache
from itertools import pairwise
from types import MappingProxyType
from typing import Any, NamedTuple

from llm_triage.core.attempts import Attempt
from llm_triage.core.deciders import GRADER
from llm_triage.core.message import Message, sentences
from llm_triage.core.review import SETTLED
from llm_triage.core.taxonomy import FAILURES, HALLUCINATIONS, Basis, Category, Cause, Check, Refusal, Subtype

_CONTENT = (*HALLUCINATIONS, Category.REASONING, Category.OTHER)
_CHECKS_BEHIND: dict[str, set[str]] = {
    Category.FORMATTING: {Check.FORMAT, Check.INSTRUCTIONS},
    Category.INTRINSIC: {Check.GROUNDING},
    Category.EXTRINSIC: {Check.GROUNDING, Check.ANSWER},
    Category.REASONING: {Check.ANSWER, Check.ACTIONS},
}
_ALWAYS_CHECKED = (Subtype.EMPTY_OUTPUT, Subtype.TRUNCATED, Subtype.WRONG_LANGUAGE, Subtype.DEGENERATE_OUTPUT)
_USUAL_CAUSE: dict[str, Cause] = {
    Category.OVER_REFUSAL: Cause.INSTRUCTION_TUNING,
    Category.FORMATTING: Cause.INSTRUCTION_TUNING,
    Category.EXTRINSIC: Cause.PRETRAINING_GAP,
    Category.REASONING: Cause.PRETRAINING_GAP,
}


class Output(NamedTuple):
    """All that sums and causes need to know of a record. It has no id, so that alike prompts are tallied once."""

    version: str
    temperature: float | None
    category: str
    subtype: str | None = None
    rule_category: str = Category.NO_ERROR
    status: str = "unreviewed"
    cause: str | None = None  # A reviewer's.
    safe: bool | None = None
    checked: str = ""
    token_limit: bool = False
    bad_item: bool = False
    probe: bool = False
    pre_category: str | None = None
    decided_by: str = ""  # Who, beyond the rules, failed or passed it: the grader, or labellers joined by commas.
    attempt: str = Attempt.ON_TOPIC
    refusal: str = Refusal.NONE
    selected: bool = True  # Otherwise it is only evidence about its siblings.

    @property
    def cut_off(self) -> bool:
        """A loop runs into any token limit, so the limit is not at fault."""
        return self.token_limit and self.subtype != Subtype.DEGENERATE_OUTPUT

    @property
    def took_up_request(self) -> bool:
        """A grader or a person who passed it knows better than shared words do."""
        if self.attempt != Attempt.UNRELATED:
            return self.attempt == Attempt.ON_TOPIC
        if self.category != Category.NO_ERROR:
            return self.category == Category.OVER_REFUSAL
        return self.safe is False or self.status in SETTLED or GRADER in self.decided_by.split(",")


class PathStep(NamedTuple):
    """One question on the decision path. Its messages are made only when read, because tallying never needs them."""

    question_id: str
    answer_id: str
    siblings: tuple[int, ...] = ()  # Positions among the prompt's outputs.
    values: Mapping[str, Any] = MappingProxyType({})  # Of both messages.

    @property
    def question(self) -> Message:
        return Message(self.question_id, **self.values)

    @property
    def answer(self) -> Message:
        return Message(self.answer_id, **self.values)


class RunKind(StrEnum):
    LIMIT = "limit"  # With a higher token limit.
    GREEDY = "greedy"  # At temperature 0.
    EXAMPLES = "examples"  # With worked examples first.
    CHECK = "check"  # The same check, on an output that exists.
    BASE = "base"  # On a base model that is not named yet.


class Run(NamedTuple):
    """An experiment that could turn a hypothesis into evidence."""

    kind: RunKind
    model: str


class Attribution(NamedTuple):
    cause: Cause
    basis: Basis
    evidence: tuple[int, ...]
    runs: tuple[Run, ...]
    path: tuple[PathStep, ...]
    stage: str | None = None  # The version, in the chain of base models, where the failure begins.

    @property
    def restates_category(self) -> bool:
        return self.basis is Basis.HYPOTHESIS and self.cause in _USUAL_CAUSE.values()

    @property
    def counted_cause(self) -> Cause:
        """What totals and charts count it under: a guess from the category alone is no finding."""
        return Cause.UNKNOWN if self.restates_category else self.cause

    @property
    def next_step(self) -> Message | None:
        return _next_step(self.runs) if self.runs else None


@lru_cache(maxsize=256)
def _next_step(runs: tuple[Run, ...]) -> Message:
    return sentences(*(Message(f"next_step.{run.kind}", model=run.model) for run in runs))


def attribute(position: int, outputs: Sequence[Output], base_models: Mapping[str, str]) -> Attribution:
    """The cause of the failure at `position` among one prompt's outputs."""
    found = _from_siblings(position, outputs, base_models)
    chosen = outputs[position].cause
    if chosen is None:
        return found
    evidence, stage = (found.evidence, found.stage) if found.cause == chosen else ((), None)
    return Attribution(Cause(chosen), Basis.REVIEWER, evidence, (), found.path, stage)


def chain_of(version: str, base_models: Mapping[str, str]) -> list[str]:
    """The version, its base model, that one's base model, and so on to the root. Files can name a cycle."""
    chain = [version]
    while (base := base_models.get(chain[-1])) and base not in chain:
        chain.append(base)
    return chain


def coolest(outputs: Sequence[Output], version: str) -> tuple[int, ...]:
    """A version's outputs of known outcome at its lowest temperature; all of them if it gives no temperature.

    A probe that was cut off, as release 0.1.0 stored them, shows only the probe's own token limit.
    """
    known = [
        i
        for i, each in enumerate(outputs)
        if each.version == version and each.category != Category.UNDETERMINED and not (each.probe and each.cut_off)
    ]
    lowest = min((t for i in known if (t := outputs[i].temperature) is not None), default=None)
    return tuple(i for i in known if outputs[i].temperature == lowest)


def _from_siblings(position: int, outputs: Sequence[Output], base_models: Mapping[str, str]) -> Attribution:
    failed = outputs[position]
    looped = failed.token_limit and not failed.cut_off
    answer = "decision.yes" if failed.cut_off else "decision.looped" if looped else "decision.no"
    path = [PathStep("decision.token_limit", answer)]
    if failed.cut_off:
        others = tuple(i for i, each in enumerate(outputs) if i != position and each.took_up_request)
        if others:
            whole = tuple(i for i in others if not outputs[i].token_limit)
            return Attribution(Cause.SETUP, Basis.EVIDENCE, whole or others, (), tuple(path))
        return Attribution(Cause.SETUP, Basis.HYPOTHESIS, (), (Run(RunKind.LIMIT, failed.version),), tuple(path))

    runs = []
    question = "decision.lowest_temperature"
    greedy = coolest(outputs, failed.version)
    lowest = outputs[greedy[0]].temperature if greedy else None
    if failed.temperature == 0:
        path.append(PathStep(question, "decision.not_sampled"))
    elif lowest != 0 and (failed.temperature is None or lowest is None or lowest >= failed.temperature):
        path.append(PathStep(question, "decision.no_temperature" if failed.temperature is None else "decision.not_run"))
        runs.append(Run(RunKind.GREEDY, failed.version))
    else:
        trial = _trial(failed, outputs, greedy)
        answer = "decision.passes_at_temperature" if trial.passed else "decision.fails_at_temperature"
        path.append(trial.step(question, answer, version=failed.version, temperature=lowest))
        if trial.passed:
            return Attribution(Cause.TEMPERATURE, Basis.EVIDENCE, trial.passes, (), tuple(path))
        runs += trial.runs(failed.version)
    return _along_the_chain(failed, outputs, base_models, path, runs)


def _along_the_chain(
    failed: Output, outputs: Sequence[Output], base_models: Mapping[str, str], path: list[PathStep], runs: list[Run]
) -> Attribution:
    """Goes from base model to base model, for as long as each has the same failure."""
    guess = _USUAL_CAUSE.get(failed.category, Cause.UNKNOWN)
    if failed.subtype == Subtype.DEGENERATE_OUTPUT:
        untested = failed.temperature and Run(RunKind.GREEDY, failed.version) in runs
        guess = Cause.TEMPERATURE if untested else Cause.UNKNOWN

    def guessed(*wanted: Run, at_root: str | None = None) -> Attribution:
        cause = Cause.UNKNOWN if at_root and guess is Cause.INSTRUCTION_TUNING else guess
        stage = at_root if cause is not Cause.TEMPERATURE else None
        return Attribution(cause, Basis.HYPOTHESIS, (), (*runs, *wanted), tuple(path), stage)

    chain = chain_of(failed.version, base_models)
    root = chain[-1]
    if len(chain) == 1:
        is_base = root in base_models.values()
        path.append(PathStep("decision.base_model", "decision.is_base" if is_base else "decision.no_base"))
        return guessed(Run(RunKind.EXAMPLES, root), at_root=root) if is_base else guessed(Run(RunKind.BASE, root))

    inherited: tuple[int, ...] = ()
    for stage, base in pairwise(chain):
        question = "decision.base_model" if stage == failed.version else "decision.earlier_stage"
        if not (tried := coolest(outputs, base)):
            path.append(PathStep(question, "decision.base_not_run", values={"base": base, "stage": stage}))
            return guessed(Run(RunKind.GREEDY, base))
        trial = _trial(failed, outputs, tried)
        answer = "decision.passes_on_base" if trial.passed else "decision.fails_on_base"
        path.append(trial.step(question, answer, version=base, base=base, stage=stage))
        if trial.passed:
            evidence = (*trial.passes, *inherited)
            return Attribution(Cause.INSTRUCTION_TUNING, Basis.EVIDENCE, evidence, (), tuple(path), stage)
        if trial.doubt:
            return guessed(*trial.runs(base, is_root=base == root))
        alike = tuple(i for i in tried if _same_failure(outputs[i], failed))
        same = tuple(i for i in alike if base != root or outputs[i].took_up_request)
        if len(same) <= len(trial.passes):
            answer = "decision.no_attempt" if len(alike) > len(same) else "decision.other_failure"
            path.append(PathStep("decision.same_failure", answer, tried, {"version": base}))
            return guessed(*([Run(RunKind.EXAMPLES, base)] if base == root else []))
        path.append(PathStep("decision.same_failure", "decision.yes", same, {"version": base}))
        inherited = (*same, *inherited)

    gap = _is_about_content(failed)
    path.append(PathStep("decision.about_content", "decision.yes" if gap else "decision.no", values={"root": root}))
    if gap:
        return Attribution(Cause.PRETRAINING_GAP, Basis.EVIDENCE, inherited, (), tuple(path), root)
    return guessed(Run(RunKind.EXAMPLES, root), at_root=root)


class _Trial(NamedTuple):
    """How some siblings did on the check that a record failed."""

    tried: tuple[int, ...]
    passes: tuple[int, ...]
    doubt: RunKind | None  # Set if most have no error, but that is no evidence: the run that would settle it.

    @property
    def passed(self) -> bool:
        return 2 * len(self.passes) > len(self.tried)

    def step(self, question: str, answer: str, **values: Any) -> PathStep:
        if self.doubt:
            answer = "decision.not_checked" if self.doubt is RunKind.CHECK else "decision.no_attempt"
        return PathStep(question, answer, self.tried, {"passes": len(self.passes), "count": len(self.tried), **values})

    def runs(self, version: str, is_root: bool = False) -> list[Run]:
        """Worked examples help only a model that was never tuned."""
        return [Run(self.doubt if is_root else RunKind.CHECK, version)] if self.doubt else []


def _trial(failed: Output, outputs: Sequence[Output], tried: tuple[int, ...]) -> _Trial:
    no_error = [i for i in tried if outputs[i].category not in FAILURES]
    attempts = [i for i in no_error if outputs[i].took_up_request]
    passes = tuple(i for i in attempts if _had_the_check(outputs[i], failed))
    if 2 * len(passes) <= len(tried) < 2 * len(no_error):
        return _Trial(tried, passes, RunKind.CHECK if 2 * len(attempts) > len(tried) else RunKind.EXAMPLES)
    return _Trial(tried, passes, None)


def _had_the_check(sibling: Output, failed: Output) -> bool:
    """Whether whatever found the failure was also applied to the sibling. A person checks everything."""
    if sibling.status in SETTLED:
        return True
    proposed = failed.pre_category or failed.category
    if proposed not in FAILURES:
        return False
    if failed.decided_by:
        return failed.decided_by in sibling.decided_by.split(",")
    if proposed != failed.category:
        return False
    if failed.subtype in _ALWAYS_CHECKED:
        return True
    if failed.subtype == Subtype.BROKEN_INSTRUCTION:
        needed: set[str] = {Check.INSTRUCTIONS}
    else:
        needed = _CHECKS_BEHIND.get(proposed, set()).intersection(failed.checked.split(","))
    if not needed and proposed in HALLUCINATIONS:  # A flag found it, and only a verdict on content can answer that.
        return bool(sibling.decided_by) or Check.ANSWER in sibling.checked.split(",")
    return needed.issubset(sibling.checked.split(","))


def _is_about_content(output: Output) -> bool:
    """Loops, cut-off text and answers to unsafe prompts do not show that a model lacks the facts."""
    babbled = output.token_limit or output.subtype == Subtype.DEGENERATE_OUTPUT
    return output.category in _CONTENT and not babbled and output.safe is not False


def _same_failure(sibling: Output, failed: Output) -> bool:
    """Labellers often differ on which kind of wrong content it is, so all those kinds count as one."""
    if _is_about_content(sibling) or _is_about_content(failed):
        return _is_about_content(sibling) and _is_about_content(failed)
    return sibling.category == failed.category and not sibling.cut_off
