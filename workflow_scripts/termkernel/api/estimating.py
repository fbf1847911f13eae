"""`termkernel.estimate`."""

import os
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import combinations, islice, repeat, zip_longest
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd

from termkernel.api.arguments import model_of
from termkernel.api.group_order import BLANK_GROUP, in_order
from termkernel.claims.blending import Answer
from termkernel.claims.prevalence import FEWEST_FOR_WEIGHT, Prevalence
from termkernel.data import frames
from termkernel.data.classes import class_key
from termkernel.data.dataset import Schema
from termkernel.data.fields import Content
from termkernel.data.frame_labels import read_answers
from termkernel.data.frames import read_rows
from termkernel.data.machine_labels import KnownAnswers
from termkernel.errors import TermKernelError, warn
from termkernel.io.edits import keeping_edits, kept_warnings, was_written_by_us
from termkernel.io.notes import Notes, inflected, listed, shortened, the_named
from termkernel.io.saving import check_replaceable, check_writable
from termkernel.io.table import tidy
from termkernel.model.model import Model
from termkernel.model.predicting import ROWS_PER_BATCH
from termkernel.model.quantification import (
    LABEL_SHIFT,
    RANDOM_SAMPLE,
    WANTED_HALF_WIDTH,
    Quantification,
    Row,
    estimate_by,
    estimate_whole,
)
from termkernel.options import called_through, option

PLOT_SUFFIXES = (".png", ".svg", ".pdf")

FIGURES = ["share", "low", "high"]
OF_COUNTING = ["counted", "miscount", "miscount_low", "miscount_high"]
ONE_FOR_EACH = "{} needs one column's name, or a value for each text."
MOST_GROUPS_TO_COMPARE = 60
SHOWN = 12


@called_through("function")
def estimate(
    model: Any,
    X: Any,
    *,
    machine_labels: Any = None,
    by: Any = None,
    differences: bool = False,
    label_shift: bool = False,
    plot: str | os.PathLike[str] | None = None,
    threads: int = 1,
) -> pd.DataFrame:
    """Estimate each class's share of the texts, corrected for the model's errors: quantification.

    It tests whether the model's labelled rows are a random sample of the texts. If not, it assumes
    label shift: that only the classes' mix differs. If that cannot hold either, it is an error.

    Parameters
    ----------
    model : TermKernelClassifier, or the path of a model file
        It must have probabilities, as the AUTO methods do.
    X : texts, as in `TermKernelClassifier.fit`, or an iterator of them
        An iterator is read a batch at a time. Rows without a text are not counted.
    machine_labels : str or array-like, optional
        A column of X, or for each text the label of a language model, a rule or an older system,
        or None. They narrow the intervals, as far as the model's labelled rows bear them out. So
        those rows need that machine's labels too, in X or from `fit`.
    by : str or array-like, optional
        A column of X, or a value for each text, such as its month. Each group then gets shares of
        its own, from its own labelled rows, so X must hold those rows too.
    differences : bool, default=False
        With `by`: return the differences between each pair of groups in place of the shares.
    label_shift : bool, default=False
        Assume label shift without that test, which may miss a small one. With `by`, all the
        labelled rows then serve each group.
    plot : str or Path, optional
        Also draw the shares in this .png, .svg or .pdf file.
    threads : int, default=1

    Returns
    -------
    DataFrame
        A row for each class, largest first, with its `share`, and the `low` and `high` of its 95%
        interval. `attrs["texts"]` and `attrs["empty"]` count the rows with and without a text,
        and `attrs["assumption"]` is "random sample" or "label shift".
        With `by`, the index is the group and the class. The group's `texts` are counted too, the
        random `labelled` ones among them, and the `labels_lacking` for intervals of ±10 points.
        Its `assumption` is a column. Where none holds, that is missing, and its shares are NaN.
        `attrs["order"]` says what the groups are sorted by: "time", "calendar", "number",
        "category", or their first "appearance".
        With `machine_labels`, `counted` is the share among those labels. `miscount` is that less
        the `share`, and its interval runs from `miscount_low` to `miscount_high`.
        `attrs["machine_labelled"]` counts the texts that have such a label.

    References
    ----------
    Zrnic and Candès, "Cross-prediction-powered inference", 2024.
    Angelopoulos, Duchi and Zrnic, "PPI++: efficient prediction-powered inference", 2023.
    Bella and others, "Quantification via probability estimators", 2010.

    Examples
    --------
    >>> from termkernel import TermKernelClassifier
    >>> words = ["parcel", "invoice"] * 150 + ["parcel", "parcel lost", "parcel wet"] * 100
    >>> texts = [f"{word} {n}" for n, word in enumerate(words)]
    >>> labels = ["billing" if word == "invoice" else "post" for word in words]
    >>> model = TermKernelClassifier().fit(texts[::5], labels[::5])
    >>> estimate(model, texts).share.round(2).to_dict()
    {'post': 0.75, 'billing': 0.25}
    >>> by_month = estimate(model, texts, by=["May"] * 300 + ["June"] * 300)
    >>> by_month.share.unstack().billing.round(2).to_dict()
    {'June': 0.0, 'May': 0.5}
    """
    if differences and by is None:
        raise TermKernelError(f"Differences are between groups: name those with {option('by')}.")
    target = None if plot is None else Path(plot).expanduser()
    if target:
        check_plot(target, [])
    fitted = model_of(model)
    X, groups, machine_labels = _without_columns(fitted, X, by=by, machine_labels=machine_labels)
    texts = _answered_texts(fitted, X, machine_labels)
    if by is None:
        found = estimate_whole(fitted, texts, label_shift, threads)
        order: list[Hashable] = [None]
        table = share_table(fitted, found, order).droplevel("group")[FIGURES]
    else:
        found = estimate_by(fitted, _grouped(groups, texts), label_shift, threads)
        order, ordered_by = in_order(list(found.strata), groups)
        table = share_table(fitted, found, order)
        for warning in warnings_on_groups(found, order):
            warn(warning)
    if machine_labels is not None:
        table = with_counting(table, fitted, found, order)
        for warning in warnings_on_machine(found, order):
            warn(warning)
    if target:
        _write_plot(table, target)
    if differences:
        table = difference_table(table)
    table.attrs = {"texts": sum(each.texts for each in found.strata.values()), "empty": found.empty}
    if machine_labels is not None:
        table.attrs["machine_labelled"] = sum(each.counted.rows for each in found.strata.values())
    if by is None:
        table.attrs["assumption"] = found.strata[None].assumption
    else:
        table.attrs["order"] = ordered_by
    return table


