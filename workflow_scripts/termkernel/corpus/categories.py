"""Choosing the categories, from training labels alone."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from termkernel.corpus.bookkeeping import classes_in
from termkernel.corpus.classes import class_key
from termkernel.corpus.documents import Document
from termkernel.errors import TermKernelError, suggest


def choose_categories(training: Sequence[Document], wanted: int | str | list[str]) -> list[str]:
    """Return the listed categories, or the `wanted` largest, or "all", largest first."""
    sizes = Counter(label for document in training for label in document.labels)
    if not sizes:
        raise TermKernelError("No training document has a category.")
    if isinstance(wanted, list):
        for name in wanted:
            if name not in sizes:
                raise TermKernelError(
                    f"corpus.categories: no training document has '{name}'. {suggest(name, sizes)}"
                )
        return wanted
    if isinstance(wanted, int) and wanted > len(sizes):
        raise TermKernelError(
            f"corpus.categories: {wanted} is more than the {len(sizes)} of the training documents."
        )
    ranked = sorted(sizes, key=lambda name: (-sizes[name], name))
    return ranked[:wanted] if isinstance(wanted, int) else ranked


def label_matrix(labels: Sequence[Sequence[str]], categories: Sequence[str]) -> np.ndarray:
    column_of = {name: column for column, name in enumerate(categories)}
    matrix = np.zeros((len(labels), len(categories)), bool)
    for row, names in enumerate(labels):
        matrix[row, [column_of[name] for name in names if name in column_of]] = True
    return matrix


def labels_before_check(
    documents: Sequence[Document], labels: np.ndarray, categories: Sequence[str]
) -> np.ndarray | None:
    """None if it has changed none. A row whose old class is gone, like a misspelt one, stays."""
    rows = [row for row, document in enumerate(documents) if document.before_check is not None]
    if not rows:
        return None
    single_label = (labels.sum(axis=1) <= 1).all()
    keys = list(map(class_key, categories))
    before = labels.copy()
    for row in rows:
        marks = np.isin(keys, classes_in(documents[row].before_check or ""))
        if marks.sum() == 1 or not single_label:
            before[row] = marks
    return before if (before != labels).any() else None
