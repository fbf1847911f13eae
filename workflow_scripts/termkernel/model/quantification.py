"""Quantification: each class's prevalence in a file, as a whole or in each of its strata.

A text that the model was trained on goes by its labels. For the other texts, the mean probability
is corrected by the model's errors on labelled rows. If those may be a random sample of them, that
is prediction-powered inference, and else an adjusted count, which assumes label shift.

A stratum is the rows with one value in a column, such as a month, or else the whole file.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from termkernel.claims.intervals import FEWEST_TEXTS
from termkernel.claims.prevalence import (
    NoLabelShiftError,
    Prevalence,
    adjusted_count,
    labels_needed,
)
from termkernel.claims.quantifier import Quantifier, Reference
from termkernel.claims.sampling import OF_CLASSES, Moments, are_of_one_period, compare, signs_of
from termkernel.data.fields import Content, time_field
from termkernel.errors import TermKernelError
from termkernel.features.texts import Texts
from termkernel.io.notes import listed
from termkernel.model.model import Model
from termkernel.model.predicting import batches
from termkernel.options import option

MOST_STRATA = 500
NO_DATES = Moments.of(np.empty((0, 1)))

WANTED_HALF_WIDTH = 0.1  # a stratum with a wider interval is told how many labels it lacks
RANDOM_SAMPLE = "random sample"
LABEL_SHIFT = "label shift"


@dataclass
class Stratum:
    new: Moments  # of the rows whose text the model was not trained on
    repeats: Counter[int] = field(default_factory=Counter)  # the others, by their place in `Seen`
    # If the rows have dates: those of the new ones, and of the others.
    dates: tuple[Moments, Moments] = (NO_DATES, NO_DATES)

    @property
    def total(self) -> int:
        return self.new.rows + self.repeats.total()


@dataclass
class Tally:
    strata: dict[Hashable, Stratum] = field(default_factory=dict)
    empty: int = 0  # rows without a text, which are in no stratum


def tally_rows(
    model: Model, quantifier: Quantifier, rows: Iterable[tuple[Hashable, Content]], threads: int
) -> Tally:
    """Each of the `rows` is the name of its stratum, and its content."""
    assert model.seen
    tally = Tally()
    for whole_batch in batches(rows):
        batch = [(name, content) for name, content in whole_batch if not content.is_empty]
        tally.empty += len(whole_batch) - len(batch)
        positions = model.seen.positions(content for _, content in batch)
        new_texts: list[Content] = []
        rows_of: dict[Hashable, list[int]] = defaultdict(list)
        for (name, content), position in zip(batch, positions.tolist(), strict=True):
            stratum = _stratum(tally, name, len(model.categories))
            if position >= 0:
                stratum.repeats[position] += 1
            else:
                rows_of[name].append(len(new_texts))
                new_texts.append(content)
        if time := time_field(model.schema.fields):
            _add_dates(tally, batch, positions >= 0, time)
        if not new_texts:
            continue
        texts = Texts.of_rows(new_texts, threads)
        probabilities = quantifier.predictor.probabilities(texts)
        signs = signs_of(probabilities, model.familiarity(texts), model.single_label)
        for name, own in rows_of.items():
            tally.strata[name].new = tally.strata[name].new.joined(Moments.of(signs[own]))
    if not tally.strata:
        raise TermKernelError("No row has a text, so there are no shares to estimate.")
    return tally


def _add_dates(
    tally: Tally, batch: list[tuple[Hashable, Content]], is_seen: np.ndarray, time: str
) -> None:
    dates: dict[Hashable, tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
    for (name, content), side in zip(batch, is_seen.tolist(), strict=True):
        if isinstance(date := content.fields[time], float):
            dates[name][side].append(date)
    for name, sides in dates.items():
        pairs = zip(tally.strata[name].dates, sides, strict=True)
        new, seen = (old.joined(Moments.of(np.array(more)[:, None])) for old, more in pairs)
        tally.strata[name].dates = new, seen


def _stratum(tally: Tally, name: Hashable, categories: int) -> Stratum:
    if name not in tally.strata:
        if len(tally.strata) == MOST_STRATA:
            raise TermKernelError(
                f"{option('by')} gives more than {MOST_STRATA} groups, such as "
                f"{listed(list(tally.strata)[:3])}. Each needs labelled rows of its own, so name a "
                "coarser column: the month, say, in place of the date."
            )
        tally.strata[name] = Stratum(Moments.of(np.empty((0, categories + 2))))
    return tally.strata[name]


class StratumEstimate(NamedTuple):
    prevalence: Prevalence
    assumption: str | None  # None if there is no share
    obstacle: str | None  # why its labelled rows give none
    texts: int
    labelled: int  # the random labelled texts that corrected it
    lacking: int  # how many more would bring each interval to WANTED_HALF_WIDTH


class Quantification(NamedTuple):
    strata: dict[Hashable, StratumEstimate]
    empty: int  # rows without a text


def require_quantifier(model: Model) -> Quantifier:
    calibrator = model.require_calibrator("An estimate")
    if model.claims.quantifier:
        return model.claims.quantifier
    if len(calibrator.reference) >= FEWEST_TEXTS:
        raise TermKernelError("This model does not keep what unbiased shares need. Fit it again.")
    raise TermKernelError(
        f"An estimate needs at least {FEWEST_TEXTS} different labelled texts that no model "
        f"chose. Label random rows from `suggest` with {option('random', 100)}, and fit again."
    )


def estimate_whole(
    model: Model, texts: Iterable[Content], label_shift: bool, threads: int
) -> Quantification:
    """All the model's random rows stand for the file, in it or not. The one stratum is None."""
    quantifier = require_quantifier(model)
    tally = tally_rows(model, quantifier, ((None, text) for text in texts), threads)
    found = _estimates(model, quantifier, tally, {None: quantifier.reference()}, label_shift)
    if obstacle := found.strata[None].obstacle:
        raise TermKernelError(
            "No share can be told. The model's labelled rows are no random sample of these texts, "
            f"and another mix of classes cannot account for that: {obstacle}. Label random rows "
            f"of these texts, from `suggest` with {option('random', 100)}, and fit again."
        )
    return found


