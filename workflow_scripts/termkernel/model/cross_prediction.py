"""Cross-prediction (Zrnic and Candès, 2024): probabilities that treat labelled and new texts alike.

A prevalence rests on the gap between the mean probabilities of the two, so any other difference
between them becomes a bias. A model's own out-of-fold scores have one: its views were fitted on the
held-out rows too, and LSI's axes bend towards each row that they have seen.

So each fold gets a small linear SVM, with its own vocabulary and idf, from the other folds alone.
That one machine scores the fold's labelled rows, and its part of the new texts. A model keeps the
machines' weights and the labelled rows' margins, and nothing else of those rows.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from termkernel.confidence.calibration import Calibration, calibrate
from termkernel.corpus.duplicates import fingerprints
from termkernel.settings.method import Method
from termkernel.svm import primal_machine
from termkernel.svm.blocks import Block, Matrix, Predictor, Resources
from termkernel.views import terms
from termkernel.views.field import FieldView
from termkernel.views.sample import Sample
from termkernel.views.texts import FittedView, Texts, restore_view
from termkernel.views.tokeniser import Tokeniser

FOLDS = 10
RIDGE = 0.3
TOLERANCE = 0.1
MOST_PASSES = 5  # a machine that stops early is no less fair
# Of each view in each fold, so that ten machines stay a small part of the model's file.
MOST_TERMS = 10_000
MOST_WEIGHTS = 60_000  # terms × categories

TermsOf = tuple[Tokeniser, str | None]  # with the text field, if not the joined text


class FoldModel(NamedTuple):
    views: list[FittedView]  # its own; after them, its machine reads the shared ones
    machine: Predictor

    def decide(self, texts: Texts, shared: Sequence[Matrix]) -> np.ndarray:
        return self.machine.decide([*(view.transform(texts) for view in self.views), *shared])


@dataclass(frozen=True)
class CrossPredictor:
    shared_views: list[FittedView]  # the model's; what they make of a text needs no other text
    models: list[FoldModel]
    folds: np.ndarray  # per labelled row
    margins: np.ndarray  # the labelled rows', each from its fold's model
    labels: np.ndarray
    single_label: bool

    @classmethod
    def of(
        cls, method: Method, views: Sequence[FittedView], weights: Sequence[float], sample: Sample
    ) -> Self:
        """Read the texts as the method's fitted `views` do, with their kernel `weights`."""
        shared_views, shared = [], []
        weight_by_terms: dict[TermsOf, float] = defaultdict(float)
        for view, fitted, weight in zip(method.views, views, weights, strict=True):
            if view.is_pretrained or view.kind in ("columns", "vectors"):
                shared_views.append(fitted)
                shared.append(_linear(fitted.transform(sample.texts), weight, normalize=True))
            elif weight:
                options = view.options.get("tokeniser", method.model_tokeniser)
                weight_by_terms[Tokeniser.of(**options), view.field] += weight

        # Folds that were stratified by class would give a held-out row more of its own class.
        _, groups = np.unique(sample.group_numbers, return_inverse=True)
        folds = np.random.default_rng(0).permutation(groups.max() + 1)[groups] % FOLDS
        models = []
        margins = np.empty(sample.labels.shape, np.float32)
        for fold in range(folds.max() + 1):
            inside = folds == fold
            others = [block.take(~inside) for block in shared]
            models.append(_fit_fold(sample.take(~inside), weight_by_terms, others))
            matrices = [block.matrix[inside] for block in shared]
            margins[inside] = models[-1].decide(sample.texts.take(inside), matrices)
        return cls(shared_views, models, folds, margins, sample.labels, sample.single_label)

    @cached_property
    def out_of_fold(self) -> np.ndarray:
        """The labelled rows' probabilities."""
        return self._probabilities(self.margins.astype(float))

    def probabilities(self, texts: Texts) -> np.ndarray:
        """A text's fold follows from the text itself, and so not from its place in a file."""
        shared = [view.transform(texts) for view in self.shared_views]
        folds = self.folds[fingerprints(row.identity for row in texts.contents()) % len(self.folds)]
        margins = np.empty((len(folds), self.labels.shape[1]))
        for fold in np.unique(folds):
            inside = folds == fold
            matrices = [matrix[inside] for matrix in shared]
            margins[inside] = self.models[fold].decide(texts.take(inside), matrices)
        return self._probabilities(margins)

    def stored(self, model_views: Sequence[FittedView]) -> dict[str, Any]:
        """A shared view goes by its position, so that an encoder is loaded once."""
        position_of = {id(view): position for position, view in enumerate(model_views)}
        models = [
            {"views": [view.stored() for view in views], "machine": machine.stored()}
            for views, machine in self.models
        ]
        return {
            "kind": "folds",
            "shared": [position_of[id(view)] for view in self.shared_views],
            "models": models,
            "folds": self.folds,
            "margins": self.margins,
            "labels": self.labels.astype(np.uint8),
        }

    @classmethod
    def restore(
        cls, stored: dict[str, Any], model_views: Sequence[FittedView], single_label: bool
    ) -> Self:
        models = []
        for each in stored["models"]:
            machine = {key: value for key, value in each["machine"].items() if key != "kind"}
            views = [restore_view(**view) for view in each["views"]]
            models.append(FoldModel(views, primal_machine.restore(**machine)))
        folds, margins, labels = stored["folds"], stored["margins"], stored["labels"].astype(bool)
        has_same_rows = margins.shape == labels.shape and len(folds) == len(labels)
        if not has_same_rows or set(folds) != set(range(len(models))):
            raise ValueError("The labelled rows' arrays do not fit together.")
        shared_views = [model_views[position] for position in stored["shared"]]
        text = Texts.of(["a"])  # one prediction tries a model's arrays against each other
        shared = [view.transform(text) for view in shared_views]
        if {model.decide(text, shared).shape[1] for model in models} != {labels.shape[1]}:
            raise ValueError("The folds' models do not fit the labels.")
        return cls(shared_views, models, folds, margins, labels, single_label)

    def _probabilities(self, margins: np.ndarray) -> np.ndarray:
        return self._calibration.probabilities(margins, margins, self.single_label)

    @cached_property
    def _calibration(self) -> Calibration:
        """On first use, so that it costs `fit` nothing."""
        return calibrate(self.margins.astype(float), self.labels, self.single_label)


