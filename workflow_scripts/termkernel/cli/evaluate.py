"""`termkernel evaluate` and `termkernel estimate`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from termkernel.cli.new_data import Sources, files_in, read_labelled, say
from termkernel.corpus.choices import Choices
from termkernel.corpus.streaming import open_texts
from termkernel.errors import TermKernelError
from termkernel.model.batches import Judge
from termkernel.model.evaluation import estimate_shares, evaluate
from termkernel.model.file import load_model
from termkernel.reporting.evaluation_page import PAGE, render_evaluation
from termkernel.reporting.sentences import (
    evaluation_findings,
    evaluation_warnings,
    taken_for,
)
from termkernel.reporting.templating import was_rendered
from termkernel.reporting.wording import figure
from termkernel.settings.load import gather_settings
from termkernel.storage.edits import keeping_edits, kept_warnings
from termkernel.storage.replacing import check_replaceable, check_writable

MOST_CLASSES = 15


def evaluate_file(
    model_file: Path,
    sources: Sources,
    choices: Choices,
    as_json: bool,
    page: Path | None,
    texts: bool,
    threads: int,
) -> None:
    if page:
        inputs, kind = files_in([model_file, *sources], page), "a page from `termkernel evaluate`"
        other = "Give --report another name"
        check_replaceable(page, inputs, kind, lambda path: was_rendered(PAGE, path), other)
        check_writable(page)
    model = load_model(model_file)
    documents, files = read_labelled(model, sources, choices)
    found, card = evaluate(Judge(model, threads), documents)
    found["warnings"], findings = list(evaluation_warnings(found)), list(evaluation_findings(found))
    found["warnings"] += files.warnings
    say(files.notes, found["warnings"])
    if as_json:
        print(json.dumps(found, indent=2))
    else:
        print(
            f"{found['rows']:,} labelled rows; 95% intervals.", *findings, *_tables(found), sep="\n"
        )
    if page:
        shown = {"model": model_file.name, "source": files.name, "findings": findings}
        html = render_evaluation(found, card, documents, texts and _may_quote(), **shown)
        with keeping_edits(page) as output:
            output.scratch.write_text(html, encoding="utf-8", newline="\n")
        say([f"Wrote {page}."], kept_warnings(page, output.kept))


def _may_quote() -> bool:
    try:
        return gather_settings([]).report.texts
    except TermKernelError:  # the folder's config.yaml may be another program's
        return True


def estimate_file(
    model_file: Path, sources: Sources, choices: Choices, as_json: bool, threads: int
) -> None:
    judge = Judge(model := load_model(model_file), threads)
    model.assured("An estimate")  # before any reading
    with open_texts(sources, choices, model.text_columns) as stream:
        shares, warnings = estimate_shares(judge, (text for _, text in stream.rows))
    if as_json:
        keys = ("share", "low", "high")
        found = {name: dict(zip(keys, each, strict=False)) for name, each in shares.items()}
        print(json.dumps(found, indent=2))
    else:
        print(" Share  95% interval      Class")
        for name, (share, low, high, _) in shares.items():
            print(f"{share:6.1%}  {low:6.1%} to {high:6.1%}  {name}")
    assumption = (
        f"The shares of {judge.tally['judged']:,} text(s), corrected for the model's errors. They "
        "hold only if the labelled rows are a random sample of the same texts."
    )
    if empty := judge.tally["empty"]:
        stream.table.notes.add(f"{empty:,} row(s) have no text, and are not counted")
    say([*stream.notes, assumption], [*stream.warnings, *warnings])


def _tables(found: dict[str, Any]) -> Iterator[str]:
    yield "\n    F  Precision  Recall    Rows  Class, weakest first: what it is taken for"
    for each in found["classes"][:MOST_CLASSES]:
        numbers = f"{each['f1']:.3f}{each['precision']:11.3f}{each['recall']:8.3f}{each['rows']:8,}"
        yield f"{numbers}  {': '.join(filter(None, (each['class'], taken_for(each))))}"
    if more := len(found["classes"][MOST_CLASSES:]):
        yield f"... and {more:,} more, which --report and --json list."
    if found["calibration"]:
        yield "\nProbability    Rows  Accuracy"
        for each in found["calibration"]["bins"][::-1]:
            yield f"{each['probability']:11.3f}{each['rows']:8,}  {figure(each['accuracy'])}"
    yield f"\n{'Probability' if found['calibration'] else 'Score':>11} from  Answered  Accuracy"
    for each in found["answering"]:
        yield f"{each['cut']:z16.3f}{each['answered']:10.0%}  {figure(each['accuracy'])}"
