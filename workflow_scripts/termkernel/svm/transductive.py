"""The transductive SVM."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from termkernel.svm.classifier import TermKernelSVC
from termkernel.svm.switching import train_transductive
from termkernel.weighting.estimator import canonical, check_positive


@dataclass(repr=False, eq=False)
class TransductiveSVC(TermKernelSVC):
    """A `TermKernelSVC` that also keeps its margin clear of unlabelled documents.

    M and σ come from the labelled documents alone. The intercept is set so that the share
    `positive_fraction` of the unlabelled documents is predicted positive, unless that would leave
    fewer than 10 of them on one side.

    Unlabelled documents go in `X_unlabelled`, or in X with scikit-learn's mark, -1, as their y.
    Where y has only one other value, as in -1/+1, -1 is a class.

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
        The labels that were guessed: for the rows marked -1, and then for `X_unlabelled`.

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
        matrix, labels = self._read_training_data(X, y)
        if len(self.classes_) > 2 and (marks := self.classes_ == -1).any():
            marked, self.classes_ = labels[:, marks.argmax()], self.classes_[~marks]
            labels = labels[~marked][:, ~marks][:, int(len(self.classes_) == 2) :]
            matrix = matrix[np.argsort(marked, kind="stable")]
        if X_unlabelled is not None and np.shape(X_unlabelled)[0]:
            matrix = sparse.vstack([matrix, canonical(self._read_matrix(X_unlabelled))], "csr")
        check_positive(self.unlabelled_weight, "unlabelled_weight")
        machine, self.transduction_ = train_transductive(
            self._blocks(matrix, labels), labels, self._resources(), self.C,
            self._fractions(labels), self.unlabelled_weight, self.tol,
        )  # fmt: skip
        return self._keep(machine)

    def _fractions(self, labels: np.ndarray) -> np.ndarray:
        if self.positive_fraction is None:
            return labels.mean(axis=0)
        given = np.ravel(self.positive_fraction).astype(float)
        if len(given) not in (1, labels.shape[1]) or not ((given >= 0) & (given <= 1)).all():
            raise ValueError(
                f"positive_fraction must be a share, or {labels.shape[1]}: one for each category."
            )
        return np.broadcast_to(given, labels.shape[1])
