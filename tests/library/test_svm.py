import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from oracles import kernels, libsvm_decisions, text_like, unit
from termkernel import TermKernelSVC
from termkernel.svm import machine
from termkernel.weighting import registry


@pytest.mark.parametrize("weighting", registry.names())
def test_decisions_match_libsvm_on_the_literal_kernel(weighting):
    (X, Y), (X_test, _) = text_like(0), text_like(1)
    model = TermKernelSVC(weighting).fit(sparse.csr_array(X), Y)
    normalize = weighting in ("rf", "ig", "odds_ratio", "bns", "nb", "igm")
    for m, y, ours in zip(model.weights_, Y.T, model.decision_function(X_test).T, strict=True):
        expected = libsvm_decisions(*kernels(X, X_test, m, normalize=normalize), y)
        assert ours == pytest.approx(expected, abs=0.005)


@settings(max_examples=300)
@given(
    seed=st.integers(0, 10_000),
    documents=st.integers(4, 70),
    C=st.sampled_from([0.001, 0.03, 1, 10, 300, 1000]),
    scale=st.sampled_from([1e-30, 1e-6, 1, 1e6, 1e30]),
    spread=st.sampled_from([0, 1, 4]),
    oddities=st.sets(st.sampled_from(["opposite duplicates", "empty", "one positive"])),
)
def test_odd_problems_match_libsvm(seed, documents, C, scale, spread, oddities):
    (X, Y), (X_test, _) = text_like(seed, documents), text_like(seed + 1, 10)
    y = Y[:, 0]
    if "one positive" in oddities:
        y[1:] = False
    if "opposite duplicates" in oddities:
        X[1] = X[0]
    if "empty" in oddities:
        X[-2:] = X_test[0] = 0
    m = scale * 10 ** np.random.default_rng(seed).uniform(0, spread, X.shape[1])
    ours = TermKernelSVC(m, C).fit(sparse.csr_array(X), y).decision_function(X_test)
    assert ours == pytest.approx(libsvm_decisions(*kernels(X, X_test, m), y, C), abs=0.005)


def test_a_huge_cost_keeps_the_optimality_conditions_in_double_precision():
    X, Y = text_like(2)
    model = TermKernelSVC("none", C=1e9, sigma=100, tol=1e-4).fit(X, Y[:, 0])
    margins = model.decision_function(X) * np.where(Y[:, 0], 1, -1)
    assert margins.min() == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(("sigma", "factor"), [(0.3, 1), (2.0, 1.5), ("scale", 0.5)])
def test_sigma(sigma, factor):
    (X, Y), (X_test, _) = text_like(3), text_like(4)
    model = TermKernelSVC("entropy", sigma=sigma, sigma_factor=factor).fit(X, Y[:, 0])
    pair = kernels(X, X_test, model.weights_[0], sigma, factor=factor)
    assert model.decision_function(X_test) == pytest.approx(
        libsvm_decisions(*pair, Y[:, 0]), abs=0.005
    )


def test_scale_makes_sigma_one_for_unit_vectors():
    X, Y = text_like(5)
    assert TermKernelSVC("none").fit(unit(X + 0.01), Y).sigma_ == pytest.approx([1, 1, 1])


def test_a_sum_of_kernels_matches_libsvm():
    (X, Y), (X_test, _) = text_like(6), text_like(7)
    Z, Z_test = np.random.default_rng(0).normal(size=(2, 60, 8))
    model = TermKernelSVC("phi", normalize=True, extra_kernels=[(5, 0.3, 1), (3, 0.2, 2)])
    ours = model.fit(np.hstack([X, Z]), Y[:, 0]).decision_function(np.hstack([X_test, Z_test]))
    summed = (
        0.5 * np.array(kernels(X, X_test, model.weights_[0], normalize=True))
        + 0.3 * np.array(kernels(Z[:, :5], Z_test[:, :5], 1))
        + 0.2 * np.array(kernels(Z[:, 5:], Z_test[:, 5:], 1, factor=2))
    )
    assert model.weights_.shape == (1, X.shape[1])
    assert ours == pytest.approx(libsvm_decisions(*summed, Y[:, 0]), abs=0.005)


@pytest.mark.parametrize("weighting", ["none", "chi2"])
def test_threads_cache_and_blocks_change_nothing(weighting, monkeypatch):
    X, Y = text_like(8, documents=300, categories=5)
    expected = TermKernelSVC(weighting).fit(X, Y).decision_function(X)
    monkeypatch.setattr(machine, "DOCUMENTS_AT_ONCE", 37)
    for options in ({"n_jobs": 3}, {"cache_size": 1e-6}, {"cache_size": 0.05, "n_jobs": -1}):
        decisions = TermKernelSVC(weighting, **options).fit(X, Y).decision_function(X)
        assert np.array_equal(decisions, expected)


def test_memory_is_bounded_by_the_cache():
    rng = np.random.default_rng(0)
    X = sparse.random_array((6000, 500), density=0.01, format="csr", rng=rng)
    y = X[:, :50].sum(axis=1) > 0
    model = TermKernelSVC(cache_size=4).fit(X[:50], y[:50])
    model.predict(X[:5])
    tracemalloc.start()
    model.fit(X, y).decision_function(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 4e6 < peak < 10e6  # the whole kernel would take 144e6


def test_a_category_with_one_class_gets_a_constant_decision():
    X, Y = text_like(9)
    Y[:, 0], Y[:, 1] = False, True
    model = TermKernelSVC().fit(X, Y)
    assert np.isfinite(model.decision_function(X)).all()
    assert model.predict(X)[:, :2].tolist() == [[False, True]] * len(X)


@given(st.floats(-700, 0))
def test_the_vectorised_exponential(x):
    # Far from the first document, the decision is the kernel with the second.
    model = TermKernelSVC("none", sigma=0.5**0.5).fit([[0, 100], [0, 0]], [0, 1])
    far, here = model.decision_function([[1000, 0], [(-x) ** 0.5, 0]])
    assert here - far == pytest.approx(np.exp(x), rel=1e-11, abs=1e-15)
