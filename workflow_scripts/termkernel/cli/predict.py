"""`termkernel predict`."""

import sys
from collections.abc import Sequence
from pathlib import Path

from termkernel.corpus.own.cells import Table
from termkernel.corpus.own.columns import find_text_columns
from termkernel.corpus.own.tables import open_table
from termkernel.corpus.own.writers import open_writer
from termkernel.errors import TermKernelError
from termkernel.model.file import load_model
from termkernel.model.labelling import Labeller
from termkernel.progress import progress


def predict_file(
    model_file: Path,
    source: Path | None,
    target: Path | None,
    text: Sequence[str],
    encoding: str | None,
    sheet: str | None,
    top_k: int,
    min_score: float | None,
    threads: int,
) -> None:
    if source is None and sys.stdin.isatty():
        raise TermKernelError("Name the file to label, or pipe it in.")
    if source and target and source.exists() and target.exists() and source.samefile(target):
        raise TermKernelError(f"{target} is the input itself. Give the result another name.")
    model = load_model(model_file)
    labeller = Labeller(model, top_k, min_score, threads)
    with open_table(
        source, encoding=encoding, sheet=sheet, expect=text or model.text_columns
    ) as table:
        columns = (
            find_text_columns(table, text) if text else _usual_columns(table, model.text_columns)
        )
        added = labeller.new_columns(table.columns)
        with open_writer(target, [*table.columns, *added]) as writer:
            rows = labeller.label(table.rows, columns)
            for cells in progress(rows, "Rows", wanted=bool(target) or not sys.stdout.isatty()):
                writer.write(cells)

    tally, notes = labeller.tally, list(table.notes)
    if added[0] != "predicted":
        notes.append(f"To keep your own columns, the new ones are named {', '.join(added)}.")
    if tally["empty"]:
        notes.append(f"{tally['empty']:,} row(s) have no text, and so no prediction.")
    if min_score is not None:
        notes.append(f"{tally['unsure']:,} row(s) score below {min_score:g} and are left open.")
    if target:
        notes.append(f"Wrote {tally['rows']:,} row(s) to {target}.")
    sys.stderr.writelines(f"{note}\n" for note in notes)


def _usual_columns(table: Table, trained_on: Sequence[str]) -> list[int]:
    """The columns that the model was trained on; if that was only one, an obvious name will do."""
    try:
        return find_text_columns(table, trained_on)
    except TermKernelError:
        if len(trained_on) != 1:
            raise
    (column,) = find_text_columns(table, ())
    print(
        f"No column is named '{trained_on[0]}': reading '{table.columns[column]}'.", file=sys.stderr
    )
    return [column]
