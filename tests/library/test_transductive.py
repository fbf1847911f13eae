import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.svm import SVC

from oracles import kernels, text_like
from termkernel import TermKernelSVC, TransductiveSVC
from termkernel.svm.transduction import LabelSearch


def test_only_the_unlabelled_points_reveal_the_gap():
    """Two horizontal bands; the two labelled points suggest a slanted boundary."""
    rng = np.random.default_rng(0)
    upper = np.arange(200) % 2 == 0
    unlabelled = np.column_stack(
        [rng.uniform(-1.5, 1.5, 200), np.where(upper, 1, -1) + rng.normal(0, 0.1, 200)]
    )
    X, y = [[-1.4, 1], [1.4, -1]], [True, False]
    assert TermKernelSVC("none").fit(X, y).score(unlabelled, upper) < 0.8
    assert TransductiveSVC().fit(X, y, unlabelled).score(unlabelled, upper) == 1


@pytest.mark.parametrize("fraction", [None, 0.2, [0.1, 0.5, 0.9]])
def test_the_share_of_positive_guesses_is_held(fraction):
    (X, Y), (unlabelled, _) = text_like(0, 20), text_like(1, 100)
    model = TransductiveSVC(positive_fraction=fraction).fit(X, Y, unlabelled)
    expected = Y.mean(axis=0) if fraction is None else np.broadcast_to(fraction, 3)
    assert model.transduction_.mean(axis=0) == pytest.approx(expected)
    assert model.predict(unlabelled).mean(axis=0) == pytest.approx(expected)


def test_no_switch_raises_the_objective(monkeypatch):
    run, gains = LabelSearch.run, []

    def watched(search, *arguments):
        dual, before = search.dual, None
        for switched in run(search, *arguments):
            margins = kernel @ dual.coefficients + dual.intercept()
            slacks = np.maximum(0, 1 - dual.signs * margins)
            objective = dual.coefficients @ kernel @ dual.coefficients / 2 + dual.costs @ slacks
            if switched:
                gains.append(before - objective)
            before = objective
            yield switched

    monkeypatch.setattr(LabelSearch, "run", watched)
    for seed in range(10):
        X, Y = text_like(seed, 130)
        kernel, _ = kernels(X, X, 1, sigma=1)
        TransductiveSVC(sigma=1, tol=1e-6, unlabelled_weight=0.1).fit(X[:10], Y[:10], X[10:])
    assert len(gains) > 50
    assert min(gains) > 0


@settings(max_examples=20)
@given(st.integers(0, 1000))
def test_the_result_is_the_svm_of_the_guessed_labels_but_for_its_intercept(seed):
    X, Y = text_like(seed, 80)
    model = TransductiveSVC(sigma=1, unlabelled_weight=0.05).fit(X[:12], Y[:12, 0], X[12:])
    labels = np.concatenate([Y[:12, 0], model.transduction_[:, 0]])
    svm = SVC(C=10, gamma=0.5, tol=1e-6).fit(X, labels, np.where(np.arange(80) < 12, 1, 0.05))
    assert np.ptp(model.decision_function(X) - svm.decision_function(X)) < 0.005


def test_a_few_unlabelled_documents_are_not_forced_into_the_ratio():
    model = TransductiveSVC().fit([[0], [10]], [0, 1], X_unlabelled=[[0], [1], [2], [1]])
    assert model.predict([[0], [1], [2]]).tolist() == [0, 0, 0]


@pytest.mark.parametrize("unlabelled", [None, np.empty((0, 40))])
def test_without_unlabelled_documents_it_is_the_plain_svm(unlabelled):
    X, Y = text_like(0)
    plain = TermKernelSVC("none").fit(X, Y).decision_function(X)
    assert np.array_equal(TransductiveSVC().fit(X, Y, unlabelled).decision_function(X), plain)


@pytest.mark.parametrize("classes", [[3, 5], [0, 1, 2], ["a", "b"]])
def test_rows_marked_minus_one_are_unlabelled(classes):
    rng = np.random.default_rng(0)
    X, y = rng.random((60, 5)), rng.choice(np.array([-1, *classes], object), 60)
    marked = TransductiveSVC().fit(X, y)
    apart = TransductiveSVC().fit(X[y != -1], y[y != -1].tolist(), X[y == -1])
    assert marked.classes_.tolist() == classes
    assert np.array_equal(marked.decision_function(X), apart.decision_function(X))
    assert np.array_equal(marked.transduction_, apart.transduction_)


def test_minus_one_is_a_class_beside_x_unlabelled():
    model = TransductiveSVC().fit([[0], [1], [5], [6], [10], [11]], [-1, -1, 0, 0, 1, 1], [[2]])
    assert model.predict([[0], [5], [11]]).tolist() == [-1, 0, 1]
