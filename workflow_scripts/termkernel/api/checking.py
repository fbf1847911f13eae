"""`termkernel.check`."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from termkernel.api.arguments import Config, Rows, check_count, objects, settings_of
from termkernel.claims.agreement import coder_agreement
from termkernel.data.coders import is_disputed, is_tie
from termkernel.data.frame_labels import read_classes
from termkernel.data.sheets import LIKELIER, SIMILAR, WHY_LISTED, label_text
from termkernel.errors import TermKernelError
from termkernel.features.sample import Sample
from termkernel.labelling import label_noise
from termkernel.labelling.label_noise import Conflict, LabelQuality
from termkernel.options import called_through
from termkernel.reporting.agreement import agreement_lines

SHOWN = 5


@called_through("function")
def check(
    X: Any,
    y: Any,
    n: int | None = None,
    *,
    method: str | None = None,
    classes: Any = None,
    kinds: Any = None,
    groups: Any = None,
    coders: Any = None,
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
    class_list = read_classes(classes, settings)
    multi_label = settings.corpus.multi_label
    given = Rows.of(
        X, y, groups, coders=coders, class_list=class_list, multi_label=multi_label, kinds=kinds
    )
    given.warn_of_slips()
    is_labelled = np.array([document.labelled for document in given.documents], bool)
    if not is_labelled.any():
        raise TermKernelError("No row has both a text and a label, so there is nothing to check.")
    documents = list(compress(given.documents, is_labelled))
    rows = Rows(given.frame[is_labelled], documents, given.labels)
    defined = given.method(method, settings)
    sample = given.sample(defined, np.flatnonzero(is_labelled), settings, threads)
    if not sample.has_two_classes:
        raise TermKernelError("Every labelled row has the same class, so none contradicts another.")

    quality = label_noise.label_quality(defined, sample, label_noise.helpful_model(defined, sample))
    conflicts = label_noise.conflicts(sample.texts.identities(), sample.labels)
    findings = _Findings(rows, sample, quality, conflicts)
    found = findings.table(findings.doubtful_rows()[:n])
    found.attrs = {"summary": list(findings.summary())}
    return found


@dataclass(frozen=True)
class _Findings:
    rows: Rows
    sample: Sample
    quality: LabelQuality
    conflicts: dict[int, Conflict]

    def doubtful_rows(self) -> list[int]:
        worst_first = np.argsort(self.quality.self_confidence, kind="stable").tolist()
        disputes = [row for row in worst_first if is_disputed(self.sample.votes[row])]
        ties = [row for row in disputes if is_tie(self.rows.documents[row])]
        doubted = [row for row in worst_first if self._is_doubted(row) or row in self.conflicts]
        return list(dict.fromkeys([*ties, *disputes, *doubted]))

    def table(self, listed: list[int]) -> pd.DataFrame:
        added = ["label", LIKELIER, "label_probability", WHY_LISTED, SIMILAR]
        found = self.rows.take(listed, making_room_for=added)
        index = self.rows.frame.index
        labels = self.sample.labels
        categories = self.sample.categories
        quality = self.quality
        likelier = [
            self.rows.label(quality.likelier[row], categories) if self._is_doubted(row) else None
            for row in listed
        ]
        similar = [index[each[each >= 0]].tolist() for each in quality.neighbours[listed]]
        own = [self.rows.label(labels[row], categories) for row in listed]
        found["label"] = objects(own, found.index)
        found[LIKELIER] = objects(likelier, found.index)
        found["label_probability"] = quality.self_confidence[listed]
        is_lone_class = labels.sum(axis=0) == 1
        found[WHY_LISTED] = ["; ".join(self._reasons(row, is_lone_class)) for row in listed]
        found[SIMILAR] = objects(similar, found.index)
        return found

    def summary(self) -> Iterator[str]:
        labels, categories = self.sample.labels, self.sample.categories
        yield from agreement_lines(coder_agreement(self.sample.votes))
        doubted = sum(map(self._is_doubted, range(len(labels))))
        yield f"The other rows speak for another label in {doubted:,} of {len(labels):,} rows."
        if self.conflicts:
            exact = sum(conflict.is_exact for conflict in self.conflicts.values())
            yield (
                f"Conflicting labels: {exact:,} row(s) have a duplicate with another label, and "
                f"{len(self.conflicts) - exact:,} a near-duplicate."
            )
        for row in sorted(self.conflicts)[:SHOWN]:
            yield f"  {self.rows.name(row)}: {self._conflict(row)}"
        if not self.sample.single_label:
            return
        for one, two, confused in label_noise.confusions(labels, self.quality.likelier)[:SHOWN]:
            # Merging the only two classes would leave nothing to tell apart.
            advice = "Merge them" if len(categories) > 2 else "Check how they are defined"
            yield (
                f"{categories[one]!r} and {categories[two]!r} cannot be told apart: {confused:,} "
                f"of their {labels[:, [one, two]].sum():,} rows are taken for the other. "
                f"{advice}, or label more."
            )

    def _is_doubted(self, row: int) -> bool:
        return bool((self.quality.likelier[row] != self.sample.labels[row]).any())

    def _reasons(self, row: int, is_lone_class: np.ndarray) -> Iterator[str]:
        if is_disputed(votes := self.sample.votes[row]):
            each = ", ".join(f"{coder}: {label_text(labels)}" for coder, labels in votes)
            yield f"the coders {'tie' if is_tie(self.rows.documents[row]) else 'differ'} ({each})"
        if row in self.conflicts:
            yield self._conflict(row)
        if (self.sample.labels[row] & is_lone_class).any():
            yield "no other row has its class"
        if self._is_doubted(row):
            yield f"the other rows give its label {self.quality.self_confidence[row]:.1%}"

    def _conflict(self, row: int) -> str:
        twin, is_exact = self.conflicts[row]
        kind = "the same text" if is_exact else "nearly the same text"
        return f"{kind} is {label_text(self.rows.documents[twin].labels)} in {self.rows.name(twin)}"
