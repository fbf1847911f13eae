"""The one way from a `Dataset` to a `Model`."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from termkernel.claims.abstention import Promises
from termkernel.claims.no_claims import what_a_promise_takes
from termkernel.config.automatic import MOST_ACCURATE_METHOD
from termkernel.config.method import Method
from termkernel.config.schema import Settings
from termkernel.data.class_list import class_texts
from termkernel.data.dataset import Dataset
from termkernel.data.duplicates import Seen
from termkernel.errors import TermKernelError, missing_extra, warn
from termkernel.features.counts import counts_of
from termkernel.features.encoder_choice import settle_encoders
from termkernel.features.encoders.hub import has_extra
from termkernel.features.encoders.language import MOST_FOREIGN_TEXTS, TEXTS_READ
from termkernel.features.encoders.reader import spread
from termkernel.features.sample import Sample
from termkernel.features.texts import Texts
from termkernel.features.tokeniser import Tokeniser
from termkernel.learners.protocol import Size
from termkernel.learners.registry import find_learner
from termkernel.memory import require_bytes
from termkernel.methods.columns import unread_columns, with_columns
from termkernel.methods.definitions import define_method
from termkernel.model.claims import make_claims
from termkernel.model.class_review import class_warnings, guesses_of
from termkernel.model.explanation import marking_words
from termkernel.model.fitting import fit_model
from termkernel.model.model import Claims, Model, Scorer
from termkernel.model.out_of_fold import OutOfFoldScores, fit_with_scores_before_check
from termkernel.model.whole_sample import whole_sample
from termkernel.options import option
from termkernel.seeds import USUAL_SEED
from termkernel.svm.blocks import Resources

DEFAULT_METHOD = "AUTO"


@dataclass(frozen=True)
class Training:
    """A dataset as a method sees it. Every command and function that learns starts here."""

    dataset: Dataset
    method: Method
    sample: Sample
    resources: Resources

    @classmethod
    def of(
        cls,
        dataset: Dataset,
        method: Method,
        settings: Settings,
        threads: int,
        seed: int = USUAL_SEED,
        with_unlabelled: bool = False,
        teacher: Method | None = None,
    ) -> Self:
        """`with_unlabelled` keeps all such rows at hand, even if the method reads none."""
        sample = whole_sample(dataset, method, teacher, settings, threads, seed, with_unlabelled)
        return cls(dataset, method, sample, Resources(threads, settings.svm.cache_size))

    @property
    def is_possible(self) -> bool:
        has_names = self.sample.descriptions and self.first_learner.method.reads_class_names
        return self.sample.with_machines.has_two_classes or bool(has_names)

    @cached_property
    def first_learner(self) -> "Training":
        """The teacher's, or without one this."""
        if not (teacher := self.sample.teacher):
            return self
        return replace(self, method=teacher.method, sample=self.sample.for_teacher)

    @cached_property
    def with_scores(self) -> tuple[Scorer, OutOfFoldScores | None]:
        resources = self.resources._replace(verbose=True)
        if len(self.sample.labels):
            return fit_with_scores_before_check(self.method, self.sample, resources)
        return fit_model(self.method, self.sample, resources), None


def default_method(dataset: Dataset) -> str:
    """It takes an encoder to know which texts a name speaks of."""
    if dataset.class_list is None:
        return DEFAULT_METHOD
    if has_extra():
        return MOST_ACCURATE_METHOD
    if len(set(dataset.labelled().labels)) < 2:
        raise missing_extra("A model from the classes' names needs", "embed")
    warn(f'With the extra "embed", {MOST_ACCURATE_METHOD} would make more of the list of classes.')
    return DEFAULT_METHOD


def choose_method(dataset: Dataset, name: str | None, settings: Settings) -> Method:
    """The named method or the default, with these rows' columns and the encoders that suit them."""
    method = define_method(name or default_method(dataset), settings)
    fields = dataset.schema.fields
    for warning in unread_columns(method, fields):
        warn(warning)
    return settle_encoders(
        with_columns(method, fields), dataset.texts, _needed_class_texts(dataset)
    )


def choose_methods(
    dataset: Dataset, name: str | None, teacher: str | None, settings: Settings
) -> tuple[Method, Method | None]:
    """The model's and its teacher's. A student needs no encoder, even with a list of classes."""
    if not teacher:
        return choose_method(dataset, name, settings), None
    student = choose_method(dataset, name or DEFAULT_METHOD, settings)
    return student, choose_method(dataset, teacher, settings)


def _needed_class_texts(dataset: Dataset) -> list[str]:
    """Those of a list, as long as some class is known by nothing else."""
    listed = dataset.class_list
    labels = {label for each in dataset.labelled().labels for label in each}
    if not listed or labels.issuperset(listed.names):
        return []
    return class_texts(listed.names, listed.descriptions).texts


