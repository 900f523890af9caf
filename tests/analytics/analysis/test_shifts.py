import numpy as np
import pytest

from llm_triage.analytics.analysis.shifts import lasting_shift
from llm_triage.analytics.estimates import proportion


def nights(chances, prompts, seed):
    return [proportion(int(failed), prompts) for failed in np.random.default_rng(seed).binomial(prompts, chances)]


@pytest.mark.parametrize(("versions", "prompts", "chance"), [(9, 20, 0.3), (200, 20, 0.1), (50, 500, 0.02)])
def test_a_steady_rate_has_no_shift(versions, prompts, chance):
    assert [seed for seed in range(100) if lasting_shift(nights([chance] * versions, prompts, seed))] == []


def test_one_bad_night_is_no_shift():
    assert lasting_shift(nights([0.1] * 30 + [0.9], 200, 0)) is None
    assert lasting_shift(nights([0.1] * 15 + [0.9] + [0.1] * 15, 200, 0)) is None


def test_a_jump_is_found_where_it_is():
    found = [lasting_shift(nights([0.1] * 170 + [0.6] * 30, 20, seed)) for seed in range(20)]
    assert all(abs(each.place - 170) <= 1 and each.before < 0.15 and each.after > 0.5 for each in found)
