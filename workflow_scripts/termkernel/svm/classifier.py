"""The scikit-learn classifiers on matrices."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import compress, pairwise
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from scipy import sparse
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from termkernel.svm.blocks import Block, Resources
from termkernel.svm.machine import KernelMachine
from termkernel.svm.training import train_svm
from termkernel.svm.transduction import train_transductive
from termkernel.weighting.estimator import WeightedEstimator, canonical, check_positive


@dataclass(repr=False, eq=False)
class TermKernelSVC(ClassifierMixin, WeightedEstimator):
    """One exact SVM per category, with the kernel exp(-‖Mx - My‖² / 2σ²) and a diagonal M.

    X is a sparse or dense document-term matrix; a term is present where it is not zero.
    y is binary, multi-class (one against the rest), or a 0/1 matrix with a column per label.

    Parameters
    ----------
    weighting : str, callable or array
        "none", "chi2", "phi", "entropy", "selection", "rf", "ig", "odds_ratio", "bns", "nb", "igm";
        a function from the four document counts to categories × terms scores; or M itself,
        as a categories × terms array.
    C : float
        The cost of a margin error.
    sigma : "scale" or float
        "scale" makes σ² the mean of ‖Mx‖² over the training documents.
    sigma_factor : float
        Multiplies σ; use it to search around "scale".
    form : {"auto", "one_plus", "relative", "product", "plain", "select"}
        M is 1 + boost · score; 1 + boost · score / largest score; the score, with Mx normalised;
        the score; or 1 for the best terms and 0 for the rest. "auto" is the weighting's own.
    pool : {"auto", None, "max", "mean"}
        Whether and how the categories' scores become one M.
    keep : float or int
        The share or number of terms that "select" keeps.
    boost : float
        See `form`.
    normalize : "auto" or bool
        Scale Mx to unit length; "auto" does so for the form "product".
    extra_kernels : sequence of (columns, share, sigma_factor)
        Give the last columns of X, in order, unweighted RBF kernels of their own, with
        σ = sigma_factor · "scale". The term kernel has the share that these leave of 1.
    tol : float
        The largest violation of optimality that is accepted, as in libsvm.
    cache_size : float
        Megabytes for kernel rows, over all threads. It changes the speed, never the result.
    n_jobs : int or None
        Threads; -1 uses every core. It does not change the result either.
    verbose : bool
        Show a progress bar on the terminal while fitting.

    Attributes
    ----------
    classes_ : ndarray
    weights_ : ndarray of shape (categories, terms)
        Each category's diagonal of M. A binary target has one category, `classes_[1]`.
    sigma_ : ndarray of shape (categories,)

    References
    ----------
    Xiao, "Evaluation of kernel function modification in text classification using SVMs".

    Examples
    --------
    >>> X = [[2, 0, 1], [1, 0, 1], [0, 3, 1], [0, 1, 1]]
    >>> model = TermKernelSVC().fit(X, ["grain", "grain", "ship", "ship"])
    >>> model.weights_
    array([[5., 5., 1.]])
    >>> model.predict([[0, 2, 0]]).tolist()
    ['ship']
    """

    C: float = 10
    sigma: float | str = "scale"
    _: KW_ONLY
    sigma_factor: float = 1.0
    extra_kernels: Sequence[tuple[int, float, float]] = ()
    tol: float = 1e-3
    cache_size: float = 1024
    n_jobs: int | None = None
    verbose: bool = False

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        matrix, labels = self._read_training_data(X, y)
        blocks = self._blocks(matrix, labels)
        return self._keep(train_svm(blocks, labels, self._resources(), self.C, self.tol))

    def decision_function(self, X: Any) -> np.ndarray:
        """Return margins: documents × categories, or one per document for a binary target."""
        check_is_fitted(self)
        matrix = canonical(self._read_matrix(X))
        decisions = self._machine.decide(self._split(matrix), effective_n_jobs(self.n_jobs))
        return decisions if self.multilabel_ or len(self.classes_) > 2 else decisions[:, 0]

    def predict(self, X: Any) -> np.ndarray:
        decisions = self.decision_function(X)
        if self.multilabel_:
            return (decisions > 0).astype(self._label_dtype)
        best = (decisions > 0).astype(int) if decisions.ndim == 1 else decisions.argmax(axis=1)
        return self.classes_[best]

    def _blocks(self, matrix: sparse.csr_array, labels: np.ndarray) -> list[Block]:
        """Check the parameters, and fit M on the labelled rows, which come first."""
        for name in ("C", "sigma_factor", "tol", "cache_size"):
            check_positive(getattr(self, name), name)
        if self.sigma != "scale":
            check_positive(self.sigma, 'sigma, unless it is "scale",')
        extra = np.array(self.extra_kernels, dtype=float).reshape(len(self.extra_kernels), 3)
        columns, share, _ = np.subtract([matrix.shape[1], 1, 0], extra.sum(axis=0))
        if not ((extra > 0).all() and columns > 0 and share >= 0):
            raise ValueError(
                "extra_kernels needs positive (columns, share, sigma_factor) triples that leave "
                "at least one column for the terms, with shares that add up to at most 1."
            )
        self._edges = np.cumsum([0, columns, *extra[:, 0]]).astype(int)
        terms, *others = self._split(matrix)
        weights, normalize = self._fit_weights(terms[: len(labels)], labels, self.pool)
        self.weights_ = np.broadcast_to(weights, (labels.shape[1], terms.shape[1])).copy()
        return [Block(terms, weights, normalize, share, self.sigma_factor, self.sigma)] + [
            Block(other, np.ones((1, other.shape[1])), False, *kernel)
            for other, kernel in zip(others, extra[:, 1:], strict=True)
        ]

    def _split(self, matrix: sparse.csr_array) -> list[sparse.csr_array]:
        return [matrix[:, start:end] for start, end in pairwise(self._edges)]

    def _resources(self) -> Resources:
        return Resources(effective_n_jobs(self.n_jobs), self.cache_size, self.verbose)

    def _keep(self, machine: KernelMachine) -> Self:
        self._machine = machine
        self.sigma_ = machine.sigmas[machine.kernel_of, 0]
        return self


@dataclass(repr=False, eq=False)
class TransductiveSVC(TermKernelSVC):
    """A `TermKernelSVC` that also keeps its margin clear of unlabelled documents.

    M and σ come from the labelled documents alone. The intercept is set so that the share
    `positive_fraction` of the unlabelled documents is predicted positive, unless that would leave
    fewer than 10 of them on one side.

    Unlabelled documents go in `X_unlabelled`, or else in X with scikit-learn's -1 as their y.
    -1 is a class where y has only one other value, or `X_unlabelled` is given, even an empty one.

    Parameters
    ----------
    positive_fraction : float, sequence or None
        The share of the unlabelled documents that is held to be positive: one for all categories
        or one for each. None takes the share among the labelled documents.
    unlabelled_weight : float
        The final cost of a margin error on an unlabelled document, as a multiple of C.

    The other parameters are those of `TermKernelSVC`.

    Attributes
    ----------
    transduction_ : ndarray of shape (unlabelled documents, categories)
        The labels that were guessed.

    References
    ----------
    Joachims, "Transductive inference for text classification using support vector machines", 1999.

    Examples
    --------
    >>> model = TransductiveSVC().fit([[0], [10]], [0, 1], X_unlabelled=[[1], [2], [8], [9]])
    >>> model.transduction_.ravel()
    array([False, False,  True,  True])
    """

    weighting: Any = "none"
    _: KW_ONLY
    positive_fraction: float | Sequence[float] | None = None
    unlabelled_weight: float = 0.005

    def fit(self, X: Any, y: Any, X_unlabelled: Any = None) -> Self:
        marked = np.asarray(y, object) == -1
        if (
            X_unlabelled is None
            and marked.ndim == 1
            and marked.any()
            and len(set(compress(y, ~marked))) > 1
        ):
            # Any real class stands in for the mark while X and y are checked.
            y = np.where(marked, next(compress(y, ~marked)), np.asarray(y, object)).tolist()
            matrix, labels = self._read_training_data(X, y)
            matrix = matrix[np.argsort(marked, kind="stable")]
            labels = labels[~marked]
        else:
            matrix, labels = self._read_training_data(X, y)
        if X_unlabelled is not None and np.shape(X_unlabelled)[0]:
            matrix = sparse.vstack([matrix, canonical(self._read_matrix(X_unlabelled))], "csr")
        check_positive(self.unlabelled_weight, "unlabelled_weight")
        machine, self.transduction_ = train_transductive(
            self._blocks(matrix, labels),
            labels,
            self._resources(),
            self.C,
            self._fractions(labels),
            self.unlabelled_weight,
            self.tol,
        )
        return self._keep(machine)

    def _fractions(self, labels: np.ndarray) -> np.ndarray:
        if self.positive_fraction is None:
            return labels.mean(axis=0)
        given = np.ravel(self.positive_fraction).astype(float)
        if len(given) not in (1, labels.shape[1]) or not ((given >= 0) & (given <= 1)).all():
            raise ValueError(
                f"positive_fraction must be one number, or {labels.shape[1]}: one per category."
            )
        return np.broadcast_to(given, labels.shape[1])
