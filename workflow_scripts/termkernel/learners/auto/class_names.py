"""Each class's name as one more example of it, as strong as leave-one-out finds it to be."""

import numpy as np

from termkernel.learners.auto.examples import Examples
from termkernel.learners.auto.loss import CrossEntropy
from termkernel.learners.auto.parameters import Parameters
from termkernel.svm.least_squares import KernelSum


def name_examples(
    rows: np.ndarray,
    labelled: Examples,
    kernel: KernelSum,
    ridge: float,
    loss: CrossEntropy,
    params: Parameters,
) -> Examples:
    """`rows` are the names' rows in the blocks. Without any, there are no examples."""
    classes = labelled.targets.shape[1]

    def with_strength(strength: float) -> Examples:
        """At 0 a name speaks for every class alike, and at 1 for its own as an example does."""
        targets = 1 / classes + strength * (np.eye(len(rows), classes) - 1 / classes)
        return Examples(rows, targets, np.full(len(rows), ridge))

    if not len(rows):
        return with_strength(0)
    both = np.r_[rows, labelled.rows]
    gram = kernel.gram(both, both)
    losses = []
    for strength, penalty in zip(params.name_strengths, params.name_penalties, strict=True):
        examples = with_strength(strength).followed_by(labelled)
        losses.append(loss.leave_one_out(examples, gram.copy(), len(labelled)) + penalty)
    return with_strength(params.name_strengths[np.argmin(losses)])
