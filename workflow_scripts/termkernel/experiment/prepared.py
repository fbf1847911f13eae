"""The files of what is made once for many cells: term counts, and views fitted on the pool."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from termkernel.config.method import Method
from termkernel.data.dataset import read_corpus
from termkernel.experiment.design import Design, read_design
from termkernel.experiment.machine_labels import MachineLabels
from termkernel.experiment.samples import Draw
from termkernel.features.counts import Counts
from termkernel.features.sample import MachineRows, Sample, unlabelled_rows
from termkernel.features.texts import FittedView, Texts, restore_view
from termkernel.features.tokeniser import Tokeniser
from termkernel.io.arrays import flatten, read_header, rebuild, write_arrays

Pooled = Callable[[int], dict[str, FittedView]]  # a partition's views, fitted on its pool


def write_counts(target: Path, counts: Counts, tokeniser: dict[str, Any]) -> None:
    """Write what `scipy.sparse.load_npz` reads, with the terms in the header."""
    arrays = {name: getattr(counts.matrix, name) for name in ("data", "indices", "indptr", "shape")}
    terms = counts.terms.tolist() if counts.tokeniser.hashed else counts.terms
    header = {"terms": terms, "tokeniser": tokeniser}
    write_arrays(target, {**arrays, "format": b"csr", "_is_array": np.True_}, header)


def read_prepared(
    design_file: Path, documents: Path, counts: Sequence[Path] = (), threads: int = 1
) -> tuple[Design, Texts]:
    design = read_design(design_file)
    read = cache(lambda: read_corpus(documents))
    texts = Texts(
        lambda: read().texts,
        np.arange(len(design.ids)),
        threads,
        read_fields=lambda: read().fields,
    )
    for path in counts:
        header = read_header(path)
        tokeniser = Tokeniser.of(**header["tokeniser"])
        terms = np.array(header["terms"], np.uint32) if tokeniser.hashed else header["terms"]
        texts.made[tokeniser] = Counts(sparse.load_npz(path), terms, tokeniser)
    return design, texts


def sample_of(
    method: Method,
    design: Design,
    draw: Draw,
    texts: Texts,
    pooled: Pooled,
    machine: MachineLabels | None = None,
) -> Sample:
    """All that a method may see of one draw."""
    partition = design.partitions[draw.partition]
    rows = draw.rows
    unlabelled = unlabelled_rows(method.unlabelled_source, rows, partition.readable, partition.test)
    groups, of_machine = design.groups, None
    if machine and len(taught := machine.rows_beside(rows, partition)):
        groups = machine.groups
        own_groups = None if groups is None else groups[taught]
        of_machine = MachineRows(texts.take(taught), machine.labels[taught], own_groups)
    return Sample(
        texts=texts.take(rows),
        labels=design.labels[rows],
        categories=design.categories,
        single_label=design.single_label,
        pool=texts.take(partition.readable),
        unlabelled=texts.take(unlabelled),
        pooled=pooled(draw.partition),
        groups=None if groups is None else groups[rows],
        machine=of_machine,
        descriptions=design.descriptions,
    )


def write_views(target: Path, views: Iterable[FittedView]) -> None:
    """One view per partition, with only one in memory at a time."""

    def members() -> Iterator[tuple[str, Any]]:
        written: set[str] = set()
        for partition, view in enumerate(views):
            arrays: dict[str, np.ndarray] = {}
            yield f"view_{partition}", json.dumps(flatten(view.stored(), arrays))
            yield from (pair for pair in arrays.items() if pair[0] not in written)
            written.update(arrays)

    write_arrays(target, members())


def read_views(files: Sequence[Path]) -> Pooled:
    return lru_cache(1)(lambda partition: {f.stem: _read_view(f, partition) for f in files})


def _read_view(path: Path, partition: int) -> FittedView:
    with np.load(path) as arrays:
        return restore_view(**rebuild(json.loads(arrays[f"view_{partition}"].item()), arrays))
