"""One pass over the rows of a file, which keeps for each stratum all that its prevalence needs.

A stratum is the rows with one value in a column, such as a month, or else the whole file.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

import numpy as np

from termkernel.confidence.sampling import Moments, signs_of
from termkernel.corpus.fields import Content, time_field
from termkernel.errors import TermKernelError
from termkernel.model.batches import batches
from termkernel.model.model import Model
from termkernel.model.quantifier import Quantifier
from termkernel.options import option
from termkernel.tables.notes import listed
from termkernel.views.texts import Texts

MOST_STRATA = 500
NO_DATES = Moments.of(np.empty((0, 1)))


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
        if time := time_field(model.fields):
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
