"""Time termkernel, scikit-learn and (if installed) scikit-learn-intelex on the same SVMs.

Each time covers fitting every category and deciding the test documents. termkernel's also covers
computing M, which the others are given.
"""

import argparse
import resource
import sys
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import data
import numpy as np
from joblib import Parallel, delayed
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from termkernel import TermKernelSVC
from termkernel.experiment.samples import draw_samples
from termkernel.features.counts import count_terms
from termkernel.features.tokeniser import Tokeniser

TEST_DOCUMENTS = 3299
PEERS = ["scikit-learn", *(["intelex"] if find_spec("sklearnex") else [])]


def timed(task: Callable[[], Any], runs: int) -> tuple[float, Any]:
    """Return the fastest time and the result. A task that takes seconds runs only once."""
    best = np.inf
    for _ in range(runs):
        started = time.perf_counter()
        result = task()
        if (best := min(best, time.perf_counter() - started)) > 5:
            break
    return best, result


def weighted(matrix: sparse.csr_array, weights: np.ndarray) -> sparse.csr_matrix:
    product = sparse.csr_matrix(matrix @ sparse.diags_array(weights)).sorted_indices()
    product.indices, product.indptr = sparse.safely_cast_index_arrays(product)
    return product


def compare(
    name: str, train: Any, labels: np.ndarray, test: Any, options: argparse.Namespace
) -> None:
    model = TermKernelSVC(data.METHODS[name], n_jobs=options.threads)
    seconds, ours = timed(lambda: model.fit(train, labels).decision_function(test), options.runs)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e3
    )
    gammas = 0.5 / model.sigma_**2
    categories = range(labels.shape[1])

    def one(learner: Any, category: int) -> np.ndarray:
        weights = model.weights_[category]
        svm = learner(C=10, gamma=gammas[category], cache_size=1024 / options.threads)
        svm.fit(weighted(train, weights), labels[:, category].astype(int))
        return svm.decision_function(weighted(test, weights))

    def scikit_learn() -> np.ndarray:
        threads = Parallel(options.threads, prefer="threads")  # libsvm releases the GIL
        return np.column_stack(threads(delayed(one)(SVC, category) for category in categories))

    def intelex() -> np.ndarray:
        learner = partial(import_module("sklearnex.svm").SVC, n_jobs=options.threads)
        return np.column_stack([one(learner, category) for category in categories])

    line = f"{len(labels):>6} {name:<3} termkernel {seconds:7.3f} s"
    if options.generated:
        line += f", peak {peak:.0f} MB, {model._machine.coefficients.shape[1]} support vectors"
    for peer in options.peers:
        theirs, decisions = timed(intelex if peer == "intelex" else scikit_learn, options.runs)
        gap = np.abs(decisions - ours).max()
        line += f" | {peer} {theirs:7.3f} s, {theirs / seconds:5.1f}×, gap {gap:.4f}"
    if options.solver:
        solving = 0.0
        for category in categories:
            gram = rbf_kernel(weighted(train, model.weights_[category]), gamma=gammas[category])
            solve = partial(SVC(C=10, kernel="precomputed").fit, gram, labels[:, category])
            solving += timed(solve, options.runs)[0]
        line += f" | libsvm's fit on a ready kernel {solving:.3f} s"
    print(line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--runs", type=int, default=3, help="the fastest counts")
    parser.add_argument("--sizes", type=int, nargs="+", default=data.SIZES)
    parser.add_argument("--methods", nargs="+", choices=data.METHODS, default=list(data.METHODS))
    parser.add_argument("--generated", action="store_true", help="one made-up category")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS, help="may be empty")
    parser.add_argument("--solver", action="store_true", help="also time libsvm's solver alone")
    options = parser.parse_args()

    if not options.generated:
        corpus, design = data.reuters()
        counts = count_terms(corpus.texts, Tokeniser("study", "porter", "english", 1, ())).matrix
        labels, tested = design.labels, design.test_rows
    TermKernelSVC().fit(np.eye(2), [0, 1]).predict(np.eye(2))  # load the compiled code
    for size in options.sizes:
        if options.generated:
            counts, labels = data.generated(size + TEST_DOCUMENTS)
            rows = np.arange(size)
            tested = np.arange(size, len(labels))
        else:
            rows = draw_samples(design, size, "balanced", repeats=1, seed=0)[0].rows
        seen = counts[:, np.unique(counts[rows].indices)]
        tfidf = TfidfTransformer(sublinear_tf=True).fit(seen[rows])
        train, test = (sparse.csr_array(tfidf.transform(seen[part])) for part in (rows, tested))
        with threadpool_limits(options.threads):
            for name in options.methods:
                compare(name, train, labels[rows], test, options)


if __name__ == "__main__":
    main()
