"""`termkernel evaluate`."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from termkernel.api.evaluating import (
    Evaluation,
    changes_beside,
    check_changes_file,
    check_page,
    evaluate_dataset,
    mistakes_beside,
)
from termkernel.claims.comparison import direction
from termkernel.cli.project import Inputs
from termkernel.cli.terminal import say, say_what_was_read, show
from termkernel.config.load import gather_settings
from termkernel.data.fingerprint import files_in
from termkernel.data.other_columns import contents_in_files, options_for
from termkernel.data.reading import read_test_set
from termkernel.errors import TermKernelError
from termkernel.io.notes import counted
from termkernel.model.comparison import OldModel
from termkernel.model.file import load_model
from termkernel.reporting.agreement import agreement_table
from termkernel.reporting.sentences import taken_for
from termkernel.reporting.wording import figure

MOST_CLASSES = 15


def evaluate_file(
    inputs: Inputs,
    code: Sequence[Path],
    old_file: Path | None,
    as_json: bool,
    page: Path | None,
    texts: bool | None,
    threads: int,
) -> None:
    model_file, sources, options = inputs.model, inputs.sources, inputs.options
    given = [model_file, *sources, *filter(None, [old_file, options.vector_file])]
    if page:
        check_page(page, [*files_in(given, page), *files_in(given, mistakes_beside(page))])
    changes_file = changes_beside(page or Path(model_file.name))
    if old_file:
        check_changes_file(changes_file, files_in(given, changes_file))
    model = load_model(model_file, code)
    older = load_model(old_file, code) if old_file else None
    if not sources:
        raise TermKernelError("evaluate reads no standard input: save the rows, and name the file.")
    for path, each in ((model_file, model), (old_file, older)):
        if inputs.project and each and not each.seen and not each.has_no_labels:
            raise TermKernelError(
                f"{path} does not record its training texts, so nothing tells which of the "
                "project's rows are a fair test of it. Name a file of rows that it has not seen."
            )
    own = options_for(model.schema, older.schema, options) if older else options
    dataset = read_test_set(sources, own, model.schema, model.single_label)
    files = dataset.description
    line = inputs.what_was_read(files.name, counted(dataset.is_labelled.sum(), "labelled row"))
    say_what_was_read(line, files.notes, [*inputs.warnings, *files.warnings])
    old = None
    if older:
        old = OldModel(older, contents_in_files(sources, options, dataset, older.schema))
    found = evaluate_dataset(model, dataset, threads, old)
    if as_json:
        warnings = [*found["warnings"], *inputs.warnings, *files.warnings]
        print(json.dumps(found.to_dict() | {"warnings": warnings}, indent=2))
    else:
        show(found, *(_changes_by_class(found["against"]) if old else _tables(found)))
    if page:
        quotes = _config_asks_for_texts() if texts is None else texts
        old_name = old_file.name if old_file else ""
        csv = found.write_page(page, quotes, model_file.name, files.name, old_name)
        kind = "quotes some texts" if quotes else "quotes no text"
        say([f"Wrote {page}, which {kind}, and {csv}, which has the mistakes with their texts."])
    elif old:
        found.write_changed(changes_file)
    if old:
        say([f"Wrote {changes_file}, which has the rows that changed, with their texts."])


def _config_asks_for_texts() -> bool:
    """The rows are the user's own, so `auto` quotes none."""
    try:
        return gather_settings([]).report.texts is True
    except TermKernelError:  # the folder's config.yaml may be another program's
        return False


def _changes_by_class(against: dict[str, Any]) -> Iterator[str]:
    for key, title, good in (("recall", "Recall", 1), ("false_alarms", "False alarms", -1)):
        rates = {each["class"]: each[key] for each in against["classes"] if each[key]}
        if not rates:
            continue
        yield f"\n{title} by class, with 99% confidence for all the intervals together:"
        yield f"  Old    New  {'Difference':<33}{'Rows':>7}  Class"
        # What is beyond chance comes first, and then the largest differences.
        order = sorted(rates, key=lambda x: (not direction(rates[x]), -abs(rates[x]["difference"])))
        for name in order[:MOST_CLASSES]:
            rate = rates[name]
            difference = figure(rate | {"value": rate["difference"]}, "+.3f")
            word = {1: "better", -1: "worse", 0: ""}[good * direction(rate)]
            shares = f"{rate['old']:.3f}  {rate['new']:.3f}"
            yield f"{shares}  {difference} {word:<7}{rate['rows']:7,}  {name}"
        if more := len(order[MOST_CLASSES:]):
            yield f"... and {more:,} more, which --report and --json list."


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
    yield "\nIf it answered only its surest rows (no promise for new texts):"
    yield f"{'Probability' if found['calibration'] else 'Score':>11} from  Answered  Accuracy"
    for each in found["answering"]:
        yield f"{each['cut']:z16.3f}{each['answered']:10.0%}  {figure(each['accuracy'])}"
