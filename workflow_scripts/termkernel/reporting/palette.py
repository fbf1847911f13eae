"""How each method looks, in the figures and the report alike."""

from collections.abc import Sequence
from typing import NamedTuple

# Okabe and Ito's palette for colour-blind readers, less its faint yellow.
COLOURS = ("#000000", "#E69F00", "#0072B2", "#009E73", "#CC79A7", "#D55E00", "#56B4E9")
DASHES = ((), (4, 2), (1, 1.5))
MARKERS = "os^Dv"


class Look(NamedTuple):
    colour: str
    dashes: tuple[float, ...]
    marker: str


def looks(methods: Sequence[str]) -> dict[str, Look]:
    """Colours come round again with another dash and another marker."""
    return {
        method: Look(
            COLOURS[place % len(COLOURS)],
            DASHES[place // len(COLOURS) % len(DASHES)],
            MARKERS[place % len(MARKERS)],
        )
        for place, method in enumerate(methods)
    }
