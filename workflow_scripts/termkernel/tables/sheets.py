"""Writing a new Excel workbook."""

import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date, time, timedelta
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from termkernel.errors import TermKernelError
from termkernel.tables.table import cell_text

SHEET_ROWS = 1_048_576
SHEET_COLUMNS = 16_384
_CELL_CHARACTERS = 32_767
_EXACT_INTEGERS = 10**15
# What XML cannot hold, and an underscore that would be read as the start of an escape.
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_TEXT_FORMAT = "@"  # what is typed into such a cell stays as it is: 01 does not become 1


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
