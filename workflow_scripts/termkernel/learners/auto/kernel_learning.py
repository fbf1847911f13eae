"""Multiple kernel learning: the views' kernel weights and λ, from the leave-one-out loss.

The search is over θ: the logarithms of the kernel weights, of λ and of the loss's inverse
temperature, and the loss's centre. It minimises

    Σᵢ cross-entropy(row i's leave-one-out decisions, Yᵢ) + ‖θ - start‖² / 2

Only the views whose term weights have seen no label take part in it. Leave-one-out would flatter
the others, so `add_supervised_views` judges them on folds, each with term weights that were fitted
without it. They start from no weight.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import linalg, optimize, special

from termkernel.data.groups import deal
from termkernel.learners.auto.loss import MIDDLE, CrossEntropy, is_clearly_lower
from termkernel.learners.auto.parameters import Parameters
from termkernel.learners.auto.solving import Examples
from termkernel.learners.protocol import TrainingSet
from termkernel.svm.least_squares import KernelSum, cholesky

FURTHEST = 4  # that the search may go from its start, in standard deviations of the prior


@dataclass(frozen=True)
class Hyperparameters:
    kernel_weights: np.ndarray  # they add up to 1
    ridge: float
    loss: CrossEntropy

    @classmethod
    def at(cls, point: np.ndarray, single_label: bool) -> Self:
        """A point has the logarithms of the weights, λ and inverse temperature, and the centre."""
        *log_weights, log_ridge, log_inverse_temperature, centre = point
        loss = CrossEntropy(single_label, np.exp(log_inverse_temperature), centre)
        return cls(special.softmax(log_weights), np.exp(log_ridge), loss)


def starting_point(kernel_weights: np.ndarray, params: Parameters) -> np.ndarray:
    return np.r_[np.log([*kernel_weights, params.ridge, params.inverse_temperature]), MIDDLE]


@dataclass(frozen=True)
class Objective:
    """The leave-one-out loss, with a unit Gaussian prior around the start.

    The prior keeps a few labels from moving the kernel weights far.
    """

    start: np.ndarray
    grams: np.ndarray  # views × examples × examples
    targets: np.ndarray
    copies: np.ndarray  # of each example's text
    single_label: bool
    groups: Sequence[np.ndarray] = ()  # each has the examples that are left out together

    def __call__(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        """Return the value and its gradient. With A = (K + diag(λ))⁻¹, dA = -A dK A."""
        found = Hyperparameters.at(point, self.single_label)
        weights = found.kernel_weights
        loss = found.loss
        dtype = self.grams.dtype
        gram = np.tensordot(weights.astype(dtype), self.grams, 1)
        inverse = _inverse(gram, found.ridge / self.copies)
        dual = inverse @ self.targets.astype(dtype)
        residuals = _divided_by_blocks(dual, inverse, self.groups)
        decisions = self.targets - residuals
        losses, by_logits = loss.with_gradient(decisions, self.targets)

        by_decisions = loss.inverse_temperature * by_logits
        by_gram = _gradient_by_gram(inverse, dual, residuals, by_decisions, self.groups)
        by_weight = np.einsum("vij,ij->vi", self.grams, by_gram).sum(axis=1, dtype=float)
        by_log_weights = weights * (by_weight - weights @ by_weight)
        by_log_ridge = found.ridge * (np.diag(by_gram) / self.copies).sum()
        by_log_temperature = (
            loss.inverse_temperature * (by_logits * (decisions - loss.centre)).sum()
        )
        by_centre = -loss.inverse_temperature * by_logits.sum()
        gradient = np.r_[by_log_weights, by_log_ridge, by_log_temperature, by_centre]
        distance = point - self.start
        return losses.sum() + (distance**2).sum() / 2, gradient + distance


def learn_hyperparameters(objective: Objective, params: Parameters) -> Hyperparameters:
    """Take a few steps of L-BFGS from the objective's start."""
    start = objective.start
    # The loss bends far more with its own two parameters, so they take smaller steps.
    scales = np.ones(len(start))
    scales[-2:] = params.step_scale, params.step_scale / params.inverse_temperature
    first_slope = None

    def in_units_of_first_slope(step: np.ndarray) -> tuple[float, np.ndarray]:
        """Otherwise the first step would go all the way to the bounds."""
        nonlocal first_slope
        value, gradient = objective(start + step * scales)
        first_slope = first_slope or max(1.0, float(np.linalg.norm(gradient * scales)))
        return value / first_slope, gradient * scales / first_slope

    found = optimize.minimize(
        in_units_of_first_slope,
        np.zeros(len(start)),
        method="L-BFGS-B",
        jac=True,
        bounds=np.c_[-FURTHEST / scales, FURTHEST / scales],
        options={"maxiter": params.search_steps},
    )
    return Hyperparameters.at(start + found.x * scales, objective.single_label)


