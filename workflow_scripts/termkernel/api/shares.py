"""The tables and warnings of `estimate`."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from termkernel.confidence.prevalence import FEWEST_FOR_WEIGHT, Prevalence
from termkernel.errors import TermKernelError
from termkernel.model.model import Model
from termkernel.model.quantification import WANTED_HALF_WIDTH, Quantification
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
    return pd.DataFrame(
        np.vstack(list(map(np.column_stack, differences))),
        index=pd.MultiIndex.from_tuples(names, names=["group", "minus", "class"]),
        columns=["difference", "low", "high"],
    )


def warnings_on_whole(model: Model, found: Quantification) -> Iterator[str]:
    if found.drift:
        yield found.drift
    if shifted := found.strata[None].shifted:
        yield (
            "the labelled rows do not look like a random sample of these texts: the model sees "
            f"{listed(shifted, 5)} at another rate in them. The shares then lean towards the "
            "labelled rows', and the intervals do not hold."
        )
    if not model.quantifier:
        yield (
            "this model is from an earlier version, whose shares could be a few points off, "
            "unnoticed by their intervals. Fit it again before you report them."
        )


def warnings_on_groups(found: Quantification, order: Sequence[Hashable]) -> Iterator[str]:
    strata = {name: found.strata[name] for name in order}
    if found.drift:
        yield found.drift
    if shifted := [name for name, each in strata.items() if each.shifted]:
        yield (
            f"in the group(s) {listed(shifted, SHOWN)}, the labelled rows do not look like a "
            "random sample: the model sees some class at another rate in them. Those shares lean "
            "towards the labelled rows', and their intervals do not hold."
        )
    if unknown := [name for name, each in strata.items() if np.isnan(each.prevalence.value[0])]:
        yield (
            f"the group(s) {listed(unknown, SHOWN)} have no random labelled row among these "
            "texts, so their shares cannot be told. If the model's labelled rows are elsewhere, "
            "give them too, with their groups."
        )
    if few := [name for name, each in strata.items() if 0 < each.labelled < FEWEST_FOR_WEIGHT]:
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
