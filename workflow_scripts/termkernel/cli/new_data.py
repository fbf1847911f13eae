"""Opening a file for a saved model, with the columns that it was trained on."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path

from termkernel.corpus.columns import find_label_columns, find_text_columns, join_text
from termkernel.corpus.documents import Document
from termkernel.corpus.fingerprint import corpus_files
from termkernel.corpus.rows import Choices, folder_documents, table_documents
from termkernel.errors import TermKernelError
from termkernel.model.model import Model
from termkernel.progress import progress
from termkernel.tables.folders import text_files
from termkernel.tables.notes import Notes
from termkernel.tables.opening import open_table
from termkernel.tables.table import Row, Table


@contextmanager
def open_texts(
    model: Model, source: Path | None, choices: Choices, raw: bool = False, quiet: bool = False
) -> Iterator[tuple[Table, Iterator[tuple[Row, str]]]]:
    if source is None and sys.stdin.isatty():
        raise TermKernelError("Name the file with the texts, or pipe it in.")
    with _opened(source, choices, model.text_columns, raw) as table:
        columns = find_text_columns(table, _text_names(table, choices, model))
        rows = progress(table.rows, "Rows", wanted=not quiet)
        yield table, ((row, join_text(row.cells, columns)) for row in rows)


def read_labelled(model: Model, source: Path, choices: Choices) -> tuple[list[Document], Notes]:
    corpus_files(source)  # refuses a huge corpus before any of it is parsed
    with _opened(source, choices, [*model.text_columns, *model.label_columns]) as table:
        if source.is_dir():
            documents = folder_documents(table, "test")
        else:
            text = label = _text_names(table, choices, model)
            if not table.plain:
                columns = find_text_columns(table, text)
                label = _names(
                    table, choices.label, _usable(model.label_columns, choices),
                    lambda names: find_label_columns(table, names, columns),
                )  # fmt: skip
            separator = choices.separator or model.separator
            as_fitted = choices._replace(text=text, label=label, separator=separator)
            documents = table_documents(table, as_fitted, "test")
    if not (labelled := [document for document in documents if document.part == "test"]):
        raise TermKernelError(f"{table.name} has no rows with both a text and a label.")
    return labelled, table.notes


def inputs_of(model_file: Path, source: Path | None, target: Path) -> list[Path]:
    """The files that `target` must not be."""
    inside = source and source.is_dir() and target.exists()
    files = (
        [file for _, file in text_files(source, Notes(source.name))] if source and inside else []
    )
    return [model_file, source or Path("/dev/stdin"), *files]


def say(notes: Iterable[str], warnings: Iterable[str] = ()) -> None:
    sys.stderr.writelines(f"{line}\n" for line in (*notes, *(f"Warning: {w}" for w in warnings)))


def _opened(
    source: Path | None, choices: Choices, trained_on: Sequence[str], raw: bool = False
) -> AbstractContextManager[Table]:
    # Columns go by numbers in a table without a header, and by names in any other.
    expected = [name for name in trained_on if name.isdigit() == choices.no_header]
    return open_table(source, choices.reading._replace(expected=expected, keep_empty_rows=raw))


def _usable(trained_on: Sequence[str], choices: Choices) -> list[str]:
    return [name for name in trained_on if name.isdigit() or not choices.no_header]


def _text_names(table: Table, choices: Choices, model: Model) -> Sequence[str]:
    trained_on = _usable(model.text_columns, choices)
    return _names(table, choices.text, trained_on, partial(find_text_columns, table))


def _names(
    table: Table,
    named: Sequence[str],
    trained_on: Sequence[str],
    find: Callable[[Sequence[str]], list[int]],
) -> Sequence[str]:
    """Those named, or those that the model was trained on; for one, an obvious name will do."""
    try:
        find(named or trained_on)
    except TermKernelError:
        if named or len(trained_on) != 1:
            raise
        (column,) = find(())
        say([f"No column is named '{trained_on[0]}': reading '{table.columns[column]}'."])
        return ()
    return named or trained_on
