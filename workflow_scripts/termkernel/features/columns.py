"""The view of one or more columns of numbers, categories, booleans and dates.

Each column has one or more *aspects*, and each aspect is a vector of unit length, so that all have
the same scale. A missing value is a point of its own, as far from any other as two categories are.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from hashlib import blake2b
from itertools import groupby
from typing import Any

import numpy as np
from scipy import sparse

from termkernel.config.method import Tabular
from termkernel.data.groups import FEWEST_BLOCKS, blocks_of_time
from termkernel.features.texts import Texts
from termkernel.weighting.relevance import has_trend

QUANTILES = 200
STEPS = 1000  # a model holds some rows' quantiles, and finer ones would give every digit back
ARC = np.pi  # from the least number to the greatest
MOST_CATEGORIES = 10_000
# A new category is odd, unless more than this share of the rows has a category to itself.
MOST_ALONE = 0.05
LONGEST_CODE = 12  # in digits
DAYS_IN_A_CYCLE = (1, 7, 365.2425)
FEWEST_TURNS = 1.5  # of a cycle. With fewer, most of it is seen once, and may be just a burst.


@dataclass(frozen=True)
class Ranks:
    """A number's quantile, as a point on an arc. Neither its unit nor an outlier matters."""

    field: str
    values: np.ndarray  # ascending
    quantiles: np.ndarray
    steps: int = STEPS  # to which a quantile is rounded
    is_closed: bool = False  # no training row lacked its value

    @classmethod
    def of(cls, field: str, values: Sequence[float | None]) -> "Ranks":
        known = np.sort([value for value in values if value is not None] or [0.0])
        knots = np.unique(np.quantile(known, np.linspace(0, 1, QUANTILES + 1), method="nearest"))
        middle_ranks = (known.searchsorted(knots) + known.searchsorted(knots, "right")) / 2
        return cls(field, _blurred(knots), middle_ranks / len(known), STEPS, None not in values)

    def features(self, values: list[Any]) -> sparse.csr_array:
        numbers = np.array(values, float)
        steps = np.round(self.steps * np.interp(numbers, self.values, self.quantiles))
        return _on_circle(ARC * steps / self.steps, np.isnan(numbers))

    def are_odd(self, values: list[Any]) -> np.ndarray:
        """Further from the range than it is wide, or less than half as far from 0 as all of it."""
        numbers = np.array(values, float)
        is_lacking = self.is_closed & np.isnan(numbers)
        if len(self.values) == 1:  # it is not kept, and has no effect
            return is_lacking
        least, most = self.values[[0, -1]].tolist()
        width = most - least
        low = max(least - width, least / 2) if least > 0 else least - width
        high = min(most + width, most / 2) if most < 0 else most + width
        return is_lacking | (numbers < low) | (numbers > high)


@dataclass(frozen=True)
class Cycle:
    """A date's place in the day, the week or the year, as a point on a circle."""

    field: str
    days: float

    def features(self, values: list[Any]) -> sparse.csr_array:
        dates = np.array(values, float)
        return _on_circle(2 * np.pi * (dates % self.days) / self.days, np.isnan(dates))


@dataclass(frozen=True)
class Categories:
    """One-hot. The last column is for all the categories that training did not see."""

    field: str
    hashes: np.ndarray  # of the categories, which may be names or addresses
    is_closed: bool = False  # new rows should hardly bring another, by Good and Turing's estimate

    @classmethod
    def of(cls, field: str, values: Sequence[str | None]) -> "Categories":
        commonest = Counter(values).most_common(MOST_CATEGORIES)
        in_company = sum(count for _, count in commonest if count > 1)
        is_closed = in_company > (1 - MOST_ALONE) * len(values)
        return cls(field, hashed_categories([category for category, _ in commonest]), is_closed)

    def features(self, values: list[Any]) -> sparse.csr_array:
        starts = np.arange(len(values) + 1, dtype=np.int32)
        shape = len(values), len(self.hashes) + 1
        return sparse.csr_array((np.ones(len(values)), self._columns(values), starts), shape)

    def are_odd(self, values: list[Any]) -> np.ndarray:
        return self.is_closed & (self._columns(values) == len(self.hashes))

    def _columns(self, values: list[Any]) -> np.ndarray:
        found = {value: self._column(value) for value in set(values)}
        return np.array([found[value] for value in values], np.int32)

    def _column(self, value: str | None) -> int:
        """A spreadsheet takes the zeros from the front of a code, in one file or the other."""
        spellings = [value]
        if value and value.isdecimal():
            digits = value.lstrip("0") or "0"
            spellings += [digits.zfill(length) for length in range(len(digits), LONGEST_CODE + 1)]
        hashes = hashed_categories(spellings).tolist()
        return next((self._column_of[x] for x in hashes if x in self._column_of), len(self.hashes))

    @cached_property
    def _column_of(self) -> dict[int, int]:
        return {each: column for column, each in enumerate(self.hashes.tolist())}


