"""Fit a view, such as LSI, on the training split's texts, once for every method and size."""

from pathlib import Path
from typing import Any

from termkernel.experiment.design import read_design
from termkernel.experiment.prepared import prepared_texts, write_views
from termkernel.views.texts import fit_view


def main(documents: Path, counts: list[Path], design: Path, views: Path, **view: Any) -> None:
    experiment = read_design(design)
    texts = prepared_texts(documents, len(experiment.ids), counts)
    write_views(views, (fit_view(texts.take(p.readable), **view) for p in experiment.partitions))
