"""Texts that occur more than once."""

from collections.abc import Iterable, Sequence

import numpy as np

from termkernel.corpus.documents import Document


def duplicate_groups(texts: Iterable[str]) -> np.ndarray:
    """Number the texts, with one number for those that differ only in case and spacing."""
    numbers: dict[str, int] = {}
    keys = (" ".join(text.casefold().split()) for text in texts)
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], int)


def conflict_warnings(documents: Sequence[Document]) -> list[str]:
    labelled = [document for document in documents if document.part in ("train", "test")]
    first, conflicts = dict[int, Document](), dict[int, str]()
    for group, document in zip(duplicate_groups(d.text for d in labelled), labelled, strict=True):
        if first.setdefault(group, document).labels != document.labels:
            conflicts.setdefault(group, f"{first[group].id} and {document.id}")
    if not conflicts:
        return []
    return [
        f"{len(conflicts):,} text(s) occur more than once with different labels, such as the "
        f"documents {'; '.join(list(conflicts.values())[:3])}. Correct them, or if a text has "
        "several labels, give it one row with all of them."
    ]
