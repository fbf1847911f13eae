"""Choosing the categories, from training labels alone."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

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
