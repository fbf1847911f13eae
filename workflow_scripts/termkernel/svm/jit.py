"""How the inner loops are compiled."""

from collections.abc import Callable
from typing import Any

import numba

from termkernel.storage.cache import cache_folder


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use, and keep the machine code in the user's cache, not beside the source.

    Fused multiply-add is the only liberty taken with arithmetic. Sums keep their order, so a
    document's result does not depend on which others are computed with it.
    """
    options: dict[str, Any] = {"nogil": True, "fastmath": {"contract"}, "error_model": "numpy"}
    config: Any = numba.config
    chosen = config.CACHE_DIR
    try:
        config.CACHE_DIR = chosen or str(cache_folder() / "numba")
        return numba.njit(cache=True, **options)(function)
    except (OSError, RuntimeError):  # nowhere to write: compile in every process
        return numba.njit(**options)(function)
    finally:
        config.CACHE_DIR = chosen
