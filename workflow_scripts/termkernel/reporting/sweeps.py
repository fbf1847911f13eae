"""A sweep in a report: its best point, a sentence, and the data for score against parameter."""

from collections.abc import Callable
from itertools import pairwise, product
from math import isfinite, log
from typing import Any, NamedTuple

import pandas as pd

from termkernel.claims.intervals import Estimate
from termkernel.reporting.palette import looks
from termkernel.reporting.wording import (
    for_script,
    listed,
    measure_for_script,
    measure_name,
    plural,
    score,
    spoken,
)

RATIO_FOR_LOG_AXIS = 4
MOST_TIES_NAMED = 3
# From a size and a method to its score, and its gain over the baseline.
Estimates = Callable[[str, str], tuple[Estimate, Estimate]]


class Swept(NamedTuple):
    """A `table` below is of scores, as sizes × methods."""

    name: str
    keys: list[dict[str, Any]]  # each with its `name` and its `values` as text, and `variants`
    methods: list[str]  # the points, with the last key changing fastest

    def best(self, table: pd.DataFrame) -> str:
        """By the mean over the sizes that all the points have, and so by the test labels."""
        return str(table[self.methods].dropna().mean().idxmax())

    def tied(self, table: pd.DataFrame) -> list[str]:
        """The other points whose mean is the best one's, as far as it is printed."""
        means = table[self.methods].dropna().mean().map(score)
        best = self.best(table)
        return [point for point in self.methods if point != best and means[point] == means[best]]

    @property
    def settings(self) -> dict[str, str]:
        """Per point, such as "C = 10 and keep = 0.5"."""
        by_key = ([f"{key['name']} = {value}" for value in key["values"]] for key in self.keys)
        return dict(zip(self.methods, map(listed, product(*by_key)), strict=True))

    def sentence(self, table: pd.DataFrame, measure: str) -> str:
        table = table[self.methods].dropna()
        means = table.mean()
        over = f"{measure}, as a mean over the sizes," if len(table) > 1 else measure
        best, tied = self.settings[self.best(table)], self.tied(table)
        points = f"{len(means)} {plural('point', len(means))}"
        if tied and len(tied) == len(means) - 1:
            return (
                f"All {points} tie: to three decimals, {over} is {score(means.max())} at each. "
                f"The point with {best} stands for them."
            )
        spread = (
            f"Over its {points}, {over} goes from {score(means.min())} to {score(means.max())}."
        )
        caution = "It was picked on the test set, so its score is optimistic."
        if not tied:
            return f"{spread} The best has {best}. {caution}"
        named = [self.settings[point] for point in tied[:MOST_TIES_NAMED]]
        if unnamed := len(tied) - len(named):
            named.append(f"and {unnamed} more")
        return (
            f"{spread} To three decimals, {len(tied) + 1} points tie for the best: "
            f"{'; '.join([best, *named])}. The first stands for them. {caution}"
        )

    def chart(
        self, table: pd.DataFrame, measure: str, baseline: str, estimates: Estimates
    ) -> dict[str, Any]:
        sizes = table.dropna(subset=[baseline, *self.methods]).index

        def figures(method: str) -> dict[str, Any]:
            scores, gains = zip(*(estimates(size, method) for size in sizes), strict=True)
            return {"scores": list(map(for_script, scores)), "gains": list(map(for_script, gains))}

        places = product(*(range(len(key["values"])) for key in self.keys))
        settings = self.settings
        points = [
            {"label": settings[method], "places": place, **figures(method)}
            for method, place in zip(self.methods, places, strict=True)
        ]
        most_values = max((key["values"] for key in self.keys), key=len)
        return {
            "name": self.name,
            "measure": measure_for_script(measure),
            "sentence": self.sentence(table, measure_name(measure)),
            "keys": [key | {"at": on_axis(key)} for key in self.keys],
            "looks": [look._asdict() for look in looks(most_values).values()],
            "sizes": list(map(spoken, sizes)),
            "points": points,
            "best": self.methods.index(self.best(table)),
            "baseline": {"label": baseline, **figures(baseline)},
        }


def best_points(sweeps: list[Swept], table: pd.DataFrame) -> list[str]:
    """A sentence, if there are sweeps."""

    def best_of(sweep: Swept) -> str:
        others = len(sweep.tied(table))
        tie = f", tied with {others} other {plural('point', others)}" if others else ""
        return f"{sweep.name} with {sweep.settings[sweep.best(table)]}{tie}"

    each = "; ".join(map(best_of, sweeps))
    return [f"The best of each sweep, picked on the test set: {each}."] if sweeps else []


def counts_terms(key: dict[str, Any]) -> bool:
    return key["name"].rpartition(".")[2] == "keep"


def on_axis(key: dict[str, Any]) -> list[float] | None:
    """Where its values stand. None unless they are several different numbers."""
    values = key["values"]
    if counts_terms(key):
        kinds = {"." in value for value in values if value != "all"}
        if len(kinds) > 1:  # shares and numbers of terms have no common scale
            return None
        if kinds == {True}:
            values = [value.replace("all", "1.0") for value in values]
        elif "all" in values:
            return _with_all_at_the_end(values)
    return _places(values)


def _with_all_at_the_end(values: list[str]) -> list[float]:
    """The vocabulary's size differs by sample, so it stands a usual step beyond the numbers."""
    places = _places([value for value in values if value != "all"]) or [0.0] * (len(values) - 1)
    last, first = max(places, default=0), min(places, default=0)
    step = (last - first) / (len(places) - 1) if last > first else 1
    places.insert(values.index("all"), last + step)
    return places


def _places(values: list[str]) -> list[float] | None:
    try:
        numbers = list(map(float, values))
    except ValueError:
        return None
    are_different = len(numbers) > 1 and all(a < b for a, b in pairwise(sorted(numbers)))
    if not (are_different and all(map(isfinite, numbers))):
        return None
    is_wide = 0 < RATIO_FOR_LOG_AXIS * min(numbers) <= max(numbers)
    return list(map(log, numbers)) if is_wide else numbers
