"""The empty file that says whose records describe an outdir."""

from pathlib import Path


def claim(marker: Path) -> None:
    for other in marker.parent.iterdir():
        other.unlink()
    marker.touch()
