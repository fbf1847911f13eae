"""The cut above which predictions keep a promised accuracy."""

import math
from typing import NamedTuple

import numpy as np

from termkernel.confidence.proportions import lower_bound
from termkernel.errors import TermKernelError

RISK = 0.1
WORTH_OF_SURE = 0.75  # of an independent trial: two alike texts can make each other wrong
LEAST_WORTH_PROMISING = 0.5


class Promise(NamedTuple):
    accuracy: float
    cut: float | None  # the least probability that is answered; None if no cut keeps the promise
    attainable: float  # the highest accuracy that these labels could promise


def check_accuracy(accuracy: object) -> None:
    if accuracy is not None and not (
        isinstance(accuracy, float | np.floating) and 0 < accuracy < 1
    ):
        raise TermKernelError(f"accuracy: {accuracy} is not a share between 0 and 1, such as 0.95.")


def promise(accuracy: float, chances: np.ndarray, right: np.ndarray, worth: float = 1) -> Promise:
    """Lower the cut for as long as the bound on the held-out accuracy above it holds.

    Tests in a fixed order that stop at the first failure need no correction for their number. The
    first few rows prove little, so they start where a wary reading of the probabilities expects
    the best bound.
    """
    if not len(chances):
        return Promise(accuracy, None, 0.0)
    order = np.argsort(-chances, kind="stable")
    ends = np.flatnonzero(np.diff(chances[order], append=-1))  # a cut cannot part equals
    trials = WORTH_OF_SURE * worth * (ends + 1)
    expected, found = (np.cumsum(hits[order])[ends] / (ends + 1) for hits in (chances, right))
    start = lower_bound(0.98 * expected * trials, trials, RISK / 10).argmax()
    bounds = lower_bound(found * trials, trials, RISK)
    passed = ends[start:][np.logical_and.accumulate(bounds[start:] >= accuracy)]
    cut = float(chances[order[passed[-1]]]) if len(passed) else None
    return Promise(float(accuracy), cut, float(bounds[start]))


def unkept(promise: Promise) -> str:
    attainable = math.floor(100 * promise.attainable) / 100
    advice = (
        f"They can promise {percent(attainable)}: fit again with accuracy {attainable}, or label "
        "more."
        if attainable >= LEAST_WORTH_PROMISING
        else f"They cannot even promise {percent(LEAST_WORTH_PROMISING)}: label more."
    )
    return (
        f"These labels cannot support a promise of {percent(promise.accuracy)} accuracy, so the "
        f"model leaves every row blank. {advice}"
    )


def percent(share: float) -> str:
    return f"{100 * share:.6g}%"
