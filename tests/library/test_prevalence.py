"""The formulas of `estimate`, against ppi-python and statsmodels, and in simulation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import binomtest

from termkernel.claims.prevalence import Prevalence, Rectifier, labels_needed

ENDLESS = 10**12


def drawn(rng, rows, prevalence, skill):
    """Labels of two classes, and probabilities that overrate the first."""
    labels = rng.random(rows) < prevalence
    first = expit(skill * (rng.normal(size=rows) + skill * (labels - 0.5)) + 0.5)
    return np.c_[labels, ~labels], np.c_[first, 1 - first]


def estimated(labels, probabilities, labelled):
    rectifier = Rectifier.of(probabilities[:labelled], labels[:labelled], np.arange(labelled))
    return rectifier.prevalence(probabilities[labelled:].mean(axis=0), len(labels) - labelled, True)


def alone(hits, rows):
    labels = (np.arange(rows) < hits)[:, None]
    rectifier = Rectifier.of_labels_alone(labels, np.arange(rows))
    return rectifier.prevalence(np.zeros(1), ENDLESS, False)


def test_the_rectifier_agrees_with_ppi_python():
    import ppi_py

    labels, probabilities = drawn(np.random.default_rng(0), 200_000, 0.3, 1.5)
    given = 1.0 * labels[:2000, 0], probabilities[:2000, 0], probabilities[2000:, 0]
    weight = Rectifier.of(probabilities[:2000], labels[:2000], np.arange(2000)).weight
    share, low, high = np.array(estimated(labels, probabilities, 2000))[:, 0]
    assert 0.5 < weight < 1
    assert share == pytest.approx(ppi_py.ppi_mean_pointestimate(*given, lam=weight)[0])
    # It also chooses λ itself, and has Wald's interval, for an endless population.
    assert [low, high] == pytest.approx(np.ravel(ppi_py.ppi_mean_ci(*given, alpha=0.05)), abs=6e-4)

    by_cross_prediction = ppi_py.crossppi_mean_pointestimate(
        given[0], weight * given[1], weight * given[2][:, None]
    )
    assert share == pytest.approx(by_cross_prediction)


@given(st.integers(1, 300), st.floats(0, 1))
def test_labels_alone_give_wilsons_interval(rows, share):
    hits = round(share * rows)
    wilson = binomtest(hits, rows).proportion_ci(method="wilson")
    assert np.ravel(alone(hits, rows)) == pytest.approx([hits / rows, *wilson], abs=1e-4)


@pytest.mark.parametrize("counts", [(56, 70, 48, 80), (0, 10, 3, 20), (10, 10, 0, 10)])
def test_a_difference_has_newcombes_interval(counts):
    from statsmodels.stats.proportion import confint_proportions_2indep

    found = alone(*counts[:2]).minus(alone(*counts[2:]))
    oracle = confint_proportions_2indep(*counts, method="newcomb")
    assert np.ravel(found[1:]) == pytest.approx(oracle, abs=1e-4)


def test_a_difference_from_an_unknown_share_is_only_bounded():
    found = Prevalence.unknown(1).minus(alone(5, 50))
    assert np.isnan(found.value[0])
    assert np.ravel(found[1:]) == pytest.approx([-0.214, 0.957], abs=1e-3)


@pytest.mark.parametrize("skill", [0, 1, 3])
@pytest.mark.parametrize(("labelled", "new"), [(8, 500), (40, 500), (200, 2000), (200, 20)])
def test_intervals_cover_and_estimates_are_unbiased(skill, labelled, new):
    rng, covered, errors = np.random.default_rng(0), [], []
    for prevalence in np.linspace(0.02, 0.6, 400):
        labels, probabilities = drawn(rng, labelled + new, prevalence, skill)
        share, low, high = np.array(estimated(labels, probabilities, labelled))[:, 0]
        truth = labels[labelled:, 0].mean()
        covered.append(low <= truth <= high)
        errors.append(share - truth)
    assert np.mean(covered) >= 0.92
    assert abs(np.mean(errors)) < 3 * np.std(errors) / np.sqrt(400)


def test_a_good_model_narrows_the_interval():
    rng, widths = np.random.default_rng(0), []
    for _ in range(300):
        _, low, high = estimated(*drawn(rng, 3200, 0.3, 3), 200)
        widths.append((high - low)[0] / (2 * 1.96 * np.sqrt(0.3 * 0.7 / 200)))
    assert np.mean(widths) < 0.6


@pytest.mark.parametrize("more", [3, 2000])
def test_further_labels_without_probabilities_narrow_the_interval(more):
    rng, covered, ratios = np.random.default_rng(0), [], []
    for _ in range(300):
        labels, probabilities = drawn(rng, 10_000, 0.3, 2)
        first = Rectifier.of(probabilities[:200], labels[:200], np.arange(200))
        others = Rectifier.of_labels_alone(labels[200 : 200 + more], np.arange(more))
        means = probabilities[3000:].mean(axis=0)
        parts = first.with_more_labels(others), first, others
        both, *each = (np.array(part.prevalence(means, 7000, True))[:, 0] for part in parts)
        covered.append(both[1] <= labels[3000:, 0].mean() <= both[2])
        ratios.append(np.ptp(both) / min(map(np.ptp, each)))
    assert np.mean(covered) >= 0.92
    assert max(ratios) < 1.01


def test_rows_that_go_together_widen_the_interval():
    labels = np.repeat(np.arange(40) % 4 == 0, 5)[:, None]
    together = Rectifier.of_labels_alone(labels, np.repeat(np.arange(40), 5))
    found = together.prevalence(np.zeros(1), ENDLESS, False)
    # As for 40 rows, less a little for the degrees of freedom.
    assert 1 < np.ptp(found) / np.ptp(alone(10, 40)) < 1.04


def test_the_labels_needed_are_the_textbooks():
    assert labels_needed(0.25, 0.1, ENDLESS) == 97
    assert labels_needed(0.25, 0.05, 1000) == 278