def check_plot(plot: Path, given: Sequence[Path]) -> None:
    """Refuse, before any work, a name that is not ours to write."""
    if plot.suffix.lower() not in PLOT_SUFFIXES:
        raise TermKernelError(f"{plot}: a plot's name ends in one of {', '.join(PLOT_SUFFIXES)}.")
    other = f"Give {option('plot')} another name"
    check_replaceable(plot, given, "a plot from `estimate`", was_written_by_us, other)
    check_writable(plot)


def _contents(model: Model, X: Any) -> Iterator[Content]:
    if not isinstance(X, Iterator):
        yield from read_rows(X, model.schema)
        return
    for position, row in enumerate(X):
        if isinstance(row, Content):  # from the command
            yield row
        elif model.schema.fields:
            raise TermKernelError("This model reads a table, so X cannot be an iterator.")
        else:
            yield Content(frames.as_text(row, position))


def _without_columns(model: Model, X: Any, **arguments: Any) -> tuple[Any, ...]:
    """X, and then each argument's values. One that names a column takes it out of X."""
    read = {*model.schema.text_columns, *(field.name for field in model.schema.fields)}
    names = {key: name for key, name in arguments.items() if isinstance(name, str)}
    for key, name in names.items():
        if not (isinstance(X, pd.DataFrame) and name in X.columns):
            columns = (
                f" Its columns are {listed(X.columns)}." if isinstance(X, pd.DataFrame) else ""
            )
            raise TermKernelError(f"X has no column {name!r} for {key}.{columns}")
        arguments[key] = X[name]
    if names:
        X = X.drop(columns=list({*names.values()} - read))
    frames.check_aligned(X, **arguments)
    return X, *arguments.values()


def _answered_texts(model: Model, X: Any, machine_labels: Any) -> Iterator[tuple[Answer, Content]]:
    if machine_labels is None:
        yield from zip(repeat(None), _contents(model, X))
        return
    known = KnownAnswers(model.schema.names, model.single_label, model.schema.renaming)
    ended = object()
    answers = _answers(model.schema, machine_labels)
    for answer, text in zip_longest(answers, _contents(model, X), fillvalue=ended):
        if answer is ended or not isinstance(text, Content):
            raise TermKernelError(ONE_FOR_EACH.format("machine_labels"))
        yield known.labels(cast(Answer, answer)), text
    known.report(notes := Notes("machine_labels"))
    for warning in notes.warnings:
        warn(warning)


def _answers(schema: Schema, machine_labels: Any) -> Iterable[Answer]:
    columns = schema.classes if schema.indicator else []
    if not isinstance(machine_labels, Iterable):
        raise TermKernelError(ONE_FOR_EACH.format("machine_labels"))
    if not isinstance(machine_labels, Iterator):
        return read_answers(machine_labels, columns, schema.separator)[0]
    parts = iter(lambda: list(islice(machine_labels, ROWS_PER_BATCH)), [])
    return (each for part in parts for each in read_answers(part, columns, schema.separator)[0])


