"""Dataless (zero-shot) classification: what the class names and the unlabelled texts can tell.

Leave-one-out needs some dozens of labels before its choices are better than none. Until then, this
model stands in, wholly and then in part.
"""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from termkernel.learners.auto.class_balancing import MarginScale, balance_by_background
from termkernel.learners.auto.class_names import name_examples
from termkernel.learners.auto.examples import DistinctTexts, Examples
from termkernel.learners.auto.expansion import Expansion
from termkernel.learners.auto.parameters import Parameters
from termkernel.learners.auto.self_training import pseudo_label_from_names
from termkernel.learners.protocol import TrainingSet
from termkernel.svm.least_squares import KernelSum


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
    without: Collection[str],
) -> Expansion:
    """Each round of self-training guesses anew, and takes more of its guesses."""
    unlabelled = training.rows.unlabelled
    names = name_examples(training, params.dataless_strength, params.ridge)
    examples = known = labelled.followed_by(names)

    if len(unlabelled) and "self_training" not in without:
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
    if "class_balancing" not in without:
        decisions = kernel.decide(np.r_[labelled.rows, unlabelled], examples.rows, dual)
        to_margins = balance_by_background(decisions, training.single_label, params)
    return Expansion.of(kernel.spread(examples.rows, dual), to_margins)
