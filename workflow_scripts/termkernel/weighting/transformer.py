"""The transformer x → Mx."""

from dataclasses import dataclass, field
from typing import Any, Self

from scipy import sparse
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.preprocessing import normalize
from sklearn.utils.validation import check_is_fitted

from termkernel.weighting.contingency import Contingency, complete_table
from termkernel.weighting.estimator import WeightedEstimator


@dataclass(repr=False, eq=False)
class TermWeighter(OneToOneFeatureMixin, TransformerMixin, WeightedEstimator):
    """Multiply each column of a document-term matrix by a weight learned from the labels.

    Parameters
    ----------
    weighting, form, keep, boost, normalize
        As in `TermKernelSVC`.
    pool : {"max", "mean"}
        How the categories' scores become one M.

    Attributes
    ----------
    weights_ : ndarray of shape (terms,)
        M's diagonal.
    counts_ : named tuple of four arrays of shape (categories, terms)
        The numbers of documents that a weighting is given: `inside_with`, `outside_with`,
        `inside_without` and `outside_without`.

    References
    ----------
    Debole and Sebastiani, "Supervised term weighting for automated text categorization", 2003.

    Examples
    --------
    >>> TermWeighter().fit_transform([[1, 1], [1, 1], [0, 1], [0, 1]], [1, 1, 0, 0])[0]
    array([5., 1.])
    """

    pool: str | None = field(default="max", kw_only=True)

    def fit(self, X: Any, y: Any) -> Self:
        matrix, labels = self._read_training_data(X, y)
        pool = "mean" if self.pool == "mean" else "max"
        (self.weights_,), self._normalize = self._fit_weights(matrix, labels, pool)
        self._inside_with = sparse.csr_array(labels.T, dtype=float) @ (matrix != 0)
        self._sums = (matrix != 0).sum(axis=0), labels.sum(axis=0), len(labels)
        return self

    @property
    def counts_(self) -> Contingency:
        """Made on demand, since four dense arrays may be far larger than the data."""
        check_is_fitted(self)
        return complete_table(self._inside_with.toarray(), *self._sums)

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        X = self._read_matrix(X)
        if sparse.issparse(X):
            weighted = X.copy()
            weighted.sum_duplicates()
            weighted.data *= self.weights_[weighted.indices]
            weighted.eliminate_zeros()
        else:
            weighted = X * self.weights_
        return normalize(weighted, copy=False) if self._normalize else weighted
