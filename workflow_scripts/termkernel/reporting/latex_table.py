"""A LaTeX table that fits the page with booktabs alone: as it is, set tighter, or in pieces."""

import re
from collections.abc import Sequence

import numpy as np

Parts = Sequence[Sequence[Sequence[str]]]

PAGE = 345  # points of text in the article class
TIGHT = r"\footnotesize\setlength{\tabcolsep}{3pt}"


def latex_table(parts: Parts, first: str, caption: list[str]) -> str:
    """A rule stands between the `parts`, the header being one. `first` aligns the first column."""
    columns = np.arange(1, len(parts[0][0]))
    if (_widths(parts) + 12).sum() <= PAGE:
        return _table(parts, columns, first, caption)
    parts = [[list(map(_stacked, parts[0][0]))], *parts[1:]]
    widths = 0.85 * _widths(parts) + 6
    for count in columns:
        pieces = np.array_split(columns, count)
        if all(widths[0] + widths[piece].sum() <= PAGE for piece in pieces):
            break
    captions = [caption, *[["The table before, continued."]] * (len(pieces) - 1)]
    return "\n".join(
        _table(parts, piece, first, own, TIGHT) for piece, own in zip(pieces, captions, strict=True)
    )


def _stacked(name: str) -> str:
    lines = re.split(r"(?<=[-_])(?=\w)", name)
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


def _table(
    parts: Parts, columns: np.ndarray, first: str, caption: list[str], size: str = ""
) -> str:
    def line(row: Sequence[str]) -> str:
        # The end of the line before would take a leading [ or * as its option.
        guard = "{}" if row[0].startswith(("[", "*")) else ""
        return guard + " & ".join(row[place] for place in (0, *columns)) + r" \\"

    bodies = ("\n".join(map(line, part)) for part in parts if part)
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
