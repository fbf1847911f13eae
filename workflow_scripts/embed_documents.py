"""Embed the documents that one cell uses."""

import json
from functools import partial
from pathlib import Path

import numpy as np

from termkernel.experiment.embeddings import embed_through_store
from termkernel.experiment.prepared import read_prepared
from termkernel.experiment.samples import read_samples
from termkernel.storage.tree import write_tree
from termkernel.views.encoder import Encoder
from termkernel.views.sample import spoken_names, unlabelled_rows


def main(
    corpus: list[Path],
    samples: Path,
    encoder: Path,
    embeddings: Path,
    max_tokens: int,
    store: str,
    class_names: bool,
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
    names = spoken_names(experiment.categories) if class_names else []
    source = json.loads(encoder.read_bytes())
    folder = encoder.with_name(source["sha256"])
    model = Encoder(str(folder), max_tokens, source["prompt"], source["pooling"])
    strings = [*texts.take(rows).strings(), *names]
    encode = partial(model.encode, threads=threads)
    vectors = embed_through_store(strings, folder / store, encode)
    write_tree(embeddings, [rows, names, vectors], compress=False)
