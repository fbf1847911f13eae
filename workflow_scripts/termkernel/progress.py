"""The terminal: progress bars for steps that take a while, and text that it cannot encode."""

import io
import sys
from collections.abc import Iterable
from typing import Any


def progress(
    items: Iterable[Any] | None, description: str, total: int | None = None, wanted: bool = True
) -> Any:
    if items is not None and not (wanted and sys.stderr.isatty()):
        return items
    from tqdm import tqdm  # it takes longer to load than a prediction

    disable = None if wanted else True
    return tqdm(items, description, total, False, sys.stderr, disable=disable, delay=1, unit="")


def tolerate_any_text() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
