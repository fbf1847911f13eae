"""Selective classification: the probability from which predictions keep a promised accuracy."""

import math
from typing import Any, NamedTuple, Self

import numpy as np

from termkernel.confidence.proportions import lower_bound
from termkernel.errors import TermKernelError

RISK = 0.1  # that the promise is broken
# Two alike texts can make each other wrong, so a row is less than an independent trial.
TRIALS_PER_ROW = 0.75
# To find where to start, the probabilities are read as this much lower and the risk as smaller.
# That favours a start with many rows, where one unlucky mistake does not end the tests.
WARINESS = 0.98
WARY_RISK = RISK / 10
LEAST_WORTH_PROMISING = 0.5


class AbstentionRule(NamedTuple):
    accuracy: float  # that was promised
    threshold: float | None  # the least probability that is answered; None if none will do
    attainable: float  # the highest accuracy that these labels could promise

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
    """Lower the threshold for as long as the bound on the out-of-fold accuracy above it holds.

    This is fixed-sequence testing: tests in a fixed order that stop at the first failure need no
    correction for their number. The first few rows prove little, so the tests start where a wary
    reading of the probabilities expects the best bound.
    """
    if not len(confidence):
        return AbstentionRule(accuracy, None, 0.0)
    surest_first = np.argsort(-confidence, kind="stable")
    confidence = confidence[surest_first]
    is_right = is_right[surest_first]
    # For each possible threshold, the last row that it answers. None can part equal rows.
    last_rows = np.flatnonzero(np.diff(confidence, append=-1))
    answered = last_rows + 1
    trials = TRIALS_PER_ROW * effective_fraction * answered
    expected_accuracy = np.cumsum(confidence)[last_rows] / answered
    found_accuracy = np.cumsum(is_right)[last_rows] / answered

    start = lower_bound(WARINESS * expected_accuracy * trials, trials, WARY_RISK).argmax()
    bounds = lower_bound(found_accuracy * trials, trials, RISK)
    passed = last_rows[start:][np.logical_and.accumulate(bounds[start:] >= accuracy)]
    threshold = float(confidence[passed[-1]]) if len(passed) else None
    return AbstentionRule(float(accuracy), threshold, float(bounds[start]))


def why_nothing_is_answered(rule: AbstentionRule) -> str:
    attainable = math.floor(100 * rule.attainable) / 100
    if attainable >= LEAST_WORTH_PROMISING:
        advice = (
            f"They can promise {percent(attainable)}: fit again with accuracy {attainable}, or "
            "label more."
        )
    else:
        advice = f"They cannot even promise {percent(LEAST_WORTH_PROMISING)}: label more."
    return (
        f"These labels cannot support a promise of {percent(rule.accuracy)} accuracy, so the "
        f"model leaves every row blank. {advice}"
    )


def percent(fraction: float) -> str:
    return f"{100 * fraction:.6g}%"
