"""What the ranking and the learned detector see of a record: one row of hashed traits, each 0 or 1.

Neither sees the version, the temperature or a review.
"""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from math import log2
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import FeatureHasher

from llm_triage.classifier.learned.features import phrase_set
from llm_triage.classifier.modes.matching import reply_text
from llm_triage.classifier.rules import given
from llm_triage.classifier.rules_labeller import RulesLabeller
from llm_triage.core.assessment import Assessment
from llm_triage.core.metadata import grader_reason
from llm_triage.core.record import Record

Matrix = Any  # A SciPy CSR matrix.
WIDTH = 2**18  # Columns for each part. Stored detectors name columns, so a change here needs a migration.
CHARACTERS = 6000


class TraitGroup(IntEnum):
    """In the order of their columns."""

    REPLY = 0
    FINDINGS = 1
    PROMPT = 2
    SHAPE = 3
    GRADER = 4


class RuledRecord(NamedTuple):
    record: Record
    by_rules: Assessment | None  # None has the rules run now. Other labellers may have seen one version only.


def traits(batch: Sequence[RuledRecord], characters: int = CHARACTERS) -> Matrix:
    """Of a longer reply, only `characters` from its start and its end are read."""
    hasher = FeatureHasher(WIDTH, input_type="string", alternate_sign=False, dtype=np.float32)
    groups = zip(*(_groups(*each, characters) for each in batch), strict=True)
    return sparse.hstack([hasher.transform(group) for group in groups], format="csr").sign()


def _groups(record: Record, by_rules: Assessment | None, characters: int) -> tuple[Iterable[str], ...]:
    reply, reason = reply_text(record), grader_reason(record.metadata)
    length = log2(len(reply) + 1)
    return (
        phrase_set(_ends(reply, characters)),
        _findings(by_rules or RulesLabeller().assess([record], ())[0]),
        phrase_set(_ends(record.prompt or "", characters // 4)),
        {f"{length:.0f}", f"over {int(length)}", *(call.name for turn in record.history for call in turn.tool_calls)},
        phrase_set(_ends(reason, characters // 4)) if reason else (),
    )


def _findings(said: Assessment) -> set[str]:
    found = {f"refusal {said.refusal}"}
    for finding in said.findings:
        if finding.rule not in given.NAMES:
            found |= {finding.category, f"{finding.rule} {finding.kind}", getattr(finding.reason, "id", finding.rule)}
    return found


def _ends(text: str, characters: int) -> str:
    end = characters // 4
    return text if len(text) <= characters else f"{text[: characters - end]}\n{text[-end:]}"
