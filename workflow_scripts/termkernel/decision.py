"""From decision values to labels."""

import numpy as np

# Far beyond any margin, and finite, so that sums and rankings stay defined.
CERTAIN = 1e6


def constant_decisions(labels: np.ndarray) -> np.ndarray:
    """Per category: -CERTAIN without positives, CERTAIN without negatives, else 0 (trainable)."""
    never = ~labels.any(axis=0)
    always = labels.all(axis=0)
    return np.where(always, CERTAIN, 0.0) - np.where(never, CERTAIN, 0.0)


def assign(decisions: np.ndarray, single_label: bool) -> np.ndarray:
    """Mark the best category if each document has exactly one, else every positive one."""
    if single_label:
        return decisions.argmax(axis=-1)[..., None] == np.arange(decisions.shape[-1])
    return decisions > 0


def best_margin(decisions: np.ndarray, single_label: bool) -> np.ndarray:
    """A prediction's score: the best class's margin, or that of the least sure yes or no."""
    return decisions.max(axis=1) if single_label else np.abs(decisions).min(axis=1)


def certainty(decisions: np.ndarray, single_label: bool) -> np.ndarray:
    """The gap between the two best categories, or with several labels the smallest margin."""
    if single_label:
        return np.ptp(np.sort(decisions)[:, -2:], axis=1)
    return np.abs(decisions).min(axis=1)