def hashed_categories(values: Sequence[str | None]) -> np.ndarray:
    """8 bytes of BLAKE2b for each. A missing value is 0."""

    def hashed(value: str | None) -> bytes:
        if value is None:
            return bytes(8)
        return blake2b(value.encode(errors="surrogatepass"), digest_size=8).digest()

    hash_of = {value: hashed(value) for value in set(values)}
    return np.frombuffer(b"".join(map(hash_of.__getitem__, values)), "<u8")


Aspect = Ranks | Cycle | Categories
ASPECTS: dict[str, type[Aspect]] = {"ranks": Ranks, "cycle": Cycle, "categories": Categories}


@dataclass(frozen=True)
class Columns:
    aspects: Sequence[Aspect]

    @property
    def widths(self) -> list[int]:
        return [aspect.features([]).shape[1] for aspect in self.aspects]

    def for_later_rows(self, texts: Texts, labels: np.ndarray) -> "Columns":
        """Without the aspects of a date that these labelled rows cannot show to last."""
        dated = {aspect.field for aspect in self.aspects if isinstance(aspect, Cycle)}
        aspects: list[Aspect] = []
        for field, group in groupby(self.aspects, lambda aspect: aspect.field):
            own = list(group)
            aspects += _lasting(own, texts.values(field), labels) if field in dated else own
        return Columns(aspects)

    def transform(self, texts: Texts) -> sparse.csr_array:
        parts = [aspect.features(texts.values(aspect.field)) for aspect in self.aspects]
        return sparse.hstack(parts, "csr")

    def stored(self) -> dict[str, Any]:
        names = {kind: name for name, kind in ASPECTS.items()}
        aspects = [{"aspect": names[type(each)], **asdict(each)} for each in self.aspects]
        return {"kind": "columns", "aspects": aspects}


@dataclass(frozen=True)
class Options(Tabular):
    def fit(self, texts: Texts) -> Columns:
        aspects: list[Aspect] = []
        for name, kind, *_ in self.fields:
            values = texts.values(name)
            if kind in ("number", "date"):
                aspects.append(Ranks.of(name, values))
            else:
                aspects.append(Categories.of(name, values))
            if kind == "date":
                aspects += [Cycle(name, days) for days in DAYS_IN_A_CYCLE]
        return Columns(aspects)


def restore(aspects: list[dict[str, Any]]) -> Columns:
    def restored(aspect: str, **stored: Any) -> Aspect:
        return ASPECTS[aspect](**stored)

    return Columns([restored(**each) for each in aspects])


def _lasting(aspects: list[Aspect], values: list[Any], labels: np.ndarray) -> list[Aspect]:
    """Of one date column. If none lasts, all that is read is whether there is a date."""
    dates = np.array(values, float)
    is_known = ~np.isnan(dates)
    blocks = blocks_of_time(dates[is_known]) if is_known.any() else np.zeros(1, int)

    def lasts(aspect: Aspect) -> bool:
        if isinstance(aspect, Cycle):
            return np.ptp(dates[is_known]) >= FEWEST_TURNS * aspect.days
        return has_trend(blocks, labels[is_known])

    lasting = list(filter(lasts, aspects)) if blocks.max() + 1 >= FEWEST_BLOCKS else []
    return lasting or [Ranks.of(aspects[0].field, [None])]


def _blurred(knots: np.ndarray) -> np.ndarray:
    """With only the digits that set each apart from its neighbours: it may be a card's number."""
    if len(knots) == 1:
        return np.zeros(1)
    gaps = np.diff(knots / 2)  # halves, or the widest would overflow
    nearest = np.minimum(np.r_[np.inf, gaps], np.r_[gaps, np.inf]).clip(np.finfo(float).tiny)
    units = 10 ** (np.floor(np.log10(nearest)) - 1)
    return np.round(knots / units) * units


def _on_circle(angles: np.ndarray, is_missing: np.ndarray) -> sparse.csr_array:
    points = np.column_stack([np.cos(angles), np.sin(angles), is_missing])
    points[is_missing, :2] = 0
    return sparse.csr_array(points)
