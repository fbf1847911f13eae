"""Rayyan's exports, whose column of notes holds each reviewer's decision among other remarks."""

import re
from collections.abc import Sequence

from termkernel.tables.table import Row, Table

_MARK = "RAYYAN-"
_INCLUSION = re.compile(r"RAYYAN-INCLUSION: *\{(.*?)\}", re.DOTALL)
_VOTE = re.compile(r'=> *"(\w+)"')
_DECISIONS = {"included": "Included", "excluded": "Excluded"}


def holds_decisions(cells: Sequence[object]) -> bool:
    return any(isinstance(cell, str) and _INCLUSION.search(cell) for cell in cells)


def read_decisions(
    table: Table, rows: Sequence[Row], cells: Sequence[object]
) -> list[tuple[str, ...] | None]:
    """A reference is labelled if all its reviewers included it, or all excluded it."""
    table.notes.add("the labels are Rayyan's decisions, without its reasons and other notes")
    labels: list[tuple[str, ...] | None] = []
    for row, cell in zip(rows, cells, strict=True):
        text = str(cell or "")
        if inclusion := _INCLUSION.search(text):
            votes = {vote.casefold() for vote in _VOTE.findall(inclusion[1])}
        else:  # a decision may have been typed over the note
            votes = {text.casefold()} & _DECISIONS.keys()
        if len(votes) == 1 and votes <= _DECISIONS.keys():
            labels.append((_DECISIONS[votes.pop()],))
            continue
        labels.append(None)
        if votes:
            table.notes.count("references with a Maybe or a conflict, unlabelled", row.number)
        elif text and _MARK not in text:
            table.notes.count(
                "notes that are neither Included nor Excluded, unlabelled", row.number
            )
    return labels
