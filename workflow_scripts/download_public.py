"""Get a public corpus's files."""

from pathlib import Path
from typing import Any

from termkernel.corpora.public import fetch
from termkernel.io.arrays import write_tree


def main(source: Path, entry: dict[str, Any], mirror: str) -> None:
    write_tree(source, list(fetch(entry, mirror).items()), compress=False)
