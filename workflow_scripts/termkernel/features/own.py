"""A view from the user's function of a list of texts.

The function returns their matrix, or an object that it has fitted on them, with a `transform`.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from termkernel.config.method import ViewOptions
from termkernel.errors import TermKernelError
from termkernel.features.texts import Texts
from termkernel.plugins import OwnFunction, seeded
from termkernel.svm.blocks import Matrix

PROBED_TEXTS = 5
SHAPE = "texts × the same columns each time"


@dataclass(frozen=True)
class OwnView:
    function: OwnFunction
    width: int
    is_sparse: bool
    transformer: Any = None
    # Only pickle could store the transformer, so its texts are stored, to fit it again.
    fitted_on: Sequence[str] = ()

    def transform(self, texts: Texts) -> Matrix:
        matrix = _vectors(self.function, self.transformer, texts.strings(), self.width)
        return sparse.csr_array(matrix) if self.is_sparse else _dense(matrix)

    def stored(self) -> dict[str, Any]:
        return {
            "kind": "own",
            "function": self.function.stored(),
            "width": self.width,
            "is_sparse": self.is_sparse,
            "texts": json.dumps(self.fitted_on).encode() if self.fitted_on else None,
            "probe": self.probe() if self.fitted_on else None,
        }

    def probe(self) -> np.ndarray:
        return _dense(self.transform(Texts.of(self.fitted_on[:PROBED_TEXTS])))


@dataclass(frozen=True)
class Options(ViewOptions):
    function: OwnFunction

    def fit(self, texts: Texts) -> OwnView:
        # A copy runs the user's file anew, so that no two fits share an object in it.
        return _fitted(replace(self.function), texts.strings())


def restore(
    function: OwnFunction, width: int, is_sparse: bool, texts: bytes | None, probe: np.ndarray
) -> OwnView:
    if texts is None:
        return OwnView(function, width, is_sparse)
    view = _fitted(function, json.loads(texts))
    if not (view.fitted_on and _are_alike(view.probe(), probe)):
        raise TermKernelError(
            f"The {function} no longer gives the vectors that this model was trained with. Has it "
            "or a library changed, or does it draw at random? Fit the model again."
        )
    return view


@seeded()
def _fitted(function: OwnFunction, texts: list[str]) -> OwnView:
    returned = function(list(texts))
    # A DataFrame has a `transform` too, but is a matrix.
    if hasattr(returned, "shape") or not hasattr(returned, "transform"):
        matrix = function.checked(returned, (len(texts), None), SHAPE)
        _check_learns_nothing(function, texts[:PROBED_TEXTS], matrix[:PROBED_TEXTS])
        return OwnView(function, matrix.shape[1], sparse.issparse(matrix))
    matrix = _vectors(function, returned, texts[:PROBED_TEXTS], width=None)
    return OwnView(function, matrix.shape[1], sparse.issparse(matrix), returned, texts)


def _check_learns_nothing(function: OwnFunction, texts: list[str], among_all: Matrix) -> None:
    """One that is fitted at each call would give new texts other columns, unnoticed."""
    alone = _vectors(function, None, texts, width=None)
    if not _are_alike(_dense(alone), _dense(among_all)):
        raise TermKernelError(
            f"The {function} gives a text another vector beside other texts. If it learns from "
            "them, return the fitted object, as `fit` does, and not the matrix."
        )


def _are_alike(one: np.ndarray, other: np.ndarray) -> bool:
    return one.shape == other.shape and np.allclose(one, other, rtol=1e-3, atol=1e-4)


@seeded()
def _vectors(
    function: OwnFunction, transformer: Any, texts: list[str], width: int | None
) -> Matrix:
    if transformer is None:
        returned = function(texts)
    else:
        with function.blamed():
            returned = transformer.transform(texts)
    matrix = function.checked(returned, (len(texts), width), SHAPE)
    if sparse.issparse(matrix):
        matrix = matrix.copy()
        matrix.sum_duplicates()  # which sorts the columns too
    return matrix


def _dense(matrix: Matrix) -> np.ndarray:
    return matrix.toarray() if sparse.issparse(matrix) else matrix
