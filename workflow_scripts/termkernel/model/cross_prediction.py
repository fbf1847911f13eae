"""Cross-prediction (Zrnic and Candès, 2024): probabilities that treat labelled and new texts alike.

A prevalence rests on the gap between the mean probabilities of the two, so any other difference
between them becomes a bias. A model's own out-of-fold scores have one: its views were fitted on the
held-out rows too, and LSI's axes bend towards each row that they have seen.

So the labelled rows are kept here in a form that was learned from no text, as counts of terms and
as embeddings. Each fold gets a least-squares SVM, with its own vocabulary and idf, from the other
folds alone. That one machine scores the fold's labelled rows, and its part of the new texts.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from termkernel.confidence.calibration import Calibration, calibrate
from termkernel.corpus.duplicates import fingerprints
from termkernel.settings.method import Method
from termkernel.svm.blocks import Block, Matrix
from termkernel.svm.threads import one_blas_thread
from termkernel.views import terms
from termkernel.views.field import FieldView
from termkernel.views.sample import Sample
from termkernel.views.texts import FittedView, Texts, restore_view
from termkernel.views.tokeniser import Tokeniser

if TYPE_CHECKING:  # `predict` would wait for SciPy's linear algebra to load
    from termkernel.svm.least_squares import KernelSum

FOLDS = 10
RIDGE = 0.05


class Features(NamedTuple):
    view: FittedView  # what it makes of a text depends on no other text
    matrix: Matrix  # of the labelled rows
    kernel_weight: float


class _FoldMachine(NamedTuple):
    kernel: "KernelSum"
    dual: np.ndarray  # labelled rows × categories; 0 for the fold's own


class _Fitted(NamedTuple):
    machines: list[_FoldMachine]
    calibration: Calibration
    out_of_fold: np.ndarray  # the labelled rows' probabilities


@dataclass(frozen=True)
class CrossPredictor:
    """Its machines are solved on first use, so that they cost `fit` nothing."""

    features: list[Features]
    labels: np.ndarray
    folds: np.ndarray  # per labelled row
    single_label: bool

    @classmethod
    def of(
        cls, method: Method, views: Sequence[FittedView], weights: Sequence[float], sample: Sample
    ) -> Self:
        """Read the texts as the method's fitted `views` do, with their kernel `weights`."""
        features = []
        weight_by_terms: dict[tuple[Tokeniser, str | None], float] = defaultdict(float)
        for view, fitted, weight in zip(method.views, views, weights, strict=True):
            if view.is_pretrained or view.kind in ("columns", "vectors"):
                matrix = fitted.transform(sample.texts).astype(np.float32)
                features.append(Features(fitted, matrix, weight))
            elif weight:
                options = view.options.get("tokeniser", method.tokeniser)
                weight_by_terms[Tokeniser.of(**options), view.field] += weight
        for (tokeniser, field), weight in weight_by_terms.items():
            texts = sample.texts.of_field(field) if field else sample.texts
            counted = terms.fit(texts, tokeniser.stored(), representation="logtf")
            matrix = counted.transform(texts).astype(np.float32)
            features.append(
                Features(FieldView(field, counted) if field else counted, matrix, weight)
            )

        # Folds that were stratified by class would give a held-out row more of its own class.
        _, groups = np.unique(sample.group_numbers, return_inverse=True)
        folds = np.random.default_rng(0).permutation(groups.max() + 1)[groups] % FOLDS
        return cls(features, sample.labels, folds, sample.single_label)

    @property
    def out_of_fold(self) -> np.ndarray:
        return self._fitted.out_of_fold

    def probabilities(self, texts: Texts) -> np.ndarray:
        """A text's fold follows from the text itself, and so not from its place in a file."""
        matrices = [each.view.transform(texts) for each in self.features]
        folds = self.folds[fingerprints(row.identity for row in texts.contents()) % len(self.folds)]
        margins = self._margins(self._fitted.machines, matrices, folds, texts.threads)
        return self._fitted.calibration.probabilities(margins, margins, self.single_label)

    def stored(self, model_views: Sequence[FittedView]) -> dict[str, Any]:
        """A view of the model's own goes by its position, so that an encoder is loaded once."""
        position_of = {id(view): position for position, view in enumerate(model_views)}
        features = [
            {
                "view": position_of[id(view)] if id(view) in position_of else view.stored(),
                "matrix": matrix,
                "share": kernel_weight,
            }
            for view, matrix, kernel_weight in self.features
        ]
        return {"features": features, "labels": self.labels.astype(np.uint8), "folds": self.folds}

    @classmethod
    def restore(
        cls, stored: dict[str, Any], model_views: Sequence[FittedView], single_label: bool
    ) -> Self:
        features = []
        for each in stored["features"]:
            view = each["view"]
            fitted = model_views[view] if isinstance(view, int) else restore_view(**view)
            features.append(Features(fitted, each["matrix"], each["share"]))
        labels = stored["labels"].astype(bool)
        folds = stored["folds"]
        if {each.matrix.shape[0] for each in features} | {len(folds)} != {len(labels)}:
            raise ValueError("The labelled rows' arrays do not fit together.")
        for view, matrix, _ in features:  # compiled code checks no bounds
            if view.transform(Texts.of(["a"])).shape[1] != matrix.shape[1]:
                raise ValueError("The labelled rows' vectors do not fit their view.")
        return cls(features, labels, folds, single_label)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_fitted"}

    @cached_property
    def _fitted(self) -> _Fitted:
        machines = [self._solve_without(fold) for fold in range(self.folds.max() + 1)]
        matrices = [each.matrix for each in self.features]
        margins = self._margins(machines, matrices, self.folds, threads=1)
        calibration = calibrate(margins, self.labels, self.single_label)
        probabilities = calibration.probabilities(margins, margins, self.single_label)
        return _Fitted(machines, calibration, probabilities)

    def _solve_without(self, fold: int) -> _FoldMachine:
        from termkernel.svm.least_squares import KernelSum, solve

        rows = np.flatnonzero(self.folds != fold)
        blocks = [
            Block(matrix, _term_weights(matrix[rows]), normalize=True, kernel_weight=weight)
            for _, matrix, weight in self.features
        ]
        kernel = KernelSum(blocks, sigmas=np.ones(len(blocks)), dtype=np.float32)
        dual = np.zeros(self.labels.shape)
        if len(rows):
            with one_blas_thread():
                gram = kernel.upper_triangle(rows)
                dual[rows] = solve(gram, self.labels[rows], np.full(len(rows), RIDGE))
        return _FoldMachine(kernel, dual)

    def _margins(
        self, machines: list[_FoldMachine], matrices: list[Matrix], folds: np.ndarray, threads: int
    ) -> np.ndarray:
        margins = np.empty((len(folds), self.labels.shape[1]))
        for fold in np.unique(folds):
            kernel, dual = machines[fold]
            # Made anew each time, since ten prepared machines would take ten times the memory.
            machine = kernel.machine(2 * dual, offsets=np.full(dual.shape[1], -1))
            rows = np.flatnonzero(folds == fold)
            margins[rows] = machine.decide([matrix[rows] for matrix in matrices], threads)
        return margins


def _term_weights(matrix: Matrix) -> np.ndarray:
    """The idf among these rows. A term that they lack has none, as if it were unknown."""
    rows, columns = matrix.shape
    if not sparse.issparse(matrix):
        return np.ones((1, columns))
    frequencies = np.bincount(matrix.indices, minlength=columns)
    return np.where(frequencies, terms.inverse_frequencies(frequencies, rows), 0)[None]
