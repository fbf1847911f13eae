"""Folds for cross-validation, which part neither the copies of a text nor a group."""

import numpy as np

from termkernel.config.method import Method
from termkernel.data.duplicates import copy_numbers
from termkernel.data.groups import deal, linked
from termkernel.features.counts import copies_by_terms
from termkernel.features.sample import Sample
from termkernel.features.tokeniser import Tokeniser


def copies_of(method: Method, sample: Sample) -> np.ndarray:
    """One number for the texts with the same terms: each gives the others' label away."""
    if method.reads_fields:
        return copy_numbers(sample.texts.contents())
    return copies_by_terms(sample.texts, Tokeniser.by(method.model_tokeniser))


def deal_folds(method: Method, sample: Sample, folds: int) -> np.ndarray:
    """Return each row's fold. If all are in fold 0, nothing can be held out."""
    groups = linked(copies_of(method, sample), sample.groups)
    return deal(sample.labels, groups, [1 / folds] * folds, np.random.default_rng(sample.seed))
