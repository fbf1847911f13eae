import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

from termkernel.evaluation.ranking import rank

SHAPES = st.tuples(st.integers(5, 14), st.integers(3, 8))


@given(arrays(float, SHAPES, elements=st.integers(0, 6), fill=st.nothing()))
def test_ranks_and_friedmans_statistic_are_scipys(scores):
    assume(np.ptp(scores, axis=1).any())
    ranking, (n, k) = rank(pd.DataFrame(scores)), scores.shape
    assert np.allclose(ranking.ranks.sort_index(), stats.rankdata(-scores, axis=1).mean(axis=0))
    chi2 = stats.friedmanchisquare(*scores.T).statistic
    assert ranking.friedman_chi2 == pytest.approx(chi2, abs=1e-9)
    f = (n - 1) * chi2 / max(n * (k - 1) - chi2, 1e-9)
    assert ranking.p_value == pytest.approx(stats.f.sf(f, k - 1, (k - 1) * (n - 1)), abs=1e-3)
    for a, b in ((a, b) for a in range(k) for b in range(k)):
        apart = abs(ranking.ranks[a] - ranking.ranks[b]) >= ranking.critical_difference
        joined = any({a, b} <= set(group) for group in ranking.groups)
        assert joined != (apart and ranking.p_value < 0.05)


def test_critical_differences_are_demsars():
    """His table 5a, and his example of 4 classifiers on 14 data sets."""
    noise = pd.DataFrame(np.random.default_rng(0).random((14, 10)))
    for k, q in enumerate([1.960, 2.343, 2.569, 2.728, 2.850, 2.949, 3.031, 3.102, 3.164], 2):
        found = rank(noise.iloc[:, :k]).critical_difference / np.sqrt(k * (k + 1) / 6 / 14)
        assert found == pytest.approx(q, abs=1e-3)
    assert round(rank(noise.iloc[:, :4]).critical_difference, 2) == 1.25


def test_few_corpora_get_no_test_and_two_methods_the_sign_test():
    def ordered(corpora, methods):
        return rank(pd.DataFrame(np.tile(np.arange(methods), (corpora, 1))))

    assert ordered(4, 3).p_value is ordered(5, 2).p_value is ordered(9, 1).p_value is None
    assert ordered(6, 2).p_value == 2 / 2**6
    assert ordered(5, 3).p_value == pytest.approx(6**-4)
    assert rank(pd.DataFrame(np.ones((6, 3)))).p_value == 1


@pytest.mark.parametrize("shape", [(5, 3), (8, 2), (8, 7)])
def test_equal_methods_seldom_differ(shape):
    rng = np.random.default_rng(0)
    assert (
        np.mean([len(rank(pd.DataFrame(rng.random(shape))).groups) > 1 for _ in range(200)]) < 0.08
    )
