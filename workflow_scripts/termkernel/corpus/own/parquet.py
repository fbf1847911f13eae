"""Parquet files, through the optional pyarrow."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from termkernel.corpus.own import limits
from termkernel.corpus.own.cells import Row, Table, cell_text
from termkernel.corpus.own.notes import Notes
from termkernel.errors import TermKernelError

_BATCH_ROWS = 10_000


def _import_pyarrow() -> Any:
    try:
        import pyarrow.parquet
    except ImportError:
        raise TermKernelError(
            'Parquet files need pyarrow. Run pip install ".[parquet]" in the checkout.'
        ) from None
    return pyarrow


@contextmanager
def open_parquet(path: Path) -> Iterator[Table]:
    arrow = _import_pyarrow()
    failures = (arrow.ArrowException, OSError, UnicodeError, OverflowError)

    def damaged(error: Exception) -> TermKernelError:
        return TermKernelError(f"{path.name} is damaged or not a Parquet file ({error}).")

    def records() -> Iterator[tuple[object, ...]]:
        try:
            for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
                yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)
        except failures as error:
            raise damaged(error) from None

    def rows() -> Iterator[Row]:
        longest = limits.MAX_DOCUMENT_CHARACTERS
        for number, cells in enumerate(records(), 1):
            if any(isinstance(cell, str) and len(cell) > longest for cell in cells):
                raise limits.too_long(f"{path.name}, row {number}")
            yield Row(number, list(cells))

    try:
        file = arrow.parquet.ParquetFile(path, pre_buffer=False, buffer_size=1 << 20)
    except failures as error:
        raise damaged(error) from None
    with file:
        yield Table(path.name, file.schema_arrow.names, rows(), Notes(path.name))


@contextmanager
def write_parquet(path: Path, columns: list[str]) -> Iterator[Callable[[Sequence[object]], None]]:
    """Keep batches on disk until the end, since a column's type may depend on its last row."""
    arrow = _import_pyarrow()
    batch: list[Sequence[object]] = []
    parts: list[Path] = []
    types: list[set[Any]] = [{arrow.null()} for _ in columns]

    def flush() -> None:
        arrays = [_array(arrow, values) for values in zip(*batch, strict=True)]
        for seen, array in zip(types, arrays, strict=True):
            seen.add(array.type)
        parts.append(Path(folder, str(len(parts))))
        arrow.parquet.write_table(arrow.table(arrays, names=columns), parts[-1])
        batch.clear()

    def write(cells: Sequence[object]) -> None:
        batch.append(tuple(cells))
        if len(batch) == _BATCH_ROWS:
            flush()

    with TemporaryDirectory(prefix=path.name, dir=path.parent) as folder:
        yield write
        if batch:
            flush()
        kinds = [_common_type(arrow, seen) for seen in types]
        schema = arrow.schema(zip(columns, kinds, strict=True))
        with arrow.parquet.ParquetWriter(path, schema) as writer:
            for part in parts:
                with arrow.parquet.ParquetFile(part) as file:
                    pairs = zip(file.read(use_threads=False).columns, kinds, strict=True)
                arrays = [_cast(arrow, array, kind) for array, kind in pairs]
                writer.write_table(arrow.table(arrays, schema=schema))


def _array(arrow: Any, values: Sequence[object]) -> Any:
    try:
        array = arrow.array(values)
    except (arrow.ArrowException, OverflowError):
        return _strings(arrow, values)
    # Parquet has no type for an object without keys.
    return _strings(arrow, values) if "struct<>" in str(array.type) else array


def _strings(arrow: Any, values: Sequence[object]) -> Any:
    return arrow.array([None if value is None else cell_text(value) for value in values], "string")


def _common_type(arrow: Any, types: set[Any]) -> Any:
    schemas = [arrow.schema([("", kind)]) for kind in sorted(types, key=str)]
    try:
        return arrow.unify_schemas(schemas, promote_options="permissive").types[0]
    except arrow.ArrowException:
        return arrow.string()


def _cast(arrow: Any, array: Any, kind: Any) -> Any:
    if array.type != kind == arrow.string():
        return _strings(arrow, array.to_pylist())
    return array.cast(kind, safe=False)
