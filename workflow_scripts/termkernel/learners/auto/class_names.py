"""Each class's name and descriptions as examples of it, as strong as the labels find them to be."""

import numpy as np

from termkernel.learners.auto.examples import Examples
from termkernel.learners.auto.loss import CrossEntropy, is_clearly_lower
from termkernel.learners.auto.parameters import Parameters
from termkernel.learners.protocol import TrainingSet
from termkernel.svm.least_squares import KernelSum


def name_examples(training: TrainingSet, strengths: np.ndarray | float, ridge: float) -> Examples:
    """At strength 0 a name speaks for every class alike, and at 1 for its own as an example does.

    `strengths` has one number, or one for each class. Without names, there are no examples.
    """
    rows = training.rows.class_names
    classes = len(training.categories)
    of_each_class = 1 / classes + np.reshape(strengths, (-1, 1)) * (np.eye(classes) - 1 / classes)
    return Examples.alone(rows, of_each_class[training.named_classes], ridge)


def choose_strengths(
    training: TrainingSet,
    labelled: Examples,
    kernel: KernelSum,
    ridge: float,
    loss: CrossEntropy,
    params: Parameters,
) -> np.ndarray | float:
    """By the leave-one-out loss of the `labelled` examples."""
    if not len(training.rows.class_names):
        return 0
    both = np.r_[training.rows.class_names, labelled.rows]
    gram = kernel.gram(both, both)

    def losses_at(strength: float) -> np.ndarray:
        examples = name_examples(training, strength, ridge).followed_by(labelled)
        return loss.leave_one_out(examples, gram.copy(), len(labelled))

    best, *others = params.name_strengths
    least = losses_at(best)
    for strength in others:
        if is_clearly_lower(losses := losses_at(strength), least):
            best, least = strength, losses
    # The labels say nothing of a class that they lack, whose name must do their work.
    return np.where(training.labels.any(axis=0), best, params.lone_name_strength)
