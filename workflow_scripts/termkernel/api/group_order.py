"""The order of the groups of `estimate`, which decides the sign of each difference."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

import pandas as pd

BLANK_GROUP = "(blank)"

TIME = "time"
CALENDAR = "calendar"  # months or days without a year
NUMBER = "number"
CATEGORY = "category"
APPEARANCE = "appearance"

# With a space for each separator.
_MONTHS = ("%b", "%B")
_DAYS = ("%d %m", "%m %d", "%d %b", "%b %d", "%d %B", "%B %d")
_DATES = (
    *(f"{start} {year}" for start in (*_DAYS, *_MONTHS, "%m") for year in ("%Y", "%y")),
    *(f"%Y {end}" for end in ("%b", "%B", "%b %d", "%B %d")),
    "%y %m",
)
_SHORT_ISO = "%y %m %d"  # only with hyphens
_PLAIN_NUMBER = re.compile(r"[+-]?(0|[1-9]\d*)(\.(?!(19|20)\d\d$)\d+)?")  # 12.2024 is a month
_DIGITS = re.compile(r"\d{1,30}")
_YEAR = re.compile(r"(19|20)\d\d")
_PART_OF_YEAR = re.compile(r"(?<![a-z])[qh][1-4](?!\d)|(?<!\d)[1-4][qh](?![a-z])")


class GroupOrder(NamedTuple):
    groups: list[Any]
    by: str


def in_order(groups: Sequence[Any], column: Iterable[Any]) -> GroupOrder:
    """`groups` come as they first appear in the `column`, and stay so unless their names tell."""
    named = [group for group in groups if group != BLANK_GROUP]
    blank = [group for group in groups if group == BLANK_GROUP]
    dtype = column.dtype if isinstance(column, pd.Series | pd.Categorical) else None
    if isinstance(dtype, pd.CategoricalDtype) and dtype.ordered:
        place_of = {category: place for place, category in enumerate(dtype.categories)}
        named.sort(key=lambda group: place_of.get(group, len(place_of)))
        return GroupOrder([*named, *blank], CATEGORY)

    # A name such as "unknown" follows the dates or the numbers.
    sortable = [group for group in named if _DIGITS.search(str(group))] or named
    others = [group for group in named if group not in sortable]
    by, readings = _readings([str(group).casefold() for group in sortable])
    orders = {tuple(sorted(range(len(keys)), key=keys.__getitem__)) for keys in readings}
    if len(orders) != 1:  # as with 01/02/2025 and 02/01/2025
        return GroupOrder([*named, *blank], APPEARANCE)
    return GroupOrder([*(sortable[place] for place in orders.pop()), *others, *blank], by)


def _readings(names: list[str]) -> tuple[str, list[list[Any]]]:
    """What the names are, and for each way to read all of them, the keys that sort them."""
    if all(map(_PLAIN_NUMBER.fullmatch, names)):
        return NUMBER, [list(map(float, names))]
    has_hyphens = all("-" in name for name in names)
    dates = _as_dates(names, (*_DATES, _SHORT_ISO) if has_hyphens else _DATES)
    if without_year := _as_dates(names, (*_MONTHS, *_DAYS)):
        return CALENDAR, [*without_year, *dates]
    if dates:
        return TIME, dates
    if len({_DIGITS.sub("0", name) for name in names}) > 1:
        return APPEARANCE, []

    # The names differ only in their numbers.
    digits = [_DIGITS.findall(name) for name in names]
    numbers = [list(map(int, each)) for each in digits]
    places = list(zip(*digits, strict=True))
    is_year = [all(map(_YEAR.fullmatch, place)) for place in places]
    if is_year[:1] == [True]:
        return TIME, [numbers]
    if is_year == [False, True]:  # Q4 2024, week 52/2024
        return TIME, [[each[::-1] for each in numbers]]
    if len(places) == 2 and all(map(_PART_OF_YEAR.search, names)):  # Q4 24, FY24 H2
        widths = {tuple(map(len, each)) for each in digits}
        if widths in ({(1, 2)}, {(2, 1)}):
            return TIME, [numbers if widths == {(2, 1)} else [each[::-1] for each in numbers]]
    if sum(len(set(place)) > 1 for place in places) == 1:
        return NUMBER, [numbers]
    return APPEARANCE, []


def _as_dates(names: list[str], forms: Sequence[str]) -> list[list[datetime]]:
    spaced = [re.sub(r"[\s/.,'-]+", " ", name).strip() for name in names]
    readings = []
    for form in forms:
        # A day without a year is put in a leap year.
        year, year_form = ("", "") if "%y" in form.lower() else (" 2000", " %Y")
        with suppress(ValueError):
            readings.append([datetime.strptime(name + year, form + year_form) for name in spaced])
    return readings
