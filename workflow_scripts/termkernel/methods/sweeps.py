"""A definition's `sweep`: a grid of methods, its points, each named as in EW+C=10+keep=0.5."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any, Self

import numpy as np

from termkernel.config.load import merge, validate
from termkernel.errors import TermKernelError, suggest
from termkernel.io.digest import digest
from termkernel.learners.registry import find_learner
from termkernel.methods.declared import declared
from termkernel.methods.keys import Definition
from termkernel.plugins import name_of

MOST_POINTS = 100
LONGEST_VALUE = 40  # in a name, which becomes a folder's
LONGEST_NAME = 200
Point = dict[str, Any]  # the values that it sets, by dotted key


@dataclass(frozen=True)
class Sweep:
    name: str
    values: dict[str, list[Any]]  # by dotted key
    suffix: str = ""  # of each point's name

    @classmethod
    def of(cls, name: str, given: Mapping[str, Any]) -> Self:
        values = dict(_dotted(given))
        if (size := prod(map(len, values.values()))) > MOST_POINTS:
            factors = " × ".join(str(len(each)) for each in values.values())
            raise TermKernelError(
                f"sweep: {factors} values are {size:,} methods, and the limit is {MOST_POINTS}. "
                "Sweep fewer values, or fewer keys at a time."
            )
        for key, each in values.items():
            # Some file systems do not tell letter case apart.
            words = [_in_name(value).casefold() for value in each]
            if twice := [word for word in words if words.count(word) > 1]:
                raise TermKernelError(f"sweep.{key}: {twice[0]} is there twice.")
        return cls(name, values)

    @property
    def points(self) -> dict[str, Point]:
        """By name. That depends on neither the other points nor the order of the keys."""
        combinations = product(*self.values.values())
        points = [dict(zip(self.values, each, strict=True)) for each in combinations]
        return {self._name(point): _unpacked(point) for point in points}

    def described(self) -> dict[str, Any]:
        """For reports: its keys with their values as text, and its points in the grid's order."""
        keys = [
            {
                "name": _short(key),
                "values": list(map(_spoken, values)),
                "variants": all(map(_is_variant, values)),
            }
            for key, values in self.values.items()
        ]
        return {"name": self.name + self.suffix, "keys": keys, "methods": list(self.points)}

    def _name(self, point: Point) -> str:
        settings = sorted(f"{_in_name(_short(key))}={_in_name(x)}" for key, x in point.items())
        name = "+".join([self.name, *settings]) + self.suffix
        if len(name) > LONGEST_NAME:
            raise TermKernelError(f"sweep: the name {name} is too long. Sweep fewer keys.")
        return name


def swept_definition(point_name: str) -> str:
    """The name of the definition whose sweep would have this point."""
    before, equals, _ = point_name.partition("=")
    return before.rpartition("+")[0] if equals else point_name


def changes_at(point: Point, definition: Mapping[str, Any]) -> dict[str, Any]:
    """The keys to put on top of the `definition`, which has its base's keys too."""
    changes: dict[str, Any] = {}
    for key in sorted(point, key=lambda key: key.count(".")):  # a section before a key within it
        changes = merge(changes, _change(key, point[key], merge(definition, changes)))
    return changes


def _change(key: str, value: Any, definition: Mapping[str, Any]) -> dict[str, Any]:
    top = key.partition(".")[0]
    names_a_view = top == "views" and key != top
    if top in Definition.model_fields and not names_a_view:
        return _nested(key, value)

    views = [x if isinstance(x, dict) else {"view": x} for x in definition.get("views", [])]
    names = [name_of(x.get("name") or x["view"]) for x in views]
    inside = key.removeprefix("views.")
    if name := next((name for name in names if inside.startswith(f"{name}.")), None):
        change = _nested(inside.removeprefix(f"{name}."), value)
        pairs = zip(views, names, strict=True)
        return {"views": [merge(view, change) if own == name else view for view, own in pairs]}

    params = _known_params(definition)
    if key in params:
        return {"params": {key: value}}
    others = [*(f"{name}.KEY" for name in names), *params, *Definition.model_fields]
    raise TermKernelError(
        f"sweep.{key}: no such key. {suggest(key, others)} An argument of your own function is "
        "params.NAME, and VIEW.KEY is for a view that `views` lists."
    )


def _known_params(definition: Mapping[str, Any]) -> list[str]:
    checked = validate(Definition, definition)
    return [*(checked.params or {}), *declared(find_learner(checked.learner).parameters, "params")]


def _is_variant(value: Any) -> bool:
    """A value that sets several keys together, as {name: bayes, set: {learner: cnb, alpha: 2}}."""
    has_keys = isinstance(value, Mapping) and value.keys() == {"name", "set"}
    return has_keys and isinstance(value["set"], Mapping)


def _unpacked(point: Point) -> Point:
    """With each variant's keys in its place. A key that is swept by itself overrules those."""
    unpacked: Point = {}
    for key in sorted(point, key=lambda key: (not _is_variant(point[key]), key)):
        value = point[key]
        unpacked = merge(unpacked, value["set"] if _is_variant(value) else {key: value})
    return {str(key): value for key, value in unpacked.items()}


def _dotted(given: Mapping[Any, Any], above: str = "") -> Iterator[tuple[str, list[Any]]]:
    for name, values in given.items():
        key = f"{above}{name}"
        if key == "sweep":
            raise TermKernelError("sweep.sweep: a sweep cannot hold another.")
        if isinstance(values, Mapping) and values:
            yield from _dotted(values, f"{key}.")
        elif isinstance(values, list | tuple | range | np.ndarray) and len(values):
            yield key, [x.item() if isinstance(x, np.generic) else x for x in values]
        else:
            raise TermKernelError(f"sweep.{key}: {values!r} is no list of values, such as [1, 10].")


def _nested(key: str, value: Any) -> dict[str, Any]:
    top, _, rest = key.partition(".")
    return {top: _nested(rest, value) if rest else value}


def _short(key: str) -> str:
    return key.removeprefix("views.").removeprefix("params.")


def _spoken(value: Any) -> str:
    if _is_variant(value):
        return _spoken(value["name"])
    if isinstance(value, Mapping):
        return ", ".join(f"{key} {_spoken(each)}" for key, each in value.items()) or "none"
    if isinstance(value, list | tuple):
        return ", ".join(map(_spoken, value)) or "none"
    # `--config` makes True of true.
    word = name_of(value)
    return word.lower() if word in ("True", "False", "None") else word


def _in_name(value: Any) -> str:
    spoken = _spoken(value)
    safe = re.sub(r"[^A-Za-z0-9_.-]+", "-", spoken)
    if spoken.isascii() and len(safe) <= LONGEST_VALUE:
        return safe
    return f"{safe[:LONGEST_VALUE]}-{digest(spoken)[:4]}"
