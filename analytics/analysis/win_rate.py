"""How often one version's output is preferred to another's. The prompt is the unit."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from llm_triage.analytics.estimates import Estimate
from llm_triage.analytics.means import paired_test
from llm_triage.core.pair_answer import Winner


class WinRate(NamedTuple):
    """Of B against A. A tie is half a win."""

    prompts: int
    win_rate: Estimate
    p_value: float
    wins: int
    ties: int
    losses: int

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {"win_rate": self.win_rate.to_dict()}


def win_rate(answers: Sequence[tuple[int, Winner]]) -> WinRate | None:
    """Each answer is a prompt and its winner, with B as the second. A prompt's answers are averaged."""
    by_prompt = defaultdict(list)
    for prompt, winner in answers:
        by_prompt[prompt].append(winner.lead)
    leads = [sum(own) / len(own) for own in by_prompt.values()]
    if not leads:
        return None
    lead, p_value = paired_test(np.array(leads, dtype=float), 1)
    rate = Estimate((1 + lead.value) / 2, max((1 + lead.low) / 2, 0), min((1 + lead.high) / 2, 1))
    wins, losses = sum(each > 0 for each in leads), sum(each < 0 for each in leads)
    return WinRate(len(leads), rate, p_value, wins, len(leads) - wins - losses, losses)
