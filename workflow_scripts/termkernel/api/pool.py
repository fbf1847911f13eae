"""The rows that `suggest` chooses from."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from termkernel.api.arguments import Rows
from termkernel.config.method import Method
from termkernel.config.schema import Settings
from termkernel.errors import warn
from termkernel.features.sample import Sample
from termkernel.labelling.active_learning import query, without_duplicates
from termkernel.labelling.first_rows import covering_rows, find_clusters
from termkernel.labelling.screening import rank_by_relevance
from termkernel.model.class_review import guesses_of
from termkernel.model.model import Model


@dataclass(frozen=True)
class Pool:
    """The labelled rows and some others as a sample. Its methods speak of the caller's rows."""

    method: Method
    sample: Sample
    outer: np.ndarray  # for each row of the sample's collection, its position among the caller's
    inner: np.ndarray  # the reverse, or -1

    @classmethod
    def of(
        cls, method: Method, rows: Rows, others: np.ndarray, settings: Settings, threads: int
    ) -> "Pool":
        labelled = np.flatnonzero([document.labelled for document in rows.documents])
        outer = np.r_[labelled, others]
        inner = np.full(len(rows.documents), -1)
        inner[outer] = np.arange(len(outer))
        return cls(method, rows.sample(method, outer, settings, threads), outer, inner)

    def ranked(self, category: str, candidates: np.ndarray, model: Model | None) -> np.ndarray:
        """Until the labels have that class and another, only the model knows it, by its name."""
        column = self.sample.categories.index(category)
        if model and not (self.sample.labels[:, column].any() and self.sample.has_two_classes):
            margins = model.decide(self.sample.pool.take(self.inner[candidates]))
            return candidates[np.argsort(-margins[:, column], kind="stable")]
        ranking = rank_by_relevance(self.method, self.sample, category, self.inner[candidates])
        return self.outer[ranking]

    def covering(
        self, model: Model | None, candidates: np.ndarray, count: int, drawn: np.ndarray
    ) -> np.ndarray:
        """The likeliest rows of the listed classes that have no label yet."""
        sample = self.sample
        wanted = np.flatnonzero(~sample.labels.any(axis=0))
        knows_them = sample.descriptions and self.method.reads_class_texts(has_list=True)
        if not (model and knows_them and len(wanted)):
            return candidates[:0]
        if count < len(wanted):
            warn(f"{len(wanted):,} classes have no label yet. Ask for as many rows to cover them.")
        taken = np.r_[sample.texts.rows, self.inner[drawn]]
        distinct = without_duplicates(self.inner[candidates], taken, sample.pool.identities(), ())
        margins = model.decide(sample.pool.take(distinct))
        return self.outer[distinct[covering_rows(margins, wanted, count)]]

    def queried(
        self,
        model: Model | None,
        candidates: np.ndarray,
        count: int,
        drawn: np.ndarray,
        bare_titles: np.ndarray,
        rng: np.random.Generator,
    ) -> np.ndarray:
        inner = self.inner
        batch = query(
            self.method,
            self.sample,
            model,
            inner[candidates],
            count,
            rng,
            also_taken=inner[drawn],
            never_duplicates=set(inner[bare_titles].tolist()),
        )
        return self.outer[batch]

    def guesses(self, model: Model | None, batch: np.ndarray, rows: Rows) -> list[Any]:
        if not model:
            return [None] * len(batch)
        guesses = guesses_of(model, self.sample.pool.take(self.inner[batch]))
        return [rows.label(row, model.categories) for row in guesses]

    def main_groups(self, shuffled: np.ndarray, rows: Rows) -> list[dict[str, Any]]:
        """Their sizes are scaled from the `shuffled` rows to all."""
        return [
            {
                "size": round(cluster.fraction * len(rows.documents)),
                "words": cluster.words,
                "rows": rows.frame.index[self.outer[cluster.typical]].tolist(),
                "texts": [self.sample.pool.collection[row] for row in cluster.typical],
            }
            for cluster in find_clusters(self.method, self.sample, self.inner[shuffled])
        ]
