"""Where NLTK keeps its data, known without importing NLTK."""

import os
import sys
from pathlib import Path

from termkernel.corpus.reuters.copies import NLTK_PLACES

SYSTEM_PREFIXES = (sys.prefix, "/usr", "/usr/local")


def nltk_copies() -> list[Path]:
    """Return the Reuters folders and zips in NLTK's usual data folders, `NLTK_DATA` first."""
    chosen = [folder for folder in os.environ.get("NLTK_DATA", "").split(os.pathsep) if folder]
    folders = [Path(folder).expanduser() for folder in (*chosen, "~/nltk_data")]
    for prefix in filter(None, (os.environ.get("CONDA_PREFIX"), *SYSTEM_PREFIXES)):
        folders += [Path(prefix, middle, "nltk_data") for middle in ("", "share", "lib")]
    places = dict.fromkeys(folder / place for folder in folders for place in NLTK_PLACES)
    # Unlike Path.exists, this does not raise for a folder that the user may not enter.
    return [place for place in places if os.access(place, os.F_OK)]
