"""Extrapolating the learning curve, from how much worse half of today's labels do.

Errors are taken to fall as the labels to the power -b. Then b is log₂ of the mistakes with half of
the labels over those with all, and is drawn to USUAL_EXPONENT. With n labels and the error e, a
batch that is worth m random labels gains e (1 - (1 + m/n) ** -b).
"""

import numpy as np

from termkernel.config.method import Method
from termkernel.features.sample import Sample
from termkernel.labelling.active_learning import MOST_LABELLED
from termkernel.labelling.similarity import similarity
from termkernel.model.model import Model
from termkernel.svm.least_squares import solve_with_leave_one_out

HALVINGS = 4
RIDGE = 0.05
USUAL_EXPONENT = 0.3
ROWS_TO_OUTWEIGH_IT = 50
RANDOM_LABELS_PER_SELECTED = (0.5, 2.5)  # what a selected label is worth, at least and at most


def likely_gain(method: Method, sample: Sample, model: Model, count: int) -> np.ndarray | None:
    """A low and a high gain in accuracy, or micro F, if errors fall as a power of the labels."""
    if not model.claims.expected:
        return None
    rng = np.random.default_rng(sample.seed)
    total = len(sample.labels)
    shuffled = rng.permutation(total)
    random_first = shuffled[np.argsort(~sample.is_random[shuffled], kind="stable")]
    some = sample.take(random_first[:MOST_LABELLED])
    rows = np.arange(len(some.labels))
    truth = some.labels
    gram = similarity(method, some, rows[:0], model).gram(rows, rows)

    def mistakes(known: np.ndarray) -> float:
        """How many of each row's labels are not among as many of its highest decisions."""
        solution = solve_with_leave_one_out(
            gram[np.ix_(known, known)], truth[known], np.array(RIDGE)
        )
        decisions = gram[:, known] @ solution.dual
        decisions[known] = solution.leave_one_out
        ranked = np.take_along_axis(truth, np.argsort(-decisions, axis=1), axis=1)
        is_too_low = np.arange(truth.shape[1]) >= truth.sum(axis=1)[:, None]
        return (ranked & is_too_low)[some.is_random].sum()

    halves = np.mean([mistakes(rng.permutation(rows)[::2]) for _ in range(HALVINGS)])
    measured = np.clip(np.log2((halves + 1) / (mistakes(rows) + 1)), 0, 1)
    weights = [some.is_random.sum(), ROWS_TO_OUTWEIGH_IT]
    exponent = np.average([measured, USUAL_EXPONENT], weights=weights)
    error = 1 - model.claims.expected["accuracy" if model.single_label else "micro_f1"]["value"]
    return error * (1 - (1 + np.array(RANDOM_LABELS_PER_SELECTED) * count / total) ** -exponent)
