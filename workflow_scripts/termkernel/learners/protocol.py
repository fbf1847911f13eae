"""What a learner is given, what it returns, and what it says about itself.

A learner's module has one public name, `LEARNER`. The rest of termkernel asks that object what the
learner can do, and never which learner it is. The Snakefile imports the module too, so it imports
slow libraries inside its functions, and lists them in `slow_imports`.

A model file holds three kinds of predictor, and blends of them. Build a `LinearMachine` from
coefficients and intercepts, or a `PrimalMachine` from dual coefficients with `KernelSum.machine` or
from the weights of a `FeatureMap`. That keeps rows, in a `KernelMachine`, only for the views whose
kernel is not linear.

`svm.linear.features` gives the views' weighted vectors side by side. A weighting such as χ² has an
M for each category, so one matrix serves them all only if `has_common_weights`. Then `fit_together`
trains classes that compete. `decision.constant_decisions` gives the margins of the categories that
have no example, or no counter-example.

A learner that `gives_out_of_fold` returns the margins of `rows.calibration`, each from a model
without its row in `calibration_sources`. Unless the training set `is_large`, it also returns those
of `rows.labelled`, each from a model without that row.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import Any, NamedTuple, Self

import numpy as np

from termkernel.config.method import View
from termkernel.parameters import NoParameters
from termkernel.svm.blocks import Block, Matrix, Predictor, Resources

RefitTermWeights = Callable[[Matrix, np.ndarray], np.ndarray]  # M, from some rows and their labels


@dataclass(frozen=True)
class RowSets:
    """Which rows of the blocks are what. The labelled ones come first, and any set may be empty.

    A learner gets the other sets by asking for them: `unlabelled` and `class_names` by inheriting
    the parameters `SemiSupervised` and `ClassNames`, and `calibration` by `gives_out_of_fold`.
    Only a learner that gets class names is ever given no labelled row.
    """

    labelled: np.ndarray
    unlabelled: np.ndarray
    # Some labelled texts once more, as they would look if they were new: without the terms that
    # the views know only from them. Probabilities and claims rest on their out-of-fold scores.
    calibration: np.ndarray
    class_names: np.ndarray  # the categories' names and descriptions: none, or some for each

    @classmethod
    def of(cls, *sizes: int) -> Self:
        return cls(*np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1]))


@dataclass(frozen=True)
class TrainingSet:
    """All that a learner may learn from."""

    blocks: Sequence[Block]  # one for each view: the matrix of all the rows, its M and its kernel
    rows: RowSets
    labels: np.ndarray  # labelled rows × categories, true or false
    # One number for the labelled rows that are copies, unless the first block shows which they are.
    copies: np.ndarray | None
    groups: np.ndarray  # one number for the labelled rows that must be held out together
    categories: Sequence[str]
    single_label: bool  # each row has one category, so that they compete
    calibration_sources: np.ndarray  # for each calibration row, the labelled row that it repeats
    named_classes: np.ndarray  # for each of the rows' `class_names`, the column of its category
    has_class_list: bool  # the categories were known before the labels, so new texts have no other
    is_large: bool  # above the learner's `most_exact`, so the blocks are in single precision
    pool_size: int  # how many texts the views could read, labelled or not
    seed: int  # for whatever it draws at random
    # Per block, for a learner that chooses the kernel weights:
    trust: np.ndarray  # a factor for its starting weight, as far as the view looks suited; or 0
    refit_term_weights: Sequence[RefitTermWeights | None]  # None where M has seen no label
    # Like `labels`, as numbers about 0 and 1, if a teacher has said how sure it is of each class.
    soft_labels: np.ndarray | None = None

    def take(self, labelled: np.ndarray, unlabelled: np.ndarray, calibrated: bool) -> Self:
        """With only these rows of the blocks and the classes' names. M is fitted anew.

        If `calibrated`, the calibration rows stay too, and `labelled` has all their sources.
        """
        wanted = slice(None if calibrated else 0)
        sets = [labelled, unlabelled, self.rows.calibration[wanted], self.rows.class_names]
        rows = np.concatenate(sets)
        blocks = [
            block._replace(term_weights=refit(block.matrix[labelled], self.labels[labelled]))
            if refit
            else block
            for block, refit in zip(self.blocks, self.refit_term_weights, strict=True)
        ]
        return replace(
            self,
            blocks=[block.take(rows) for block in blocks],
            rows=RowSets.of(*map(len, sets)),
            labels=self.labels[labelled],
            soft_labels=None if self.soft_labels is None else self.soft_labels[labelled],
            copies=None if self.copies is None else _from_0(self.copies[labelled]),
            groups=self.groups[labelled],
            calibration_sources=np.searchsorted(labelled, self.calibration_sources[wanted]),
        )


def _from_0(numbers: np.ndarray) -> np.ndarray:
    return np.unique(numbers, return_inverse=True)[1]


@dataclass(frozen=True)
class OutOfFold:
    """Margins from a model that had not seen a row's label or group, each rows × categories."""

    labelled: np.ndarray | None  # None if the training set `is_large`
    calibration: np.ndarray
    # If the final predictor took further steps that reuse a row's label: the predictor without
    # them. Its margins for new texts are on the scale of these, so probabilities come from it.
    calibration_model: Predictor | None = None
    left_out_fraction: float = 0.0  # of the examples, if a whole fold was left out at a time


