"""Pairs of models whose true difference is known. Run this file for the figures in the docs."""

from typing import NamedTuple

import numpy as np

from termkernel.claims.comparison import Answers, compare, direction

ROWS = (10, 30, 100, 1000)


class Case(NamedTuple):
    accuracy: float  # of the old model, for each class
    classes: int
    alike: float = 0.0  # the share of the rows on which the two have the same luck
    opposed: bool = False  # where one is right, the other is wrong
    single_label: bool = True
    answered: float = 1.0
    copies: float = 0.0  # the share of the rows that are copies of three texts


CASES = {
    "strong": Case(0.9, 10, alike=0.7),
    "weak": Case(0.4, 10),
    "opposed": Case(0.5, 2, opposed=True),
    "promises": Case(0.7, 4, answered=0.6),
    "several labels": Case(0.8, 4, single_label=False),
    "copies": Case(0.7, 4, alike=0.5, copies=0.1),
}


def draw(rng, case, rows, gain=0.0):
    """The new model is right more often by `gain`, in each class."""
    groups = np.where(rng.random(rows) < case.copies, rng.integers(3, size=rows), np.arange(rows))
    luck = rng.random((2, rows, 1 if case.single_label else case.classes))
    is_alike = rng.random(rows) < case.alike
    luck[1, is_alike] = luck[0, is_alike]
    if case.opposed:
        luck[1] = 1 - luck[0]
    is_right = luck < np.array([case.accuracy + gain, case.accuracy])[:, None, None]
    if case.single_label:
        sizes = 1 / np.arange(1, case.classes + 1)
        truth = np.eye(case.classes, dtype=bool)[
            rng.choice(case.classes, rows, p=sizes / sum(sizes))
        ]
        mistaken = np.roll(truth, 1, axis=1)
    else:
        truth = rng.random((rows, case.classes)) < 0.3
        mistaken = ~truth
    models = [
        Answers(
            np.where(right, truth, mistaken)[groups], (rng.random(rows) < case.answered)[groups]
        )
        for right in is_right
    ]
    names = list(map(str, range(case.classes)))
    return compare(*models, truth[groups], names, case.single_label, groups)


def further_rates(found):
    by_class = [each[key] for each in found["classes"] for key in ("recall", "false_alarms")]
    return list(filter(None, [found["answered"], found["wrong"], *by_class]))


def false_differences(case, rows, draws):
    """How often equal models are said to differ: in accuracy, and in anything."""
    rng = np.random.default_rng(0)
    found = [draw(rng, case, rows) for _ in range(draws)]
    said = [
        [x["verdict"] != "undecided", any(map(direction, [x, *further_rates(x)]))] for x in found
    ]
    return np.mean(said, axis=0)


def with_a_gain(case, rows, gain, draws):
    """How often it is found, lies in its interval, and lies in those of all the classes."""
    rng = np.random.default_rng(1)

    def judged(found):
        covers = [x["low"] <= gain <= x["high"] for x in (found, *further_rates(found))]
        return found["verdict"] == "better", covers[0], all(covers[1:])

    return np.mean([judged(draw(rng, case, rows, gain)) for _ in range(draws)], axis=0)


if __name__ == "__main__":
    print("Case | Rows | False difference in accuracy | In anything", end=" | ")
    print("A gain of 0.05 found | Its interval held | All other intervals held")
    for name, case in CASES.items():
        for rows in ROWS:
            rates = [*false_differences(case, rows, 4000)]
            if name in ("strong", "weak"):
                rates += [*with_a_gain(case, rows, 0.05, 4000)]
            print(name, rows, *(f"{rate:.1%}" for rate in rates), sep=" | ")
