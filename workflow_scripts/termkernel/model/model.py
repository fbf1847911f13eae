"""Everything that lies between a raw text and what is said of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Protocol, Self, cast

import numpy as np

from termkernel.claims.abstention import AbstentionRule, AccuracyCut, why_no_promise
from termkernel.claims.calibrator import Calibrator, Confidence
from termkernel.claims.intervals import FEWEST_TEXTS
from termkernel.claims.no_claims import how_to_get_random_rows, what_a_promise_takes, why_no_sample
from termkernel.claims.novelty import Novelty
from termkernel.claims.quantifier import Quantifier
from termkernel.data.dataset import Schema
from termkernel.data.duplicates import Seen, fingerprints, positions_among
from termkernel.decision import best_margin
from termkernel.errors import TermKernelError
from termkernel.features.columns import Columns, Cycle
from termkernel.features.counts import counts_of
from termkernel.features.texts import FittedView, Texts
from termkernel.features.tokeniser import Tokeniser
from termkernel.options import option
from termkernel.svm.blocks import Matrix, Predictor, sees_something

WELL_KNOWN = 0.8  # of a text's letters, in the words of labelled texts


class EncoderOutput(FittedView, Protocol):
    """An `Embedding`. To import that would rerun every method when an encoder's library changes."""

    @property
    def encoder(self) -> Any: ...

    def own_words(self, texts: Texts) -> list[str]: ...

    def are_legible(self, texts: Texts) -> np.ndarray: ...


class Prediction(NamedTuple):
    """Each array has a row per text."""

    decisions: np.ndarray  # a margin for each category
    scores: np.ndarray  # the margin of the prediction
    is_known: np.ndarray  # whether any view sees something in the text
    is_odd: np.ndarray  # per field: whether its value is unlike all that training has seen
    is_foreign: np.ndarray  # whether the text is in a language that the model cannot read
    confidence: Confidence | None  # if the model has probabilities


class Taught(NamedTuple):
    """The texts that a model has learned from a machine, with their out-of-fold margins.

    Its own margins would echo the machine's label, and be as sure of a wrong one as of a right one.
    """

    fingerprints: np.ndarray  # ascending
    margins: np.ndarray

    @classmethod
    def of(cls, texts: Texts, margins: np.ndarray) -> Self:
        prints = fingerprints(row.identity for row in texts.contents())
        prints, first = np.unique(prints, return_index=True)
        return cls(prints, margins[first].astype(np.float16))


@dataclass(frozen=True)
class Scorer:
    """From texts to margins. It is all that an experiment needs of a model."""

    method: str
    categories: list[str]
    single_label: bool
    views: Sequence[FittedView]
    predictor: Predictor
    thresholds: np.ndarray
    tokeniser: Tokeniser  # finds the words that explain a decision, and those that are familiar
    calibration_model: Predictor | None = None  # gives the probabilities, if the predictor cannot
    weight_by_title: dict[str, float] = field(default_factory=dict)  # learned kernel weights
    checks_language: bool = False  # whether it leaves blank what its encoders cannot read
    taught: Taught | None = None

    # Straight from a learner that has them, and not in the model file:
    kernel_weights: np.ndarray | None = None  # per view
    out_of_fold: np.ndarray | None = None  # the margins of the labelled rows,
    calibration_margins: np.ndarray | None = None  # and of the sample's calibration rows,
    left_out_fraction: float = 0.0  # whose models lacked this part of the examples
    machine_weight: float = 0.0  # that the model with a machine's labels has in the predictor

    @property
    def encoder_outputs(self) -> dict[int, EncoderOutput]:
        """By their position among the views."""
        return {
            position: cast(EncoderOutput, view)
            for position, view in enumerate(self.views)
            if getattr(view, "part", None) == "output"
        }

    def encoded_lengths(self, texts: Texts) -> np.ndarray:
        """The characters of each text's own words, as an encoder reads them. Without one, 0."""
        view = next(iter(self.encoder_outputs.values()), None)
        return (
            np.array(list(map(len, view.own_words(texts)))) if view else np.zeros(len(texts.rows))
        )

    def are_foreign(self, texts: Texts, familiarity: np.ndarray | float = 0.0) -> np.ndarray:
        """Marks the texts that no encoder can read, unless the labels have taught their words."""
        is_foreign = np.full(len(texts.rows), self.checks_language) & (familiarity < WELL_KNOWN)
        for view in self.encoder_outputs.values():
            is_foreign[is_foreign] = ~view.are_legible(texts.take(is_foreign))
        return is_foreign

    def matrices(self, texts: Texts) -> list[Matrix]:
        if not len(texts.rows):
            return []
        return [view.transform(texts) for view in self.views]

    def decide(self, texts: Texts) -> np.ndarray:
        margins = self._margins_of(self.predictor, self.matrices(texts), texts.threads)
        return self.as_if_new(texts, margins)

    def as_if_new(self, texts: Texts, margins: np.ndarray) -> np.ndarray:
        if self.taught:
            positions = positions_among(self.taught.fingerprints, texts.contents())
            margins[positions >= 0] = self.taught.margins[positions[positions >= 0]]
        return margins

    def margins_to_calibrate(self, matrices: list[Matrix], threads: int) -> np.ndarray:
        """The values that probabilities are made of."""
        return self._margins_of(self.calibration_model or self.predictor, matrices, threads)

    def both_margins(self, texts: Texts, matrices: list[Matrix]) -> tuple[np.ndarray, np.ndarray]:
        """The margins that choose the labels, and the `margins_to_calibrate`."""
        margins = self.as_if_new(texts, self._margins_of(self.predictor, matrices, texts.threads))
        if not self.calibration_model:
            return margins, margins
        return margins, self.as_if_new(texts, self.margins_to_calibrate(matrices, texts.threads))

    def _margins_of(self, predictor: Predictor, matrices: list[Matrix], threads: int) -> np.ndarray:
        if not matrices:
            return np.empty((0, len(self.categories)))
        return predictor.decide(matrices, threads) - self.thresholds


