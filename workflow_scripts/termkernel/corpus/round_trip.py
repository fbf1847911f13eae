"""What a trip through a spreadsheet does to a cell, although nobody has edited it."""

import re
import unicodedata
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from functools import lru_cache

from dateutil import parser

_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?(e[+-]?\d{1,3})?")
_IN_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([,.' ])\d{3}(\1\d{3})*([,.]\d+)?")
_DATE = re.compile(r"\d[-/.]\d+[-/.]\d|\d:\d\d|\d[-. ]+[a-z]{3}|[a-z]{3}[-. ]+\d")
_LONGEST_NUMBER_OR_DATE = 40
_EXACT_DIGITS = 15  # a spreadsheet turns further digits into zeros
_FEWEST_SHOWN_DIGITS = 5  # of a number that it rounds to fit its column
_ANY_DAY = datetime(2000, 1, 1)  # fills in what a date leaves out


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
