"""The labeller that runs every rule: the built-in ones, and a team's own from `llm_triage.rules`."""

from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace

from llm_triage.classifier.faults import cause_of, warn_once
from llm_triage.classifier.merging import holds_a_refusal
from llm_triage.classifier.plugins import installed_rules, placed
from llm_triage.classifier.rule import ROOM, GaveUpError, Rule, room_for
from llm_triage.classifier.rules import actions, formatting, given, grounding, reasoning, refusal
from llm_triage.classifier.rules.actions.episode import EVIDENCE, episode_of, involves_tools
from llm_triage.classifier.rules.actions.reports import reply_is_grounded
from llm_triage.classifier.rules.formatting.text_formats import FREE_FORMATS
from llm_triage.classifier.rules.instructions import InstructionRule
from llm_triage.classifier.rules.reasoning.reference import is_comparable, matches_reference
from llm_triage.core.assessment import Assessment
from llm_triage.core.batches import sized_batches
from llm_triage.core.message import Message
from llm_triage.core.prelabel import Finding, PreLabel
from llm_triage.core.record import Record
from llm_triage.core.taxonomy import Category, Check, Refusal

VERSION = "2"  # Raise it whenever a built-in rule would label a record differently.
_NamedRules = tuple[tuple[str, Rule], ...]


def _named(rules: Iterable[Rule]) -> _NamedRules:
    return tuple((rule.__name__, rule) for rule in rules)


_GIVEN = _named(given.RULES)
_REFUSAL = _named(refusal.RULES)
_FORMAT = _named(formatting.RULES)
_GROUNDING = _named(grounding.RULES)
_ANSWER = _named(reasoning.ANSWER_RULES)
_REASONING = _named(reasoning.RULES)
_EXPECTED = _named(actions.EXPECTED_RULES)
_ACTIONS = _named(actions.RULES)
_OWN: _NamedRules = tuple(installed_rules().items())


class RulesLabeller:
    name = "rules"
    version = "+".join([VERSION, *(name for name, _ in _OWN)])
    batch_size = 100

    def assess(self, records: Sequence[Record], so_far: Sequence[PreLabel]) -> list[Assessment]:
        together = sized_batches(records, self.batch_size, room_for, ROOM)
        return [each for some in together for each in _assessments(some)]


def flags_of(record: Record) -> Assessment:
    """What the record says of itself, without a look at its output."""
    run = _RuleRun(record)
    _apply(_GIVEN, [run])
    return Assessment(run.findings)


def _assessments(records: Sequence[Record]) -> list[Assessment]:
    """Each rule reads every record before the next rule starts, which keeps it in the processor's cache."""
    runs = list(map(_RuleRun, records))
    _apply(_REFUSAL, runs, Check.REFUSAL)
    _step(_RuleRun.measure_refusal, runs, Check.REFUSAL)
    _apply(_GIVEN, runs)
    _apply(_FORMAT, runs, Check.FORMAT)
    _apply(_GROUNDING, [run for run in runs if run.record.context], Check.GROUNDING)
    for run in runs:
        if run.record.conflict_flag and not run.record.context:
            run.notes.append(Message("label.conflict_flag_unused"))
    _apply(_ANSWER, [run for run in runs if run.record.reference], Check.ANSWER)
    _apply(_REASONING, runs)
    _step(_RuleRun.note_what_was_checked, runs)
    _step(_RuleRun.check_instructions, runs, Check.INSTRUCTIONS)
    _step(_RuleRun.check_actions, [run for run in runs if involves_tools(run.record)], Check.ACTIONS)
    for run in runs if _OWN else ():
        run.apply_own_rules()
    return [run.assessment() for run in runs]


def _apply(rules: _NamedRules, runs: Sequence["_RuleRun"], check: Check | None = None) -> None:
    for name, rule in rules:
        for run in runs:
            try:
                for found in rule(run.record):
                    # Placing a finding builds every turn again, which a long episode cannot afford for each.
                    is_placed = found.turn is not None and rules is not _OWN
                    run.findings.append(replace(found, rule=name) if is_placed else placed(found, run.record, name))
            except Exception as error:
                run.note_unfinished(name, check, error)


