"""The rows of a test set as an older model reads them, which may be from other columns."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from termkernel.data.columns import MissingColumnError
from termkernel.data.dataset import Dataset, Schema
from termkernel.data.fields import Content, names_of
from termkernel.data.frames import read_rows
from termkernel.data.reading import read_for_model
from termkernel.errors import TermKernelError
from termkernel.options import ReadOptions


@contextmanager
def _naming_the_model() -> Iterator[None]:
    try:
        yield
    except TermKernelError as error:
        raise TermKernelError(f"For the old model: {error}") from None


@_naming_the_model()
def contents_in_files(
    paths: Sequence[Path], options: ReadOptions, dataset: Dataset, schema: Schema
) -> list[Content]:
    """One for each row of the `dataset`. It is empty if those columns hold nothing."""
    if (known := _without_reading(dataset, schema)) is not None:
        return known
    columns = replace(dataset.schema, text_columns=schema.text_columns, fields=schema.fields)

    options = options_for(schema, dataset.schema, options)

    def read(text: Sequence[str]) -> list[Content]:
        own = replace(options, text=text)
        files = read_for_model(paths, own, columns, dataset.description.single_label, labelled=True)
        by_id = {row.id: Content(row.text, row.fields) for row in files.documents}
        return [by_id.get(name, Content("")) for name in dataset.ids]

    # The columns that the user names are those of the new model, if this one's are there too.
    if options.text and schema.text_columns != dataset.schema.text_columns:
        with suppress(MissingColumnError):
            return read(schema.text_columns)
    return read(options.text)


@_naming_the_model()
def contents_in_frame(X: Any, dataset: Dataset, schema: Schema) -> list[Content]:
    """The same for a `dataset` that was made from X."""
    if (known := _without_reading(dataset, schema)) is not None:
        return known
    both = zip(read_rows(X, dataset.schema), read_rows(X, schema), strict=True)
    return [old for new, old in both if not new.is_empty]


def options_for(schema: Schema, other: Schema, options: ReadOptions) -> ReadOptions:
    """Vectors that only the `other` model reads are not meant for this one."""
    are_others = names_of("vector", other.fields) and not names_of("vector", schema.fields)
    return replace(options, vectors=None) if are_others else options


def _without_reading(dataset: Dataset, schema: Schema) -> list[Content] | None:
    own = dataset.schema
    if not (schema.fields or schema.text_columns):  # it reads any text
        return list(map(Content, dataset.texts))
    is_same = [*schema.text_columns, *schema.fields] == [*own.text_columns, *own.fields]
    return dataset.contents() if is_same else None
