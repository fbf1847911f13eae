"""Training one method on every sample of one size."""

import importlib
import time
from collections.abc import Callable, Sequence

import numpy as np

from termkernel.claims.calibration import calibrate, confidence_of
from termkernel.config.method import Method
from termkernel.decision import assign, constant_decisions
from termkernel.experiment.cell_files import Decisions
from termkernel.experiment.design import Design
from termkernel.experiment.machine_labels import MachineLabels
from termkernel.experiment.prepared import Pooled, sample_of
from termkernel.experiment.samples import Draw
from termkernel.features.texts import Texts
from termkernel.learners.registry import find_learner
from termkernel.model.fitting import fit_model
from termkernel.model.model import Scorer
from termkernel.model.out_of_fold import OutOfFoldScores, fit_with_out_of_fold
from termkernel.svm.blocks import Resources


def train_cell(
    method: Method,
    design: Design,
    draws: Sequence[Draw],
    texts: Texts,
    resources: Resources,
    pooled: Pooled = lambda partition: {},
    weights: Callable[[int], np.ndarray | None] = lambda draw: None,
    machine: MachineLabels | None = None,
) -> Decisions:
    """`pooled` and `weights` give what has been made already; the rest is computed here."""
    learner = find_learner(method.learner)
    for module in learner.slow_imports:  # they are no part of the method's time
        importlib.import_module(module)
    started = time.perf_counter()
    repeats = draws[-1].repeat + 1
    tested = len(design.test_rows)
    categories = len(design.categories)
    values = np.empty((repeats, tested, categories), np.float32)
    untrained = np.zeros((repeats, categories), bool)
    has_confidence = learner.gives_out_of_fold and len(draws[0].order) > 0
    confidence = np.empty(tested if has_confidence else 0, np.float32)
    previous = None
    kernel_weights = []
    for number, draw in enumerate(draws):
        partition = design.partitions[draw.partition]
        labels = design.labels[draw.rows]
        positions = np.searchsorted(design.test_rows, partition.test)
        current = (draw.partition, draw.rows.tobytes())
        if current != previous:  # repeats of the whole training split are one and the same model
            previous = current
            sample = sample_of(method, design, draw, texts, pooled, machine)
            test_texts = texts.take(partition.test)
            if method.hashes_terms:  # read as a saved model reads them, so that sums round alike
                fields = test_texts.fields() if method.reads_fields else ()
                test_texts = texts.beside(test_texts.strings(), fields)
            if has_confidence and draw.repeat == 0:
                model, scores = fit_with_out_of_fold(method, sample, resources, weights(number))
                decisions, confidence[positions] = _with_confidence(
                    model, labels, scores, test_texts
                )
            else:
                model = fit_model(method, sample, resources, weights(number))
                decisions = model.decide(test_texts)
        kernel_weights.append(list(model.weight_by_title.values()))
        values[draw.repeat, positions] = decisions
        if not sample.class_texts(method).texts:
            untrained[draw.repeat] |= constant_decisions(sample.with_machines.labels) != 0
    return Decisions(
        ids=np.array(design.ids)[design.test_rows],
        categories=np.array(design.categories),
        values=values,
        untrained=untrained,
        documents=round(np.mean([len(draw.order) for draw in draws])),
        views=np.array(list(model.weight_by_title), str),
        shares=np.array(kernel_weights),
        chances=confidence,
        seconds=time.perf_counter() - started,
    )


def _with_confidence(
    model: Scorer, labels: np.ndarray, scores: OutOfFoldScores, tested: Texts
) -> tuple[np.ndarray, np.ndarray]:
    """The decisions, and the `probability` that a model from `fit` would give each."""
    single = model.single_label
    decisions, margins = model.both_margins(tested, model.matrices(tested))
    calibration = calibrate(scores.margins, labels[scores.rows], single)
    probabilities = calibration.probabilities(margins, decisions, single)
    return decisions, confidence_of(assign(decisions, single), probabilities, single)
