"""`termkernel.evaluate`."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Any

import pandas as pd

from termkernel.api.arguments import model_of
from termkernel.claims.scorecard import Scorecard
from termkernel.data.aliases import with_aliases
from termkernel.data.dataset import Dataset
from termkernel.data.from_python import Given, as_test_set
from termkernel.data.other_columns import contents_in_frame
from termkernel.errors import TermKernelError, warn
from termkernel.io.edits import keeping_edits, kept_warnings
from termkernel.io.notes import counted
from termkernel.io.saving import check_replaceable, check_writable
from termkernel.model.comparison import Change, OldModel, check_comparable, score_against
from termkernel.model.evaluation import score_dataset
from termkernel.model.model import Model
from termkernel.model.predicting import BatchPredictor
from termkernel.options import called_through, option
from termkernel.reporting.changes import changes_frame, is_changes_file, write_changes
from termkernel.reporting.evaluation_page import PAGE, render_evaluation
from termkernel.reporting.mistakes import is_mistakes_file, write_mistakes, wrong_rows
from termkernel.reporting.plain_words import advice, opening
from termkernel.reporting.sentences import (
    comparison_findings,
    evaluation_findings,
    evaluation_warnings,
)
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
    _changes: list[Change] | None = None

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
    def changed(self) -> pd.DataFrame | None:
        """With `against`: the rows on which the two models differ, by their `id`."""
        return None if self._changes is None else changes_frame(self._changes).set_index("id")

    @property
    def findings(self) -> list[str]:
        against = self._found.get("against")
        compared = comparison_findings(against) if against else ()
        return [*evaluation_findings(self._found), *compared]

    def to_dict(self) -> dict[str, Any]:
        return dict(self._found)

    @called_through("function")
    def write_page(
        self,
        path: Path,
        texts: bool = False,
        model: str = "the model",
        source: str = "X",
        old_model: str = "the old model",
    ) -> Path:
        """Write an HTML page, which names the `model` and the `source`, and may quote `texts`.

        Return the CSV file beside it, which lists the mistakes with their texts. With `against`,
        the rows that changed go to another.
        """
        csv = mistakes_beside(path)
        _check_mistakes_file(csv, [])
        if self._changes is not None:
            self.write_changed(changes_beside(path))
        card, tested = self._card, self._dataset
        aliased = with_aliases(tested)
        shown = {
            "model": model,
            "old_model": old_model,
            "source": source,
            "findings": self.findings,
            "mistakes_file": csv.name,
            "changes_file": changes_beside(path).name,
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

    @called_through("function")
    def write_changed(self, path: Path) -> None:
        """Write the rows that changed to a CSV file."""
        if self._changes is None:
            raise TermKernelError(f"No rows have changed without {option('against')}.")
        check_changes_file(path, [])
        with _replacing(path) as scratch:
            write_changes(scratch, self._changes)

    def __getitem__(self, key: str) -> Any:
        return self._found[key]

    def __repr__(self) -> str:
        found = self._found
        basis = f"Scored on {counted(found['rows'], 'labelled row')}, with 95% intervals."
        lines = [opening(found), basis, *self.findings]
        if "against" in found:
            headline, reasons = advice(found)
            lines = [headline, *reasons, "", *lines]
        return "\n".join(lines)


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
    against: Any = None,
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
    against : TermKernelClassifier, or the path of a model file, optional
        An older model. The two are compared on the rows that neither has seen: the result has the
        key "against" and the DataFrame `changed`, and says whether to switch.
    report : str or Path, optional
        Also write an HTML page there. The rows that the model gets wrong go to a file beside it,
        with their texts: for "page.html", that is "page-mistakes.csv". With `against`, the rows
        that changed go to "page-changed.csv".
    texts : bool, default=False
        Whether the page itself quotes some of those rows. Otherwise it names them by X's index.
    threads : int, default=1

    Returns
    -------
    Evaluation
        It has the DataFrames `scores`, `classes`, `calibration` and `answering`, and `to_dict()`.

    Notes
    -----
    `to_dict()` has the keys of `termkernel evaluate --json`, most of which docs/commands.md lists.
    A score is `{value, low, high}`. These are the other keys, and those that hold more:

    - `from_names_alone`: whether the model was made without people's labels.
    - `why_no_answers`: a sentence, if its labels could not support its promise.
    - `unknown_classes`: the number of rows of each class that the model lacks. They count as
      mistakes. Where a text can have several labels, such a class is left out instead.
    - `corrected`: how many rows were corrected after `check`, and so scored on their old label.
    - `unseen_accuracy`: `accuracy`, or None if the model has no record of its training texts.
    - `answering`: for each `cut`, the part of the rows that is `answered`, and its `accuracy`.
    - `machine`: the `rows` that it has answered, and from ten on, its scores and `classes` there,
      and the model's `lead` in accuracy.
    - `agreement`: the `coders`' names, `kappa_by` (Cohen or Fleiss), and the number of `disputes`.
      `all`, and each of the `classes`, has its number of `texts`, and the scores `agreement`,
      `alpha` and `kappa`.
    - `model_agreement`: the number of `texts`, and for the `coders` and the `model` the scores
      `agreement` and `kappa`.

    A *rate* has `rows`, the `old` and the `new` part of them, and their `difference` with its `low`
    and `high`. The key `against` is the rate of right guesses, with these keys too:

    - `verdict`: "better", "worse" or "undecided", by that rate's 95% interval. The other rates
      share a risk of 1%, so a change in a rare class must be large to show.
    - `changed`, `now_right`, `now_wrong`: numbers of rows.
    - `answered`, `wrong`: the rates of answers and of wrong ones, or None if both answer every row.
    - `classes`: for each `class`, the rate `recall`. With several labels to a text, also the rate
      `false_alarms` among the other rows.
    - `trained_on`, `near_duplicates`, `empty`: further rows that were left out, since the old model
      has seen them, or its columns are empty there.
    - `promised`, `promised_recall`, `unknown_classes`, `warnings`: those of the old model.

    References
    ----------
    Clopper and Pearson, "The use of confidence or fiducial limits illustrated in the case of the
    binomial", 1934.

    Bonett and Price, "Adjusted Wald confidence interval for a difference of binomial proportions
    based on paired data", 2012.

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
        if against is not None:
            check_changes_file(changes_beside(page), [])
    fitted = model_of(model)
    given = Given(X, y, groups, selected, before_check, coders, machine_labels, told_apart)
    dataset = as_test_set(given, fitted.schema, fitted.single_label, classes)
    old = None
    if against is not None:
        older = model_of(against, "against")
        old = OldModel(older, contents_in_frame(given.X, dataset, older.schema))
    evaluation = evaluate_dataset(fitted, dataset, threads, old)
    if page:
        evaluation.write_page(page, texts)
    return evaluation


def evaluate_dataset(
    model: Model, dataset: Dataset, threads: int, old: OldModel | None = None
) -> Evaluation:
    if not dataset.is_labelled.any():
        raise TermKernelError(
            f"{dataset.description.name} has no rows with both a text and a label."
        )
    if old:
        check_comparable(model, old.model, dataset)
    scores = score_dataset(BatchPredictor(model, threads), dataset.labelled())
    found, changes = scores.found, None
    if old:
        scored = compress(compress(old.contents, dataset.is_labelled), scores.is_fair)
        old = old._replace(contents=list(scored))
        found["against"], changes = score_against(model, scores, old, threads)
    found["warnings"] = list(evaluation_warnings(found))
    for warning in found["warnings"]:
        warn(warning)
    return Evaluation(found, scores.card, scores.dataset, changes)


def mistakes_beside(page: Path) -> Path:
    return page.parent / f"{page.stem}-mistakes.csv"


def changes_beside(path: Path) -> Path:
    return path.parent / f"{path.stem}-changed.csv"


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


def check_changes_file(csv: Path, inputs: Sequence[Path]) -> None:
    kind = "a list of changed rows from `evaluate`"
    other = f"Name a page with {option('report')}, beside which the list then goes"
    check_replaceable(csv, inputs, kind, is_changes_file, other)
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
