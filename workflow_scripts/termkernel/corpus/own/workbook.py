"""Excel workbooks."""

import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from termkernel.corpus.own import limits
from termkernel.corpus.own.cells import Row, Table, folded
from termkernel.corpus.own.header import HEAD_ROWS, find_header, headed_table, known_names
from termkernel.corpus.own.notes import Notes, listed
from termkernel.errors import TermKernelError


@contextmanager
def open_workbook(path: Path, sheet: str | None, expect: Sequence[str]) -> Iterator[Table]:
    notes = Notes(path.name)
    # Given a path, openpyxl would go by its suffix.
    with path.open("rb") as stream:
        with _reporting_damage(path.name), warnings.catch_warnings(action="ignore"):
            with zipfile.ZipFile(stream) as archive:
                limits.check_corpus_size(path.name, sum(m.file_size for m in archive.infolist()))
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
        with closing(book):
            chosen = _choose_sheet(book.worksheets, sheet, expect, path.name)
            if others := [each.title for each in book.worksheets if each is not chosen]:
                notes.add(
                    f"read the sheet '{chosen.title}', not {listed(others)}; "
                    "--sheet (corpus.sheet) chooses"
                )
            head = _head(chosen, path.name)
            width = max((len(row.cells) for row in head), default=0)
            rows = (_padded(row, width) for row in _rows(chosen, path.name))
            yield headed_table(path.name, list(islice(rows, HEAD_ROWS)), rows, expect, notes)


def _choose_sheet(sheets: list[Any], title: str | None, expect: Sequence[str], name: str) -> Any:
    def promise(sheet: Any) -> tuple[bool, bool, int, bool]:
        header = find_header(_head(sheet, name), expect)
        if header is None:
            return False, False, 0, False
        visible = sheet.sheet_state == "visible"
        return True, visible, known_names(header, expect), len(header.cells) > 1

    named = [sheet for sheet in sheets if title is None or folded(sheet.title) == folded(title)]
    if not named:
        raise TermKernelError(
            f"{name} has no sheet '{title}' for --sheet (corpus.sheet). "
            f"Its sheets are {listed(sheet.title for sheet in sheets)}."
        )
    return max(named, key=promise)


def _head(sheet: Any, name: str) -> list[Row]:
    return list(islice(_rows(sheet, name), HEAD_ROWS))


def _rows(sheet: Any, name: str) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs record too small an area
    with _reporting_damage(name):
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            cells = [unescape(value) if isinstance(value, str) else value for value in values]
            while cells and cells[-1] is None:
                cells.pop()
            yield Row(number, cells)


def _padded(row: Row, width: int) -> Row:
    """A sheet does not store its empty cells."""
    return Row(row.number, [*row.cells, *[None] * (width - len(row.cells))]) if row.cells else row


@contextmanager
def _reporting_damage(name: str) -> Iterator[None]:
    try:
        yield
    except (TermKernelError, MemoryError):
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        raise TermKernelError(
            f"{name} is damaged or not an xlsx workbook ({error}). Save it again as xlsx or CSV."
        ) from None
