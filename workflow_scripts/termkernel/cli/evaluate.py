"""`termkernel evaluate`."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from termkernel.api.evaluating import Evaluation, check_page, evaluate_dataset, mistakes_beside
from termkernel.cli.project import Inputs
from termkernel.cli.terminal import say, say_what_was_read, show
from termkernel.config.load import gather_settings
from termkernel.data.fingerprint import files_in
from termkernel.data.reading import read_test_set
from termkernel.errors import TermKernelError
from termkernel.model.file import load_model
from termkernel.reporting.agreement import agreement_table
from termkernel.reporting.sentences import taken_for
from termkernel.reporting.wording import figure

MOST_CLASSES = 15


def evaluate_file(
    inputs: Inputs,
    code: Sequence[Path],
    as_json: bool,
    page: Path | None,
    texts: bool | None,
    threads: int,
) -> None:
    model_file, sources, options = inputs.model, inputs.sources, inputs.options
    if page:
        given = [model_file, *sources, *filter(None, [options.vector_file])]
        check_page(page, [*files_in(given, page), *files_in(given, mistakes_beside(page))])
    model = load_model(model_file, code)
    if not sources:
        raise TermKernelError("evaluate reads no standard input: save the rows, and name the file.")
    if inputs.project and not model.seen and not model.has_no_labels:
        raise TermKernelError(
            f"{model_file} does not record its training texts, so nothing tells which of the "
            "project's rows are a fair test of it. Name a file of rows that it has not seen."
        )
    dataset = read_test_set(sources, options, model.schema, model.single_label)
    files = dataset.description
    line = inputs.what_was_read(files.name, f"{dataset.is_labelled.sum():,} labelled row(s)")
    say_what_was_read(line, files.notes, [*inputs.warnings, *files.warnings])
    found = evaluate_dataset(model, dataset, threads)
    if as_json:
        warnings = [*found["warnings"], *inputs.warnings, *files.warnings]
        print(json.dumps(found.to_dict() | {"warnings": warnings}, indent=2))
    else:
        show(found, *_tables(found))
    if page:
        quotes = _config_asks_for_texts() if texts is None else texts
        csv = found.write_page(page, quotes, model_file.name, files.name)
        kind = "quotes some texts" if quotes else "quotes no text"
        say([f"Wrote {page}, which {kind}, and {csv}, which has the mistakes with their texts."])


def _config_asks_for_texts() -> bool:
    """The rows are the user's own, so `auto` quotes none."""
    try:
        return gather_settings([]).report.texts is True
    except TermKernelError:  # the folder's config.yaml may be another program's
        return False


def _tables(found: Evaluation) -> Iterator[str]:
    yield "\n    F  Precision  Recall    Rows  Class, weakest first: what it is taken for"
    for each in found["classes"][:MOST_CLASSES]:
        numbers = f"{each['f1']:.3f}{each['precision']:11.3f}{each['recall']:8.3f}{each['rows']:8,}"
        yield f"{numbers}  {': '.join(filter(None, (each['class'], taken_for(each))))}"
    if more := len(found["classes"][MOST_CLASSES:]):
        yield f"... and {more:,} more, which --report and --json list."
    if found["agreement"]:
        yield ""
        yield from agreement_table(found["agreement"])
    if found["calibration"]:
        yield "\nProbability    Rows  Accuracy"
        for each in found["calibration"]["bins"][::-1]:
            yield f"{each['probability']:11.3f}{each['rows']:8,}  {figure(each['accuracy'])}"
    yield "\nIf it answered only its surest rows (these cuts promise nothing):"
    yield f"{'Probability' if found['calibration'] else 'Score':>11} from  Answered  Accuracy"
    for each in found["answering"]:
        yield f"{each['cut']:z16.3f}{each['answered']:10.0%}  {figure(each['accuracy'])}"
