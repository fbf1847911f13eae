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


def confusion(values: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """True × predicted class. A last row holds the documents whose class is no category."""
    categories = truth.shape[1]
    matrix = np.zeros((categories + 1, categories), int)
    actual = np.where(truth.any(axis=1), truth.argmax(axis=1), categories)
    np.add.at(matrix, (actual, values.argmax(axis=1)), 1)
    return matrix
