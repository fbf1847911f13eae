"""Several files as one: a later row fills or corrects the same row of an earlier file."""

from collections import defaultdict
from collections.abc import Sequence

from termkernel.corpus.classes import class_key
from termkernel.corpus.label_checks import ID_NAME
from termkernel.corpus.records import SOURCE, Key, Record
from termkernel.tables.table import folded, tidy


def merge(earlier: list[Record], later: Sequence[Record], by_id: bool) -> None:
    """Add `later` to `earlier`. Without an ID column, the same row has the same text."""

    def identity(record: Record) -> str:
        return record.document.id if by_id else " ".join(record.document.text.split())

    places, wanted = defaultdict(list), set(map(identity, later))
    for place, record in enumerate(earlier):
        if (name := identity(record)) in wanted:
            places[name].append(place)
    numbering = [] if by_id or not places else _numbering(earlier, later[0])
    for record in later:
        notes, free = record.layout.table.notes, places[identity(record)]
        same = _same_row(record, {place: earlier[place] for place in free}, numbering)
        if same is None:
            name = record.document.id if by_id else f"{notes.name}:{record.document.id}"
            earlier.append(record._replace(document=record.document._replace(id=name)))
            continue
        free.remove(same)
        old = earlier[same]
        if record.document.labelled:
            earlier[same] = _relabelled(old, record)
        if record.document.labelled and not old.document.labelled:
            notes.count("labels that fill an earlier file's row", record.row.number)
        elif record.document.labelled and _classes(old) != _classes(record):
            notes.count("labels that correct an earlier file's row", record.row.number)


def _same_row(record: Record, candidates: dict[int, Record], numbering: list[Key]) -> int | None:
    """The row that a sheet names; or one with the same number, and first one without a label."""
    cells = record.cells
    named = [
        p for p, other in candidates.items() if tidy(other.place) == tidy(cells.get((SOURCE, 0)))
    ]
    numbered = (
        place
        for place, other in candidates.items()
        if all(
            _number(other.cells.get(key, cells[key])) == _number(cells[key]) for key in numbering
        )
    )
    return min(named or numbered, key=lambda p: candidates[p].document.labelled, default=None)


def _numbering(earlier: Sequence[Record], later: Record) -> list[Key]:
    """The shared columns that tell two tickets with one text apart. An unnamed one is an index."""
    layout = earlier[0].layout
    rows, keys = [record.row for record in earlier if record.layout is layout], []
    for index, key in enumerate(layout.keys):
        if key[0] and key in later.layout.keys and index not in (*layout.text, *layout.label):
            values = {_number(row.cells[index]) for row in rows}
            numbers = ID_NAME.fullmatch(key[0]) or all(map(str.isdigit, values - {""}))
            keys += [key] * bool(len(values) == len(rows) and numbers)
    return keys


def _number(cell: object) -> str:
    """A spreadsheet drops leading zeros."""
    return class_key(folded(cell).lstrip("0") or "0")


def _classes(record: Record) -> set[str]:
    return set(map(class_key, record.document.labels))


def _relabelled(old: Record, new: Record) -> Record:
    before, after = old.document, new.document
    document = before._replace(
        labels=after.labels,
        part="test" if before.part in ("test", "unused") else after.part,
        picked=before.picked or after.picked,
        batch=before.batch or after.batch,
    )
    changes = {key: cell for key, cell in new.cells.items() if key[1] == "label"}
    return old._replace(document=document, changes=changes)
