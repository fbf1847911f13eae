"""Linear decisions on weighted vectors, one per category."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from termkernel.decision import constant_decisions
from termkernel.memory import require_memory
from termkernel.progress import progress
from termkernel.svm.blocks import Block, Matrix, Resources, products, row_for


@dataclass(frozen=True)
class LinearMachine:
    blocks: Sequence[Block]  # each matrix holds the categories' coefficients for that view's Mx
    intercepts: np.ndarray

    def decide(self, matrices: Sequence[Matrix], threads: int = 1) -> np.ndarray:
        return self.intercepts + sum(
            products(matrix, block.matrix * block.weights) / _lengths(matrix, block)
            for block, matrix in zip(self.blocks, matrices, strict=True)
        )

    def stored(self) -> dict[str, Any]:
        blocks = [
            {"coefficients": coefficients, "weights": weights, "normalize": normalize}
            for coefficients, weights, normalize, *_ in self.blocks
        ]
        return {"kind": "linear", "blocks": blocks, "intercepts": self.intercepts}


def restore(blocks: list[dict[str, Any]], intercepts: np.ndarray) -> LinearMachine:
    if any(len(block["coefficients"]) != len(intercepts) for block in blocks):
        raise ValueError("The arrays do not fit together.")
    kept = [Block(b["coefficients"], b["weights"], b["normalize"]) for b in blocks]
    return LinearMachine(kept, intercepts)


def joined(blocks: Sequence[Block], category: int) -> sparse.csr_array:
    """One category's Mx of every view, side by side, as liblinear reads it."""
    parts = []
    for block, scale in zip(blocks, _scales(blocks), strict=True):
        block = block._replace(weights=row_for(category, block.weights)[None])
        part = sparse.csr_array(block.matrix, copy=True)
        part.data *= scale * block.weights[0, part.indices]
        part.data /= np.repeat(_lengths(block.matrix, block), np.diff(part.indptr))
        parts.append(part)
    matrix = sparse.hstack(parts, format="csr")
    return sparse.csr_array((matrix.data, *sparse.safely_cast_index_arrays(matrix)), matrix.shape)


def no_coefficients(blocks: Sequence[Block], labels: np.ndarray) -> np.ndarray:
    columns = sum(block.matrix.shape[1] for block in blocks)
    require_memory(labels.shape[1], columns, "terms", "or choose the method T or TS")
    return np.zeros((labels.shape[1], columns))


def linear_machine(
    blocks: Sequence[Block], coefficients: np.ndarray, intercepts: np.ndarray
) -> LinearMachine:
    """`coefficients` are categories × the columns of `joined`."""
    parts = np.hsplit(coefficients, np.cumsum([block.matrix.shape[1] for block in blocks[:-1]]))
    views = zip(blocks, parts, _scales(blocks), strict=True)
    return LinearMachine([b._replace(matrix=part * scale) for b, part, scale in views], intercepts)


def fit_each_category(
    blocks: Sequence[Block], labels: np.ndarray, resources: Resources,
    fit_one: Callable[[sparse.csr_array, np.ndarray], tuple[np.ndarray, float]],
) -> LinearMachine:  # fmt: skip
    coefficients, intercepts = no_coefficients(blocks, labels), constant_decisions(labels)
    shared = joined(blocks, 0) if all(len(block.weights) == 1 for block in blocks) else None
    trainable = np.flatnonzero(intercepts == 0)
    for category in progress(trainable, "Training categories", wanted=resources.verbose):
        matrix = joined(blocks, category) if shared is None else shared
        coefficients[category], intercepts[category] = fit_one(matrix, labels[:, category])
    return linear_machine(blocks, coefficients, intercepts)


def _scales(blocks: Sequence[Block]) -> np.ndarray:
    """With equal shares, the views stand side by side as they are."""
    return np.sqrt([block.share * len(blocks) for block in blocks])


def _lengths(matrix: Matrix, block: Block) -> np.ndarray:
    """What each Mx is divided by: documents × rows of M."""
    if not block.normalize:
        return np.ones((matrix.shape[0], 1))
    lengths = np.sqrt(products(matrix**2, block.weights**2))
    return np.where(lengths > 0, lengths, 1)
