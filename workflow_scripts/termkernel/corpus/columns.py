"""Which columns hold the text and the labels."""

import unicodedata
from collections.abc import Callable, Collection, Sequence
from typing import Any

from termkernel.errors import TermKernelError, suggest
from termkernel.storage.spreadsheet import restored
from termkernel.tables.notes import listed
from termkernel.tables.table import Table, cell_text, folded

# The first group with a match decides.
_TEXT_NAMES = [
    {"text", "texts"},
    {"abstract", "body", "comment", "content", "description", "document", "message", "review"}
    | {"question", "sentence", "tweet", "utterance"},
    {"headline", "subject", "summary", "title"},
]
_LABEL_NAMES = [
    {"label", "labels"},
    {"categories", "category", "class", "classes", "intent", "queue", "sentiment", "target"}
    | {"tag", "tags", "topic", "topics"},
    {"accept", "cats", "choice", "choices"},
]
USUAL_NAMES = (set().union(*_TEXT_NAMES), set().union(*_LABEL_NAMES))
LABEL_SETTING = "--label (corpus.label)"


class MissingColumnError(TermKernelError):
    pass


def names_as_before(
    table: Table, named: Sequence[str], before: Sequence[str], find: Callable[[Sequence[str]], Any]
) -> Sequence[str]:
    """Those named, or those of a model or an earlier file; for one, an obvious name will do."""
    before = [name for name in before if name.isdigit() or not table.headless]
    try:
        find(named or before)
    except TermKernelError:
        if named or len(before) != 1:
            raise
        (column,) = find(())
        table.notes.add(f"no column is named '{before[0]}', so '{table.columns[column]}' is read")
        return ()
    return named or before


def find_text_columns(table: Table, names: Sequence[str]) -> list[int]:
    """Find the named columns, or the obvious one. A folder or plain text has only one text."""
    if table.plain:
        return [table.columns.index("text")]
    if table.headless and not names:
        return [_longest(table)]
    return _find_columns(table, names, _TEXT_NAMES, "text")


def find_label_columns(table: Table, names: Sequence[str], text: Sequence[int]) -> list[int]:
    others = [index for index in range(len(table.columns)) if index not in text]
    if table.headless and not names and len(others) == 1:
        return others
    found = _find_columns(table, names, _LABEL_NAMES, "label")
    if both := [table.columns[index] for index in found if index in text]:
        raise TermKernelError(
            f"{table.name}: {listed(both)} cannot be both the text and the label. "
            f"Choose another column with {LABEL_SETTING}."
        )
    return found


def find_column(table: Table, name: str, setting: str) -> int:
    matches = columns_named(table, [folded(name)])
    found = [index for index in matches if table.columns[index] == name] or matches
    if len(found) > 1:
        raise TermKernelError(
            f"{table.name}: columns {' and '.join(str(index + 1) for index in found)} are "
            f"each named '{name}'. Rename all but one."
        )
    if not found:
        hint = suggest(name, table.columns)
        raise MissingColumnError(
            f"{table.name} has no column '{name}' for {setting}. {_inventory(table)}"
            + (f" {hint}" if hint.endswith("?") else "")
        )
    return found[0]


def columns_named(table: Table, names: Collection[str]) -> list[int]:
    return [index for index, column in enumerate(table.columns) if folded(column) in names]


def join_text(cells: Sequence[object], indices: Sequence[int]) -> str:
    """Return a row's document: the chosen cells, one to a line. It is empty if they all are."""
    text = _prose([cells[index] for index in indices])
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
    return unicodedata.normalize("NFC", text)


def _prose(cell: object) -> str:
    if isinstance(cell, list):
        return "\n".join(filter(None, map(_prose, cell)))
    return restored(cell_text(cell)).strip()


def _find_columns(
    table: Table, names: Sequence[str], obvious: list[set[str]], role: str
) -> list[int]:
    setting = f"--{role} (corpus.{role})"
    if names:
        return list(dict.fromkeys(find_column(table, name, setting) for name in names))
    found = next(filter(None, (columns_named(table, group) for group in obvious)), [])
    if len(found) == 1:
        return found
    rivals = listed(table.columns[index] for index in found)
    cause = f"any of {rivals} could be the {role}" if found else f"no column is clearly the {role}"
    error = TermKernelError if found else MissingColumnError
    raise error(f"{table.name}: {cause}. Choose with {setting}. {_inventory(table)}")


def _longest(table: Table) -> int:
    """The column with the most words; of equals, with the most characters."""

    def length(index: int) -> tuple[int, int]:
        text = " ".join(_prose([*row.cells[index : index + 1]]) for row in table.headless)
        return len(text.split()), len(text)

    return max(range(len(table.columns)), key=length)


def _inventory(table: Table) -> str:
    inventory = f"Its columns are {listed(table.columns)}."
    if any(name[:1] == name[-1:] == "'" for name in table.columns):
        return f"{inventory} If ' is the file's quote sign, set --quote \"'\" (corpus.quote)."
    if table.headless or any(columns_named(table, names) for names in USUAL_NAMES):
        return inventory
    return (
        f"{inventory} If those are data, set --no-header (corpus.no_header): they become 1, 2, ..."
    )
