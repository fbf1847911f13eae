"""Finding the header of a grid of cells, and the rows that survey tools put under it."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise, zip_longest
from statistics import median_low

from termkernel.errors import TermKernelError
from termkernel.io.notes import Notes, listed
from termkernel.io.table import Origin, Reading, Row, Table, cell_text, folded, is_blank
from termkernel.options import option

HEAD_ROWS = 100  # the header is sought among this many rows

_JUDGED_ROWS = 30
_FEWEST_TO_JUDGE = 5
_QUALTRICS_MARK = '{"ImportId":'  # in the last of its three header rows
_SURVEYMONKEY_MARK = "open-ended response"
_CODE_OR_DATE = re.compile(r"\S*\d\S*|[\d\s:./-]+")


def fitness(cells: Sequence[object], reading: Reading) -> tuple[int, int]:
    """Count the named columns among the cells, and the expected ones or the usual kinds."""
    names = set(map(folded, cells))
    kinds = sum(not names.isdisjoint(usual) for usual in reading.usual)
    return _among(names, reading.named), max(_among(names, reading.expected), kinds)


def find_header(head: Sequence[Row], reading: Reading) -> Row | None:
    """Return the fittest row, or else the first that is as full as a data row."""
    filled = [row for row in head if _filled(row)]
    if not filled:
        return None
    if reading.no_header:
        return Row(0, [str(n + 1) for n in range(median_low(len(row.cells) for row in filled))])
    # One name may be missing, as it is above the index that pandas writes.
    full = max(2, median_low(map(_filled, filled)) - 1)
    first_full = next((row.number for row in filled if _filled(row) >= full), HEAD_ROWS)

    def may_be_header(row: Row) -> bool:
        """Further down, a usual name or two may well be data, such as the label "review"."""
        names = set(map(folded, row.cells))
        named, known = fitness(row.cells, reading)
        likely = known > 1 or _among(names, reading.expected)
        return bool(row.number <= first_full or named or (likely and not any(map(_number, names))))

    # Under merged cells, a header has two rows, and each has gaps where the other has names.
    stacked = [
        Row(low.number, [a if is_blank(b) else b for a, b in zip_longest(high.cells, low.cells)])
        for high, low in pairwise(filled)
        if high.number <= first_full and 1 < _filled(high) < len(low.cells)
    ]
    candidates = [*filter(may_be_header, filled), *filter(may_be_header, stacked)]
    return max(candidates, key=lambda row: (fitness(row.cells, reading), _filled(row) >= full))


def headed_table(
    rows: Iterator[Row], reading: Reading, notes: Notes, origin: Origin, from_r: bool = False
) -> Table:
    """`from_r` says that the header is written as R writes one."""
    head = list(islice(rows, HEAD_ROWS))
    header = find_header(head, reading)
    if header is None:
        where = f" in its first {HEAD_ROWS} rows" if len(head) == HEAD_ROWS else ""
        raise TermKernelError(f"{notes.name} is empty{where}.")
    for row in head[: max(header.number - 1, 0)]:
        if _filled(row):
            notes.count("rows above the header, skipped", row.number)
    columns = list(map(cell_text, header.cells))
    below = chain(head[header.number :], rows)
    if from_r and _has_row_names(len(columns), head[header.number :]):
        notes.add("each row has one cell more than the header, so the first is R's row name")
        columns.insert(0, "")
    kept = _one_column(below) if len(columns) == 1 else _without_empty(below, reading, notes)
    fitted: Iterator[Row] = (_fitted(row, len(columns), notes) for row in kept)
    if header.number or reading.skip_rows:
        fitted = without_subheaders(columns, fitted, reading.skip_rows, notes)
    headless = head if reading.no_header else ()
    return Table(notes.name, columns, fitted, notes, headless=headless, origin=origin)


def single_quote_advice() -> str:
    return "If ' is the file's quote sign, set " + option("quote", "'") + "."


def _has_row_names(width: int, rows: Sequence[Row]) -> bool:
    """R's write.table begins each row with a name of its own, and gives that column none."""
    rows = [row for row in rows if _filled(row)]
    if width < 2 or any(len(row.cells) != width + 1 for row in rows):
        return False
    if all(is_blank(row.cells[-1]) for row in rows):  # the lines only end with a delimiter
        return False
    return len({row.cells[0] for row in rows}) == len(rows)


def _among(names: set[str], wanted: Sequence[str]) -> int:
    return len(names.intersection(map(folded, wanted)))


def _number(name: str) -> bool:
    return name.replace(".", "").isdigit()


def _filled(row: Row) -> int:
    return sum(not is_blank(cell) for cell in row.cells)


def _without_empty(rows: Iterator[Row], reading: Reading, notes: Notes) -> Iterator[Row]:
    for row in rows:
        if all(map(is_blank, row.cells)) and not (reading.keep_empty_rows and row.cells):
            notes.count("empty rows, skipped", row.number)
        else:
            yield row


def _one_column(rows: Iterator[Row]) -> Iterator[Row]:
    """With one column, a blank line is a row with an empty text, unless no text follows it."""
    blanks: list[Row] = []
    for row in rows:
        if row.cells:
            yield from (*blanks, row)
            blanks.clear()
        else:
            blanks.append(Row(row.number, [""]))


def _fitted(row: Row, width: int, notes: Notes) -> Row:
    if len(row.cells) == width:
        return row
    if extra := [cell for cell in row.cells[width:] if not is_blank(cell)]:
        advice = "Name its column, or quote the text that it belongs to."
        if any(cell_text(cell).lstrip().startswith("'") for cell in row.cells[:width]):
            advice += f" {single_quote_advice()}"
        elif len(row.cells) == width + 1 and cell_text(row.cells[0]) == "1":
            advice += " If the rows begin with R's row names, write them with row.names = FALSE."
        raise TermKernelError(
            f"{notes.name}, row {row.number}: {listed(extra, 1)} lies beyond the table's {width} "
            f"columns. {advice}"
        )
    if len(row.cells) < width:
        notes.count("rows with fewer cells than the header, filled with blanks", row.number)
    return Row(row.number, [*row.cells, *[""] * width][:width])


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
