"""Everything that lies between a raw text and what is said of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from termkernel.confidence.abstention import AbstentionRule
from termkernel.confidence.calibrator import Calibrator, Confidence
from termkernel.corpus.duplicates import Seen
from termkernel.corpus.fields import Field
from termkernel.decision import best_margin
from termkernel.errors import TermKernelError
from termkernel.model.no_labels import why_no_claims
from termkernel.model.quantifier import Quantifier
from termkernel.options import option
from termkernel.svm.blocks import Matrix, Predictor, sees_something
from termkernel.views.counts import counts_of
from termkernel.views.texts import FittedView, Texts
from termkernel.views.tokeniser import Tokeniser


class Prediction(NamedTuple):
    """Each array has a row per text."""

    decisions: np.ndarray  # a margin for each category
    scores: np.ndarray  # the margin of the prediction
    is_known: np.ndarray  # whether any view sees something in the text
    confidence: Confidence | None  # if the model has probabilities


@dataclass(frozen=True)
class Model:
    method: str
    categories: list[str]
    single_label: bool
    views: Sequence[FittedView]
    predictor: Predictor
    thresholds: np.ndarray
    tokeniser: Tokeniser  # finds the words that explain a decision, and those that are familiar
    calibration_model: Predictor | None = None  # gives the probabilities, if the predictor cannot
    weight_by_title: dict[str, float] = field(default_factory=dict)  # learned kernel weights

    # Straight from a learner that has them, and not in the model file:
    kernel_weights: np.ndarray | None = None  # per view
    out_of_fold: np.ndarray | None = None  # the margins of the labelled rows,
    calibration_margins: np.ndarray | None = None  # and of the sample's calibration rows,
    left_out_fraction: float = 0.0  # whose models lacked this part of the examples

    # Only a model that is handed to a user has these.
    marking_words: Sequence[list[str]] = ()  # per category: the words most tied to it in training
    text_columns: Sequence[str] = ()  # where `predict` looks for the text,
    label_columns: Sequence[str] = ()  # and `evaluate` for the labels
    separator: str | None = None
    fields: Sequence[Field] = ()  # of its rows, if they are more than a text
    classes: Sequence[Any] = ()  # the categories with the type and order that Python users get
    indicator: bool = False  # the labels came as a 0/1 matrix
    seen: Seen | None = None
    expected: dict[str, Any] | None = None  # the out-of-fold scores
    calibrator: Calibrator | None = None
    quantifier: Quantifier | None = None  # with a calibrator, if enough labelled rows are random

    @property
    def abstention(self) -> AbstentionRule | None:
        return self.calibrator.abstention if self.calibrator else None

    @property
    def has_no_labels(self) -> bool:
        """Whether it was made from the classes' names and unlabelled texts alone."""
        return self.seen is not None and not len(self.seen.copies)

    @cached_property
    def class_columns(self) -> np.ndarray:
        column_of = {name: column for column, name in enumerate(self.categories)}
        return np.array([column_of[str(label)] for label in self.classes])

    def matrices(self, texts: Texts) -> list[Matrix]:
        if not len(texts.rows):
            return []
        return [view.transform(texts) for view in self.views]

    def decide(self, texts: Texts) -> np.ndarray:
        return self._margins_of(self.predictor, self.matrices(texts), texts.threads)

    def margins_to_calibrate(self, matrices: list[Matrix], threads: int) -> np.ndarray:
        """The values that probabilities are made of."""
        return self._margins_of(self.calibration_model or self.predictor, matrices, threads)

    def both_margins(self, matrices: list[Matrix], threads: int) -> tuple[np.ndarray, np.ndarray]:
        """The margins that choose the labels, and the `margins_to_calibrate`."""
        margins = self._margins_of(self.predictor, matrices, threads)
        if not self.calibration_model:
            return margins, margins
        return margins, self.margins_to_calibrate(matrices, threads)

    def predict(self, texts: Texts) -> Prediction:
        matrices = self.matrices(texts)
        margins, to_calibrate = self.both_margins(matrices, texts.threads)
        is_known = np.zeros(len(margins), bool)
        for matrix in matrices:
            is_known |= sees_something(matrix)
        scores = best_margin(margins, self.single_label)
        return Prediction(margins, scores, is_known, self._confidence(texts, margins, to_calibrate))

    def familiarity(self, texts: Texts) -> np.ndarray:
        assert self.calibrator
        counts = counts_of(texts, self.tokeniser)
        return self.calibrator.familiarity(counts, may_lack_text=bool(self.fields))

    def require_calibrator(self, purpose: str) -> Calibrator:
        if self.has_no_labels:
            raise TermKernelError(f"{purpose} needs a model that has labels. {why_no_claims()}")
        if not self.calibrator:
            raise TermKernelError(
                f"{purpose} needs probabilities, and this {self.method} model has none. Fit it "
                f"again, with {option('calibrate', True)}."
            )
        return self.calibrator

    def _confidence(
        self, texts: Texts, margins: np.ndarray, to_calibrate: np.ndarray
    ) -> Confidence | None:
        if not (self.calibrator and self.seen):
            return None
        confidence = self.calibrator.confidence(margins, to_calibrate, self.familiarity(texts))
        positions = self.seen.positions(texts.contents())
        is_seen = positions >= 0
        labels = self.seen.labels[positions[is_seen]].toarray()
        return self.calibrator.with_training_texts(confidence, margins, is_seen, labels)

    def _margins_of(self, predictor: Predictor, matrices: list[Matrix], threads: int) -> np.ndarray:
        if not matrices:
            return np.empty((0, len(self.categories)))
        return predictor.decide(matrices, threads) - self.thresholds
