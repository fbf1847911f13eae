"""Fit a view, such as LSI, on the training split's texts, once for every method and size."""

from pathlib import Path
from typing import Any

from job import run
from termkernel.experiment.prepared import read_prepared, write_views
from termkernel.features.texts import fit_view


def main(
    design: Path, documents: Path, counts: list[Path], views: Path, view: dict[str, Any]
) -> None:
    experiment, texts = read_prepared(design, documents, counts)
    write_views(views, (fit_view(texts.take(p.readable), **view) for p in experiment.partitions))


if __name__ == "__main__":
    run(main)
