"""Sweeps as a paper shows them: readable names, and lines of points along one key."""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any, NamedTuple

from termkernel.reporting.sweeps import Swept, counts_terms, on_axis

Key = dict[str, Any]  # as in `Swept.keys`
# Their values say what they are.
SELF_EXPLAINING = ("base", "learner", "weighting")


class Panel(NamedTuple):
    title: str
    key: Key  # on the axis
    lines: dict[str, dict[str, str]]  # by their labels: the method at each of the key's values


def point_titles(sweep: Swept) -> dict[str, str]:
    """Such as "SVM (rf, 500 terms)" for SVM+select.keep=500+weighting=rf."""
    points = zip(sweep.methods, product(*map(_settings, sweep.keys)), strict=True)
    return {method: f"{sweep.name} ({', '.join(settings)})" for method, settings in points}


def axis_title(key: Key) -> str:
    if not counts_terms(key):
        return key["name"]
    return "Terms kept" if any("." in value for value in key["values"]) else "Number of terms"


def panels(sweeps: Iterable[Swept]) -> list[Panel]:
    """The last key off the axis makes the lines, and the others make panels.

    A sweep of a single key is one line, in a panel that it shares with others of that key.
    """
    found: dict[tuple[str, str], Panel] = {}
    for sweep in sweeps:
        axis = _axis(sweep.keys)
        for title, label, value, method in _placed(sweep, axis):
            empty = Panel(title, axis | {"values": []}, {})
            panel = found.setdefault((title, axis["name"]), empty)
            panel.lines.setdefault(label, {})[value] = method
            if value not in panel.key["values"]:
                panel.key["values"].append(value)
    return [panel._replace(key=_ascending(panel.key)) for panel in found.values()]


def _placed(sweep: Swept, axis: Key) -> Iterator[tuple[str, str, str, str]]:
    """Each point's panel, line, value on the axis and name."""
    columns = (key["values"] if key is axis else _settings(key) for key in sweep.keys)
    for method, point in zip(sweep.methods, product(*columns), strict=True):
        others = list(point)
        value = others.pop(sweep.keys.index(axis))
        *title, label = sweep.name, *others
        yield ", ".join(title), label, value, method


def _axis(keys: list[Key]) -> Key:
    """The number of terms, or else the first key with numbers, or else the first key."""
    return max(keys, key=lambda key: (bool(on_axis(key)), counts_terms(key)))


def _ascending(key: Key) -> Key:
    if (places := on_axis(key)) is None:
        return key
    return key | {"values": [value for _, value in sorted(zip(places, key["values"], strict=True))]}


def _settings(key: Key) -> list[str]:
    if counts_terms(key):
        shares = {value: f"{100 * float(value):g}% of" for value in key["values"] if "." in value}
        return [f"{shares.get(value, value)} terms" for value in key["values"]]
    if key["name"] in SELF_EXPLAINING or key.get("variants"):
        return key["values"]
    return [f"{key['name']} = {value}" for value in key["values"]]
