"""A cell as a date. dateutil parses it, with the names of months that Babel has.

dateutil finds a date in nearly anything, such as "7" or "may". So it is given only a cell that has
a day, a month and a year, and nothing else but a weekday and a time.
"""

from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
import regex

from termkernel.data.cell_values import ANY_NOTATION, Readings, as_typed

DAY_FIRST = "day-first"
MONTH_FIRST = "month-first"
YEAR_FIRST = "year-first"
FIRST_SHORT_YEAR = 1940  # the years with two digits go from there
EPOCH = datetime(1970, 1, 1)

_LONGEST = 100
_LIKELY_YEARS = {1, *range(1500, 2300), 9999}  # 4711-03 is a code; databases use the two ends
# No two of them have one name for different months, as Polish and Croatian do.
_LANGUAGES = "en cs da de de_AT el es fi fr hu id it nb nl pl pt ro ru sk sv tr uk"
_OTHER_MONTHS = {"mrz": 3, "mär": 3}  # as a German Excel writes March
_FILLERS = {"st", "nd", "rd", "th", "the", "of", "er", "de", "del", "г", "r"}

_ISO = regex.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:.*)?")
# It runs to the end of the cell, or to the year in "Thu Apr 3 10:00:00 2025".
_CLOCK = regex.compile(
    r"(?i)(?:[ ,:t]| at | um | à | - )+(?P<clock>\d\d?(?::\d\d| ?[ap]m\b).*?)(?= \d{4}$|$)"
)
_ZONE = regex.compile(r"[A-Z]{1,4}T|UTC|Z|MES?Z|MSK|UHR")  # the last is German for o'clock
_YEAR_LAST = regex.compile(r"(\d\d?)([./-]) ?(\d\d?)\2 ?(\d\d|\d{4})\.?")
_YEAR_FIRST = regex.compile(r"(\d{4})([./-]) ?(\d\d?)(?:\2 ?(\d\d?)\.?)?")
_EAST_ASIAN = regex.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]")
_WORDS_AND_FIGURES = regex.compile(r"[\p{L}\p{M}\d ,./'’-]+")
_TOKEN = regex.compile(r"\d+|[\p{L}\p{M}]+")
_NAMED_MONTH = regex.compile(r"\d\d? \p{L}+ \d\d|\d\d? \p{L}+ \d{4}|\d{4} \p{L}+ \d\d?")
_MONTH_NAMED_FIRST = regex.compile(r"\p{L}+ \d\d? (?:\d\d|\d{4})")
_WEEKDAY = regex.compile(r"([\p{L}\p{M}-]+)\.?,? (.+)")


class _Names(NamedTuple):
    months: dict[str, str]  # each with its English abbreviation
    weekdays: set[str]


def date_readings(cell: object) -> Readings:
    """In days since 1970, by the clock where it was written."""
    if isinstance(cell, np.datetime64):
        cell = cell.astype("datetime64[us]").item()
    moments = {}
    if isinstance(cell, date) and cell == cell:  # pandas' NaT is a date too
        clock = cell.time() if isinstance(cell, datetime) else time()
        moments = {ANY_NOTATION: datetime.combine(cell, clock)}
    elif isinstance(cell, str) and len(cell) <= _LONGEST:
        moments = _written_moments(as_typed(cell))
    return {notation: (each - EPOCH) / timedelta(days=1) for notation, each in moments.items()}


def may_have_an_order(text: str) -> bool:
    """A quick test, which every date passes whose day and month could be swapped."""
    return bool(_YEAR_LAST.search(as_typed(text)))


def has_points(cell: object) -> bool:
    """As 03.04.2025 has, which is day-first in all of Europe."""
    return bool(regex.search(r"\d\. ?\d\d?\. ?\d", as_typed(str(cell))))


def _written_moments(text: str) -> dict[str, datetime]:
    if _ISO.fullmatch(text):
        with suppress(ValueError):
            return {ANY_NOTATION: datetime.fromisoformat(text).replace(tzinfo=None)}
    if sum(map(str.isdecimal, text)) < 3:
        return {}
    found = _CLOCK.search(text)
    days = _days((text.replace(found[0], "") if found else text).casefold())
    clock = _clock(found["clock"]) if days and found else time()
    if clock is None:
        return {}
    return {notation: datetime.combine(day, clock) for notation, day in days.items()}


