"""Linear decisions on weighted vectors, one per category."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from termkernel.decision import constant_decisions
from termkernel.memory import require_memory
from termkernel.progress import progress
from termkernel.svm.blocks import Block, Matrix, Resources, row_for


@dataclass
class LinearMachine:
    blocks: Sequence[Block]
    coefficients: np.ndarray  # categories × the columns of `joined`
    intercepts: np.ndarray

    def __post_init__(self) -> None:
        self.blocks = [block._replace(matrix=None) for block in self.blocks]

    def decide(self, matrices: Sequence[Matrix], threads: int = 1) -> np.ndarray:
        blocks = [b._replace(matrix=x) for b, x in zip(self.blocks, matrices, strict=True)]
        if has_common_weights(blocks):
            return joined(blocks, 0) @ self.coefficients.T + self.intercepts
        sums = [joined(blocks, category) @ row for category, row in enumerate(self.coefficients)]
        return np.column_stack(sums) + self.intercepts

    def stored(self) -> dict[str, Any]:
        blocks = [block.stored() for block in self.blocks]
        arrays = {"coefficients": self.coefficients, "intercepts": self.intercepts}
        return {"kind": "linear", "blocks": blocks, **arrays}


def restore(blocks: list[Any], coefficients: np.ndarray, intercepts: np.ndarray) -> LinearMachine:
    kept = [Block.restore(block) for block in blocks]
    return LinearMachine(kept, coefficients, intercepts.reshape(len(coefficients)))


def has_common_weights(blocks: Sequence[Block]) -> bool:
    """Whether every category has the same M."""
    return all(len(block.term_weights) == 1 for block in blocks)


def joined(blocks: Sequence[Block], category: int) -> sparse.csr_array:
    """One category's Mx of every view, side by side, as liblinear reads it."""
    parts = []
    for block in blocks:
        part = block._replace(matrix=sparse.csr_array(block.matrix)).for_kernel(category).weighted()
        # Equal kernel weights change nothing.
        parts.append(part * np.sqrt(block.kernel_weight * len(blocks)))
    matrix = sparse.hstack(parts, format="csr")
    return sparse.csr_array((matrix.data, *sparse.safely_cast_index_arrays(matrix)), matrix.shape)


def kept_columns(blocks: Sequence[Block], category: int) -> np.ndarray | slice:
    """Of `joined`: all but those whose weight is 0, such as the terms that are not selected."""
    is_kept = np.concatenate([row_for(category, block.term_weights) != 0 for block in blocks])
    return np.flatnonzero(is_kept) if is_kept.any() and not is_kept.all() else slice(None)


def features(blocks: Sequence[Block], category: int) -> sparse.csr_array:
    """What a scikit-learn model is given. Smoothing, for one, would count the other columns too."""
    return joined(blocks, category)[:, kept_columns(blocks, category)]


def _no_coefficients(blocks: Sequence[Block], labels: np.ndarray) -> np.ndarray:
    columns = sum(block.matrix.shape[1] for block in blocks)
    require_memory(labels.shape[1], columns, "terms", "or choose the method T or TS")
    return np.zeros((labels.shape[1], columns))


def fit_together(
    blocks: Sequence[Block],
    labels: np.ndarray,
    fit_all: Callable[[sparse.csr_array, np.ndarray], tuple[np.ndarray, np.ndarray | float]],
) -> LinearMachine:
    """For classes that compete under one M.

    `fit_all` gets each row's class, and returns coefficients and intercepts for those that occur.
    """
    coefficients = _no_coefficients(blocks, labels)
    intercepts = constant_decisions(labels)
    classes = np.flatnonzero(labels.any(axis=0))
    kept = np.arange(coefficients.shape[1])[kept_columns(blocks, 0)]
    coefficients[np.ix_(classes, kept)], offsets = fit_all(features(blocks, 0), labels.argmax(1))
    intercepts[classes] += offsets
    return LinearMachine(blocks, coefficients, intercepts)


def fit_each_category(
    blocks: Sequence[Block],
    labels: np.ndarray,
    resources: Resources,
    fit_one: Callable[[sparse.csr_array, np.ndarray], tuple[np.ndarray, float]],
) -> LinearMachine:
    """`fit_one` gets the labelled rows alone, and returns the coefficients and the intercept."""
    if blocks[0].matrix.shape[0] > len(labels):
        blocks = [block.take(slice(len(labels))) for block in blocks]
    coefficients = _no_coefficients(blocks, labels)
    intercepts = constant_decisions(labels)
    shared = features(blocks, 0) if has_common_weights(blocks) else None
    trainable = np.flatnonzero(intercepts == 0)
    for category in progress(trainable, "Training categories", wanted=resources.verbose):
        matrix = features(blocks, category) if shared is None else shared
        kept = kept_columns(blocks, category)
        coefficients[category, kept], intercepts[category] = fit_one(matrix, labels[:, category])
    return LinearMachine(blocks, coefficients, intercepts)
