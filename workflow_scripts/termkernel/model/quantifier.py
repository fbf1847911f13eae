"""What a model keeps of its labelled rows, to correct the prevalence that it sees in a file."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from termkernel.confidence.prevalence import Rectifier
from termkernel.confidence.sampling import OF_CLASSES, signs_of
from termkernel.corpus.duplicates import Seen
from termkernel.model.cross_prediction import CrossPredictor
from termkernel.model.format_4 import RowsPredictor
from termkernel.views.sample import Sample
from termkernel.views.texts import FittedView

NO_ROW = -1
PREDICTORS: dict[str, Any] = {"folds": CrossPredictor, "rows": RowsPredictor}


@dataclass(frozen=True)
class Reference:
    """The random labelled texts that stand for a file's new ones."""

    texts: int
    # Of those among them that have out-of-fold probabilities:
    signs: np.ndarray
    truth: np.ndarray
    groups: np.ndarray
    alone: Rectifier | None  # of the others, which only a model of many labels has
    # For rows of their own period, if blocks of time were held out. The folds' models would know
    # more of such a row than of a labelled one, so only the labels count.
    in_time: Rectifier | None

    @cached_property
    def rectifier(self) -> Rectifier:
        if self.in_time:
            return self.in_time
        if self.alone and not len(self.truth):
            return self.alone
        predicted = Rectifier.of(self.signs[:, OF_CLASSES], self.truth, self.groups)
        return predicted.with_more_labels(self.alone) if self.alone else predicted


@dataclass(frozen=True)
class Quantifier:
    predictor: CrossPredictor | RowsPredictor
    familiarity: np.ndarray  # of the predictor's rows, as new texts
    # For each of the model's `Seen` texts:
    labels: sparse.csr_array
    predictor_rows: np.ndarray  # the text's row in the predictor, or NO_ROW
    is_random: np.ndarray
    groups: np.ndarray  # one number for the texts that go together
    families: np.ndarray | None  # the same without blocks of time, if there are such

    @classmethod
    def of(
        cls,
        predictor: CrossPredictor,
        rows: np.ndarray,
        familiarity: np.ndarray,
        sample: Sample,
        seen: Seen,
    ) -> Self:
        """The `predictor` has these `rows` of the sample."""
        positions = seen.positions(sample.texts.contents())
        texts = len(seen.copies)
        predictor_rows = np.full(texts, NO_ROW)
        predictor_rows[positions[rows]] = np.arange(len(rows))
        is_random = np.zeros(texts, bool)
        is_random[positions[sample.is_random]] = True
        groups = np.empty(texts, int)
        groups[positions] = sample.group_numbers
        families = np.arange(texts) if sample.has_blocks_of_time else None
        if families is not None and sample.families is not None:
            families[positions] = sample.families
        return cls(
            predictor,
            familiarity.astype(np.float32),
            seen.labels,
            predictor_rows,
            is_random,
            groups,
            families,
        )

    def reference(self, among: np.ndarray | None = None) -> Reference:
        """Of all the seen texts, or of those `among` them."""
        texts = np.flatnonzero(self.is_random) if among is None else among[self.is_random[among]]
        has_row = self.predictor_rows[texts] != NO_ROW
        these, others = texts[has_row], texts[~has_row]
        rows = self.predictor_rows[these]
        single_label = self.predictor.single_label
        signs = signs_of(self.predictor.out_of_fold[rows], self.familiarity[rows], single_label)
        alone = None
        if len(others):
            alone = Rectifier.of_labels_alone(self.labels[others].toarray(), self.groups[others])
        in_time = None
        if self.families is not None and len(texts):
            in_time = Rectifier.of_labels_alone(self.labels[texts].toarray(), self.families[texts])
        truth = self.labels[these].toarray()
        return Reference(len(texts), signs, truth, self.groups[these], alone, in_time)

    def stored(self, model_views: Sequence[FittedView]) -> dict[str, Any]:
        return {
            **self.predictor.stored(model_views),
            "familiarity": self.familiarity,
            "rows": self.predictor_rows,
            "random": self.is_random.astype(np.uint8),
            "groups": self.groups,
            "families": self.families,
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
        arrays = stored["rows"], stored["random"].astype(bool), stored["groups"], stored["families"]
        has_same_texts = {array.shape for array in arrays if array is not None} == {
            seen.copies.shape
        }
        has_same_rows = stored["familiarity"].shape == (len(predictor.labels),)
        if not (has_same_texts and has_same_rows) or stored["rows"].max() >= len(predictor.labels):
            raise ValueError("The quantifier does not fit the training texts.")
        return cls(predictor, stored["familiarity"], seen.labels, *arrays)
