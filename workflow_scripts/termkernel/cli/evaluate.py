"""`termkernel evaluate`."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from termkernel.api.evaluating import Evaluation, check_page, evaluate, mistakes_beside
from termkernel.api.reading import as_frame, before_check_in, coders_in
from termkernel.cli.terminal import say, show
from termkernel.config.load import gather_settings
from termkernel.data.dataset import Document
from termkernel.data.files import Files, read_files
from termkernel.data.fingerprint import files_in
from termkernel.data.options import Choices
from termkernel.data.table_fields import with_fields
from termkernel.errors import TermKernelError
from termkernel.features.frames import frame_of
from termkernel.model.file import load_model
from termkernel.model.model import Model
from termkernel.reporting.agreement import agreement_table
from termkernel.reporting.sentences import taken_for
from termkernel.reporting.wording import figure

MOST_CLASSES = 15


def evaluate_file(
    model_file: Path,
    code: Sequence[Path],
    sources: Sequence[Path],
    choices: Choices,
    as_json: bool,
    page: Path | None,
    texts: bool | None,
    threads: int,
) -> None:
    if page:
        given = [model_file, *sources, *filter(None, [choices.vector_file])]
        check_page(page, [*files_in(given, page), *files_in(given, mistakes_beside(page))])
    model = load_model(model_file, code)
    X, frame, files = _read_for(model, sources, choices)
    say(files.notes, files.warnings)
    found = evaluate(
        model,
        X,
        frame.label,
        groups=[document.group or None for document in files.documents],
        selected=[document.selected for document in files.documents],
        coders=coders_in(frame),
        before_check=before_check_in(frame, files.documents),
        threads=threads,
    )
    if as_json:
        warnings = [*found["warnings"], *files.warnings]
        print(json.dumps(found.to_dict() | {"warnings": warnings}, indent=2))
    else:
        show(found, *_tables(found))
    if page:
        quotes = _config_asks_for_texts() if texts is None else texts
        csv = found.write_page(page, quotes, model_file.name, files.name)
        kind = "quotes some texts" if quotes else "quotes no text"
        say([f"Wrote {page}, which {kind}, and {csv}, which has the mistakes with their texts."])


def _read_for(
    model: Model, sources: Sequence[Path], choices: Choices
) -> tuple[pd.DataFrame | pd.Series, pd.DataFrame, Files]:
    """Return X and the whole table, read by the columns and separator of the model's training."""
    if not sources:
        raise TermKernelError("evaluate reads no standard input: save the rows, and name the file.")
    choices = choices._replace(separator=choices.separator or model.separator)
    choices = choices._replace(column=[field.name for field in model.fields])
    choices = choices._replace(multi_label=not model.single_label, listed_classes=model.categories)
    before = Files(model.text_columns, model.label_columns)
    files = read_files(sources, choices, "test", labelled=True, before=before)
    if choices.has_fields:
        with_fields(files, files.documents, model.fields, choices, files.on_all)
    documents = _as_the_model_names_them(model, files.documents, files.class_names)
    if not any(document.labelled for document in documents):
        raise TermKernelError(f"{files.name} has no rows with both a text and a label.")
    frame = as_frame(documents, files, choices)
    frame.index = pd.Index([document.id for document in documents])
    if not model.fields:
        return frame.text, frame, files
    X = frame_of(model.fields, [document.fields for document in documents])
    return X.set_axis(frame.index), frame, files


def _as_the_model_names_them(
    model: Model, documents: list[Document], class_names: Sequence[str]
) -> list[Document]:
    """A model may know the classes by their numbers, where the file has names for them."""
    numbers = {name: str(number) for number, name in enumerate(class_names)}
    known = set(model.categories) - {"-1"}
    if known <= numbers.keys() or not known <= set(numbers.values()):
        return documents
    return [d._replace(labels=tuple(numbers.get(x, x) for x in d.labels)) for d in documents]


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
