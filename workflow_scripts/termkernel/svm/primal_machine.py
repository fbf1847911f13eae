"""A trained machine whose size does not depend on the number of its examples."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from termkernel.svm import machine
from termkernel.svm.blocks import Block, Matrix
from termkernel.svm.machine import KernelMachine


@dataclass(frozen=True)
class PrimalMachine:
    """A linear function of the views of terms, and a kernel machine on the other views."""

    positions: list[int]  # of the views of terms
    blocks: list[Block]  # theirs, without matrices
    coefficients: list[np.ndarray]  # for each, terms × categories
    intercepts: np.ndarray
    landmark_positions: list[int]
    landmarks: KernelMachine | None

    def decide(self, matrices: Sequence[Matrix], threads: int = 1) -> np.ndarray:
        decisions = np.tile(self.intercepts.astype(float), (matrices[0].shape[0], 1))
        for position, block, own in zip(
            self.positions, self.blocks, self.coefficients, strict=True
        ):
            decisions += weighted_terms(block, matrices[position]) @ own
        if self.landmarks:
            others = [matrices[position] for position in self.landmark_positions]
            decisions += self.landmarks.decide(others, threads)
        return decisions

    def stored(self) -> dict[str, Any]:
        blocks = [block.stored() for block in self.blocks]
        landmarks = self.landmarks and self.landmarks.stored()
        return {**vars(self), "kind": "primal", "blocks": blocks, "landmarks": landmarks}


def restore(blocks: list[Any], landmarks: dict[str, Any] | None, **arrays: Any) -> PrimalMachine:
    restored = machine.restore(**landmarks) if landmarks else None
    return PrimalMachine(blocks=list(map(Block.restore, blocks)), landmarks=restored, **arrays)


def weighted_terms(block: Block, matrix: Matrix) -> Matrix:
    """Mx in single precision. Usually M is 1, and tf-idf has unit length already."""
    if block.normalize or (block.term_weights[0, matrix.indices] != 1).any():
        matrix = block._replace(matrix=matrix).weighted()
    return matrix.astype(np.float32, copy=False)
