"""The one rule for "the same row" in two files. docs/data.md gives it in a paragraph.

Two rows are the same if they have the same text, and no column that both files have tells them
apart. Where an ID agrees, columns other than the group may have changed, and so they may
between two coders' files. A position counts for nothing, since a new export moves the rows; it only
chooses among rows that are alike in every cell.
"""

import re
import unicodedata
from collections import defaultdict, deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from functools import lru_cache

from dateutil import parser

from termkernel.data.label_checks import ID_NAME
from termkernel.data.records import Key, Layout, Record
from termkernel.data.sheets import OUR_COLUMNS, SOURCE, UNLABELLED, as_one_cell
from termkernel.errors import TermKernelError
from termkernel.io.notes import listed
from termkernel.io.table import file_of_place, folded, is_blank, tidy
from termkernel.options import option

# People write into these as they go, so a difference there says nothing. N1 is RIS's.
REMARK_COLUMNS = {"note", "notes", "remark", "remarks", "n1"}
# Among more rows with one text, only cells that agree to the letter are looked for.
MOST_TWINS_TO_COMPARE = 100
_CODE = re.compile(r"[a-z#_-]*\d+")  # such as 17 or T-17

Values = tuple[str, ...]

_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?(e[+-]?\d{1,3})?")
_IN_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([,.' ])\d{3}(\1\d{3})*([,.]\d+)?")
_DATE = re.compile(r"\d[-/.]\d+[-/.]\d|\d:\d\d|\d[-. ]+[a-z]{3}|[a-z]{3}[-. ]+\d")
_LONGEST_NUMBER_OR_DATE = 40
_EXACT_DIGITS = 15  # a spreadsheet turns further digits into zeros
_FEWEST_SHOWN_DIGITS = 5  # of a number that it rounds to fit its column
_ANY_DAY = datetime(2000, 1, 1)  # fills in what a date leaves out


@dataclass
class Match:
    """What was found for one row of the later file."""

    position: int | None = None  # of the same row among the earlier ones
    lookalike: int | None = None  # otherwise, that of a row which it might be taken for
    differs_in: str | None = None  # "text" or a column; None if the rows cannot be told apart


@dataclass
class _Claim:
    """Later rows that agree in every shared cell, and the earlier rows that they could be."""

    candidates: list[int]
    rows: list[int] = field(default_factory=list)


def find_same_rows(
    earlier: Sequence[Record],
    later: Sequence[Record],
    id_column: str | None,
    group_column: str | None,
) -> list[Match]:
    """Return a match for each of the `later` records, which are those of one file."""
    if not earlier or not later:
        return [Match() for _ in later]
    return _Matcher(earlier, later, id_column, group_column).matches()


class _Matcher:
    def __init__(
        self,
        earlier: Sequence[Record],
        later: Sequence[Record],
        id_column: str | None,
        group_column: str | None,
    ) -> None:
        self._earlier = earlier
        self._later = later
        self._layout = later[0].layout
        self._id = Key(folded(id_column)) if id_column else None
        self._group = Key(folded(group_column)) if group_column else None
        layouts = dict.fromkeys(record.layout for record in earlier)
        self._earlier_keys = list({key: None for each in layouts for key in _telling_keys(each)})
        self._shared = [key for key in _telling_keys(self._layout) if key in self._earlier_keys]
        self._id_keys = [self._id] if self._id else _id_columns(earlier, self._shared, self._group)

        self._by_place = {record.place: position for position, record in enumerate(earlier)}
        self._by_text: dict[str, list[int]] = defaultdict(list)
        self._by_values: dict[tuple[str, Values], list[int]] = defaultdict(list)
        self._by_id: dict[str, int] = {}
        wanted = set(map(_text, later))
        for position, record in enumerate(earlier):
            if (text := _text(record)) in wanted:
                self._by_text[text].append(position)
                self._by_values[text, _values(record, self._shared)].append(position)
            if self._id:
                self._by_id[record.document.id] = position
        self._matches = [Match() for _ in later]
        self._taken: set[int] = set()

    def matches(self) -> list[Match]:
        claims: dict[tuple[str, Values], _Claim] = {}
        for row, record in enumerate(self._later):
            if (position := self._with_same_id(record)) is not None:
                self._assign(row, position)
                continue
            identity = _text(record), _values(record, self._shared)
            if identity not in claims:
                claims[identity] = _Claim(self._by_values.get(identity) or self._agreeing(record))
            claims[identity].rows.append(row)

        rivals = self._count_rivals(list(claims.values()))
        # Rows that agree to the letter choose first.
        for identity, claim in sorted(claims.items(), key=lambda c: c[0] not in self._by_values):
            is_contested = any(rivals[position] > 1 for position in claim.candidates)
            if self._is_unambiguous(claim) and (identity in self._by_values or not is_contested):
                self._pair_up(claim)
        for record, match in zip(self._later, self._matches, strict=True):
            if match.position is None:
                self._explain(record, match)
        return self._matches

    def _with_same_id(self, record: Record) -> int | None:
        """The user's own ID column decides, unless the text or the group contradicts it."""
        name = record.document.id
        if (position := self._by_id.get(name)) is None:
            return None
        other = self._earlier[position]
        if not is_copy_of_text(record.document.text, other.document.text):
            contradiction = "text"
        elif self._group in self._differences(record, other):
            contradiction = "group"
        else:
            return position
        if self._layout.sheet:  # a sheet outlives the export that it was made from
            return None
        raise TermKernelError(
            f"{other.place} and {record.place} have the same ID, {listed([name])}, but another "
            f"{contradiction}. If each file numbers its own rows, leave out "
            f"{option('id_column')}. If they are one row, make them agree."
        )

    def _agreeing(self, record: Record) -> list[int]:
        """The earlier rows that this one could be, allowing for what a spreadsheet does."""
        twins = self._by_text.get(_text(record)) or self._garbled_source(record)
        if len(twins) > MOST_TWINS_TO_COMPARE:
            return []
        differences = {twin: self._differences(record, self._earlier[twin]) for twin in twins}
        if agreeing := [twin for twin in twins if not differences[twin]]:
            return agreeing
        if len(twins) != 1:
            return []
        cells = self._earlier[twins[0]].cells
        has_id = any(key in self._shared and not is_blank(cells.get(key)) for key in self._id_keys)
        decisive = {*self._id_keys, self._group}
        may_differ = has_id or record.document.votes  # a coder's file has their name or the time
        return twins if may_differ and decisive.isdisjoint(differences[twins[0]]) else []

    def _garbled_source(self, record: Record) -> list[int]:
        source = self._source(record)
        if source is None:
            return []
        is_copy = is_copy_of_text(record.document.text, self._earlier[source].document.text)
        return [source] if is_copy else []

    def _source(self, record: Record) -> int | None:
        """The row that now stands where a sheet's row came from."""
        return self._by_place.get(tidy(record.cells.get(Key(SOURCE))))

    def _differences(self, record: Record, other: Record) -> list[Key]:
        ours = record.cells
        theirs = other.cells
        found = []
        for key in self._shared:
            if key not in theirs:
                continue
            values = tidy(ours[key]), tidy(theirs[key])
            # People fill in and clear a sheet's cells.
            may_be_blank = self._layout.sheet and key not in (*self._id_keys, self._group)
            if not is_same_value(*values) and (all(values) or not may_be_blank):
                found.append(key)
        return found

    def _count_rivals(self, claims: list[_Claim]) -> dict[int, int]:
        """For each earlier row, how many different later rows could be it."""
        rivals: dict[int, int] = defaultdict(int)
        for claim in claims:
            for position in claim.candidates:
                rivals[position] += 1
        return rivals

    def _is_unambiguous(self, claim: _Claim) -> bool:
        """Whether it makes no difference which of the later rows gets which of the earlier."""
        candidates = [self._earlier[position] for position in claim.candidates]
        kinds = {_values(record, self._earlier_keys) for record in candidates}
        if len(kinds) != 1:
            return False
        own_keys = _telling_keys(self._layout)
        if self._layout.sheet or len({_values(self._later[r], own_keys) for r in claim.rows}) == 1:
            return True
        # The later rows differ in a column of their own, so nothing may depend on their order.
        unshared = [key for key in self._earlier_keys if key not in self._shared]
        return not any(r.document.labelled or any(_values(r, unshared)) for r in candidates)

    def _pair_up(self, claim: _Claim) -> None:
        """Share out rows that are alike in every cell but the label."""
        first_rows: dict[object, int] = {}
        repeats = {row: first_rows.setdefault(self._origin(row), row) for row in claim.rows}
        candidates = set(claim.candidates)
        by_label: dict[str | None, deque[int]] = defaultdict(deque)
        for position in claim.candidates:
            by_label[_label(self._earlier[position])].append(position)

        def first_free(label: str | None) -> int | None:
            positions = by_label.get(label, deque())
            while positions and positions[0] in self._taken:
                positions.popleft()
            return positions[0] if positions else None

        def source(record: Record) -> int | None:
            position = self._source(record)
            return position if position in candidates and position not in self._taken else None

        def unchanged_source(record: Record) -> int | None:
            position = source(record)
            if position is None or _label(self._earlier[position]) != _label_before(record):
                return None
            return position

        def with_label_as_before(record: Record) -> int | None:
            return first_free(_label_before(record))

        def unlabelled(record: Record) -> int | None:
            return first_free(None)

        def any_if_all_agree(record: Record) -> int | None:
            free = [position for position in map(first_free, by_label) if position is not None]
            return free[0] if len(free) == 1 else None

        def next_in_order(record: Record) -> int | None:
            return next((position for position in in_order if position not in self._taken), None)

        in_order = iter(claim.candidates)
        ways = [unchanged_source, with_label_as_before, source, unlabelled, any_if_all_agree]
        if any(self._later[row].document.votes for row in claim.rows):
            ways = [source, next_in_order]  # to pair them by label would hide the disputes
            self._warn_of_copies(claim)
        for choose in ways:
            for row in first_rows.values():
                if self._matches[row].position is None:
                    self._assign(row, choose(self._later[row]))
        if self._are_one_row_of_several_exports(claim):
            paired = [row for row in claim.rows if self._matches[row].position is not None]
            repeats = dict.fromkeys(claim.rows, paired[0]) if paired else repeats
        for row, first in repeats.items():
            self._matches[row].position = self._matches[first].position

    def _warn_of_copies(self, claim: _Claim) -> None:
        labels = {_label(self._later[row]) for row in claim.rows}
        labels |= {_label(self._earlier[position]) for position in claim.candidates}
        if claim.candidates[1:] and len(labels - {None}) > 1 and not self._layout.sheet:
            what = (
                "repeated texts whose copies are paired with another coder's by their order. If "
                "the files' orders differ, give the rows an ID column"
            )
            self._layout.table.notes.count(what, self._later[claim.rows[0]].row.number, warn=True)

    def _origin(self, row: int) -> object:
        """Sheets that were pasted together may list one row twice."""
        record = self._later[row]
        return tidy(record.cells.get(Key(SOURCE))) or record.document.id

    def _are_one_row_of_several_exports(self, claim: _Claim) -> bool:
        """Whether only one earlier row fits, and no export had two such rows either."""
        places = {tidy(self._later[row].cells.get(Key(SOURCE))) for row in claim.rows}
        exports = {file_of_place(place) for place in places}
        return len(claim.candidates) == 1 and "" not in exports and len(exports) == len(places)

    def _assign(self, row: int, position: int | None) -> None:
        if position is not None:
            self._matches[row].position = position
            self._taken.add(position)

    def _explain(self, record: Record, match: Match) -> None:
        twins = self._by_text.get(_text(record))
        source = self._source(record)
        if not twins:
            same_id = self._by_id.get(record.document.id)
            match.lookalike = source if same_id is None else same_id
            match.differs_in = "text"
            return
        compared = {twin: self._differences(record, self._earlier[twin]) for twin in twins[:5]}
        match.lookalike = min(compared, key=lambda twin: len(compared[twin]))
        if differences := compared[match.lookalike]:
            match.differs_in = self._layout.table.columns[self._layout.keys.index(differences[0])]


def _telling_keys(layout: Layout) -> list[Key]:
    """The columns that can tell two rows with one text apart. An unnamed one is an index."""
    ignored = {"", *OUR_COLUMNS, *REMARK_COLUMNS}
    return [key for key in layout.keys if key.name not in ignored]


def _id_columns(earlier: Sequence[Record], keys: list[Key], group: Key | None) -> list[Key]:
    """Those with another value in each row of the first file, which are codes or named as IDs."""
    layout = earlier[0].layout
    found = []
    rows = [record.row for record in earlier if record.layout is layout]
    for key in keys:
        if key in layout.keys and key != group:
            index = layout.keys.index(key)
            values = {folded(row.cells[index]) for row in rows}
            looks_like_id = ID_NAME.fullmatch(key.name) or all(map(_CODE.fullmatch, values))
            if len(values) == len(rows) and looks_like_id:
                found.append(key)
    return found


def _text(record: Record) -> str:
    return " ".join(record.document.text.split())


def _values(record: Record, keys: Sequence[Key]) -> Values:
    cells = record.cells if keys else {}
    return tuple(tidy(cells.get(key)) for key in keys)


def _label(record: Record) -> str | None:
    return as_one_cell(record.document.labels) if record.document.labelled else None


def _label_before(record: Record) -> str | None:
    """The label that the earlier row has if nothing has happened to it since."""
    if not record.layout.sheet:
        return _label(record)
    return None if record.label_was == UNLABELLED else record.label_was


def is_same_value(one: str, other: str) -> bool:
    """Whether two cells agree, but for letter case and the spelling of a number or a date."""
    one = one.casefold()
    other = other.casefold()
    if one == other:
        return True
    if max(len(one), len(other)) > _LONGEST_NUMBER_OR_DATE:
        return False
    for first in _numbers(one):
        for second in _numbers(other):
            if first == second or _is_rounded(first, second) or _is_rounded(second, first):
                return True
    return not _dates(one).isdisjoint(_dates(other))


def is_copy_of_text(copy: str, original: str) -> bool:
    """Whether they differ only in spacing and case, or by being opened or saved in a code page."""
    opened_as_ansi = original.encode(errors="replace").decode("cp1252", "replace")
    saved_as_ansi = original.encode("cp1252", "replace").decode("cp1252")
    return _squeezed(copy) in map(_squeezed, (original, opened_as_ansi, saved_as_ansi))


def _squeezed(text: str) -> str:
    return "".join(unicodedata.normalize("NFC", text).casefold().split())


@lru_cache(4096)
def _numbers(text: str) -> list[Decimal]:
    """Each way to read it: 1.002 may be a fraction, or a thousand and two."""
    spellings = [text]
    if grouped := _IN_THOUSANDS.fullmatch(text):
        spellings.append(text.replace(grouped[1], ""))
    with_point = (spelling.replace(",", ".") for spelling in spellings)
    return [Decimal(spelling) for spelling in with_point if _NUMBER.fullmatch(spelling)]


def _is_rounded(rough: Decimal, exact: Decimal) -> bool:
    _, digits, exponent = rough.as_tuple()
    if exponent == 0:  # a whole number, written out
        if len(digits) <= _EXACT_DIGITS or any(digits[_EXACT_DIGITS:]):
            return False
        exponent = len(digits) - _EXACT_DIGITS
    elif len(digits) < _FEWEST_SHOWN_DIGITS:
        return False
    return abs(rough - exact) < Decimal(10) ** int(exponent)


@lru_cache(4096)
def _dates(text: str) -> set[datetime]:
    """Each way to read it, to the minute: 01/02/26 may begin with the day or the month."""
    dates = set()
    if _DATE.search(text):
        year_first = bool(re.match(r"\d{4}", text))
        for day_first in (False,) if year_first else (False, True):
            with suppress(ValueError, OverflowError):
                date = parser.parse(text, default=_ANY_DAY, dayfirst=day_first, ignoretz=True)
                dates.add(date.replace(second=0, microsecond=0))
    return dates
