"""All that a method may learn from. No test label has a place here."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from termkernel.config.method import Method, View
from termkernel.data.class_list import ClassTexts, class_texts
from termkernel.data.dataset import Origin, Votes
from termkernel.features import large_samples
from termkernel.features.counts import counts_as_new
from termkernel.features.field import FieldView
from termkernel.features.texts import FittedView, Texts
from termkernel.features.tokeniser import Tokeniser
from termkernel.seeds import USUAL_SEED


class MachineRows(NamedTuple):
    """Rows of the pool that have a machine's label, and no person's."""

    texts: Texts
    labels: np.ndarray
    groups: np.ndarray | None = None  # numbered as the sample's are, and None just if those are
    soft_labels: np.ndarray | None = None  # a teacher's margins, moved from ±1 to 0 and 1

    def without(self, groups: np.ndarray) -> "MachineRows | None":
        if self.groups is None:
            return self
        kept = ~np.isin(self.groups, groups)
        rows = MachineRows(self.texts.take(kept), self.labels[kept], self.groups[kept])
        return rows if kept.any() else None


class Teacher(NamedTuple):
    """A method of ours as the machine. It labels its `rows` anew for each sample that it learns."""

    method: Method
    rows: MachineRows
    unlabelled: Texts  # these two are as in `Sample`
    pooled: dict[str, FittedView]


@dataclass(frozen=True)
class Sample:
    texts: Texts
    labels: np.ndarray  # documents × categories
    categories: list[str]
    single_label: bool
    pool: Texts  # every text that a view may be fitted on
    unlabelled: Texts  # those that the learner or the threshold asks for
    pooled: dict[str, FittedView] = field(default_factory=dict)  # fitted on the pool, by name
    groups: np.ndarray | None = None  # one number for the rows that no fold may part
    descriptions: list[list[str]] | None = None  # per category, if a list has given the classes
    # The rows whose out-of-fold scores, as new texts, are wanted from a learner that has them.
    calibration_rows: np.ndarray = field(default_factory=lambda: np.arange(0))
    machine: MachineRows | None = None
    teacher: Teacher | None = None  # with one, it is the teacher that learns from the `machine`
    soft_labels: np.ndarray | None = None  # once a teacher's rows follow people's
    # Only for what is said of a model: no learner sees these.
    origins: np.ndarray | None = None  # each row's `Origin`
    families: np.ndarray | None = None  # the `groups` before they were put in blocks of time
    others: Texts | None = None  # some unlabelled rows, of which the labelled should be a sample,
    unlabelled_count: int = 0  # and how many there are in all
    sketches: sparse.csr_array | None = None  # the texts' blurred ones
    votes: Sequence[Votes] = ()
    labels_before_check: np.ndarray | None = None
    machine_labels: np.ndarray | None = None  # like `labels`, if any row of the data has one
    has_machine_label: np.ndarray | None = None
    machine_counts: tuple[int, np.ndarray] | None = None  # of all its labelled rows; per category

    def take(self, rows: np.ndarray) -> Self:
        """A machine's rows leave with the people's rows of their group."""
        machine, teacher = self.machine, self.teacher
        if machine or teacher:
            gone = np.setdiff1d(self.group_numbers, self.group_numbers[rows])
            machine = machine and machine.without(gone)
            to_label = teacher and teacher.rows.without(gone)
            teacher = teacher._replace(rows=to_label) if teacher and to_label else None
        return replace(
            self,
            machine=machine,
            teacher=teacher,
            texts=self.texts.take(rows),
            labels=self.labels[rows],
            groups=None if self.groups is None else self.groups[rows],
            origins=None if self.origins is None else self.origins[rows],
            families=None if self.families is None else self.families[rows],
            machine_labels=None if self.machine_labels is None else self.machine_labels[rows],
            has_machine_label=(
                None if self.has_machine_label is None else self.has_machine_label[rows]
            ),
            sketches=None,
            calibration_rows=np.arange(0),
            votes=(),
            labels_before_check=None,
        )

    def followed_by(self, machine: MachineRows) -> "Sample":
        """With the machine's rows as labelled ones, for a learner. No claim may be made of it."""
        soft = machine.soft_labels
        are_grouped = self.groups is not None and machine.groups is not None
        return Sample(
            texts=replace(self.texts, rows=np.r_[self.texts.rows, machine.texts.rows]),
            labels=np.vstack([self.labels, machine.labels]),
            categories=self.categories,
            single_label=self.single_label,
            pool=self.pool,
            unlabelled=self.unlabelled.take(~np.isin(self.unlabelled.rows, machine.texts.rows)),
            pooled=self.pooled,
            groups=np.r_[self.groups, machine.groups] if are_grouped else None,
            descriptions=self.descriptions,
            calibration_rows=self.calibration_rows,
            soft_labels=None if soft is None else np.vstack([self.labels, soft]),
        )

    @property
    def for_teacher(self) -> Self:
        assert self.teacher
        _, _, unlabelled, pooled = self.teacher
        return replace(
            self, teacher=None, unlabelled=unlabelled, pooled=pooled, calibration_rows=np.arange(0)
        )

    @property
    def with_machines(self) -> "Sample":
        return self.followed_by(self.machine) if self.machine else self

    @property
    def before_check(self) -> Self:
        """With the labels as they were before `check` had some of them corrected."""
        if self.labels_before_check is None:
            return self
        earlier = replace(self, labels=self.labels_before_check, labels_before_check=None)
        return earlier if earlier.has_two_classes else self

    @property
    def seed(self) -> int:
        return self.texts.seed

    @property
    def group_numbers(self) -> np.ndarray:
        """Without groups, each row is its own."""
        return np.arange(len(self.labels)) if self.groups is None else self.groups

    @property
    def has_blocks_of_time(self) -> bool:
        """Of the whole sample that a model is fitted on."""
        return self.groups is not self.families

    @property
    def origin_of_rows(self) -> np.ndarray:
        return np.full(len(self.labels), Origin.GIVEN) if self.origins is None else self.origins

    @property
    def is_random(self) -> np.ndarray:
        """Marks the rows that may be a random sample."""
        return self.origin_of_rows != Origin.CHOSEN

    @property
    def has_two_classes(self) -> bool:
        return bool((self.labels != self.labels[:1]).any())

    def calibration_texts(self, view: View, is_large: bool = False) -> Texts:
        """The calibration rows as new texts: without the terms known only from their groups.

        A new text's unknown terms drop out, which makes the rest of it weigh more.
        """
        texts = self.texts.take(self.calibration_rows)
        as_new = texts.beside(texts.strings(), texts.fields() if view.reads_fields else ())
        if is_large and not large_samples.is_counted_whole(texts):
            return as_new  # the view has seen few of them
        labelled = _read_by(view, self.texts)
        fitted_on = _read_by(view, self.pool) if view.pooled else labelled
        for tokeniser in map(Tokeniser.by, view.tokenisers):
            _read_by(view, as_new).made[tokeniser] = counts_as_new(
                labelled, self.group_numbers, self.calibration_rows, fitted_on, tokeniser
            )
        return as_new

    @property
    def with_unlabelled(self) -> Texts:
        return replace(self.texts, rows=np.concatenate([self.texts.rows, self.unlabelled.rows]))

    def class_texts(self, method: Method) -> ClassTexts:
        """Those that the method learns from."""
        is_read = method.reads_class_texts(has_list=self.descriptions is not None)
        return class_texts(self.categories, self.descriptions) if is_read else ClassTexts([], [])

    def fitted(self, view: View, is_large: bool = False) -> FittedView:
        if is_large:
            texts = self.pool if view.pooled else self.texts
            return self._fitted_on(large_samples.texts_to_fit(view, texts), view)
        if not view.pooled:
            reads_unlabelled = view.is_pretrained or not len(self.labels)
            texts = self.with_unlabelled if reads_unlabelled else self.texts
            return self._fitted_on(texts, view)
        if view.name not in self.pooled:
            self.pooled[view.name] = self._fitted_on(self.pool, view)
        return self.pooled[view.name]

    def _fitted_on(self, texts: Texts, view: View) -> FittedView:
        pool = {"pool": _read_by(view, self.pool)} if view.is_pretrained else {}
        fitted = view.options.fit(_read_by(view, texts), **pool)
        return FieldView(view.field, fitted) if view.field else fitted


def _read_by(view: View, texts: Texts) -> Texts:
    return texts.of_field(view.field) if view.field else texts


def unlabelled_rows(
    source: tuple[str, int] | None,
    sample: np.ndarray,
    pool: np.ndarray,
    test: np.ndarray,
    seed: int = USUAL_SEED,
) -> np.ndarray:
    """Return a fixed random choice from a method's `unlabelled_source`."""
    side, most = source or ("all", 0)
    rows = np.random.default_rng(seed).permutation(test if side == "test" else pool)
    return (rows[~np.isin(rows, sample)] if side == "others" else rows)[:most]