@dataclass(frozen=True)
class Claims:
    """What is said of a model. docs/commands.md says what each claim rests on."""

    expected: dict[str, Any] | None = None  # the out-of-fold scores
    calibrator: Calibrator | None = None
    quantifier: Quantifier | None = None  # with a calibrator, if enough labelled rows are random
    novelty: Novelty | None = None  # with a promise
    no_sample: str | None = None  # why some labelled rows, or all, can bear no claim
    withdrawn_promise: float | None = None  # that was made on such rows

    @property
    def abstention(self) -> AbstentionRule | None:
        if self.withdrawn_promise:
            return AbstentionRule(AccuracyCut(self.withdrawn_promise, None, 0), {})
        return self.calibrator.abstention if self.calibrator else None

    @property
    def why_no_answers(self) -> str | None:
        """If it was asked for a promise that its labels cannot support."""
        rule = self.abstention
        if not rule or rule.is_supported:
            return None
        if self.withdrawn_promise:
            return f"{self.no_sample} So its promise is withdrawn: fit it again."
        if self.no_sample and not self.expected:
            return why_no_sample(self.no_sample, has_claims=False)
        if self.calibrator and not len(self.calibrator.reference):
            return f"Too few labelled rows are random. {what_a_promise_takes(rule.promises)}"
        return " ".join(why_no_promise(rule))


@dataclass(frozen=True, kw_only=True)
class Model(Scorer):
    """A scorer as it is handed to a user."""

    schema: Schema
    seen: Seen | None  # the training texts
    marking_words: Sequence[list[str]]  # per category: the words most tied to it in training
    claims: Claims

    @property
    def has_no_labels(self) -> bool:
        """Whether it was made without people's labels: from the classes' names, or a machine."""
        return self.seen is not None and not len(self.seen.copies)

    @cached_property
    def class_columns(self) -> np.ndarray:
        column_of = {name: column for column, name in enumerate(self.categories)}
        return np.array([column_of[str(label)] for label in self.schema.classes])

    def predict(self, texts: Texts) -> Prediction:
        matrices = self.matrices(texts)
        margins, to_calibrate = self.both_margins(texts, matrices)
        is_known = np.zeros(len(margins), bool)
        for matrix in matrices:
            is_known |= sees_something(matrix)
        scores = best_margin(margins, self.single_label)
        is_odd = self._odd_values(texts)
        is_foreign = self.cannot_read(texts)
        if not (self.claims.calibrator and self.seen):
            return Prediction(margins, scores, is_known, is_odd, is_foreign, None)
        is_novel = is_foreign | is_odd.any(axis=1)
        if self.claims.novelty and matrices:
            is_novel |= self.claims.novelty.marks(
                matrices, self.encoded_lengths(texts), to_calibrate
            )
        familiarity = self.familiarity(texts)
        positions = self.seen.positions(texts.contents())
        as_new = self.claims.calibrator.confidence(margins, to_calibrate, familiarity, is_novel)
        confidence = self.claims.calibrator.with_training_texts(
            as_new, margins, positions, self.seen
        )
        return Prediction(margins, scores, is_known, is_odd, is_foreign, confidence)

    def answers(self, prediction: Prediction) -> np.ndarray:
        """Marks the texts that it does not leave for a person."""
        confidence = prediction.confidence
        is_sure = confidence.is_answered if confidence else not self.claims.abstention
        return is_sure & ~prediction.is_foreign

    def cannot_read(self, texts: Texts) -> np.ndarray:
        """Marks the new texts that are in a language which the model does not know."""
        is_foreign = self.are_foreign(texts)
        if self.claims.calibrator and self.seen and is_foreign.any():
            doubted = texts.take(is_foreign)
            is_new = self.seen.positions(doubted.contents()) < 0
            is_foreign[is_foreign] = is_new & self.are_foreign(doubted, self.familiarity(doubted))
        return is_foreign

    def familiarity(self, texts: Texts) -> np.ndarray:
        assert self.claims.calibrator
        counts = counts_of(texts, self.tokeniser)
        return self.claims.calibrator.familiarity(counts, may_lack_text=bool(self.schema.fields))

    def require_calibrator(self, purpose: str) -> Calibrator:
        if self.has_no_labels:
            raise TermKernelError(
                f"{purpose} needs a model with at least {FEWEST_TEXTS} random labels of yours. "
                f"{how_to_get_random_rows()}"
            )
        if not self.claims.calibrator and self.claims.no_sample:
            raise TermKernelError(
                f"{purpose} needs probabilities. {self.claims.no_sample} Fit it again."
            )
        if not self.claims.calibrator:
            raise TermKernelError(
                f"{purpose} needs probabilities, and this {self.method} model has none. Fit it "
                f"again, with {option('calibrate', True)}."
            )
        return self.claims.calibrator

    def _odd_values(self, texts: Texts) -> np.ndarray:
        """New rows are later than the labelled ones, so no date is odd."""
        views = [view for view in self.views if isinstance(view, Columns)]
        aspects = {aspect.field: aspect for view in views for aspect in view.aspects}
        is_odd = np.zeros((len(texts.rows), len(self.schema.fields)), bool)
        for column, (name, kind, *_) in enumerate(self.schema.fields):
            if kind != "date" and (aspect := aspects.get(name)) and not isinstance(aspect, Cycle):
                is_odd[:, column] = aspect.are_odd(texts.values(name))
        return is_odd
