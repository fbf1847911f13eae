"""Instance selection for many labels: dropping the examples that the others already explain."""

from dataclasses import dataclass

import numpy as np

from termkernel.learners.auto.examples import Examples
from termkernel.learners.auto.loss import CrossEntropy
from termkernel.learners.auto.parameters import Parameters
from termkernel.progress import progress
from termkernel.svm.least_squares import KernelSum


@dataclass(frozen=True)
class Pruned:
    kept: np.ndarray  # positions among the examples; the later ones are the harder
    # Examples × categories. For a dropped one, the decisions that dropped it, which are out of
    # fold. For a kept one, zeros.
    decisions_of_dropped: np.ndarray


def prune(
    examples: Examples,
    order: np.ndarray,
    calibration_examples: np.ndarray,
    kernel: KernelSum,
    loss: CrossEntropy,
    params: Parameters,
    verbose: bool,
) -> Pruned:
    """Go through the examples in `order`, in growing batches, each judged by those kept so far."""
    decisions_of_dropped = np.zeros_like(examples.targets)
    if len(examples) <= params.many_examples:
        return Pruned(order, decisions_of_dropped)

    # Calibration rows go last: pruning with them would bias their leave-one-out scores.
    is_calibration = np.isin(order, calibration_examples)
    order = order[np.argsort(is_calibration, kind="stable")]
    starts = np.geomspace(params.search_examples, len(order), params.pruning_rounds, endpoint=False)
    first_calibration = max(int((~is_calibration).sum()), 1)
    starts = np.minimum(starts.round().astype(int), first_calibration)
    kept, *batches = np.split(order, np.unique(starts))
    for batch in progress(batches, "Pruning", wanted=verbose):
        known = examples.take(kept[: params.many_examples])
        new = examples.take(batch)
        decisions = kernel.decide(new.rows, known.rows, known.dual_coefficients(kernel))
        is_explained = loss.per_row(decisions, new.targets) < -np.log(params.pruning_probability)
        decisions_of_dropped[batch[is_explained]] = decisions[is_explained]
        kept = np.r_[kept, batch[~is_explained]]
    return Pruned(kept, decisions_of_dropped)