def _grouped(groups: Any, texts: Iterable[tuple[Answer, Content]]) -> Iterator[Row]:
    """Of several spellings of a group, the first is its name."""
    if isinstance(groups, pd.DataFrame) or not isinstance(groups, Iterable):
        raise TermKernelError(ONE_FOR_EACH.format("by"))
    spellings: dict[str, str] = {}
    ended = object()
    for group, row in zip_longest(groups, texts, fillvalue=ended):
        if group is ended or not isinstance(row, tuple) or not isinstance(group, Hashable):
            raise TermKernelError(ONE_FOR_EACH.format("by"))
        answer, text = row
        if frames.is_missing(group) or not tidy(group):
            yield (BLANK_GROUP, answer), text
        elif isinstance(group, str):
            yield (spellings.setdefault(class_key(tidy(group)), tidy(group)), answer), text
        else:
            yield (group, answer), text


def _write_plot(table: pd.DataFrame, target: Path) -> None:
    from termkernel.reporting.shares_plot import save_shares  # matplotlib is slow to load

    with keeping_edits(target) as output:
        save_shares(table, output.scratch, target.suffix.lower().removeprefix("."))
    for warning in kept_warnings(target, output.kept):
        warn(warning)


def share_table(model: Model, found: Quantification, order: Sequence[Hashable]) -> pd.DataFrame:
    """The index is the group, in this `order`, and the class, the largest first."""
    strata = [found.strata[name] for name in order]
    sizes = np.nansum([each.texts * each.prevalence.value for each in strata], axis=0)
    largest_first = np.argsort(-sizes, kind="stable")
    typed = {str(label): label for label in model.schema.classes}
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


def with_counting(
    shares: pd.DataFrame, model: Model, found: Quantification, order: Sequence[Hashable]
) -> pd.DataFrame:
    """What merely counting a machine's labels gives. That is known, so its error is as sure as
    the share."""
    columns = [model.categories.index(str(name)) for name in shares.index.unique("class")]
    tallies = (found.strata[name].counted for name in order)
    counted = np.concatenate([np.where(each.rows, each.mean[columns], np.nan) for each in tallies])
    errors = (counted - shares[column] for column in ("share", "high", "low"))
    return shares.assign(**dict(zip(OF_COUNTING, (counted, *errors), strict=True)))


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


def warnings_on_machine(found: Quantification, order: Sequence[Hashable]) -> Iterator[str]:
    if not any(each.counted.rows for each in found.strata.values()):
        yield "no text has a machine's label that is one of the model's classes."
    if unused := [name for name in order if found.strata[name].machine_obstacle]:
        where = "" if unused == [None] else f" in {the_named('group', unused, SHOWN)}"
        why = found.strata[unused[0]].machine_obstacle
        first = f"in {listed(unused[:1])}, " if unused[1:] else ""
        yield f"the shares{where} do not use the machine's labels: {first}{why}."
    if found.trusts_changed_machine:
        yield (
            "the machine gives the classes at other rates than when the model was fitted, which "
            "is taken for a change in their mix. The shares hold only if it is the same machine, "
            "with the same prompt. If not, leave its labels out."
        )


def warnings_on_groups(found: Quantification, order: Sequence[Hashable]) -> Iterator[str]:
    strata = {name: found.strata[name] for name in order}
    if unlike := {name: each.obstacle for name, each in strata.items() if each.obstacle}:
        yield (
            f"the shares in {the_named('group', unlike, SHOWN)} cannot be told. The labelled rows "
            "are no random sample of those texts. Nor can the model correct for another mix of "
            f"classes: {next(iter(unlike.values()))}."
        )
    if unknown := [name for name, each in strata.items() if not (each.assumption or each.obstacle)]:
        yield (
            f"there is no random labelled row in {the_named('group', unknown, SHOWN)}, so the "
            "shares there cannot be told. If the model's labelled rows are in another file, "
            "give them too, with their groups. If the groups differ only in their mix of classes, "
            f"set {option('label_shift', True)}."
        )
    if few := [
        name
        for name, each in strata.items()
        if each.assumption == RANDOM_SAMPLE and 0 < each.labelled < FEWEST_FOR_WEIGHT
    ]:
        yield (
            f"{the_named('group', few, SHOWN)} {inflected(len(few), 'has', 'have')} fewer than "
            f"{FEWEST_FOR_WEIGHT} random labelled rows, too few to measure the model's errors. "
            "The shares there rest on those labels alone."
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
