"""What the scikit-learn estimators share: reading targets, and fitting M from their parameters."""

from dataclasses import KW_ONLY, dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_array, check_scalar, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from termkernel.errors import suggest
from termkernel.plugins import named_or_own
from termkernel.weighting.diagonal import FORMS, POOLS, fit_diagonal
from termkernel.weighting.registry import weighting_by


def canonical(X: Any) -> sparse.csr_array:
    """Return X as CSR with sorted, distinct columns, copying it rather than changing it."""
    matrix = sparse.csr_array(X, dtype=np.float64)
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    return matrix


def check_positive(value: Any, name: str) -> None:
    if isinstance(value, bool) or not (isinstance(value, Real) and 0 < float(value) < np.inf):
        raise ValueError(f"{name} must be a positive number, not {value!r}.")


def check_choice(value: Any, name: str, choices: tuple[Any, ...]) -> None:
    if value not in choices:
        raise ValueError(f"{name} cannot be {value!r}. {suggest(value, map(str, choices))}")


@dataclass(repr=False, eq=False)
class WeightedEstimator(BaseEstimator):
    weighting: Any = "chi2"
    _: KW_ONLY
    form: str = "auto"
    pool: str | None = "auto"
    keep: float = 0.5
    boost: float = 1.0
    normalize: bool | str = "auto"

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.target_tags.required = True
        return tags

    def _read_training_data(self, X: Any, y: Any) -> tuple[sparse.csr_array, np.ndarray]:
        """Return the matrix and a documents × categories label matrix; set `classes_`."""
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64, multi_output=True)
        y = y.toarray() if sparse.issparse(y) else y
        zero_or_one = y.dtype.kind in "biuf" and np.isin(y, (0, 1)).all()
        # One column is scikit-learn's column vector, unless it is a matrix of booleans.
        self.multilabel_ = y.ndim == 2 and (y.shape[1] > 1 or y.dtype == bool)
        if self.multilabel_:
            if not zero_or_one:
                raise ValueError("A two-dimensional y must hold only 0 and 1, a column per label.")
            self.classes_ = np.arange(y.shape[1])
            self._label_dtype = y.dtype
            return canonical(X), y.astype(bool)

        y = column_or_1d(y, warn=True)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("y has only one class; at least two are needed.")
        labels = codes[:, None] == np.arange(len(self.classes_))
        return canonical(X), labels[:, 1:] if len(self.classes_) == 2 else labels

    def _read_matrix(self, X: Any) -> Any:
        return validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)

    def _fit_weights(
        self, matrix: sparse.csr_array, labels: np.ndarray, pool: str | None
    ) -> tuple[np.ndarray, bool]:
        """Return M's diagonal, in one row or one per category, and whether Mx is normalised."""
        check_choice(self.form, "form", ("auto", *FORMS))
        check_choice(self.pool, "pool", ("auto", None, *POOLS))
        check_choice(self.normalize, "normalize", ("auto", True, False))
        check_positive(self.boost, "boost")
        check_positive(self.keep, "keep")
        if not isinstance(self.keep, Integral):
            check_scalar(self.keep, "keep, as a fraction of the terms,", Real, max_val=1)

        form = self.form
        if isinstance(self.weighting, str) or callable(self.weighting):
            score = named_or_own("weighting", self.weighting)
            weighting = weighting_by(score, form, pool, keep=self.keep, boost=self.boost)
            form = weighting.form
            weights = fit_diagonal(matrix, labels, weighting)
        else:
            weights = self._given_weights(labels.shape[1], matrix.shape[1])
            if pool in POOLS:
                weights = POOLS[pool](weights, axis=0, keepdims=True)
        return weights, form == "product" if self.normalize == "auto" else bool(self.normalize)

    def _given_weights(self, categories: int, terms: int) -> np.ndarray:
        weights = np.atleast_2d(
            check_array(self.weighting, dtype=np.float64, ensure_2d=False, copy=True)
        )
        if weights.shape not in {(1, terms), (categories, terms)}:
            raise ValueError(
                f"weighting has the shape {weights.shape}, "
                f"not categories × terms, {(categories, terms)}."
            )
        return weights
