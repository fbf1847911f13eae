"""`termkernel estimate`."""

import json
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from itertools import tee
from pathlib import Path
from typing import Any

import pandas as pd

from termkernel.api import group_order
from termkernel.api.estimating import FIGURES, OF_COUNTING, check_plot, difference_table, estimate
from termkernel.cli.project import Inputs
from termkernel.cli.terminal import say, say_what_was_read, show
from termkernel.data.columns import find_column
from termkernel.data.fields import Content
from termkernel.data.files import open_one_of, reading_of
from termkernel.data.labels import machine_answer
from termkernel.data.machine_labels import KnownAnswers
from termkernel.data.reading import read_for_model
from termkernel.data.records import columns_of
from termkernel.data.rows import has_column
from termkernel.data.sheets import sheet_kind
from termkernel.data.streaming import FILE_COLUMN, TextStream, open_texts
from termkernel.io.notes import Notes, counted
from termkernel.io.table import Row, Table
from termkernel.model.file import load_model
from termkernel.model.model import Model
from termkernel.model.quantification import LABEL_SHIFT, RANDOM_SAMPLE, require_quantifier
from termkernel.options import ReadOptions, option

MOST_DIFFERENCES_UNASKED = 40
ASSUMPTIONS = {
    RANDOM_SAMPLE: "that the model's labelled rows are a random sample of these texts",
    LABEL_SHIFT: "that they differ from the model's labelled rows only in the mix of classes "
    "(label shift)",
}
ORDERS = {
    group_order.TIME: "in order of time",
    group_order.CALENDAR: "in the order of the calendar",
    group_order.NUMBER: "in the order of their numbers",
    group_order.APPEARANCE: "in the order of the file",
}


@dataclass(frozen=True)
class Wanted:
    by: str | None
    differences: bool
    label_shift: bool
    plot: Path | None
    as_json: bool


def estimate_file(inputs: Inputs, code: Sequence[Path], wanted: Wanted, threads: int) -> None:
    options = inputs.options
    if wanted.plot:
        check_plot(wanted.plot, [inputs.model, *inputs.sources])
    model = load_model(inputs.model, code)
    quantifier = require_quantifier(model)  # before any reading
    known = KnownAnswers(model.schema.names, model.single_label, model.schema.renaming)
    with _opened(inputs, model) as stream:
        rows = stream.rows
        groups = answers = None
        if options.machine_label:
            rows, same_rows = tee(rows)
            column = find_column(stream.table, options.machine_label, "machine_label")
            separator = options.separator or model.schema.separator
            cells = (row.cells[column] for row, _ in same_rows)
            answers = (known.labels(machine_answer(cell, separator)) for cell in cells)
        if wanted.by:
            rows, same_rows = tee(rows)
            groups = stream.values(wanted.by, "by", same_rows)
        found = estimate(
            model,
            (content for _, content in rows),
            machine_labels=answers,
            by=groups,
            differences=wanted.differences,
            label_shift=wanted.label_shift,
            plot=wanted.plot,
            threads=threads,
        )
    if not wanted.by:
        found["assumption"] = found.attrs["assumption"]
    if wanted.as_json:
        keys = [*FIGURES, "assumption", *(OF_COUNTING if options.machine_label else ())]
        print(json.dumps(_nested(found if wanted.differences else found[keys]), indent=2))
    elif wanted.differences:
        show(*_difference_lines(found))
    else:
        show(*(_group_lines(found) if wanted.by else _share_lines(found)))

    known.report(stream.table.notes)
    texts = counted_rows = counted(found.attrs["texts"], "text")
    if empty := found.attrs["empty"]:
        counted_rows += f", not counting {counted(empty, 'row')} with no text"
    said = f"The shares among {texts}, corrected for the model's errors."
    if assumed := " or ".join(ASSUMPTIONS[each] for each in found.assumption.dropna().unique()):
        said += f" {'For each group, this' if wanted.by else 'This'} assumes {assumed}."
    if wanted.by:
        said += f" The groups are {ORDERS[found.attrs['order']]}."
    if (answered := found.attrs.get("machine_labelled")) and not wanted.differences:
        said += (
            f" 'Counted' is the share among the machine's {counted(answered, 'label')}. 'Off by' "
            "is how many points that lies above the corrected share, with its 95% interval."
        )
    elif quantifier.machine and not options.machine_label:
        said += (
            " If these rows have a machine's labels too, "
            f"{option('machine_label')} may narrow the intervals."
        )
    written = [f"Wrote {wanted.plot}."] if wanted.plot else []
    say([said, *written])
    line = inputs.what_was_read(stream.table.name, counted_rows)
    say_what_was_read(line, stream.notes, [*inputs.warnings, *stream.warnings])


def _opened(inputs: Inputs, model: Model) -> AbstractContextManager[TextStream]:
    """Rows are streamed, unless they must wait for a machine's labels from another file.

    A project's files are joined too, so that a row counts once, however many of them have it.
    """
    sources, options = inputs.sources, inputs.options

    def lacks_machine_labels(source: Path) -> bool:
        with open_one_of(sources, source, reading_of(options), model.schema.second_header) as table:
            return not (has_column(table, options.machine_label) or sheet_kind(table))

    if sources[1:] and (
        inputs.project or (options.machine_label and any(map(lacks_machine_labels, sources)))
    ):
        return nullcontext(_merged(sources, options, model))
    return open_texts(sources, options, model.schema, counting=True)


def _merged(sources: Sequence[Path], options: ReadOptions, model: Model) -> TextStream:
    """The files' rows as `fit` joins them."""
    files = read_for_model(sources, options, model.schema, model.single_label, labelled=False)
    columns = columns_of(files.layouts)

    def rows() -> Iterator[tuple[Row, Content]]:
        for record in files.records:
            cells = [*map(record.cells.get, columns), record.layout.table.name]
            document = record.document
            yield Row(record.row.number, cells), Content(document.text, document.fields)

    table = Table(files.name, [*columns.values(), FILE_COLUMN], iter(()), Notes(files.name))
    return TextStream(table, rows(), [layout.table for layout in files.layouts])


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
    is_counted = "counted" in shares and shares.counted.notna().any()
    of_counting = f"Counted  {'Off by':<23}  " if is_counted else ""
    yield f" Share  95% interval      {of_counting}Class"
    for name, row in shares.iterrows():
        shown = "?" if pd.isna(row.share) else f"{row.share:.1%}"
        if is_counted:
            off, low, high = 100 * row[OF_COUNTING[1:]]
            points = "?" if pd.isna(off) else f"{off:+z.1f}"
            of_counting = f"{row.counted:7.1%}  {points:>6} ({low:+z5.1f} to {high:+z5.1f})  "
        yield f"{shown:>6}  {row.low:6.1%} to {row.high:6.1%}  {of_counting}{name}"


def _group_lines(shares: pd.DataFrame) -> Iterator[str]:
    groups = shares.groupby(level="group", sort=False)
    for name, own in groups:
        texts, labelled = own.texts.iloc[0], own.labelled.iloc[0]
        shift = ", by label shift" if own.assumption.iloc[0] == LABEL_SHIFT else ""
        basis = counted(labelled, "random labelled row") if labelled else "no random labelled row"
        yield f"{name}: {counted(texts, 'text')}, with {basis}{shift}"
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
    yield "Even between equal groups, about one interval in 20 misses 0 by chance."
