"""A quick start for the command and the workflow's jobs, most of which only load and end."""

import gc
import os

from termkernel.io.cache import cache_folder


def start_quickly() -> None:
    """It changes the whole process, so the library never calls it."""
    gc.set_threshold(200_000)
    # Numba would write beside the library's source, and a job leaves its environment as it is.
    os.environ.setdefault("NUMBA_CACHE_DIR", str(cache_folder() / "loops"))
