"""Our own threads, and those of BLAS."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from threadpoolctl import threadpool_limits


def run_in_threads(task: Callable[..., None], items: Iterable[object], threads: int) -> None:
    """A single thread is the main one, which Ctrl-C reaches at once."""
    if threads == 1:
        list(map(task, items))
        return
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(task, items))


class _SharedLimit:
    """The limit holds for the whole process, so the last caller to leave is the one to lift it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._callers = 0
        self._limit = ExitStack()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._callers:
                self._limit.enter_context(threadpool_limits(1))
            self._callers += 1
        try:
            yield
        finally:
            with self._lock:
                self._callers -= 1
                if not self._callers:
                    self._limit.close()


# BLAS's threads would change the rounding, and with it a result from one machine to the next.
one_blas_thread = _SharedLimit()
