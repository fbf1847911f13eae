"""Writing a sheet: some of the user's rows with their own columns, to label or to correct."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from termkernel.data.files import Files
from termkernel.data.labels import are_tick_columns
from termkernel.data.records import LABEL, MACHINE, columns_of
from termkernel.data.sheets import AGREED, BATCH, PICKED, SOURCE, TOLD_APART
from termkernel.io.handing_back import write_table
from termkernel.io.notes import Notes
from termkernel.io.spreadsheet import Dialect
from termkernel.io.table import Row, Table


def write_sheet(
    target: Path,
    files: Files,
    classes: Sequence[str],
    positions: Sequence[int],
    added: Mapping[str, Sequence[object]],
    label_names: Sequence[str],
    labels: Sequence[str | None] | None = None,
) -> Path | None:
    """Write the records at these `positions`, each with its value in every `added` column.

    If the files have no label column, the sheet gets those of `label_names`, or "label". They are
    blank, unless there are `labels`: for each row, what to show if its own cells will not do.
    Return where an edited `target` was kept.
    """
    renaming = files.renamer.renaming
    if renaming.splits:
        added = {**added, TOLD_APART: [renaming.told_apart] * len(positions)}
    columns = columns_of(files.layouts, [name for name in (PICKED, BATCH) if name not in added])
    columns.pop(MACHINE, None)  # it would sway whoever fills in the sheet
    if LABEL not in columns:
        names = enumerate(label_names or ["label"])
        columns |= {LABEL._replace(position=position): name for position, name in names}
    has_coder_columns = any(layout.has_coder_columns for layout in files.layouts)
    if has_coder_columns and labels is not None:  # the coders' own labels are not to be corrected
        columns = {k: name for k, name in columns.items() if k.role != "label" or k == LABEL}
        columns[LABEL] = AGREED
    first = files.layouts[0].table
    table = Table(first.name, list(columns.values()), iter(()), Notes(""), origin=_dialect(first))

    label_keys = {index: key for index, key in enumerate(columns) if key.role == "label"}
    has_ticks = are_tick_columns(table, list(label_keys)) and not has_coder_columns
    offered = ["0", "1"] if has_ticks else classes

    def result(number: int, position: int) -> tuple[Row, list[object]]:
        record = files.records[position]
        cells = record.cells
        if labels is None or not record.document.labelled:
            cells |= dict.fromkeys(label_keys.values())
        # The cell has a class's number, one coder's label, or an earlier name.
        elif files.class_names or record.document.votes or (renaming and not has_ticks):
            cells |= dict.fromkeys(label_keys.values()) | {LABEL: labels[number]}
        ours = [values[number] for values in added.values()]
        return Row(position, [cells.get(key) for key in columns]), [*ours, record.place]

    kinds = {name: int if name == BATCH else str for name in (*added, SOURCE)}
    results = (result(number, position) for number, position in enumerate(positions))
    offers = dict.fromkeys(label_keys, offered)
    return write_table(target, table, kinds, results, raw=False, offers=offers).kept


def _dialect(source: Table) -> Dialect | None:
    """The source's own, in a form that Excel opens: it knows UTF-8 only by its mark."""
    if not isinstance(source.origin, Dialect):
        return None
    is_unicode = source.origin.encoding.startswith("utf")
    encoding = source.origin.encoding if is_unicode else "utf-8-sig"
    return source.origin._replace(quote='"', encoding=encoding)
