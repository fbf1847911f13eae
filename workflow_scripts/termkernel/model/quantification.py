"""Quantification: each class's prevalence in a file, as a whole or in each of its strata.

A text that the model was trained on goes by its labels. For the other texts, the mean probability
is corrected by the model's errors on labelled rows. If those may be a random sample of them, that
is prediction-powered inference, and else an adjusted count, which assumes label shift.
Where the rows have a machine's labels, those are blended into the probabilities first.

A stratum is the rows with one value in a column, such as a month, or else the whole file.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from functools import reduce
from itertools import compress
from typing import NamedTuple

import numpy as np

from termkernel.claims.blending import Answer, LabelBlend, MachineLabels, MachineMoments
from termkernel.claims.intervals import FEWEST_TEXTS
from termkernel.claims.prevalence import (
    FEWEST_FOR_WEIGHT,
    NoLabelShiftError,
    Prevalence,
    adjusted_count,
    labels_needed,
)
from termkernel.claims.quantifier import NO_ROW, Quantifier, Reference
from termkernel.claims.sampling import (
    OF_CLASSES,
    Moments,
    are_of_one_period,
    compare,
    differ,
    signs_of,
)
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
LEAST_AGREEMENT = 0.9  # between two runs of one machine
ASK_AGAIN = "Have it label the model's labelled rows too, and give them with the others"

Row = tuple[
    tuple[Hashable, Answer], Content
]  # with the name of its stratum, and a machine's labels


@dataclass
class Stratum:
    new: Moments  # of the rows whose text the model was not trained on
    machine: MachineMoments  # of the same rows
    counted: Moments  # of a machine's labels, on all the rows that have any
    repeats: Counter[int] = field(default_factory=Counter)  # the others, by their place in `Seen`
    # If the rows have dates: those of the new ones, and of the others.
    dates: tuple[Moments, Moments] = (NO_DATES, NO_DATES)

    @property
    def total(self) -> int:
        return self.new.rows + self.repeats.total()

    def add(self, positions: np.ndarray, signs: np.ndarray, machine: MachineLabels) -> None:
        """Of more rows, with their `positions` in `Seen`. Only the new ones need `signs`."""
        new = np.flatnonzero(positions < 0)
        self.repeats.update(positions[positions >= 0].tolist())
        self.new = self.new.joined(Moments.of(signs[new]))
        self.machine = self.machine.joined(MachineMoments.of(machine.take(new), signs[new]))
        self.counted = self.counted.joined(Moments.of(machine.labels[machine.is_given]))


@dataclass
class Tally:
    strata: dict[Hashable, Stratum] = field(default_factory=dict)
    empty: int = 0  # rows without a text, which are in no stratum
    answers: dict[int, Answer] = field(default_factory=dict)  # a machine's, by place in `Seen`

    @property
    def counted(self) -> Moments:
        return reduce(Moments.joined, (each.counted for each in self.strata.values()))


def tally_rows(model: Model, quantifier: Quantifier, rows: Iterable[Row], threads: int) -> Tally:
    assert model.seen
    tally = Tally()
    for whole_batch in batches(rows):
        filled = [(*about, content) for about, content in whole_batch if not content.is_empty]
        tally.empty += len(whole_batch) - len(filled)
        if not filled:
            continue
        names, answers, contents = zip(*filled, strict=True)
        positions = model.seen.positions(contents)
        machine = MachineLabels.of(answers, model.categories)

        is_new = positions < 0
        signs = np.empty((len(filled), len(model.categories) + 2))
        if is_new.any():
            texts = Texts.of_rows(list(compress(contents, is_new)), threads)
            probabilities = quantifier.predictor.probabilities(texts)
            signs[is_new] = signs_of(probabilities, model.familiarity(texts), model.single_label)

        rows_of: dict[Hashable, list[int]] = defaultdict(list)
        for row, (name, position) in enumerate(zip(names, positions.tolist(), strict=True)):
            rows_of[name].append(row)
            if position >= 0 and tally.answers.get(position) is None:
                tally.answers[position] = answers[row]
        for name, own in rows_of.items():
            _stratum(tally, name, model).add(positions[own], signs[own], machine.take(own))
        if time := time_field(model.schema.fields):
            _add_dates(tally, list(zip(names, contents, strict=True)), ~is_new, time)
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


def _stratum(tally: Tally, name: Hashable, model: Model) -> Stratum:
    if name not in tally.strata:
        if len(tally.strata) == MOST_STRATA:
            raise TermKernelError(
                f"{option('by')} gives more than {MOST_STRATA} groups, such as "
                f"{listed(list(tally.strata)[:3])}. Each needs labelled rows of its own, so name a "
                "coarser column: the month, say, in place of the date."
            )
        signs = np.empty((0, len(model.categories) + 2))
        machine = MachineLabels.of([], model.categories)
        of_machine = MachineMoments.of(machine, signs)
        tally.strata[name] = Stratum(Moments.of(signs), of_machine, Moments.of(machine.labels))
    return tally.strata[name]


class StratumEstimate(NamedTuple):
    prevalence: Prevalence
    assumption: str | None  # None if there is no share
    obstacle: str | None  # why its labelled rows give none
    texts: int
    labelled: int  # the random labelled texts that corrected it
    lacking: int  # how many more would bring each interval to WANTED_HALF_WIDTH
    counted: Moments  # of a machine's labels, on the rows that have any
    machine_obstacle: str | None  # why those labels did not help to predict


class Quantification(NamedTuple):
    strata: dict[Hashable, StratumEstimate]
    empty: int  # rows without a text
    # The machine gives the classes at other rates than in training, and was still taken to be the
    # same, since label shift was to be assumed.
    trusts_changed_machine: bool


class Machine(NamedTuple):
    """The file's, as the labelled rows know it."""

    blend: LabelBlend
    is_from_file: bool  # or else the labelled rows have only the labels that the model has kept
    # They have the labels of the machine in training, and the file has the classes at other rates
    # than that one gave. So its machine is another, or its mix of classes is.
    has_other_rates: bool


