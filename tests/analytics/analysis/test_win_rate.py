import pytest
from scipy.stats import binomtest

from llm_triage.analytics.analysis.win_rate import win_rate
from llm_triage.core.pair_answer import Winner


@pytest.mark.parametrize(("wins", "ties", "losses"), [(0, 15, 5), (1, 0, 0), (6, 0, 0), (9, 30, 2), (0, 8, 0)])
def test_few_decided_pairs_are_never_surer_than_the_sign_test(wins, ties, losses):
    found = win_rate(list(enumerate([Winner.SECOND] * wins + [Winner.TIE] * ties + [Winner.FIRST] * losses)))
    exact = binomtest(wins, wins + losses).pvalue if wins + losses else 1
    assert found.p_value >= exact - 1e-9
    assert found.win_rate.value == pytest.approx((wins + ties / 2) / (wins + ties + losses))
    assert 0 <= found.win_rate.low <= found.win_rate.high <= 1
    assert (found.win_rate.low <= 0.5 <= found.win_rate.high) == (found.p_value >= 0.05)
