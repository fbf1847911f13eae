"""The rows that `suggest` chooses from."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from termkernel.config.method import Method
from termkernel.config.schema import Settings
from termkernel.data.dataset import Dataset
from termkernel.errors import warn
from termkernel.features.sample import Sample
from termkernel.io.notes import counted
from termkernel.labelling.active_learning import query, without_duplicates
from termkernel.labelling.clusters import Cluster, find_clusters, find_new_subjects
from termkernel.labelling.first_rows import covering_rows
from termkernel.labelling.screening import rank_by_relevance
from termkernel.model.class_review import guesses_of
from termkernel.model.model import Scorer
from termkernel.model.training import Training


@dataclass(frozen=True)
class Pool:
    """The labelled rows and some others as a sample. Its methods speak of the whole dataset."""

    training: Training
    outer: np.ndarray  # for each row of the sample's collection, its position in the whole dataset
    inner: np.ndarray  # the reverse, or -1

    @classmethod
    def of(
        cls, method: Method, dataset: Dataset, others: np.ndarray, settings: Settings, threads: int
    ) -> "Pool":
        outer = np.r_[np.flatnonzero(dataset.is_labelled), others]
        inner = np.full(len(dataset), -1)
        inner[outer] = np.arange(len(outer))
        some = dataset.take(outer)
        return cls(Training.of(some, method, settings, threads, with_unlabelled=True), outer, inner)

    @property
    def method(self) -> Method:
        return self.training.method

    @property
    def sample(self) -> Sample:
        return self.training.sample

    def ranked(self, category: str, candidates: np.ndarray, model: Scorer | None) -> np.ndarray:
        """Only the model knows a machine's labels, or a class without labels by its name."""
        column = self.sample.categories.index(category)
        has_examples = self.sample.labels[:, column].any() and self.sample.has_two_classes
        if model and (self.sample.machine or not has_examples):
            margins = model.decide(self.sample.pool.take(self.inner[candidates]))
            return candidates[np.argsort(-margins[:, column], kind="stable")]
        ranking = rank_by_relevance(self.method, self.sample, category, self.inner[candidates])
        return self.outer[ranking]

    def covering(
        self, model: Scorer | None, candidates: np.ndarray, count: int, drawn: np.ndarray
    ) -> np.ndarray:
        """The likeliest rows of the listed classes that have no label yet."""
        sample = self.sample
        wanted = np.flatnonzero(~sample.with_machines.labels.any(axis=0))
        knows_them = sample.descriptions and self.method.reads_class_texts(has_list=True)
        if not (model and knows_them and len(wanted)):
            return candidates[:0]
        if count < len(wanted):
            warn(
                f"{counted(len(wanted), 'class has', 'classes have')} no label yet, and this batch "
                "is too small to offer a row for each."
            )
        taken = np.r_[sample.texts.rows, self.inner[drawn]]
        distinct = without_duplicates(self.inner[candidates], taken, sample.pool.identities(), ())
        margins = model.decide(sample.pool.take(distinct))
        return self.outer[distinct[covering_rows(margins, wanted, count)]]

    def queried(
        self,
        model: Scorer | None,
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

    def guesses(self, model: Scorer | None, batch: np.ndarray) -> list[Any]:
        if not (model and len(batch)):
            return [None] * len(batch)
        guesses = guesses_of(model, self.sample.pool.take(self.inner[batch]))
        return [self.training.dataset.label_of(row, model.categories) for row in guesses]

    def main_groups(self, shuffled: np.ndarray, dataset: Dataset) -> list[dict[str, Any]]:
        clusters = find_clusters(self.method, self.sample, self.inner[shuffled])
        return self._as_groups(clusters, dataset)

    def new_subjects(
        self, model: Scorer, shuffled: np.ndarray, dataset: Dataset
    ) -> list[dict[str, Any]]:
        clusters = find_new_subjects(self.method, self.sample, model, self.inner[shuffled])
        return self._as_groups(clusters, dataset)

    def _as_groups(self, clusters: list[Cluster], dataset: Dataset) -> list[dict[str, Any]]:
        """Their sizes are scaled to all the unlabelled rows."""
        return [
            {
                "size": round(cluster.fraction * int((~dataset.is_labelled).sum())),
                "words": cluster.words,
                "rows": [dataset.places[row] for row in self.outer[cluster.typical]],
                "texts": [self.sample.pool.collection[row] for row in cluster.typical],
            }
            for cluster in clusters
        ]
