"""Declaring a learner's own parameters, each with its default, its range and its meaning."""

from collections.abc import Callable
from dataclasses import field
from typing import Any, NamedTuple


class Range(NamedTuple):
    """What a parameter, or each number in a list, must be."""

    description: str
    holds: Callable[[float], bool]


POSITIVE = Range("above 0", lambda value: value > 0)
NOT_NEGATIVE = Range("at least 0", lambda value: value >= 0)
FRACTION = Range("from 0 to 1", lambda value: 0 <= value <= 1)
PROPER_FRACTION = Range("above 0 and below 1", lambda value: 0 < value < 1)
AT_LEAST_TWO = Range("at least 2", lambda value: value >= 2)


def parameter(default: Any, allowed: Range, meaning: str) -> Any:
    """A field of the dataclass that a `Learner` has as its `params`."""
    return field(default=default, metadata={"range": allowed, "meaning": meaning})
