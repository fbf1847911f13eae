"""Handing the user's own workbook back with more columns.

The parts of the file are edited as XML. Saving through openpyxl would drop the formulas' values,
and the objects that it does not know.
"""

import posixpath
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Self
from xml.sax.saxutils import escape, quoteattr, unescape

from openpyxl.utils import column_index_from_string, get_column_letter, range_boundaries
from openpyxl.xml.constants import ARC_CONTENT_TYPES, ARC_WORKBOOK, XLSM, XLSX, XLTM, XLTX

from termkernel.io.table import SheetOrigin, Table, is_blank
from termkernel.io.workbooks import SHEET_COLUMNS, SHEET_ROWS, check_limit, escaped_text

Cells = Mapping[int, Mapping[int, object]]  # by row and column, both counted from 1

PREFIX = r"(?:\w+:)?"
_ROW = re.compile(rf"<({PREFIX})row\b([^>]*?)(?:/>|>(.*?)</\1row>)", re.DOTALL)
_CELL = re.compile(rf"<({PREFIX})c\b([^>]*?)(?:/>|>(.*?)</\1c>)", re.DOTALL)
_COLUMN = re.compile(rf"<({PREFIX})col\b([^>]*?)(?:/>|>\s*</\1col>)")
_PLACE = re.compile(r"""\br=["']([A-Z]*)(\d+)""")
_ATTRIBUTE = re.compile(r"""([\w:]+)=["']([^"']*)["']""")
_READABLE_WIDTH = 12

Parts = dict[str, bytes]  # the members of the workbook's archive

_REFERS_TO_CELLS = re.compile(
    rf"<{PREFIX}(f|mergeCell|autoFilter|tablePart|definedName|conditionalFormatting|"
    r"dataValidation|hyperlink|drawing|legacyDrawing|pivotCache)[\s>]".encode()
)
_FILTER_NAME = re.compile(r'(<[^<>]*_FilterDatabase"[^>]*>[^<]*!)([$A-Z\d]+:[$A-Z\d]+)')
_MACRO_PART = re.compile(r"vba(Project|Data)[^/]*$")
_MACRO_ENTRY = re.compile(rb"<(?:\w+:)?(Override|Relationship)\b[^>]*vba(Project|Data)[^>]*/>")


