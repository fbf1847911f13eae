"""`termkernel.read`."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from termkernel.api.arguments import objects
from termkernel.config.load import load_settings
from termkernel.data.columns import join_text
from termkernel.data.dataset import Dataset
from termkernel.data.fields import Field
from termkernel.data.files import Files
from termkernel.data.reading import read_with_files
from termkernel.data.records import MACHINE, Key, columns_of
from termkernel.data.sheets import (
    BATCH,
    BEFORE_CHECK,
    MACHINE_LABEL,
    PICKED,
    TOLD_APART,
    classes_in,
)
from termkernel.errors import TermKernelError, suggest, warn
from termkernel.features.frames import frame_of
from termkernel.io.handing_back import distinct_names
from termkernel.io.notes import counted
from termkernel.io.table import folded
from termkernel.options import READING_OPTIONS, ReadOptions, called_through

FilePath = str | os.PathLike[str]


@called_through("read")
def read(*paths: FilePath, **given: Any) -> pd.DataFrame:
    """Read tables, lists of references or folders of texts, as the commands do.

    Parameters
    ----------
    *paths : str or Path
        One file or folder, or several. A label in a later one fills or corrects the same row of an
        earlier one.
    **given
        Any of the commands' reading flags, such as `text="body"`, `group_column="customer"` or
        `no_header=True`. For a flag that is repeated, give a list. The columns that `column` and
        `vectors` name get their kinds' types.

    Returns
    -------
    DataFrame
        A row for each text, with the files' own columns, and `text` and `label`. A label is a
        string, a list of strings in multi-label data, or missing. Where they apply, it also has
        `machine_label`, `group`, `split`, and from the sheets of `suggest`, `selected`,
        `picked_as`, `picked_in_batch` and `told_apart`. The index is the `id_column`, if one is
        named. `attrs["notes"]` says what was chosen, merged or skipped. `attrs["coders"]` names the
        column of each coder, and `attrs["kinds"]` the columns to learn from, if `column` or
        `vectors` is given. After a sheet of `check`, `before_check` has the old label of each row
        that was corrected.

    References
    ----------
    The manual's page "Your data", docs/data.md.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "tickets.csv")
    ...     _ = path.write_text("body;queue\\nlate parcel;delivery\\nwrong invoice;NA\\n")
    ...     tickets = read(path, unlabelled="NA")
    >>> tickets.text.tolist(), tickets.label.tolist()
    (['late parcel', 'wrong invoice'], ['delivery', None])
    """
    if any(isinstance(path, pd.DataFrame) for path in paths):
        raise TermKernelError("read takes paths. The other functions take a DataFrame as it is.")
    if not paths or not all(isinstance(path, str | os.PathLike) for path in paths):
        raise TermKernelError("Name each file as an argument of its own: read('a.csv', 'b.csv').")
    options = load_settings({"corpus": corpus_keys(given, "read")}).corpus.reading
    return read_frame([Path(path) for path in paths], options)


def corpus_keys(given: dict[str, Any], function: str) -> dict[str, Any]:
    """The reading options that a function was given, as a config would hold them."""
    if unknown := given.keys() - READING_OPTIONS.keys():
        name = min(unknown)
        raise TermKernelError(
            f"{function} has no argument {name}. {suggest(name, READING_OPTIONS)}"
        )
    return {name: _plain(value) for name, value in given.items()}


def read_frame(paths: Sequence[Path], options: ReadOptions) -> pd.DataFrame:
    dataset, files = read_with_files(paths, options, labelled=False)
    for warning in dataset.description.warnings:
        warn(warning)
    if corrected := dataset.corrections:
        warn(  # no function can tell from X and y
            f"{counted(corrected, 'label was', 'labels were')} corrected after `check`. Give the "
            f"column {BEFORE_CHECK} to `fit`, `suggest` and `evaluate`, or their scores will be "
            "too high."
        )
    frame = _as_frame(dataset, files, options)
    if fields := dataset.description.fields:
        frame = _with_typed_columns(frame, fields, dataset)
    if options.id_column:
        frame.index = pd.Index(dataset.ids)
    frame.attrs["notes"] = dataset.description.notes
    return frame


def _with_typed_columns(
    frame: pd.DataFrame, fields: Sequence[Field], dataset: Dataset
) -> pd.DataFrame:
    typed = frame_of(fields, dataset.fields)
    frame = frame.assign(**{field.name: typed[field.name] for field in fields})
    frame.attrs["kinds"] = {field.name: field.kind for field in fields}
    return frame


def _as_frame(dataset: Dataset, files: Files, options: ReadOptions) -> pd.DataFrame:
    """The dataset has a row for each of the files' records. `attrs` names some columns."""
    index = pd.RangeIndex(len(dataset))
    standard = _standard_columns(dataset, options)
    own = columns_of(files.layouts, kept=())
    # A column of the user's makes way for the standard one that is made from it alone.
    sources = {"group": options.group_column, "split": options.split_column}
    made_from = {name: Key(folded(column)) for name, column in sources.items() if column}
    made_from[MACHINE_LABEL] = MACHINE
    for role in ("text", "label"):
        if len(keys := [key for key in own if key.role == role]) == 1:
            made_from[role] = keys[0]
    own = {key: name for key, name in own.items() if made_from.get(name) != key}
    by_coder = _coder_columns(dataset)
    if by_coder:
        own = {key: name for key, name in own.items() if key.role != "label"}
    added = distinct_names([*standard, *own.values(), *by_coder])[len(standard) :]
    names, coder_names = added[: len(own)], added[len(own) :]

    cells = [record.cells for record in files.records]
    columns: dict[str, Any] = {}
    for key, name in zip(own, names, strict=True):
        values = [row.get(key) for row in cells]
        columns[name] = [join_text([x], [0]) for x in values] if key.role == "text" else values
    for name, labels in zip(coder_names, by_coder.values(), strict=True):
        columns[name] = objects(labels, index)
    columns |= standard
    frame = pd.DataFrame(columns, index)
    for name in standard.keys() & {"label", MACHINE_LABEL}:
        frame[name] = objects(standard[name], index)
    if coder_names:
        frame.attrs["coders"] = coder_names
    return frame


