"""A LaTeX table that fits the page with booktabs alone: as it is, set tighter, or in pieces."""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from math import ceil

import numpy as np

Parts = Sequence[Sequence[Sequence[str]]]

PAGE = 345  # points of text in the article class
MOST_ROWS = 36  # which leave room on a page for a header and a long caption
TIGHT = r"\footnotesize\setlength{\tabcolsep}{3pt}"


def latex_table(parts: Parts, first: str, caption: list[str]) -> str:
    """A rule stands between the `parts`, the header being one. `first` aligns the first column."""
    header, *body = parts
    columns = np.arange(1, len(header[0]))
    pieces, size = [columns], ""
    if (_widths(parts) + 12).sum() > PAGE:
        header, size = [list(map(_stacked, header[0]))], TIGHT
        widths = 0.85 * _widths([header, *body]) + 6
        for count in columns:
            pieces = np.array_split(columns, count)
            if all(widths[0] + widths[piece].sum() <= PAGE for piece in pieces):
                break
    tables = []
    for piece, page in product(pieces, _pages(body)):
        tables.append(_table([header, *page], piece, first, caption, size))
        caption = ["The table before, continued."]
    return "\n".join(tables)


def _pages(parts: Parts) -> Iterator[Parts]:
    """Only a part that is longer than a page is cut."""
    page: list[Sequence[Sequence[str]]] = []
    for part in filter(None, parts):
        step = ceil(len(part) / ceil(len(part) / MOST_ROWS))
        for start in range(0, len(part), step):
            rows = part[start : start + step]
            if sum(map(len, page)) + len(rows) > MOST_ROWS:
                yield page
                page = []
            page.append(rows)
    yield page


def _stacked(name: str) -> str:
    """It breaks after a hyphen, or for a sweep's point between its settings."""
    lines = re.split(r" (?=\()|(?<=,) " if " (" in name else r"(?<=[-_])(?=\w)", name)
    return r"\shortstack[r]{" + r"\\".join(lines) + "}" if lines[1:] else name


def _widths(parts: Parts) -> np.ndarray:
    """Of each column, in points, with a little to spare."""

    def width(cell: str) -> float:
        text = re.sub(r"\\d?dag", "x", cell.replace(r"\\", "\n"))
        text = re.sub(r"\\rlap.*|\\[a-z]{2,}(\[r\])?|[{}$]", "", text)
        return max(sum(map(_advance, line)) for line in text.split("\n"))

    return np.max([list(map(width, row)) for part in parts for row in part], axis=0)


def _advance(character: str) -> float:
    if character in "Ifijlt.-/ ":
        return 3.5
    return 7.8 if character.isupper() else 5.3


def _table(parts: Parts, columns: np.ndarray, first: str, caption: list[str], size: str) -> str:
    def line(row: Sequence[str]) -> str:
        # The end of the line before would take a leading [ or * as its option.
        guard = "{}" if row[0].startswith(("[", "*")) else ""
        return guard + " & ".join(row[place] for place in (0, *columns)) + r" \\"

    bodies = ("\n".join(map(line, part)) for part in parts)
    return "\n".join(
        [
            r"% Needs \usepackage{booktabs}.",
            r"\begin{table}",
            r"\centering" + size,
            rf"\begin{{tabular}}{{{first}{'r' * len(columns)}}}",
            r"\toprule",
            "\n\\midrule\n".join(bodies),
            r"\bottomrule",
            r"\end{tabular}",
            rf"\caption{{{' '.join(caption)}}}",
            r"\end{table}",
            "",
        ]
    )
