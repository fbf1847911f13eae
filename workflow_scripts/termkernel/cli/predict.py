"""`termkernel predict`."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from termkernel.claims.abstention import percent
from termkernel.cli.project import Inputs
from termkernel.cli.terminal import say, say_what_was_read
from termkernel.data.columns import USUAL_NAMES
from termkernel.data.fingerprint import files_in
from termkernel.data.sheets import sheet_kind
from termkernel.data.streaming import open_texts
from termkernel.errors import TermKernelError
from termkernel.io.edits import kept_warnings, was_written_by_us
from termkernel.io.handing_back import write_table
from termkernel.io.notes import counted, listed
from termkernel.io.opening import open_table
from termkernel.io.saving import check_replaceable, check_writable
from termkernel.io.table import Reading
from termkernel.model.file import load_model
from termkernel.model.model import Model
from termkernel.model.predicting import (
    BatchPredictor,
    PredictionColumns,
    RowCounts,
    ends_with_predictions,
)


@dataclass(frozen=True)
class Wanted:
    """What the flags ask of the output."""

    top_k: int
    min_score: float | None
    probabilities: bool
    raw: bool


def predict_file(
    inputs: Inputs,
    code: Sequence[Path],
    target: Path | None,
    wanted: Wanted,
    threads: int,
) -> None:
    # A project's sheets only repeat rows of its data.
    sources = inputs.project.named_paths() if inputs.project else inputs.sources
    options = inputs.options
    if target:
        given = files_in([inputs.model, *(inputs.sources or [Path("/dev/stdin")])], target)
        given += filter(None, [options.vector_file])
        kind = "a table of predictions"
        other = "Give -o another name"
        check_replaceable(target, given, kind, _holds_predictions, other)
        check_writable(target)
    model = load_model(inputs.model, code)
    min_score = wanted.min_score
    predictor = BatchPredictor(model, threads)
    columns = PredictionColumns(predictor, wanted.top_k, min_score, wanted.probabilities)
    quiet = not target and sys.stdout.isatty()
    with open_texts(sources, options, model.schema, wanted.raw, quiet) as stream:
        added = columns.names(stream.table.columns)
        results = columns.fill(stream.rows)
        escaped, kept = write_table(target, stream.table, added, results, wanted.raw)

    counts = predictor.counts
    rows = counted(counts.empty + counts.predicted, "row")
    notes = [f"Wrote {rows} to {target}."] if target else []
    warnings = [*stream.warnings, *predictor.warnings]
    if renamed := [name for name in added if name.startswith("new_")]:
        notes.append(f"To keep your own columns, new ones are named {listed(renamed, 6)}.")
    if escaped:
        notes.append(
            f"{counted(escaped, 'cell')} that a spreadsheet would run as a formula got an "
            "apostrophe in front. With --raw, every cell stays as it is."
        )
    if model.has_no_labels:
        notes.append("This model has seen no label, so its predictions are guesses.")
    if counts.empty:
        empty = counted(counts.empty, "row has", "rows have")
        notes.append(f"{empty} no text, and so no prediction.")
    if model.claims.abstention:
        notes += _left_blank(model, counts, columns.below_min_score)
        if why := model.claims.why_no_answers:
            notes.append(why if wanted.top_k else f"{why} --top-k 1 shows the guesses.")
    elif counts.unknown:
        unknown = counted(counts.unknown, "row has", "rows have")
        fate = "gets a mere guess" if min_score is None else "is left blank"
        notes.append(f"{unknown} no term that the model knows. Such a row {fate}.")
    if columns.below_min_score:
        below = counted(columns.below_min_score, "row is", "rows are")
        notes.append(f"{below} left blank for a score below {min_score:g}.")
    if target:
        warnings += kept_warnings(target, kept)
    say(notes)
    # In a pipeline, it is silent unless there is something to say.
    is_told = target or stream.notes or inputs.project or inputs.is_newest
    line = inputs.what_was_read(stream.table.name, rows) if is_told else ""
    say_what_was_read(line, stream.notes, warnings)


def _left_blank(model: Model, counts: RowCounts, below_min_score: int) -> Iterator[str]:
    rule = model.claims.abstention
    assert rule
    unsure = counts.predicted - counts.answered - counts.outliers - counts.suspected
    odd = ", ".join(f"{rows:,} in {listed([name])}" for name, rows in counts.odd.items())
    causes = []
    if counts.suspected:
        names = " or ".join(listed([name]) for name in rule.recall)
        causes.append(f"{counts.suspected:,} that may be {names}")
    if unsure and rule.accuracy:
        causes.append(f"{unsure:,} too unsure for {percent(rule.accuracy.promised)} accuracy")
    elif unsure:
        causes.append(f"{unsure:,} too unsure")
    if counts.outliers:
        causes.append(f"{counts.outliers:,} unlike the training texts{odd and f' ({odd})'}")
    said = f"Answered {counts.answered - below_min_score:,} of {counted(counts.predicted, 'row')}."
    yield f"{said} Left blank for a person: {', '.join(causes)}." if causes else said
    if counts.doubted and not model.claims.why_no_answers:
        yield (
            f"Of the unsure rows, {counted(counts.doubted, 'repeats', 'repeat')} a training text "
            "whose labels are not enough to keep the promise. The probability of such a row is "
            "too high, since the model has seen it."
        )


def _holds_predictions(path: Path) -> bool:
    """Whether its last columns are ours, or else we wrote it, and not as a sheet to fill in."""
    for quote in "\"'":
        reading = Reading(quote=quote, named=["predicted", "score"], usual=USUAL_NAMES)
        with suppress(TermKernelError), open_table(path, reading) as table:
            if ends_with_predictions(table.columns):
                return True
            if sheet_kind(table) and "predicted" not in table.columns:
                return False
    return was_written_by_us(path)
