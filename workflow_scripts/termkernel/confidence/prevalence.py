"""Quantification: the classes' prevalence in a file, by prediction-powered inference.

See Angelopoulos and others (2023). docs/confidence.md has the formula.
"""

from typing import Any, NamedTuple, Self

import numpy as np

from termkernel.confidence.inference import FEWEST_TEXTS, Estimate

Z = 1.96


class Rectifier(NamedTuple):
    """What labelled rows say of the error in a mean probability. Arrays are per category."""

    rows: float  # their effective sample size
    weight: float  # λ: the probabilities count as far as they explain the labels
    labelled: np.ndarray  # the mean label
    predicted: np.ndarray  # the mean out-of-fold probability,
    spread: np.ndarray  # and its variance
    residual: np.ndarray  # the variance of label - λ · probability

    @classmethod
    def of(
        cls, probabilities: np.ndarray, truth: np.ndarray, effective_fraction: float = 1
    ) -> Self | None:
        """One λ for all categories, so that the prevalences of competing ones sum to 1."""
        if len(truth) < FEWEST_TEXTS:
            return None
        spread = probabilities.var(axis=0)
        labelled = truth.mean(axis=0)
        covariance = ((truth - labelled) * probabilities).mean(axis=0)
        weight = float(np.clip(covariance.sum() / max(spread.sum(), 1e-12), 0, 1))
        return cls(
            rows=effective_fraction * len(truth),
            weight=weight,
            labelled=labelled,
            predicted=probabilities.mean(axis=0),
            spread=spread,
            residual=(truth - weight * probabilities).var(axis=0, ddof=1),
        )

    def prevalence(
        self, sums: np.ndarray, new: int, total: int, known: Any = 0, known_variance: Any = 0
    ) -> list[Estimate]:
        """Of `total` rows, so many are `new`, with these `sums` of probabilities.

        The others were trained on, and `known` is the sum of their labels.
        """
        among_new = self.labelled + self.weight * (sums / max(new, 1) - self.predicted)
        prevalence = (among_new.clip(0, 1) * new + known) / total
        # An error that no labelled row shows may still be there.
        per_row = self.residual + 2 / self.rows
        variance = per_row * (new**2 / self.rows + new) + known_variance
        half_width = Z * np.sqrt(variance) / total
        found = np.array([prevalence, prevalence - half_width, prevalence + half_width]).clip(0, 1)
        return [Estimate(*column) for column in found.T.tolist()]

    def is_shifted(self, sums: np.ndarray, new: int) -> np.ndarray:
        """Per category: whether a random sample would hardly give this mean probability."""
        variance = (self.spread + 1 / self.rows) * (1 / self.rows + 1 / new)
        gaps = np.abs(sums / new - self.predicted)
        return gaps > np.sqrt(2 * np.log(100 * len(sums)) * variance)
