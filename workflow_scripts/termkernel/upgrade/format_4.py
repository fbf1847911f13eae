"""The migration of model format 4, which kept its labelled rows' terms.

Two of its records cannot be turned into today's without the texts, so they are read as they are.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from termkernel.claims.calibration import Calibration, calibrate
from termkernel.data.duplicates import fingerprints, near_pairs, sketches
from termkernel.features.columns import hashed_categories
from termkernel.features.terms import inverse_frequencies
from termkernel.features.texts import FittedView, Texts, restore_view
from termkernel.svm.blocks import Block, Matrix
from termkernel.svm.threads import one_blas_thread

if TYPE_CHECKING:  # `predict` would wait for SciPy's linear algebra to load
    from termkernel.svm.least_squares import KernelSum

RIDGE = 0.05
FLATTERING = {"near_duplicates": "near-duplicates", "before_check": "the corrections of `check`"}
UNROUNDED = 2**52  # as a number of steps


def migrated(model: dict[str, Any]) -> dict[str, Any]:
    """Return the same model in format 5."""
    seen = model["seen"]
    if seen:
        kept = {key: value for key, value in seen.items() if key != "sketches"}
        seen = {**kept, "likeness": {"kind": "pairs", "sketches": seen["sketches"]}}
    return {
        **model,
        "views": list(map(_view, model["views"])),
        "machine": _machine(model["machine"]),
        "seen": seen,
        "novelty": None,
        "checks_language": False,
        "taught": None,
        "unlabelled": [],
        "second_header": [],
        "was": {},
        **_claims(model["expected"], model["assurance"], model["quantifier"]),
    }


def _claims(expected: Any, assurance: Any, quantifier: Any) -> dict[str, Any]:
    """Those that its own fit found to be flattered are withdrawn."""
    if flaws := [flaw for key, flaw in FLATTERING.items() if key in (expected or ())]:
        promise = assurance and assurance["promise"]
        return {
            **dict.fromkeys(["expected", "assurance", "quantifier"]),
            "no_sample": f"In the version that made it, {flaws[0]} flattered this model's claims.",
            "withdrawn_promise": promise and promise["accuracy"],
        }
    if quantifier:
        unknown = np.full(len(quantifier["labels"]), np.nan, np.float32)
        features = [
            each if isinstance(each["view"], int) else {**each, "view": _view(each["view"])}
            for each in quantifier["features"]
        ]
        quantifier = {**quantifier, "features": features, "machine": None}
        quantifier = {**quantifier, "kind": "rows", "familiarity": unknown, "families": None}
    if assurance:
        promise = assurance["promise"] and _promise(**assurance["promise"])
        assurance = {**assurance, "doubted": np.arange(0), "promise": promise}
    return {
        "assurance": assurance,
        "quantifier": quantifier,
        "no_sample": None,
        "withdrawn_promise": None,
    }


def _promise(accuracy: float, cut: float | None, attainable: float) -> dict[str, Any]:
    of_accuracy = {"promised": accuracy, "threshold": cut, "attainable": attainable}
    return {"accuracy": of_accuracy, "recall": []}


def _view(view: dict[str, Any]) -> dict[str, Any]:
    if view["kind"] == "field":
        return {**view, "view": _view(view["view"])}
    if view["kind"] == "embedding":  # it read one window from the start of the raw text
        return {**view, "window": view["max_tokens"], "reader": None, "precision": "float32"}
    if view["kind"] != "columns":
        return view
    return {**view, "aspects": list(map(_aspect, view["aspects"]))}


def _aspect(aspect: dict[str, Any]) -> dict[str, Any]:
    if aspect["aspect"] == "categories":
        hashes = hashed_categories(aspect["categories"])
        return {"aspect": "categories", "field": aspect["field"], "hashes": hashes}
    return {**aspect, "steps": UNROUNDED} if aspect["aspect"] == "ranks" else aspect


def _machine(machine: dict[str, Any]) -> dict[str, Any]:
    """A primal machine had weights for all the columns of each view."""
    if machine["kind"] != "primal":
        return machine
    views = zip(machine["positions"], machine["blocks"], machine["coefficients"], strict=True)
    linear = [
        {"position": position, "block": block, "columns": np.arange(len(own)), "coefficients": own}
        for position, block, own in views
    ]
    kept = ("kind", "intercepts", "landmark_positions", "landmarks")
    return {"linear": linear, **{key: machine[key] for key in kept}}


class PairsOfWords(NamedTuple):
    """In place of `Signatures`: each training text's sketch."""

    sketches: sparse.csr_array

    @property
    def rows(self) -> int:
        return self.sketches.shape[0]

    def are_near(self, texts: Iterable[str]) -> np.ndarray:
        these = sketches(texts)
        return np.isin(np.arange(these.shape[0]), near_pairs(these, self.sketches)[:, 0])

    def stored(self) -> dict[str, Any]:
        return {"kind": "pairs", "sketches": self.sketches}


