"""Finding the header of a grid of cells, and fitting the rows below to it."""

from collections.abc import Iterator, Sequence
from itertools import chain
from statistics import median_low

from termkernel.corpus.own.cells import Row, Table, cell_text, folded, is_blank
from termkernel.corpus.own.columns import OBVIOUS_NAMES
from termkernel.corpus.own.notes import Notes, listed
from termkernel.errors import TermKernelError

HEAD_ROWS = 100  # the header is sought among this many rows


def known_names(row: Row, expect: Sequence[str]) -> int:
    """Count the cells that are expected or obvious column names."""
    return len(set(map(folded, row.cells)) & OBVIOUS_NAMES.union(map(folded, expect)))


def find_header(head: Sequence[Row], expect: Sequence[str]) -> Row | None:
    """Return the row with the most known names, or else the first that is as full as a data row."""
    filled = [(row, count) for row in head if (count := _filled(row))]
    if not filled:
        return None
    # One name may be missing, as it is above the index that pandas writes.
    full = max(2, median_low(count for _, count in filled) - 1)
    expected = set(map(folded, expect))
    candidates: list[tuple[tuple[int, bool], Row]] = []
    below_a_full_row = False
    for row, count in filled:
        known = known_names(row, expect)
        # Further down, one obvious name alone may well be data, such as the label "review".
        if not below_a_full_row or known > 1 or expected.intersection(map(folded, row.cells)):
            candidates.append(((known, count >= full), row))
        below_a_full_row |= count >= full
    return max(candidates, key=lambda candidate: candidate[0])[1]


def headed_table(
    name: str, head: list[Row], rest: Iterator[Row], expect: Sequence[str], notes: Notes
) -> Table:
    header = find_header(head, expect)
    if header is None:
        where = f" in its first {HEAD_ROWS} rows" if len(head) == HEAD_ROWS else ""
        raise TermKernelError(f"{name} is empty{where}.")
    for row in head:
        if row.number < header.number and _filled(row):
            notes.count("rows above the header, skipped", row.number)
    below = chain((row for row in head if row.number > header.number), rest)
    columns = [cell_text(cell) for cell in header.cells]
    rows = _one_column(below) if len(columns) == 1 else _without_empty(below, notes)
    return Table(name, columns, _fitted(rows, columns, name, notes), notes)


def _filled(row: Row) -> int:
    return sum(not is_blank(cell) for cell in row.cells)


def _without_empty(rows: Iterator[Row], notes: Notes) -> Iterator[Row]:
    for row in rows:
        if all(map(is_blank, row.cells)):
            notes.count("empty rows, skipped", row.number)
        else:
            yield row


def _one_column(rows: Iterator[Row]) -> Iterator[Row]:
    """With one column, a blank line is a row with an empty text, unless no text follows it."""
    first_blank = None
    for row in rows:
        if row.cells:
            yield from (
                Row(number, [""]) for number in range(first_blank or row.number, row.number)
            )
            yield row
            first_blank = None
        else:
            first_blank = first_blank or row.number


def _fitted(rows: Iterator[Row], columns: list[str], name: str, notes: Notes) -> Iterator[Row]:
    width = len(columns)
    for row in rows:
        if len(row.cells) != width:
            if extra := [cell for cell in row.cells[width:] if not is_blank(cell)]:
                raise TermKernelError(
                    f"{name}, row {row.number}: {listed(extra, 1)} lies beyond the header's "
                    f"{width} columns. Name its column, or quote the text that it belongs to."
                )
            if len(row.cells) < width:
                notes.count("rows with fewer cells than the header, filled with blanks", row.number)
            row = Row(row.number, [*row.cells, *[""] * width][:width])
        yield row
