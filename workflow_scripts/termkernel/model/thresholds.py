"""Thresholds for the decision values."""

import numpy as np

# Chosen on a validation split of Reuters' training documents.
FALL = 0.6
RISE = 1.4
POSITIVES_FOR_HALF_RISE = 20


def adaptive_thresholds(labels: np.ndarray, unlabelled_decisions: np.ndarray) -> np.ndarray:
    """Return -0.6/√P + 1.4 · u · P/(P + 20) for each category with P positives in the sample.

    With few positives an SVM is too timid, so the threshold falls. If the sample lacks documents
    that belong to no category, it is too bold, so the threshold rises with u: the fraction of
    unlabelled documents that get no category, beyond the fraction of such documents in the sample.
    """
    positives = labels.sum(axis=0).clip(1)
    assigned = (unlabelled_decisions > 0).any(axis=1).mean() if len(unlabelled_decisions) else 1
    unseen = max(labels.any(axis=1).mean() - assigned, 0)
    trust = positives / (positives + POSITIVES_FOR_HALF_RISE)
    return RISE * unseen * trust - FALL / np.sqrt(positives)


def best_threshold(decisions: np.ndarray, positive: np.ndarray) -> float:
    """The threshold with the highest F, halfway between two values; of equals, the nearest to 0."""
    order = np.argsort(-decisions, kind="stable")
    ranked = decisions[order]
    f = 2 * np.cumsum(positive[order]) / (np.arange(1, len(order) + 1) + positive.sum())
    between = np.flatnonzero(ranked[:-1] > ranked[1:])
    if not len(between):
        return 0.0
    best = between[f[between] == f[between].max()]
    thresholds = (ranked[best] + ranked[best + 1]) / 2
    return float(thresholds[np.abs(thresholds).argmin()])