def _step(step: Callable[["_RuleRun"], None], runs: Sequence["_RuleRun"], check: Check | None = None) -> None:
    """Work between the rules. Like a rule, it leaves a note on the record if it raises."""
    for run in runs:
        try:
            step(run)
        except Exception as error:
            run.note_unfinished(step.__name__, check, error)


class _RuleRun:
    """What the rules have made of one record so far."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self.findings: list[Finding] = []
        self.notes: list[str] = []
        self._checked: tuple[Check, ...] = ()
        self._unfinished: tuple[Check, ...] = ()
        self._degree = Refusal.NONE
        self._matches = False

    def note_unfinished(self, rule: str, check: Check | None, error: Exception) -> None:
        if not isinstance(error, GaveUpError):
            warn_once("label.warning.rule_raised", rule, type(error).__name__)
        if check:
            self.notes.append(Message("label.check_unfinished", check=check, rule=rule, cause=cause_of(error)))
            self._unfinished += (check,)
        else:
            self.notes.append(Message("label.rule_unfinished", rule=rule, cause=cause_of(error)))

    def measure_refusal(self) -> None:
        """While the findings are those of the refusal rules alone."""
        self._degree = refusal.degree(self.record, self.findings)
        if self.findings or refusal.can_read(self.record):
            self._checked += (Check.REFUSAL,)
        else:
            self.notes.append(Message("label.refusal_not_checked"))

    def note_what_was_checked(self) -> None:
        """What the record gives the rules to check against, whatever they then find."""
        record = self.record
        has_format = record.expected_format and record.expected_format.lower() not in FREE_FORMATS
        if has_format or record.expected_schema is not None or record.tool_calls:
            self._checked += (Check.FORMAT,)
        if grounding.can_compare(record):
            self._checked += (Check.GROUNDING,)
        if record.passed is not None or (record.reference and is_comparable(record)):
            self._checked += (Check.ANSWER,)
        self._matches = bool(record.reference) and Check.ANSWER not in self._unfinished and matches_reference(record)

    def check_instructions(self) -> None:
        instructions = InstructionRule(self.record)
        self.notes += instructions.notes
        if self._degree is Refusal.NONE and instructions.applies(self.record, self.findings):
            _apply((("instructions", instructions),), [self], Check.INSTRUCTIONS)
            self._checked += (Check.INSTRUCTIONS,) * instructions.checked

    def check_actions(self) -> None:
        episode = episode_of(self.record)
        if self._degree is not Refusal.NONE and (episode.may_decline or episode.lines is not None):
            # The tools or the expected calls tell whether declining was right, where the system message does not.
            self.findings = [each for each in self.findings if not refusal.is_doubt(each)]
        if self._degree is not Refusal.NONE and episode.may_decline:
            self._degree = Refusal.NONE
            self.findings = [
                replace(each, confidence=EVIDENCE) if each.category is Category.OVER_REFUSAL else each
                for each in self.findings
            ]
        self.notes += episode.notes
        _apply(_EXPECTED, [self], Check.ACTIONS)
        _apply(_ACTIONS, [self])
        more = {
            Check.FORMAT: bool(episode.calls),
            Check.GROUNDING: reply_is_grounded(self.record),
            Check.ACTIONS: episode.lines is not None,
        }
        self._checked = tuple(check for check in Check if check in self._checked or more.get(check))

    def apply_own_rules(self) -> None:
        built_in = len(self.findings)
        _apply(_OWN, [self])
        if self._degree is Refusal.NONE and holds_a_refusal(self.findings[built_in:]):
            self._degree = Refusal.FULL

    def assessment(self) -> Assessment:
        findings, notes = tuple(self.findings), tuple(self.notes)
        return Assessment(findings, self._checked, (), notes, self._unfinished, self._degree, self._matches)
