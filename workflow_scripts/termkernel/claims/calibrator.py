"""What a model with probabilities says of each text, and of a whole file."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from termkernel.claims.abstention import (
    RISK,
    AbstentionRule,
    fewest_labels_to_promise,
    fit_abstention_rule,
)
from termkernel.claims.calibration import Calibration, calibrate, confidence_of
from termkernel.claims.intervals import FEWEST_TEXTS, effective_fraction, lower_bound
from termkernel.claims.sampling import Moments, compare
from termkernel.data.duplicates import Seen
from termkernel.decision import assign
from termkernel.features.counts import Counts
from termkernel.features.vocabulary import Terms, Vocabulary, restore_terms, vocabulary_of

# A text is an outlier if fewer than this fraction of the calibration rows are as unfamiliar.
OUTLIER_QUANTILE = 0.01


@dataclass(frozen=True)
class CalibrationRows:
    """Labelled rows, each a different text, with what a model that had not seen it made of it."""

    margins: np.ndarray
    truth: np.ndarray
    familiarity: np.ndarray
    is_random: np.ndarray  # only those that may be a random sample stand for new texts
    groups: np.ndarray


class Confidence(NamedTuple):
    """Each array has a row per text."""

    probabilities: np.ndarray  # of each category
    of_prediction: np.ndarray  # the probability that the prediction is right
    is_outlier: np.ndarray  # it is unlike the training texts
    is_answered: np.ndarray  # every text is, if nothing was promised
    familiarity: np.ndarray
    is_seen: np.ndarray  # the model was trained on it


@dataclass(frozen=True)
class Calibrator:
    single_label: bool
    calibration: Calibration
    terms: Terms  # of the labelled texts
    reference: np.ndarray  # per random calibration row: its familiarity and its confidence
    abstention: AbstentionRule | None = None
    # The positions, among the training texts, of those that would not be answered if they were new.
    doubted: np.ndarray = field(default_factory=lambda: np.arange(0))

    @classmethod
    def fit(
        cls,
        rows: CalibrationRows,
        single_label: bool,
        terms: Terms,
        accuracy: float | None,
        is_novel: np.ndarray,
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
        effective = effective_fraction(is_right[usable], rows.groups[usable], RISK)
        answerable = usable & ~is_novel & ~calibrator.is_outlier(rows.familiarity)
        rule = fit_abstention_rule(
            accuracy, confidence[answerable], is_right[answerable], effective
        )
        return replace(calibrator, abstention=rule)

    def familiarity(self, counts: Counts, may_lack_text: bool = False) -> np.ndarray:
        return familiarity(counts, known_in(self._vocabulary, counts), may_lack_text)

    def confidence(
        self,
        decisions: np.ndarray,
        margins: np.ndarray,
        familiarity: np.ndarray,
        is_novel: np.ndarray,
    ) -> Confidence:
        """Of new texts. `margins` are on the scale of the out-of-fold ones; `decisions` choose."""
        probabilities = self.calibration.probabilities(margins, decisions, self.single_label)
        predicted = assign(decisions, self.single_label)
        confidence = confidence_of(predicted, probabilities, self.single_label)
        is_outlier = is_novel | self.is_outlier(familiarity)
        is_answered = np.ones(len(confidence), bool)
        if self.abstention:
            is_answered = ~is_outlier & (confidence >= (self.abstention.threshold or np.inf))
        is_seen = np.zeros(len(confidence), bool)
        return Confidence(probabilities, confidence, is_outlier, is_answered, familiarity, is_seen)

    def with_training_texts(
        self, confidence: Confidence, decisions: np.ndarray, positions: np.ndarray, seen: Seen
    ) -> Confidence:
        """A model is sure of a text that it was trained on, but a copy's label is no certainty.

        The text is answered if its labels agree with the prediction, and either it would be
        answered as a new text, or those labels are enough to bear the promise by themselves.
        """
        is_seen = positions >= 0
        if self.abstention and self.abstention.threshold and is_seen.any():
            positions = positions[is_seen]
            predicted = assign(decisions[is_seen], self.single_label)
            labels = seen.labels[positions].toarray()
            agreement = confidence_of(predicted, labels, self.single_label).clip(0, 1)
            copies = seen.copies[positions]
            promised = self.abstention.accuracy
            as_new = confidence.is_answered[is_seen] & ~np.isin(positions, self.doubted)
            is_answered = as_new & (agreement >= promised)
            if copies.max() >= fewest_labels_to_promise(promised):
                is_answered |= lower_bound(agreement * copies, copies, RISK) >= promised
            confidence.is_answered[is_seen] = is_answered
        return confidence._replace(is_seen=is_seen, is_outlier=confidence.is_outlier & ~is_seen)

    def drift_warning(self, new: Moments) -> str | None:
        """`new` has the familiarity and the confidence of a file's new texts."""
        gaps = compare(self.reference, np.arange(len(self.reference)), new)
        signs = gaps._replace(sizes=gaps.sizes.clip(max=0)).in_texts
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
            "doubted": self.doubted,
            "promise": self.abstention and self.abstention.stored(),
        }

    @classmethod
    def restore(cls, single_label: bool, stored: dict[str, Any]) -> Self:
        return cls(
            single_label=single_label,
            calibration=Calibration(**stored["calibration"]),
            terms=restore_terms(stored["terms"]),
            reference=stored["usual"],
            doubted=stored["doubted"],
            abstention=stored["promise"] and AbstentionRule.restore(**stored["promise"]),
        )

    def is_outlier(self, familiarity: np.ndarray) -> np.ndarray:
        return (familiarity < self._least_familiarity) | (familiarity == 0)

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return vocabulary_of(self.terms)

    @cached_property
    def _least_familiarity(self) -> float:
        if not len(self.reference):
            return 0
        return np.quantile(self.reference[:, 0], OUTLIER_QUANTILE, method="lower")


def known_in(vocabulary: Vocabulary, counts: Counts) -> Counts:
    known = counts.matrix.copy()
    known.data *= vocabulary.columns_of(counts.terms)[known.indices] >= 0
    return counts._replace(matrix=known)


def familiarity(counts: Counts, known: Counts, may_lack_text: bool = False) -> np.ndarray:
    """The fraction of each text's letters that are in `known` terms.

    A row of a table `may_lack_text`, and then has nothing unfamiliar about it.
    """
    letters, known_letters = (each.matrix @ counts.vocabulary.lengths for each in (counts, known))
    return np.where(letters, known_letters / letters.clip(1), float(may_lack_text))
