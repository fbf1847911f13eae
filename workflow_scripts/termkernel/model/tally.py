"""One pass over the rows of a file, which keeps for each stratum all that its prevalence needs.

A stratum is the rows with one value in a column, such as a month, or else the whole file.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field

import numpy as np

from termkernel.corpus.fields import Content
from termkernel.errors import TermKernelError
from termkernel.model.batches import batches
from termkernel.model.model import Model
from termkernel.options import option
from termkernel.tables.notes import listed
from termkernel.views.texts import Texts

MOST_STRATA = 500


@dataclass
class Stratum:
    sums: np.ndarray  # per category: of the new rows' probabilities,
    squares: np.ndarray  # and of their squares
    new: int = 0  # the rows whose text the model was not trained on
    repeats: Counter[int] = field(default_factory=Counter)  # the others, by their place in `Seen`

    @property
    def total(self) -> int:
        return self.new + self.repeats.total()


@dataclass
class Tally:
    strata: dict[Hashable, Stratum] = field(default_factory=dict)
    empty: int = 0  # rows without a text, which are in no stratum
    unfamiliar: int = 0  # new rows with unusually many unknown words

    @property
    def total(self) -> int:
        return sum(stratum.total for stratum in self.strata.values())


def tally_rows(
    model: Model,
    probabilities_of: Callable[[Texts], np.ndarray],
    rows: Iterable[tuple[Hashable, Content]],
    threads: int,
) -> Tally:
    """Each of the `rows` is the name of its stratum, and its content."""
    calibrator = model.require_calibrator("An estimate")
    assert model.seen
    tally = Tally()
    for whole_batch in batches(rows):
        batch = [(name, content) for name, content in whole_batch if not content.is_empty]
        tally.empty += len(whole_batch) - len(batch)
        positions = model.seen.positions(content for _, content in batch)
        new_texts = []
        their_strata = []
        for (name, content), position in zip(batch, positions.tolist(), strict=True):
            stratum = _stratum(tally, name, len(model.categories))
            if position >= 0:
                stratum.repeats[position] += 1
            else:
                new_texts.append(content)
                their_strata.append(stratum)
        if not new_texts:
            continue
        texts = Texts.of_rows(new_texts, threads)
        for stratum, probabilities in zip(their_strata, probabilities_of(texts), strict=True):
            stratum.new += 1
            stratum.sums += probabilities
            stratum.squares += probabilities**2
        tally.unfamiliar += int(calibrator.is_unfamiliar(model.familiarity(texts)).sum())
    if not tally.strata:
        raise TermKernelError("No row has a text, so there are no shares to estimate.")
    return tally


def _stratum(tally: Tally, name: Hashable, categories: int) -> Stratum:
    if name not in tally.strata:
        if len(tally.strata) == MOST_STRATA:
            raise TermKernelError(
                f"{option('by')} gives more than {MOST_STRATA} groups, such as "
                f"{listed(list(tally.strata)[:3])}. Each needs labelled rows of its own, so name a "
                "coarser column: the month, say, in place of the date."
            )
        tally.strata[name] = Stratum(np.zeros(categories), np.zeros(categories))
    return tally.strata[name]
