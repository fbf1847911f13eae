"""Kernel matrices against their formula, and the cache of the compiled loops."""

import os
import pickle
import shutil
import subprocess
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

from internals import Block
from project import CHECKOUT, environment
from termkernel import TermKernelClassifier
from termkernel.io.arrays import rebuild
from termkernel.svm import gram, least_squares
from termkernel.svm.gram import KernelColumns

TICKETS = pd.read_csv(CHECKOUT / "examples" / "tickets.csv")
IN_SINGLE = {"definitions": {"AUTO": {"params": {"double_precision_rows": 0}}}}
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
    fixed, queries = KernelColumns(blocks, sigmas, dtype), [x[:rows] for x in both]
    assert np.allclose(fixed.gram(queries, threads=2), expected, 0, error)
    coefficients = rng.normal(size=(columns, 33))
    sums = fixed.times(queries, coefficients, 2)
    assert np.allclose(sums, expected @ coefficients, 0, 10 * error)


def test_single_precision_and_a_kernel_in_pieces_change_only_the_rounding(monkeypatch):
    def decisions(config=None):
        return (
            TermKernelClassifier(config=config)
            .fit(TICKETS.body[::2], TICKETS.queue[::2])
            .decision_function(TICKETS.body)
        )

    double = decisions()
    monkeypatch.setattr(least_squares, "COLUMNS_AT_ONCE", 7)
    assert 0 < np.abs(decisions(IN_SINGLE) - double).max() < 2e-3


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_compiled_sparse_product_gives_scipys_very_bits(dtype):
    rng = np.random.default_rng(0)
    left, right = (
        sparse.random_array(shape, density=0.3, format="csr", dtype=dtype, rng=rng)
        for shape in ((20, 50), (50, 30))
    )
    by_scipy, compiled = np.full((2, 20, 30), 0.1, dtype)
    gram.add_sparse_product(left, right, by_scipy, compiled=False)
    gram.add_sparse_product(left, right, compiled, compiled=True)
    assert np.array_equal(by_scipy, compiled)
    assert compiled == pytest.approx(0.1 + left.toarray() @ right.toarray(), rel=1e-5)


@pytest.mark.parametrize(
    ("method", "rounding"), [("AUTO", 2e-5), ("HYBRID", 1e-12), ("CW", 0), ("TS", 1e-12)]
)
def test_threads_share_a_model_and_a_text_alone_gets_the_same(method, rounding, tmp_path):
    model = TermKernelClassifier(method, {"tokeniser": {"stemmer": "english"}, **IN_SINGLE}).fit(
        TICKETS.body[::2], TICKETS.queue[::2]
    )
    together = model.decision_function(TICKETS.body)
    model.save(tmp_path / "model")
    for shared in (
        TermKernelClassifier.load(tmp_path / "model"),
        pickle.loads(pickle.dumps(model)),
    ):
        with ThreadPoolExecutor(8) as pool:
            alone = list(pool.map(shared.decision_function, ([text] for text in TICKETS.body)))
        assert np.abs(np.vstack(alone) - together).max() <= rounding


def test_a_stored_matrix_whose_rows_leave_its_arrays_is_refused():
    arrays = {"data": np.empty(0), "indices": np.empty(0, int), "indptr": np.array([0, 10**7, 0])}
    with pytest.raises(ValueError, match="overlap"):
        rebuild({"csr": [{"array": name} for name in arrays], "shape": [2, 3]}, arrays)


SMALLEST_LOOP = """import numpy as np
from numba.core import event
from scipy import sparse
from termkernel.svm.gram import add_sparse_product
with event.install_recorder("numba:compile") as compilations:
    for dtype in (np.float32, np.float64)[:: {order}]:
        ones, out = sparse.csr_array(np.ones((2, 2), dtype)), np.zeros((2, 2), dtype)
        add_sparse_product(ones, ones, out, compiled=True)
        assert out.sum() == 8
names = {{each.data["dispatcher"].py_func.__name__ for _, each in compilations.buffer}}
print("compiled" if "add_sparse_product" in names else "cached")"""


def start_loop(folder, order=1, before=(), **variables):
    words = [*before, sys.executable, "-c", SMALLEST_LOOP.format(order=order)]
    variables = environment(**{name: str(value) for name, value in variables.items()})
    return subprocess.Popen(words, cwd=folder, env=variables, stdout=subprocess.PIPE, text=True)


def outcome(process):
    said = process.communicate()[0].strip()
    assert process.returncode == 0
    return said


@pytest.mark.slow
def test_of_many_jobs_that_start_at_once_few_compile(tmp_path):
    caches = {"NUMBA_CACHE_DIR": tmp_path / "numba", "TERMKERNEL_CACHE": tmp_path / "ours"}
    jobs = [start_loop(tmp_path, order, **caches) for order in (1, -1) * 4]
    assert 1 <= list(map(outcome, jobs)).count("compiled") <= 2  # one for each precision
    assert outcome(start_loop(tmp_path, **caches)) == "cached"


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_full_or_damaged_cache_only_costs_time_and_is_mended(tmp_path, suffix):
    def run(*before):
        return outcome(start_loop(tmp_path, before=before, NUMBA_CACHE_DIR=tmp_path))

    assert [run("prlimit", "--fsize=1000"), run()] == ["compiled", "compiled"]
    for file in tmp_path.rglob(f"*.{suffix}"):
        file.write_bytes(file.read_bytes()[:40])
    assert [run(), run()] == ["compiled", "cached"]


@pytest.mark.slow
def test_an_install_that_cannot_be_written_to_works_with_or_without_a_cache(tmp_path):
    """A file stands where each folder would be, since root may write into a read-only one."""
    library = tmp_path / "termkernel"
    skipped = shutil.ignore_patterns("__pycache__")
    shutil.copytree(CHECKOUT / "workflow_scripts" / "termkernel", library, ignore=skipped)
    (library / "svm" / "__pycache__").touch()

    def run(home):
        return outcome(start_loop(tmp_path, XDG_CACHE_HOME=home, HOME=home, NUMBA_CACHE_DIR=""))

    assert [run(os.devnull), run(tmp_path), run(tmp_path)] == ["compiled", "compiled", "cached"]
    assert list(library.rglob("*.nb?")) == []
