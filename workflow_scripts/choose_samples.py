"""Let one method add a batch to each of its samples."""

from pathlib import Path
from typing import Any

from job import run
from termkernel.experiment.active import chosen_samples
from termkernel.experiment.embeddings import read_embeddings
from termkernel.experiment.prepared import read_prepared, read_views
from termkernel.experiment.samples import read_samples, write_samples
from termkernel.methods.restoring import restore_method
from termkernel.svm.blocks import Resources


def main(
    design: Path,
    documents: Path,
    counts: list[Path],
    earlier: Path | None,
    views: list[Path],
    embeddings: Path | None,
    samples: Path,
    method: dict[str, Any],
    size: int,
    repeats: int,
    seed: int,
    cache_size: float,
) -> None:
    experiment, texts = read_prepared(design, documents, counts)
    before = read_samples(earlier, experiment) if earlier else None
    draws = chosen_samples(
        read_embeddings(embeddings, restore_method(method), texts),
        experiment,
        texts,
        read_views(views),
        before,
        size,
        repeats,
        seed,
        Resources(1, cache_size),
    )
    write_samples(samples, experiment, draws)


if __name__ == "__main__":
    run(main)
