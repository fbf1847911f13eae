"""Selective classification: the probability from which predictions keep a promised accuracy."""

import math
from bisect import bisect_right
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np
import scipy

from termkernel.errors import TermKernelError

RISK = 0.1  # that the promise is broken
LEAST_WORTH_PROMISING = 0.5


class AbstentionRule(NamedTuple):
    accuracy: float  # that was promised
    threshold: float | None  # the least probability that is answered; None if none will do
    attainable: float  # the highest whole percentage that these labels could promise

    def stored(self) -> dict[str, Any]:
        return {"accuracy": self.accuracy, "cut": self.threshold, "attainable": self.attainable}

    @classmethod
    def restore(cls, accuracy: float, cut: float | None, attainable: float) -> Self:
        return cls(accuracy, cut, attainable)


def check_accuracy(accuracy: object) -> None:
    if accuracy is None:
        return
    if not (isinstance(accuracy, float | np.floating) and 0 < accuracy < 1):
        raise TermKernelError(f"accuracy: {accuracy} is not a share between 0 and 1, such as 0.95.")


def fit_abstention_rule(
    accuracy: float, confidence: np.ndarray, is_right: np.ndarray, effective_fraction: float = 1
) -> AbstentionRule:
    """Take the lowest threshold at which the out-of-fold errors are too few to be luck.

    Every threshold gets a binomial test, so that no single mistake decides. The tests are
    corrected for their number by the exact distribution of their smallest p-value.
    """
    if not len(confidence):
        return AbstentionRule(accuracy, None, 0.0)
    surest_first = np.argsort(-confidence, kind="stable")
    confidence = confidence[surest_first]
    # For each possible threshold, the last row that it answers. None can part equal rows.
    last_rows = np.flatnonzero(np.diff(confidence, append=-1))
    trials = np.floor(effective_fraction * (last_rows + 1)).astype(int)
    errors = np.ceil(effective_fraction * np.cumsum(~is_right[surest_first])[last_rows])

    passed = last_rows[_passes(accuracy, trials, errors)]
    threshold = float(confidence[passed[-1]]) if len(passed) else None
    whole_percentages = (np.arange(99, 0, -1) / 100).tolist()
    attainable = next((x for x in whole_percentages if _passes(x, trials, errors).any()), 0.0)
    return AbstentionRule(float(accuracy), threshold, attainable)


def _passes(accuracy: float, trials: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """Mark the thresholds whose accuracy is shown to be higher, with RISK for all together."""
    p_values = scipy.stats.binom.cdf(errors, trials, 1 - accuracy)
    levels = np.unique(p_values[p_values <= RISK])
    allowed = bisect_right(
        levels, RISK, key=lambda level: chance_of_a_pass(level, accuracy, trials)
    )
    return np.isin(p_values, levels[:allowed])


def chance_of_a_pass(level: float, accuracy: float, trials: np.ndarray) -> float:
    """That any test passes at this `level`, if each row is right with just that `accuracy`.

    It is the worst case, in which no threshold is good and every one is as near as can be. The
    tests are nested: each has the rows of the one before, whose numbers are the `trials`.
    """
    binomial = scipy.stats.binom
    with_rounding = level * (1 + 1e-9)
    most_errors = binomial.ppf(with_rounding, trials, 1 - accuracy).astype(int) - 1
    # A test that allows no more errors than an earlier one cannot be the first to pass.
    allows_more = np.diff(most_errors, prepend=-1) > 0
    added_rows = np.diff(trials[allows_more], prepend=0)
    added_errors = {
        rows: binomial.pmf(np.arange(rows + 1), rows, 1 - accuracy) for rows in set(added_rows)
    }
    failing = np.ones(1)  # by the number of errors so far: the chance of that, with no pass yet
    for rows, most in zip(added_rows, most_errors[allows_more], strict=True):
        failing = np.convolve(failing, added_errors[rows])
        failing[: most + 1] = 0
    return float(1 - failing.sum())


def promise_verdict(accuracy: Mapping[str, Any] | None, promised: float | None) -> str | None:
    """Only the whole interval of the answers' accuracy can keep or break a promise."""
    if not (accuracy and promised) or accuracy["value"] is None:
        return None
    if accuracy["low"] >= promised:
        return "kept"
    return "undecided" if accuracy["high"] >= promised else "broken"


def why_no_promise(rule: AbstentionRule) -> str:
    attainable = math.floor(round(100 * rule.attainable, 6)) / 100
    if attainable >= LEAST_WORTH_PROMISING:
        advice = (
            f"They can promise {percent(attainable)}: fit again with accuracy {attainable}, or "
            "label more."
        )
    else:
        advice = f"They cannot even promise {percent(LEAST_WORTH_PROMISING)}: label more."
    return f"These labels cannot support a promise of {percent(rule.accuracy)} accuracy. {advice}"


def fewest_labels_to_promise(accuracy: float) -> int:
    """That many, all predicted rightly, are the least that the test can pass with."""
    return math.ceil(math.log(RISK) / math.log(accuracy))


def percent(fraction: float) -> str:
    return f"{100 * fraction:.6g}%"
