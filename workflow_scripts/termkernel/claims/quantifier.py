"""What a model keeps of its labelled rows, to correct the prevalence that it sees in a file.

A prevalence rests on the gap between the mean probabilities of the two, so any other difference
between them becomes a bias. A model's own out-of-fold scores have one: its views were fitted on the
held-out rows too, and LSI's axes bend towards each row that they have seen.

So each fold gets a small linear SVM, with its own vocabulary and idf, from the other folds alone.
That one machine scores the fold's labelled rows, and its part of the new texts. A model keeps the
machines' weights and the labelled rows' margins, and nothing else of those rows.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from termkernel.claims.blending import LabelBlend, MachineLabels, TrainingMachine
from termkernel.claims.calibration import Calibration, calibrate
from termkernel.claims.prevalence import Rectifier
from termkernel.claims.sampling import OF_CLASSES, signs_of
from termkernel.config.method import Method
from termkernel.data.duplicates import Seen, fingerprints
from termkernel.features import terms
from termkernel.features.field import FieldView
from termkernel.features.sample import Sample
from termkernel.features.texts import FittedView, Texts, restore_view
from termkernel.features.tokeniser import Tokeniser
from termkernel.svm import primal_machine
from termkernel.svm.blocks import Block, Matrix, Predictor, Resources
from termkernel.upgrade.format_4 import KEPT_CROSS_PREDICTORS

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
                (options,) = view.tokenisers or [method.model_tokeniser]
                weight_by_terms[Tokeniser.by(options), view.field] += weight

        # Folds that were stratified by class would give a held-out row more of its own class.
        _, groups = np.unique(sample.group_numbers, return_inverse=True)
        folds = np.random.default_rng(sample.seed).permutation(groups.max() + 1)[groups] % FOLDS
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
        vectors = terms.fit(texts, tokeniser, max_terms=most_terms)
        views.append(FieldView(field, vectors) if field else vectors)
        blocks.append(_linear(vectors.transform(texts), weight))
    return FoldModel(views, _linear_svm([*blocks, *shared], sample.labels, sample.seed))


def _linear(matrix: Matrix, weight: float, normalize: bool = False) -> Block:
    return Block(matrix, np.ones((1, matrix.shape[1])), normalize, weight, kernel="linear")


def _linear_svm(blocks: list[Block], labels: np.ndarray, seed: int) -> Predictor:
    # `predict` would wait for SciPy's linear algebra to load.
    from termkernel.svm.descent import Descent, Shard, Stopping
    from termkernel.svm.feature_map import FeatureMap
    from termkernel.svm.least_squares import KernelSum

    rows, categories = np.arange(len(labels)), labels.shape[1]
    feature_map = FeatureMap.of(KernelSum(blocks, np.ones(len(blocks))), rows, most_features=0)
    factors = np.ones(len(rows), np.float32)
    shard = Shard(rows, feature_map.features(rows), labels.astype(np.float32), factors)
    stopping = Stopping(TOLERANCE, MOST_PASSES)
    descent = Descent.start([shard], np.ones(categories), stopping, Resources(), seed).solved(RIDGE)
    return feature_map.machine(2 * descent.all_weights, offsets=np.full(categories, -1))


NO_ROW = -1
PREDICTORS: dict[str, Any] = {"folds": CrossPredictor, **KEPT_CROSS_PREDICTORS}


@dataclass(frozen=True)
class Reference:
    """The random labelled texts that stand for a file's new ones."""

    texts: int
    # Of those among them that have out-of-fold probabilities:
    rows: np.ndarray  # in the predictor
    signs: np.ndarray
    truth: np.ndarray
    groups: np.ndarray
    alone: Rectifier | None  # of the others, which only a model of many labels has
    # For rows of their own period, if blocks of time were held out. The folds' models would know
    # more of such a row than of a labelled one, so only the labels count.
    in_time: Rectifier | None
    learned: float = 1.0  # the part of the predictions that is the model's, and not a machine's

    def with_blend(self, blend: LabelBlend) -> Self:
        of_machine = blend.weights[OF_CLASSES].min() * blend.machine.is_given[self.rows].mean()
        return replace(self, signs=blend.signs[self.rows], learned=1 - of_machine)

    @cached_property
    def rectifier(self) -> Rectifier:
        if self.in_time:
            return self.in_time
        if self.alone and not len(self.truth):
            return self.alone
        predicted = Rectifier.of(self.signs[:, OF_CLASSES], self.truth, self.groups)
        return predicted.with_more_labels(self.alone) if self.alone else predicted


