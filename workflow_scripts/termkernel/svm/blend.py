"""A predictor whose margins are a weighted mean of other predictors' margins."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from termkernel.decision import CERTAIN
from termkernel.svm.blocks import Matrix, Predictor, restore_predictor, stored_predictor


@dataclass(frozen=True)
class Blend:
    parts: Sequence[Predictor]
    weights: np.ndarray
    offsets: np.ndarray  # per category

    def decide(self, matrices: Sequence[Matrix], threads: int = 1) -> np.ndarray:
        margins = [part.decide(matrices, threads) for part in self.parts]
        return blended(np.array(margins), self.weights, self.offsets)

    def stored(self) -> dict[str, Any]:
        return {**vars(self), "kind": "blend", "parts": list(map(stored_predictor, self.parts))}


def restore(parts: list[dict[str, Any]], weights: np.ndarray, offsets: np.ndarray) -> Blend:
    return Blend([restore_predictor(**part) for part in parts], weights, offsets)


def blended(margins: np.ndarray, weights: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """`margins` is parts × rows × categories."""
    return np.tensordot(weights, without_vetoes(margins), 1) + offsets


def without_vetoes(margins: np.ndarray) -> np.ndarray:
    """A part that has seen no example of a class only says no to it, as it does to most classes."""
    return np.where(np.abs(margins) > CERTAIN / 2, np.sign(margins), margins)
