"""Learning from a machine's labels as far as people's labels bear them out.

Two models are trained: one on people's labels alone, and one on the machine's too. Their
out-of-fold margins for people's rows decide how they are blended, which is Wolpert's stacking.

Claims come from margins for which neither the two models nor the blend have seen the row's label,
or the machine's labels of its group. A teacher has learned from people's labels, so it is trained
anew in each fold.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import scipy  # it loads a submodule on first use, so a job that uses none starts sooner

from termkernel.claims.intervals import FEWEST_TEXTS
from termkernel.data.groups import deal
from termkernel.learners.protocol import Fit, Learner, OutOfFold, TrainingSet
from termkernel.model.thresholds import best_threshold
from termkernel.progress import progress
from termkernel.svm.blend import Blend, blended, without_vetoes
from termkernel.svm.blocks import Predictor, Resources

FOLDS = 5
USUAL_SLOPES = np.array([1.0, 2.0])  # from margins to logits: of people's model, and of the other
PRIOR_SPREAD = 1.0  # of their logarithms, and of each class's offset
ENOUGH_RANDOM = 30
LEAST_WEIGHT = 0.1  # a model with less is left out, and costs no time


class Trust(NamedTuple):
    weights: np.ndarray  # of people's model and of the machine's; they add up to 1
    offsets: np.ndarray  # they make up for a class that the machine gives too often or too seldom

    @classmethod
    def learn(cls, margins: np.ndarray, truth: np.ndarray, single_label: bool) -> Self:
        """By logistic regression on the two models' out-of-fold `margins`."""
        categories = truth.shape[1]
        if len(truth) < FEWEST_TEXTS or not margins[0].any():
            return cls(np.array([0.0, 1.0]), np.zeros(categories))
        margins = without_vetoes(margins)
        start = np.r_[np.log(USUAL_SLOPES), np.zeros(categories + 1)]

        def loss(steps: np.ndarray) -> tuple[float, np.ndarray]:
            log_slopes, centre, offsets = np.split(start + steps * PRIOR_SPREAD, [2, 3])
            logits = np.tensordot(np.exp(log_slopes), margins, 1) + centre + offsets
            if single_label:
                value = scipy.special.logsumexp(logits, axis=1).sum()
                errors = scipy.special.softmax(logits, axis=1) - truth
            else:
                value, errors = np.logaddexp(0, logits).sum(), scipy.special.expit(logits) - truth
            by_slopes = np.exp(log_slopes) * np.tensordot(margins, errors, 2)
            gradient = np.r_[by_slopes, errors.sum(), errors.sum(axis=0)] * PRIOR_SPREAD
            return value - logits[truth].sum() + steps @ steps / 2, gradient + steps

        found = scipy.optimize.minimize(loss, np.zeros(len(start)), jac=True, method="L-BFGS-B")
        log_slopes, _, offsets = np.split(start + found.x * PRIOR_SPREAD, [2, 3])
        weights = scipy.special.softmax(log_slopes)
        if weights.min() < LEAST_WEIGHT:
            weights = weights.round()
        offsets = offsets / np.exp(log_slopes).sum()
        if not single_label:
            offsets -= best_threshold(blended(margins, weights, offsets).ravel(), truth.ravel())
        return cls(weights, offsets)

    def blend(self, predictors: list[Any]) -> Blend:
        used = np.flatnonzero(self.weights)
        return Blend([predictors[each] for each in used], self.weights[used], self.offsets)


class _Margins(NamedTuple):
    """Out of fold, each 2 × rows × categories. A model that could not be trained has 0."""

    labelled: np.ndarray
    calibration: np.ndarray


