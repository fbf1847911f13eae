"""One model's scores on labelled rows, with intervals: what `fit` expects, and `evaluate` finds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from termkernel.confidence.inference import UNSEEN_ERROR, Estimate, Evidence, Figure, as_figure
from termkernel.confidence.jackknife import Jackknife
from termkernel.confidence.proportions import effective_fraction, proportion
from termkernel.decision import assign
from termkernel.measures import tally

# Out-of-fold rows train each other's models, so their errors come in pairs.
TRIALS_PER_OUT_OF_FOLD_ROW = 0.5
BINS = 10
MOST_CONFUSIONS = 3


@dataclass(frozen=True)
class Scorecard:
    decisions: np.ndarray
    truth: np.ndarray
    categories: Sequence[str]
    single_label: bool
    groups: np.ndarray  # one number for the rows that go together, as copies of a text do
    out_of_fold: bool = False  # the rows are the model's own

    @cached_property
    def predicted(self) -> np.ndarray:
        return assign(self.decisions, self.single_label)

    @cached_property
    def is_right(self) -> np.ndarray:
        return (self.predicted == self.truth).all(axis=1)

    def figures(self, answered: np.ndarray | None = None) -> dict[str, Figure]:
        found = {"accuracy": self.fraction(self.is_right), **self._averages()}
        if answered is not None:
            found["answered"] = self.fraction(answered)
            found["answered_accuracy"] = self.fraction(self.is_right, among=answered)
        return found

    def fraction(self, marks: np.ndarray, among: Any = slice(None)) -> Figure:
        marks = marks[among]
        trials = len(marks) * self._trials_per_row * effective_fraction(marks, self.groups[among])
        return as_figure(proportion(marks, trials) if trials else None)

    def classes(self) -> list[dict[str, Any]]:
        """Those that some row has, weakest first, with what they are taken for when missed."""
        counted = tally(self.decisions, self.truth, self.single_label)
        scores = counted.per_category()
        false = self.predicted & ~self.truth

        def described(column: int) -> dict[str, Any]:
            instead = false[self.truth[:, column] & ~self.predicted[:, column]].sum(axis=0)
            commonest = np.argsort(-instead, kind="stable")[:MOST_CONFUSIONS]
            return {
                "class": self.categories[column],
                "rows": int(counted.positives[column]),
                **{name: float(scores[name][column]) for name in ("f1", "precision", "recall")},
                "taken_for": {self.categories[c]: int(instead[c]) for c in commonest if instead[c]},
            }

        order = np.lexsort((-counted.positives, scores["f1"]))
        return [described(column) for column in order if counted.positives[column]]

    def reliability(self, confidence: np.ndarray) -> dict[str, Any]:
        """Probability against accuracy in equal bins, and the mean gap between them."""
        bin_of = np.minimum((confidence * BINS).astype(int), BINS - 1)
        bins = [
            {
                "rows": int(inside.sum()),
                "probability": float(confidence[inside].mean()),
                "accuracy": self.fraction(self.is_right, inside),
            }
            for inside in (bin_of == each for each in np.unique(bin_of))
        ]
        gaps = np.abs(np.bincount(bin_of, confidence - self.is_right))
        return {"error": float(gaps.sum() / len(confidence)), "bins": bins}

    def answering(self, certainty: np.ndarray) -> list[dict[str, Any]]:
        """The risk-coverage curve: the accuracy of the surest tenth of the rows, and so on."""
        thresholds = np.unique(np.quantile(certainty, np.arange(BINS) / BINS, method="lower"))
        return [
            {
                "cut": float(threshold),
                "answered": float((certainty >= threshold).mean()),
                "accuracy": self.fraction(self.is_right, certainty >= threshold),
            }
            for threshold in thresholds[::-1]
        ]

    @property
    def _trials_per_row(self) -> float:
        return TRIALS_PER_OUT_OF_FOLD_ROW if self.out_of_fold else 1

    def _averages(self) -> dict[str, Figure]:
        jackknife = Jackknife.deal(self.truth, self.single_label, self.groups, seed=0)
        pseudo = jackknife.pseudo_values(self.decisions[None])
        evidence = Evidence(len(np.unique(self.groups)), one_model=True)
        averages = {}
        for name in ["macro_f1"] if self.single_label else ["macro_f1", "micro_f1"]:
            value, _, high, _ = evidence.estimate(pseudo[name])
            half_width = 1 if high is None else max(high - value, self._least_half_width(name))
            half_width /= np.sqrt(self._trials_per_row)
            if self.out_of_fold and name == "macro_f1" and self.truth.any():
                value = self._expected_macro_f()
            low = max(value - half_width, 0)
            high = min(value + half_width, 1)
            averages[name] = as_figure(Estimate(value, low, high))
        return averages

    def _least_half_width(self, name: str) -> float:
        """A rare class whose few rows are all right, or all wrong, shows the jackknife nothing."""
        counts = self.truth.sum(axis=0)
        counts = counts[counts > 0] if name == "macro_f1" else counts.sum(keepdims=True)
        return 2 * float(np.linalg.norm(UNSEEN_ERROR / (counts + 2))) / max(len(counts), 1)

    def never_answered(self, answered: np.ndarray) -> list[str]:
        found = (self.predicted & self.truth)[answered].any(axis=0)
        return list(compress(self.categories, self.truth.any(axis=0) & ~found))

    def _expected_macro_f(self) -> float:
        """A class that the sample shows k times is judged with k - 1 examples.

        Weighting it by k over the count that was to be expected makes up for that. Those expected
        counts follow a gamma law, whose shape is fitted by moments.
        """
        counted = tally(self.decisions, self.truth, self.single_label)
        shown = counted.positives > 0
        counts = counted.positives[shown]
        f = counted.per_category()["f1"][shown]
        shape = counts.mean() ** 2 / max(counts.var() - counts.mean(), 1e-6)
        return float(np.average(f, weights=counts / (counts + max(shape, 1) - 1)))
