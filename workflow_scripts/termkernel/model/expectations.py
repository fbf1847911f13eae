"""What to expect of a model on new texts, by its out-of-fold scores, and what flatters those."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from termkernel.confidence.calibrator import CalibrationRows
from termkernel.confidence.coder_scores import model_agreement
from termkernel.confidence.inference import FEWEST_TEXTS, Figure
from termkernel.confidence.scorecard import Scorecard
from termkernel.corpus.near_duplicates import near_pairs
from termkernel.corpus.strata import joined_by_pairs, linked
from termkernel.model.folds import copies_of
from termkernel.model.model import Model
from termkernel.model.out_of_fold import OutOfFoldScores, fit_with_out_of_fold
from termkernel.settings.method import Method
from termkernel.svm.blocks import Resources
from termkernel.views.sample import Sample

ENOUGH_NEW_TEXTS = 100
# With thousands of labels, where it matters, a tenth more of them add roughly .005 to a score.
LEARNING_CURVE_SLOPE = 0.05


@dataclass(frozen=True)
class Expectations:
    method: Method
    sample: Sample
    resources: Resources
    model: Model
    sketches: sparse.csr_array  # of the sample's rows

    def scores(self, scores: OutOfFoldScores, rows: CalibrationRows) -> dict[str, Any] | None:
        """`rows` are those of the `scores`. docs/confidence.md lists the keys."""
        model, sample = self.model, self.sample
        card = _scorecard(sample, scores)
        if card is None:
            return None
        tested = scores.rows[rows.is_random]
        is_answered = None
        if model.calibrator and model.abstention:
            confidence = model.calibrator.confidence(rows.margins, rows.margins, rows.familiarity)
            is_answered = confidence.is_answered[rows.is_random]
        figures = _with_fold_allowance(card.figures(is_answered), scores.left_out_fraction)
        expected = {"rows": len(tested), **figures, "classes": card.classes()}
        if is_answered is not None:
            expected["never_answered"] = card.never_answered(is_answered)

        votes = [sample.votes[row] for row in tested] if sample.votes else []
        if_they_apply = {
            "near_duplicates": self._without_near_duplicates(card, tested),
            "before_check": self._before_check(),
            "model_agreement": model_agreement(votes, card.predicted, sample.categories),
        }
        return expected | {key: found for key, found in if_they_apply.items() if found}

    def _without_near_duplicates(
        self, card: Scorecard, tested: np.ndarray
    ) -> dict[str, Any] | None:
        """A held-out text's near-duplicate in training gives its label away."""
        together = linked(copies_of(self.method, self.sample), self.sample.groups)
        pairs = self._near_pairs(tested)
        pairs = pairs[together[pairs[:, 0]] != together[pairs[:, 1]]]
        is_near = np.isin(tested, pairs[:, 0])
        if not is_near.any():
            return None
        accuracy: Figure | None
        if (~is_near).sum() >= min(ENOUGH_NEW_TEXTS, len(tested) / 2):
            accuracy = card.fraction(card.is_right, among=~is_near)
        else:
            families = joined_by_pairs(together, pairs)
            accuracy = self._accuracy_on(replace(self.sample, groups=families))
        if accuracy and card.is_right.mean() <= (accuracy["high"] or 0):
            return None  # the gap may be chance
        return {"rows": int(is_near.sum()), "accuracy": accuracy}

    def _near_pairs(self, tested: np.ndarray) -> np.ndarray:
        """Pairs of the sample's rows: a tested one, and one whose text is nearly the same."""
        seen = self.model.seen
        assert seen
        positions = seen.positions(self.sample.texts.contents())
        _, first_rows = np.unique(positions, return_index=True)
        own, twins = near_pairs(self.sketches[tested], self.sketches[first_rows]).T
        return np.column_stack([tested[own], first_rows[twins]])

    def _before_check(self) -> dict[str, Any] | None:
        """Scoring this model on the old labels would not do: its neighbours have taken them on."""
        before = self.sample.labels_before_check
        if before is None or not (changed := (before != self.sample.labels).any(axis=1)).any():
            return None
        accuracy = self._accuracy_on(replace(self.sample, labels=before))
        return {"rows": int(changed.sum()), "accuracy": accuracy}

    def _accuracy_on(self, sample: Sample) -> Figure | None:
        quiet = self.resources._replace(verbose=False)
        _, scores = fit_with_out_of_fold(self.method, sample, quiet)
        card = _scorecard(sample, scores)
        return card.fraction(card.is_right) if card else None


def flattery_warnings(expected: dict[str, Any] | None) -> Iterator[str]:
    def then(found: dict[str, Any]) -> str:
        if not (accuracy := found["accuracy"]):
            return "cannot be told"
        return "is {value:.3f} ({low:.3f} to {high:.3f})".format(**accuracy)

    if expected and (found := expected.get("near_duplicates")):
        yield (
            f"{found['rows']:,} of the {expected['rows']:,} held-out texts have a near-duplicate "
            "among the training texts. The scores, the probabilities and any promise hold only if "
            f"as many of the texts to come have one. On texts that are new, the accuracy "
            f"{then(found)}. To rest the claims on those, give near-duplicates a common group."
        )
    if expected and (found := expected.get("before_check")):
        yield (
            f"{found['rows']:,} label(s) were changed where `check` doubted them, and the rows "
            "that the model liked were not looked at again. So the scores, the probabilities and "
            f"any promise are flattered. On the labels as they were, the accuracy {then(found)}. "
            "For a fair figure, run `evaluate` on fresh labels."
        )


def _with_fold_allowance(figures: dict[str, Figure], left_out_fraction: float) -> dict[str, Figure]:
    """The final model may be better than those that lacked a fold, so its intervals end higher."""
    raised = dict(figures)
    for name in figures.keys() & {"accuracy", "macro_f1", "micro_f1"}:
        if (high := figures[name]["high"]) is not None:
            high += LEARNING_CURVE_SLOPE * float(left_out_fraction)
            raised[name] = figures[name] | {"high": min(high, 1.0)}
    return raised


def _scorecard(sample: Sample, scores: OutOfFoldScores) -> Scorecard | None:
    """Of the random rows, if they are enough."""
    is_random = sample.is_random[scores.rows]
    rows = scores.rows[is_random]
    if len(rows) < FEWEST_TEXTS:
        return None
    return Scorecard(
        scores.margins[is_random],
        sample.labels[rows],
        sample.categories,
        sample.single_label,
        sample.group_numbers[rows],
        out_of_fold=True,
    )
