"""One cell of the experiment: a method trained on every sample of one size."""

import importlib
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from termkernel.decision import constant_decisions
from termkernel.experiment.cell_files import Decisions, read_weights
from termkernel.experiment.design import Design
from termkernel.experiment.prepared import read_view
from termkernel.experiment.samples import Draw
from termkernel.model.estimator import fit_model
from termkernel.settings.method import Method
from termkernel.svm.blocks import Resources
from termkernel.views.sample import Sample, unlabelled_rows
from termkernel.views.texts import Texts


def train_cell(
    method: Method, design: Design, draws: Sequence[Draw], texts: Texts, resources: Resources,
    weights: Path | None = None, views: Sequence[Path] = (),
) -> Decisions:  # fmt: skip
    """`weights` and `views` are files of earlier jobs; what they lack is computed here."""
    importlib.import_module(method.learner_module)  # its imports are no part of the method's time
    started, previous = time.perf_counter(), None
    values = np.empty((draws[-1].repeat + 1, len(design.test_rows), len(design.categories)), "f4")
    untrained = np.zeros((len(values), len(design.categories)), bool)
    for number, draw in enumerate(draws):
        partition, labels = design.partitions[draw.partition], design.labels[draw.rows]
        current = (draw.partition, draw.rows.tobytes())
        if current != previous:  # repeats of the whole training split are one and the same model
            previous, pool = current, partition.readable
            extra = unlabelled_rows(method.unlabelled_source, draw.rows, pool, partition.test)
            sample = Sample(
                texts.take(draw.rows), labels, design.categories, design.single_label,
                texts.take(pool), texts.take(extra),
                pooled={path.stem: read_view(path, draw.partition) for path in views},
            )  # fmt: skip
            first_weights = read_weights(weights, number) if weights else None
            model = fit_model(method, sample, resources, first_weights)
            decisions = model.decide(texts.take(partition.test))
        values[draw.repeat, np.searchsorted(design.test_rows, partition.test)] = decisions
        untrained[draw.repeat] |= constant_decisions(labels) != 0
    return Decisions(
        ids=np.array(design.ids)[design.test_rows],
        categories=np.array(design.categories),
        values=values,
        untrained=untrained,
        documents=round(np.mean([len(draw.order) for draw in draws])),
        seconds=time.perf_counter() - started,
    )