def estimate_by(
    model: Model, rows: Iterable[tuple[Hashable, Content]], label_shift: bool, threads: int
) -> Quantification:
    """Only a stratum's own labelled rows stand for it, unless `label_shift` is to be assumed.

    The model may well err otherwise in the next stratum.
    """
    quantifier = require_quantifier(model)
    tally = tally_rows(model, quantifier, rows, threads)
    if label_shift:
        references = dict.fromkeys(tally.strata, quantifier.reference())
        return _estimates(model, quantifier, tally, references, label_shift)
    # A text that occurs in several strata was drawn from just one, and we cannot tell which.
    strata_with = Counter(position for each in tally.strata.values() for position in each.repeats)
    references = {}
    for name, stratum in tally.strata.items():
        own = [position for position in sorted(stratum.repeats) if strata_with[position] == 1]
        references[name] = quantifier.reference(among=np.array(own, int))
    return _estimates(model, quantifier, tally, references, label_shift)


def _holds_labelled(quantifier: Quantifier, tally: Tally) -> bool:
    """Whether the file has the labelled rows themselves, and not just some of their texts."""
    positions = list({position for each in tally.strata.values() for position in each.repeats})
    return 2 * quantifier.is_random[positions].sum() > quantifier.is_random.sum()


def _estimates(
    model: Model,
    quantifier: Quantifier,
    tally: Tally,
    references: dict[Hashable, Reference],
    label_shift: bool,
) -> Quantification:
    holds_labelled = _holds_labelled(quantifier, tally)
    strata = {}
    for name, stratum in tally.strata.items():
        reference, new = references[name], stratum.new
        among_new = Prevalence.unknown(len(model.categories))
        assumption = None if new.rows else RANDOM_SAMPLE
        obstacle = None
        # Another period has a mix of its own.
        is_shifted = label_shift or (
            bool(time_field(model.schema.fields))
            and not are_of_one_period(*stratum.dates, len(references))
        )
        if new.rows and reference.texts:
            try:
                among_new, assumption = _among_new(
                    model, reference, new, is_shifted, len(references)
                )
            except NoLabelShiftError as error:
                obstacle = str(error)
        repeats = _repeats(model, stratum, holds_labelled)
        prevalence = among_new.with_repeats(new.rows, repeats, stratum.total)
        # Under label shift it is the model that must get better, by an unknown number of labels.
        is_by_shift = assumption == LABEL_SHIFT or obstacle
        lacking = 0 if is_by_shift else _labels_lacking(prevalence, new.rows, reference)
        strata[name] = StratumEstimate(
            prevalence, assumption, obstacle, stratum.total, reference.texts, lacking
        )
    return Quantification(strata, tally.empty)


def _among_new(
    model: Model, reference: Reference, new: Moments, label_shift: bool, strata: int
) -> tuple[Prevalence, str]:
    """With the assumption that it rests on."""
    signs, truth, groups = reference.signs, reference.truth, reference.groups
    gaps = compare(signs, groups, new, strata)
    # However small, a gap in the classes would bias the shares by more than their intervals allow.
    if label_shift or gaps.is_significant[OF_CLASSES].any() or gaps.in_texts:
        return adjusted_count(signs, truth, groups, new, model.single_label, strata), LABEL_SHIFT
    found = reference.rectifier.prevalence(new.mean[OF_CLASSES], new.rows, model.single_label)
    return found, RANDOM_SAMPLE


def _repeats(model: Model, stratum: Stratum, holds_labelled: bool) -> Prevalence:
    """The classes' counts among the rows whose texts were trained on."""
    assert model.seen
    positions = np.array(list(stratum.repeats), int)
    repeats = np.array(list(stratum.repeats.values()), float)
    labelled = model.seen.copies[positions]
    # A part of the training file has some of its rows, and next month's only their stock phrases.
    own = np.where(holds_labelled | (labelled == 1), np.minimum(repeats, labelled), 0)
    return Prevalence.of_repeats(model.seen.labels[positions], labelled, own, repeats - own)


def _labels_lacking(prevalence: Prevalence, new: int, reference: Reference) -> int:
    widest = (prevalence.high - prevalence.low).max()
    if widest <= 2 * WANTED_HALF_WIDTH or not new:
        return 0
    hardest = np.clip(0.5, prevalence.low, prevalence.high)  # a label varies most at a half
    variance = hardest * (1 - hardest)
    if reference.texts:
        rectifier = reference.rectifier
        variance *= rectifier.design_effect * reference.texts / rectifier.rows
    needed = labels_needed(variance.max(), WANTED_HALF_WIDTH, reference.texts + new)
    return max(needed - reference.texts, 1)
