"""X and y as a `Dataset`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from termkernel.config.schema import Settings
from termkernel.data.classes import class_key
from termkernel.data.dataset import Dataset, Document, Schema, Votes
from termkernel.data.fields import Content
from termkernel.data.frame_labels import (
    Labels,
    as_listed,
    read_answers,
    read_classes,
    read_labels,
    read_labels_for,
    with_votes,
)
from termkernel.data.frames import (
    as_frame,
    check_aligned,
    is_missing,
    read_rows,
    read_training_rows,
)
from termkernel.data.label_checks import ONLY_BLANK
from termkernel.data.relabelling import Renamer
from termkernel.data.renaming import NO_RENAMING
from termkernel.data.settling import settled, settled_for_model
from termkernel.data.sheets import PICKED, PICKS, UNKNOWN_PICK, as_one_cell
from termkernel.errors import TermKernelError, warn
from termkernel.io.notes import Notes, counted
from termkernel.io.references import NO_CITATION, Citation, citation_reader
from termkernel.io.table import tidy
from termkernel.options import ReadOptions

SOURCE = "X"


@dataclass
class Given:
    """The arguments of `TermKernelClassifier.fit` that have a value for each row."""

    X: Any
    y: Any = None
    groups: Any = None
    selected: Any = None
    before_check: Any = None
    coders: Any = None
    machine_labels: Any = None
    told_apart: Any = None

    def __post_init__(self) -> None:
        if isinstance(self.X, Iterator):
            self.X = list(self.X)
        X, y = self.X, self.y
        others = {name: each for name, each in vars(self).items() if name not in ("X", "coders")}
        if isinstance(self.told_apart, bool):
            del others["told_apart"]
        for name, values in others.items():
            if isinstance(values, str):
                raise TermKernelError(
                    f"{name} needs a value for each text: pass table[{values!r}]."
                )
        for labels in (y, self.machine_labels) if isinstance(X, pd.DataFrame) else ():
            if isinstance(labels, pd.Series) and labels.name in X.columns:
                raise TermKernelError(
                    f"X has the column {labels.name!r}, which holds the labels. Leave it out of X."
                )
        check_aligned(X, **others)

    def rows_of(self, dataset: Dataset, positions: Sequence[int]) -> pd.DataFrame:
        """The rows of X that some of the dataset's rows came from."""
        return as_frame(self.X).iloc[[int(dataset.ids[each]) for each in positions]]


def read_options(settings: Settings, classes: Any, multi_label: bool) -> ReadOptions:
    """A function's own arguments go before those of its `config`."""
    options = settings.corpus.reading
    return replace(
        options,
        classes=options.classes if classes is None else classes,
        multi_label=multi_label or options.multi_label,
    )


def dataset_of(given: Given, options: ReadOptions, kinds: Any = None, more: Any = None) -> Dataset:
    """Data to learn from. `more` are further rows like those of X, without labels."""
    notes = Notes(SOURCE)
    contents, schema = read_training_rows(given.X, kinds, notes)
    class_list = read_classes(options)
    renamer = Renamer(class_list.renaming if class_list else NO_RENAMING)
    y, votes = _with_votes(given, contents, options.unlabelled, renamer)
    listed = renamer.renaming.all_names
    labels = read_labels(
        [None] * len(contents) if y is None else y, True, options.unlabelled, listed
    )
    if fractions := [x for x in labels.classes if isinstance(x, float) and not x.is_integer()]:
        raise TermKernelError(
            f"Unknown label type: continuous. y holds {fractions[0]}, which is no class. If it "
            "is one, convert y to strings."
        )
    as_given, labels = labels, as_listed(labels, class_list, options.multi_label)
    of_columns = as_given if renamer.renaming else labels
    answers, of_machine = _answers(given, len(contents), of_columns, options.separator)
    if of_machine.indicator and not labels.classes:
        labels = replace(of_machine, rows=labels.rows)
    documents = _documents(given, contents, labels, votes, answers, renamer)
    if given.told_apart is not True:
        renamer.check_all_were_met()
    frame = as_frame(given.X)
    places, citations = frame.index.tolist(), _citations(frame)
    for text, fields in [] if more is None else read_rows(more, schema):
        places.append(len(documents))
        citations.append(NO_CITATION)
        documents.append(Document(str(len(documents)), text, (), "unlabelled", fields=fields))

    schema = replace(
        schema,
        classes=() if labels.are_names else labels.classes,
        indicator=labels.indicator,
        unlabelled=options.unlabelled,
    )
    dataset = Dataset.of(
        documents, places=places, citations=citations, schema=schema, class_list=class_list
    )
    class_type = type(next(iter(labels.classes or of_machine.classes), ""))
    dataset = settled(_with_content(dataset, notes), not labels.single_label, [notes], class_type)
    return _with_warnings_given(dataset)


