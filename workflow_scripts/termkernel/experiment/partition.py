"""From a corpus to a design: its own test set, a validation split, or repeated folds."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from termkernel.data.class_list import ClassList
from termkernel.data.classes import choose_categories, label_matrix
from termkernel.data.dataset import Dataset, Part
from termkernel.data.groups import deal, inseparable, related_groups
from termkernel.data.sheets import labels_before_check
from termkernel.errors import TermKernelError
from termkernel.experiment.design import Design, Partition
from termkernel.options import option

# Below this, one hold-out is too noisy to tell methods apart.
FEWEST_FOR_HOLD_OUT = 2000


def choose_scheme(corpus: Dataset) -> str:
    if "test" in corpus.parts:
        return "test"
    return "validation" if corpus.parts.count("train") >= FEWEST_FOR_HOLD_OUT else "folds"


def make_design(
    corpus: Dataset,
    *,
    categories: int | str | list[str],
    pool: str,
    test_documents: str,
    scheme: str,
    validation_share: float = 0.2,
    folds: int = 5,
    repeats: int = 1,
    seed: int = 0,
    class_list: dict[str, Any] | None = None,
) -> Design:
    """`pool` and `test_documents` choose documents.

    They are "all", "any_topic" for those with a label, or "categorised" for those with one of the
    categories.
    """
    parts: list[Part] = ["train", "test", "unlabelled"]
    train, test, unlabelled = (np.flatnonzero(corpus.is_in(each)) for each in parts)
    names = choose_categories(corpus.take(train).class_sizes(), categories)
    labels = label_matrix(corpus.labels, names)
    if (before := labels_before_check(corpus, labels, names)) is not None:
        labels = before
    is_chosen = corpus.is_selected
    groups = _groups(corpus)
    categorised = labels.sum(axis=1) > 0
    has_topic = np.array(list(map(bool, corpus.labels)), bool)

    def held_out() -> Iterator[np.ndarray]:
        together = inseparable(corpus.take(train), None if groups is None else groups[train])
        if scheme == "validation":
            shares = [1 - validation_share, validation_share]
            yield deal(labels[train], together, shares, np.random.default_rng([seed, 1])) == 1
            return
        for repeat in range(repeats):
            rng = np.random.default_rng([seed, 2, repeat])
            fold_of = deal(labels[train], together, [1 / folds] * folds, rng)
            yield from (fold_of == fold for fold in range(folds))

    def restrict(rows: np.ndarray, setting: str) -> np.ndarray:
        if setting == "all":
            return rows
        return rows[{"any_topic": has_topic, "categorised": categorised}[setting][rows]]

    sides = [(train, test)] if scheme == "test" else [(train[~h], train[h]) for h in held_out()]
    partitions = [
        Partition(
            rows,
            restrict(rows, pool),
            unlabelled,
            restrict(tested[~is_chosen[tested]], test_documents),
        )
        for rows, tested in sides
    ]
    design = Design(
        ids=corpus.ids,
        categories=names,
        labels=labels,
        single_label=corpus.description.single_label and bool(categorised[train].all()),
        scheme=scheme,
        folds=folds if scheme == "folds" else 1,
        partitions=partitions,
        groups=groups,
        descriptions=ClassList(**class_list).descriptions_of(names) if class_list else None,
    )
    if corpus.is_outdated.any() and not all(len(each.test) for each in partitions):
        raise TermKernelError(
            "A class was split, and the labels that it has left are no fair test. Label its rows "
            "again: `suggest` offers them."
        )
    if is_chosen[train].any() and not all(len(each.test) for each in partitions):
        raise TermKernelError(
            "Rows that a model chose are no fair test, and too few others are labelled. Label "
            f"random rows from `suggest` with {option('random', 100)}, or give a test set."
        )
    _check(design, len(train))
    return design


def _groups(corpus: Dataset) -> np.ndarray | None:
    """Of the labelled documents, as `fit` has them. Reuters keeps to the study's protocol."""
    if corpus.description.edition:
        return None
    found = related_groups(corpus.labelled())
    if found is None:
        return None
    groups = found.max() + 1 + np.arange(len(corpus))
    groups[corpus.is_labelled] = found
    return groups


def _check(design: Design, labelled: int) -> None:
    if not all(len(partition.test) and len(partition.pool) for partition in design.partitions):
        raise TermKernelError(
            "evaluation.scheme: the corpus has no test documents. Use validation or folds."
            if design.scheme == "test"
            else f"{labelled} labelled documents, less duplicates and groups, are too few to hold "
            f"any out for {design.scheme}. Label more, or lower evaluation.folds."
        )
    if not design.labels[design.test_rows].any():
        raise TermKernelError("No test document has any of the training documents' categories.")
