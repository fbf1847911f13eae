"""Finding label noise: the labels that the other rows contradict.

A row's margins are 2f - 1, where f is its leave-one-out decision in a least-squares model on the
method's views. They are averaged with the method's own out-of-fold margins, if it has those and all
rows are checked at once. Once calibrated, they give the probability of the row's own label.
"""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

import numpy as np

from termkernel.claims.calibration import calibrate
from termkernel.config.method import Method
from termkernel.data.duplicates import duplicate_groups, near_pairs, sketches
from termkernel.data.groups import deal, linked
from termkernel.decision import assign
from termkernel.features.sample import Sample
from termkernel.labelling.similarity import RANKING_RIDGE, similarity
from termkernel.learners.registry import find_learner
from termkernel.model.fitting import fit_model
from termkernel.model.folds import copies_of
from termkernel.model.model import Scorer
from termkernel.progress import progress
from termkernel.svm.blocks import Resources
from termkernel.svm.least_squares import solve_with_leave_one_out

MOST_AT_ONCE = 5000
NEIGHBOURS = 3
# Two classes cannot be told apart if this fraction of their rows, and this many, are confused.
CONFUSED_FRACTION = 1 / 3
FEWEST_CONFUSED = 5


class LabelQuality(NamedTuple):
    """Each array has a row per labelled text."""

    # The out-of-fold probability of its label; with several, of its least likely yes or no.
    self_confidence: np.ndarray
    likelier: np.ndarray  # marks the labels that the other rows speak for
    neighbours: np.ndarray  # the most similar other rows, or -1


class Conflict(NamedTuple):
    twin: int  # a row with other labels
    is_exact: bool  # its text is a copy, and not a near-duplicate


class Confusion(NamedTuple):
    first: int
    second: int
    rows: int  # that are taken for the other


def helpful_model(method: Method, sample: Sample) -> Scorer | None:
    """The method's own model, on as many rows as are checked at once, if it has anything to add."""
    learner = find_learner(method.learner)
    if not (learner.learns_kernel_weights or learner.gives_out_of_fold):
        return None
    some = np.sort(
        np.random.default_rng(sample.seed).permutation(len(sample.labels))[:MOST_AT_ONCE]
    )
    return fit_model(method, sample.take(some), Resources(sample.texts.threads))


def label_quality(method: Method, sample: Sample, model: Scorer | None) -> LabelQuality:
    """Leave each row out with its copies and its group, from a model that forgives wrong labels."""
    labels, single_label = sample.labels, sample.single_label
    groups = linked(copies_of(method, sample), sample.groups)
    kernel = similarity(method, sample, np.arange(0), model)
    parts = ceil(len(labels) / MOST_AT_ONCE)
    part_of = deal(labels, groups, [1 / parts] * parts, np.random.default_rng(sample.seed))
    margins = np.empty(labels.shape)
    neighbours = np.full((len(labels), NEIGHBOURS), -1)
    for part in progress(np.unique(part_of), "Checking"):
        rows = np.flatnonzero(part_of == part)
        gram = kernel.gram(rows, rows).astype(float)
        ridge = np.array(RANKING_RIDGE)
        solved = solve_with_leave_one_out(gram.copy(), labels[rows], ridge, groups[rows])
        margins[rows] = 2 * solved.leave_one_out - 1
        gram[groups[rows, None] == groups[rows]] = 0
        nearest = np.argsort(-gram, axis=1, kind="stable")[:, :NEIGHBOURS]
        is_other_group = np.take_along_axis(gram, nearest, axis=1) > 0
        neighbours[rows, : nearest.shape[1]] = np.where(is_other_group, rows[nearest], -1)

    # The model's own out-of-fold margins also know the classes' names.
    if model and model.out_of_fold is not None and parts == 1:
        margins = (margins + model.out_of_fold) / 2
    calibration = calibrate(margins, labels, single_label)
    probabilities = calibration.probabilities(margins, margins, single_label)
    of_absent_label = 1 if single_label else 1 - probabilities
    self_confidence = np.where(labels, probabilities, of_absent_label).min(axis=1)
    return LabelQuality(self_confidence, assign(probabilities - 0.5, single_label), neighbours)


def conflicts(texts: Sequence[str], labels: np.ndarray) -> dict[int, Conflict]:
    """For each row that has one: a copy with other labels, or else such a near-duplicate."""
    text_of = duplicate_groups(texts)
    _, labels_of = np.unique(labels, axis=0, return_inverse=True)
    # A variant is a text with one set of labels, and those of one text are next to each other.
    _, first_rows, variant_of = np.unique(
        np.column_stack([text_of, labels_of]), return_index=True, return_inverse=True, axis=0
    )
    pairs = _alike_pairs([texts[row] for row in first_rows], text_of[first_rows])
    conflict_of: dict[int, Conflict] = {}
    for variant, other in pairs:
        row, twin = first_rows[variant], first_rows[other]
        if labels_of[row] != labels_of[twin]:  # a later pair replaces an earlier one
            conflict_of[variant] = Conflict(int(twin), bool(text_of[row] == text_of[twin]))
    return {row: conflict_of[each] for row, each in enumerate(variant_of) if each in conflict_of}


def _alike_pairs(texts: list[str], text_numbers: np.ndarray) -> np.ndarray:
    """Pairs of positions: the near-duplicates, and after them the neighbours that are copies."""
    marks = sketches(texts)
    before_a_copy = np.flatnonzero(np.diff(text_numbers) == 0)
    copies = np.column_stack([before_a_copy, before_a_copy + 1])
    return np.vstack([near_pairs(marks, marks), copies, copies[:, ::-1]])


def confusions(labels: np.ndarray, likelier: np.ndarray) -> list[Confusion]:
    """The pairs of competing classes that cannot be told apart, worst first."""
    counts = np.zeros((labels.shape[1], labels.shape[1]), int)
    np.add.at(counts, (labels.argmax(axis=1), likelier.argmax(axis=1)), 1)
    rates = counts / (counts + np.diag(counts)[:, None]).clip(1)
    mutual_rate = (rates + rates.T) / 2
    both_ways = counts + counts.T
    is_often = (both_ways >= FEWEST_CONFUSED) & (counts > 0) & (counts.T > 0)
    pairs = np.argwhere(np.triu(is_often & (mutual_rate >= CONFUSED_FRACTION), 1))
    worst_first = sorted(pairs, key=lambda pair: -mutual_rate[*pair])
    return [Confusion(one, two, both_ways[one, two]) for one, two in worst_first]
