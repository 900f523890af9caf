"""Figures of docs/accuracy.md: how much of a mode five examples find, by reading a sixth of the records."""

from random import Random
from statistics import fmean

from llm_triage.classifier.modes.ranking import Ranker
from llm_triage.classifier.modes.traits import RuledRecord, traits
from llm_triage.core.coerce import record_from_dict
from support.accuracy import without_gold

EXAMPLES = 5


def broke(kind):
    return lambda row: any(each.startswith(kind) for each in row["gold"]["broken"])


MODES = {
    "partial refusal": ("refusal", lambda row: row["gold"]["refusal"] == "partial"),
    "forbidden comma": ("instructions", broke("punctuation:no_comma")),
    "wrong length": ("instructions", broke("length")),
    "wrong script, in Japanese": ("instructions_ja", broke("letters")),
    "lowest score, in Japanese": ("open_ja", lambda row: row["score"] == 1),
    "unsupported claim, in Japanese": ("grounding_ja", lambda row: bool(row["gold"]["spans"])),
}


def ranker_of(rows):
    return Ranker([traits([RuledRecord(record_from_dict(without_gold(row)), None) for row in rows])])


def shares_found(ranker, truth, seeds, at_a_time=None):
    """For each seed, the share of the mode's other records that were read. Answers are fed back after each batch."""
    having, budget = [place for place, has in enumerate(truth) if has], len(truth) // 6
    for seed in range(seeds):
        read = Random(seed).sample(having, EXAMPLES)
        while left := EXAMPLES + budget - len(read):
            scores = ranker.scores([at for at in read if truth[at]], [at for at in read if not truth[at]], None)
            scores[read] = float("-inf")
            read += (-scores).argsort(kind="stable")[: min(left, at_a_time or left)].tolist()
        yield fmean(place in read for place in having if place not in read[:EXAMPLES])
