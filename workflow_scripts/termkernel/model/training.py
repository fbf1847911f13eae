"""A model for its user, trained on all the labelled documents."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from termkernel.confidence.assurance import Assurance, familiarity
from termkernel.confidence.inference import FEWEST_TEXTS
from termkernel.confidence.scorecard import Scorecard
from termkernel.corpus.categories import choose_categories, label_matrix
from termkernel.corpus.documents import Document
from termkernel.corpus.duplicates import Seen, named_groups
from termkernel.model.estimator import fit_model
from termkernel.model.explanation import marking_words
from termkernel.model.model import Model
from termkernel.model.rehearsal import fit_and_rehearse
from termkernel.settings.method import Method
from termkernel.settings.schema import Settings
from termkernel.svm.blocks import Resources
from termkernel.views.counts import counts_of, shared_terms
from termkernel.views.sample import Sample, unlabelled_rows
from termkernel.views.texts import Texts
from termkernel.views.tokeniser import Tokeniser

DEFAULT_METHOD = "AUTO"


def whole_sample(
    method: Method, documents: Sequence[Document], settings: Settings, single_label: bool,
    threads: int, categories: Sequence[str] = (), with_unlabelled: bool = False,
) -> Sample:  # fmt: skip
    """Test documents train like the others; unlabelled ones serve the methods that can use them."""
    wants_more = method.unlabelled_text or with_unlabelled
    documents = [d for d in documents if d.labelled or (wants_more and d.part == "unlabelled")]
    everything = Texts.of([document.text for document in documents], threads, verbose=True)
    for tokeniser in {Tokeniser.of(**options) for options in method.tokenisers}:
        counts_of(everything, tokeniser.pinned(everything.collection))  # views take it from here

    is_labelled = np.array([document.labelled for document in documents])
    rows, others = everything.rows[is_labelled], everything.rows[~is_labelled]
    labelled, wanted = [documents[row] for row in rows], settings.corpus.categories
    names = list(categories)
    if not names and any(document.labels for document in labelled):
        names = choose_categories(labelled, "all" if wanted == "auto" else wanted)
    labels = label_matrix([document.labels for document in labelled], names)
    single_label = single_label and bool((labels.sum(axis=1) == 1).all())
    extra = everything.take(
        unlabelled_rows(method.unlabelled_source, rows, everything.rows, others)
    )
    return Sample(
        everything.take(rows), labels, names, single_label, everything, extra,
        groups=named_groups(labelled),
        chosen=np.array([document.chosen for document in labelled], bool),
    )  # fmt: skip


def train_model(
    method: Method, sample: Sample, settings: Settings, *, expect: bool = False,
    calibrate: bool = False, accuracy: float | None = None,
) -> Model:  # fmt: skip
    """Scores to `expect`, and probabilities, take more fits unless the method learns its shares."""
    resources = Resources(sample.texts.threads, settings.svm.cache_size, True)
    calibrate = calibrate or accuracy is not None or method.learns_shares
    if expect or calibrate:
        model, rehearsal = fit_and_rehearse(method, sample, resources)
    else:
        model, rehearsal = fit_model(method, sample, resources), None
    counts = counts_of(sample.texts, model.tokeniser)
    model = replace(
        model,
        tokeniser=counts.tokeniser,
        marking_words=marking_words(counts, sample.labels, sample.pool.collection),
        classes=sorted(sample.categories),
        seen=Seen.of(sample.texts.strings(), sample.labels),
    )
    return _assessed(model, sample, *rehearsal, calibrate, accuracy) if rehearsal else model


def _assessed(
    model: Model, sample: Sample, rows: np.ndarray, margins: np.ndarray, calibrate: bool,
    accuracy: float | None,
) -> Model:  # fmt: skip
    truth, fair, answered = sample.labels[rows], sample.fair[rows], None
    groups = rows if sample.groups is None else sample.groups[rows]
    if calibrate:
        counts = counts_of(sample.texts, model.tokeniser)
        terms = [counts.terms[column] for column in np.unique(counts.matrix.indices)]
        familiar = familiarity(counts, shared_terms(sample.texts, model.tokeniser))[rows]
        assurance = Assurance.of(
            margins, truth, sample.single_label, terms, familiar, accuracy, fair, groups
        )
        model = replace(model, assurance=assurance)
        if assurance.promise:
            answered = assurance.verdict(margins, margins, familiar).answered[fair]
    if fair.sum() < FEWEST_TEXTS:
        return model
    card = Scorecard(
        margins[fair], truth[fair], sample.categories, sample.single_label, groups[fair], True
    )
    expected = {"rows": int(fair.sum()), **card.figures(answered), "classes": card.classes()}
    if answered is not None:
        expected["never_answered"] = card.never_answered(answered)
    return replace(model, expected=expected)
