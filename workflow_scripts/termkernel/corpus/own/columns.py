"""Which columns hold the text and the labels."""

import unicodedata
from collections.abc import Iterable, Sequence

from termkernel.corpus.own.cells import Table, cell_text, folded
from termkernel.corpus.own.notes import listed
from termkernel.errors import TermKernelError, suggest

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
]
OBVIOUS_NAMES = frozenset().union(*_TEXT_NAMES, *_LABEL_NAMES)

_TEXT_SETTING = "--text (corpus.text)"
LABEL_SETTING = "--label (corpus.label)"


def find_text_columns(table: Table, names: Sequence[str]) -> list[int]:
    """Find the named columns, or the obvious one. A folder or plain text has only one text."""
    if table.plain:
        return [table.columns.index("text")]
    return _find_columns(table, names, _TEXT_NAMES, "text", _TEXT_SETTING)


def find_label_columns(table: Table, names: Sequence[str]) -> list[int]:
    return _find_columns(table, names, _LABEL_NAMES, "label", LABEL_SETTING)


def find_column(table: Table, name: str, setting: str) -> int:
    matches = _named(table, [folded(name)])
    exact = [index for index in matches if table.columns[index] == name]
    found = exact or matches
    if len(found) > 1:
        raise TermKernelError(
            f"{table.name}: columns {' and '.join(str(index + 1) for index in found)} are "
            f"each named '{name}'. Rename all but one."
        )
    if not found:
        hint = suggest(name, table.columns)
        raise TermKernelError(
            f"{table.name} has no column '{name}' for {setting}. {_inventory(table)}"
            + (f" {hint}" if hint.endswith("?") else "")
        )
    return found[0]


def join_text(cells: Sequence[object], indices: Sequence[int]) -> str:
    """Return a row's document: the chosen cells, one to a line. It is empty if they all are."""
    text = "\n".join(filter(None, [_prose(cells[index]) for index in indices]))
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
    return unicodedata.normalize("NFC", text)


def _prose(cell: object) -> str:
    if isinstance(cell, list):
        return "\n".join(filter(None, map(_prose, cell)))
    return cell_text(cell).strip()


def _find_columns(
    table: Table, names: Sequence[str], obvious: list[set[str]], role: str, setting: str
) -> list[int]:
    if names:
        return list(dict.fromkeys(find_column(table, name, setting) for name in names))
    found = next(filter(None, (_named(table, group) for group in obvious)), [])
    if len(found) == 1:
        return found
    rivals = listed(table.columns[index] for index in found)
    cause = f"any of {rivals} could be the {role}" if found else f"no column is clearly the {role}"
    raise TermKernelError(f"{table.name}: {cause}. Choose with {setting}. {_inventory(table)}")


def _named(table: Table, names: Iterable[str]) -> list[int]:
    return [index for index, column in enumerate(table.columns) if folded(column) in names]


def _inventory(table: Table) -> str:
    return f"Its columns are {listed(table.columns)}."
