"""Views of a large sample, in bounded memory: fitted on a part, and applied batch by batch."""

from collections.abc import Sequence
from math import ceil

import numpy as np

from termkernel.config.method import View
from termkernel.features.counts import counts_of
from termkernel.features.terms import MOST_KEPT
from termkernel.features.texts import FittedView, Texts
from termkernel.features.tokeniser import Tokeniser
from termkernel.progress import progress
from termkernel.svm.blocks import Matrix

# A vocabulary comes from at most this many texts, and of more, the counts are not kept.
MOST_COUNTED = 100_000
MOST_FOR_AXES = 4000  # LSI's cost is many times that of counting


def texts_to_fit(view: View, texts: Texts) -> Texts:
    """A random part, which is the same for all the views of one kind."""
    shuffled = np.random.default_rng(texts.seed).permutation(len(texts.rows))
    if not is_counted_whole(texts):
        key = "part to fit", texts.rows.tobytes()
        texts = texts.once(key, lambda: apart(texts.take(np.sort(shuffled[:MOST_COUNTED]))))
        shuffled = np.random.default_rng(texts.seed).permutation(len(texts.rows))
    return texts.take(np.sort(shuffled[:MOST_FOR_AXES])) if view.kind == "lsi" else texts


def is_counted_whole(texts: Texts) -> bool:
    return len(texts.collection) <= MOST_COUNTED


def transform_in_batches(views: Sequence[FittedView], texts: Texts) -> list[list[Matrix]]:
    """For each view, its matrix of each batch, in single precision."""
    parts = np.array_split(np.arange(len(texts.rows)), ceil(len(texts.rows) / MOST_KEPT))
    matrices: list[list[Matrix]] = [[] for _ in views]
    for part in progress(parts, "Reading the texts", wanted=texts.verbose):
        batch = apart(texts.take(part))
        for own, view in zip(matrices, views, strict=True):
            own.append(view.transform(batch).astype(np.float32))
    return matrices


def apart(texts: Texts) -> Texts:
    """These rows as a collection of their own, with the counts that have been made already."""
    own = texts.beside(texts.strings(), texts.fields())
    own.made["rows"] = own.rows
    for tokeniser in [key for key in texts.made if isinstance(key, Tokeniser)]:
        own.made[tokeniser] = counts_of(texts, tokeniser)
    return own
