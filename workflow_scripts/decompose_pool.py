"""Fit a view, such as LSI, on the training split's texts, once for every method and size."""

from pathlib import Path
from typing import Any

from job import run
from termkernel.experiment.prepared import read_prepared, write_views
from termkernel.features.texts import restore_options


def main(
    design: Path, documents: Path, counts: list[Path], views: Path, view: dict[str, Any]
) -> None:
    experiment, texts = read_prepared(design, documents, counts)
    options = restore_options(view)
    write_views(views, (options.fit(texts.take(p.readable)) for p in experiment.partitions))


if __name__ == "__main__":
    run(main)