@dataclass(frozen=True)
class Stacking:
    """In the `training` set, people's rows come first, and the machine's follow."""

    learner: Learner
    parameters: object
    training: TrainingSet
    resources: Resources
    peoples: int  # how many rows they have labelled
    is_random: np.ndarray  # marks those of them that no model chose
    unlabelled: np.ndarray  # the rows of the blocks that people's model may read without labels
    deal_folds: Callable[[int], np.ndarray]
    # If the machine has learned from people's labels: `training`, had it seen only these rows.
    retaught: Callable[[np.ndarray], TrainingSet] | None

    def fit(self) -> tuple[Fit, Trust]:
        """Its out-of-fold margins are those of all the labelled rows, the machine's too."""
        training = self.training
        by_folds = self.retaught or training.is_large or not self.learner.gives_out_of_fold
        fits = self._both(training, training.rows.labelled, not by_folds)
        margins = self._by_folds() if by_folds else self._own_margins(fits)
        trust = self._trust(margins.calibration, np.ones(len(training.rows.calibration), bool))

        calibration_model = None
        if not by_folds and any(fit and fit.out_of_fold.calibration_model for fit in fits):
            calibration_model = trust.blend([fit and _for_calibration(fit) for fit in fits])
        out_of_fold = OutOfFold(
            labelled=blended(margins.labelled, *trust),
            calibration=self._without_own_say(margins.calibration),
            calibration_model=calibration_model,
            left_out_fraction=1 / FOLDS if by_folds else 0,
        )
        kernel_weights = None
        if self.learner.learns_kernel_weights:
            pairs = zip(trust.weights, fits, strict=True)
            kernel_weights = np.sum([each * fit.kernel_weights for each, fit in pairs if each], 0)
        predictor = trust.blend([fit and fit.predictor for fit in fits])
        return Fit(predictor, out_of_fold, kernel_weights), trust

    def _both(self, training: TrainingSet, rows: np.ndarray, calibrated: bool = False) -> list[Any]:
        """The fits on some labelled rows. The first is None if people have given one class only."""
        quiet = self.resources._replace(verbose=False)

        def fit(labelled: np.ndarray, unlabelled: np.ndarray) -> Fit:
            part = training.take(labelled, unlabelled, calibrated)
            is_large = len(labelled) > self.learner.most_exact(self.parameters)
            # The folds of a large sample are trained as it is, so that their margins are alike.
            is_large |= training.is_large and labelled is rows
            part = replace(part, is_large=is_large)
            return self.learner.train(part, quiet, self.parameters)

        peoples = rows[rows < self.peoples]
        labels = training.labels[peoples]
        first = fit(peoples, self.unlabelled) if (labels != labels[:1]).any() else None
        return [first, fit(rows, training.rows.unlabelled)]

    def _own_margins(self, fits: list[Any]) -> _Margins:
        """From a learner that leaves each row out in turn."""
        margins = self._no_margins()
        peoples, both = fits
        margins.labelled[1] = both.out_of_fold.labelled
        margins.calibration[1] = both.out_of_fold.calibration
        if peoples:
            others = self.training.rows.labelled[self.peoples :]
            of_others = self._decide(_for_calibration(peoples), others)
            margins.labelled[0] = np.vstack([peoples.out_of_fold.labelled, of_others])
            margins.calibration[0] = peoples.out_of_fold.calibration
        return margins

    def _by_folds(self) -> _Margins:
        training, margins = self.training, self._no_margins()
        rows, fold_of = training.rows, self.deal_folds(FOLDS)
        for fold in progress(np.unique(fold_of), "Cross-validating", wanted=self.resources.verbose):
            is_inside = fold_of == fold
            kept = rows.labelled[~is_inside]
            if self.retaught:
                training = self.retaught(kept[kept < self.peoples])
            is_tested = is_inside[training.calibration_sources]
            for place, fit in enumerate(self._both(training, kept)):
                if fit:
                    tested = np.r_[rows.labelled[is_inside], rows.calibration[is_tested]]
                    found = np.split(self._decide(fit.predictor, tested), [is_inside.sum()])
                    margins.labelled[place, is_inside] = found[0]
                    margins.calibration[place, is_tested] = found[1]
        return margins

    def _trust(self, margins: np.ndarray, among: np.ndarray) -> Trust:
        """From some calibration rows. Those that were chosen as the machine's likeliest mistakes
        would speak against any machine, so random ones are taken if there are enough."""
        sources = self.training.calibration_sources
        if self.is_random[sources].sum() >= ENOUGH_RANDOM:
            among = among & self.is_random[sources]
        truth = self.training.labels[sources[among]]
        return Trust.learn(margins[:, among], truth, self.training.single_label)

    def _without_own_say(self, margins: np.ndarray) -> np.ndarray:
        """Each row's margins, under a trust that was learned without its label."""
        training = self.training
        truth = training.labels[training.calibration_sources]
        result = np.empty(truth.shape)
        if not len(truth):
            return result
        groups = training.groups[training.calibration_sources]
        fold_of = deal(truth, groups, [1 / FOLDS] * FOLDS, np.random.default_rng(training.seed))
        for fold in np.unique(fold_of):
            is_inside = fold_of == fold
            trust = self._trust(margins, ~is_inside)
            result[is_inside] = blended(margins[:, is_inside], *trust)
        return result

    def _no_margins(self) -> _Margins:
        rows, categories = self.training.rows, len(self.training.categories)
        sets = rows.labelled, rows.calibration
        return _Margins(*(np.zeros((2, len(each), categories)) for each in sets))

    def _decide(self, predictor: Predictor, rows: np.ndarray) -> np.ndarray:
        matrices = [block.matrix[rows] for block in self.training.blocks]
        return predictor.decide(matrices, self.resources.threads)


def _for_calibration(fit: Fit) -> Predictor:
    return (fit.out_of_fold and fit.out_of_fold.calibration_model) or fit.predictor
