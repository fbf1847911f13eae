"""Get a public corpus's files."""

from pathlib import Path
from typing import Any

from job import run
from termkernel.corpora.public import fetch
from termkernel.io.arrays import write_tree


def main(source: Path, request: dict[str, Any], origins: dict[str, Any]) -> None:
    write_tree(source, list(fetch(request, origins["mirror"]).items()), compress=False)


if __name__ == "__main__":
    run(main)
