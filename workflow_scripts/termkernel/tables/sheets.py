"""Writing Excel workbooks: a new one, or the user's own with more columns."""

import math
import re
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, time, timedelta
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment
from openpyxl.utils import column_index_from_string, get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from termkernel.errors import TermKernelError
from termkernel.tables.table import SheetOrigin, cell_text

_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS = 1_048_576, 16_384, 32_767
_EXACT_INTEGERS = 10**15
# What XML cannot hold, and an underscore that would be read as the start of an escape.
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_ROW = re.compile(r"<((?:\w+:)?)row\b([^>]*?)(?:/>|>(.*?)</\1row>)", re.DOTALL)
_CELL = re.compile(r"<((?:\w+:)?)c\b([^>]*?)(?:/>|>(.*?)</\1c>)", re.DOTALL)
_PLACE = re.compile(r"""\br=["']([A-Z]*)(\d+)""")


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
        _fill(sheet, rows, Alignment(wrap_text=True, vertical="top"))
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
        letter, source = get_column_letter(column + 1), f"{hidden.title}!$A$1:$A${len(values)}"
        menu = DataValidation(
            "list", source, allow_blank=True, sqref=f"{letter}2:{letter}{max(rows, 2)}"
        )
        sheet.data_validations.append(menu)


def _fill(sheet: Any, rows: Iterable[Sequence[object]], alignment: Alignment | None = None) -> None:
    def stored(value: object) -> object:
        if _is_native(value):
            return value
        cell = WriteOnlyCell(sheet, _escaped(value))
        cell.data_type = "s"  # never a formula
        if alignment:
            cell.alignment = alignment
        return cell if cell.value else None

    try:
        for number, cells in enumerate(rows, 1):
            _check(number, _SHEET_ROWS, "rows")
            _check(len(cells), _SHEET_COLUMNS, "columns")
            sheet.append(list(map(stored, cells)))
    finally:
        sheet.close()


def extend_workbook(
    origin: SheetOrigin, target: Path, added: Mapping[int, Sequence[object]]
) -> None:
    """Add cells to the numbered rows, in the sheet's XML, and copy every other part as it is.

    Saving through openpyxl would drop the formulas' values, and the objects it does not know.
    """
    with zipfile.ZipFile(origin.workbook) as source, zipfile.ZipFile(target, "w") as copy:
        for member in source.infolist():
            content = source.read(member)
            if member.filename == origin.member:
                content = _extend_sheet(content.decode(), added).encode()
            copy.writestr(member, content)


def _extend_sheet(sheet: str, added: Mapping[int, Sequence[object]]) -> str:
    rows = (_cells(row[3] or "") for row in _ROW.finditer(sheet))
    first = 1 + max(column for cells in rows for column, cell in cells.items() if cell[3])
    last, number = first + max(map(len, added.values())) - 1, 0
    _check(last, _SHEET_COLUMNS, "columns")

    def extend_row(row: re.Match[str]) -> str:
        nonlocal number
        prefix, attributes, content = row.groups("")
        number = int(place[2]) if (place := _PLACE.search(attributes)) else number + 1
        cells = {column: cell[0] for column, cell in _cells(content).items()}
        for column, value in enumerate(added.get(number, ()), first):
            if value is not None:
                xml = _cell_xml(f"{get_column_letter(column)}{number}", value)
                cells[column] = re.sub("</?", rf"\g<0>{prefix}", xml)
        attributes = re.sub(r'\sspans="[^"]*"', "", attributes)
        ordered = "".join(cells[column] for column in sorted(cells))
        return f"<{prefix}row{attributes}>{ordered}</{prefix}row>" if number in added else row[0]

    def widen(area: re.Match[str]) -> str:
        width = max(last, column_index_from_string(area[2]))
        return f"{area[1]}A1:{get_column_letter(width)}{max(int(area[3]), *added)}"

    sheet = re.sub(r'(<(?:\w+:)?dimension ref=")(?:\w+:)?([A-Z]+)(\d+)', widen, sheet, count=1)
    return _ROW.sub(extend_row, sheet)


def _cells(row: str) -> dict[int, re.Match[str]]:
    cells, column = {}, 0
    for cell in _CELL.finditer(row):
        place = _PLACE.search(cell[2])
        column = column_index_from_string(place[1]) if place else column + 1
        cells[column] = cell
    return cells


def _cell_xml(place: str, value: object) -> str:
    if isinstance(value, float):
        return f'<c r="{place}"><v>{value!r}</v></c>'
    text = f'<t xml:space="preserve">{escape(_escaped(value))}</t>'
    return f'<c r="{place}" t="inlineStr"><is>{text}</is></c>'


def _escaped(value: object) -> str:
    text = _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", cell_text(value))
    _check(len(text), _CELL_CHARACTERS, "characters in a cell")
    return text


def _check(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise TermKernelError(f"The table is past xlsx's limit of {limit:,} {what}. Write CSV.")


def _is_native(value: object) -> bool:
    if isinstance(value, int):
        return abs(value) < _EXACT_INTEGERS
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, date | time | timedelta) and not getattr(value, "tzinfo", None)
