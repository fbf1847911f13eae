"""One model's scores on labelled rows, with intervals: what `fit` expects, and `evaluate` finds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from termkernel.claims.intervals import (
    FEWEST_TEXTS,
    Estimate,
    Evidence,
    Figure,
    Jackknife,
    as_figure,
    bounds,
    effective_fraction,
    paired_lead,
    proportion,
)
from termkernel.decision import assign
from termkernel.measures import tally
from termkernel.seeds import USUAL_SEED

BINS = 10
MOST_CONFUSIONS = 3


@dataclass(frozen=True)
class Scorecard:
    decisions: np.ndarray
    truth: np.ndarray
    categories: Sequence[str]
    single_label: bool
    groups: np.ndarray  # one number for the rows that go together, as copies of a text do
    overlap: float = 1  # if the rows are the model's own, out of fold: their `overlap_factor`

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
        trials = len(marks) * effective_fraction(marks, self.groups[among]) / self.overlap
        return as_figure(proportion(marks, trials) if trials else None)

    def take(self, rows: np.ndarray) -> "Scorecard":
        arrays = {name: vars(self)[name][rows] for name in ("decisions", "truth", "groups")}
        return replace(self, **arrays)

    def lead_over(self, other: "Scorecard") -> Estimate:
        """In accuracy, on the same rows."""
        return paired_lead(self.is_right, other.is_right, self.groups, overlap=self.overlap)

    def workload(self, answered: np.ndarray) -> dict[str, Figure]:
        """Of all rows, the shares that get an answer, and a wrong one; the answers' accuracy."""
        return {
            "answered": self.fraction(answered),
            "wrong": self.fraction(answered & ~self.is_right),
            "accuracy": self.fraction(self.is_right, among=answered),
        }

    def beside(self, decisions: np.ndarray, rows: np.ndarray, overlap: float) -> dict[str, Any]:
        """Another's scores on the marked `rows`, if they are enough, and this one's lead."""
        found = {"rows": int(rows.sum())}
        if rows.sum() < FEWEST_TEXTS:
            return found
        own = self.take(rows)
        other = replace(own, decisions=decisions[rows], overlap=overlap)
        lead = as_figure(own.lead_over(other))
        return found | other.figures() | {"lead": lead, "classes": other.classes()}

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

    def _averages(self) -> dict[str, Figure]:
        """Each end of an interval is the further of two, since either method alone can fail."""
        jackknife = Jackknife.deal(self.truth, self.single_label, self.groups, USUAL_SEED)
        pseudo = jackknife.pseudo_values(self.decisions[None])
        averages = {}
        for name in ["macro_f1"] if self.single_label else ["macro_f1", "micro_f1"]:
            value, _, high, _ = Evidence(len(self.truth), one_model=True).estimate(pseudo[name])
            by_jackknife = 1 if high is None else (high - value) * np.sqrt(self.overlap)
            below, above = np.maximum(by_jackknife, self._reach_by_counts(name))
            if self.overlap > 1 and name == "macro_f1" and self.truth.any():
                value = self._expected_macro_f()
            low, high = np.clip([value - below, value + above], 0, 1).tolist()
            averages[name] = as_figure(Estimate(value, low, high))
        return averages

    def _reach_by_counts(self, name: str) -> np.ndarray:
        """A rare class whose few rows are all right, or all wrong, shows the jackknife nothing.

        F is 2J / (1 + J), where J is a proportion: of the rows that have a class or are given it,
        those with both. The classes' distances to their bounds on J add up in squares.
        """
        hits, trials = ((self.predicted & self.truth), (self.predicted | self.truth))
        is_counted = self.truth.any(axis=0) if name == "macro_f1" else slice(None)
        counts = np.array([hits.sum(axis=0), trials.sum(axis=0)])[:, is_counted]
        if name == "micro_f1":
            counts = counts.sum(axis=1, keepdims=True)
        if not counts.any():
            return np.ones(2)
        jaccard = np.array([counts[0] / counts[1], *bounds(*counts)])
        f, *ends = 2 * jaccard / (1 + jaccard)
        return np.linalg.norm(ends - f, axis=1) / len(f)

    def recall_with_blanks(self, category: str, answered: np.ndarray) -> Figure:
        """The fraction of a class that is not answered as something else."""
        column = self.categories.index(category)
        return self.fraction(self.predicted[:, column] | ~answered, among=self.truth[:, column])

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
