"""Handing the user's own workbook back with more columns.

The parts of the file are edited as XML. Saving through openpyxl would drop the formulas' values,
and the objects that it does not know.
"""

import posixpath
import re
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from xml.sax.saxutils import quoteattr, unescape

from openpyxl.xml.constants import ARC_CONTENT_TYPES, ARC_WORKBOOK, XLSM, XLSX, XLTM, XLTX

from termkernel.tables import sheet_xml
from termkernel.tables.sheet_xml import PREFIX, Area
from termkernel.tables.sheets import SHEET_COLUMNS, check_limit, escaped_text
from termkernel.tables.table import SheetOrigin, Table, is_blank

Parts = dict[str, bytes]  # the members of the workbook's archive

_REFERS_TO_CELLS = re.compile(
    rf"<{PREFIX}(f|mergeCell|autoFilter|tablePart|definedName|conditionalFormatting|"
    r"dataValidation|hyperlink|drawing|legacyDrawing|pivotCache)[\s>]".encode()
)
_FILTER_NAME = re.compile(r'(<[^<>]*_FilterDatabase"[^>]*>[^<]*!)([$A-Z\d]+:[$A-Z\d]+)')
_MACRO_PART = re.compile(r"vba(Project|Data)[^/]*$")
_MACRO_ENTRY = re.compile(rb"<(?:\w+:)?(Override|Relationship)\b[^>]*vba(Project|Data)[^>]*/>")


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
        sheet = sheet_xml.insert_top_row(sheet)
        header = 1
        by_row = {number + 1: values for number, values in by_row.items()}
        cells[header] = dict(enumerate(table.columns, 1))
    if header:
        by_row = {header: names, **by_row}
    else:
        table.notes.add(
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
        sheet = sheet_xml.widen_areas(sheet, tag, added)
    sheet = sheet_xml.show_columns(sheet_xml.set_cells(sheet, cells), added)
    parts[origin.member] = sheet.encode()
    if _remove_macros(parts):
        table.notes.add("an xlsx file cannot hold macros, so the output has none")

    with zipfile.ZipFile(target, "w") as copy:
        for member in members:
            if member.filename in parts:
                copy.writestr(member, parts[member.filename])


def _free_area(sheet: str, top: int, bottom: int, width: int) -> Area:
    """To the right of every value, and of every merged cell in these rows."""
    rows = Area(1, top, SHEET_COLUMNS, bottom)
    merged = [area for area in sheet_xml.areas(sheet, "mergeCell") if area.overlaps(rows)]
    last = max([sheet_xml.last_filled_column(sheet), *(area.right for area in merged)])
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
        for area in sheet_xml.areas(parts[member].decode(), "table")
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
        or any(merged.overlaps(wider) for merged in sheet_xml.areas(sheet, "mergeCell"))
    )
    if would_be_invalid:
        table.notes.warn(
            "the sheet's Excel table cannot take in the added columns, so sorting it would part "
            "the rows from them. Convert it to a range first"
        )
        return {}
    for tag in ("table", "autoFilter", "sortState"):
        xml = sheet_xml.widen_areas(xml, tag, added)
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
