"""What more labels are likely to add, from how much worse half of today's labels do."""

import numpy as np

from termkernel.labelling.choosing import MOST_LABELLED
from termkernel.labelling.similarity import similarity
from termkernel.model.model import Model
from termkernel.settings.method import Method
from termkernel.svm.least_squares import leave_one_out
from termkernel.svm.shares import USUAL_NOISE
from termkernel.views.sample import Sample

HALVINGS = 4
USUAL_EXPONENT, ROWS_TO_OUTWEIGH_IT = 0.3, 50
WORTH_OF_CHOSEN = (0.5, 2.5)  # in random labels


def likely_gain(method: Method, sample: Sample, model: Model, count: int) -> np.ndarray | None:
    """A low and a high gain in accuracy, or micro F, if errors fall as a power of the labels."""
    if not model.expected:
        return None
    rng, total = np.random.default_rng(0), len(sample.labels)
    shuffled = rng.permutation(total)
    some = sample.take(shuffled[np.argsort(~sample.fair[shuffled], kind="stable")[:MOST_LABELLED]])
    rows, truth = np.arange(len(some.labels)), some.labels
    gram = similarity(method, some, rows[:0], model).gram(rows, rows)

    def mistakes(known: np.ndarray) -> float:
        """How many of each row's labels are not among as many of its highest decisions."""
        solution = leave_one_out(gram[np.ix_(known, known)], truth[known], np.array(USUAL_NOISE))
        decisions = gram[:, known] @ solution.dual
        decisions[known] = solution.held_out
        ranked = np.take_along_axis(truth, np.argsort(-decisions, axis=1), axis=1)
        return (ranked & (np.arange(truth.shape[1]) >= truth.sum(axis=1)[:, None]))[some.fair].sum()

    halves = np.mean([mistakes(rng.permutation(rows)[::2]) for _ in range(HALVINGS)])
    measured = np.clip(np.log2((halves + 1) / (mistakes(rows) + 1)), 0, 1)
    weights = [some.fair.sum(), ROWS_TO_OUTWEIGH_IT]
    exponent = np.average([measured, USUAL_EXPONENT], weights=weights)
    error = 1 - model.expected["accuracy" if model.single_label else "micro_f1"]["value"]
    return error * (1 - (1 + np.array(WORTH_OF_CHOSEN) * count / total) ** -exponent)
