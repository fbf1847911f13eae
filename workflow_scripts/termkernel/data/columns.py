"""Which columns hold the text and the labels."""

import unicodedata
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

from termkernel.errors import TermKernelError, suggest
from termkernel.io.header import single_quote_advice
from termkernel.io.notes import listed
from termkernel.io.references import (
    ABSTRACT_NAMES,
    lacks_abstract,
    reference_columns,
)
from termkernel.io.spreadsheet import restored
from termkernel.io.table import Table, cell_text, folded, is_blank
from termkernel.options import option

# The first group with a match decides.
_TEXT_NAMES = [
    {"text", "texts"},
    {*ABSTRACT_NAMES, "body", "comment", "content", "description", "document", "message", "review"}
    | {"question", "sentence", "tweet", "utterance"},
    {"headline", "subject", "summary", "title"},
]
_LABEL_NAMES = [
    {"label", "labels"},
    {"categories", "category", "class", "classes", "intent", "queue", "sentiment", "target"}
    | {"tag", "tags", "topic", "topics"},
    {"accept", "cats", "choice", "choices"},
]
_TAGS = {"tag", "tags"}
USUAL_NAMES = (set().union(*_TEXT_NAMES), set().union(*_LABEL_NAMES))


class MissingColumnError(TermKernelError):
    pass


def names_as_before(
    table: Table, named: Sequence[str], before: Sequence[str], find: Callable[[Sequence[str]], Any]
) -> Sequence[str]:
    """Those named, or those of a model or an earlier file; for one, an obvious name will do."""
    before = [name for name in dict.fromkeys(before) if name.isdigit() or not table.headless]
    try:
        find(named or before)
    except TermKernelError:
        is_reference = len(before) == 2 and reference_columns(before)
        if named or not (len(before) == 1 or (is_reference and reference_columns(table.columns))):
            raise
        found = listed(table.columns[column] for column in find(()))
        table.notes.add(f"no column is named {listed(before)}, so {found} is read")
        return ()
    return named or before


def find_text_columns(table: Table, names: Sequence[str]) -> list[int]:
    """Find the named columns, or the obvious one. A folder or plain text has only one text."""
    if table.plain:
        return [table.columns.index("text")]
    if table.headless and not names:
        return [_longest(table)]
    reference = reference_columns(table.columns)
    if reference and not names and not columns_named(table, _TEXT_NAMES[0]):
        return list(reference)
    if names:
        return list(dict.fromkeys(find_column(table, name, "text") for name in names))
    found = _obvious_columns(table, _TEXT_NAMES)
    if len(found) != 1:
        raise _unclear(table, found, "text")
    return found


def find_label_columns(table: Table, names: Sequence[str], text: Sequence[int]) -> list[int]:
    others = [index for index in range(len(table.columns)) if index not in text]
    if table.headless and not names and len(others) == 1:
        return others
    if names:
        # A name may stand for several columns: Jira gives each of a row's labels its own.
        each = (index for name in names for index in _all_named(table, name, "label"))
        found = list(dict.fromkeys(each))
    else:
        found = _obvious_columns(table, _LABEL_NAMES)
        if len({folded(table.columns[index]) for index in found}) != 1:
            raise _unclear(table, found, "label")
    if both := [table.columns[index] for index in found if index in text]:
        raise TermKernelError(
            f"{table.name}: {listed(both)} cannot be both the text and the label. "
            f"Choose another column with {option('label')}."
        )
    return found


def check_guessed_labels(table: Table, column: int, cells: Sequence[object]) -> None:
    """Many exports have a few tags, which nobody means to learn."""
    name = table.columns[column]
    if folded(name) in _TAGS and 2 * sum(map(is_blank, cells)) > len(cells):
        raise TermKernelError(
            f"{table.name}: {listed([name])} is mostly blank, so it may not be the labels. If it "
            f"is, set {option('label', name)}. If there are none yet, add an empty column 'label'."
        )


def find_column(table: Table, name: str, setting: str) -> int:
    found = _all_named(table, name, setting)
    if len(found) > 1:
        raise TermKernelError(
            f"{table.name}: columns {' and '.join(str(index + 1) for index in found)} are "
            f"each named '{name}'. Give each a name of its own, and choose with {option(setting)}."
        )
    return found[0]


def columns_named(table: Table, names: Collection[str]) -> list[int]:
    return [index for index, column in enumerate(table.columns) if folded(column) in names]


def text_reader(table: Table, indices: Sequence[int]) -> Callable[[Sequence[object]], str]:
    """Return the function from a row's cells to its text, less any placeholder for an abstract."""
    reference = reference_columns(table.columns)
    if reference is None or not set(reference) <= set(indices):
        return partial(join_text, indices=indices)
    without_abstract = [index for index in indices if index != reference.abstract]

    def reference_text(cells: Sequence[object]) -> str:
        is_missing = lacks_abstract(cells[reference.abstract])
        return join_text(cells, without_abstract if is_missing else indices)

    return reference_text


def join_text(cells: Sequence[object], indices: Sequence[int]) -> str:
    """Return a row's document: the chosen cells, one to a line. It is empty if they all are."""
    return plain_text(_prose([cells[index] for index in indices]))


def plain_text(text: str) -> str:
    """Without what depends on the program that saved it."""
    text = text.strip().replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
    return unicodedata.normalize("NFC", text)


def _prose(cell: object) -> str:
    if isinstance(cell, list):
        return "\n".join(filter(None, map(_prose, cell)))
    return restored(cell_text(cell)).strip()


def _all_named(table: Table, name: str, setting: str) -> list[int]:
    matches = columns_named(table, [folded(name)])
    if not matches:
        hint = suggest(name, table.columns)
        raise MissingColumnError(
            f"{table.name} has no column '{name}' for {option(setting)}. {_inventory(table)}"
            + (f" {hint}" if hint.endswith("?") else "")
        )
    return [index for index in matches if table.columns[index] == name] or matches


def _obvious_columns(table: Table, groups: list[set[str]]) -> list[int]:
    return next(filter(None, (columns_named(table, names) for names in groups)), [])


def _unclear(table: Table, found: list[int], role: str) -> TermKernelError:
    advice = f"Choose with {option(role)}. {_inventory(table)}"
    if not found:
        return MissingColumnError(f"{table.name}: no column is clearly the {role}. {advice}")
    rivals = listed(table.columns[index] for index in found)
    return TermKernelError(f"{table.name}: any of {rivals} could be the {role}. {advice}")


def _longest(table: Table) -> int:
    """The column with the most words; of equals, with the most characters."""

    def length(index: int) -> tuple[int, int]:
        text = " ".join(_prose([*row.cells[index : index + 1]]) for row in table.headless)
        return len(text.split()), len(text)

    return max(range(len(table.columns)), key=length)


def _inventory(table: Table) -> str:
    inventory = f"Its columns are {listed(table.columns)}."
    if any(name[:1] == name[-1:] == "'" for name in table.columns):
        return f"{inventory} {single_quote_advice()}"
    if table.headless or any(columns_named(table, names) for names in USUAL_NAMES):
        return inventory
    return f"{inventory} If those are data, set {option('no_header', True)}: they become 1, 2, ..."
