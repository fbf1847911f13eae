"""`termkernel estimate`."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import tee
from pathlib import Path
from typing import Any

import pandas as pd

from termkernel.api import group_order
from termkernel.api.estimating import FIGURES, check_plot, difference_table, estimate
from termkernel.cli.terminal import say, show
from termkernel.data.streaming import open_texts
from termkernel.model.file import load_model
from termkernel.model.quantification import LABEL_SHIFT, RANDOM_SAMPLE, require_quantifier
from termkernel.options import ReadOptions

MOST_DIFFERENCES_UNASKED = 40
ASSUMPTIONS = {
    RANDOM_SAMPLE: "that the labelled rows are a random sample of them",
    LABEL_SHIFT: "label shift: that only their mix of classes differs from the labelled rows'",
}
ORDERS = {
    group_order.TIME: "in order of time",
    group_order.CALENDAR: "in the order of the calendar",
    group_order.NUMBER: "in the order of their numbers",
    group_order.APPEARANCE: "in the order of the file, since their names tell no other for sure",
}


@dataclass(frozen=True)
class Wanted:
    by: str | None
    differences: bool
    label_shift: bool
    plot: Path | None
    as_json: bool


def estimate_file(
    model_file: Path,
    code: Sequence[Path],
    sources: Sequence[Path],
    options: ReadOptions,
    wanted: Wanted,
    threads: int,
) -> None:
    if wanted.plot:
        check_plot(wanted.plot, [model_file, *sources])
    model = load_model(model_file, code)
    require_quantifier(model)  # before any reading
    with open_texts(sources, options, model.schema, counting=True) as stream:
        rows = stream.rows
        groups = None
        if wanted.by:
            rows, same_rows = tee(rows)
            groups = stream.values(wanted.by, "by", same_rows)
        found = estimate(
            model,
            (content for _, content in rows),
            by=groups,
            differences=wanted.differences,
            label_shift=wanted.label_shift,
            plot=wanted.plot,
            threads=threads,
        )
    if not wanted.by:
        found["assumption"] = found.attrs["assumption"]
    if wanted.as_json:
        figures = found if wanted.differences else found[[*FIGURES, "assumption"]]
        print(json.dumps(_nested(figures), indent=2))
    elif wanted.differences:
        show(*_difference_lines(found))
    else:
        show(*(_group_lines(found) if wanted.by else _share_lines(found)))

    if empty := found.attrs["empty"]:
        stream.table.notes.add(f"{empty:,} row(s) have no text, and are not counted")
    said = f"The shares among {found.attrs['texts']:,} text(s), corrected for the model's errors."
    if assumed := " or ".join(ASSUMPTIONS[each] for each in found.assumption.dropna().unique()):
        said += f" {'For each group, they' if wanted.by else 'They'} assume {assumed}."
    if wanted.by:
        said += f" The groups are {ORDERS[found.attrs['order']]}."
    written = [f"Wrote {wanted.plot}."] if wanted.plot else []
    say([*stream.notes, said, *written], stream.warnings)


def _nested(table: pd.DataFrame) -> dict[str, Any]:
    """A level of keys for each level of the index. JSON has null where the table has NaN."""
    nested: dict[str, Any] = {}
    for names, row in table.iterrows():
        inner = nested
        for name in names if table.index.nlevels > 1 else [names]:
            inner = inner.setdefault(str(name), {})
        inner |= {key: None if pd.isna(value) else value for key, value in row.items()}
    return nested


def _share_lines(shares: pd.DataFrame) -> Iterator[str]:
    yield " Share  95% interval      Class"
    for name, share, low, high in shares[FIGURES].itertuples():
        shown = "?" if pd.isna(share) else f"{share:.1%}"
        yield f"{shown:>6}  {low:6.1%} to {high:6.1%}  {name}"


def _group_lines(shares: pd.DataFrame) -> Iterator[str]:
    groups = shares.groupby(level="group", sort=False)
    for name, own in groups:
        texts, labelled = own.texts.iloc[0], own.labelled.iloc[0]
        shift = ", by label shift" if own.assumption.iloc[0] == LABEL_SHIFT else ""
        yield f"{name}: {texts:,} text(s), with {labelled:,} random labelled one(s){shift}"
        yield from _share_lines(own.droplevel("group"))
        yield ""
    differences = len(shares) * (len(groups) - 1) // 2
    if differences > MOST_DIFFERENCES_UNASKED:
        yield "For the differences between the groups, add --differences."
    elif differences:
        yield from _difference_lines(difference_table(shares))


def _difference_lines(differences: pd.DataFrame) -> Iterator[str]:
    yield "Points  95% interval      Difference"
    for (group, other, name), points, low, high in (
        100 * differences.drop(columns="assumption")
    ).itertuples():
        shown = "?" if pd.isna(points) else f"{points:+z.1f}"
        yield f"{shown:>6}  {low:+6.1f} to {high:+6.1f}  {name}: {group} minus {other}"
    yield "Each interval stands alone: of 20 between equal groups, about one misses 0 by chance."