class Area(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def of(cls, reference: str) -> Self:
        """From A1:C9, or from whole columns such as A:C."""
        left, top, right, bottom = range_boundaries(reference)
        return cls(left or 1, top or 1, right or 1, bottom or SHEET_ROWS)

    def shares_rows_with(self, other: "Area") -> bool:
        return self.top <= other.bottom and other.top <= self.bottom

    def overlaps(self, other: "Area") -> bool:
        return (
            self.shares_rows_with(other) and self.left <= other.right and other.left <= self.right
        )

    def reference(self, mark: str = "") -> str:
        """The mark $ makes it absolute."""
        corners = (self.left, self.top), (self.right, self.bottom)
        return ":".join(f"{mark}{get_column_letter(column)}{mark}{row}" for column, row in corners)


def areas(xml: str, tag: str) -> list[Area]:
    return [Area.of(match[2]) for match in _with_reference(tag).finditer(xml)]


def widen_areas(xml: str, tag: str, added: Area) -> str:
    """Let each element of this tag that covers some of the rows take in the added columns."""

    def widen(match: re.Match[str]) -> str:
        area = Area.of(match[2])
        if not area.shares_rows_with(added):
            return match[0]
        return match[1] + area._replace(right=max(area.right, added.right)).reference()

    return _with_reference(tag).sub(widen, xml)


def last_filled_column(sheet: str) -> int:
    rows = (_cells(row[3] or "") for row in _ROW.finditer(sheet))
    return max(column for cells in rows for column, cell in cells.items() if cell[3])


def set_cells(sheet: str, values: Cells) -> str:
    number = 0

    def edit_row(row: re.Match[str]) -> str:
        nonlocal number
        prefix, attributes, content = row.groups("")
        number = int(place[2]) if (place := _PLACE.search(attributes)) else number + 1
        if number not in values:
            return row[0]
        cells = {column: cell[0] for column, cell in _cells(content).items()}
        for column, value in values[number].items():
            if value is not None:
                xml = _cell_xml(f"{get_column_letter(column)}{number}", value)
                cells[column] = re.sub("</?", rf"\g<0>{prefix}", xml)
        attributes = re.sub(r'\sspans="[^"]*"', "", attributes)
        ordered = "".join(cells[column] for column in sorted(cells))
        return f"<{prefix}row{attributes}>{ordered}</{prefix}row>"

    def enlarge(match: re.Match[str]) -> str:
        area = Area.of(match[2])
        right = max(area.right, *(column for cells in values.values() for column in cells))
        return match[1] + Area(1, 1, right, max(area.bottom, *values)).reference()

    return _ROW.sub(edit_row, _with_reference("dimension").sub(enlarge, sheet))


def insert_top_row(sheet: str) -> str:
    """Move every row down by one. Nothing that refers to a cell is adjusted."""

    def move_down(place: re.Match[str]) -> str:
        return f"{place[1]}{int(place[2]) + 1}"

    sheet = re.sub(rf"""(<{PREFIX}(?:row|c)\b[^>]*?\br=["'][A-Z]*)(\d+)""", move_down, sheet)
    return re.sub(rf"<({PREFIX})sheetData>", r'\g<0><\1row r="1"/>', sheet)


def show_columns(sheet: str, added: Area) -> str:
    """Cut the added columns out of any run of hidden ones."""

    def split(column: re.Match[str]) -> Iterator[str]:
        given = dict(_ATTRIBUTE.findall(column[2]))
        low = int(given["min"])
        high = int(given["max"])
        is_hidden = given.get("hidden") in ("1", "true") or float(given.get("width", 1)) < 1
        if not is_hidden or high < added.left or low > added.right:
            yield column[0]
            return
        shown = {"width": str(_READABLE_WIDTH), "customWidth": "1"}
        for start, end, attributes in (
            (low, added.left - 1, given),
            (max(low, added.left), min(high, added.right), shown),
            (added.right + 1, high, given),
        ):
            if start <= end:
                pairs = (attributes | {"min": str(start), "max": str(end)}).items()
                listed = " ".join(f'{name}="{value}"' for name, value in pairs)
                yield f"<{column[1]}col {listed}/>"

    return _COLUMN.sub(lambda column: "".join(split(column)), sheet)


def _with_reference(tag: str) -> re.Pattern[str]:
    return re.compile(rf"""(<{PREFIX}{tag}\b[^>]*?\sref=["'])([$\w:]+)""")


def _cells(row: str) -> dict[int, re.Match[str]]:
    cells = {}
    column = 0
    for cell in _CELL.finditer(row):
        place = _PLACE.search(cell[2])
        column = column_index_from_string(place[1]) if place else column + 1
        cells[column] = cell
    return cells


def _cell_xml(place: str, value: object) -> str:
    if isinstance(value, float):
        return f'<c r="{place}"><v>{value!r}</v></c>'
    text = f'<t xml:space="preserve">{escape(escaped_text(value))}</t>'
    return f'<c r="{place}" t="inlineStr"><is>{text}</is></c>'


def extend_workbook(
    table: Table, target: Path, names: Sequence[str], by_row: Mapping[int, Sequence[object]]
) -> None:
    """Add the named columns to the table's sheet, where they are seen, filtered and sorted."""
    origin = table.origin
    assert isinstance(origin, SheetOrigin)
    with zipfile.ZipFile(origin.workbook) as source:
        members = source.infolist()
        parts = {member.filename: source.read(member) for member in members}
    sheet = parts[origin.member].decode()
    header = origin.header
    cells: dict[int, dict[int, object]] = {}
    if not header and not any(_REFERS_TO_CELLS.search(part) for part in parts.values()):
        sheet = insert_top_row(sheet)
        header = 1
        by_row = {number + 1: values for number, values in by_row.items()}
        cells[header] = dict(enumerate(table.columns, 1))
    if header:
        by_row = {header: names, **by_row}
    else:
        table.notes.warn(
            "a header would move cells that the workbook refers to, so the added columns have "
            f"none. They are {', '.join(names)}"
        )

    added = _free_area(sheet, min(by_row), max(by_row), len(names))
    for number, values in by_row.items():
        cells.setdefault(number, {}).update(enumerate(values, added.left))
    if gap_names := _widen_table(parts, sheet, table, added, names):
        cells[header].update(gap_names)
    _widen_filter_name(parts, origin, added)
    for tag in ("autoFilter", "sortState"):
        sheet = widen_areas(sheet, tag, added)
    sheet = show_columns(set_cells(sheet, cells), added)
    parts[origin.member] = sheet.encode()
    if _remove_macros(parts):
        table.notes.warn("an xlsx file cannot hold macros, so the output has none")

    with zipfile.ZipFile(target, "w") as copy:
        for member in members:
            if member.filename in parts:
                copy.writestr(member, parts[member.filename])


def _free_area(sheet: str, top: int, bottom: int, width: int) -> Area:
    """To the right of every value, and of every merged cell in these rows."""
    rows = Area(1, top, SHEET_COLUMNS, bottom)
    merged = [area for area in areas(sheet, "mergeCell") if area.overlaps(rows)]
    last = max([last_filled_column(sheet), *(area.right for area in merged)])
    check_limit(last + width, SHEET_COLUMNS, "columns")
    return rows._replace(left=last + 1, right=last + width)


def _widen_filter_name(parts: Parts, origin: SheetOrigin, added: Area) -> None:
    """The workbook repeats each sheet's filter as a hidden name, and LibreOffice sorts by that."""

    def widen(name: re.Match[str]) -> str:
        area = Area.of(name[2])
        if f'localSheetId="{origin.position}"' not in name[1] or not area.shares_rows_with(added):
            return name[0]
        return name[1] + area._replace(right=max(area.right, added.right)).reference("$")

    if ARC_WORKBOOK in parts:
        parts[ARC_WORKBOOK] = _FILTER_NAME.sub(widen, parts[ARC_WORKBOOK].decode()).encode()


def _widen_table(
    parts: Parts, sheet: str, table: Table, added: Area, names: Sequence[str]
) -> dict[int, str]:
    """Let the Excel table that holds the rows take in the added columns, and any in between.

    Return the headers of those in between, which must be the table's names for them.
    """
    assert isinstance(table.origin, SheetOrigin)
    found = {
        member: area
        for member in _table_parts(parts, table.origin.member)
        for area in areas(parts[member].decode(), "table")
        if area.shares_rows_with(added)
    }
    if not found:
        return {}
    member, area = next(iter(found.items()))
    xml = parts[member].decode()
    wider = area._replace(right=added.right)
    headers = dict(enumerate(table.columns, 1))
    gap_names = {
        column: f"Column{column}" if is_blank(headers.get(column)) else headers[column]
        for column in range(area.right + 1, added.left)
    }
    new_names = [*gap_names.values(), *names]
    old_names = re.findall(rf'<{PREFIX}tableColumn\b[^>]*\sname="([^"]*)"', xml)
    all_names = [name.casefold() for name in (*map(unescape, old_names), *new_names)]
    would_be_invalid = (
        len(found) > 1
        or area.top != table.origin.header
        or area.right >= added.left
        or "queryTable" in xml
        or len(set(all_names)) < len(all_names)
        or any(merged.overlaps(wider) for merged in areas(sheet, "mergeCell"))
    )
    if would_be_invalid:
        table.notes.warn(
            "the sheet's Excel table cannot take in the added columns, so sorting it would part "
            "the rows from them. Convert it to a range first"
        )
        return {}
    for tag in ("table", "autoFilter", "sortState"):
        xml = widen_areas(xml, tag, added)
    parts[member] = _with_table_columns(xml, new_names).encode()
    return gap_names


def _table_parts(parts: Parts, sheet_member: str) -> list[str]:
    folder, name = posixpath.split(sheet_member)
    links = parts.get(f"{folder}/_rels/{name}.rels", b"").decode()
    tables = re.findall(r'<[^>]*\sType="[^"]*/table"[^>]*>', links)
    targets = re.findall(r'\sTarget="([^"]*)"', "".join(tables))
    members = (posixpath.normpath(posixpath.join(folder, path)).lstrip("/") for path in targets)
    return [member for member in members if member in parts]


def _with_table_columns(xml: str, names: Sequence[str]) -> str:
    ids = list(map(int, re.findall(rf'<{PREFIX}tableColumn\b[^>]*\sid="(\d+)"', xml)))

    def append(end: re.Match[str]) -> str:
        columns = (
            f'<{end[1]}tableColumn id="{number}" name={quoteattr(escaped_text(name))}/>'
            for number, name in enumerate(names, max(ids) + 1)
        )
        return "".join(columns) + end[0]

    count = rf'(<{PREFIX}tableColumns\b[^>]*\scount=")\d+'
    xml = re.sub(count, rf"\g<1>{len(ids) + len(names)}", xml)
    return re.sub(rf"</({PREFIX})tableColumns>", append, xml)


def _remove_macros(parts: Parts) -> bool:
    """Make a macro workbook or a template a plain one: Excel refuses either under this suffix."""
    for kind in (XLSM, XLTM, XLTX):
        parts[ARC_CONTENT_TYPES] = parts[ARC_CONTENT_TYPES].replace(kind.encode(), XLSX.encode())
    macros = list(filter(_MACRO_PART.search, parts))
    for member in macros:
        del parts[member]
    for member in parts:
        if macros and (member == ARC_CONTENT_TYPES or member.endswith(".rels")):
            parts[member] = _MACRO_ENTRY.sub(b"", parts[member])
    if macros and not any(member.endswith(".bin") for member in parts):
        by_extension = rb"<(?:\w+:)?Default\b[^>]*vbaProject[^>]*/>"
        parts[ARC_CONTENT_TYPES] = re.sub(by_extension, b"", parts[ARC_CONTENT_TYPES])
    return bool(macros)
