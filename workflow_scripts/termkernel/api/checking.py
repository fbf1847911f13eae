"""`termkernel.check`."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from termkernel.api.arguments import Config, Listed, check_count, check_places, settings_of
from termkernel.api.pool import Pool
from termkernel.claims.agreement import coder_agreement
from termkernel.config.method import Method
from termkernel.config.schema import Settings
from termkernel.data.coders import is_disputed, is_tie
from termkernel.data.dataset import Dataset
from termkernel.data.from_python import Given, dataset_of, read_options
from termkernel.data.sheets import DOUBTED, LIKELIER, PICKED, SIMILAR, WHY_LISTED, label_text
from termkernel.errors import TermKernelError
from termkernel.features.sample import Sample
from termkernel.io.notes import counted
from termkernel.labelling import label_noise
from termkernel.labelling.label_noise import Conflict, LabelQuality
from termkernel.labelling.machine_errors import doubted_rows
from termkernel.model.fitting import fit_model
from termkernel.model.training import Training, choose_method
from termkernel.options import called_through
from termkernel.reporting.agreement import agreement_lines

SHOWN = 5
_ONE_CLASS = "Every labelled row has the same class, so none contradicts another."


@called_through("function")
def check(
    X: Any,
    y: Any = None,
    n: int | None = None,
    *,
    method: str | None = None,
    classes: Any = None,
    kinds: Any = None,
    groups: Any = None,
    coders: Any = None,
    machine_labels: Any = None,
    told_apart: Any = None,
    config: Config = None,
    threads: int = 1,
) -> pd.DataFrame:
    """List the rows whose labels are likeliest to be wrong: a search for label noise.

    Parameters
    ----------
    X, y : as in `TermKernelClassifier.fit`
        Unlabelled rows are passed over.
    n : int, optional
        The most rows to list. Without it, every doubtful row is.
    method : str, optional
        The default is "AUTO", and with `classes` "AUTO-MAX".
    classes, kinds : as in `TermKernelClassifier`
    groups : array-like, optional
        A row is judged without the other rows of its group.
    coders : as in `TermKernelClassifier.fit`
        Every row on which they differ is listed too, and first: the ties, and then the others.
    machine_labels : array-like, optional
        As in `TermKernelClassifier.fit`. The machine's likeliest mistakes then come first, with
        no `label`. Their `picked_as` is "doubted": give it as `selected` with your labels for them.
    told_apart : as in `TermKernelClassifier.fit`
    config : dict, optional
        Settings as in config.yaml.
    threads : int, default=1

    Returns
    -------
    DataFrame
        The doubtful rows of X with their index, the most doubtful first. Far down the list, most
        are the model's own mistakes. It adds `label`, `likelier_label`, `label_probability` (of
        the row's own label, by the other rows), `why_listed`, and `similar_rows`, the index of
        the three most similar labelled rows. `attrs["summary"]` counts them, names classes
        that cannot be told apart, and gives the coders' agreement.

    Notes
    -----
    The command's sheet has no `label_probability`, and its `similar_rows` quote those rows. It also
    has `from_row`, where the row stands in your file, and `label_was`, its label when it was
    checked. So a row that you leave as it is changes nothing. Where each coder has a column, the
    one to fill in is `agreed_label`. Keep the added columns, or the sheet counts as one more coder.

    References
    ----------
    Brodley and Friedl, "Identifying mislabeled training data", 1999.
    Northcutt, Jiang and Chuang, "Confident learning", 2021.

    Examples
    --------
    >>> words = ["late", "lost", "wet", "torn", "open", "small"]
    >>> texts = [f"{word} {thing}" for thing in ("parcel", "invoice") for word in words]
    >>> labels = ["billing"] + ["delivery"] * 5 + ["billing"] * 6
    >>> check(texts, labels, n=1)[["text", "label", "likelier_label"]]
              text    label likelier_label
    0  late parcel  billing       delivery
    """
    if n is not None:
        check_count("n", n, least=1)
    settings = settings_of(config)
    given = Given(X, y, groups, coders=coders, machine_labels=machine_labels, told_apart=told_apart)
    dataset = dataset_of(given, read_options(settings, classes, multi_label=False), kinds)
    check_places(dataset)
    listed = doubtful_labels(dataset, n, method, settings, threads)
    return listed.as_frame(given, dataset, of_objects=["label", LIKELIER, SIMILAR])


def doubtful_labels(
    dataset: Dataset,
    count: int | None,
    method: str | None,
    settings: Settings,
    threads: int,
    passed_over: Collection[int] = (),
) -> Listed:
    """The first `count` of them, less the rows at the positions that are `passed_over`."""
    has_only_machines = (dataset.has_machine_label & ~dataset.is_labelled).any()
    if not (dataset.is_labelled.any() or has_only_machines):
        raise TermKernelError("No row has both a text and a label, so there is nothing to check.")
    defined = choose_method(dataset, method, settings)
    if not has_only_machines:
        return _peoples_mistakes(dataset, defined, settings, threads, passed_over).first(count)
    found = _machines_mistakes(dataset, defined, settings, threads)
    if len(set(dataset.labelled().labels)) > 1:
        found = found.followed_by(
            _peoples_mistakes(dataset, defined, settings, threads, passed_over)
        )
    found.columns[PICKED] = [
        (dataset.picks[row] or None) if dataset.is_labelled[row] else DOUBTED
        for row in found.positions
    ]
    return found.first(count)


def _machines_mistakes(
    dataset: Dataset, method: Method, settings: Settings, threads: int
) -> Listed:
    others = np.flatnonzero(dataset.has_machine_label & ~dataset.is_labelled)
    pool = Pool.of(method, dataset, others, settings, threads)
    sample = pool.sample
    if not sample.machine:  # each is a copy of a text that a person has labelled
        return Listed([], {}, [])
    if not sample.with_machines.has_two_classes:
        raise TermKernelError(_ONE_CLASS)
    model = fit_model(method, sample, pool.training.resources._replace(verbose=True))
    rows, likelier = doubted_rows(model, sample.machine)
    summary = (
        f"The other rows speak against the machine's label in {_some(len(rows))} of the "
        f"{len(sample.machine.labels):,} rows that have no label of yours."
    )
    # Random rows must stay blind, and it is for `suggest` to offer those of a split.
    is_open = ~(dataset.is_picked_as("random") | dataset.is_outdated)[pool.outer[rows]]
    positions = pool.outer[rows[is_open]].tolist()
    answers = (label_text(dataset.machine_labels[row] or ()) for row in positions)
    columns: dict[str, list[Any]] = {
        "label": [None] * len(positions),
        LIKELIER: [dataset.label_of(each, sample.categories) for each in likelier[is_open]],
        "label_probability": [np.nan] * len(positions),
        WHY_LISTED: [f"the machine says {each}, and the other rows do not" for each in answers],
        SIMILAR: [[] for _ in positions],
    }
    return Listed(positions, columns, [summary])


def _peoples_mistakes(
    dataset: Dataset,
    defined: Method,
    settings: Settings,
    threads: int,
    passed_over: Collection[int],
) -> Listed:
    positions = np.flatnonzero(dataset.is_labelled).tolist()
    labelled = dataset.take(positions)
    sample = Training.of(labelled, defined, settings, threads, with_unlabelled=True).sample
    if not sample.has_two_classes:
        raise TermKernelError(_ONE_CLASS)

    quality = label_noise.label_quality(defined, sample, label_noise.helpful_model(defined, sample))
    conflicts = label_noise.conflicts(sample.texts.identities(), sample.labels)
    findings = _Findings(labelled, sample, quality, conflicts)
    rows = [row for row in findings.doubtful_rows() if positions[row] not in passed_over]
    return Listed(
        [positions[row] for row in rows], findings.columns(rows), list(findings.summary())
    )


def _some(count: int) -> str:
    return f"{count:,}" if count else "none"


@dataclass(frozen=True)
class _Findings:
    dataset: Dataset
    sample: Sample
    quality: LabelQuality
    conflicts: dict[int, Conflict]

    def doubtful_rows(self) -> list[int]:
        worst_first = np.argsort(self.quality.self_confidence, kind="stable").tolist()
        disputes = [row for row in worst_first if is_disputed(self.sample.votes[row])]
        ties = [row for row in disputes if self._is_tie(row)]
        doubted = [row for row in worst_first if self._is_doubted(row) or row in self.conflicts]
        return list(dict.fromkeys([*ties, *disputes, *doubted]))

    def columns(self, listed: list[int]) -> dict[str, list[Any]]:
        labels, quality, places = self.sample.labels, self.quality, self.dataset.places
        label_of = partial(self.dataset.label_of, categories=self.sample.categories)
        is_lone_class = labels.sum(axis=0) == 1
        return {
            "label": [label_of(labels[row]) for row in listed],
            LIKELIER: [
                label_of(quality.likelier[row]) if self._is_doubted(row) else None for row in listed
            ],
            "label_probability": quality.self_confidence[listed].tolist(),
            WHY_LISTED: ["; ".join(self._reasons(row, is_lone_class)) for row in listed],
            SIMILAR: [[places[x] for x in quality.neighbours[row] if x >= 0] for row in listed],
        }

    def summary(self) -> Iterator[str]:
        labels, categories = self.sample.labels, self.sample.categories
        yield from agreement_lines(coder_agreement(self.sample.votes))
        doubted = sum(map(self._is_doubted, range(len(labels))))
        yield f"The other rows speak for another label in {_some(doubted)} of {len(labels):,} rows."
        if self.conflicts:
            exact = sum(conflict.is_exact for conflict in self.conflicts.values())
            kinds = {"duplicate": exact, "near-duplicate": len(self.conflicts) - exact}
            found = (
                f"{counted(rows, 'row has', 'rows have')} a {kind}"
                for kind, rows in kinds.items()
                if rows
            )
            yield f"Conflicting labels: {' and '.join(found)} with another label."
        for row in sorted(self.conflicts)[:SHOWN]:
            yield f"  {self.dataset.name_of(row)}: {self._conflict(row)}"
        # A machine's labels may well tell apart the classes that these few rows cannot.
        if not self.sample.single_label or self.dataset.has_machine_label.any():
            return
        for one, two, confused in label_noise.confusions(labels, self.quality.likelier)[:SHOWN]:
            # Merging the only two classes would leave nothing to tell apart.
            advice = "Merge them" if len(categories) > 2 else "Check how they are defined"
            yield (
                f"{categories[one]!r} and {categories[two]!r} cannot be told apart: {confused:,} "
                f"of their {labels[:, [one, two]].sum():,} rows are taken for the other. "
                f"{advice}, or label more."
            )

    def _is_tie(self, row: int) -> bool:
        return is_tie(self.dataset.votes[row], self.dataset.texts[row])

    def _is_doubted(self, row: int) -> bool:
        return bool((self.quality.likelier[row] != self.sample.labels[row]).any())

    def _reasons(self, row: int, is_lone_class: np.ndarray) -> Iterator[str]:
        if is_disputed(votes := self.sample.votes[row]):
            each = ", ".join(f"{coder}: {label_text(labels)}" for coder, labels in votes)
            verb = "tie" if self._is_tie(row) else "differ"
            yield f"the coders {verb} ({each})"
        if row in self.conflicts:
            yield self._conflict(row)
        if (self.sample.labels[row] & is_lone_class).any():
            yield "no other row has its class"
        if self._is_doubted(row):
            probability = self.quality.self_confidence[row]
            yield f"the other rows give its label a probability of {probability:.1%}"

    def _conflict(self, row: int) -> str:
        twin, is_exact = self.conflicts[row]
        kind = "the same text" if is_exact else "nearly the same text"
        label = label_text(self.dataset.labels[twin])
        return f"{kind} is {label} in {self.dataset.name_of(twin)}"
