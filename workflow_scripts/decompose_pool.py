"""Fit a view, such as LSI, on the training split's texts, once for every method and size."""

from pathlib import Path
from typing import Any

from termkernel.experiment.prepared import read_prepared, write_views
from termkernel.features.texts import fit_view


def main(corpus: list[Path], views: Path, **view: Any) -> None:
    experiment, texts = read_prepared(corpus)
    write_views(views, (fit_view(texts.take(p.readable), **view) for p in experiment.partitions))
