"""What a model with probabilities says of each text, and of a whole file."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from termkernel.claims.abstention import (
    RISK,
    AbstentionRule,
    Promises,
    RecallCut,
    fewest_labels_to_promise,
    fit_accuracy_cut,
    fit_recall_cut,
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

    @property
    def is_usable(self) -> np.ndarray:
        """A few random rows among chosen ones bear no claim."""
        return self.is_random & (self.is_random.all() or self.is_random.sum() >= FEWEST_TEXTS)


class Confidence(NamedTuple):
    """Each array has a row per text."""

    probabilities: np.ndarray  # of each category
    of_prediction: np.ndarray  # the probability that the prediction is right
    is_outlier: np.ndarray  # it is unlike the training texts
    may_be: np.ndarray  # per category: it is left blank, lest a text of that class be missed
    is_answered: np.ndarray  # every text is, if nothing was promised
    familiarity: np.ndarray
    is_seen: np.ndarray  # the model was trained on it

    @property
    def blank_for(self) -> np.ndarray:
        """`may_be`, but for the outliers, which would be blank anyway."""
        return self.may_be & ~self.is_outlier[:, None]


@dataclass(frozen=True)
class Calibrator:
    categories: Sequence[str]
    single_label: bool
    calibration: Calibration
    terms: Terms  # of the labelled texts
    reference: np.ndarray  # per random calibration row: its familiarity and its confidence
    abstention: AbstentionRule | None = None
    # The positions, among the training texts, of those that would not be answered if they were new.
    doubted: np.ndarray = field(default_factory=lambda: np.arange(0))

    @classmethod
    def fit(
        cls, rows: CalibrationRows, categories: Sequence[str], single_label: bool, terms: Terms
    ) -> Self:
        calibration = calibrate(rows.margins, rows.truth, single_label)
        probabilities = calibration.probabilities(rows.margins, rows.margins, single_label)
        confidence = confidence_of(assign(rows.margins, single_label), probabilities, single_label)
        reference = np.column_stack([rows.familiarity, confidence])[rows.is_usable]
        return cls(categories, single_label, calibration, terms, reference)

    def promising(
        self,
        promises: Promises,
        rows: CalibrationRows,
        is_novel: np.ndarray,
        further: CalibrationRows | None = None,
    ) -> Self:
        """The cuts for recall come first. More blanks cannot break them, but could an accuracy.

        `further` has all the other random rows of the classes whose recall is promised.
        """
        is_refused = is_novel | self.is_outlier(rows.familiarity)
        recall = {
            name: self._recall_cut(name, promised, rows, is_refused, further)
            for name, promised in promises.recall.items()
        }
        rule = AbstentionRule(None, recall)
        if promises.accuracy:
            predicted = assign(rows.margins, self.single_label)
            is_right = (predicted == rows.truth).all(axis=1)
            usable = rows.is_usable
            effective = effective_fraction(is_right[usable], rows.groups[usable], RISK)
            # A cut was put just at a mistake, which would be luck if it did not count here.
            is_suspected = self._suspicion(rows.margins) > self._recall_thresholds(rule)
            answerable = usable & ~is_refused & ~(is_suspected & ~predicted).any(axis=1)
            confidence = self.reference[answerable[usable], 1]
            cut = fit_accuracy_cut(promises.accuracy, confidence, is_right[answerable], effective)
            rule = rule._replace(accuracy=cut)
        return replace(self, abstention=rule)

    def _recall_cut(
        self,
        name: str,
        promised: float,
        rows: CalibrationRows,
        is_refused: np.ndarray,
        further: CalibrationRows | None,
    ) -> RecallCut:
        column = self.categories.index(name)
        has_class = rows.truth[:, column] & rows.is_usable
        prevalence = float(has_class.sum() / max(rows.is_usable.sum(), 1))
        suspicion = np.where(is_refused, 1, self._suspicion(rows.margins)[:, column])[has_class]
        groups = rows.groups[has_class]
        if further:
            has_class = further.truth[:, column]
            suspicion = np.r_[suspicion, self._suspicion(further.margins)[has_class, column]]
            groups = np.r_[groups, further.groups[has_class]]
        effective = effective_fraction(suspicion < 1, groups, RISK)
        return fit_recall_cut(promised, suspicion, prevalence, effective)

    def _suspicion(self, margins: np.ndarray) -> np.ndarray:
        """Each category's probability by these margins alone, or 1 where they predict it.

        So a main model that overrules them cannot miss a text which the test took for found.
        """
        probabilities = self.calibration.probabilities(margins, margins, self.single_label)
        return np.where(assign(margins, self.single_label), 1, probabilities)

    def _recall_thresholds(self, rule: AbstentionRule) -> np.ndarray:
        thresholds = np.full(len(self.categories), np.inf)
        for name, cut in rule.recall.items():
            if cut.threshold is not None:
                thresholds[self.categories.index(name)] = cut.threshold
        return thresholds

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
        may_be = np.zeros_like(predicted)
        is_answered = np.ones(len(confidence), bool)
        if rule := self.abstention:
            if rule.recall:
                may_be = ~predicted & (self._suspicion(margins) >= self._recall_thresholds(rule))
            is_answered = ~is_outlier & ~may_be.any(axis=1) & rule.is_supported
            if rule.accuracy and rule.accuracy.threshold:
                is_answered &= confidence >= rule.accuracy.threshold
        is_seen = np.zeros(len(confidence), bool)
        return Confidence(
            probabilities, confidence, is_outlier, may_be, is_answered, familiarity, is_seen
        )

    def with_training_texts(
        self, confidence: Confidence, decisions: np.ndarray, positions: np.ndarray, seen: Seen
    ) -> Confidence:
        """A model is sure of a text that it was trained on, but a copy's label is no certainty.

        The text is answered if its labels agree with the prediction, and either it would be
        answered as a new text, or those labels are enough to bear the promise by themselves.
        One text's labels can bear an accuracy, but no recall: it may hold most of a rare class.
        """
        is_seen = positions >= 0
        rule = self.abstention
        if rule and rule.is_supported and is_seen.any():
            positions = positions[is_seen]
            predicted = assign(decisions[is_seen], self.single_label)
            labels = seen.labels[positions].toarray()
            may_miss = ~predicted & np.isfinite(self._recall_thresholds(rule))
            confidence.may_be[is_seen] |= may_miss & (labels > 0)
            is_answered = confidence.is_answered[is_seen] & ~np.isin(positions, self.doubted)
            is_answered &= ~confidence.may_be[is_seen].any(axis=1)
            if rule.accuracy:
                promised, copies = rule.accuracy.promised, seen.copies[positions]
                agreement = confidence_of(predicted, labels, self.single_label).clip(0, 1)
                is_answered &= agreement >= promised
                if copies.max() >= fewest_labels_to_promise(promised):
                    is_proven = lower_bound(agreement * copies, copies, RISK) >= promised
                    is_answered |= is_proven & ~may_miss.any(axis=1)
            confidence.is_answered[is_seen] = is_answered
        return confidence._replace(is_seen=is_seen, is_outlier=confidence.is_outlier & ~is_seen)

    def drift_warning(self, new: Moments) -> str | None:
        """`new` has the familiarity and the confidence of a file's new texts."""
        gaps = compare(self.reference, np.arange(len(self.reference)), new)
        signs = gaps._replace(sizes=gaps.sizes.clip(max=0)).in_texts
        if not signs:
            return None
        claim = "the promise" if self.abstention else "the probabilities"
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
    def restore(cls, categories: Sequence[str], single_label: bool, stored: dict[str, Any]) -> Self:
        return cls(
            categories=categories,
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
