"""`termkernel predict`."""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from termkernel.cli.new_data import Sources, files_in, say
from termkernel.confidence.promise import Promise, percent, unkept
from termkernel.corpus.choices import Choices
from termkernel.corpus.columns import USUAL_NAMES
from termkernel.corpus.streaming import open_texts
from termkernel.errors import TermKernelError
from termkernel.model.batches import Judge
from termkernel.model.file import load_model
from termkernel.model.predictions import Labeller, ends_with_predictions
from termkernel.storage.edits import kept_warnings, was_written_by_us
from termkernel.storage.replacing import check_replaceable, check_writable
from termkernel.tables.notes import listed
from termkernel.tables.opening import open_table
from termkernel.tables.table import Reading
from termkernel.tables.writing import write_table


def predict_file(
    model_file: Path,
    sources: Sources,
    target: Path | None,
    choices: Choices,
    *,
    top_k: int,
    min_score: float | None,
    probabilities: bool,
    raw: bool,
    threads: int,
) -> None:
    if target:
        inputs, other = (
            files_in([model_file, *(sources or [Path("/dev/stdin")])], target),
            "Give -o another name",
        )
        check_replaceable(target, inputs, "a table of predictions", _holds_predictions, other)
        check_writable(target)
    judge = Judge(model := load_model(model_file), threads)
    labeller = Labeller(judge, top_k, min_score, probabilities)
    quiet = not target and sys.stdout.isatty()
    with open_texts(sources, choices, model.text_columns, raw, quiet) as stream:
        added = labeller.new_columns(stream.table.columns)
        escaped, kept = write_table(target, stream.table, added, labeller.label(stream.rows), raw)

    tally, notes, warnings = judge.tally, stream.notes, [*stream.warnings, *judge.warnings]
    if renamed := [name for name in added if name.startswith("new_")]:
        notes.append(f"To keep your own columns, new ones are named {listed(renamed, 6)}.")
    if escaped:
        notes.append(
            f"{escaped:,} cell(s) that a spreadsheet would run as a formula got an apostrophe in "
            "front; --raw leaves them as they are."
        )
    if tally["empty"]:
        notes.append(f"{tally['empty']:,} row(s) have no text, and so no prediction.")
    if promise := model.promise:
        notes += _left_open(promise, tally, labeller.below_min_score)
    elif tally["unknown"]:
        fate = "their predictions are guesses" if min_score is None else "they are left open"
        notes.append(f"{tally['unknown']:,} row(s) hold no term that the model knows: {fate}.")
    if min_score is not None:
        below = labeller.below_min_score
        notes.append(f"{below:,} row(s) score below {min_score:g} and are left open.")
    if target:
        notes.append(f"Wrote {tally['rows']:,} row(s) to {target}.")
        warnings += kept_warnings(target, kept)
    say(notes, warnings)


def _left_open(promise: Promise, tally: Counter[str], below_min_score: int) -> Iterator[str]:
    unsure = tally["judged"] - tally["answered"] - tally["unlike"]
    yield (
        f"Answered {tally['answered'] - below_min_score:,} of {tally['judged']:,} row(s). Left "
        f"blank for a person: {unsure:,} too unsure for {percent(promise.accuracy)} accuracy, and "
        f"{tally['unlike']:,} unlike the training texts."
    )
    if promise.cut is None:
        yield f"{unkept(promise)} --top-k 1 shows the guesses."


def _holds_predictions(path: Path) -> bool:
    """Whether we wrote it, or else its last columns are ours."""
    if was_written_by_us(path):
        return True
    for quote in "\"'":
        reading = Reading(quote=quote, named=["predicted", "score"], usual=USUAL_NAMES)
        with suppress(TermKernelError), open_table(path, reading) as table:
            if ends_with_predictions(table.columns):
                return True
    return False