class AmongNew(NamedTuple):
    prevalence: Prevalence
    assumption: str | None
    reference: Reference  # with the machine's labels, if they helped
    obstacle: str | None = None
    machine_obstacle: str | None = None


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
    model: Model, texts: Iterable[tuple[Answer, Content]], label_shift: bool, threads: int
) -> Quantification:
    """All the model's random rows stand for the file, in it or not. The one stratum is None."""
    quantifier = require_quantifier(model)
    rows = (((None, answer), text) for answer, text in texts)
    tally = tally_rows(model, quantifier, rows, threads)
    references: dict[Hashable, Reference] = {None: quantifier.reference()}
    machine = _machine(model, quantifier, tally)
    found = _estimates(model, quantifier, tally, references, machine, label_shift)
    if obstacle := found.strata[None].obstacle:
        raise TermKernelError(
            "No share can be told. The model's labelled rows are no random sample of these texts. "
            f"Nor can it correct for another mix of classes: {obstacle}. Label random rows "
            f"of these texts, from `suggest` with {option('random', 100)}, and fit again."
        )
    return found


def estimate_by(
    model: Model, rows: Iterable[Row], label_shift: bool, threads: int
) -> Quantification:
    """Only a stratum's own labelled rows stand for it, unless `label_shift` is to be assumed.

    The model may well err otherwise in the next stratum.
    """
    quantifier = require_quantifier(model)
    tally = tally_rows(model, quantifier, rows, threads)
    if label_shift:
        machine = _machine(model, quantifier, tally)
        references = dict.fromkeys(tally.strata, quantifier.reference())
        return _estimates(model, quantifier, tally, references, machine, label_shift)
    # A text that occurs in several strata was drawn from just one, and we cannot tell which.
    strata_with = Counter(position for each in tally.strata.values() for position in each.repeats)
    references = {}
    for name, stratum in tally.strata.items():
        own = [position for position in sorted(stratum.repeats) if strata_with[position] == 1]
        references[name] = quantifier.reference(among=np.array(own, int))
    machine = _machine(model, quantifier, tally, only_from_file=True)
    return _estimates(model, quantifier, tally, references, machine, label_shift)


