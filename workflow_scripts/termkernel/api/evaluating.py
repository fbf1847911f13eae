"""`termkernel.evaluate`."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from termkernel.api.arguments import model_of
from termkernel.claims.scorecard import Scorecard
from termkernel.data.aliases import with_aliases
from termkernel.data.dataset import Dataset
from termkernel.data.from_python import Given, as_test_set
from termkernel.errors import TermKernelError, warn
from termkernel.io.edits import keeping_edits, kept_warnings
from termkernel.io.saving import check_replaceable, check_writable
from termkernel.model.evaluation import score_dataset
from termkernel.model.model import Model
from termkernel.model.predicting import BatchPredictor
from termkernel.options import called_through, option
from termkernel.reporting.evaluation_page import PAGE, render_evaluation
from termkernel.reporting.mistakes import is_mistakes_file, write_mistakes, wrong_rows
from termkernel.reporting.sentences import evaluation_findings, evaluation_warnings
from termkernel.reporting.templating import was_rendered

SCORES = ("accuracy", "macro_f1", "micro_f1", "answered", "answered_accuracy")


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation:
    """What `evaluate` has found. Printing it gives the findings in sentences.

    `evaluation["accuracy"]` and `to_dict()` give the keys of `termkernel evaluate --json`.
    """

    _found: dict[str, Any]
    _card: Scorecard
    _dataset: Dataset

    @property
    def scores(self) -> pd.DataFrame:
        """Accuracy and F, each with its `value`, and the `low` and `high` of its 95% interval."""
        figures = {name: self._found[name] for name in SCORES if name in self._found}
        return pd.DataFrame.from_dict(figures, orient="index", dtype=float)

    @property
    def classes(self) -> pd.DataFrame:
        """Weakest first: each one's rows, F, precision and recall, and what it is taken for."""
        columns = ["class", "rows", "f1", "precision", "recall", "taken_for"]
        return pd.DataFrame(self._found["classes"], columns=columns).set_index("class")

    @property
    def calibration(self) -> pd.DataFrame | None:
        """Probability against accuracy, in ten bins. None for a model without probabilities."""
        found = self._found["calibration"]
        return _with_accuracy(found["bins"]) if found else None

    @property
    def answering(self) -> pd.DataFrame:
        """The accuracy of the surest tenth of the rows, of the surest two tenths, and so on."""
        return _with_accuracy(self._found["answering"])

    @property
    def findings(self) -> list[str]:
        return list(evaluation_findings(self._found))

    def to_dict(self) -> dict[str, Any]:
        return dict(self._found)

    @called_through("function")
    def write_page(
        self, path: Path, texts: bool = False, model: str = "the model", source: str = "X"
    ) -> Path:
        """Write an HTML page, which names the `model` and the `source`, and may quote `texts`.

        Return the CSV file beside it, which lists the mistakes with their texts.
        """
        csv = mistakes_beside(path)
        _check_mistakes_file(csv, [])
        card, tested = self._card, self._dataset
        aliased = with_aliases(tested)
        shown = {
            "model": model,
            "source": source,
            "findings": self.findings,
            "mistakes_file": csv.name,
            "how_to_quote": option("texts", True),
        }
        html = render_evaluation(self._found, card, tested if texts else aliased, texts, **shown)
        with _replacing(path) as scratch:
            scratch.write_text(html, encoding="utf-8", newline="\n")
        rows = wrong_rows(
            self["method"],
            card.decisions,
            card.truth,
            card.categories,
            card.single_label,
            tested,
            aliased,
        )
        with _replacing(csv) as scratch:
            write_mistakes(scratch, rows)
        return csv

    def __getitem__(self, key: str) -> Any:
        return self._found[key]

    def __repr__(self) -> str:
        return "\n".join([f"{self._found['rows']:,} labelled rows; 95% intervals.", *self.findings])


