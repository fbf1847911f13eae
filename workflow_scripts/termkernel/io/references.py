"""Tables of references, as databases and reference managers export them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from termkernel.io.table import folded

TITLE_NAMES = ("title", "article title", "document title", "primary_title")
ABSTRACT_NAMES = ("abstract", "abstract note", "notes_abstract")
_PLACEHOLDER = re.compile(
    r"\W*(n/?a|none|null|nan|unknown|(not |un)available"
    r"|no abstract( is)?( available| provided| found)?( for this \w+)?"
    r"|(an |the )?abstract( is)? (not available|unavailable|not provided|missing)"
    r"|this \w+ (has no|does not have an) abstract|without abstract)?\W*"
)
_LONGEST_PLACEHOLDER = 80


class ReferenceColumns(NamedTuple):
    title: int
    abstract: int


def reference_columns(columns: Sequence[str]) -> ReferenceColumns | None:
    """Where the title and the abstract are, if a table has both."""
    names = list(map(folded, columns))
    titles = [names.index(name) for name in TITLE_NAMES if name in names]
    abstracts = [names.index(name) for name in ABSTRACT_NAMES if name in names]
    return ReferenceColumns(titles[0], abstracts[0]) if titles and abstracts else None


def lacks_abstract(cell: object) -> bool:
    """Whether the cell is blank, or holds a placeholder such as "[No abstract available]"."""
    text = folded(cell)
    return len(text) <= _LONGEST_PLACEHOLDER and bool(_PLACEHOLDER.fullmatch(text))
