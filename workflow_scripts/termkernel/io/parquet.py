"""Parquet files, through the optional pyarrow."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

from termkernel.errors import TermKernelError, missing_extra
from termkernel.io.notes import Notes
from termkernel.io.table import Row, Table, cell_text

_BATCH_ROWS = 10_000
_TYPES = {str: "string", int: "int64", float: "double"}


def _import_pyarrow() -> Any:
    try:
        import pyarrow.parquet
    except ImportError:
        raise missing_extra("Parquet files need", "parquet") from None
    return pyarrow


@contextmanager
def open_parquet(path: Path) -> Iterator[Table]:
    arrow = _import_pyarrow()

    @contextmanager
    def reporting_damage() -> Iterator[None]:
        try:
            yield
        except FileNotFoundError:
            raise
        except (arrow.ArrowException, OSError, UnicodeError) as error:
            raise TermKernelError(f"{path.name} is damaged or not Parquet ({error}).") from None

    def records() -> Iterator[tuple[object, ...]]:
        with reporting_damage():
            for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
                yield from zip(*map(_values, batch.columns), strict=True)

    with reporting_damage():
        file = arrow.parquet.ParquetFile(path, pre_buffer=False, buffer_size=1 << 20)
    with file:
        rows = (Row(number, list(cells)) for number, cells in enumerate(records(), 1))
        schema = file.schema_arrow
        notes = Notes(path.name)
        names = _class_names(schema.metadata or {})
        yield Table(path.name, schema.names, rows, notes, origin=path, class_names=names)


def _class_names(metadata: Mapping[bytes, bytes]) -> dict[str, list[str]]:
    """Hugging Face's `datasets` stores classes as numbers, and their names in the metadata."""
    features = {}
    with suppress(LookupError, ValueError, TypeError):  # not that library's
        features = dict(json.loads(metadata[b"huggingface"])["info"]["features"])
    return {column: names for column, each in features.items() if (names := _names_in(each))}


def _names_in(feature: object) -> list[str]:
    match feature:
        case {"_type": "ClassLabel", "names": list(names)}:
            return list(map(str, names))
        case [item] | {"feature": item}:  # a list, by the library's version
            return _names_in(item)
    return []


def _values(column: Any) -> list[object]:
    try:
        return column.to_pylist()
    except (ValueError, OverflowError):  # Python's times hold no nanoseconds and no year 10000
        return column.cast("string").to_pylist()


def extend_parquet(
    source: Path, target: Path, added: Mapping[str, type], cells: Iterator[Sequence[object]]
) -> None:
    """Copy the source's own Arrow columns, so that every type stays as it is."""
    arrow = _import_pyarrow()
    fields = [arrow.field(name, _TYPES[kind]) for name, kind in added.items()]
    with arrow.parquet.ParquetFile(source) as file:
        schema = arrow.schema([*file.schema_arrow, *fields], file.schema_arrow.metadata)
        with arrow.parquet.ParquetWriter(target, schema) as writer:
            for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
                new = zip(*islice(cells, batch.num_rows), strict=True)
                writer.write(arrow.record_batch([*batch.columns, *new], schema=schema))


def write_parquet(
    target: Path, columns: Mapping[str, type | None], rows: Iterator[Sequence[object]]
) -> None:
    """A column without a type takes one that suits every row, so all must be read first."""
    arrow = _import_pyarrow()

    def array(values: list[object], kind: type | None) -> Any:
        with suppress(arrow.ArrowException, OverflowError):
            inferred = arrow.array(values, kind and _TYPES[kind])
            if "struct<>" not in str(inferred.type):  # Parquet has no object without keys
                return inferred
        return arrow.array([None if value is None else cell_text(value) for value in values])

    def next_batch() -> Any:
        batch = list(islice(rows, _BATCH_ROWS if all(columns.values()) else None))
        values = ([row[index] for row in batch] for index in range(len(columns)))
        return arrow.record_batch(list(map(array, values, columns.values())), list(columns))

    batch = next_batch()
    with arrow.parquet.ParquetWriter(target, batch.schema) as writer:
        while batch.num_rows:
            writer.write(batch)
            batch = next_batch()
