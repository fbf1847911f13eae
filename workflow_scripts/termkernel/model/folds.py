"""Folds for cross-validation, which part neither the copies of a text nor a group."""

import numpy as np

from termkernel.config.method import Method
from termkernel.data.duplicates import copy_numbers
from termkernel.data.groups import deal, linked
from termkernel.errors import TermKernelError
from termkernel.features.counts import copies_by_terms
from termkernel.features.sample import Sample
from termkernel.features.tokeniser import Tokeniser

MOST_CALIBRATION_ROWS = 3000
MOST_FOR_TEN_FOLDS = 1000  # with few labels, a model on four fifths of them is much worse


def copies_of(method: Method, sample: Sample) -> np.ndarray:
    """One number for the texts with the same terms: each gives the others' label away."""
    if method.reads_fields:
        return copy_numbers(sample.texts.contents())
    return copies_by_terms(sample.texts, Tokeniser.by(method.model_tokeniser))


def deal_folds(method: Method, sample: Sample, folds: int) -> np.ndarray:
    """Return each row's fold. If all are in fold 0, nothing can be held out."""
    groups = linked(copies_of(method, sample), sample.groups)
    return deal(sample.labels, groups, [1 / folds] * folds, np.random.default_rng(sample.seed))


def several_folds(method: Method, sample: Sample, folds: int) -> np.ndarray:
    if not (fold_of := deal_folds(method, sample, folds)).any():
        raise TermKernelError("The texts are too few, or too much alike, to hold any out.")
    return fold_of


def usual_folds(method: Method, sample: Sample) -> np.ndarray:
    return deal_folds(method, sample, 10 if len(sample.labels) <= MOST_FOR_TEN_FOLDS else 5)


def calibration_rows(method: Method, sample: Sample, fold_of: np.ndarray) -> np.ndarray:
    """Of many rows, random ones come first, and then those of the first folds.

    The other folds then need no model. But if the groups are few, the rows must come from them all.
    """
    _, distinct = np.unique(copies_of(method, sample), return_index=True)
    shuffled = np.random.default_rng(sample.seed).permutation(distinct)
    has_few_groups = len(np.unique(sample.group_numbers)) < MOST_CALIBRATION_ROWS < len(distinct)
    order = np.lexsort((fold_of[shuffled] * (not has_few_groups), sample.origin_of_rows[shuffled]))
    return shuffled[order[:MOST_CALIBRATION_ROWS]]
