"""The terminal: progress bars and notices, and text that it cannot encode."""

import io
import sys
from collections.abc import Iterable
from functools import cache
from typing import Any

from termkernel.control_characters import visible

DELAY = 1  # in seconds: a step that ends sooner shows no bar


def progress(
    items: Iterable[Any] | None, description: str, total: int | None = None, wanted: bool = True
) -> Any:
    if items is not None and not (wanted and sys.stderr.isatty()):
        return items
    from tqdm import tqdm  # it takes longer to load than a prediction

    disable = None if wanted else True
    return tqdm(items, description, total, False, sys.stderr, disable=disable, delay=DELAY, unit="")


@cache
def announce(sentence: str) -> None:
    """Say what is about to be done, once, however often a loop of fits does it."""
    print(visible(sentence), file=sys.stderr, flush=True)


def tolerate_any_text() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