def _machine(
    model: Model, quantifier: Quantifier, tally: Tally, only_from_file: bool = False
) -> Machine | None:
    """The labelled rows get the file's machine labels, and else those that the model has kept."""
    if not tally.counted.rows:
        return None
    answers: list[Answer] = [None] * len(quantifier.familiarity)
    is_in_file = np.zeros(len(answers), bool)
    for position, answer in tally.answers.items():
        if (row := quantifier.predictor_rows[position]) != NO_ROW:
            answers[row], is_in_file[row] = answer, True
    given, earlier = MachineLabels.of(answers, model.categories), quantifier.machine
    if only_from_file or not earlier or not _may_be_one(given, earlier.labelled):
        return Machine(quantifier.blend(given), is_from_file=True, has_other_rates=False)

    is_in_file &= given.is_given.any()  # or the machine was asked only about the other rows
    labelled = MachineLabels(
        np.where(is_in_file[:, None], given.labels, earlier.labelled.labels),
        np.where(is_in_file, given.is_given, earlier.labelled.is_given),
    )
    return Machine(
        quantifier.blend(labelled),
        is_from_file=bool(2 * given.is_given.sum() > labelled.is_given.sum()),
        has_other_rates=differ(Moments.of_counts(earlier.rows, earlier.counts), tally.counted),
    )


def _may_be_one(these: MachineLabels, those: MachineLabels) -> bool:
    has_both = these.is_given & those.is_given
    agrees = (these.labels == those.labels).all(axis=1)
    return bool(agrees[has_both].sum() >= LEAST_AGREEMENT * has_both.sum())


def _holds_labelled(quantifier: Quantifier, tally: Tally) -> bool:
    """Whether the file has the labelled rows themselves, and not just some of their texts."""
    positions = list({position for each in tally.strata.values() for position in each.repeats})
    return 2 * quantifier.is_random[positions].sum() > quantifier.is_random.sum()


def _estimates(
    model: Model,
    quantifier: Quantifier,
    tally: Tally,
    references: dict[Hashable, Reference],
    machine: Machine | None,
    label_shift: bool,
) -> Quantification:
    holds_labelled = _holds_labelled(quantifier, tally)
    strata = {}
    for name, stratum in tally.strata.items():
        found = _among_new(model, references[name], stratum, machine, label_shift, len(references))
        reference, new = found.reference, stratum.new.rows
        repeats = _repeats(model, stratum, holds_labelled)
        prevalence = found.prevalence.with_repeats(new, repeats, stratum.total)
        # Under label shift it is the model that must get better, by an unknown number of labels.
        is_by_shift = found.assumption == LABEL_SHIFT or found.obstacle
        strata[name] = StratumEstimate(
            prevalence,
            found.assumption,
            found.obstacle,
            texts=stratum.total,
            labelled=reference.texts,
            lacking=0 if is_by_shift else _labels_lacking(prevalence, new, reference),
            counted=stratum.counted,
            machine_obstacle=found.machine_obstacle,
        )
    is_used = any(each.assumption and not each.machine_obstacle for each in strata.values())
    is_trusted = bool(machine and machine.has_other_rates and label_shift and is_used)
    return Quantification(strata, tally.empty, is_trusted)


