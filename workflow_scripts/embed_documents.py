"""Embed the documents that one cell uses."""

import json
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from job import run
from termkernel.data.class_list import class_texts
from termkernel.experiment.embeddings import embed_through_store
from termkernel.experiment.prepared import read_prepared
from termkernel.experiment.samples import read_samples
from termkernel.features.encoders.encoder import Encoder
from termkernel.features.encoders.precision import precision_here
from termkernel.features.encoders.reader import Reader
from termkernel.features.sample import unlabelled_rows
from termkernel.io.arrays import write_tree
from termkernel.io.digest import digest
from termkernel.workflow.encoder_copies import folder_of_copy


def main(
    design: Path,
    documents: Path,
    samples: Path,
    encoders: Path,
    embeddings: Path,
    copies: Path,
    code: str,
    beyond_samples: dict[str, Any],
    threads: int,
) -> None:
    """`code` is a digest of the code that encodes, so that vectors from older code are not used."""
    experiment, texts = read_prepared(design, documents)
    unlabelled = beyond_samples["unlabelled"]
    classes = class_texts(experiment.categories, experiment.descriptions)
    names = classes.texts if beyond_samples["class_names"] else []
    used: dict[int, set[int]] = defaultdict(set)
    for draw in read_samples(samples, experiment):
        partition = experiment.partitions[draw.partition]
        others = unlabelled_rows(unlabelled, draw.rows, partition.readable, partition.test)
        used[draw.partition].update(draw.rows, others, partition.test)
        if beyond_samples["machine_labels"]:
            used[draw.partition].update(partition.readable)
    pieces: set[str] = set()
    for number, rows in used.items():  # each finds boilerplate in its own training texts
        reader = Reader.fit(texts.take(experiment.partitions[number].readable).strings())
        for text in [*texts.take(np.array(list(rows), int)).strings(), *names]:
            pieces.update(piece.text for piece in reader.pieces(text))
    strings = sorted(pieces)
    fetched = json.loads(encoders.read_bytes())
    for each in fetched["encoders"]:
        source = each.pop("source")
        folder = folder_of_copy(each["settings"], source["sha256"], copies)
        how = {"model": str(folder)} | {key: source[key] for key in ("prompt", "pooling", "window")}
        how["precision"] = precision_here(source["precision"])  # each has its own store
        each["key"] = Encoder(**each["settings"]).key
        copy = Encoder(**each["settings"] | how)
        store = folder / digest([code, replace(copy, model="").key])
        each["vectors"] = embed_through_store(strings, store, partial(copy.encode, threads=threads))
    write_tree(embeddings, {"pieces": strings, **fetched}, compress=False)


if __name__ == "__main__":
    run(main)
