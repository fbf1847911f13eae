"""Probabilities, promises, intervals and shares, against formulas and in simulation."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, softmax
from scipy.stats import binomtest, t
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import accuracy_score, f1_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import cross_val_predict, cross_val_score

from project import CHECKOUT
from termkernel import TermKernelClassifier, TermKernelError
from termkernel.claims.calibration import calibrate
from termkernel.claims.intervals import effective_fraction, overlap_factor, proportion
from termkernel.claims.scorecard import Scorecard
from termkernel.decision import CERTAIN
from termkernel.svm.least_squares import solve_with_leave_one_out

TICKETS = pd.read_csv(CHECKOUT / "examples" / "tickets.csv")
TEXTS, QUEUES = TICKETS.body.to_numpy(object), TICKETS.queue.to_numpy(object)


def drawn(rng, chances):
    """One class per row, by its chances."""
    picks = (rng.random((len(chances), 1)) > chances.cumsum(axis=1)).sum(axis=1)
    return np.eye(chances.shape[1], dtype=bool)[picks]


def posts(count, seed):
    """Two classes that a few common words tell apart, among words that never come again."""
    rng = np.random.default_rng(seed)
    labels = rng.random(count) < 0.3
    common = [rng.choice(12, 3, p=softmax(np.linspace(-1, 1, 12) * (2 * y - 1))) for y in labels]
    rare = rng.choice(list("abcdefghijklmnopqrstuvwxyz"), (count, 3, 6))
    words = ([*(f"w{n}" for n in c), *map("".join, r)] for c, r in zip(common, rare, strict=True))
    return list(map(" ".join, words)), labels


@given(st.integers(0, 999), st.integers(2, 12))
def test_other_vectors_are_decided_as_by_refitting_without_a_row(seed, size):
    rng = np.random.default_rng(seed)
    points, others, targets = rng.random((size, 3)), rng.random((4, 3)), rng.random((size, 2))
    gram, kernels, places = rbf_kernel(points), rbf_kernel(others, points), rng.choice(size, 4)
    solution = solve_with_leave_one_out(gram.copy(), targets, np.full(size, 0.05))
    found = kernels @ solution.dual - solution.influence(places, kernels)
    for row, place in enumerate(places):
        rest = np.arange(size) != place
        oracle = KernelRidge(0.05, kernel="precomputed").fit(gram[rest][:, rest], targets[rest])
        assert found[row] == pytest.approx(oracle.predict(kernels[[row]][:, rest])[0])


@pytest.mark.parametrize("scale", [0.1, 1, 20])
def test_calibration_finds_the_true_probabilities_on_any_scale(scale):
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 2, (4000, 4))
    margins, true = scale * logits / 3, softmax(logits, axis=1)
    found = calibrate(margins, drawn(rng, true), True).probabilities(margins, margins, True)
    assert np.abs(found - true).mean() < 0.015
    true = expit(logits + np.array([0, -1, -2, 1]))
    found = calibrate(margins, rng.random(true.shape) < true, False)
    assert np.abs(found.probabilities(margins, margins, False) - true).mean() < 0.02


@given(st.integers(0, 999), st.integers(0, 9), st.integers(2, 5))
def test_probabilities_sum_to_one_and_agree_with_the_prediction(seed, rows, classes):
    rng = np.random.default_rng(seed)
    held_out = np.where(rng.random((rows, classes)) < 0.1, -CERTAIN, rng.normal(size=classes))
    calibration = calibrate(held_out, np.eye(classes)[rng.integers(classes, size=rows)], True)
    margins, decisions = rng.normal(size=(2, 20, classes))
    found = calibration.probabilities(margins, decisions, True)
    assert found.sum(axis=1) == pytest.approx(1)
    assert np.array_equal(found.argmax(axis=1), decisions.argmax(axis=1))
    assert 0 < found.min() <= found.max() < 1


@given(st.integers(1, 200), st.floats(0, 1))
def test_a_proportion_has_the_exact_interval(trials, share):
    hits = round(share * trials)
    found = proportion(np.arange(trials) < hits, trials)
    assert found[1:3] == pytest.approx(tuple(binomtest(hits, trials).proportion_ci()), abs=1e-6)


def test_a_scorecard_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    decisions = rng.normal(size=(300, 3))
    truth, chances = drawn(rng, softmax(2 * decisions, axis=1)), rng.uniform(0.3, 1, 300)
    card = Scorecard(decisions, truth, "abc", True, np.arange(300))
    actual, called = truth.argmax(axis=1), decisions.argmax(axis=1)
    figures, right = card.figures(chances > 0.5), actual == called
    assert figures["accuracy"]["value"] == accuracy_score(actual, called)
    assert figures["macro_f1"]["value"] == pytest.approx(f1_score(actual, called, average="macro"))
    assert figures["answered_accuracy"]["value"] == right[chances > 0.5].mean()
    f = sorted(f1_score(actual, called, average=None))
    assert [each["f1"] for each in card.classes()] == pytest.approx(f)
    gaps = pd.Series(chances - right).groupby(pd.cut(chances, np.linspace(0, 1, 11)), observed=True)
    assert card.reliability(chances)["error"] == pytest.approx(gaps.sum().abs().sum() / 300)


@pytest.mark.parametrize("classes", [3, 40])
def test_expected_scores_cover_those_on_new_rows(classes):
    rng, covered = np.random.default_rng(0), []
    for _ in range(60):
        labels = np.eye(classes, dtype=bool)[rng.integers(classes, size=1700)]
        points = labels @ rng.normal(size=(classes, 8)) + rng.normal(0, 0.8, (1700, 8))
        kernels = rbf_kernel(points, points[:200], 0.08) + 1
        solution = solve_with_leave_one_out(
            kernels[:200].copy(), 1.0 * labels[:200], np.full(200, 0.3)
        )
        rows, rest = np.arange(1500), (range(classes), True)
        overlap = overlap_factor(tested=200, trained=199)
        ours = Scorecard(solution.leave_one_out, labels[:200], *rest, rows[:200], overlap).figures()
        true = Scorecard(kernels[200:] @ solution.dual, labels[200:], *rest, rows).figures()
        covered.append([ours[k]["low"] <= true[k]["value"] <= ours[k]["high"] for k in ours])
        assert ours["accuracy"]["high"] - ours["accuracy"]["low"] < 0.21
    assert np.mean(covered, axis=0).min() >= 0.9


def test_a_rare_class_without_a_mistake_still_leaves_doubt():
    truth = np.eye(2, dtype=bool)[1 * (np.arange(200) < 2)]
    card = Scorecard(1.0 * truth, truth, "ab", True, np.arange(200), overlap=2)
    jaccard = binomtest(2, 2).proportion_ci().low
    macro_f = (1 + 2 * jaccard / (1 + jaccard)) / 2
    assert card.figures()["macro_f1"]["low"] == pytest.approx(macro_f, abs=1e-3)
    assert card.never_answered(~truth[:, 1]) == ["b"]


def test_rows_that_go_together_are_worth_fewer_trials():
    marks, groups = np.repeat(np.arange(40) % 4 > 0, 5), np.repeat(np.arange(40), 5)
    assert effective_fraction(marks, groups) == pytest.approx(
        (t.ppf(0.975, 199) / t.ppf(0.975, 39)) ** 2 / 5
    )
    assert effective_fraction(np.random.default_rng(0).permutation(marks), groups) > 0.7
    assert effective_fraction(marks, np.arange(200)) == 1


def test_groups_of_unequal_size_are_worth_less_than_their_number():
    sizes = np.tile([1, 1, 7, 7], 500)
    groups = np.repeat(np.arange(2000), sizes)
    kish = sizes.sum() / (sizes**2).sum()
    assert effective_fraction(groups % 2, groups) == pytest.approx(kish, rel=0.01)


def test_a_repeated_text_with_mixed_labels_is_not_answered():
    mixed, agreed = "my parcel is lost again", "my invoice is wrong again"
    labels = [*QUEUES, *["delivery"] * 20, *["billing"] * 30]
    model = TermKernelClassifier(accuracy=0.75).fit([*TEXTS, *[mixed] * 30, *[agreed] * 20], labels)
    assert model.answer([mixed, agreed] * 30)[:2].tolist() == [None, "billing"]


@pytest.mark.parametrize(
    ("method", "unlabelled", "at_once"),
    [("AUTO", 0, 999), ("AUTO", 600, 999), ("AUTO", 0, 250), ("HYBRID", 0, 0), ("CNB", 0, 0)],
)
def test_a_model_is_not_too_sure_of_new_texts_or_of_its_own_guesses(method, unlabelled, at_once):
    config = {"definitions": {"AUTO": {"params": {"many_examples": at_once}}}} if at_once else None
    (texts, labels), (new, truth) = posts(500, 0), posts(600, 1)
    model = TermKernelClassifier(method, config, calibrate=True).fit(
        texts, labels, unlabelled=new[:unlabelled]
    )
    found, accuracy = model.predict_proba(new), model.score(new, truth)
    assert found.max(axis=1).mean() == pytest.approx(accuracy, abs=0.05)
    assert model.expected_["accuracy"]["low"] < accuracy < model.expected_["accuracy"]["high"]
    assert np.array(model.classes_)[found.argmax(axis=1)].tolist() == [*model.predict(new)]


@pytest.mark.parametrize("method", ["AUTO", "EW"])
def test_copies_prove_nothing_and_shuffled_labels_promise_nothing(method):
    texts, labels = [*TEXTS, *map(str.upper, TEXTS)], np.random.default_rng(0).permutation(QUEUES)
    with pytest.warns(UserWarning, match="cannot even promise 50%"):
        model = TermKernelClassifier(method, accuracy=0.6).fit(texts, np.tile(labels, 2))
    assert (model.expected_["rows"], set(model.answer(TEXTS))) == (120, {None})
    assert model.expected_["accuracy"]["value"] < 0.4


def test_a_failed_promise_of_a_half_is_named_once():
    labels = np.random.default_rng(0).permutation(QUEUES)
    with pytest.warns(UserWarning, match=r"promise of 50% accuracy\. Label more\."):
        TermKernelClassifier(accuracy=0.5).fit(TEXTS, labels)


@pytest.mark.parametrize("method", ["AUTO", "LINEAR"])
def test_of_many_rows_a_part_is_held_out(method, monkeypatch):
    monkeypatch.setattr("termkernel.model.folds.MOST_CALIBRATION_ROWS", 50)
    expected = TermKernelClassifier(method, calibrate=True).fit(TEXTS, QUEUES).expected_
    assert (expected["rows"], len(expected["classes"])) == (50, 4)
    assert expected["accuracy"]["value"] > 0.6


def test_answers_and_probabilities_survive_saving(tmp_path):
    model = TermKernelClassifier(accuracy=0.85).fit(
        TEXTS[:100], QUEUES[:100], unlabelled=TEXTS[100:]
    )
    model.save(tmp_path / "m")
    loaded, new = TermKernelClassifier.load(tmp_path / "m"), ["My parcel is lost", "Qwrtz xkcd", ""]
    assert loaded.answer(new).tolist() == ["delivery", None, None]
    assert None not in loaded.predict(new)
    assert (loaded.accuracy, loaded.expected_) == (0.85, model.expected_)
    assert np.array_equal(loaded.predict_proba(TEXTS), model.predict_proba(TEXTS))
    with pytest.warns(UserWarning, match="look unlike the training texts"):
        loaded.answer([f"Das Paket Nummer {n} kommt nicht" for n in range(30)])


def test_probabilities_compose_and_are_absent_where_nobody_asked():
    found = cross_val_predict(TermKernelClassifier(), TEXTS, QUEUES, cv=2, method="predict_proba")
    assert (np.unique(QUEUES)[found.argmax(axis=1)] == QUEUES).mean() > 0.6
    losses = cross_val_score(
        TermKernelClassifier(), TEXTS, QUEUES == "billing", scoring="neg_log_loss"
    )
    assert losses.mean() > -0.4
    plain = TermKernelClassifier("EW")
    assert not hasattr(plain, "predict_proba")
    with pytest.raises(AttributeError) as absent:
        plain.fit(TEXTS, QUEUES).predict_proba(TEXTS)
    assert "calibrate=True" in str(absent.value.__cause__)
    with pytest.raises(TermKernelError, match="promises nothing"):
        plain.answer(TEXTS)


@pytest.mark.parametrize("accuracy", [95, 1.0, 0.0, float("nan"), "0.9"])
def test_an_accuracy_is_a_share(accuracy):
    with pytest.raises(TermKernelError, match=r"such as 0\.95"):
        TermKernelClassifier(accuracy=accuracy).fit(TEXTS, QUEUES)


def test_weak_tags_are_not_taught_back_to_the_model():
    (texts, _), (new, _) = posts(150, 0), posts(300, 1)
    tags = np.random.default_rng(0).random((150, 5)) < 0.1
    model = TermKernelClassifier().fit(texts, tags, unlabelled=new)
    assert model.predict(new).mean() < 1.2 * (model.held_out_decisions() > 0).mean()
