"""`termkernel predict`."""

import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from termkernel.corpus.columns import USUAL_NAMES, find_text_columns
from termkernel.corpus.rows import Choices
from termkernel.errors import TermKernelError
from termkernel.model.file import load_model
from termkernel.model.labelling import ADDED_COLUMNS, Labeller
from termkernel.progress import progress
from termkernel.storage.replacing import check_replaceable, check_writable
from termkernel.tables.folders import text_files
from termkernel.tables.notes import Notes
from termkernel.tables.opening import open_table
from termkernel.tables.table import Reading, Table
from termkernel.tables.writing import write_table


def predict_file(
    model_file: Path,
    source: Path | None,
    target: Path | None,
    choices: Choices,
    *,
    top_k: int,
    min_score: float | None,
    raw: bool,
    threads: int,
) -> None:
    if source is None and sys.stdin.isatty():
        raise TermKernelError("Name the file to label, or pipe it in.")
    if target:
        inputs = [model_file, source or Path("/dev/stdin")]
        if source and source.is_dir() and target.exists():
            inputs += [file for _, file in text_files(source, Notes(source.name))]
        other = "Give -o another name"
        check_replaceable(target, inputs, "a table of predictions", _holds_predictions, other)
        check_writable(target)
    model = load_model(model_file)
    labeller = Labeller(model, top_k, min_score, threads)
    # Columns go by numbers in a table without a header, and by names in any other.
    expected = [name for name in model.text_columns if name.isdigit() == choices.no_header]
    trained_on = expected if choices.no_header else model.text_columns
    reading = choices.reading._replace(expected=expected, keep_empty_rows=raw)
    with open_table(source, reading) as table:
        columns = _text_columns(table, choices.text, trained_on)
        added = labeller.new_columns(table.columns)
        rows = progress(table.rows, "Rows", wanted=bool(target) or not sys.stdout.isatty())
        escaped = write_table(target, table, added, labeller.label(rows, columns), raw)

    tally, notes = labeller.tally, list(table.notes)
    if "predicted" not in added:
        notes.append(f"To keep your own columns, the new ones are named {', '.join(added)}.")
    if escaped:
        notes.append(
            f"{escaped:,} cell(s) that a spreadsheet would run as a formula got an apostrophe in "
            "front; --raw leaves them as they are."
        )
    if tally["empty"]:
        notes.append(f"{tally['empty']:,} row(s) have no text, and so no prediction.")
    if tally["unknown"]:
        fate = "their predictions are guesses" if min_score is None else "they are left open"
        notes.append(f"{tally['unknown']:,} row(s) hold no term that the model knows: {fate}.")
    if min_score is not None:
        notes.append(f"{tally['unsure']:,} row(s) score below {min_score:g} and are left open.")
    if target:
        notes.append(f"Wrote {tally['rows']:,} row(s) to {target}.")
    sys.stderr.writelines(f"{note}\n" for note in notes)


def _text_columns(table: Table, named: Sequence[str], trained_on: Sequence[str]) -> list[int]:
    """Those named, or those that the model was trained on; for one, an obvious name will do."""
    try:
        return find_text_columns(table, named or trained_on)
    except TermKernelError:
        if named or len(trained_on) != 1:
            raise
    (column,) = find_text_columns(table, ())
    print(
        f"No column is named '{trained_on[0]}': reading '{table.columns[column]}'.", file=sys.stderr
    )
    return [column]


def _holds_predictions(path: Path) -> bool:
    """Whether its last columns are ours. A column after them is somebody's work."""
    for quote in "\"'":
        reading = Reading(quote=quote, named=["predicted", "score"], usual=USUAL_NAMES)
        with suppress(TermKernelError), open_table(path, reading) as table:
            if re.search(ADDED_COLUMNS, "\n".join(table.columns).rstrip()):
                return True
    return False