def as_test_set(given: Given, schema: Schema, single_label: bool, classes: Any = None) -> Dataset:
    """Labelled rows, read as those of a model with this `schema` were, and named by X's index.

    `classes` is today's list, if they have changed since.
    """
    notes = Notes(SOURCE)
    contents = read_rows(given.X, schema)
    class_list = read_classes(ReadOptions(classes=classes))
    renamer = Renamer((class_list or schema).renaming)
    y, votes = _with_votes(given, contents, schema.unlabelled, renamer)
    labels = read_labels_for(schema, [None] * len(contents) if y is None else y)
    of_model = Labels([], list(schema.classes), indicator=schema.indicator)
    answers, _ = _answers(given, len(contents), of_model, schema.separator)
    documents = _documents(given, contents, labels, votes, answers, renamer)
    dataset = Dataset.of(documents, schema=schema, class_list=class_list)
    dataset = replace(dataset, ids=list(map(str, as_frame(given.X).index)))
    dataset = settled_for_model(_with_content(dataset, notes), single_label, [notes])
    return _with_warnings_given(dataset)


def _with_votes(
    given: Given, contents: Sequence[Content], unlabelled: Sequence[str], renamer: Renamer
) -> tuple[Any, list[Votes] | None]:
    def renamed(votes: list[Votes]) -> list[Votes]:
        return list(map(renamer.votes, votes, _told_apart(given, len(votes), renamer)))

    return with_votes(given.X, contents, given.y, given.coders, unlabelled, renamed)


def _told_apart(given: Given, count: int, renamer: Renamer) -> list[str]:
    """True stands for the parts of all today's splits."""
    cells = [given.told_apart] * count if isinstance(given.told_apart, bool) else given.told_apart
    today = renamer.renaming.told_apart
    return [
        tidy(cell) if isinstance(cell, str) else today if cell else ""
        for cell in _one_for_each(cells, "told_apart", count)
    ]


def _answers(
    given: Given, count: int, labels: Labels, separator: str | None
) -> tuple[list[tuple[str, ...] | None], Labels]:
    if given.machine_labels is None:
        return [None] * count, Labels([], [])
    columns = labels.classes if labels.indicator else []
    answers, found = read_answers(given.machine_labels, columns, separator)
    return _one_for_each(answers, "machine_labels", count), found


def _documents(
    given: Given,
    contents: Sequence[Content],
    labels: Labels,
    votes: Sequence[Votes] | None,
    answers: Sequence[tuple[str, ...] | None],
    renamer: Renamer,
) -> list[Document]:
    count = len(contents)
    if count != len(labels.rows):
        raise TermKernelError(f"There are {count} texts but {len(labels.rows)} labels.")
    groups = _one_for_each(given.groups, "groups", count)
    selected = _one_for_each(given.selected, "selected", count)
    before = _one_for_each(given.before_check, "before_check", count)
    before = read_labels(before, False, [ONLY_BLANK]).rows
    picks = {None: "", False: "", True: UNKNOWN_PICK} | {pick: pick for pick in PICKS}
    if others := [mark for mark in selected if mark not in list(picks)]:
        raise TermKernelError(
            f"selected must hold True or False, or be the column {PICKED}, not {others[0]!r}."
        )
    name_of = tidy if labels.are_names else str
    told_apart = _told_apart(given, count, renamer)
    documents = [
        Document(
            id=str(position),
            text=text,
            fields=fields,
            labels=tuple(sorted(map(name_of, row or ()))),
            part="unlabelled" if row is None else "train",
            group="" if groups[position] is None else class_key(tidy(groups[position])),
            picked=picks[selected[position]],
            votes=votes[position] if votes else (),
            before_check=None if was is None else as_one_cell(list(map(name_of, was))),
            machine_labels=answer,
            told_apart=told_apart[position],
        )
        for position, ((text, fields), row, was, answer) in enumerate(
            zip(contents, labels.rows, before, answers, strict=True)
        )
    ]
    return renamer.documents(documents)


def _one_for_each(values: Any, name: str, count: int) -> list[Any]:
    """With None for a missing value."""
    if values is None:
        return [None] * count
    if len(values := list(values)) != count:
        raise TermKernelError(f"There are {count} texts, but {name} has {len(values)} values.")
    return [None if is_missing(value) else value for value in values]


def _citations(frame: pd.DataFrame) -> list[Citation]:
    read = citation_reader(list(map(str, frame.columns)))
    return list(map(read, frame.astype(object).where(frame.notna(), None).to_numpy()))


def _with_content(dataset: Dataset, notes: Notes) -> Dataset:
    is_empty = np.array([row.is_empty for row in dataset.contents()], bool)
    if lost := (is_empty & dataset.is_labelled).sum():
        rows = counted(lost, "labelled row has", "labelled rows have")
        notes.warn(f"{rows} no text, and cannot be used")
    return dataset.take(~is_empty)


def _with_warnings_given(dataset: Dataset) -> Dataset:
    for warning in dataset.description.warnings:
        warn(warning)
    return dataset
