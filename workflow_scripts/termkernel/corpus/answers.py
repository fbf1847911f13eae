"""Prodigy's exports, in which a row's label counts only if its `answer` is accept."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from termkernel.corpus.columns import columns_named
from termkernel.corpus.documents import Votes
from termkernel.corpus.labels import Labels
from termkernel.tables.table import Row, Table, folded


class Entry(NamedTuple):
    row: Row
    text: str
    labels: Labels
    votes: Votes = ()


def find_answers(table: Table, rows: Sequence[Row], used: Sequence[int]) -> int | None:
    for column in set(columns_named(table, ["answer"])) - set(used):
        answers = {folded(row.cells[column]) for row in rows} - {""}
        if answers and answers <= {"accept", "reject", "ignore"}:
            return column
    return None


def apply_answers(table: Table, entries: Sequence[Entry], column: int) -> list[Entry]:
    """Give each text one entry, with the labels that were accepted for it."""
    by_text = defaultdict(list)
    for entry in entries:
        by_text[entry.text].append(entry)
    asked = {label for entry in entries for label in entry.labels or ()}

    def answered(group: list[Entry], answer: str) -> list[tuple[str, ...]]:
        chosen = (entry for entry in group if folded(entry.row.cells[column]) == answer)
        return [entry.labels for entry in chosen if entry.labels is not None]

    def merged(group: list[Entry]) -> Entry:
        accepted = answered(group, "accept")
        # A text whose other labels were never asked about may still have one of them.
        known = accepted or asked == set().union(*answered(group, "reject"))
        return group[0]._replace(labels=tuple(sorted(set().union(*accepted))) if known else None)

    table.notes.add("only labels whose answer is accept count, and the rows of one text are merged")
    return list(map(merged, by_text.values()))
