"""Progress bars that show only on a terminal, and only for steps that take a while."""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def progress(
    items: Iterable[Any] | None, description: str, total: int | None = None, wanted: bool = True
) -> tqdm:
    disable = None if wanted else True
    return tqdm(items, description, total, False, sys.stderr, disable=disable, delay=1, unit="")
