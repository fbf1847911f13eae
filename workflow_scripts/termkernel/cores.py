"""How many cores this process may use."""

import os

FEW_TEXTS = 1000
THREADS_FOR_FEW_TEXTS = 4


def usable_cores(texts: int | None = None) -> int:
    """Those of its cluster job or its container's quota. `texts` is the size of the work, if known.

    A few texts are done too soon for a quota to matter, so they do not wait for joblib to load.
    """
    if texts is not None and texts <= FEW_TEXTS:
        return min(os.cpu_count() or 1, THREADS_FOR_FEW_TEXTS)
    import joblib

    return joblib.cpu_count()
