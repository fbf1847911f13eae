import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from oracles import dense, text_like
from termkernel import TermKernelSVC, TermWeighter, TransductiveSVC


@parametrize_with_checks([TermKernelSVC(), TermWeighter(), TransductiveSVC()])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", [TermKernelSVC, TermWeighter])
@pytest.mark.parametrize("weighting", ["rf", "selection", np.arange(3.0)])
def test_input_is_never_modified(estimator, weighting):
    # Unsorted columns, a repeated one and a stored zero all invite tidying in place.
    X = sparse.csr_matrix(([1.0, 2, 3, 0, 4, 5], [2, 0, 0, 1, 2, 1], [0, 3, 5, 6]), shape=(3, 3))
    before = [array.copy() for array in (X.data, X.indices, X.indptr)]
    fitted = estimator(weighting).fit(X, [0, 1, 1])
    use = fitted.transform if estimator is TermWeighter else fitted.decision_function
    assert dense(use(X)) == pytest.approx(use(X.copy().toarray()))
    for array, original in zip((X.data, X.indices, X.indptr), before, strict=True):
        assert np.array_equal(array, original)


def test_kinds_of_target():
    X, Y = text_like(0)
    classes = np.array(["a", "b", "c"])[X[:, :3].argmax(axis=1)]
    multiclass = TermKernelSVC().fit(X, classes)
    each = [TermKernelSVC().fit(X, classes == name) for name in "abc"]
    assert multiclass.weights_.shape == (3, 40)
    assert each[0].weights_.shape == (1, 40)
    assert (
        pytest.approx(np.array([model.decision_function(X) for model in each]))
        == multiclass.decision_function(X).T
    )
    multilabel = TermKernelSVC().fit(X, sparse.csr_array(Y.astype(int)))
    assert np.array_equal(multilabel.predict(X), multilabel.decision_function(X) > 0)


@pytest.mark.parametrize("pool", ["max", "mean"])
def test_the_transformer_pools_the_categories_weights(pool):
    X, Y = text_like(1)
    m = getattr(TermKernelSVC().fit(X, Y).weights_, pool)(axis=0)
    assert dense(TermWeighter(pool=pool).fit_transform(sparse.csr_array(X), Y)) == pytest.approx(
        X * m
    )


def test_pipelines_and_grid_search():
    texts = [f"{word} report number n{i}" for i in range(9) for word in ("wheat", "oil")]
    labels = ["grain", "crude"] * 9
    grid = {"termkernelsvc__weighting": ["none", "chi2"], "termkernelsvc__C": [1, 10]}
    search = GridSearchCV(make_pipeline(TfidfVectorizer(), TermKernelSVC()), grid, cv=3)
    linear = make_pipeline(TfidfVectorizer(), TermWeighter("bns"), LinearSVC())
    for model in (search, linear):
        assert model.fit(texts, labels).predict(["oil news", "wheat"]).tolist() == [
            "crude",
            "grain",
        ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"C": 0}, "C must be a positive number"),
        ({"sigma": "auto"}, "sigma"),
        ({"weighting": "entrpy"}, "Did you mean 'entropy'"),
        ({"weighting": np.ones((2, 40))}, r"not categories × terms, \(3, 40\)"),
        ({"weighting": np.full(40, 1e200)}, "overflows"),
        ({"form": "prodct"}, "Did you mean 'product'"),
        ({"keep": 1.5}, "keep"),
        ({"extra_kernels": [(40, 0.5, 1)]}, "at least one column"),
    ],
)
def test_bad_parameters_are_named(options, message):
    with np.errstate(all="ignore"), pytest.raises(ValueError, match=message):
        TermKernelSVC(**options).fit(*text_like(0))


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, termkernel.cli.app; print({'numpy', 'snakemake'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_the_weighter_shows_its_document_counts():
    X, y = [[2, 0], [1, 1], [0, 3], [0, 1], [0, 0]], list("aabbc")
    counts = TermWeighter().fit(X, y).counts_
    assert counts.inside_with.tolist() == [[2, 1], [0, 2], [0, 0]]
    assert [cell[0].tolist() for cell in counts[1:]] == [[0, 2], [0, 1], [3, 1]]
