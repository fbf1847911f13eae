"""The test of a random sample, and the shares under label shift, in simulation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from messages import says
from termkernel.claims.prevalence import NoLabelShiftError, adjusted_count
from termkernel.claims.sampling import Moments, compare, signs_of


def drawn(rng, rows, mix, skill, familiarity=0.8):
    """The labels, and the signs by a model that overrates the first class."""
    truth = rng.multinomial(1, mix, rows).astype(bool)
    logits = skill * (skill * truth + rng.normal(size=truth.shape)) + np.eye(len(mix))[0]
    return truth, signs_of(softmax(logits, axis=1), rng.normal(familiarity, 0.1, rows), True)


def shifted(truth, signs, others):
    return adjusted_count(signs, truth, np.arange(len(truth)), Moments.of(others), True)


@given(st.integers(0, 30), st.integers(0, 1000))
def test_moments_of_parts_join_to_those_of_the_whole(cut, seed):
    signs = np.random.default_rng(seed).normal(size=(30, 4))
    joined = Moments.of(signs[:cut]).joined(Moments.of(signs[cut:]))
    assert np.r_[joined] == pytest.approx(np.r_[30, signs.mean(axis=0), signs.var(axis=0)])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rows", "classes", "skill"), [(15, 2, 0.5), (60, 3, 1), (500, 3, 3), (500, 60, 4)]
)
def test_a_random_sample_raises_few_alarms(rows, classes, skill):
    rng, alarms = np.random.default_rng(0), []
    for _ in range(300):
        _, signs = drawn(rng, rows + 1000, np.full(classes, 1 / classes), skill)
        gaps = compare(signs[:rows], np.arange(rows), Moments.of(signs[rows:]))
        alarms.append(gaps.is_significant.any())
    assert np.mean(alarms) < 0.05


def test_another_mix_and_other_words_are_told_apart():
    rng = np.random.default_rng(0)
    _, signs = drawn(rng, 200, [0.5, 0.5], 2)

    def gaps(*how):
        return compare(signs, np.arange(200), Moments.of(drawn(rng, 1000, *how)[1]))

    assert gaps([0.2, 0.8], 2).is_plain[:3].tolist() == [True, True, False]
    (gap,) = gaps([0.5, 0.5], 2, 0.6).in_texts
    assert says(gap, "more", "words", "new")


def test_with_two_classes_it_is_the_textbooks_adjusted_count():
    rng = np.random.default_rng(0)
    truth, signs = drawn(rng, 300, [0.5, 0.5], 1.5)
    _, others = drawn(rng, 1000, [0.25, 0.75], 1.5)
    true_rate, false_rate = (signs[column, 0].mean() for column in truth.T)
    share = (others[:, 0].mean() - false_rate) / (true_rate - false_rate)
    assert shifted(truth, signs, others).value == pytest.approx([share, 1 - share])


@pytest.mark.parametrize("skill", [0.3, 1, 3])
@pytest.mark.parametrize(("labelled", "new"), [(20, 500), (150, 1000), (600, 60)])
def test_the_intervals_cover_for_weak_models_and_few_rows_too(skill, labelled, new):
    rng, covered, widths = np.random.default_rng(0), [], []
    for _ in range(150):
        truth, others = drawn(rng, new, rng.dirichlet(np.ones(3)), skill)
        try:
            _, low, high = shifted(*drawn(rng, labelled, np.full(3, 1 / 3), skill), others)
        except NoLabelShiftError:
            continue
        covered.append((low <= truth.mean(axis=0)) & (truth.mean(axis=0) <= high))
        widths.append(high - low)
    assert len(covered) > 120
    assert np.mean(covered) >= 0.93
    assert skill < 3 or labelled < 100 or np.mean(widths) < 0.15


def test_with_several_labels_each_share_is_found():
    rng = np.random.default_rng(0)

    def tagged(rows, shares):
        truth = rng.random((rows, 2)) < shares
        probabilities = 0.1 + truth @ [[0.6, 0.1], [0, 0.5]] + rng.uniform(0, 0.2, truth.shape)
        return truth, np.c_[probabilities, rng.random((rows, 2))]

    truth, signs = tagged(400, [0.3, 0.3])
    wanted, others = tagged(2000, [0.7, 0.05])
    found = adjusted_count(signs, truth, np.arange(400), Moments.of(others), False)
    assert found.value == pytest.approx(wanted.mean(axis=0), abs=0.02)


@pytest.mark.parametrize(
    ("mix", "familiarity", "cause"),
    [([0.5, 0.5], 0.5, "more .*words.* new"), ([1, 0], 0.8, "too few random labelled")],
)
def test_where_label_shift_cannot_hold_there_is_no_share(mix, familiarity, cause):
    rng = np.random.default_rng(0)
    with pytest.raises(NoLabelShiftError, match=cause):
        shifted(*drawn(rng, 200, mix, 2), drawn(rng, 500, [0.2, 0.8], 2, familiarity)[1])
