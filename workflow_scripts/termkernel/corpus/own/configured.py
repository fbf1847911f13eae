"""Reading the corpus that the settings name."""

from pathlib import Path
from typing import Any

from termkernel.corpus.documents import Corpus
from termkernel.corpus.own.read import read_corpus


def read_configured(files: dict[str, Any]) -> Corpus:
    paths = {key: files[key] and Path(files[key]).expanduser() for key in ("path", "test")}
    return read_corpus(**{**files, **paths})
