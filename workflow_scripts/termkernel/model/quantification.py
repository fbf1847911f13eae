"""Quantification: each class's prevalence in a file, as a whole or in each of its strata.

A text that the model was trained on counts with its label. For the other texts, the mean
probability is corrected by the errors on labelled rows that are a random sample of them.
"""

from collections import Counter
from collections.abc import Hashable, Iterable
from itertools import compress
from typing import NamedTuple

import numpy as np

from termkernel.confidence.inference import FEWEST_TEXTS
from termkernel.confidence.prevalence import Prevalence, labels_needed
from termkernel.corpus.fields import Content
from termkernel.errors import TermKernelError
from termkernel.model.model import Model
from termkernel.model.quantifier import Reference
from termkernel.model.tally import Stratum, Tally, tally_rows
from termkernel.options import option
from termkernel.views.texts import Texts

WANTED_HALF_WIDTH = 0.1  # a stratum with a wider interval is told how many labels it lacks


class StratumEstimate(NamedTuple):
    prevalence: Prevalence
    texts: int
    labelled: int  # the random labelled texts that corrected it
    lacking: int  # how many more would bring each interval to WANTED_HALF_WIDTH
    shifted: list[str]  # the classes that the model sees at another rate in the labelled rows


class Quantification(NamedTuple):
    strata: dict[Hashable, StratumEstimate]
    empty: int  # rows without a text
    drift: str | None  # a warning that the texts are unlike the training texts


def estimate_whole(model: Model, texts: Iterable[Content], threads: int) -> Quantification:
    """All the model's random rows stand for the file, in it or not. The one stratum is None."""
    calibrator = model.require_calibrator("An estimate")
    rows = ((None, text) for text in texts)
    if model.quantifier:
        tally = tally_rows(model, model.quantifier.predictor.probabilities, rows, threads)
        reference = model.quantifier.reference()
    elif calibrator.rectifier:
        tally = tally_rows(model, lambda batch: _own_probabilities(model, batch), rows, threads)
        reference = Reference(len(calibrator.reference), calibrator.rectifier)
    else:
        raise _too_few_labels()
    return _estimates(model, tally, {None: reference})


def estimate_by(
    model: Model, rows: Iterable[tuple[Hashable, Content]], threads: int
) -> Quantification:
    """Only a stratum's own labelled rows stand for it: the model may err otherwise in the next."""
    if model.require_calibrator("An estimate").rectifier:
        raise TermKernelError(
            f"{option('by')} needs the labelled rows one by one, and a model from an earlier "
            "version has only their sums. Fit it again."
        )
    if not model.quantifier:
        raise _too_few_labels()
    tally = tally_rows(model, model.quantifier.predictor.probabilities, rows, threads)
    # A text that occurs in several strata was drawn from just one, and we cannot tell which.
    strata_with = Counter(position for each in tally.strata.values() for position in each.repeats)
    references = {}
    for name, stratum in tally.strata.items():
        own = [position for position in sorted(stratum.repeats) if strata_with[position] == 1]
        references[name] = model.quantifier.reference(among=np.array(own, int))
    return _estimates(model, tally, references)


def _own_probabilities(model: Model, texts: Texts) -> np.ndarray:
    """A model of format 2 has a rectifier for these, in place of a quantifier."""
    confidence = model.predict(texts).confidence
    assert confidence
    return confidence.probabilities


def _too_few_labels() -> TermKernelError:
    return TermKernelError(
        f"An estimate needs at least {FEWEST_TEXTS} different labelled texts that no model "
        f"chose. Label random rows from `suggest` with {option('random', 100)}, and fit again."
    )


def _estimates(model: Model, tally: Tally, references: dict[Hashable, Reference]) -> Quantification:
    strata = {
        name: _estimate(model, stratum, references[name], len(references))
        for name, stratum in tally.strata.items()
    }
    low_counts = np.array([tally.unfamiliar, 0])  # the model's own confidence plays no part here
    drift = model.require_calibrator("An estimate").drift_warning(low_counts, tally.total)
    return Quantification(strata, tally.empty, drift)


def _estimate(model: Model, stratum: Stratum, reference: Reference, strata: int) -> StratumEstimate:
    among_new = Prevalence.unknown(len(model.categories))
    if stratum.new and reference.rectifier:
        among_new = reference.rectifier.prevalence(stratum.sums, stratum.new, model.single_label)
    prevalence = among_new.with_known_rows(stratum.new, stratum.total, *_known(model, stratum))

    shifted: list[str] = []
    if stratum.new and reference.predicted:
        is_shifted = reference.predicted.is_shifted(
            stratum.sums, stratum.squares, stratum.new, strata
        )
        shifted = list(compress(model.categories, is_shifted))
    lacking = _labels_lacking(prevalence, stratum, reference)
    return StratumEstimate(prevalence, stratum.total, reference.texts, lacking, shifted)


def _known(model: Model, stratum: Stratum) -> tuple[np.ndarray, np.ndarray]:
    """The sum of the labels of the rows whose texts were trained on, and its variance."""
    assert model.seen
    positions = np.array(list(stratum.repeats), int)
    repeats = np.array(list(stratum.repeats.values()), float)
    labels = model.seen.labels[positions]
    copies = model.seen.copies[positions]
    # Copies beyond the labelled rows themselves may have other labels than those had.
    further = (repeats - copies).clip(0)
    variance = (further + further**2 / copies) @ (labels - labels**2)
    return repeats @ labels, variance.clip(0)  # in an older file, a mean of ones may exceed 1


def _labels_lacking(prevalence: Prevalence, stratum: Stratum, reference: Reference) -> int:
    widest = (prevalence.high - prevalence.low).max()
    if widest <= 2 * WANTED_HALF_WIDTH or not stratum.new:
        return 0
    hardest = np.clip(0.5, prevalence.low, prevalence.high)  # a label varies most at a half
    variance = hardest * (1 - hardest)
    if rectifier := reference.rectifier:
        variance *= rectifier.design_effect * reference.texts / rectifier.rows
    needed = labels_needed(variance.max(), WANTED_HALF_WIDTH, reference.texts + stratum.new)
    return max(needed - reference.texts, 1)
