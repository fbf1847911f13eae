"""The tables and warnings of `estimate`."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from termkernel.confidence.prevalence import FEWEST_FOR_WEIGHT, Prevalence
from termkernel.errors import TermKernelError
from termkernel.model.model import Model
from termkernel.model.quantification import (
    LABEL_SHIFT,
    RANDOM_SAMPLE,
    WANTED_HALF_WIDTH,
    Quantification,
)
from termkernel.options import option
from termkernel.tables.notes import listed, shortened

FIGURES = ["share", "low", "high"]
MOST_GROUPS_TO_COMPARE = 60
SHOWN = 12


def share_table(model: Model, found: Quantification, order: Sequence[Hashable]) -> pd.DataFrame:
    """The index is the group, in this `order`, and the class, the largest first."""
    strata = [found.strata[name] for name in order]
    sizes = np.nansum([each.texts * each.prevalence.value for each in strata], axis=0)
    largest_first = np.argsort(-sizes, kind="stable")
    typed = {str(label): label for label in model.classes}
    classes = [typed[model.categories[column]] for column in largest_first]
    table = pd.DataFrame(
        np.vstack([np.column_stack(each.prevalence)[largest_first] for each in strata]),
        index=pd.MultiIndex.from_product([order, classes], names=["group", "class"]),
        columns=FIGURES,
    )
    table["texts"] = np.repeat([each.texts for each in strata], len(classes))
    table["labelled"] = np.repeat([each.labelled for each in strata], len(classes))
    table["labels_lacking"] = np.repeat([each.lacking for each in strata], len(classes))
    table["assumption"] = np.repeat(
        np.array([each.assumption for each in strata], object), len(classes)
    )
    return table


def difference_table(shares: pd.DataFrame) -> pd.DataFrame:
    """From a `share_table`: for each pair of groups, the later one's share less the earlier's."""
    groups = shares.index.unique("group")
    if not 2 <= len(groups) <= MOST_GROUPS_TO_COMPARE:
        raise TermKernelError(
            f"Differences need from 2 to {MOST_GROUPS_TO_COMPARE} groups, and {option('by')} "
            f"gives {len(groups):,}."
        )
    by_group = shares[FIGURES].to_numpy().reshape(len(groups), -1, len(FIGURES))
    estimates = [Prevalence(*figures.T) for figures in by_group]
    pairs = list(combinations(range(len(groups)), 2))
    differences = [estimates[later].minus(estimates[earlier]) for earlier, later in pairs]
    classes = shares.index.unique("class")
    names = [(groups[later], groups[earlier], name) for earlier, later in pairs for name in classes]
    table = pd.DataFrame(
        np.vstack(list(map(np.column_stack, differences))),
        index=pd.MultiIndex.from_tuples(names, names=["group", "minus", "class"]),
        columns=["difference", "low", "high"],
    )
    is_shifted = shares.assumption.eq(LABEL_SHIFT).to_numpy()[:: len(classes)]
    of_pairs = [LABEL_SHIFT if is_shifted[list(pair)].any() else RANDOM_SAMPLE for pair in pairs]
    assumptions = pd.Series(np.repeat(of_pairs, len(classes)), table.index)
    return table.assign(assumption=assumptions.where(table.difference.notna()))


def warnings_on_groups(found: Quantification, order: Sequence[Hashable]) -> Iterator[str]:
    strata = {name: found.strata[name] for name in order}
    if unlike := {name: each.obstacle for name, each in strata.items() if each.obstacle}:
        yield (
            f"the shares of the group(s) {listed(unlike, SHOWN)} cannot be told. The labelled rows "
            "are no random sample of them, and another mix of classes cannot account for that: "
            f"{next(iter(unlike.values()))}."
        )
    if unknown := [name for name, each in strata.items() if not (each.assumption or each.obstacle)]:
        yield (
            f"the group(s) {listed(unknown, SHOWN)} have no random labelled row among these "
            "texts, so their shares cannot be told. If the model's labelled rows are elsewhere, "
            "give them too, with their groups. If the groups differ only in their mix of classes, "
            f"set {option('label_shift', True)}."
        )
    if few := [
        name
        for name, each in strata.items()
        if each.assumption == RANDOM_SAMPLE and 0 < each.labelled < FEWEST_FOR_WEIGHT
    ]:
        yield (
            f"the group(s) {listed(few, SHOWN)} have fewer than {FEWEST_FOR_WEIGHT} random "
            "labelled rows, too few to measure the model's errors. Their shares rest on those "
            "labels alone."
        )
    lacking = [
        f"{each.lacking:,} in {shortened(str(name))!r}"
        for name, each in strata.items()
        if each.lacking
    ]
    if lacking:
        rest = f", and some in {len(lacking) - SHOWN:,} other groups" if lacking[SHOWN:] else ""
        yield (
            f"more labels are needed for intervals of ±{100 * WANTED_HALF_WIDTH:.0f} points: "
            f"about {', '.join(lacking[:SHOWN])}{rest}. Label that many more random rows of each "
            "group, and fit again."
        )
