"""Each class's name as an example of it, and dataless classification from the names alone.

Leave-one-out needs some dozens of labels before its choices are better than none. Until then, this
model stands in, wholly and then in part.

With C classes, a name of strength s has the target 1/C + s (y - 1/C), where y marks its class.
The dataless model is the same least-squares SVM on the same kernel. The final margins are a
weighted mean of its margins and the main model's. Its weight falls along a straight line over the
`handover`, which counts the labelled texts beyond the first of each class. With several labels to
a text it falls sooner, since even a few labels set better thresholds.
"""

from dataclasses import replace

import numpy as np

from termkernel.learners.auto.class_balancing import MarginScale, balance_by_background
from termkernel.learners.auto.loss import CrossEntropy, is_clearly_lower
from termkernel.learners.auto.parameters import Parameters
from termkernel.learners.auto.self_training import pseudo_label_from_names
from termkernel.learners.auto.solving import DistinctTexts, Examples, Expansion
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


def dataless_weight(training: TrainingSet, texts: DistinctTexts, params: Parameters) -> float:
    """From 1 without labels down to 0. A class's first text tells leave-one-out nothing."""
    if not len(training.rows.class_names):
        return 0.0
    evidence = len(texts.rows) - training.labels.any(axis=0).sum()
    handover = params.handover if training.single_label else params.multi_label_handover
    return float(np.interp(evidence, handover, (1, 0)))


def train_dataless(
    training: TrainingSet,
    labelled: Examples,
    kernel: KernelSum,
    params: Parameters,
) -> Expansion:
    """Each round of self-training guesses anew, and takes more of its guesses."""
    unlabelled = training.rows.unlabelled
    names = name_examples(training, params.dataless_strength, params.ridge)
    examples = known = labelled.followed_by(names)

    if len(unlabelled) and "self_training" not in params.without:
        # A text is far more like other texts than a name is, and one odd text would set the course.
        # So for the first guesses, a label counts no more than a guess will.
        faint = replace(labelled, ridge=np.full(len(labelled), params.dataless_ridge))
        examples = faint.followed_by(names)
        for fraction in params.dataless_fractions:
            decisions = kernel.decide(unlabelled, examples.rows, examples.dual_coefficients(kernel))
            margins = balance_by_background(decisions, single_label=True, params=params)(decisions)
            guesses = pseudo_label_from_names(unlabelled, margins, fraction, params)
            examples = known.followed_by(guesses)

    dual = examples.dual_coefficients(kernel)
    to_margins = MarginScale.unbalanced(len(training.categories))
    if "class_balancing" not in params.without:
        decisions = kernel.decide(np.r_[labelled.rows, unlabelled], examples.rows, dual)
        to_margins = balance_by_background(decisions, training.single_label, params)
    return Expansion.of(kernel.spread(examples.rows, dual), to_margins)
