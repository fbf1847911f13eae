"""A new model beside an old one, on the same rows: what differs by more than chance."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from termkernel.claims.intervals import LEVEL, as_figure, paired_lead

# The chance that any difference but the one in accuracy is found falsely, for all of them together.
FURTHER_LEVEL = 0.01


class Answers(NamedTuple):
    """What one model does with each row."""

    predicted: np.ndarray  # rows × classes: its best guess
    is_answered: np.ndarray  # otherwise the row is left for a person

    def are_right(self, truth: np.ndarray) -> np.ndarray:
        return (self.predicted == truth).all(axis=1)


class _Pair(NamedTuple):
    """The rows that something is true of, under either model."""

    new: np.ndarray
    old: np.ndarray
    groups: np.ndarray

    def among(self, rows: np.ndarray) -> "_Pair":
        return _Pair(*(each[rows] for each in self))

    def compared(self, level: float) -> dict[str, Any]:
        lead = as_figure(paired_lead(self.new, self.old, self.groups, level))
        shares = {"old": float(self.old.mean()), "new": float(self.new.mean())}
        return {"rows": len(self.new), **shares, "difference": lead.pop("value"), **lead}


def compare(
    new: Answers,
    old: Answers,
    truth: np.ndarray,
    classes: Sequence[str],
    single_label: bool,
    groups: np.ndarray,
) -> dict[str, Any]:
    """The key `against` of `evaluate --json`, which the docstring of `evaluate` describes."""
    new_right, old_right = new.are_right(truth), old.are_right(truth)
    workload = {}
    if not (new.is_answered & old.is_answered).all():
        workload = {
            "answered": _Pair(new.is_answered, old.is_answered, groups),
            "wrong": _Pair(new.is_answered & ~new_right, old.is_answered & ~old_right, groups),
        }
    by_class = {
        name: dict(_rates(_Pair(now, before, groups), has_it, single_label))
        for name, has_it, now, before in zip(
            classes, truth.T, new.predicted.T, old.predicted.T, strict=True
        )
    }
    # Bonferroni's correction, since Holm's has no intervals.
    level = FURTHER_LEVEL / max(len(workload) + sum(map(len, by_class.values())), 1)

    def compared(pairs: dict[str, _Pair], *keys: str) -> dict[str, Any]:
        return {key: pairs[key].compared(level) if key in pairs else None for key in keys}

    described = [
        {"class": name, **compared(rates, "recall", "false_alarms")}
        for name, rates in by_class.items()
        if rates
    ]
    described.sort(key=lambda each: each["recall"]["difference"] if each["recall"] else np.inf)
    accuracy = _Pair(new_right, old_right, groups).compared(LEVEL)
    return {
        **accuracy,
        "verdict": {1: "better", -1: "worse", 0: "undecided"}[direction(accuracy)],
        "changed": int(have_changed(new, old).sum()),
        "now_right": int((new_right & ~old_right).sum()),
        "now_wrong": int((old_right & ~new_right).sum()),
        **compared(workload, "answered", "wrong"),
        "classes": described,
    }


def have_changed(new: Answers, old: Answers) -> np.ndarray:
    return (new.predicted != old.predicted).any(axis=1) | (new.is_answered != old.is_answered)


def direction(compared: dict[str, Any] | None) -> int:
    """1 or -1 if the whole interval of the difference is above or below zero, else 0."""
    return (compared["low"] > 0) - (compared["high"] < 0) if compared else 0


def _rates(given: _Pair, has_class: np.ndarray, single_label: bool) -> Iterator[tuple[str, _Pair]]:
    """With one label to a row, a false alarm is another class's miss, and is counted there."""
    if has_class.any():
        yield "recall", given.among(has_class)
    if not single_label and not has_class.all():
        yield "false_alarms", given.among(~has_class)
