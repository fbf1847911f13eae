"""Train one method on every sample of one size, and keep its decisions on the test documents."""

import importlib
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from termkernel.decision import constant_decisions
from termkernel.experiment.cell_files import Decisions
from termkernel.experiment.design import Design
from termkernel.experiment.prepared import read_prepared, sample_of
from termkernel.experiment.samples import Draw, read_samples
from termkernel.model.estimator import fit_model
from termkernel.settings.method import Method
from termkernel.storage.arrays import write_arrays
from termkernel.svm.blocks import Resources
from termkernel.views.texts import Texts


def main(
    corpus: list[Path],
    samples: Path,
    weights: Path | None,
    views: list[Path],
    embeddings: Path | None,
    decisions: Path,
    method: dict[str, Any],
    threads: int,
    cache_size: float,
) -> None:
    experiment, texts = read_prepared(corpus, threads, embeddings)
    draws, resources = read_samples(samples, experiment), Resources(threads, cache_size)
    defined = Method.of(**method)
    result = train_cell(defined, experiment, draws, texts, resources, weights, views)
    write_arrays(decisions, result._asdict())


def train_cell(
    method: Method, design: Design, draws: Sequence[Draw], texts: Texts, resources: Resources,
    weights: Path | None = None, views: Sequence[Path] = (),
) -> Decisions:  # fmt: skip
    """`weights` and `views` are files of earlier jobs; what they lack is computed here."""
    importlib.import_module(method.learner_module)  # its imports are no part of the method's time
    started, previous, mixes = time.perf_counter(), None, []
    values = np.empty((draws[-1].repeat + 1, len(design.test_rows), len(design.categories)), "f4")
    untrained = np.zeros((len(values), len(design.categories)), bool)
    for number, draw in enumerate(draws):
        partition, labels = design.partitions[draw.partition], design.labels[draw.rows]
        current = (draw.partition, draw.rows.tobytes())
        if current != previous:  # repeats of the whole training split are one and the same model
            previous, sample = current, sample_of(method, design, draw, texts, views)
            first_weights = np.load(weights)[f"weights_{number}"] if weights else None
            model = fit_model(method, sample, resources, first_weights)
            decisions = model.decide(texts.take(partition.test))
        mixes.append(list(model.mix.values()))
        values[draw.repeat, np.searchsorted(design.test_rows, partition.test)] = decisions
        untrained[draw.repeat] |= constant_decisions(labels) != 0
    return Decisions(
        ids=np.array(design.ids)[design.test_rows],
        categories=np.array(design.categories),
        values=values,
        untrained=untrained,
        documents=round(np.mean([len(draw.order) for draw in draws])),
        views=np.array(list(model.mix), str),
        shares=np.array(mixes),
        seconds=time.perf_counter() - started,
    )
