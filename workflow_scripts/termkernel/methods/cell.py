"""One cell of the experiment: a method trained on every sample of one size."""

import time
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from termkernel.decision import constant_decisions
from termkernel.evaluation.decisions import Decisions
from termkernel.methods.features import Documents
from termkernel.methods.fitting import Sample, load_learner
from termkernel.methods.method import Method
from termkernel.methods.problem import Resources
from termkernel.methods.tuning import fit_tuned
from termkernel.representation.lsi import Projection
from termkernel.sampling.design import Design
from termkernel.sampling.samples import Draw
from termkernel.sampling.unlabelled import unlabelled_rows


def train_cell(
    method: Method,
    design: Design,
    draws: Sequence[Draw],
    documents: Documents,
    *,
    weights_of: Callable[[int], np.ndarray | None],
    projections_of: Callable[[int], Mapping[int, Projection]],
    resources: Resources,
) -> Decisions:
    """`weights_of` takes a draw's number, and `projections_of` a partition's."""
    load_learner(method)  # its imports are no part of the method's time
    started = time.perf_counter()
    values = np.empty((draws[-1].repeat + 1, len(design.test_rows), len(design.categories)), "f4")
    untrained = np.zeros((len(values), len(design.categories)), bool)
    source, previous = method.unlabelled_source, None
    for number, draw in enumerate(draws):
        partition, labels = design.partitions[draw.partition], design.labels[draw.rows]
        current = (draw.partition, draw.rows.tobytes())
        if current != previous:  # repeats of the whole training split are one and the same model
            previous = current
            sample = Sample(
                documents=documents.take(draw.rows),
                labels=labels,
                categories=design.categories,
                single_label=design.single_label,
                unlabelled=documents.take(unlabelled_rows(partition, draw.rows, source)),
                pooled=projections_of(draw.partition),
            )
            fitted = fit_tuned(method, sample, resources, weights_of(number))
            decisions = fitted.decide(documents.take(partition.test), resources.threads)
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
