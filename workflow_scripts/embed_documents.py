"""Embed the documents that one cell uses."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from termkernel.data.class_list import class_texts
from termkernel.experiment.embeddings import embed_through_store
from termkernel.experiment.prepared import read_prepared
from termkernel.experiment.samples import read_samples
from termkernel.features.encoders.encoder import Encoder
from termkernel.features.sample import unlabelled_rows
from termkernel.io.arrays import write_tree
from termkernel.io.digest import digest


def main(
    corpus: list[Path],
    samples: Path,
    encoders: Path,
    embeddings: Path,
    copies: str,
    code: str,
    class_names: bool,
    unlabelled: tuple[str, int] | None,
    threads: int,
) -> None:
    """`code` is a digest of the code that encodes, so that vectors from older code are not used."""
    experiment, texts = read_prepared(corpus)
    used = [experiment.test_rows]
    for draw in read_samples(samples, experiment):
        partition = experiment.partitions[draw.partition]
        used += [
            draw.rows,
            unlabelled_rows(unlabelled, draw.rows, partition.readable, partition.test),
        ]
    rows = np.unique(np.concatenate(used))
    names = class_texts(experiment.categories, experiment.descriptions).texts if class_names else []
    strings = [*texts.take(rows).strings(), *names]
    fetched = json.loads(encoders.read_bytes())
    for each in fetched["encoders"]:
        source = each.pop("source")
        folder = Path(copies, source["sha256"])
        how = {"model": str(folder), "prompt": source["prompt"], "pooling": source["pooling"]}
        each["key"] = Encoder(**each["settings"]).key
        copy = Encoder(**each["settings"] | how)
        store = folder / digest([code, replace(copy, model="").key])
        each["vectors"] = embed_through_store(strings, store, partial(copy.encode, threads=threads))
    write_tree(embeddings, {"rows": rows, "names": names, **fetched}, compress=False)
