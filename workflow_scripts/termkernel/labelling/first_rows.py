"""Where labelling starts with a list of classes: rows for those without a label."""

import numpy as np

from termkernel.decision import assign

MOST_FOR_A_CLASS = 3  # a guess may be wrong, so one row is not enough


def covering_rows(margins: np.ndarray, wanted: np.ndarray, count: int) -> list[int]:
    """Up to `count` positions in `margins`: the likeliest rows of each `wanted` class in turn.

    Each class gets one, and more while that leaves half of the batch for other rows.
    """
    if not len(wanted):
        return []
    is_guessed = assign(margins, single_label=True)
    rankings = [np.lexsort((-margins[:, each], ~is_guessed[:, each])) for each in wanted]
    turns = np.clip(count // (2 * len(wanted)), 1, MOST_FOR_A_CLASS)
    picks: dict[int, None] = {}
    for ranking in rankings * turns:
        if len(picks) < min(count, len(margins)):
            picks[next(row for row in ranking.tolist() if row not in picks)] = None
    return list(picks)
