"""Active learning in the experiment: samples that a method grows by its own queries."""

from dataclasses import replace

import numpy as np

from termkernel.config.method import Method
from termkernel.experiment.design import Design
from termkernel.experiment.prepared import Pooled, sample_of
from termkernel.experiment.samples import Draw, next_rung
from termkernel.features.sample import Sample
from termkernel.features.texts import Texts
from termkernel.labelling.active_learning import query
from termkernel.model.fitting import fit_model
from termkernel.svm.blocks import Resources


def chosen_samples(
    method: Method,
    design: Design,
    texts: Texts,
    pooled: Pooled,
    earlier: list[Draw] | None,
    size: int,
    repeats: int,
    seed: int,
    resources: Resources,
) -> list[Draw]:
    """`earlier` are the samples of the rung below this size, if there is one."""
    empty = [Draw(r, p, np.arange(0)) for r in range(repeats) for p in design.partitions_of(r)]
    larger = (
        grown(method, design, draw, sample_of(method, design, draw, texts, pooled), seed, resources)
        for draw in earlier or empty
    )
    return [draw._replace(order=draw.order[:size]) for draw in larger]


def grown(
    method: Method, design: Design, draw: Draw, sample: Sample, seed: int, resources: Resources
) -> Draw:
    """Add the next batch to a draw, from its `sample`: no other label is read.

    Every training document is a candidate, since the pool may have been chosen by labels.
    """
    # Which categories there are, and their order, would also tell of the hidden labels.
    shown = sorted(np.flatnonzero(sample.labels.any(axis=0)), key=sample.categories.__getitem__)
    names = [sample.categories[column] for column in shown]
    descriptions = sample.descriptions and [sample.descriptions[column] for column in shown]
    sample = replace(
        sample, labels=sample.labels[:, shown], categories=names, descriptions=descriptions
    )
    model = fit_model(method, sample, resources) if sample.has_two_classes else None
    candidates = np.setdiff1d(design.partitions[draw.partition].train, draw.order)
    size = len(draw.order)
    count = next_rung(size) - size
    rng = np.random.default_rng([seed, 5, draw.repeat, draw.partition, size])
    batch = query(method, sample, model, candidates, count, rng)
    # The strategy passes over duplicates, but a sample must reach its size.
    duplicates = rng.permutation(np.setdiff1d(candidates, batch))[: count - len(batch)]
    return draw._replace(order=np.r_[draw.order, batch, duplicates])
