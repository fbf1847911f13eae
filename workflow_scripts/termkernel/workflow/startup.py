"""A quick start for the command and the workflow's jobs, most of which only load and end."""

import gc
import os
import sys
from importlib import util

from termkernel.io.cache import cache_folder

# SciPy touches every part of NumPy, and these two take a third of the time that both need to load.
UNUSED_PARTS = ("f2py", "testing")


def start_quickly() -> None:
    """It changes the whole process, so the library never calls it."""
    gc.set_threshold(200_000)
    # Numba would write beside the library's source, and a job leaves its environment as it is.
    os.environ.setdefault("NUMBA_CACHE_DIR", str(cache_folder() / "loops"))
    import numpy

    for part in UNUSED_PARTS:
        if (name := f"numpy.{part}") not in sys.modules and (spec := util.find_spec(name)):
            assert spec.loader
            spec.loader = util.LazyLoader(spec.loader)
            sys.modules[name] = module = util.module_from_spec(spec)
            spec.loader.exec_module(module)
            setattr(numpy, part, module)