@called_through("function")
def evaluate(
    model: Any,
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    selected: Any = None,
    coders: Any = None,
    before_check: Any = None,
    machine_labels: Any = None,
    classes: Any = None,
    told_apart: Any = None,
    report: str | os.PathLike[str] | None = None,
    texts: bool = False,
    threads: int = 1,
) -> Evaluation:
    """Score a model on labelled texts, with 95% intervals.

    It leaves out the rows that are no fair test: those that the model was trained on, their
    near-duplicates, and selected ones. If no row is left, that is an error.

    Parameters
    ----------
    model : TermKernelClassifier, or the path of a model file
    X, y, groups, selected, coders, before_check : as in `TermKernelClassifier.fit`
        Unlabelled rows are passed over. With `coders`, the model's agreement with them is set
        beside theirs with each other.
    machine_labels : array-like, optional
        A machine's labels for the same texts. It is then scored beside the model.
    classes, told_apart : as in `TermKernelClassifier` and its `fit`
        Today's classes. Their earlier names are renamed in y and in the model's predictions.
    report : str or Path, optional
        Also write an HTML page there. The rows that the model gets wrong go to a file beside it,
        with their texts: for "page.html", that is "page-mistakes.csv".
    texts : bool, default=False
        Whether the page itself quotes some of those rows. Otherwise it names them by X's index.
    threads : int, default=1

    Returns
    -------
    Evaluation
        It has the DataFrames `scores`, `classes`, `calibration` and `answering`, and `to_dict()`.

    References
    ----------
    Clopper and Pearson, "The use of confidence or fiducial limits illustrated in the case of the
    binomial", 1934.

    Examples
    --------
    >>> from termkernel import TermKernelClassifier
    >>> model = TermKernelClassifier().fit(["late parcel", "wrong invoice"], ["post", "billing"])
    >>> found = evaluate(model, ["parcel lost", "invoice twice"], ["post", "billing"])
    >>> found.scores.loc["accuracy"].round(2).to_dict()
    {'value': 1.0, 'low': 0.16, 'high': 1.0}
    """
    page = None if report is None else Path(report).expanduser()
    if page:
        check_page(page, [])
    fitted = model_of(model)
    given = Given(X, y, groups, selected, before_check, coders, machine_labels, told_apart)
    evaluation = evaluate_dataset(
        fitted, as_test_set(given, fitted.schema, fitted.single_label, classes), threads
    )
    if page:
        evaluation.write_page(page, texts)
    return evaluation


def evaluate_dataset(model: Model, dataset: Dataset, threads: int) -> Evaluation:
    if not dataset.is_labelled.any():
        raise TermKernelError(
            f"{dataset.description.name} has no rows with both a text and a label."
        )
    found, card, tested = score_dataset(BatchPredictor(model, threads), dataset.labelled())
    found["warnings"] = list(evaluation_warnings(found))
    for warning in found["warnings"]:
        warn(warning)
    return Evaluation(found, card, tested)


def mistakes_beside(page: Path) -> Path:
    return page.parent / f"{page.stem}-mistakes.csv"


def check_page(page: Path, inputs: Sequence[Path]) -> None:
    """Refuse, before any work, a name that is not ours to write."""
    kind = "a page from `evaluate`"
    other = f"Give {option('report')} another name"
    check_replaceable(page, inputs, kind, lambda path: was_rendered(PAGE, path), other)
    check_writable(page)
    _check_mistakes_file(mistakes_beside(page), inputs)


def _check_mistakes_file(csv: Path, inputs: Sequence[Path]) -> None:
    kind = "a list of mistakes from `evaluate`"
    check_replaceable(csv, inputs, kind, is_mistakes_file, "Give the page another name")
    check_writable(csv)


@contextmanager
def _replacing(target: Path) -> Iterator[Path]:
    with keeping_edits(target) as output:
        yield output.scratch
    for warning in kept_warnings(target, output.kept):
        warn(warning)


def _with_accuracy(rows: list[dict[str, Any]]) -> pd.DataFrame:
    """The figure `accuracy` becomes three columns."""
    figures = pd.DataFrame([row["accuracy"] for row in rows], dtype=float)
    others = pd.DataFrame(rows).drop(columns="accuracy")
    return others.join(figures.rename(columns={"value": "accuracy"}))
