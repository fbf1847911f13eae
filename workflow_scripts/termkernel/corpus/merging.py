"""Several files as one: a later row fills or corrects the same row of an earlier file."""

import re
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher

from termkernel.corpus.classes import class_key
from termkernel.corpus.label_checks import ID_NAME
from termkernel.corpus.records import (
    BATCH,
    LABEL_WAS,
    PICKED,
    SOURCE,
    Key,
    Record,
    as_one_cell,
    is_sheet,
)
from termkernel.tables.table import folded, tidy

LEAST_LIKENESS = 0.8  # of an edited text to its original
_THOUSANDS_MARK = re.compile(r"(?<=\d)[,.' ](?=\d{3}(?!\d))")
_CODE = re.compile(r"[a-z#_-]*\d*")  # such as 17 or T-17


def merge(earlier: list[Record], later: Sequence[Record], by_id: bool) -> None:
    """Add `later` to `earlier`. docs/data.md says what the same row is."""
    finder = _Finder(earlier, later, by_id)
    untouched = all(not record.document.labelled or _left_as_listed(record) for record in later)
    if later and untouched and is_sheet(table := later[0].layout.table):
        table.notes.add("this sheet has no new label. If you filled it in, save it and run again")
    for record in later:
        notes, number, new = record.layout.table.notes, record.row.number, record.document
        if (place := finder.same_row(record)) is None:
            if finder.has_rival(record) and new.labelled:
                notes.count("rows that look like an earlier file's but are not, added", number)
            name = new.id if by_id else f"{notes.name}:{new.id}"
            earlier.append(record._replace(document=new._replace(id=name)))
            continue
        earlier[place] = old = _with_picking(earlier[place], record)
        if not new.labelled or _left_as_listed(record):
            continue
        earlier[place] = _relabelled(old, record)
        if not old.document.labelled:
            notes.count("labels that fill an earlier file's row", number)
        elif as_one_cell(old.document.labels) != as_one_cell(new.labels):
            notes.count("labels that correct an earlier file's row", number)


class _Finder:
    def __init__(self, earlier: Sequence[Record], later: Sequence[Record], by_id: bool) -> None:
        self._earlier, self._by_id, self._taken = earlier, by_id, set[int]()
        self._alike: dict[str, list[int]] = defaultdict(list)
        for place, record in enumerate(earlier):
            self._alike[self._identity(record)].append(place)
        self._named = {record.place: place for place, record in enumerate(earlier)}
        self._numbering = _numbering(earlier, later[0]) if earlier and later and not by_id else []

    def same_row(self, record: Record) -> int | None:
        alike, named = self._alike[self._identity(record)], self._named_by(record)
        if self._by_id:
            return alike[0] if alike else None
        if named in alike:
            return named
        free = (p for p in alike if p not in self._taken and self._same_numbers(record, p))
        place = min(free, key=lambda p: self._earlier[p].document.labelled, default=None)
        if place is not None:
            self._taken.add(place)
        elif named is not None and self._same_numbers(record, named):  # an edited or garbled text
            ours, theirs = (each.document.text[:1000] for each in (record, self._earlier[named]))
            if SequenceMatcher(None, ours, theirs, False).ratio() >= LEAST_LIKENESS:
                return named
        return place

    def has_rival(self, record: Record) -> bool:
        return bool(self._alike[self._identity(record)]) or self._named_by(record) is not None

    def _identity(self, record: Record) -> str:
        name, text = record.document[:2]
        if not self._by_id:
            return " ".join(text.split())
        return number if (number := _number(name)).isdigit() else name

    def _named_by(self, record: Record) -> int | None:
        return self._named.get(tidy(record.cells.get((SOURCE, 0))))

    def _same_numbers(self, record: Record, place: int) -> bool:
        ours, theirs = record.cells, self._earlier[place].cells
        return all(_number(theirs.get(k, ours[k])) == _number(ours[k]) for k in self._numbering)


def _numbering(earlier: Sequence[Record], later: Record) -> list[Key]:
    """The shared columns that tell two tickets with one text apart. An unnamed one is an index."""
    layout = earlier[0].layout
    rows, keys = [record.row for record in earlier if record.layout is layout], []
    for index, key in enumerate(layout.keys):
        if key[0] and key in later.layout.keys and index not in (*layout.text, *layout.label):
            values = {_number(row.cells[index]) for row in rows}
            codes = all(map(_CODE.fullmatch, values)) and any(v[-1:].isdigit() for v in values)
            keys += [key] * bool(len(values) == len(rows) and (codes or ID_NAME.fullmatch(key[0])))
    return keys


def _number(cell: object) -> str:
    """A spreadsheet drops leading zeros, and may mark the thousands."""
    return class_key(_THOUSANDS_MARK.sub("", folded(cell)).lstrip("0") or "0")


def _left_as_listed(record: Record) -> bool:
    """Such a row of `check`'s sheet must not undo a correction that was made elsewhere."""
    cells, key = record.cells, (LABEL_WAS, 0)
    return key in cells and class_key(tidy(cells[key])) == as_one_cell(record.document.labels)


def _with_picking(old: Record, new: Record) -> Record:
    """A row that was ever drawn at random belongs to that sample, also while it is blank."""
    picked, batch = new.document.picked, new.document.batch
    if not picked or old.document.picked == "random":
        return old
    changes = {**old.changes, (PICKED, 0): picked, (BATCH, 0): batch}
    return old._replace(document=old.document._replace(picked=picked, batch=batch), changes=changes)


def _relabelled(old: Record, new: Record) -> Record:
    part = "test" if old.document.part in ("test", "unused") else new.document.part
    document = old.document._replace(labels=new.document.labels, part=part)
    changes = {key: cell for key, cell in new.cells.items() if key[1] == "label"}
    return old._replace(document=document, changes={**old.changes, **changes})
