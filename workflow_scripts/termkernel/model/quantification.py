"""Quantification: each class's prevalence among texts that have no labels."""

from collections.abc import Iterable

import numpy as np

from termkernel.confidence.inference import FEWEST_TEXTS, Estimate
from termkernel.errors import TermKernelError
from termkernel.model.batches import BatchPredictor
from termkernel.options import option
from termkernel.tables.notes import listed


def estimate_prevalence(
    predictor: BatchPredictor, texts: Iterable[str]
) -> tuple[dict[str, Estimate], list[str]]:
    """Return each class's prevalence, largest first, and warnings.

    A text that the model was trained on counts with its label.
    """
    model = predictor.model
    rectifier, seen = model.require_calibrator("An estimate").rectifier, model.seen
    if rectifier is None or seen is None:
        raise TermKernelError(
            f"An estimate needs at least {FEWEST_TEXTS} different labelled texts that no model "
            f"chose. Label random rows from `suggest` with {option('random', 100)}, and fit again."
        )
    sums = np.zeros(len(model.categories))
    repeats = np.zeros(len(seen.copies))
    for batch, prediction in predictor.in_batches(enumerate(texts)):
        assert prediction.confidence
        positions = seen.positions(text for _, text in batch if text)
        np.add.at(repeats, positions[positions >= 0], 1)
        sums += prediction.confidence.probabilities[positions < 0].sum(axis=0)
    if not (total := predictor.counts.predicted):
        raise TermKernelError("No row has a text, so there are no shares to estimate.")

    new = total - int(repeats.sum())
    # Copies beyond the labelled rows themselves may have other labels than those had.
    further = (repeats - seen.copies).clip(0)
    known_variance = (further + further**2 / seen.copies) @ (seen.labels - seen.labels**2)
    found = rectifier.prevalence(sums, new, total, repeats @ seen.labels, known_variance)
    warnings = predictor.warnings
    if new and (shifted := np.flatnonzero(rectifier.is_shifted(sums, new))).size:
        warnings.append(
            "the labelled rows do not look like a random sample of these texts: the model sees "
            f"{listed((model.categories[column] for column in shifted), 5)} at another rate in "
            "them. The shares then lean towards the labelled rows', and the intervals do not hold."
        )
    pairs = zip(model.categories, found, strict=True)
    return dict(sorted(pairs, key=lambda pair: -pair[1].value)), warnings