@lru_cache(maxsize=8192)
def _days(text: str) -> dict[str, date]:
    days = _in_figures(text) or _with_named_month(text)
    if not days and (found := _WEEKDAY.fullmatch(text)) and found[1] in _names().weekdays:
        days = _in_figures(found[2]) or _with_named_month(found[2])
    return {notation: day for notation, day in days.items() if day.year in _LIKELY_YEARS}


def _in_figures(text: str) -> dict[str, date]:
    """Each order is tried here, since dateutil swaps the day with a 13th month and says nothing."""
    orders = {}
    if found := _YEAR_LAST.fullmatch(text):
        first, mark, second, last = found.groups()
        if mark == "." and len(last) == 2 and len(first + second) < 4:  # a version, as 1.2.10 is
            return {}
        orders = {DAY_FIRST: (last, second, first), MONTH_FIRST: (last, first, second)}
        if mark == "-" and len(first) == len(last) == 2:
            orders[YEAR_FIRST] = first, second, last
    elif found := _YEAR_FIRST.fullmatch(_EAST_ASIAN.sub(r"\1-\2-\3", text)):
        orders = {ANY_NOTATION: (found[1], found[3], found[4] or "1")}
    days = {}
    for notation, (year, month, day) in orders.items():
        with suppress(ValueError):
            whole_year = _whole_year(int(year)) if len(year) == 2 else int(year)
            days[notation] = date(whole_year, int(month), int(day))
    return days


def _with_named_month(text: str) -> dict[str, date]:
    if not _WORDS_AND_FIGURES.fullmatch(text):
        return {}
    tokens = [token for token in _TOKEN.findall(text) if token not in _FILLERS]
    plain = " ".join(tokens)
    if _NAMED_MONTH.fullmatch(plain):
        tokens[1] = _names().months.get(tokens[1], "?")
    elif not _MONTH_NAMED_FIRST.fullmatch(plain):  # only in English, or OUT-12-15 would be a date
        return {}
    if not any(map(_parser().info.month, tokens)):
        return {}
    with suppress(ValueError, OverflowError):
        # Of a cell such as "45 May 50" it would make two years, and take the day from the default.
        day = _parser().parse(" ".join(tokens), default=EPOCH).date()
        if day.day in (int(token) for token in tokens if token.isdecimal()):
            return {ANY_NOTATION: day}
    return {}


@lru_cache(maxsize=8192)
def _clock(text: str) -> time | None:
    with suppress(ValueError):
        return time.fromisoformat(text).replace(tzinfo=None)
    with suppress(ValueError, OverflowError):
        without_remark = text.upper().partition(" (")[0]  # as in +0200 (Central European Time)
        plain = regex.sub(r"([AP])\. ?M\.?", r"\1M", without_remark)  # or M would be a zone
        moment = _parser().parse(plain, default=EPOCH, tzinfos=_drop_zone)
        return moment.time() if moment.date() == EPOCH.date() else None
    return None


def _drop_zone(name: str | None, offset: int | None) -> None:
    """dateutil takes any short word after a time for the name of its zone."""
    if name and not _ZONE.fullmatch(name):
        raise ValueError(name)


def _whole_year(two_digits: int) -> int:
    return FIRST_SHORT_YEAR + (two_digits - FIRST_SHORT_YEAR) % 100


@cache
def _parser() -> Any:
    from dateutil import parser  # a model without dates predicts without it

    class FixedCentury(parser.parserinfo):
        """dateutil's own choice of century moves with today's date."""

        def convertyear(self, year: int, century_specified: bool = False) -> int:
            return year if century_specified or year >= 100 else _whole_year(year)

    return parser.parser(FixedCentury())


@cache
def _names() -> _Names:
    from babel.dates import get_day_names, get_month_names

    months = dict(_OTHER_MONTHS)
    weekdays = set()
    for language in _LANGUAGES.split():
        for width in ("wide", "abbreviated"):
            for context in ("format", "stand-alone"):
                for number, name in get_month_names(width, context, language).items():
                    months[name.casefold().removesuffix(".")] = number
                for name in get_day_names(width, context, language).values():
                    weekdays.add(name.casefold().removesuffix("."))
    english = get_month_names("abbreviated", locale="en")
    return _Names({name: english[number] for name, number in months.items()}, weekdays)
