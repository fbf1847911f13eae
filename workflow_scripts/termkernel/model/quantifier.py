"""What a model keeps of its labelled rows, to correct the prevalence that it sees in a file."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from termkernel.confidence.prevalence import Rectifier
from termkernel.corpus.duplicates import Seen
from termkernel.model.cross_prediction import CrossPredictor
from termkernel.model.format_4 import RowsPredictor
from termkernel.views.sample import Sample
from termkernel.views.texts import FittedView

NO_ROW = -1
PREDICTORS: dict[str, Any] = {"folds": CrossPredictor, "rows": RowsPredictor}


class Reference(NamedTuple):
    """The random labelled texts that stand for a file's new ones."""

    texts: int
    predicted: Rectifier | None  # of those with out-of-fold probabilities,
    alone: Rectifier | None = None  # and of the others, which only a model of many labels has

    @property
    def rectifier(self) -> Rectifier | None:
        if self.predicted and self.alone:
            return self.predicted.with_more_labels(self.alone)
        return self.predicted or self.alone


@dataclass(frozen=True)
class Quantifier:
    """The arrays have a row for each of the model's `Seen` texts."""

    predictor: CrossPredictor | RowsPredictor
    labels: sparse.csr_array
    predictor_rows: np.ndarray  # the text's row in the predictor, or NO_ROW
    is_random: np.ndarray
    groups: np.ndarray  # one number for the texts that go together

    @classmethod
    def of(cls, predictor: CrossPredictor, rows: np.ndarray, sample: Sample, seen: Seen) -> Self:
        """The `predictor` has these `rows` of the sample."""
        positions = seen.positions(sample.texts.contents())
        texts = len(seen.copies)
        predictor_rows = np.full(texts, NO_ROW)
        predictor_rows[positions[rows]] = np.arange(len(rows))
        is_random = np.zeros(texts, bool)
        is_random[positions[sample.is_random]] = True
        groups = np.empty(texts, int)
        groups[positions] = sample.group_numbers
        return cls(predictor, seen.labels, predictor_rows, is_random, groups)

    def reference(self, among: np.ndarray | None = None) -> Reference:
        """Of all the seen texts, or of those `among` them."""
        texts = np.flatnonzero(self.is_random) if among is None else among[self.is_random[among]]
        has_row = self.predictor_rows[texts] != NO_ROW
        predicted = alone = None
        if (these := texts[has_row]).size:
            probabilities = self.predictor.out_of_fold[self.predictor_rows[these]]
            truth = self.labels[these].toarray()
            predicted = Rectifier.of(probabilities, truth, self.groups[these])
        if (others := texts[~has_row]).size:
            alone = Rectifier.of_labels_alone(self.labels[others].toarray(), self.groups[others])
        return Reference(len(texts), predicted, alone)

    def stored(self, model_views: Sequence[FittedView]) -> dict[str, Any]:
        return {
            **self.predictor.stored(model_views),
            "rows": self.predictor_rows,
            "random": self.is_random.astype(np.uint8),
            "groups": self.groups,
        }

    @classmethod
    def restore(
        cls,
        stored: dict[str, Any],
        model_views: Sequence[FittedView],
        single_label: bool,
        seen: Seen,
    ) -> Self:
        predictor = PREDICTORS[stored["kind"]].restore(stored, model_views, single_label)
        arrays = stored["rows"], stored["random"].astype(bool), stored["groups"]
        has_same_texts = {array.shape for array in arrays} == {seen.copies.shape}
        if not has_same_texts or stored["rows"].max() >= len(predictor.labels):
            raise ValueError("The quantifier does not fit the training texts.")
        return cls(predictor, seen.labels, *arrays)