@dataclass(frozen=True)
class Quantifier:
    predictor: CrossPredictor
    familiarity: np.ndarray  # of the predictor's rows, as new texts
    # For each of the model's `Seen` texts:
    labels: sparse.csr_array
    predictor_rows: np.ndarray  # the text's row in the predictor, or NO_ROW
    is_random: np.ndarray
    groups: np.ndarray  # one number for the texts that go together
    families: np.ndarray | None  # the same without blocks of time, if there are such
    machine: TrainingMachine | None

    @classmethod
    def of(
        cls,
        predictor: CrossPredictor,
        rows: np.ndarray,
        familiarity: np.ndarray,
        sample: Sample,
        seen: Seen,
    ) -> Self:
        """The `predictor` has these `rows` of the sample."""
        positions = seen.positions(sample.texts.contents())
        texts = len(seen.copies)
        predictor_rows = np.full(texts, NO_ROW)
        predictor_rows[positions[rows]] = np.arange(len(rows))
        is_random = np.zeros(texts, bool)
        is_random[positions[sample.is_random]] = True
        groups = np.empty(texts, int)
        groups[positions] = sample.group_numbers
        families = np.arange(texts) if sample.has_blocks_of_time else None
        if families is not None and sample.families is not None:
            families[positions] = sample.families
        machine = None
        if sample.machine_counts:
            assert sample.machine_labels is not None
            assert sample.has_machine_label is not None
            labelled = MachineLabels(sample.machine_labels, sample.has_machine_label)
            machine = TrainingMachine(labelled.take(rows), *sample.machine_counts)
        return cls(
            predictor,
            familiarity.astype(np.float32),
            seen.labels,
            predictor_rows,
            is_random,
            groups,
            families,
            machine,
        )

    @cached_property
    def signs(self) -> np.ndarray:
        """Of the predictor's rows, out of fold."""
        return signs_of(self.predictor.out_of_fold, self.familiarity, self.predictor.single_label)

    def blend(self, machine: MachineLabels) -> LabelBlend:
        """With these labels of the predictor's rows."""
        predictor = self.predictor
        is_random = np.isin(np.arange(len(predictor.folds)), self.predictor_rows[self.is_random])
        return LabelBlend.of(machine, self.signs, predictor.labels, predictor.folds, is_random)

    def reference(self, among: np.ndarray | None = None) -> Reference:
        """Of all the seen texts, or of those `among` them."""
        texts = np.flatnonzero(self.is_random) if among is None else among[self.is_random[among]]
        has_row = self.predictor_rows[texts] != NO_ROW
        these, others = texts[has_row], texts[~has_row]
        rows = self.predictor_rows[these]
        alone = None
        if len(others):
            alone = Rectifier.of_labels_alone(self.labels[others].toarray(), self.groups[others])
        in_time = None
        if self.families is not None and len(texts):
            in_time = Rectifier.of_labels_alone(self.labels[texts].toarray(), self.families[texts])
        truth = self.labels[these].toarray()
        return Reference(
            len(texts), rows, self.signs[rows], truth, self.groups[these], alone, in_time
        )

    def stored(self, model_views: Sequence[FittedView]) -> dict[str, Any]:
        return {
            **self.predictor.stored(model_views),
            "familiarity": self.familiarity,
            "rows": self.predictor_rows,
            "random": self.is_random.astype(np.uint8),
            "groups": self.groups,
            "families": self.families,
            "machine": self.machine and self.machine.stored(),
        }

    @classmethod
    def restore(
        cls,
        stored: dict[str, Any],
        model_views: Sequence[FittedView],
        single_label: bool,
        seen: Seen,
    ) -> Self:
        predictor = PREDICTORS[stored["kind"]].restore(stored, model_views, single_label)
        arrays = stored["rows"], stored["random"].astype(bool), stored["groups"], stored["families"]
        has_same_texts = {array.shape for array in arrays if array is not None} == {
            seen.copies.shape
        }
        has_same_rows = stored["familiarity"].shape == (len(predictor.labels),)
        if not (has_same_texts and has_same_rows) or stored["rows"].max() >= len(predictor.labels):
            raise ValueError("The quantifier does not fit the training texts.")
        machine = stored["machine"]
        machine = machine and TrainingMachine.restore(machine, predictor.labels.shape)
        return cls(predictor, stored["familiarity"], seen.labels, *arrays, machine)
