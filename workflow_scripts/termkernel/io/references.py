"""Tables of references, as databases and reference managers export them."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np

from termkernel.io.notes import Notes
from termkernel.io.table import Row, Table, folded

TITLE_NAMES = ("title", "article title", "document title", "primary_title")
ABSTRACT_NAMES = ("abstract", "abstract note", "notes_abstract")
_PLACEHOLDER = re.compile(
    r"\W*(n/?a|none|null|nan|unknown|(not |un)available"
    r"|no abstract( is)?( available| provided| found)?( for this \w+)?"
    r"|(an |the )?abstract( is)? (not available|unavailable|not provided|missing)"
    r"|this \w+ (has no|does not have an) abstract|without abstract)?\W*"
)
_LONGEST_PLACEHOLDER = 80
_TAG_NAMES = ("ti", "ab")  # in Web of Science's tables; either alone may be anything
_DOI_NAMES = ("doi", "do", "di")
_DOI = re.compile(r"10\.\d+(\.\d+)*/\S*[^\s.,;]")
MOST_VERSIONS = 5  # more texts than this under one DOI are a book's chapters or a meeting's talks


class ReferenceColumns(NamedTuple):
    title: int
    abstract: int


def reference_columns(columns: Sequence[str]) -> ReferenceColumns | None:
    """Where the title and the abstract are, if a table has both."""
    names = list(map(folded, columns))
    titles = [names.index(name) for name in TITLE_NAMES if name in names]
    abstracts = [names.index(name) for name in ABSTRACT_NAMES if name in names]
    if titles and abstracts:
        return ReferenceColumns(titles[0], abstracts[0])
    if set(_TAG_NAMES) <= set(names):
        return ReferenceColumns(*map(names.index, _TAG_NAMES))
    return None


def reference_table(records: Sequence[Mapping[str, str]], notes: Notes) -> Table:
    """The columns are `title`, `abstract`, `label`, and every other that some reference has."""
    columns = dict.fromkeys(["title", "abstract", "label"])
    for cells in records:
        columns |= dict.fromkeys(cells)
    rows = (
        Row(number, [cells.get(column, "") for column in columns])
        for number, cells in enumerate(records, 1)
    )
    return Table(notes.name, list(columns), rows, notes)


def lacks_abstract(cell: object) -> bool:
    """Whether the cell is blank, or holds a placeholder such as "[No abstract available]"."""
    text = folded(cell)
    return len(text) <= _LONGEST_PLACEHOLDER and bool(_PLACEHOLDER.fullmatch(text))


class Citation(NamedTuple):
    """What tells, beside its text, whether a reference is another's duplicate."""

    is_bare_title: bool = False  # two that are titled "Editorial" are none
    doi: str = ""


NO_CITATION = Citation()


def citation_reader(columns: Sequence[str]) -> Callable[[Sequence[object]], Citation]:
    """Return the function from a row's cells to its citation."""
    if not (reference := reference_columns(columns)):
        return lambda _: NO_CITATION

    def citation(cells: Sequence[object]) -> Citation:
        doi = doi_of(dict(zip(columns, cells, strict=True)))
        return Citation(lacks_abstract(cells[reference.abstract]), doi)

    return citation


def doi_of(cells: Mapping[str, object]) -> str:
    """A row's DOI in one spelling, or nothing. The keys are the names of the row's columns."""
    named = (cell for column, cell in cells.items() if folded(column) in _DOI_NAMES)
    found = _DOI.search(unquote(" ".join(map(folded, named))))
    return found[0] if found else ""


def joined_by_doi(copies: np.ndarray, dois: Sequence[str]) -> np.ndarray:
    """`copies` has one number for the rows that are duplicates. Give those of one DOI one too."""
    versions = defaultdict(list)
    for row, doi in enumerate(dois):
        if doi:
            versions[doi].append(row)
    joined = copies.copy()
    for rows in versions.values():
        if 1 < len(set(copies[rows])) <= MOST_VERSIONS:
            joined[np.isin(joined, joined[rows])] = joined[rows].min()
    return joined
