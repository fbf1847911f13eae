"""The one way from a `Dataset` to a `Model`."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from termkernel.claims.no_claims import why_no_claims
from termkernel.config.automatic import MOST_ACCURATE_METHOD
from termkernel.config.method import Method
from termkernel.config.schema import Settings
from termkernel.data.class_list import class_texts
from termkernel.data.classes import choose_categories, label_matrix
from termkernel.data.dataset import Dataset
from termkernel.data.duplicates import Seen, blurred_sketches
from termkernel.data.groups import families, in_blocks_of_time
from termkernel.data.sheets import labels_before_check
from termkernel.errors import TermKernelError, missing_extra, warn
from termkernel.features.counts import counts_of
from termkernel.features.encoder_choice import settle_encoders
from termkernel.features.encoders.hub import has_extra
from termkernel.features.encoders.language import MOST_FOREIGN_TEXTS, TEXTS_READ
from termkernel.features.encoders.reader import spread
from termkernel.features.sample import Sample, unlabelled_rows
from termkernel.features.texts import PINNED, Texts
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
from termkernel.model.out_of_fold import fit_with_scores_before_check
from termkernel.options import option
from termkernel.seeds import USUAL_SEED
from termkernel.svm.blocks import Resources

DEFAULT_METHOD = "AUTO"
MOST_OTHERS = 2000  # unlabelled rows, against which the labelled ones are tested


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
    ) -> Self:
        """`with_unlabelled` keeps all such rows at hand, even if the method reads none."""
        categories = _categories(dataset, settings)
        sample = _whole_sample(dataset, method, categories, threads, seed, with_unlabelled)
        return cls(dataset, method, sample, Resources(threads, settings.svm.cache_size))

    @property
    def is_possible(self) -> bool:
        has_names = self.sample.descriptions and self.method.reads_class_names
        return self.sample.has_two_classes or bool(has_names)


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
    accuracy: float | None = None,
) -> Model:
    """Scores to `expect`, and probabilities, take more fits unless the learner has them free."""
    method, sample = training.method, training.sample
    resources = training.resources._replace(verbose=True)
    calibrate = calibrate or accuracy is not None or find_learner(method.learner).gives_out_of_fold
    _check_trainable(training, accuracy)
    _check_memory(method, sample)
    if len(sample.labels) and (expect or calibrate):
        scorer, scores = fit_with_scores_before_check(method, sample, resources)
    else:
        scorer, scores = fit_model(method, sample, resources), None
    scorer = replace(scorer, checks_language=_suits_its_encoders(scorer, sample))
    for warning in class_warnings(method, scorer, sample):
        warn(warning)

    assert sample.sketches is not None
    seen = Seen.of(sample.texts.contents(), sample.labels, sample.sketches)
    claims = Claims()
    if scores is not None:
        claims = make_claims(scorer, seen, method, sample, scores, calibrate, accuracy)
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


def _categories(dataset: Dataset, settings: Settings) -> list[str]:
    """Those of a list, or the columns of a 0/1 matrix, count even if no row has them."""
    if dataset.class_list:
        return dataset.class_list.names
    if dataset.schema.indicator:
        return dataset.schema.names
    if not (sizes := dataset.labelled().class_sizes()):
        return []
    wanted = settings.corpus.categories
    return choose_categories(sizes, "all" if wanted == "auto" else wanted)


def _whole_sample(
    dataset: Dataset,
    method: Method,
    categories: list[str],
    threads: int,
    seed: int,
    with_unlabelled: bool,
) -> Sample:
    """Test documents train like the others; unlabelled ones serve the methods that can use them."""
    without_label = np.flatnonzero(dataset.is_in("unlabelled"))
    labelled = dataset.labelled()
    wants_more = method.unlabelled_text or with_unlabelled
    used = dataset.take(~dataset.is_in("unused")) if wants_more else labelled
    everything = Texts.of_rows(used.contents(), threads, verbose=True)
    everything = replace(everything, seed=seed)
    tokenisers = {Tokeniser.by(each) for each in (*method.tokenisers, method.model_tokeniser)}
    everything.made[PINNED] = {
        each: each.pinned(everything.collection, discreet=method.hashes_terms)
        for each in tokenisers
    }

    rows, others = everything.rows[used.is_labelled], everything.rows[~used.is_labelled]
    labels = label_matrix(labelled.labels, categories)
    unlabelled = unlabelled_rows(method.unlabelled_source, rows, everything.rows, others, seed)
    sketches = blurred_sketches(labelled.texts)
    related = families(labelled, sketches)
    # Those that a method learns from are read and encoded already.
    tested = everything.take(unlabelled[np.isin(unlabelled, others)][:MOST_OTHERS]).contents()
    if not tested:
        shuffled = np.random.default_rng(seed).permutation(without_label)
        tested = dataset.take(shuffled[:MOST_OTHERS]).contents()
    machine_labels = has_machine_label = None
    if dataset.has_machine_label.any():
        machine_labels = label_matrix([each or () for each in labelled.machine_labels], categories)
        has_machine_label = labelled.has_machine_label
    return Sample(
        texts=everything.take(rows),
        labels=labels,
        categories=categories,
        single_label=dataset.description.single_label and bool((labels.sum(axis=1) == 1).all()),
        pool=everything,
        unlabelled=everything.take(unlabelled),
        groups=in_blocks_of_time(labelled, related),
        families=related,
        descriptions=dataset.class_list.descriptions if dataset.class_list else None,
        origins=labelled.origins,
        others=everything.beside(*zip(*tested, strict=True)) if tested else None,
        unlabelled_count=len(without_label),
        sketches=sketches,
        votes=labelled.votes,
        labels_before_check=labels_before_check(labelled, labels, categories),
        machine_labels=machine_labels,
        has_machine_label=has_machine_label,
    )


def _check_memory(method: Method, sample: Sample) -> None:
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


def _check_trainable(training: Training, accuracy: float | None) -> None:
    method, sample = training.method, training.sample
    if sample.descriptions and not training.is_possible:
        raise TermKernelError(
            f"{method.name} needs labelled rows of two classes. To start from the classes' names, "
            f"use {MOST_ACCURATE_METHOD}."
        )
    if not (sample.has_two_classes or any(sample.pool.collection)):
        raise TermKernelError("The rows have no text to compare with the classes' names.")
    if accuracy and not len(sample.labels):
        raise TermKernelError(f"{option('accuracy')} needs labels. {why_no_claims(accuracy)}")


def _marking_words(method: Method, model: Scorer, sample: Sample) -> list[list[str]]:
    """A listed class without a labelled row is explained by the texts that it is guessed for."""
    how = Tokeniser.by(method.tokeniser), method.hashes_terms
    words = marking_words(sample, *how)
    has_no_label = ~sample.labels.any(axis=0)
    if sample.descriptions and has_no_label.any() and len(sample.unlabelled.rows):
        guesses = guesses_of(model, sample.unlabelled)
        guessed = replace(sample, texts=sample.unlabelled, labels=guesses)
        of_guesses = marking_words(guessed, *how)
        for column in np.flatnonzero(has_no_label):
            words[column] = of_guesses[column]
    return words
