"""How the inner loops are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from numba.core.caching import FunctionCache

from termkernel.storage.cache import cache_folder


class _DispensableCache(FunctionCache):
    """Compiling again takes seconds, so no fault of the cache is worth stopping for."""

    def load_overload(self, *details: Any) -> Any:
        try:
            return super().load_overload(*details)
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *details: Any) -> None:
        with suppress(Exception):
            super().save_overload(*details)


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use, and keep the machine code in the user's cache, not beside the source.

    Fused multiply-add is the only liberty taken with arithmetic. Sums keep their order, so a
    document's result does not depend on which others are computed with it.
    """
    options: dict[str, Any] = {"nogil": True, "fastmath": {"contract"}, "error_model": "numpy"}
    dispatcher = numba.njit(**options)(function)
    config: Any = numba.config
    chosen = config.CACHE_DIR
    config.CACHE_DIR = chosen or str(cache_folder() / "numba")
    with suppress(OSError, RuntimeError):  # nowhere to write: compile in every process
        dispatcher._cache = _DispensableCache(function)  # Numba has no public way to set one
    config.CACHE_DIR = chosen
    return dispatcher