def train(
    training: Training,
    *,
    expect: bool = False,
    calibrate: bool = False,
    promises: Promises | None = None,
) -> Model:
    """Scores to `expect`, and probabilities, take more fits unless the learner has them free."""
    method, sample = training.method, training.sample
    resources = training.resources._replace(verbose=True)
    calibrate = calibrate or bool(promises) or find_learner(method.learner).gives_out_of_fold
    _check_trainable(training, promises)
    promises = (promises or Promises()).among(sample.categories, training.dataset.renaming)
    _check_memory(method, sample)
    first = training.first_learner
    if sample.teacher:
        _check_memory(first.method, first.sample)
    if expect or calibrate:
        scorer, scores = training.with_scores
    else:
        scorer, scores = fit_model(method, sample, resources), None
    scorer = replace(scorer, checks_language=_suits_its_encoders(scorer, sample))
    first_scorer, first_scores = first.with_scores if sample.teacher else (scorer, None)
    parts = training.dataset.parts_of_splits
    for warning in class_warnings(first.method, first_scorer, first.sample.with_machines, parts):
        warn(warning)

    assert sample.sketches is not None
    seen = Seen.of(sample.texts.contents(), sample.labels, sample.sketches)
    claims = Claims()
    if scores is not None:
        claims = make_claims(
            scorer, seen, method, sample, scores, calibrate, promises, resources, first_scores
        )
    schema = training.dataset.schema
    learned = set(sample.categories)
    with_stems = counts_of(sample.texts, scorer.tokeniser).tokeniser
    return Model(
        **vars(replace(scorer, tokeniser=with_stems)),
        schema=replace(schema, classes=[each for each in schema.classes if str(each) in learned]),
        seen=seen,
        marking_words=_marking_words(method, scorer, sample),
        claims=claims,
    )


def _suits_its_encoders(scorer: Scorer, sample: Sample) -> bool:
    """A model that was fitted on texts which its encoders cannot read does not rest on them."""
    if not scorer.encoder_outputs:
        return False
    tested = Texts.of(spread(sample.with_unlabelled.strings(), TEXTS_READ))
    marks = [view.are_legible(tested) for view in scorer.encoder_outputs.values()]
    return bool(np.any(marks, axis=0).mean() >= 1 - MOST_FOREIGN_TEXTS)


def _check_memory(method: Method, sample: Sample) -> None:
    sample = sample.followed_by(sample.teacher.rows) if sample.teacher else sample.with_machines
    texts = sample.with_unlabelled if method.semi_supervised else sample.texts
    size = Size(len(texts.rows), sum(map(len, texts.strings())), len(sample.categories))
    require_bytes(
        _peak_bytes(method, size),
        f"{size.categories:,} classes with {size.rows:,} documents of this length",
        "Merge rare classes, shorten the texts, or train on a sample",
    )


def check_memory_so_far(method: Method, rows: int, characters: int) -> None:
    """While a file is read. Its classes are not known yet, so this assumes the fewest."""
    require_bytes(
        _peak_bytes(method, Size(rows, characters, categories=2)),
        f"The first {rows:,} labelled documents alone",
        "Shorten the texts, or train on a sample",
    )


def _peak_bytes(method: Method, size: Size) -> int:
    return int(find_learner(method.learner).peak_bytes(size, method.parameters))


def _check_trainable(training: Training, promises: Promises | None) -> None:
    method, sample = training.first_learner.method, training.sample
    if sample.descriptions and not training.is_possible:
        raise TermKernelError(
            f"{method.name} needs labelled rows of two classes. To start from the classes' names, "
            f"use {MOST_ACCURATE_METHOD}."
        )
    if not (sample.with_machines.has_two_classes or any(sample.pool.collection)):
        raise TermKernelError("The rows have no text to compare with the classes' names.")
    if promises and not len(sample.labels):
        asked = option("accuracy" if promises.accuracy else "recall")
        raise TermKernelError(f"{asked} needs labels. {what_a_promise_takes(promises)}")


def _marking_words(method: Method, model: Scorer, sample: Sample) -> list[list[str]]:
    """A listed class without a labelled row is explained by the texts that it is guessed for."""
    how = Tokeniser.by(method.tokeniser), method.hashes_terms
    if sample.teacher:
        rows = sample.teacher.rows
        sample = sample.followed_by(rows._replace(labels=guesses_of(model, rows.texts)))
    sample = sample.with_machines
    words = marking_words(sample, *how)
    has_no_label = ~sample.labels.any(axis=0)
    if sample.descriptions and has_no_label.any() and len(sample.unlabelled.rows):
        guesses = guesses_of(model, sample.unlabelled)
        guessed = replace(sample, texts=sample.unlabelled, labels=guesses)
        of_guesses = marking_words(guessed, *how)
        for column in np.flatnonzero(has_no_label):
            words[column] = of_guesses[column]
    return words
