"""The promise: that it holds, and that it is made where it can be."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import beta, binom
from sklearn.metrics.pairwise import rbf_kernel

from termkernel.claims.abstention import (
    Promises,
    chance_of_a_pass,
    fit_accuracy_cut,
    fit_recall_cut,
)
from termkernel.claims.calibrator import CalibrationRows, Calibrator
from termkernel.decision import assign
from termkernel.svm.least_squares import solve_with_leave_one_out


@given(st.floats(0.01, 0.3), st.floats(0.3, 0.8), st.sets(st.integers(1, 10), min_size=1))
def test_the_chance_of_a_pass_is_that_over_all_sequences(level, accuracy, tested):
    trials = np.array(sorted(tested))
    errors = np.array(list(product([0, 1], repeat=10))).cumsum(axis=1)
    chances = (1 - accuracy) ** errors[:, -1] * accuracy ** (10 - errors[:, -1])
    p_values = binom.cdf(errors[:, trials - 1], trials, 1 - accuracy)
    passes = (p_values <= level * (1 + 1e-9)).any(axis=1)
    assert chance_of_a_pass(level, accuracy, trials) == pytest.approx(chances[passes].sum())


def test_a_promise_takes_45_right_answers_and_never_parts_equals():
    def rule(rows, right):
        return fit_accuracy_cut(0.95, np.full(rows, 0.9), np.arange(rows) < right)

    assert 0.95**45 < 0.1 < 0.95**44
    assert (rule(44, 44).threshold, rule(45, 45).threshold) == (None, 0.9)
    assert binom.cdf(20, 100, 1 - 0.73) < 0.1 < binom.cdf(20, 100, 1 - 0.74)
    assert rule(100, 80)[1:] == (None, 0.73)


def test_rows_that_go_together_promise_less():
    confidence, is_right = np.linspace(1, 0.9, 100), np.ones(100, bool)
    assert fit_accuracy_cut(0.95, confidence, is_right).threshold == 0.9
    assert fit_accuracy_cut(0.95, confidence, is_right, 0.4).threshold is None


def test_early_mistakes_do_not_end_the_search():
    confidence, is_right = np.linspace(1, 0.5, 1000), np.ones(1000, bool)
    is_right[[2, 5, 30, 31, 90, 100]] = False
    is_right[700::2] = False
    answered = confidence >= fit_accuracy_cut(0.95, confidence, is_right).threshold
    assert 700 < answered.sum() < 750


@pytest.mark.parametrize("seed", range(5))
def test_what_is_called_attainable_can_be_promised(seed):
    rng = np.random.default_rng(seed)
    confidence = rng.uniform(0.5, 1, 40 * (seed + 1))
    is_right = rng.random(len(confidence)) < confidence
    attainable = fit_accuracy_cut(0.99, confidence, is_right).attainable
    assert fit_accuracy_cut(attainable, confidence, is_right).threshold
    assert not fit_accuracy_cut(attainable + 0.01, confidence, is_right).threshold


# The chance of being right, by a confidence that is uniform from 0 to 1.
SHAPES = {
    "good": lambda c: 1 - 0.2 * (1 - c) ** 1.5,
    "all just short": lambda c: 0.949 + 0 * c,
    "wrong when surest": lambda c: np.where(c > 0.97, 0.6, 0.96),
    "weak": lambda c: 0.5 + 0.45 * c,
}


@pytest.mark.slow
@pytest.mark.parametrize("rows", [60, 1000])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_promise_is_broken_one_time_in_ten_at_most(shape, rows):
    rng, chance = np.random.default_rng(0), SHAPES[shape]
    cuts = [
        fit_accuracy_cut(0.95, confidence, rng.random(rows) < chance(confidence)).threshold
        for confidence in rng.random((300, rows))
    ]
    accuracies = np.array([chance(np.linspace(cut, 1, 999)).mean() for cut in cuts if cut])
    assert (accuracies < 0.95).sum() <= 0.13 * len(cuts)
    if (shape, rows) == ("good", 1000):
        assert len(accuracies) >= 0.95 * len(cuts)


@pytest.mark.slow
def test_a_promise_holds_although_left_out_rows_train_each_other():
    rng, broken = np.random.default_rng(0), []
    for _ in range(300):
        points = rng.random((3300, 2))
        labels = (np.sin(9 * points).prod(axis=1) > 0) ^ (rng.random(3300) < 0.05)
        kernels = rbf_kernel(points, points[:300], 100)
        signs = 2.0 * labels[:, None] - 1
        solved = solve_with_leave_one_out(kernels[:300].copy(), signs[:300], np.full(300, 0.05))
        own, new = solved.leave_one_out[:, 0], (kernels[300:] @ solved.dual)[:, 0]
        cut = fit_accuracy_cut(0.92, np.abs(own), (own > 0) == labels[:300]).threshold
        answers = ((new > 0) == labels[300:])[np.abs(new) >= (cut or np.inf)]
        broken.append(len(answers) and answers.mean() < 0.92)
    assert np.mean(broken) <= 0.12


@pytest.mark.parametrize(
    ("recall", "rows"), [(0.98, 113), (0.98, 114), (0.9, 22), (0.9, 500), (0.6, 37), (0.5, 0)]
)
def test_a_recalls_cut_is_the_highest_order_statistic_that_is_safe(recall, rows):
    """The share of a class below the kth lowest of its n scores has the law Beta(k, n + 1 - k)."""
    ranks = np.arange(1, rows + 1)
    safe = ranks[beta.sf(1 - recall, ranks, rows + 1 - ranks) <= 0.1]
    cut = fit_recall_cut(recall, np.random.default_rng(0).permutation(ranks), 0.5)
    assert cut.threshold == max(safe, default=None)
    assert (cut.threshold is None) == (rows < cut.needed)


def test_rows_that_go_together_take_more_for_a_recall():
    def cut(rows):
        return fit_recall_cut(0.9, np.linspace(0.1, 1, rows), 0.5, effective_fraction=0.4)

    assert (cut(54).threshold, cut(54).needed, cut(55).threshold) == (None, 55, 0.1)


def promising(promises, margins, truth, single_label=True):
    """A calibrator of rows that are all random, familiar and apart."""
    rows = len(truth)
    found = CalibrationRows(margins, truth, np.ones(rows), np.ones(rows, bool), np.arange(rows))
    calibrator = Calibrator.fit(found, list("abc"), single_label, terms=[])
    return calibrator.promising(promises, found, np.zeros(rows, bool))


def are_answered(calibrator, decisions, margins):
    rows = len(margins)
    return calibrator.confidence(
        decisions, margins, np.ones(rows), np.zeros(rows, bool)
    ).is_answered


def test_a_main_model_cannot_miss_what_the_tested_one_would_find():
    truth = np.eye(3, dtype=bool)[np.arange(90) % 3]
    calibrator = promising(Promises(recall={"a": 0.9}), 2.0 * truth - 1, truth)
    of_a, of_b = np.array([[1.0, -1, -1]]), np.array([[-1.0, 1, -1]])
    assert are_answered(calibrator, of_b, of_b).all()
    assert not are_answered(calibrator, of_b, of_a).any()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rows", "noise", "single_label", "accuracy"),
    [(75, 0.5, True, None), (75, 0.2, False, None), (300, 0.05, True, 0.85)],
    ids=["useless", "several labels", "with an accuracy"],
)
def test_a_recall_holds_although_left_out_rows_train_each_other(
    rows, noise, single_label, accuracy
):
    rng, kept, accurate = np.random.default_rng(0), [], []
    for _ in range(200):
        points = rng.random((rows + 3000, 2))
        strengths = np.sin(6 * points @ [[1, 0, 1], [0, 1, -1]])
        is_noise = rng.random(len(points)) < 2 * noise
        truth = assign(
            np.where(is_noise[:, None], rng.normal(size=(len(points), 3)), strengths), single_label
        )
        kernels = rbf_kernel(points, points[:rows], 60)
        signs = 2.0 * truth[:rows] - 1
        solved = solve_with_leave_one_out(kernels[:rows].copy(), signs, np.full(rows, 0.3))
        promises = Promises(accuracy, {"a": 0.9})
        calibrator = promising(promises, solved.leave_one_out, truth[:rows], single_label)
        if not calibrator.abstention.is_supported:
            continue
        margins, truth = kernels[rows:] @ solved.dual, truth[rows:]
        predicted, answered = (
            assign(margins, single_label),
            are_answered(calibrator, margins, margins),
        )
        kept.append((predicted[:, 0] | ~answered)[truth[:, 0]].mean() >= 0.9)
        accurate.append((predicted == truth).all(axis=1)[answered].mean() >= (accuracy or 0))
    assert len(kept) >= 100
    assert min(np.mean(kept), np.mean(accurate)) >= 0.87
