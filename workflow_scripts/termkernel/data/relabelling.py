"""Rows under today's classes: their labels renamed, and those from before a split set aside."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from termkernel.data.coders import majority
from termkernel.data.dataset import Dataset, Document, Origin, Votes
from termkernel.data.machine_labels import KnownAnswers
from termkernel.data.records import Record
from termkernel.data.renaming import OUTDATED, Renaming, is_outdated
from termkernel.data.sheets import TOLD_APART, as_one_cell, classes_in
from termkernel.io.notes import Notes, counted, listed
from termkernel.options import option, takes_files


class Renamer:
    """Renames all that a row says of classes, and keeps the names that it has `met`."""

    def __init__(self, renaming: Renaming) -> None:
        self.renaming = renaming
        self.met: set[str] = set()
        self._answers = KnownAnswers(renaming.all_names, single_label=False)

    def records(self, records: list[Record]) -> list[Record]:
        """Before they are merged, so that another name for a class counts as no correction."""
        return list(map(self._record, records)) if self.renaming else records

    def documents(self, documents: list[Document]) -> list[Document]:
        return list(map(self._document, documents)) if self.renaming else documents

    def votes(self, votes: Votes, told_apart: str) -> Votes:
        return tuple((coder, self._labels(labels, told_apart)) for coder, labels in votes)

    def check_all_were_met(self) -> None:
        self.renaming.check_are_used(self.met)

    def _record(self, record: Record) -> Record:
        document, label_was = self._document(record.document), record.label_was
        if document.votes:  # classes that are merged pool their votes
            document = document._replace(labels=majority(document.votes, document.text).labels)
        if label_was is not None:
            label_was = as_one_cell(self._labels(classes_in(label_was), document.told_apart))
        return record._replace(document=document, label_was=label_was)

    def _document(self, document: Document) -> Document:
        told_apart, answer = document.told_apart, document.machine_labels
        labels = self._labels(document.labels, told_apart)
        if answer:
            pieces = (piece for each in answer for piece in self._answers.pieces(each))
            answer = self._labels([self._answers.name(x) or x for x in pieces], told_apart)
        return document._replace(
            labels=labels,
            votes=self.votes(document.votes, told_apart),
            before_check=self._before_check(document, labels),
            machine_labels=answer,
        )

    def _before_check(self, document: Document, labels: Sequence[str]) -> str | None:
        if document.before_check is None:
            return None
        names = classes_in(document.before_check)
        if as_one_cell(self._labels(names, document.told_apart)) == as_one_cell(labels):
            return None
        # The label was wrong whichever part of a split it meant, so any of them can stand for it.
        parts = (self.renaming.classes_of(name, document.told_apart) or [name] for name in names)
        return as_one_cell([each[0] for each in parts])

    def _labels(self, labels: Sequence[str], told_apart: str) -> tuple[str, ...]:
        self.met.update(labels)
        return self.renaming.labels(labels, told_apart)


def without_outdated(dataset: Dataset, notes: Notes) -> Dataset:
    """Their rows become unlabelled, and what they leave of a sample bears no claim."""
    outdated = set(filter(is_outdated, set(dataset.labels)))
    for name, part, old in dataset.renaming.beside_splits():
        (notes.warn if outdated else notes.add)(
            f"every label {listed([name])} counts as {listed([part])}. If that class had become "
            f"{listed([old])} before the split, name it under `was` for each part"
        )
    if not outdated:
        return dataset
    is_old = np.array([labels in outdated for labels in dataset.labels])
    is_remnant = _are_remnants(dataset, is_old)
    labels, parts, before_check = dataset.labels[:], dataset.parts[:], dataset.before_check[:]
    old_labels = dataset.old_labels[:]
    for row in np.flatnonzero(is_old):
        old_labels[row], labels[row], before_check[row] = labels[row], (), None
        parts[row] = "unused" if parts[row] == "test" else "unlabelled"
    dataset = replace(
        dataset,
        labels=labels,
        parts=parts,
        before_check=before_check,
        old_labels=old_labels,
        remnants=is_remnant.tolist(),
    )
    _warn_of_splits(dataset, notes)
    return dataset


def _are_remnants(dataset: Dataset, is_old: np.ndarray) -> np.ndarray:
    """A sample without the rows of one class is none, and neither is one with only some of them.

    The batches from before a split are one sample. To keep those that happen to lack the class
    would be the same fault.
    """
    is_given, is_drawn = dataset.origins == Origin.GIVEN, dataset.origins == Origin.RANDOM
    is_remnant = is_given & (is_given & is_old).any()
    if (is_drawn & is_old).any():
        batches = np.array(dataset.batches)
        is_current = np.array(list(map(dataset.renaming.is_current, dataset.told_apart))) & ~is_old
        earlier = batches[is_drawn & dataset.is_labelled & ~is_current]
        is_remnant |= is_drawn & np.isin(batches, earlier)
    return is_remnant & dataset.is_labelled & ~is_old


def _warn_of_splits(dataset: Dataset, notes: Notes) -> None:
    renaming = dataset.renaming
    counts = Counter(name for row in dataset.old_labels for name in row if is_outdated([name]))
    for name, count in counts.items():
        old = name.removesuffix(OUTDATED)
        parts = renaming.classes_of(old)
        into = f" into {listed(parts, 10)}" if parts else ""
        notes.warn(
            f"{listed([old])} was split{into}, so its "
            f"{counted(count, 'old label counts', 'old labels count')} as missing. `suggest` "
            "offers those rows again"
        )
        if any(as_one_cell([old]) == as_one_cell([part]) for part in parts):
            how = f"a column '{TOLD_APART}'" if takes_files() else option(TOLD_APART)
            notes.warn(
                f"{listed([old])} is still a class. A label of that name counts as new only if "
                f"{how} has {renaming.told_apart!r} for its row, as `suggest` writes it. If the "
                "class was just renamed, take it off the list"
            )
    if count := sum(dataset.remnants):
        notes.warn(
            f"without those rows, the {counted(count, 'other label is', 'other labels are')} no "
            "random sample, and cannot test a model. Replace the old labels, or label new random "
            "rows"
        )
