"""A model for its user, trained on all the labelled documents."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from termkernel.claims.no_claims import why_no_claims
from termkernel.config.automatic import MOST_ACCURATE_METHOD
from termkernel.config.method import Method
from termkernel.config.schema import Settings
from termkernel.data.class_list import ClassList
from termkernel.data.classes import choose_categories, label_matrix
from termkernel.data.dataset import Document
from termkernel.data.duplicates import Seen
from termkernel.data.fields import Content, Field
from termkernel.data.groups import in_blocks_of_time, related_groups
from termkernel.data.near_duplicates import blurred_sketches
from termkernel.data.sheets import labels_before_check
from termkernel.errors import TermKernelError, missing_extra, warn
from termkernel.features.counts import counts_of
from termkernel.features.encoder_choice import settle_encoders
from termkernel.features.encoders.hub import has_extra
from termkernel.features.sample import Sample, unlabelled_rows
from termkernel.features.texts import PINNED, Texts
from termkernel.features.tokeniser import Tokeniser
from termkernel.learners.protocol import Size
from termkernel.learners.registry import find_learner
from termkernel.memory import require_bytes
from termkernel.methods.columns import unread_columns, with_columns
from termkernel.model.claims import with_claims
from termkernel.model.class_review import class_warnings, guesses_of
from termkernel.model.explanation import marking_words
from termkernel.model.fitting import fit_model
from termkernel.model.model import Model
from termkernel.model.out_of_fold import fit_with_scores_before_check
from termkernel.options import option
from termkernel.svm.blocks import Resources

DEFAULT_METHOD = "AUTO"
MOST_OTHERS = 2000  # unlabelled rows, against which the labelled ones are tested


def default_method(documents: Sequence[Document], class_list: ClassList | None) -> str:
    """It takes an encoder to know which texts a name speaks of."""
    if class_list is None:
        return DEFAULT_METHOD
    if has_extra():
        return MOST_ACCURATE_METHOD
    if len({document.labels for document in documents if document.labelled}) < 2:
        raise missing_extra("A model from the classes' names needs", "embed")
    warn(f'With the extra "embed", {MOST_ACCURATE_METHOD} would make more of the list of classes.')
    return DEFAULT_METHOD


def settle_method(method: Method, documents: Sequence[Document], fields: Sequence[Field]) -> Method:
    """Return the method as it is trained on these rows, with their columns and their encoders."""
    for warning in unread_columns(method, fields):
        warn(warning)
    return settle_encoders(with_columns(method, fields), [document.text for document in documents])


def can_train(method: Method, sample: Sample) -> bool:
    return sample.has_two_classes or bool(sample.descriptions and method.reads_class_names)


def whole_sample(
    method: Method,
    documents: Sequence[Document],
    settings: Settings,
    single_label: bool,
    threads: int,
    categories: Sequence[str] = (),
    with_unlabelled: bool = False,
    class_list: ClassList | None = None,
    fields: Sequence[Field] = (),
) -> Sample:
    """Test documents train like the others; unlabelled ones serve the methods that can use them."""
    without_label = [document.content for document in documents if document.part == "unlabelled"]
    wants_more = method.unlabelled_text or with_unlabelled
    documents = [d for d in documents if d.labelled or (wants_more and d.part == "unlabelled")]
    everything = Texts.of_rows([document.content for document in documents], threads, verbose=True)
    tokenisers = {Tokeniser.of(**each) for each in (*method.tokenisers, method.model_tokeniser)}
    everything.made[PINNED] = {
        each: each.pinned(everything.collection, discreet=method.hashes_terms)
        for each in tokenisers
    }

    is_labelled = np.array([document.labelled for document in documents], bool)
    rows = everything.rows[is_labelled]
    others = everything.rows[~is_labelled]
    labelled = [documents[row] for row in rows]
    wanted = settings.corpus.categories
    names = class_list.names if class_list else list(categories)
    if not names and any(document.labels for document in labelled):
        names = choose_categories(labelled, "all" if wanted == "auto" else wanted)
    labels = label_matrix([document.labels for document in labelled], names)
    single_label = single_label and bool((labels.sum(axis=1) == 1).all())
    unlabelled = unlabelled_rows(method.unlabelled_source, rows, everything.rows, others)
    sketches = blurred_sketches(document.text for document in labelled)
    # Those that a method learns from are read and encoded already.
    is_read = np.isin(unlabelled, others)
    tested = everything.take(unlabelled[is_read][:MOST_OTHERS]).contents() or _some(without_label)
    tested = [content for content in tested if not content.is_empty]
    families = related_groups(labelled, sketches=sketches)
    return Sample(
        texts=everything.take(rows),
        labels=labels,
        categories=names,
        single_label=single_label,
        pool=everything,
        unlabelled=everything.take(unlabelled),
        groups=in_blocks_of_time(labelled, fields, families),
        families=families,
        descriptions=class_list.descriptions if class_list else None,
        origins=np.array([document.origin for document in labelled], int),
        others=everything.beside(*zip(*tested, strict=True)) if tested else None,
        unlabelled_count=len(without_label),
        sketches=sketches,
        votes=[document.votes for document in labelled],
        labels_before_check=labels_before_check(labelled, labels, names),
    )


def _some(rows: Sequence[Content]) -> list[Content]:
    return [rows[row] for row in np.random.default_rng(0).permutation(len(rows))[:MOST_OTHERS]]


def train_model(
    method: Method,
    sample: Sample,
    settings: Settings,
    *,
    expect: bool = False,
    calibrate: bool = False,
    accuracy: float | None = None,
    fields: Sequence[Field] = (),
) -> Model:
    """Scores to `expect`, and probabilities, take more fits unless the learner has them free."""
    resources = Resources(sample.texts.threads, settings.svm.cache_size, verbose=True)
    calibrate = calibrate or accuracy is not None or find_learner(method.learner).gives_out_of_fold
    _check_trainable(method, sample, accuracy)
    _check_memory(method, sample)
    if len(sample.labels) and (expect or calibrate):
        model, scores = fit_with_scores_before_check(method, sample, resources)
    else:
        model = fit_model(method, sample, resources)
        scores = None
    for warning in class_warnings(method, model, sample):
        warn(warning)

    assert sample.sketches is not None
    model = replace(
        model,
        tokeniser=counts_of(sample.texts, model.tokeniser).tokeniser,
        marking_words=_marking_words(method, model, sample),
        fields=fields,
        classes=sorted(sample.categories),
        seen=Seen.of(sample.texts.contents(), sample.labels, sample.sketches),
    )
    if scores is None:
        return model
    return with_claims(model, method, sample, scores, calibrate, accuracy)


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


def _check_trainable(method: Method, sample: Sample, accuracy: float | None) -> None:
    if sample.descriptions and not can_train(method, sample):
        raise TermKernelError(
            f"{method.name} needs labelled rows of two classes. To start from the classes' names, "
            f"use {MOST_ACCURATE_METHOD}."
        )
    if not (sample.has_two_classes or any(sample.pool.collection)):
        raise TermKernelError("The rows have no text to compare with the classes' names.")
    if accuracy and not len(sample.labels):
        raise TermKernelError(f"{option('accuracy')} needs labels. {why_no_claims(accuracy)}")


def _marking_words(method: Method, model: Model, sample: Sample) -> list[list[str]]:
    """A listed class without a labelled row is explained by the texts that it is guessed for."""
    how = Tokeniser.of(**method.tokeniser), method.hashes_terms
    words = marking_words(sample, *how)
    has_no_label = ~sample.labels.any(axis=0)
    if sample.descriptions and has_no_label.any() and len(sample.unlabelled.rows):
        guesses = guesses_of(model, sample.unlabelled)
        guessed = replace(sample, texts=sample.unlabelled, labels=guesses)
        of_guesses = marking_words(guessed, *how)
        for column in np.flatnonzero(has_no_label):
            words[column] = of_guesses[column]
    return words
