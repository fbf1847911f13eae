"""From the cells of the user's files, and a .npy file of vectors, to each document's fields."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from termkernel.data.columns import MissingColumnError, find_column
from termkernel.data.fields import KINDS, VECTOR_FIELD, Field, names_of
from termkernel.data.files import Files
from termkernel.data.kinds import Column, kind_of, read_fields, settle_fields
from termkernel.data.records import Key, Record, columns_of
from termkernel.data.rows import has_column
from termkernel.data.same_row import REMARK_COLUMNS
from termkernel.data.sheets import OUR_COLUMNS
from termkernel.errors import TermKernelError
from termkernel.io.notes import Notes, listed, the_named
from termkernel.io.opening import reporting_os_errors
from termkernel.io.table import cell_text, folded, tidy
from termkernel.options import ReadOptions, option

ROWS_FOR_ADVICE = 300


def choose_fields(files: Files, options: ReadOptions, notes: Notes) -> list[Field]:
    """The text's columns and the named ones. Test rows have no say in their kinds."""
    first = files.layouts[0]
    names = first.names(first.text)
    kinds = dict.fromkeys(names, "text")
    asked = [_name_and_kind(each, files) for each in options.column]
    if options.vectors and not options.vector_file:
        asked.append((options.vectors, "vector"))
    for asked_name, kind in asked:
        key, name = _find(files, asked_name, "vectors" if kind == "vector" else "column")
        if key.role in ("label", "machine"):
            raise TermKernelError(
                f"{listed([name])} holds the labels, so it cannot be learned from."
            )
        names.append(name)
        if kind:
            kinds[name] = kind

    training = [each for each in files.records if each.document.part not in ("test", "unused")]
    columns = [_column(files, training, name, name) for name in dict.fromkeys(names)]
    fields, warnings = settle_fields(columns, kinds)
    for warning in warnings:
        notes.warn(warning)
    if options.vector_file:
        fields.append(Field(VECTOR_FIELD, "vector"))
    return fields


def with_fields(
    files: Files, fields: Sequence[Field], options: ReadOptions, notes: Notes
) -> list[Field]:
    """Give the files' documents their fields, and take out the empty ones."""
    documents = files.documents
    columns = {}
    for field, name in zip(fields, column_names(fields, options), strict=True):
        if name is not None:
            columns[field.name] = _column(files, files.records, field.name, name)
        elif path := options.vector_file:
            vectors = read_vectors(path)
            if len(vectors) != len(documents):
                raise wrong_count(path, len(vectors), len(documents))
            columns[field.name] = vector_column(field.name, path, vectors)
    contents, fields = read_fields(fields, columns)

    kept = []
    for record, document, content in zip(files.records, documents, contents, strict=True):
        if content.is_empty:
            notes.count("rows with no text or value, skipped", record.place)
        else:
            kept.append(record._replace(document=document._replace(**content._asdict())))
    files.records = kept
    return fields


def column_names(fields: Sequence[Field], options: ReadOptions) -> list[str | None]:
    """Where each field stands in a file. None is for the one that the file of vectors gives."""
    names: dict[str, str | None] = {field.name: field.name for field in fields}
    texts = names_of("text", fields)
    if len(options.text) == len(texts) and set(map(folded, options.text)).isdisjoint(
        map(folded, texts)
    ):
        names |= dict(zip(texts, options.text, strict=True))
    vectors = names_of("vector", fields)
    if options.vectors and not vectors:
        raise TermKernelError(f"This model reads no vectors, so leave out {option('vectors')}.")
    if options.vector_file:
        names[vectors[-1]] = None
    elif options.vectors and folded(options.vectors) not in map(folded, vectors):
        names[vectors[-1]] = options.vectors
    return list(names.values())


def lacking_column(source: str, name: str) -> TermKernelError:
    advice = f" Give its file with {option('vectors')}." if name == VECTOR_FIELD else ""
    return TermKernelError(
        f"{source} lacks the column {listed([name])}, which the model reads.{advice}"
    )


def note_helpful_columns(files: Files, options: ReadOptions, notes: Notes) -> None:
    taken = [options.split_column, options.id_column, options.group_column]
    passed_over = {*map(folded, filter(None, taken)), "", "split", *OUR_COLUMNS, *REMARK_COLUMNS}
    rows = [record.cells for record in files.records[:: 1 + len(files.records) // ROWS_FOR_ADVICE]]
    helpful = []
    for key, name in columns_of(files.layouts[:1]).items():
        if key.role or key.name in passed_over or files.layouts[0].table.plain:
            continue
        column = Column(name, [cells.get(key) for cells in rows], str)
        if len(set(map(cell_text, column.cells))) > 1 and kind_of(column) in KINDS:
            helpful.append(name)
    if helpful:
        notes.add(
            f"{the_named('column', helpful, 10)} might help. To learn from one that new rows will "
            f"have too, add {option('column', helpful[0])}"
        )


def _name_and_kind(asked: str, files: Files) -> tuple[str, str | None]:
    """From NAME or NAME:KIND. A name may hold a colon too."""
    name, _, kind = asked.rpartition(":")
    is_whole_name = any(has_column(layout.table, asked) for layout in files.layouts)
    return (asked, None) if is_whole_name or not name else (name, kind.strip().lower())


def _find(files: Files, name: str, setting: str) -> tuple[Key, str]:
    """The column in the first file that has it, and its name there."""
    having = (layout for layout in files.layouts if has_column(layout.table, name))
    layout = next(having, files.layouts[0])
    index = find_column(layout.table, name, setting)
    return layout.keys[index], tidy(layout.table.columns[index])


def _column(files: Files, records: Sequence[Record], field_name: str, name: str) -> Column:
    try:
        key, _ = _find(files, name, "column")
    except MissingColumnError:
        raise lacking_column(files.name, name) from None
    cells = []
    for record in records:
        if key not in (own := record.cells):
            raise lacking_column(record.layout.table.name, name)
        cells.append(own[key])
    return Column(field_name, cells, lambda position: records[position].place)


def read_vectors(path: Path) -> np.ndarray:
    try:
        with reporting_os_errors(path):
            vectors = np.lib.format.open_memmap(path, "r")
    except TermKernelError:
        raise
    except ValueError:
        raise TermKernelError(
            f"{path.name} is no .npy file of numbers. Write it with numpy.save, from an array of "
            "floats."
        ) from None
    if vectors.ndim != 2 or vectors.dtype.kind not in "fiub" or not vectors.shape[1]:
        raise TermKernelError(
            f"{path.name} must hold numbers, as rows × dimensions. It has the shape "
            f"{vectors.shape} and the type {vectors.dtype}."
        )
    return vectors


def vector_column(name: str, path: Path, vectors: Any, first: int = 0) -> Column:
    """`first` is the place of the first of these `vectors` in the file."""
    return Column(name, list(vectors), lambda position: f"{path.name}, vector {first + position}")


def wrong_count(path: Path, vectors: int, rows: int) -> TermKernelError:
    return TermKernelError(
        f"{path.name} has {vectors:,} vectors, but the data has {rows:,} rows. It needs one for "
        "each row, in their order, also for the rows without a label or a text."
    )
