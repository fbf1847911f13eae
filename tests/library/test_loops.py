"""The compiled kernel matrices against their formula, and the cache of their machine code."""

import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import normalize

from project import CHECKOUT, checked, environment
from termkernel import TextClassifier
from termkernel.learners import mix
from termkernel.storage.tree import rebuild
from termkernel.svm import least_squares
from termkernel.svm.blocks import Block
from termkernel.svm.gram import Columns, in_panels

TICKETS = pd.read_csv(CHECKOUT / "examples" / "tickets.csv")
COUNTS = st.integers(1, 70) | st.just(300)


@pytest.mark.parametrize(("dtype", "error"), [(np.float64, 1e-11), (np.float32, 3e-5)])
@given(rows=COUNTS, columns=COUNTS, width=COUNTS, unit=st.booleans())
def test_kernel_matrices_follow_the_formula(dtype, error, rows, columns, width, unit):
    rng = np.random.default_rng([rows, columns, width])
    dense = rng.normal(size=(rows + columns, width)) / np.sqrt(width)
    terms = dense * (rng.random(dense.shape) < rng.random(width) ** 3)
    weights, sigmas, shares = rng.random((1, width)) + 0.5, (0.7, 1.3), (0.4, 0.6)
    expected = 0
    for matrix, sigma, share in zip((terms, dense), sigmas, shares, strict=True):
        x = normalize(matrix * weights) if unit else matrix * weights
        expected += share * rbf_kernel(x[:rows], x[rows:], gamma=0.5 / sigma**2)

    both = sparse.csr_array(terms), dense
    blocks = [Block(x[rows:], weights, unit, share) for x, share in zip(both, shares, strict=True)]
    fixed, queries = Columns(blocks, sigmas, dtype), [x[:rows] for x in both]
    assert np.allclose(fixed.gram(queries, threads=2), expected, 0, error)
    coefficients = rng.normal(size=(columns, 33))
    sums = fixed.times(queries, in_panels(coefficients, dtype), 2)[:, :33]
    assert np.allclose(sums, expected @ coefficients, 0, 10 * error)


def test_single_precision_and_a_kernel_in_pieces_change_only_the_rounding(monkeypatch):
    def decisions():
        return (
            TextClassifier()
            .fit(TICKETS.body[::2], TICKETS.queue[::2])
            .decision_function(TICKETS.body)
        )

    double = decisions()
    monkeypatch.setattr(mix, "MOST_IN_DOUBLE", 0)
    monkeypatch.setattr(least_squares, "COLUMNS_AT_ONCE", 7)
    assert 0 < np.abs(decisions() - double).max() < 2e-3


@pytest.mark.parametrize("method", ["AUTO", "HYBRID", "CW", "TS"])
def test_threads_share_a_model_and_a_text_alone_gets_the_same(method, tmp_path, monkeypatch):
    monkeypatch.setattr(mix, "MOST_IN_DOUBLE", 0)
    model = TextClassifier(method, {"tokeniser": {"stemmer": "english"}}).fit(
        TICKETS.body[::2], TICKETS.queue[::2]
    )
    together = model.decision_function(TICKETS.body)
    model.save(tmp_path / "model")
    for shared in (TextClassifier.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        with ThreadPoolExecutor(8) as pool:
            alone = list(pool.map(shared.decision_function, ([text] for text in TICKETS.body)))
        assert np.array_equal(np.vstack(alone), together)


def test_a_stored_matrix_whose_rows_leave_its_arrays_is_refused():
    arrays = {"data": np.empty(0), "indices": np.empty(0, int), "indptr": np.array([0, 10**7, 0])}
    with pytest.raises(ValueError, match="overlap"):
        rebuild({"csr": [{"array": name} for name in arrays], "shape": [2, 3]}, arrays)


@pytest.mark.slow
def test_cached_code_needs_no_numba_and_a_faulty_cache_only_costs_time(tmp_path):
    program = """import sys, numpy as np
from termkernel.svm.loops import multiply
multiply(np.ones((1, 3)), np.ones((1, 3, 32)), sums := np.zeros((1, 32)))
print(sums.sum(), "numba" in sys.modules)"""

    def run(cache):
        return checked(
            [sys.executable, "-c", program], tmp_path, environment(TERMKERNEL_CACHE=cache)
        ).stdout

    assert [run("cache"), run("cache")] == ["96.0 True\n", "96.0 False\n"]
    (code,) = (file for file in tmp_path.glob("cache/loops/*") if not file.suffix)
    code.write_bytes(code.read_bytes()[:-9])
    assert run("cache") == run(str(code / "not a folder")) == "96.0 True\n"
