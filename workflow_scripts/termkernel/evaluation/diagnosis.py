"""Where a model goes wrong: precision against recall, and its worst mistakes."""

import numpy as np

RECALLS = np.linspace(0, 1, 41)


def precision_at_recalls(values: np.ndarray, positive: np.ndarray) -> np.ndarray:
    """The best precision of any threshold that reaches each of `RECALLS`."""
    ranked = np.sort(values)
    thresholds = np.sort(values[positive])
    found = len(thresholds) - np.searchsorted(thresholds, thresholds)
    best = np.maximum.accumulate(found / (len(ranked) - np.searchsorted(ranked, thresholds)))
    needed = np.maximum(np.ceil(np.round(RECALLS * len(thresholds), 9)), 1).astype(int)
    return best[-needed]


def most_confident(confidence: np.ndarray, most: int) -> np.ndarray:
    return np.argsort(-confidence, kind="stable")[:most]