@dataclass(frozen=True)
class Fit:
    # Its margins are above 0 where a category applies, and near 1 and -1 where that is clear,
    # as an SVM's are. Calibration starts from that scale, and `check` mixes them with its own.
    predictor: Predictor
    out_of_fold: OutOfFold | None = None  # from a learner that `gives_out_of_fold`
    kernel_weights: np.ndarray | None = None  # per block, if it `learns_kernel_weights`


class Size(NamedTuple):
    """Of the rows that a learner would be given."""

    rows: int
    characters: int
    categories: int


def _any_views_will_do(views: Sequence[View]) -> None:
    pass


def _kernel_cache_mb(documents: int, cache_size: float) -> float:
    return min(cache_size, 4 * documents**2 / 1e6)


@dataclass(frozen=True)
class Learner:
    fit: Callable[[TrainingSet, Resources, Any], Fit]  # the last is an instance of `parameters`
    description: str  # for reports: a sentence without its full stop, in which {views} is filled
    parameters: type = NoParameters  # a frozen dataclass, as termkernel/parameters.py describes
    steps: Sequence[str] = ()  # those that a definition's `without` may turn off
    check_views: Callable[[Sequence[View]], None] = _any_views_will_do  # raises TermKernelError

    has_kernels: bool = False  # whether it reads the blocks' kernels and σ
    # Without this, out-of-fold scores take a fit for each fold, and are made only on request.
    gives_out_of_fold: bool = False
    learns_kernel_weights: bool = False
    # Its model holds weights in place of rows wherever a kernel is linear. So that it gives no
    # text away, its terms are hashed, and their kernel is linear by default.
    holds_weights: bool = False

    # From its parameters: the labelled rows above which its time and memory grow only linearly.
    # The views of such a large sample are fitted on a part of it, so that theirs do too.
    most_exact: Callable[[Any], float] = lambda parameters: inf
    slow_imports: Sequence[str] = ()  # loaded before a method is timed
    # At its peak, so that too large a task is refused before any text is read:
    peak_bytes: Callable[[Size, Any], float] = lambda size, parameters: 0
    # For a cluster's requests: its time beside an SVM's, and its memory beyond the data.
    relative_time: float = 1
    memory_mb: Callable[[int, float], float] = _kernel_cache_mb  # of the documents and cache_size

    def train(self, training: TrainingSet, resources: Resources, parameters: object) -> Fit:
        fit = self.fit(training, resources, parameters)
        self._check(fit, training)
        return fit

    def _check(self, fit: Fit, training: TrainingSet) -> None:
        """A slip in a new learner would otherwise show far from its cause."""
        if (fit.out_of_fold is not None) != self.gives_out_of_fold:
            raise TypeError("A Fit has out_of_fold just if its Learner has gives_out_of_fold.")
        if (fit.kernel_weights is not None) != self.learns_kernel_weights:
            raise TypeError("A Fit has kernel_weights just if its Learner learns_kernel_weights.")
        if fit.out_of_fold is None:
            return
        rows = training.rows
        categories = len(training.categories)
        if fit.out_of_fold.labelled is not None:
            _check_shape("labelled", fit.out_of_fold.labelled, (len(rows.labelled), categories))
        _check_shape(
            "calibration", fit.out_of_fold.calibration, (len(rows.calibration), categories)
        )


def _check_shape(name: str, margins: np.ndarray, wanted: tuple[int, int]) -> None:
    if margins.shape != wanted:
        raise ValueError(f"OutOfFold.{name} has the shape {margins.shape}, and not {wanted}.")
