"""The rows that survey tools put between the header and the answers."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from termkernel.options import option
from termkernel.tables.notes import Notes, listed
from termkernel.tables.table import Row, cell_text, folded, is_blank

_JUDGED_ROWS = 30
_FEWEST_TO_JUDGE = 5
_QUALTRICS_MARK = '{"ImportId":'  # in the last of its three header rows
_SURVEYMONKEY_MARK = "open-ended response"
_CODE_OR_DATE = re.compile(r"\S*\d\S*|[\d\s:./-]+")


def without_subheaders(
    columns: Sequence[str], rows: Iterator[Row], skip_rows: int, notes: Notes
) -> Iterator[Row]:
    """Skip the rows that the user names or that are surely no data, and warn of a likely one."""
    head = list(islice(rows, _JUDGED_ROWS))
    for position, row in enumerate(head[:2], 1):
        if any(cell_text(cell).startswith(_QUALTRICS_MARK) for cell in row.cells):
            skip_rows = max(skip_rows, position)
    if not skip_rows and head and _looks_like_header(columns, head[0], head[1:]):
        notes.add(f"row {head[0].number} begins with {_quoted(head[0])}")
        notes.warn(
            f"row {head[0].number} looks like a second header. If it is one, "
            f"set {option('skip_rows', 1)}"
        )
    rows = chain(head, rows)
    for row in islice(rows, skip_rows):
        if len(notes.skipped_rows) < _JUDGED_ROWS:
            notes.skipped_rows[row.number] = row.cells
        notes.count("rows under the header, skipped", f"row {row.number}: {_quoted(row)}")
    yield from rows


def _looks_like_header(columns: Sequence[str], first: Row, others: Sequence[Row]) -> bool:
    cells = list(map(folded, first.cells))
    if cells == list(map(folded, columns)):  # a plain repeat is skipped anyway
        return False
    if _SURVEYMONKEY_MARK in cells:
        return True
    for index, (column, cell) in enumerate(zip(columns, cells, strict=True)):
        below = [folded(row.cells[index]) for row in others if not is_blank(row.cells[index])]
        if not cell or cell in below:
            continue
        if cell.replace(" ", "") == folded(column).replace(" ", ""):  # ResponseId, Response ID
            return True
        holds_codes = len(below) >= _FEWEST_TO_JUDGE and all(map(_CODE_OR_DATE.fullmatch, below))
        if holds_codes and " " in cell and not re.search(r"\d", cell):
            return True
    return False


def _quoted(row: Row) -> str:
    return listed((cell for cell in row.cells if not is_blank(cell)), 2)