class _Features(NamedTuple):
    view: FittedView
    matrix: Matrix  # of the labelled rows
    kernel_weight: float


class _FoldMachine(NamedTuple):
    kernel: "KernelSum"
    rows: np.ndarray  # those of the other folds
    dual: np.ndarray


class _Fitted(NamedTuple):
    machines: list[_FoldMachine]
    calibration: Calibration
    out_of_fold: np.ndarray


@dataclass(frozen=True)
class RowsPredictor:
    """In place of a `CrossPredictor`: the labelled rows, from which each fold is solved on use."""

    features: list[_Features]
    labels: np.ndarray
    folds: np.ndarray  # per labelled row
    single_label: bool

    @property
    def out_of_fold(self) -> np.ndarray:
        return self._fitted.out_of_fold

    def probabilities(self, texts: Texts) -> np.ndarray:
        matrices = [each.view.transform(texts) for each in self.features]
        folds = self.folds[fingerprints(row.identity for row in texts.contents()) % len(self.folds)]
        margins = self._margins(self._fitted.machines, matrices, folds)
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
        labels = self.labels.astype(np.uint8)
        return {"kind": "rows", "features": features, "labels": labels, "folds": self.folds}

    @classmethod
    def restore(
        cls, stored: dict[str, Any], model_views: Sequence[FittedView], single_label: bool
    ) -> Self:
        features = []
        for each in stored["features"]:
            view = each["view"]
            fitted = model_views[view] if isinstance(view, int) else restore_view(**view)
            features.append(_Features(fitted, each["matrix"], each["share"]))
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
        margins = self._margins(machines, matrices, self.folds)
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
        dual = np.zeros((0, self.labels.shape[1]))
        if len(rows):
            with one_blas_thread():
                gram = kernel.upper_triangle(rows)
                dual = solve(gram, self.labels[rows], np.full(len(rows), RIDGE))
        return _FoldMachine(kernel, rows, dual)

    def _margins(
        self, machines: list[_FoldMachine], matrices: list[Matrix], folds: np.ndarray
    ) -> np.ndarray:
        margins = np.empty((len(folds), self.labels.shape[1]))
        for fold in np.unique(folds):
            kernel, rows, dual = machines[fold]
            # Made anew each time, since ten prepared machines would take ten times the memory.
            machine = kernel.machine(kernel.spread(rows, 2 * dual), np.full(dual.shape[1], -1))
            margins[folds == fold] = machine.decide([each[folds == fold] for each in matrices])
        return margins


def _term_weights(matrix: Matrix) -> np.ndarray:
    """The idf among these rows. A term that they lack has none, as if it were unknown."""
    rows, columns = matrix.shape
    if not sparse.issparse(matrix):
        return np.ones((1, columns))
    frequencies = np.bincount(matrix.indices, minlength=columns)
    return np.where(frequencies, inverse_frequencies(frequencies, rows), 0)[None]


# Training imports this, and so must not be led to the encoders by the other migrations.
KEPT_CROSS_PREDICTORS: dict[str, Any] = {"rows": RowsPredictor}