def _among_new(
    model: Model,
    reference: Reference,
    stratum: Stratum,
    machine: Machine | None,
    label_shift: bool,
    strata: int,
) -> AmongNew:
    new, unknown = stratum.new, Prevalence.unknown(len(model.categories))
    if not (new.rows and reference.texts):
        return AmongNew(unknown, None if new.rows else RANDOM_SAMPLE, reference)
    # Another period has a mix of its own.
    is_shifted = label_shift or (
        bool(time_field(model.schema.fields)) and not are_of_one_period(*stratum.dates, strata)
    )

    unused = None
    if machine and stratum.counted.rows:
        unused = _why_no_blend(machine.blend, reference, stratum, strata)
    if machine and stratum.counted.rows and not unused:
        blended = reference.with_blend(machine.blend)
        blended_new = machine.blend.of_new_rows(new, stratum.machine)
        has_changed = _has_changed(machine, reference, stratum, strata)
        is_shifted = is_shifted or has_changed or _is_no_sample(blended, blended_new, strata)
        # Another machine looks just like another mix, and would be corrected by the wrong errors.
        if is_shifted and not (machine.is_from_file and (label_shift or not has_changed)):
            unused = _why_not_under_shift(machine, has_changed)
        elif not is_shifted and reference.in_time:
            unused = "a model with a date column goes by people's labels alone"
        else:
            reference, new = blended, blended_new

    if not (is_shifted or _is_no_sample(reference, new, strata)):
        found = reference.rectifier.prevalence(new.mean[OF_CLASSES], new.rows, model.single_label)
        return AmongNew(found, RANDOM_SAMPLE, reference, machine_obstacle=unused)
    signs, truth, groups = reference.signs, reference.truth, reference.groups
    try:
        found = adjusted_count(
            signs, truth, groups, new, model.single_label, strata, reference.learned
        )
    except NoLabelShiftError as error:
        return AmongNew(unknown, None, reference, str(error), unused)
    return AmongNew(found, LABEL_SHIFT, reference, machine_obstacle=unused)


def _is_no_sample(reference: Reference, new: Moments, strata: int) -> bool:
    gaps = compare(reference.signs, reference.groups, new, strata)
    # However small, a gap in the classes would bias the shares by more than their intervals allow.
    return bool(gaps.is_significant[OF_CLASSES].any() or gaps.in_texts)


def _has_changed(machine: Machine, reference: Reference, stratum: Stratum, strata: int) -> bool:
    """Whether the machine labels the file otherwise than it did in training."""
    if machine.has_other_rates or machine.is_from_file:
        return machine.has_other_rates
    labelled = machine.blend.machine.take(reference.rows)
    agreement = Moments.of(labelled.agreement(reference.signs))
    return differ(agreement, stratum.machine.agreement, strata)


def _why_no_blend(
    blend: LabelBlend, reference: Reference, stratum: Stratum, strata: int
) -> str | None:
    """Unless the machine has labelled both sides alike, their predictions cannot be compared."""
    labelled = Moments.of(blend.machine.is_given[reference.rows, None])
    new = stratum.machine.is_given
    if not labelled.mean.any():
        return f"no random row has both a person's label and one of this machine's. {ASK_AGAIN}"
    if labelled.rows < FEWEST_FOR_WEIGHT:
        return f"it takes {FEWEST_FOR_WEIGHT} random labelled rows to measure its errors"
    if differ(labelled, new, strata):
        return (
            f"it has labelled {labelled.mean[0]:.0%} of the random labelled rows, but "
            f"{new.mean[0]:.0%} of the others. Have it label the rest"
        )
    return None


def _why_not_under_shift(machine: Machine, has_changed: bool) -> str:
    why = "the mix of classes may have changed, and another machine would look just the same"
    if has_changed:
        why = (
            "it labels these rows otherwise than those that the model was fitted with. Either it "
            "is another machine or prompt, or the mix of classes has changed"
        )
    if machine.is_from_file:
        return f"{why}. If it is the same on all these rows, set {option('label_shift', True)}"
    return f"{why}. {ASK_AGAIN}"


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
