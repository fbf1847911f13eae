"""A run's results, as every table, plot and page reads them."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import pandas as pd

from termkernel.experiment.comparison import Comparison
from termkernel.experiment.samples import in_order, shots
from termkernel.experiment.scores import read_summary
from termkernel.reporting.sweep_panels import point_titles
from termkernel.reporting.sweeps import Swept
from termkernel.reporting.wording import measure_name

MARKS = {"pool": "†", "test": "‡", "machine": "§"}
MARK_NOTES = {
    "pool": "† also used the training split's texts, without their labels.",
    "test": "‡ also used the test texts, without their labels.",
    "machine": "§ also used a machine's labels for the other training texts.",
}

NO_LABELS_NOTE = "Size 0 has no label from people. It takes the classes' names, or a machine."
SWEEP_NOTE = "The best point of a sweep is picked on the test set, so its score is optimistic."


@dataclass(frozen=True)
class Results:
    summary: pd.DataFrame  # by method and size
    comparison: Comparison
    overview: dict[str, Any]
    warnings: list[str]
    unlabelled_text: dict[str, str | None]  # per method: "pool", "test", "machine" or None
    # The methods that chose their labels, each with its twin that did not, if it was run.
    active: dict[str, str | None] = field(default_factory=dict)
    descriptions: dict[str, str] = field(default_factory=dict)
    too_large: list[str] = field(default_factory=list)  # sizes that one corpus of several lacks
    sweeps: list[dict[str, Any]] = field(default_factory=list)  # the fields of each `Swept`

    @classmethod
    def read(cls, summary: Path, statistics: Path, notes: Path) -> Self:
        comparison = Comparison.read(statistics)
        means = read_summary(summary, comparison.measure)
        return cls(means, comparison, **json.loads(notes.read_bytes()))

    @property
    def measure_name(self) -> str:
        return measure_name(self.comparison.measure)

    @property
    def methods(self) -> list[str]:
        return list(self.summary.index.unique("method"))

    @property
    def swept(self) -> list[Swept]:
        return [Swept(**sweep) for sweep in self.sweeps]

    @property
    def unswept(self) -> list[str]:
        points = {method for sweep in self.swept for method in sweep.methods}
        return [method for method in self.methods if method not in points]

    @cached_property
    def featured(self) -> list[str]:
        """The methods that get a curve: of a sweep, only its best point. Verdicts are over all."""
        return self.featured_by(self.table())

    def featured_by(self, table: pd.DataFrame) -> list[str]:
        best_points = (sweep.best(table) for sweep in self.swept)
        wanted = {*self.unswept, *best_points, self.comparison.baseline}
        return [method for method in self.methods if method in wanted]

    @property
    def rivals(self) -> list[str]:
        return [method for method in self.featured if method != self.comparison.baseline]

    @property
    def sizes(self) -> list[str]:
        return in_order(self.summary.index.unique("size"))

    @property
    def shots(self) -> dict[str, int]:
        """The sizes that are given as labels per class."""
        return {size: each for size in self.sizes if (each := shots(size))}

    @property
    def has_intervals(self) -> bool:
        by_size = self.comparison.main_scores.values()
        return any(score.low is not None for scores in by_size for score in scores.values())

    def column(self, method: str, name: str | None = None) -> list[float]:
        """At the sizes that the method has."""
        return self.table(name)[method].dropna().tolist()

    @property
    def documents(self) -> list[float]:
        """How many are labelled at each size."""
        return self.table("documents").max(axis=1).tolist()

    @property
    def places(self) -> list[float]:
        """The `documents` on a logarithmic axis, where 0 stands a step left of the rest."""
        smallest = min(filter(None, self.documents), default=1)
        return [count or smallest / 2.5 for count in self.documents]

    def table(self, name: str | None = None) -> pd.DataFrame:
        """Sizes × methods, of the mean score or another column of the summary.

        A method that needs labels has NaN at size 0.
        """
        column = self.summary[name or f"{self.comparison.measure}_mean"]
        table = column.unstack("method").loc[self.sizes, self.methods]
        return table.rename_axis("SampleSize")

    def label(self, method: str) -> str:
        return method + self._mark(method)

    def title(self, method: str) -> str:
        """Its label for a paper, where a sweep's point is spelt out."""
        return self._point_titles.get(method, method) + self._mark(method)

    def _mark(self, method: str) -> str:
        return MARKS.get(self.unlabelled_text[method] or "", "")

    @cached_property
    def _point_titles(self) -> dict[str, str]:
        return {name: title for each in self.swept for name, title in point_titles(each).items()}

    @property
    def repeats(self) -> int:
        return int(self.summary.repeats.iloc[0])

    @property
    def footnotes(self) -> list[str]:
        """What stands under every table and plot."""
        used = self.unlabelled_text.values()
        notes = [note for source, note in MARK_NOTES.items() if source in used]
        if "0" in self.sizes:
            notes.append(NO_LABELS_NOTE)
        if self.sweeps:
            notes.append(SWEEP_NOTE)
        return [self.overview["caption"], *notes]
