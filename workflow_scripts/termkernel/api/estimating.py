"""`termkernel.estimate`."""

import os
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

import pandas as pd

from termkernel.api import shares
from termkernel.api.arguments import model_of
from termkernel.api.group_order import BLANK_GROUP, in_order
from termkernel.corpus.classes import class_key
from termkernel.corpus.fields import Content
from termkernel.errors import TermKernelError, warn
from termkernel.model import inputs
from termkernel.model.model import Model
from termkernel.model.quantification import estimate_by, estimate_whole
from termkernel.model.table_inputs import read_rows
from termkernel.options import called_through, option
from termkernel.storage.edits import keeping_edits, kept_warnings, was_written_by_us
from termkernel.storage.replacing import check_replaceable, check_writable
from termkernel.tables.notes import listed
from termkernel.tables.table import tidy

PLOT_SUFFIXES = (".png", ".svg", ".pdf")


@called_through("function")
def estimate(
    model: Any,
    X: Any,
    *,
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
    if by is None:
        found = estimate_whole(fitted, _contents(fitted, X), label_shift, threads)
        table = shares.share_table(fitted, found, [None]).droplevel("group")[shares.FIGURES]
    else:
        X, groups = _texts_and_groups(fitted, X, by)
        found = estimate_by(fitted, _grouped_texts(fitted, X, groups), label_shift, threads)
        order = in_order(list(found.strata), groups)
        table = shares.share_table(fitted, found, order)
        for warning in shares.warnings_on_groups(found, order):
            warn(warning)
    if target:
        _write_plot(table, target)
    if differences:
        table = shares.difference_table(table)
    table.attrs = {"texts": sum(each.texts for each in found.strata.values()), "empty": found.empty}
    if by is None:
        table.attrs["assumption"] = found.strata[None].assumption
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
        yield from read_rows(X, model.text_columns, model.fields)
        return
    for position, row in enumerate(X):
        if isinstance(row, Content):  # from the command
            yield row
        elif model.fields:
            raise TermKernelError("This model reads a table, so X cannot be an iterator.")
        else:
            yield Content(inputs.as_text(row, position))


def _texts_and_groups(model: Model, X: Any, by: Any) -> tuple[Any, Iterable[Any]]:
    if isinstance(by, str):
        if not (isinstance(X, pd.DataFrame) and by in X.columns):
            columns = (
                f" Its columns are {listed(X.columns)}." if isinstance(X, pd.DataFrame) else ""
            )
            raise TermKernelError(f"X has no column {by!r} to group by.{columns}")
        groups = X[by]
        if by not in (*model.text_columns, *(field.name for field in model.fields)):
            X = X.drop(columns=by)
    else:
        groups = by
    if isinstance(groups, pd.DataFrame) or not isinstance(groups, Iterable):
        raise TermKernelError("by needs one column's name, or a value for each text.")
    if slips := inputs.misalignments(X, by=groups):
        raise TermKernelError(slips[0])
    return X, groups


def _grouped_texts(
    model: Model, X: Any, groups: Iterable[Any]
) -> Iterator[tuple[Hashable, Content]]:
    """Of several spellings of a group, the first is its name."""
    spellings: dict[str, str] = {}
    ended = object()
    for group, text in zip_longest(groups, _contents(model, X), fillvalue=ended):
        if group is ended or not isinstance(text, Content) or not isinstance(group, Hashable):
            raise TermKernelError("by needs one column's name, or a value for each text.")
        if inputs.is_missing(group) or not tidy(group):
            yield BLANK_GROUP, text
        elif isinstance(group, str):
            yield spellings.setdefault(class_key(tidy(group)), tidy(group)), text
        else:
            yield group, text


def _write_plot(table: pd.DataFrame, target: Path) -> None:
    from termkernel.reporting.shares_plot import save_shares  # matplotlib is slow to load

    with keeping_edits(target) as output:
        save_shares(table, output.scratch, target.suffix.lower().removeprefix("."))
    for warning in kept_warnings(target, output.kept):
        warn(warning)
