"""Embed the documents that one cell uses."""

from functools import partial
from pathlib import Path

import numpy as np

from termkernel.experiment.embeddings import embed_through_store
from termkernel.experiment.prepared import read_prepared
from termkernel.experiment.samples import read_samples
from termkernel.storage.tree import write_tree
from termkernel.views.embedding import Encoder
from termkernel.views.sample import unlabelled_rows


def main(
    corpus: list[Path],
    samples: Path,
    network: Path,
    embeddings: Path,
    max_tokens: int,
    store: str,
    unlabelled: tuple[str, int] | None,
    threads: int,
) -> None:
    experiment, texts = read_prepared(corpus)
    used = [experiment.test_rows]
    for draw in read_samples(samples, experiment):
        partition = experiment.partitions[draw.partition]
        used += [
            draw.rows,
            unlabelled_rows(unlabelled, draw.rows, partition.readable, partition.test),
        ]
    rows = np.unique(np.concatenate(used))
    encode = partial(Encoder(str(network.parent), max_tokens).encode, threads=threads)
    vectors = embed_through_store(texts.take(rows).strings(), network.parent / store, encode)
    write_tree(embeddings, [rows, vectors], compress=False)
