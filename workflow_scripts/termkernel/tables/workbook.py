"""Reading Excel workbooks."""

import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from openpyxl.cell.text import Text
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.escape import unescape
from openpyxl.xml.constants import SHARED_STRINGS
from openpyxl.xml.functions import iterparse

from termkernel.errors import TermKernelError
from termkernel.options import option
from termkernel.tables import limits
from termkernel.tables.header import HEAD_ROWS, find_header, fitness, headed_table
from termkernel.tables.notes import Notes, listed
from termkernel.tables.table import Reading, Row, SheetOrigin, Table, folded, whole_characters


class _Reader(ExcelReader):
    def read_strings(self) -> None:
        """Keep the escapes: openpyxl undoes one of them, after which the others are ambiguous."""
        if part := self.package.find(SHARED_STRINGS):
            for _, node in iterparse(self.archive.open(part.PartName[1:])):
                if node.tag.endswith("}si"):
                    self.shared_strings.append(Text.from_tree(node).content)
                    node.clear()


@contextmanager
def open_workbook(path: Path, reading: Reading) -> Iterator[Table]:
    notes = Notes(path.name)
    # Given a path, openpyxl would go by its suffix.
    with path.open("rb") as stream:
        with _reporting_damage(path.name), warnings.catch_warnings(action="ignore"):
            reader = _Reader(stream, read_only=True, data_only=True)
            limits.check_corpus_size(path.name, sum(m.file_size for m in reader.archive.filelist))
            reader.read()
            members = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
        with closing(reader.wb) as book:
            sheet = _choose_sheet(book.worksheets, reading, path.name)
            shown = (each for each in book.worksheets if each.sheet_state == "visible")
            if others := [each.title for each in shown if each is not sheet]:
                notes.add(
                    f"read the sheet '{sheet.title}', not {listed(others)}; "
                    f"{option('sheet')} chooses"
                )
            head = _head(sheet, path.name)
            header = find_header(head, reading)
            position = list(members).index(sheet.title)
            origin = SheetOrigin(
                path, members[sheet.title], header.number if header else 0, position
            )
            width = max((len(row.cells) for row in head), default=0)
            yield headed_table(_rows(sheet, path.name, width), reading, notes, origin)


def _choose_sheet(sheets: list[Any], reading: Reading, name: str) -> Any:
    def promise(sheet: Any) -> tuple[object, ...]:
        """What speaks for a sheet, the weightiest first."""
        header = find_header(_head(sheet, name), reading)
        cells = header.cells if header else []
        is_visible = sheet.sheet_state == "visible"
        return bool(cells), is_visible, fitness(cells, reading), len(cells) > 1

    title = reading.sheet
    named = [sheet for sheet in sheets if title is None or folded(sheet.title) == folded(title)]
    if not named:
        raise TermKernelError(
            f"{name} has no sheet '{title}' for {option('sheet')}. "
            f"Its sheets are {listed(sheet.title for sheet in sheets)}."
        )
    return max(named, key=promise)


def _head(sheet: Any, name: str) -> list[Row]:
    return list(islice(_rows(sheet, name), HEAD_ROWS))


def _rows(sheet: Any, name: str, width: int = 0) -> Iterator[Row]:
    """A sheet does not store its empty cells, so rows that have any are filled up to `width`."""
    sheet.reset_dimensions()  # some programs record too small an area
    with _reporting_damage(name):
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            cells = [whole_characters(unescape(v)) if isinstance(v, str) else v for v in values]
            while cells and cells[-1] is None:
                cells.pop()
            yield Row(number, cells and cells + [None] * (width - len(cells)))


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