def _fit_fold(
    sample: Sample, weight_by_terms: dict[TermsOf, float], shared: list[Block]
) -> FoldModel:
    most_terms = max(min(MOST_TERMS, MOST_WEIGHTS // len(sample.categories)), 1)
    views: list[FittedView] = []
    blocks = []
    for (tokeniser, field), weight in weight_by_terms.items():
        texts = sample.texts.of_field(field) if field else sample.texts
        vectors = terms.fit(texts, tokeniser.stored(), max_terms=most_terms)
        views.append(FieldView(field, vectors) if field else vectors)
        blocks.append(_linear(vectors.transform(texts), weight))
    return FoldModel(views, _linear_svm([*blocks, *shared], sample.labels))


def _linear(matrix: Matrix, weight: float, normalize: bool = False) -> Block:
    return Block(matrix, np.ones((1, matrix.shape[1])), normalize, weight, kernel="linear")


def _linear_svm(blocks: list[Block], labels: np.ndarray) -> Predictor:
    # `predict` would wait for SciPy's linear algebra to load.
    from termkernel.svm.descent import Descent, Shard, Stopping
    from termkernel.svm.feature_map import FeatureMap
    from termkernel.svm.least_squares import KernelSum

    rows, categories = np.arange(len(labels)), labels.shape[1]
    feature_map = FeatureMap.of(KernelSum(blocks, np.ones(len(blocks))), rows, most_features=0)
    factors = np.ones(len(rows), np.float32)
    shard = Shard(rows, feature_map.features(rows), labels.astype(np.float32), factors)
    stopping = Stopping(TOLERANCE, MOST_PASSES)
    descent = Descent.start([shard], np.ones(categories), stopping, Resources()).solved(RIDGE)
    return feature_map.machine(2 * descent.all_weights, offsets=np.full(categories, -1))
