"""What a model with probabilities says of each text, and of a whole file."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from termkernel.confidence.abstention import AbstentionRule, fit_abstention_rule
from termkernel.confidence.calibration import Calibration, calibrate, confidence_of
from termkernel.confidence.inference import FEWEST_TEXTS
from termkernel.confidence.prevalence import Rectifier
from termkernel.confidence.proportions import effective_fraction
from termkernel.decision import assign
from termkernel.views.counts import Counts
from termkernel.views.vocabulary import Terms, Vocabulary, restore_terms, vocabulary_of

# A text is out of distribution if fewer than this fraction of the calibration rows are as
# unfamiliar. A file has drifted if far more than LOW_QUANTILE of it lies below that quantile of
# theirs: by DRIFT_MARGIN, and by two standard errors.
OUTLIER_QUANTILE = 0.01
LOW_QUANTILE = 0.25
DRIFT_MARGIN = 0.15
SIGNS_OF_DRIFT = ("more of their words are new to the model", "the model is less sure of them")


@dataclass(frozen=True)
class CalibrationRows:
    """Labelled rows, each a different text, with what a model that had not seen it made of it."""

    margins: np.ndarray
    truth: np.ndarray
    familiarity: np.ndarray
    is_random: np.ndarray  # only the rows that no model selected stand for new texts
    groups: np.ndarray


class Confidence(NamedTuple):
    """Each array has a row per text."""

    probabilities: np.ndarray  # of each category
    of_prediction: np.ndarray  # the probability that the prediction is right
    is_outlier: np.ndarray  # it is unlike the training texts
    is_answered: np.ndarray  # every text is, if nothing was promised
    is_low: np.ndarray  # two columns: its familiarity, and its confidence, is low for a new text


@dataclass(frozen=True)
class Calibrator:
    single_label: bool
    calibration: Calibration
    terms: Terms  # of the labelled texts
    reference: np.ndarray  # per random calibration row: its familiarity and its confidence
    abstention: AbstentionRule | None = None
    rectifier: Rectifier | None = None  # for these probabilities; only from model format 2

    @classmethod
    def fit(
        cls, rows: CalibrationRows, single_label: bool, terms: Terms, accuracy: float | None
    ) -> Self:
        calibration = calibrate(rows.margins, rows.truth, single_label)
        probabilities = calibration.probabilities(rows.margins, rows.margins, single_label)
        predicted = assign(rows.margins, single_label)
        confidence = confidence_of(predicted, probabilities, single_label)
        is_right = (predicted == rows.truth).all(axis=1)

        usable = rows.is_random
        if not usable.all() and usable.sum() < FEWEST_TEXTS:
            usable = np.zeros_like(usable)
        reference = np.column_stack([rows.familiarity, confidence])[usable]
        calibrator = cls(single_label, calibration, terms, reference)
        if accuracy is None:
            return calibrator
        effective = effective_fraction(is_right[usable], rows.groups[usable])
        answerable = usable & ~calibrator.is_outlier(rows.familiarity)
        rule = fit_abstention_rule(
            accuracy, confidence[answerable], is_right[answerable], effective
        )
        return replace(calibrator, abstention=rule)

    def familiarity(self, counts: Counts, may_lack_text: bool = False) -> np.ndarray:
        is_known = self._vocabulary.columns_of(counts.terms) >= 0
        return familiarity(counts, is_known, may_lack_text)

    def confidence(
        self, decisions: np.ndarray, margins: np.ndarray, familiarity: np.ndarray
    ) -> Confidence:
        """`margins` are on the scale of the out-of-fold ones; `decisions` choose the labels."""
        probabilities = self.calibration.probabilities(margins, decisions, self.single_label)
        predicted = assign(decisions, self.single_label)
        confidence = confidence_of(predicted, probabilities, self.single_label)
        is_outlier = self.is_outlier(familiarity)
        is_answered = np.ones(len(confidence), bool)
        if self.abstention:
            is_answered = ~is_outlier & (confidence >= (self.abstention.threshold or np.inf))
        is_low = np.column_stack([familiarity, confidence]) < self._quantiles[LOW_QUANTILE]
        return Confidence(probabilities, confidence, is_outlier, is_answered, is_low)

    def with_training_texts(
        self, confidence: Confidence, decisions: np.ndarray, is_seen: np.ndarray, labels: np.ndarray
    ) -> Confidence:
        """Out-of-fold scores say nothing of texts that were trained on. Their mean `labels` do."""
        confidence.is_low[is_seen] = False
        if self.abstention:
            predicted = assign(decisions[is_seen], self.single_label)
            agreement = confidence_of(predicted, labels, self.single_label)
            confidence.is_answered[is_seen] &= agreement >= self.abstention.accuracy
        return confidence

    def drift_warning(self, low_counts: np.ndarray, rows: int) -> str | None:
        """`low_counts` are the sums of `is_low` over the rows of a file."""
        if not (rows and len(self.reference)):
            return None
        variance = LOW_QUANTILE * (1 - LOW_QUANTILE) * (1 / rows + 1 / len(self.reference))
        has_drifted = low_counts / rows - LOW_QUANTILE > DRIFT_MARGIN + 2 * np.sqrt(variance)
        signs = [sign for sign, holds in zip(SIGNS_OF_DRIFT, has_drifted, strict=True) if holds]
        if not signs:
            return None
        claim = "the promised accuracy" if self.abstention else "the probabilities"
        return (
            f"these texts look unlike the training texts: {', and '.join(signs)}. Label some of "
            f"them before you rely on {claim}."
        )

    def stored(self) -> dict[str, Any]:
        return {
            "terms": self._vocabulary.stored(),
            "usual": self.reference,
            "calibration": self.calibration._asdict(),
            "rectifier": self.rectifier and self.rectifier._asdict(),
            "promise": self.abstention and self.abstention.stored(),
        }

    @classmethod
    def restore(cls, single_label: bool, stored: dict[str, Any]) -> Self:
        return cls(
            single_label=single_label,
            calibration=Calibration(**stored["calibration"]),
            terms=restore_terms(stored["terms"]),
            reference=stored["usual"],
            rectifier=stored["rectifier"] and Rectifier(**stored["rectifier"]),
            abstention=stored["promise"] and AbstentionRule.restore(**stored["promise"]),
        )

    def is_outlier(self, familiarity: np.ndarray) -> np.ndarray:
        least_familiarity, _ = self._quantiles[OUTLIER_QUANTILE]
        return (familiarity < least_familiarity) | (familiarity == 0)

    def is_unfamiliar(self, familiarity: np.ndarray) -> np.ndarray:
        """The first column of `is_low`."""
        low_familiarity, _ = self._quantiles[LOW_QUANTILE]
        return familiarity < low_familiarity

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return vocabulary_of(self.terms)

    @cached_property
    def _quantiles(self) -> dict[float, np.ndarray]:
        reference = self.reference if len(self.reference) else np.zeros((1, 2))
        levels = OUTLIER_QUANTILE, LOW_QUANTILE
        return {level: np.quantile(reference, level, axis=0, method="lower") for level in levels}


def familiarity(counts: Counts, is_known: np.ndarray, may_lack_text: bool = False) -> np.ndarray:
    """The fraction of each text's letters that are in known terms.

    A row of a table `may_lack_text`, and then has nothing unfamiliar about it.
    """
    lengths = counts.vocabulary.lengths
    known_letters = counts.matrix @ np.where(is_known, lengths, 0)
    letters = counts.matrix @ lengths
    return np.where(letters, known_letters / letters.clip(1), float(may_lack_text))
