from collections import Counter
from itertools import permutations, product
from math import comb
from operator import add

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

from reporting.rank_simulation import false_positives
from termkernel.experiment.ranking import RESAMPLES, friedman_chi2, rank

SHAPES = st.tuples(st.integers(5, 14), st.integers(3, 8))


def enumerated(scores):
    """Friedman's p, by counting every way in which each corpus can deal its ranks."""
    ranks = stats.rankdata(-np.array(scores), axis=1)
    ways = Counter({(0,) * ranks.shape[1]: 1})  # to each set of rank sums
    for row in ranks.tolist():
        before, ways = ways, Counter()
        for (sums, count), dealt in product(before.items(), permutations(row)):
            ways[tuple(sorted(map(add, sums, dealt)))] += count
    observed = sum(ranks.sum(axis=0) ** 2)
    as_large = sum(count for sums, count in ways.items() if np.dot(sums, sums) >= observed)
    return as_large / ways.total()


@given(arrays(float, SHAPES, elements=st.integers(0, 6), fill=st.nothing()))
def test_friedmans_statistic_is_scipys(scores):
    assume(np.ptp(scores, axis=1).any())
    chi2 = stats.friedmanchisquare(*scores.T).statistic
    assert friedman_chi2(stats.rankdata(-scores, axis=1)) == pytest.approx(chi2, abs=1e-9)


def test_five_corpora_and_three_methods_get_the_exact_p():
    scores = [[3, 2, 1]] * 3 + [[2, 3, 1], [3, 1, 2]]
    tables = np.array(list(product(permutations((1, 2, 3)), repeat=5)))
    as_large = (tables.sum(axis=1) ** 2).sum(axis=1) >= 6**2 + 10**2 + 14**2
    ranking = rank(pd.DataFrame(scores))
    assert ranking.friedman_chi2 == pytest.approx(6.4)
    assert ranking.p_value == as_large.mean() == enumerated(scores) == 306 / 7776
    assert ranking.groups == [[0, 1], [1, 2]]


@pytest.mark.parametrize(
    ("shape", "levels", "is_exact"),
    [((5, 3), 2, True), ((6, 3), 3, True), ((7, 3), 99, False), ((5, 4), 3, False)],
)
def test_p_is_that_of_full_enumeration_also_with_ties(shape, levels, is_exact):
    rng = np.random.default_rng(1)
    for lead in (0, 0, 1):
        scores = rng.integers(0, levels, shape) + lead * np.arange(shape[1])
        ranking, exact = rank(pd.DataFrame(scores)), enumerated(scores)
        error = 0 if is_exact else 4 * np.sqrt(exact * (1 - exact) / RESAMPLES) + 1 / RESAMPLES
        assert ranking.p_value == pytest.approx(exact, abs=error)
        means = stats.rankdata(-scores, axis=1).mean(axis=0)
        assert np.allclose(ranking.ranks.sort_index(), means)
        for a, b in product(range(shape[1]), repeat=2):
            apart = abs(means[a] - means[b]) >= ranking.critical_difference
            joined = any({a, b} <= set(group) for group in ranking.groups)
            assert joined != (apart and ranking.p_value < 0.05)


def test_a_sampled_p_is_never_zero_and_ignores_the_order():
    scores = pd.DataFrame(np.random.default_rng(0).integers(0, 4, (8, 5)))
    assert rank(scores).p_value == rank(scores.iloc[::-1, ::-1]).p_value
    assert rank(scores + 9 * np.arange(5)).p_value == 1 / (RESAMPLES + 1)


@pytest.mark.parametrize("ties", [0, 1, 10])
def test_the_sign_test_leaves_out_ties_and_decides_alone(ties):
    for wins, losses in product(range(6, 13), range(3)):
        ranking = rank(pd.DataFrame([[1, 0]] * wins + [[0, 1]] * losses + [[1, 1]] * ties))
        tail = sum(comb(wins + losses, fewer) for fewer in range(losses + 1))
        assert ranking.p_value == pytest.approx(2 * tail / 2 ** (wins + losses))
        assert ranking.groups == ([[0], [1]] if ranking.p_value < 0.05 else [[0, 1]])
        apart = np.ptp(ranking.ranks) > ranking.critical_difference - 1e-9
        assert apart == (ranking.p_value < 0.05)


@pytest.mark.slow
def test_critical_differences_are_demsars():
    """His table 5a, and his example of 4 classifiers on 14 data sets."""
    noise = pd.DataFrame(np.random.default_rng(0).random((14, 10)))
    for k, q in enumerate([2.343, 2.569, 2.728, 2.850, 2.949, 3.031, 3.102, 3.164], 3):
        found = rank(noise.iloc[:, :k]).critical_difference / np.sqrt(k * (k + 1) / 6 / 14)
        assert found == pytest.approx(q, abs=1e-3)
    assert round(rank(noise.iloc[:, :4]).critical_difference, 2) == 1.25


def test_few_corpora_get_no_test_and_two_methods_the_sign_test():
    def ordered(corpora, methods):
        return rank(pd.DataFrame(np.tile(np.arange(methods), (corpora, 1))))

    assert ordered(4, 3).p_value is ordered(5, 2).p_value is ordered(9, 1).p_value is None
    assert ordered(6, 2).p_value == 2 / 2**6
    assert ordered(5, 3).p_value == pytest.approx(6**-4)
    for methods in (2, 3):
        tied = rank(pd.DataFrame(np.ones((6, methods))))
        assert (tied.p_value, len(tied.groups)) == (1, 1)
        assert tied.critical_difference > 0


@pytest.mark.slow
@pytest.mark.parametrize("design", [(5, 3, None), (5, 3, 3), (8, 2, 3), (5, 4, None), (8, 7, None)])
def test_equal_methods_seldom_differ(design):
    """With 1,000 trials, a rate of 5% has a standard error of 0.7 points."""
    overall, some_pair = false_positives(*design, trials=1000)
    assert some_pair <= overall <= 0.064
