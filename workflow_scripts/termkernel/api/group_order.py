"""The order of the groups of `estimate`, which decides the sign of their differences."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

BLANK_GROUP = "(blank)"
# Those that sorting by their numbers would get wrong. The first that fits every group is taken.
DATE_FORMATS = ("%b", "%B", "%b %Y", "%B %Y", "%b %y", "%m %Y", "%d %m %Y", "%m %d %Y", "%d %b %Y")


def in_order(groups: Sequence[Any], column: Iterable[Any]) -> list[Any]:
    """An ordered category goes by its order, dates by time, and week 9 before week 10.

    Other names keep the order in which they first occur.
    """
    named = [group for group in groups if group != BLANK_GROUP]
    blank = [group for group in groups if group == BLANK_GROUP]
    dtype = column.dtype if isinstance(column, pd.Series | pd.Categorical) else None
    if isinstance(dtype, pd.CategoricalDtype) and dtype.ordered:
        place_of = {category: place for place, category in enumerate(dtype.categories)}
        return [*sorted(named, key=lambda group: place_of.get(group, len(place_of))), *blank]
    for form in DATE_FORMATS:
        with suppress(ValueError):
            return [*sorted(named, key=_as_date(form)), *blank]

    numbered = [group for group in named if re.search(r"\d", str(group))]
    others = [group for group in named if group not in numbered]
    are_numbers = all(isinstance(group, int | float | np.number) for group in numbered)
    return [*sorted(numbered, key=None if are_numbers else _by_numbers), *others, *blank]


def _as_date(form: str) -> Callable[[Any], datetime]:
    return lambda group: datetime.strptime(re.sub(r"[\s/.,-]+", " ", str(group)).strip(), form)


def _by_numbers(group: Any) -> list[Any]:
    pieces = re.split(r"(\d{1,30})", str(group))
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)]
