"""A run's results, as every table, plot and page reads them."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import pandas as pd

from termkernel.experiment.comparison import MAIN, Comparison
from termkernel.experiment.samples import in_order, shots
from termkernel.experiment.scores import read_summary
from termkernel.reporting.sweeps import Swept

MARKS = {"pool": "†", "test": "‡"}
MARK_NOTES = {
    "pool": "† also used the training split's texts, without their labels.",
    "test": "‡ also used the test texts, without their labels.",
}

NO_LABELS_NOTE = "Size 0 has the classes' names and no label, which not every method can use."
SWEEP_NOTE = "The best point of a sweep is picked on the test set, so its score is optimistic."


@dataclass(frozen=True)
class Results:
    summary: pd.DataFrame  # by method and size
    comparison: Comparison
    overview: dict[str, Any]
    warnings: list[str]
    unlabelled_text: dict[str, str | None]  # per method: "pool", "test" or None
    # The methods that chose their labels, each with its twin that did not, if it was run.
    active: dict[str, str | None] = field(default_factory=dict)
    descriptions: dict[str, str] = field(default_factory=dict)
    too_large: list[str] = field(default_factory=list)  # sizes that one corpus of several lacks
    sweeps: list[dict[str, Any]] = field(default_factory=list)  # the fields of each `Swept`

    @classmethod
    def read(cls, summary: Path, statistics: Path, notes: Path) -> Self:
        return cls(
            read_summary(summary), Comparison.read(statistics), **json.loads(notes.read_bytes())
        )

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
        best_points = (sweep.best(self.table()) for sweep in self.swept)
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
        by_size = self.comparison.scores[MAIN].values()
        return any(score.low is not None for scores in by_size for score in scores.values())

    def column(self, method: str, name: str = "macro_f1_mean") -> list[float]:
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

    def table(self, name: str = "macro_f1_mean") -> pd.DataFrame:
        """Sizes × methods, as in the study. A method that needs labels has NaN at size 0."""
        table = self.summary[name].unstack("method").loc[self.sizes, self.methods]
        return table.rename_axis("SampleSize")

    def label(self, method: str) -> str:
        return method + MARKS.get(self.unlabelled_text[method] or "", "")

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
