"""Training one method on every sample of one size."""

import importlib
import time
from collections.abc import Callable, Sequence

import numpy as np

from termkernel.decision import constant_decisions
from termkernel.experiment.cell_files import Decisions
from termkernel.experiment.design import Design
from termkernel.experiment.prepared import Pooled, sample_of
from termkernel.experiment.samples import Draw
from termkernel.model.estimator import fit_model
from termkernel.settings.method import Method
from termkernel.svm.blocks import Resources
from termkernel.views.texts import Texts


def train_cell(
    method: Method, design: Design, draws: Sequence[Draw], texts: Texts, resources: Resources,
    pooled: Pooled = lambda partition: {},
    weights: Callable[[int], np.ndarray | None] = lambda draw: None,
) -> Decisions:  # fmt: skip
    """`pooled` and `weights` give what has been made already; the rest is computed here."""
    importlib.import_module(method.learner_module)  # its imports are no part of the method's time
    started, previous, mixes = time.perf_counter(), None, []
    values = np.empty((draws[-1].repeat + 1, len(design.test_rows), len(design.categories)), "f4")
    untrained = np.zeros((len(values), len(design.categories)), bool)
    for number, draw in enumerate(draws):
        partition, labels = design.partitions[draw.partition], design.labels[draw.rows]
        current = (draw.partition, draw.rows.tobytes())
        if current != previous:  # repeats of the whole training split are one and the same model
            previous, sample = current, sample_of(method, design, draw, texts, pooled)
            model = fit_model(method, sample, resources, weights(number))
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
