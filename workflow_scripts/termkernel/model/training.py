"""A model for its user, trained on all the labelled documents."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from termkernel.corpus.categories import choose_categories, label_matrix
from termkernel.corpus.documents import Document
from termkernel.model.estimator import fit_model
from termkernel.model.explanation import marking_words
from termkernel.model.model import Model
from termkernel.settings.method import Method
from termkernel.settings.schema import Settings
from termkernel.svm.blocks import Resources
from termkernel.views.counts import counts_of
from termkernel.views.sample import Sample, unlabelled_rows
from termkernel.views.texts import Texts
from termkernel.views.tokeniser import Tokeniser

DEFAULT_METHOD = "AUTO"


def whole_sample(
    method: Method, documents: Sequence[Document], settings: Settings, single_label: bool,
    threads: int, categories: Sequence[str] = (),
) -> Sample:  # fmt: skip
    """Test documents train like the others; unlabelled ones serve the methods that can use them."""
    parts = ("train", "test", *["unlabelled"] * bool(method.unlabelled_text))
    documents = [document for document in documents if document.part in parts]
    everything = Texts.of([document.text for document in documents], threads, verbose=True)
    for tokeniser in {Tokeniser.of(**options) for options in method.tokenisers}:
        counts_of(everything, tokeniser.pinned(everything.collection))  # views take it from here

    is_labelled = np.array([document.part != "unlabelled" for document in documents])
    rows, others = everything.rows[is_labelled], everything.rows[~is_labelled]
    labelled, wanted = [documents[row] for row in rows], settings.corpus.categories
    names = list(categories) or choose_categories(labelled, "all" if wanted == "auto" else wanted)
    labels = label_matrix([document.labels for document in labelled], names)
    single_label = single_label and bool((labels.sum(axis=1) == 1).all())
    extra = everything.take(
        unlabelled_rows(method.unlabelled_source, rows, everything.rows, others)
    )
    return Sample(everything.take(rows), labels, names, single_label, everything, extra)


def train_model(method: Method, sample: Sample, settings: Settings) -> Model:
    model = fit_model(
        method, sample, Resources(sample.texts.threads, settings.svm.cache_size, True)
    )
    counts = counts_of(sample.texts, model.tokeniser)
    words = marking_words(counts, sample.labels, sample.pool.collection)
    classes = sorted(sample.categories)
    return replace(model, tokeniser=counts.tokeniser, marking_words=words, classes=classes)
