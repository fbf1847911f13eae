"""Edits to the XML of one worksheet. Tags may carry a namespace prefix, which new ones share."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple, Self
from xml.sax.saxutils import escape

from openpyxl.utils import column_index_from_string, get_column_letter, range_boundaries

from termkernel.tables.sheets import SHEET_ROWS, escaped_text

Cells = Mapping[int, Mapping[int, object]]  # by row and column, both counted from 1

PREFIX = r"(?:\w+:)?"
_ROW = re.compile(rf"<({PREFIX})row\b([^>]*?)(?:/>|>(.*?)</\1row>)", re.DOTALL)
_CELL = re.compile(rf"<({PREFIX})c\b([^>]*?)(?:/>|>(.*?)</\1c>)", re.DOTALL)
_COLUMN = re.compile(rf"<({PREFIX})col\b([^>]*?)(?:/>|>\s*</\1col>)")
_PLACE = re.compile(r"""\br=["']([A-Z]*)(\d+)""")
_ATTRIBUTE = re.compile(r"""([\w:]+)=["']([^"']*)["']""")
_READABLE_WIDTH = 12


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
