"""How many labelled documents it takes to reach a score."""

from collections.abc import Sequence
from typing import Literal, NamedTuple


class Need(NamedTuple):
    labels: int
    relation: Literal["about", "at most", "not reached with"]

    def __str__(self) -> str:
        return f"{self.relation} {self.labels:,}" if self.labels else "none"


def labels_needed(documents: Sequence[float], scores: Sequence[float], target: float) -> Need:
    """Find where the curve, drawn on a logarithmic axis, first reaches the target.

    A score that reads the same as the target, to three decimals, has reached it.
    """
    reached = (place for place, score in enumerate(scores) if round(score, 3) >= round(target, 3))
    after = next(reached, None)
    if after is None:
        return Need(round(documents[-1]), "not reached with")
    if after == 0:
        return Need(round(documents[0]), "at most")
    before = after - 1
    way = min((target - scores[before]) / (scores[after] - scores[before]), 1)
    if not documents[before]:  # which that axis lacks
        return Need(max(round(way * documents[after]), 1), "about")
    return Need(round(documents[before] ** (1 - way) * documents[after] ** way), "about")