def _coder_columns(dataset: Dataset) -> dict[str, list[Any]]:
    single_label = all(len(labels) == 1 for votes in dataset.votes for _, labels in votes)
    columns: dict[str, list[Any]] = defaultdict(lambda: [None] * len(dataset))
    for row, votes in enumerate(dataset.votes):
        for coder, labels in votes:
            columns[coder][row] = labels[0] if single_label else list(labels)
    return columns


def _standard_columns(dataset: Dataset, options: ReadOptions) -> dict[str, list[Any]]:
    answers = [each for each in dataset.machine_labels if each is not None]
    single_label = all(len(labels) == 1 for labels in (*dataset.labelled().labels, *answers))

    def cell(labels: Sequence[str]) -> Any:
        return labels[0] if single_label and len(labels) == 1 else list(labels)

    # An outdated label says so in its name, by which the other functions know it.
    labels_of_rows = list(map(tuple.__add__, dataset.labels, dataset.old_labels))
    rows = zip(labels_of_rows, dataset.is_labelled | dataset.is_outdated, strict=True)
    columns: dict[str, list[Any]] = {
        "text": dataset.texts,
        "label": [cell(labels) if is_labelled else None for labels, is_labelled in rows],
    }
    if answers or options.machine_label:
        columns[MACHINE_LABEL] = [None if x is None else cell(x) for x in dataset.machine_labels]
    if options.group_column:
        columns["group"] = [group or None for group in dataset.groups]
    is_tested = dataset.is_in("test", "unused")
    if options.split_column or is_tested.any():
        columns["split"] = ["test" if each else "train" for each in is_tested]
    if any(dataset.picks):
        columns["selected"] = dataset.is_selected.tolist()
        columns[PICKED] = [pick or None for pick in dataset.picks]
        columns[BATCH] = dataset.batches
    if any(dataset.told_apart):
        columns[TOLD_APART] = [cell or None for cell in dataset.told_apart]
    if dataset.corrections:
        columns[BEFORE_CHECK] = [
            None if was is None else cell(list(filter(None, classes_in(was))))
            for was in dataset.before_check
        ]
    return columns


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple | set):
        return list(map(_plain, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value
