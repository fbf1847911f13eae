"""Several corpora's results side by side, as tables and in sentences."""

from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

import numpy as np
import pandas as pd

from termkernel.experiment.ranking import Ranking, fewest_corpora, rank
from termkernel.io.spreadsheet import DIGITS
from termkernel.reporting.findings import at_sizes, unfilled
from termkernel.reporting.results import Results
from termkernel.reporting.sweeps import best_points
from termkernel.reporting.wording import listed, p_value, plural, spoken

WINS = [
    "size",
    "method",
    "rival",
    "wins",
    "ties",
    "losses",
    "significant_wins",
    "significant_losses",
]


@dataclass(frozen=True)
class Across:
    runs: dict[str, Results]  # by the corpus's name; all have the same methods

    @property
    def first(self) -> Results:
        return next(iter(self.runs.values()))

    @cached_property
    def table(self) -> pd.DataFrame:
        """Scores by corpus and size. Ranks and ties are those of the figures that are written."""
        tables = {name: run.table() for name, run in self.runs.items()}
        return (
            pd.concat(tables, names=["Corpus"])
            .map(lambda f: round(f, DIGITS))
            .rename_axis(columns=None)
        )

    @cached_property
    def sizes(self) -> list[str]:
        """Smallest first, by the typical number of documents."""
        documents = pd.concat(pd.Series(run.documents, run.sizes) for run in self.runs.values())
        typical = documents.groupby(level=0, sort=False).median()
        return sorted(typical.index, key=lambda size: (size == "all", typical[size]))

    def at(self, size: str) -> pd.DataFrame:
        return self.table.xs(size, level="SampleSize")

    def methods_at(self, size: str) -> list[str]:
        return list(self.at(size).dropna(axis="columns"))

    @cached_property
    def means(self) -> pd.DataFrame:
        """Sizes × methods, over the corpora."""
        return self.table.groupby("SampleSize").mean().loc[self.sizes]

    @cached_property
    def featured(self) -> list[str]:
        """Of a sweep, only the point that is best in the mean over the corpora."""
        return self.first.featured_by(self.means)

    @cached_property
    def rankings(self) -> dict[str, Ranking]:
        """Each size by itself: two sizes of one corpus are no independent evidence."""
        shared = [size for size in self.sizes if len(self.at(size)) > 1]
        if len(self.first.methods) > 1:  # at size 0, one may be left alone
            shared = [size for size in shared if len(self.methods_at(size)) > 1]
        return {size: rank(self.at(size)[self.methods_at(size)]) for size in shared}

    @property
    def is_tested(self) -> bool:
        return any(ranking.p_value is not None for ranking in self.rankings.values())

    def ranks(self) -> pd.DataFrame:
        rows = (
            [size, method, mean, *ranking[1:]]
            for size, ranking in self.rankings.items()
            for method, mean in ranking.ranks.items()
        )
        return pd.DataFrame(rows, columns=["size", "method", "mean_rank", *Ranking._fields[1:]])

    @cached_property
    def wins(self) -> pd.DataFrame:
        at = {size: self.at(size) for size in self.rankings}

        def record(size: str, method: str, rival: str) -> list[object]:
            scores = at[size]
            ahead = np.sign(scores[method] - scores[rival]).tolist()
            sure = [self.runs[n].comparison.against[rival][size][method].sign for n in scores.index]
            return [size, method, rival, *map(ahead.count, (1, 0, -1)), *map(sure.count, (1, -1))]

        rows = [
            record(size, *pair)
            for size in self.rankings
            for pair in permutations(self.methods_at(size), 2)
        ]
        return pd.DataFrame(rows, columns=WINS)

    @property
    def footnotes(self) -> list[str]:
        return self.first.footnotes[1:]

    def findings(self) -> list[str]:
        if len(self.first.methods) == 1:
            return []
        by_size = [self._finding(size, ranking) for size, ranking in self.rankings.items()]
        return [*by_size, *best_points(self.first.swept, self.means)]

    def cautions(self) -> list[str]:
        methods = len(self.first.methods)
        found = []
        if not self.rankings:
            found.append("No two corpora have a size in common, so nothing is ranked.")
        few = [size for size, ranking in self.rankings.items() if ranking.p_value is None]
        if few and methods > 1:
            found.append(
                f"Too few corpora for a test {at_sizes(few, list(self.rankings), denied=True)}: "
                f"it takes {fewest_corpora(methods)}. The ranks describe these corpora alone."
            )
        if untested := [name for name, run in self.runs.items() if not run.has_intervals]:
            found.append(
                f"Too few repeats or test documents to tell a lead within {listed(untested)}."
            )
        if unrun := [size for size in self.first.too_large if size not in self.sizes]:
            sizes = plural("size", len(unrun))
            found.append(f"No corpus is large enough for {sizes} {listed(unrun)}.")
        for name, run in self.runs.items():
            found += [f"{name}: {caution}" for caution in unfilled(run)]
            if lacking := [size for size in self.sizes if size not in run.sizes]:
                found.append(f"{name} was not run {at_sizes(lacking, self.sizes)}.")
        checksums = [run.overview["checksum"] for run in self.runs.values()]
        if twins := [
            n for n, own in zip(self.runs, checksums, strict=True) if checksums.count(own) > 1
        ]:
            found.append(
                f"{listed(twins)} have documents in common, so they are no independent evidence."
            )
        return found

    def _finding(self, size: str, ranking: Ranking) -> str:
        label, ranks = self.first.label, ranking.ranks
        best = list(ranks.index[ranks == ranks.iloc[0]])
        lead = (
            f"At size {spoken(size)}, {listed(map(label, best))} {'have' if best[1:] else 'has'} "
            f"the best mean rank over {ranking.corpora} corpora ({ranks.iloc[0]:.2f})"
        )
        if ranking.p_value is None:
            return f"{lead}."
        if not ranking.is_significant:
            return f"{lead}, but the order could be chance (p = {p_value(ranking.p_value)})."
        behind = [label(method) for method in ranks.index if method not in ranking.groups[0]]
        if not behind:
            return f"{lead}. The methods differ, but no pair of them significantly."
        return f"{lead}, significantly ahead of {listed(behind)}."
