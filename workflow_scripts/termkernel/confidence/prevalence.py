"""The classes' shares of a file, by prediction-powered inference (Angelopoulos et al., 2023)."""

from typing import NamedTuple, Self

import numpy as np

from termkernel.confidence.inference import FEWEST_TEXTS, Estimate

Z = 1.96


class Rectifier(NamedTuple):
    """What labelled rows say of the error in a mean probability. Arrays are per category."""

    rows: int
    weight: float  # λ: the probabilities count as far as they explain the labels
    labelled: np.ndarray  # the mean label
    predicted: np.ndarray  # the mean held-out probability,
    spread: np.ndarray  # and its variance
    residual: np.ndarray  # the variance of label - λ · probability

    @classmethod
    def of(cls, probabilities: np.ndarray, truth: np.ndarray) -> Self | None:
        """One λ for all categories, so that competing ones' shares sum to 1."""
        if len(truth) < FEWEST_TEXTS:
            return None
        spread, labelled = probabilities.var(axis=0), truth.mean(axis=0)
        slope = ((truth - labelled) * probabilities).mean(axis=0).sum() / max(spread.sum(), 1e-12)
        weight = float(np.clip(slope, 0, 1))
        residual = (truth - weight * probabilities).var(axis=0, ddof=1)
        return cls(len(truth), weight, labelled, probabilities.mean(axis=0), spread, residual)

    def shares(self, sums: np.ndarray, rows: int, known: np.ndarray, total: int) -> list[Estimate]:
        """Of `total` rows, `rows` are new, with these `sums` of probabilities. The others were
        trained on, and `known` has the sums of their labels."""
        shares = self.labelled + self.weight * (sums / max(rows, 1) - self.predicted)
        shares = shares.clip(0, 1)
        # An error that no labelled row shows may still be there.
        variance = (self.residual + 1 / self.rows) * (1 / self.rows + 1 / max(rows, 1))
        ends = (shares - Z * np.sqrt(variance), shares + Z * np.sqrt(variance))
        whole = (np.array([shares, *ends]).clip(0, 1) * rows + known) / total
        return [Estimate(*column) for column in whole.T.tolist()]

    def shifted(self, sums: np.ndarray, rows: int) -> np.ndarray:
        """The categories whose mean probability a random sample would hardly give."""
        variance = (self.spread + 1 / self.rows) * (1 / self.rows + 1 / rows)
        gaps = np.abs(sums / rows - self.predicted)
        return gaps > np.sqrt(2 * np.log(100 * len(sums)) * variance)
