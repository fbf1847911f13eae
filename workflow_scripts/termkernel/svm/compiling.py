"""Compiling the inner loops with Numba, and keeping them in Numba's own cache.

Importing this module loads Numba, which takes a while, so only `loops.py` does.
"""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from typing import Any

import numba
import numpy as np
from numba.extending import register_jitable

from termkernel.io.cache import cache_folder

# Fused multiply-add is the only liberty taken with arithmetic, so sums keep their order.
OPTIONS: dict[str, Any] = {"fastmath": {"contract"}, "error_model": "numpy"}
LONGEST_WAIT = 120  # seconds, for another process that is compiling

_in_this_process = threading.Lock()


def inlined(function: Callable[..., Any]) -> Any:
    """Mark a function that only compiled loops call."""
    return register_jitable(forceinline=True, **OPTIONS)(function)


class CompiledLoop:
    """Decorates a loop that Python calls. It checks no bounds, and releases the GIL.

    A cache that is damaged, full or cannot be written only costs time.
    """

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        self._function = function
        self._options = OPTIONS | options
        self._dispatcher = self._new_dispatcher(cached=True)
        self._ready: set[Hashable] = set()

    def __call__(self, *arguments: Any) -> Any:
        if (kinds := _kinds(arguments)) not in self._ready:
            _start_numba()
            with _one_at_a_time():
                self.load_or_compile(tuple(map(numba.typeof, arguments)))
            self._ready.add(kinds)
        return self._dispatcher(*arguments)

    def _new_dispatcher(self, cached: bool) -> Any:
        try:
            return numba.njit(cache=cached, nogil=True, **self._options)(self._function)
        except RuntimeError:  # Numba has found no folder that it may write to
            return self._new_dispatcher(cached=False)

    def load_or_compile(self, signature: tuple[Any, ...]) -> None:
        # A faulty cache raises whatever pickle or the disk does.
        with suppress(Exception):
            self._dispatcher.compile(signature)
        if signature in self._dispatcher.signatures:
            return
        with suppress(Exception):
            self._dispatcher.recompile()  # this empties the cache
            self._dispatcher.compile(signature)
        if signature not in self._dispatcher.signatures:
            self._dispatcher = self._new_dispatcher(cached=False)  # its call shows any other fault


def _nothing() -> None:
    pass


@cache
def _start_numba() -> None:
    """Its first load from the cache is mostly its own start, for which no other job should wait.

    A function with one signature needs no lock, since every writer files the same code.
    """
    CompiledLoop(_nothing).load_or_compile(())


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    """Numba's cache has no lock, and two writers could file their code under one name."""
    from filelock import FileLock

    lock = FileLock(cache_folder() / "loops.lock", timeout=LONGEST_WAIT, fallback_to_soft=False)
    with _in_this_process, ExitStack() as held:
        with suppress(OSError, NotImplementedError):
            held.enter_context(lock)
        yield


def _kinds(value: Any) -> Any:
    """What tells the signatures of our loops apart, found far more quickly than by Numba."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.flags.c_contiguous, value.flags.writeable
    return tuple(map(_kinds, value)) if isinstance(value, tuple) else type(value)
