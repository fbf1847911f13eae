"""Which labels the other rows contradict."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import linalg

from termkernel.confidence.calibration import calibrate
from termkernel.corpus.duplicates import duplicate_groups
from termkernel.corpus.near_duplicates import near_pairs, sketches
from termkernel.corpus.strata import deal, linked
from termkernel.decision import assign
from termkernel.labelling.similarity import SMOOTHING, similarity
from termkernel.model.estimator import copies_of
from termkernel.model.model import Model
from termkernel.progress import progress
from termkernel.settings.method import Method
from termkernel.views.sample import Sample

MOST_AT_ONCE = 5000
SIMILAR = 3
CONFUSED, FEWEST_CONFUSED = 1 / 3, 5  # of two classes' rows, taken for each other


class Doubts(NamedTuple):
    """Each array has a row per labelled text."""

    own: np.ndarray  # the probability of its label; with several, of its least likely yes or no
    likelier: np.ndarray  # marks the labels that the other rows speak for
    similar: np.ndarray  # the most similar other rows, or -1


class Confusion(NamedTuple):
    first: int
    second: int
    rows: int  # that are taken for the other


def doubts(method: Method, sample: Sample, model: Model | None) -> Doubts:
    """Leave each row out with its copies and its group, from a model that forgives wrong labels.

    `model` was fitted on the sample, or on a part of one that is too large to check at once.
    """
    labels, groups = sample.labels, linked(copies_of(method, sample), sample.groups)
    kernel = similarity(method, sample, np.arange(0), model)
    count = -(-len(labels) // MOST_AT_ONCE)
    part_of = deal(labels, groups, [1 / count] * count, np.random.default_rng(0))
    margins, similar = np.empty(labels.shape), np.full((len(labels), SIMILAR), -1)
    for part in progress(np.unique(part_of), "Checking"):
        gram = kernel.gram(rows := np.flatnonzero(part_of == part), rows).astype(float)
        margins[rows] = 2 * _without_groups(gram, labels[rows], groups[rows]) - 1
        gram[groups[rows, None] == groups[rows]] = 0
        nearest = np.argsort(-gram, axis=1, kind="stable")[:, :SIMILAR]
        others = np.take_along_axis(gram, nearest, axis=1) > 0
        similar[rows, : nearest.shape[1]] = np.where(others, rows[nearest], -1)
    # The model's own held-out margins also know the classes' names, but not the groups.
    second = getattr(model.machine, "held_out", None) if model and sample.groups is None else None
    if second is not None and count == 1:
        margins = (margins + second) / 2
    calibration = calibrate(margins, labels, sample.single_label)
    chances = calibration.probabilities(margins, margins, sample.single_label)
    own = np.where(labels, chances, 1 if sample.single_label else 1 - chances).min(axis=1)
    return Doubts(own, assign(chances - 0.5, sample.single_label), similar)


def conflicts(texts: Sequence[str], labels: np.ndarray) -> dict[int, tuple[int, bool]]:
    """For each row that has one: a twin with other labels, and whether it is an exact copy."""
    copies, kinds = duplicate_groups(texts), np.unique(labels, axis=0, return_inverse=True)[1]
    _, first, kind_of = np.unique(np.c_[copies, kinds], True, True, axis=0)
    marks = sketches(texts[row] for row in first)
    # One row stands for a text with one set of labels, and those of one text are neighbours.
    beside = np.flatnonzero(np.diff(copies[first]) == 0)
    pairs = np.r_[near_pairs(marks, marks), np.c_[beside, beside + 1], np.c_[beside + 1, beside]]
    twin_of = {one: first[two] for one, two in pairs if kinds[first[one]] != kinds[first[two]]}
    twins = ((row, twin_of[kind]) for row, kind in enumerate(kind_of) if kind in twin_of)
    return {row: (int(twin), copies[row] == copies[twin]) for row, twin in twins}


def confusions(labels: np.ndarray, likelier: np.ndarray) -> list[Confusion]:
    """The pairs of competing classes that cannot be told apart, worst first."""
    counts = np.zeros((labels.shape[1],) * 2, int)
    np.add.at(counts, (labels.argmax(axis=1), likelier.argmax(axis=1)), 1)
    rates = counts / (counts + np.diag(counts)[:, None]).clip(1)
    mutual = (rates + rates.T) / 2
    often = (counts + counts.T >= FEWEST_CONFUSED) & (counts > 0) & (counts.T > 0)
    pairs = sorted(np.argwhere(np.triu(often & (mutual >= CONFUSED), 1)), key=lambda p: -mutual[*p])
    return [Confusion(one, two, counts[one, two] + counts[two, one]) for one, two in pairs]


def _without_groups(gram: np.ndarray, targets: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Yg - Agg⁻¹ αg, which is leave-one-out's formula for a group g of rows."""
    inverse = linalg.inv(gram + SMOOTHING * np.eye(len(gram)))
    dual, decisions = inverse @ targets, targets.astype(float)
    order = np.argsort(groups, kind="stable")
    for rows in np.split(order, 1 + np.flatnonzero(np.diff(groups[order]))):
        decisions[rows] -= np.linalg.solve(inverse[np.ix_(rows, rows)], dual[rows])
    return decisions
