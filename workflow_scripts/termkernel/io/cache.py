"""Where downloads are kept from one run to the next."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    """Return `TERMKERNEL_CACHE`, or else the platform's cache for this user. It may not exist."""
    chosen = os.environ.get("TERMKERNEL_CACHE")
    return Path(chosen).expanduser().absolute() if chosen else user_cache_path("termkernel")
