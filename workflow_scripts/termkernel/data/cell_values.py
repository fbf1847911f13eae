"""What one cell may mean as a number, a date, a boolean or a vector.

1,234 and 03/04/2025 can each be read in two ways. So a cell has *readings*: a value for each
notation that fits it. Its column decides among them.
"""

import json
import math
from contextlib import suppress
from datetime import date, datetime, timedelta
from numbers import Number

import numpy as np
import regex

from termkernel.data.fields import VECTOR_TYPE
from termkernel.io.table import folded, tidy

Readings = dict[str, float]
ANY_NOTATION = ""
DECIMAL_POINT = "1,234.5"
DECIMAL_COMMA = "1.234,5"
DAY_FIRST = "day-first"
MONTH_FIRST = "month-first"
YEAR_FIRST = "year-first"
FIRST_SHORT_YEAR = 1940  # the years with two digits go from there
EPOCH = datetime(1970, 1, 1)

_MISSING = {
    "",
    "na",
    "n/a",
    "#n/a",
    "<na>",
    "nan",
    "nat",
    "null",
    "none",
    "\\n",
    "-",
    "–",
    "?",
    ".",
}
_BOOLEANS = dict.fromkeys(["true", "yes", "t", "y"], "true")
_BOOLEANS |= dict.fromkeys(["false", "no", "f", "n"], "false")
_MARKS = {DECIMAL_POINT: (",", "."), DECIMAL_COMMA: (".", ",")}  # for thousands, and for decimals
_NUMBER = (
    r"[+-]?(?:(?:[1-9]\d{{0,2}}(?:[{groups} '’]\d{{3}})+|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+)"
)
_NUMBERS = {
    notation: regex.compile(_NUMBER.format(groups=groups, decimal=decimal) + r"(?:e[+-]?\d+)?")
    for notation, (groups, decimal) in _MARKS.items()
}
_CURRENCY = regex.compile(r" ?\p{Sc} ?")
_TIME = r"(?P<time>[ t,]+\d\d?:\d\d.*)?"
_YEAR_LAST = regex.compile(r"(\d\d?)([./-]) ?(\d\d?)\2 ?(\d\d|\d{4})" + _TIME)
_YEAR_FIRST = regex.compile(r"\d{4}([./-])\d\d?(\1\d\d?)?" + _TIME)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_NAMED_MONTH = regex.compile(
    rf"(?:[a-z]{{3,9}},? )?(?:{_DAY}[ -]{_MONTH}|{_MONTH} {_DAY}),?[ -]\d\d(?:\d\d)?{_TIME}"
)


def is_missing_cell(cell: object) -> bool:
    """Empty, or what programs write for that."""
    if isinstance(cell, str):
        return (len(cell) < 20 and folded(cell) in _MISSING) or not cell.strip()
    return cell is None or (not is_sequence(cell) and cell != cell)


def is_sequence(cell: object) -> bool:
    return isinstance(cell, list | tuple | np.ndarray)


def as_boolean(cell: object) -> str | None:
    return _BOOLEANS.get(folded(cell))


def number_readings(cell: object) -> Readings:
    """A currency sign is dropped, and 5% is 0.05."""
    if isinstance(cell, timedelta):
        return {ANY_NOTATION: cell.total_seconds()}
    if isinstance(cell, Number) and not isinstance(cell, bool | complex):
        readings = {ANY_NOTATION: float(str(cell))}  # so that a float32 is the number that it shows
    elif isinstance(cell, str):
        readings = _written_number(cell)
    else:
        return {}
    return readings if all(map(math.isfinite, readings.values())) else {}


def date_readings(cell: object) -> Readings:
    """In days since 1970, by the clock where it was written."""
    if isinstance(cell, date | np.datetime64):
        return _days({ANY_NOTATION: cell})
    text = folded(cell) if isinstance(cell, str) else ""
    if found := _YEAR_LAST.fullmatch(text):
        first, mark, second, last, time = found.groups("")
        if mark == "." and len(last) == 2 and len(first + second) < 4:  # a version, as 1.2.10 is
            return {}
        orders = {DAY_FIRST: (last, second, first), MONTH_FIRST: (last, first, second)}
        if mark == "-" and len(first) == len(last) == 2:
            orders[YEAR_FIRST] = first, second, last
        return _days({notation: _in_iso(*parts) + time for notation, parts in orders.items()})
    if _YEAR_FIRST.fullmatch(text) or _NAMED_MONTH.fullmatch(text):
        return _days({ANY_NOTATION: text.upper()})
    return {}


def as_vector(cell: object) -> bytes | None:
    """From a list of numbers, or its text as JSON or NumPy writes it."""
    with suppress(ValueError, TypeError, RecursionError):
        if isinstance(cell, str) and cell.lstrip().startswith("["):
            cell = (
                json.loads(cell) if "," in cell else list(map(float, cell.strip("[] \n").split()))
            )
        vector = np.asarray(cell)
        if vector.ndim == 1 and vector.size and vector.dtype.kind in "fiub":
            with np.errstate(over="ignore"):
                single = vector.astype(VECTOR_TYPE)
            return single.tobytes() if np.isfinite(single).all() else None
    return None


def _written_number(cell: str) -> Readings:
    text = _CURRENCY.sub("", tidy(cell).lower().replace("\N{MINUS SIGN}", "-"), count=1)
    exponent = "e-2" if text.endswith("%") and "e" not in text else ""
    text = text.removesuffix("%").strip() if exponent else text
    readings = {}
    for notation, pattern in _NUMBERS.items():
        if pattern.fullmatch(text):
            groups, decimal = _MARKS[notation]
            plain = regex.sub(f"[{groups} '’]", "", text).replace(decimal, ".")
            readings[notation] = float(plain + exponent)
    return readings


def _in_iso(year: str, month: str, day: str) -> str:
    whole_year = year if len(year) == 4 else FIRST_SHORT_YEAR + (int(year) - FIRST_SHORT_YEAR) % 100
    return f"{whole_year}-{int(month):02}-{int(day):02}"


def _days(candidates: dict[str, object]) -> Readings:
    import pandas as pd  # a model without dates predicts without it

    readings = {}
    for notation, candidate in candidates.items():
        # Only in ISO's order does pandas refuse a 13th month, and not swap it with the day.
        with suppress(ValueError, OverflowError):
            if notation:
                date.fromisoformat(str(candidate)[:10])
            moment = pd.Timestamp(candidate).tz_localize(None).to_pydatetime(warn=False)
            readings[notation] = (moment - EPOCH) / timedelta(days=1)
    return readings
