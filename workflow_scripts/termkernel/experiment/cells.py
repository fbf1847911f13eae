"""Training one method on every sample of one size."""

import importlib
import time
from collections.abc import Callable, Sequence

import numpy as np

from termkernel.confidence.calibration import calibrate, chance_of
from termkernel.decision import assign, constant_decisions
from termkernel.experiment.cell_files import Decisions
from termkernel.experiment.design import Design
from termkernel.experiment.prepared import Pooled, sample_of
from termkernel.experiment.samples import Draw
from termkernel.model.estimator import fit_model
from termkernel.model.model import Model
from termkernel.model.rehearsal import Rehearsal, fit_and_rehearse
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
    chances = np.empty(len(design.test_rows) * method.learns_shares, "f4")
    for number, draw in enumerate(draws):
        partition, labels = design.partitions[draw.partition], design.labels[draw.rows]
        places = np.searchsorted(design.test_rows, partition.test)
        current = (draw.partition, draw.rows.tobytes())
        if current != previous:  # repeats of the whole training split are one and the same model
            previous, sample = current, sample_of(method, design, draw, texts, pooled)
            tested = texts.take(partition.test)
            if len(chances) and draw.repeat == 0:
                model, rehearsal = fit_and_rehearse(method, sample, resources, weights(number))
                decisions, chances[places] = _with_chances(model, labels, rehearsal, tested)
            else:
                model = fit_model(method, sample, resources, weights(number))
                decisions = model.decide(tested)
        mixes.append(list(model.mix.values()))
        values[draw.repeat, places] = decisions
        untrained[draw.repeat] |= constant_decisions(labels) != 0
    return Decisions(
        ids=np.array(design.ids)[design.test_rows],
        categories=np.array(design.categories),
        values=values,
        untrained=untrained,
        documents=round(np.mean([len(draw.order) for draw in draws])),
        views=np.array(list(model.mix), str),
        shares=np.array(mixes),
        chances=chances,
        seconds=time.perf_counter() - started,
    )


def _with_chances(
    model: Model, labels: np.ndarray, rehearsal: Rehearsal, tested: Texts
) -> tuple[np.ndarray, np.ndarray]:
    """The decisions, and the `probability` that a model from `fit` would give each."""
    single = model.single_label
    decisions, margins = model.decisions_and_margins(model.matrices(tested), tested.threads)
    calibration = calibrate(rehearsal.margins, labels[rehearsal.rows], single)
    probabilities = calibration.probabilities(margins, decisions, single)
    return decisions, chance_of(assign(decisions, single), probabilities, single)
