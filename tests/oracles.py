"""The formulas written out, with nothing from termkernel."""

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.svm import SVC


def text_like(seed, documents=60, terms=40, categories=3):
    """Sparse non-negative vectors, and labels that depend on them."""
    rng = np.random.default_rng(seed)
    X = rng.random((documents, terms)) * (
        rng.random((documents, terms)) < 2 / np.arange(3, terms + 3)
    )
    Y = X @ rng.normal(size=(terms, categories)) + rng.normal(0, 0.2, (documents, categories)) > 0.2
    Y[0], Y[1] = True, False
    return X, Y


def dense(X):
    return X.toarray() if sparse.issparse(X) else np.asarray(X)


def unit(X):
    lengths = np.linalg.norm(X, axis=1, keepdims=True)
    return X / np.where(lengths > 0, lengths, 1)


def kernels(X, X_test, m, sigma="scale", normalize=False, factor=1):
    """exp(-‖Mx - My‖² / 2σ²) within the training set, and from the test set to it."""
    train, test = dense(X) * m, dense(X_test) * m
    if normalize:
        train, test = unit(train), unit(test)
    variance = ((train**2).sum(axis=1).mean() or 1) if sigma == "scale" else sigma**2
    return [
        np.exp(-cdist(x, train, "sqeuclidean") / (2 * variance * factor**2)) for x in (train, test)
    ]


def libsvm_decisions(train_kernel, test_kernel, y, C=10):
    svm = SVC(C=C, kernel="precomputed", tol=1e-6).fit(train_kernel, y)
    return svm.decision_function(test_kernel)
