"""Where a model goes wrong: precision against recall, its worst mistakes, and confusions."""

import numpy as np

RECALLS = np.linspace(0, 1, 41)


def precision_at_recalls(values: np.ndarray, positive: np.ndarray) -> np.ndarray:
    """The best precision of any threshold that reaches each of `RECALLS`."""
    ranked, thresholds = np.sort(values), np.sort(values[positive])
    found = len(thresholds) - np.searchsorted(thresholds, thresholds)
    best = np.maximum.accumulate(found / (len(ranked) - np.searchsorted(ranked, thresholds)))
    needed = np.maximum(np.ceil(np.round(RECALLS * len(thresholds), 9)), 1).astype(int)
    return best[-needed]


def most_confident(confidence: np.ndarray, wrong: np.ndarray, most: int) -> np.ndarray:
    rows = np.flatnonzero(wrong)
    return rows[np.argsort(-confidence[rows], kind="stable")[:most]]


def confusions(values: np.ndarray, truth: np.ndarray) -> list[list[int]]:
    """Each true and predicted class with its count. One more stands for "no category"."""
    actual = np.where(truth.any(axis=1), truth.argmax(axis=1), truth.shape[1])
    pairs = np.column_stack([actual, values.argmax(axis=1)])
    return np.column_stack(np.unique(pairs, axis=0, return_counts=True)).tolist()
