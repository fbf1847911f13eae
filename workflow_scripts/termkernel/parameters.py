"""Declaring what a definition may set in a learner or a view: as the fields of a dataclass.

A field's annotation and range are all that checks the user's value.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple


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
    """A field that a definition sets under `params`."""
    return field(default=default, metadata={"in": "params", "range": allowed, "meaning": meaning})


def key(default: Any, allowed: Range | None = None) -> Any:
    """A field that is a key of the definition, or of the view, itself. A number needs a range."""
    return field(default=default, metadata={"in": "keys", "range": allowed})


# The parameters that the rest of termkernel acts on. A learner inherits those that it has.


@dataclass(frozen=True)
class NoParameters:
    pass


@dataclass(frozen=True)
class Cost:
    """Its C comes from the settings' `svm` unless it is given, and can be tuned."""

    C: float = key(None, POSITIVE)


@dataclass(frozen=True)
class SemiSupervised:
    """It is given unlabelled rows after the labelled ones."""

    unlabelled: Literal["pool", "test"] = key("pool")
    max_unlabelled: int = key(3500, POSITIVE)


@dataclass(frozen=True)
class ClassNames:
    """It is given the user's list of classes as texts, and with `class_names` any class's name."""

    class_names: bool = key(False)


@dataclass(frozen=True)
class Steps:
    without: tuple[str, ...] = ()  # those of its learner's `steps` that are turned off


@dataclass(frozen=True)
class OwnEstimator:
    estimator: str | Callable[..., Any]  # the user's function that builds it
    params: dict[str, Any]
