"""Reading Excel workbooks, and writing new ones."""

import math
import re
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from datetime import date, time, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.text import Text
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles import Alignment
from openpyxl.utils import get_column_letter
from openpyxl.utils.escape import unescape
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.xml.constants import SHARED_STRINGS
from openpyxl.xml.functions import iterparse

from termkernel.errors import TermKernelError
from termkernel.io import limits
from termkernel.io.header import HEAD_ROWS, find_header, fitness, headed_table
from termkernel.io.notes import Notes, listed
from termkernel.io.table import (
    Reading,
    Row,
    SheetOrigin,
    Table,
    cell_text,
    folded,
    whole_characters,
)
from termkernel.options import option

SHEET_ROWS = 1_048_576
SHEET_COLUMNS = 16_384
_CELL_CHARACTERS = 32_767
_EXACT_INTEGERS = 10**15
# What XML cannot hold, and an underscore that would be read as the start of an escape.
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_TEXT_FORMAT = "@"  # what is typed into such a cell stays as it is: 01 does not become 1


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


def write_workbook(
    target: Path,
    rows: Iterable[Sequence[object]],
    offers: Mapping[int, Sequence[str]] | None = None,
) -> None:
    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    if offers is None:
        _fill(sheet, rows)
    else:
        _lay_out(sheet, rows := list(rows))
        for column, values in offers.items():
            _offer(book, sheet, column, values, len(rows))
        _fill(sheet, rows, Alignment(wrap_text=True, vertical="top"), text_columns=offers)
    book.save(target)


def _lay_out(sheet: Any, rows: list[Sequence[object]]) -> None:
    sheet.freeze_panes = "A2"
    for number, cells in enumerate(zip(*rows, strict=True), 1):
        longest = max(len(cell_text(cell)) for cell in cells)
        sheet.column_dimensions[get_column_letter(number)].width = min(max(longest + 2, 18), 70)


def _offer(book: Workbook, sheet: Any, column: int, values: Sequence[str], rows: int) -> None:
    """A menu that still takes any other value. A list in the rule itself could not be long."""
    if values:
        hidden = book.create_sheet(f"classes_{column + 1}")
        hidden.sheet_state = "hidden"
        _fill(hidden, ([value] for value in values))
        letter = get_column_letter(column + 1)
        source = f"{hidden.title}!$A$1:$A${len(values)}"
        menu = DataValidation(
            "list", source, allow_blank=True, sqref=f"{letter}2:{letter}{max(rows, 2)}"
        )
        sheet.data_validations.append(menu)


def _fill(
    sheet: Any,
    rows: Iterable[Sequence[object]],
    alignment: Alignment | None = None,
    text_columns: Collection[int] = (),
) -> None:
    def stored(column: int, value: object) -> object:
        if _is_native(value) and column not in text_columns:
            return value
        text = escaped_text(value)
        if not text and column not in text_columns:
            return None
        cell = WriteOnlyCell(sheet, text or None)
        if text:
            cell.data_type = "s"  # never a formula
        if column in text_columns:
            cell.number_format = _TEXT_FORMAT
        if alignment:
            cell.alignment = alignment
        return cell

    try:
        for number, cells in enumerate(rows, 1):
            check_limit(number, SHEET_ROWS, "rows")
            check_limit(len(cells), SHEET_COLUMNS, "columns")
            sheet.append([stored(column, value) for column, value in enumerate(cells)])
    finally:
        sheet.close()


def escaped_text(value: object) -> str:
    text = _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", cell_text(value))
    check_limit(len(text), _CELL_CHARACTERS, "characters in a cell")
    return text


def check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise TermKernelError(f"The table is past xlsx's limit of {limit:,} {what}. Write CSV.")


def _is_native(value: object) -> bool:
    if isinstance(value, int):
        return abs(value) < _EXACT_INTEGERS
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, date | time | timedelta) and not getattr(value, "tzinfo", None)
