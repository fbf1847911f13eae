"""With many labels: solving on explicit features, in time that grows linearly with the examples.

There is no exact leave-one-out here. One fold is held out while λ is chosen. The search then goes
on with all the examples, and from there without each further fold, which takes only a few passes.

The exact solution takes time in proportion to the cube of the examples. So this trains the linear
SVM of `svm/descent.py` on the features of `svm/feature_map.py`, whose products come near to the
kernel. The time to predict then no longer depends on the examples. A positive example's λ is
multiplied by (its class's size / the mean size) ** `class_weight_power`, so that the examples of a
rare class count for more.
"""

from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse

from termkernel.learners.auto.loss import MIDDLE, CrossEntropy
from termkernel.learners.auto.parameters import MOST_LANDMARK_CELLS, Parameters
from termkernel.learners.auto.solving import Examples
from termkernel.progress import progress
from termkernel.svm.blocks import Resources
from termkernel.svm.descent import Descent, Shard, Stopping
from termkernel.svm.feature_map import FeatureMap, Features, linear_slopes
from termkernel.svm.least_squares import KernelSum

EXAMPLES_PER_SHARD = 10_000


@dataclass(frozen=True)
class HeldOut:
    """Rows that are to be decided without their own example, and without its group."""

    rows: np.ndarray  # in the blocks
    examples: np.ndarray  # positions among the examples


class _Fold(NamedTuple):
    tested: np.ndarray  # marks its held-out rows
    left_out: np.ndarray  # positions among the examples


@dataclass(frozen=True)
class PrimalSolution:
    feature_map: FeatureMap
    weights: np.ndarray  # features × categories
    out_of_fold: np.ndarray  # the decisions for the held-out rows
    left_out_fraction: float  # of the examples, in each fold

    def decide(self, rows: np.ndarray) -> np.ndarray:
        return self.feature_map.features(rows).times(self.weights)


def solve_in_primal(
    kernel: KernelSum,
    examples: Examples,
    aims: np.ndarray,
    held_out: HeldOut,
    single_label: bool,
    params: Parameters,
    resources: Resources,
    seed: int,
) -> PrimalSolution:
    """The `examples`' own λ are factors for the one that is chosen.

    Their decisions are drawn to the `aims`, which are their targets but for soft labels.
    """
    shuffled = np.random.default_rng(seed).permutation(len(examples))
    most_features = min(params.landmark_features, max(MOST_LANDMARK_CELLS // len(examples), 1))
    landmarks = examples.rows[shuffled[: params.landmarks]]
    feature_map = FeatureMap.of(
        _for_many_labels(kernel, landmarks, params), landmarks, most_features
    )
    descent = _start(feature_map, examples, aims, shuffled, params, resources, seed)

    first, *others = _folds(examples, held_out, params)
    out_of_fold = np.empty((len(held_out.rows), examples.targets.shape[1]))

    features = feature_map.features(held_out.rows[first.tested])
    targets = examples.targets[held_out.examples[first.tested]]
    descent = descent.without(first.left_out)
    descent, ridge = _follow_path(descent, features, targets, single_label, params)
    out_of_fold[first.tested] = features.times(descent.all_weights)

    whole = descent.without(shuffled[:0]).solved(ridge)
    for tested, left_out in others:
        weights = whole.without(left_out).solved(ridge).all_weights
        out_of_fold[tested] = feature_map.features(held_out.rows[tested]).times(weights)
    left_out_fraction = len(first.left_out) / len(examples)
    return PrimalSolution(feature_map, whole.all_weights, out_of_fold, left_out_fraction)


def _folds(examples: Examples, held_out: HeldOut, params: Parameters) -> list[_Fold]:
    groups, group_of = np.unique(examples.groups[held_out.examples], return_inverse=True)
    left_out = np.isin(examples.groups, groups).sum()
    count = min(ceil(left_out / (params.held_out_fraction * len(examples))), len(groups))
    return [
        _Fold(
            group_of % count == fold, np.flatnonzero(np.isin(examples.groups, groups[fold::count]))
        )
        for fold in range(count)
    ]


def _for_many_labels(kernel: KernelSum, rows: np.ndarray, params: Parameters) -> KernelSum:
    """The weights were learned on a sample, which favours the views that need few labels."""
    weights = kernel.kernel_weights
    of_terms = np.isin(np.arange(len(weights)), list(linear_slopes(kernel, rows)))
    of_terms &= [sparse.issparse(block.matrix) for block in kernel.blocks]
    if of_terms.any():
        evened = weights[of_terms] ** params.term_weight_power
        weights[of_terms] = evened / evened.sum() * weights[of_terms].sum()
        weights[~of_terms] *= params.landmark_weight
    return kernel.with_kernel_weights(weights / weights.sum())


def _start(
    feature_map: FeatureMap,
    examples: Examples,
    aims: np.ndarray,
    shuffled: np.ndarray,
    params: Parameters,
    resources: Resources,
    seed: int,
) -> Descent:
    parts = np.array_split(shuffled, ceil(len(examples) / EXAMPLES_PER_SHARD))
    shards = []
    for part in progress(parts, "Making features", wanted=resources.verbose):
        some = examples.take(part)
        targets, ridge = aims[part].astype(np.float32), some.ridge.astype(np.float32)
        shards.append(Shard(part, feature_map.features(some.rows), targets, ridge))
    sizes = examples.targets.sum(axis=0).clip(1)
    of_positives = (sizes / sizes.mean()) ** params.class_weight_power
    stopping = Stopping(params.tolerance, params.most_passes)
    return Descent.start(shards, of_positives, stopping, resources, seed)


def _follow_path(
    descent: Descent,
    features: Features,
    targets: np.ndarray,
    single_label: bool,
    params: Parameters,
) -> tuple[Descent, float]:
    """Lower λ for as long as the loss on the held-out rows falls. Each search starts the next."""
    best = descent, params.ridge_path[0]
    least_loss = np.inf
    for ridge in params.ridge_path:
        descent = descent.solved(ridge)
        loss = _least_loss(features.times(descent.all_weights), targets, single_label, params)
        if loss >= least_loss:
            break
        best, least_loss = (descent, ridge), loss
    return best


def _least_loss(
    decisions: np.ndarray, targets: np.ndarray, single_label: bool, params: Parameters
) -> float:
    """A smaller λ spreads the decisions out, so the loss's own scale is fitted to them."""

    def mean_loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        loss = CrossEntropy(single_label, np.exp(point[0]), centre=point[1])
        losses, by_logits = loss.with_gradient(decisions, targets)
        gradient = [(by_logits * (decisions - loss.centre)).sum(), -by_logits.sum()]
        return losses.mean(), loss.inverse_temperature * np.array(gradient) / len(losses)

    start = np.array([np.log(params.inverse_temperature), MIDDLE])
    return optimize.minimize(mean_loss, start, jac=True, bounds=[(0, 6), (-1, 1)]).fun
