"""Equally good methods on several corpora. Run this file for the figures in the docs."""

import numpy as np
import pandas as pd

from termkernel.experiment.ranking import rank

# Corpora, methods, and the number of scores there are; few of those make ties.
DESIGNS = [(5, 3, None), (5, 3, 3), (6, 3, None), (5, 4, None), (8, 7, None), (12, 2, 3)]


def false_positives(corpora, methods, levels, trials):
    """How often p is below 0.05, and how often some pair is told apart."""
    rng, found = np.random.default_rng(0), []
    for _ in range(trials):
        scores = rng.integers(0, levels or 2**60, (corpora, methods))
        ranking = rank(pd.DataFrame(scores))
        found.append((ranking.p_value < 0.05, len(ranking.groups) > 1))
    return np.mean(found, axis=0)


if __name__ == "__main__":
    print("Corpora, methods, possible scores | p < 0.05 | Some pair told apart")
    for design in DESIGNS:
        print(design, *(f"{rate:.1%}" for rate in false_positives(*design, 4000)), sep=" | ")
