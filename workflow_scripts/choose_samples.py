"""Let one method add a batch to each of its samples."""

from pathlib import Path
from typing import Any

import numpy as np

from termkernel.experiment.active import grown
from termkernel.experiment.prepared import read_prepared, sample_of
from termkernel.experiment.samples import Draw, read_samples, write_samples
from termkernel.settings.method import Method
from termkernel.svm.blocks import Resources


def main(
    corpus: list[Path],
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
    (design, texts), defined = read_prepared(corpus, 1, embeddings), Method.of(**method)
    empty = [Draw(r, p, np.arange(0)) for r in range(repeats) for p in design.partitions_of(r)]
    draws = []
    for draw in read_samples(earlier, design) if earlier else empty:
        sample = sample_of(defined, design, draw, texts, views)
        larger = grown(defined, design, draw, sample, seed, Resources(1, cache_size))
        draws.append(larger._replace(order=larger.order[:size]))
    write_samples(samples, design, draws)