def _divided_by_blocks(
    values: np.ndarray, inverse: np.ndarray, groups: Sequence[np.ndarray]
) -> np.ndarray:
    """Agg⁻¹ times the rows of each group g. For a row that is alone, Agg is A's diagonal."""
    divided = values / np.diag(inverse)[:, None]
    for members in groups:
        block = inverse[np.ix_(members, members)].astype(float)
        divided[members] = np.linalg.solve(block, values[members])
    return divided.astype(inverse.dtype)


def _gradient_by_gram(
    inverse: np.ndarray,
    dual: np.ndarray,
    residuals: np.ndarray,
    by_decisions: np.ndarray,
    groups: Sequence[np.ndarray],
) -> np.ndarray:
    """A group's decisions are Yg - Agg⁻¹ αg, so K reaches them through α and through Agg."""
    against_dual = _divided_by_blocks(by_decisions, inverse, groups)
    by_diagonal = (against_dual * residuals).sum(axis=1)
    grouped = np.concatenate([np.arange(0), *groups])
    by_diagonal[grouped] = 0
    # A diag(by_diagonal) A, as two symmetric products, which cost half of a general one.
    scaled = inverse * np.sqrt(np.abs(by_diagonal))[:, None]
    positive = scaled[by_diagonal > 0]
    negative = scaled[by_diagonal < 0]
    by_gram = inverse @ against_dual @ dual.T
    by_gram -= positive.T @ positive
    by_gram += negative.T @ negative
    if groups:
        by_blocks = [against_dual[each] @ (residuals[each].T @ inverse[each]) for each in groups]
        by_gram -= inverse[:, grouped] @ np.vstack(by_blocks)
    return by_gram


def _inverse(gram: np.ndarray, ridge: np.ndarray) -> np.ndarray:
    factor = cholesky(gram, ridge, clean=True)
    invert = linalg.get_lapack_funcs("potri", [factor])
    lower = invert(factor, lower=True, overwrite_c=True)[0]
    inverse = lower.T + lower
    np.fill_diagonal(inverse, lower.diagonal())
    return inverse


@dataclass(frozen=True)
class _Fold:
    examples: Examples  # with the fold's own at the end
    inside: np.ndarray  # where those stood among the examples
    gram: np.ndarray  # of the kernel without supervised views
    change: np.ndarray  # what it would gain if they had all the weight

    def losses(self, loss: CrossEntropy, weight: float) -> np.ndarray:
        gram = self.gram + weight * self.change
        return loss.leave_one_out(self.examples, gram, len(self.inside))


def add_supervised_views(
    kernel: KernelSum,
    gram: np.ndarray,
    examples: Examples,
    example_of: np.ndarray,
    training: TrainingSet,
    loss: CrossEntropy,
    params: Parameters,
) -> KernelSum:
    """Raise their weight for as long as the loss clearly falls. If it never does, return `kernel`.

    `gram` is the kernel's matrix on the `examples`, and `example_of` numbers the labelled texts.
    """
    is_supervised = np.array([refit is not None for refit in training.refit_term_weights])
    fractions = np.full(params.supervised_folds, 1 / params.supervised_folds).tolist()
    fold_of = deal(
        examples.targets > 0, examples.groups, fractions, np.random.default_rng(training.seed)
    )
    has_several_folds = fold_of.any()
    if not (is_supervised.any() and has_several_folds):
        return kernel
    only_supervised = is_supervised / is_supervised.sum()

    def make_fold(is_inside: np.ndarray) -> _Fold:
        is_copy = np.isin(example_of, example_of[examples.rows[is_inside]])
        outside = np.flatnonzero(~is_copy & ~np.isin(training.groups, examples.groups[is_inside]))
        blocks = [
            block._replace(term_weights=refit(block.matrix[outside], training.labels[outside]))
            if refit
            else block
            for block, refit in zip(kernel.blocks, training.refit_term_weights, strict=True)
        ]
        supervised = replace(kernel, blocks=blocks).with_kernel_weights(only_supervised)
        order = np.argsort(is_inside, kind="stable")
        ordered = examples.take(order)
        before = gram.take(order, 0).take(order, 1)
        change = supervised.gram(ordered.rows, ordered.rows) - before
        return _Fold(ordered, np.flatnonzero(is_inside), before, change)

    folds = [make_fold(fold_of == fold) for fold in np.unique(fold_of)]
    best_weight = 0.0
    least = loss.leave_one_out(examples, gram.copy(), len(examples))
    for weight in params.supervised_weights:
        losses = np.empty(len(examples))
        for fold in folds:
            losses[fold.inside] = fold.losses(loss, weight)
        if not is_clearly_lower(losses, least):
            break
        best_weight, least = weight, losses
    if not best_weight:
        return kernel
    weights = (1 - best_weight) * kernel.kernel_weights + best_weight * only_supervised
    return kernel.with_kernel_weights(weights)
