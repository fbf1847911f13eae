"""Kernel learning for the views with a supervised term weighting, such as χ².

Their term weights have seen the labels, so leave-one-out would flatter them. Each fold is therefore
judged with term weights that were fitted without it.
"""

from dataclasses import dataclass, replace

import numpy as np

from termkernel.corpus.strata import deal
from termkernel.learners.auto.examples import Examples
from termkernel.learners.auto.loss import CrossEntropy, is_clearly_lower
from termkernel.learners.auto.parameters import Parameters
from termkernel.learners.protocol import TrainingSet
from termkernel.svm.least_squares import KernelSum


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
    fold_of = deal(examples.targets > 0, examples.groups, fractions, np.random.default_rng(0))
    has_several_folds = fold_of.any()
    if not (is_supervised.any() and has_several_folds):
        return kernel
    only_supervised = is_supervised / is_supervised.sum()

    def make_fold(is_inside: np.ndarray) -> _Fold:
        is_copy = np.isin(example_of, example_of[examples.rows[is_inside]])
        outside = np.flatnonzero(~is_copy & ~np.isin(training.groups, examples.groups[is_inside]))
        blocks = [
            block._replace(term_weights=refit(outside)) if refit else block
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
