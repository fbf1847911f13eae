"""Quantification under label shift: the classes' mix has changed, but not how each is written.

This is the probabilistic adjusted count (Bella and others, 2010). The labelled rows show which
probabilities each class's texts get, and the mix is sought that gives the file's mean ones.
docs/confidence-methods.md has the formulas.
"""

import numpy as np
import scipy

from termkernel.confidence.inference import overlap_factor
from termkernel.confidence.prevalence import Prevalence, Z
from termkernel.confidence.proportions import effective_fraction
from termkernel.confidence.sampling import OF_CLASSES, OF_TEXTS, Moments, judged

CANDIDATES = np.linspace(0, 1, 2001)  # the shares that are tested, to make an interval
LARGEST_CONDITION = 1e8


class NoLabelShiftError(Exception):
    """A change in the classes' mix cannot account for the file. The message says why not."""


def adjusted_count(
    signs: np.ndarray,
    truth: np.ndarray,
    groups: np.ndarray,
    others: Moments,
    single_label: bool,
    tests: int = 1,
) -> Prevalence:
    """From the labelled rows' out-of-fold `signs`, for the file whose signs are the `others`."""
    rows, classes = truth.shape
    # With several labels to a text, each adds to the signs of a text that has none.
    design = truth.astype(float) if single_label else np.c_[truth, np.ones(rows)]
    if np.linalg.matrix_rank(design) < design.shape[1]:
        raise NoLabelShiftError("some class has too few random labelled rows")
    # For the mix x, `by_mix @ x` weights the labelled rows so that they have that mix.
    by_mix = np.linalg.pinv(design).T
    effects = by_mix.T @ signs
    slopes = effects[:classes, OF_CLASSES]
    if np.linalg.cond(slopes) > LARGEST_CONDITION:
        raise NoLabelShiftError("the model cannot tell some classes apart")
    to_shares = np.linalg.inv(slopes)
    wanted = others.mean - effects[classes:].sum(axis=0)
    unbounded = wanted[OF_CLASSES] @ to_shares
    value = _nearest_mix(slopes, wanted[OF_CLASSES]) if single_label else unbounded.clip(0, 1)

    leverages = (by_mix * design).sum(axis=1, keepdims=True)
    residuals = (signs - design @ effects) / np.sqrt((1 - leverages).clip(1e-9))
    errors = residuals[:, OF_CLASSES] @ to_shares  # each row's, as a count of each class
    # As in Bonett and Price's interval, one row of the class and one other are taken to be wrong.
    positives = truth.sum(axis=0)
    squares = errors**2 + np.where(truth, 1 / positives, 1 / (rows - positives).clip(1))
    worth = effective_fraction(errors, groups)
    overlap = overlap_factor(tested=rows, trained=rows)
    weights = by_mix @ np.r_[value, np.ones(design.shape[1] - classes)]
    towards = by_mix[:, :classes] - (by_mix @ _rivals(value).T if single_label else 0)

    def variance(steps: np.ndarray | float) -> np.ndarray:
        """Of each class's estimate, were its share so much higher."""
        of_sample = weights**2 @ squares + 2 * steps * (weights @ (towards * squares))
        of_sample += steps**2 * (towards**2 * squares).sum(axis=0)
        of_file = (weights @ squares + steps * (towards * squares).sum(axis=0)).clip(0)
        return (overlap * of_sample + of_file / others.rows) / worth

    text_slopes = effects[:classes, OF_TEXTS]
    unexplained = residuals[:, OF_TEXTS] - errors @ text_slopes
    of_texts = overlap * weights**2 @ unexplained**2 + unexplained.var(axis=0) / others.rows
    of_texts += others.variance[OF_TEXTS] / others.rows
    misses = np.r_[unbounded - unbounded.clip(0, 1), wanted[OF_TEXTS] - unbounded @ text_slopes]
    gaps = judged(misses, np.r_[variance(0), of_texts / worth], signs, groups, tests)
    if gaps.in_texts:
        raise NoLabelShiftError(f"whatever their mix, {', and '.join(gaps.in_texts)}")
    if gaps.is_significant[OF_CLASSES].any():
        raise NoLabelShiftError("no mix of the labelled rows' classes looks like them")

    # Fieller's interval has each share that a test would not reject. A weak model rejects few.
    shares = CANDIDATES[:, None]
    is_possible = (shares - unbounded.clip(0, 1)) ** 2 <= Z**2 * variance(shares - value)
    low = np.where(is_possible, shares, value).min(axis=0)
    high = np.where(is_possible, shares, value).max(axis=0)
    return Prevalence(value, np.minimum(low, value), np.maximum(high, value))


def _nearest_mix(slopes: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    mix = scipy.optimize.nnls(slopes.T, probabilities, maxiter=100 * len(slopes))[0]
    return mix / mix.sum()


def _rivals(mix: np.ndarray) -> np.ndarray:
    """For each class, the mix of the other classes, at whose cost it would grow."""
    rivals = (mix + 1e-9) * (1 - np.eye(len(mix)))
    return rivals / rivals.sum(axis=1, keepdims=True)
