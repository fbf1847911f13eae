"""A model for its user, trained on all the labelled documents."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from termkernel.confidence.calibrator import CalibrationRows, Calibrator, familiarity
from termkernel.confidence.inference import FEWEST_TEXTS
from termkernel.confidence.scorecard import Scorecard
from termkernel.corpus.categories import choose_categories, label_matrix
from termkernel.corpus.documents import Document
from termkernel.corpus.duplicates import Seen, named_groups
from termkernel.learners.registry import find_learner
from termkernel.model.explanation import marking_words
from termkernel.model.fitting import fit_model
from termkernel.model.model import Model
from termkernel.model.out_of_fold import OutOfFoldScores, fit_with_out_of_fold
from termkernel.settings.method import Method
from termkernel.settings.schema import Settings
from termkernel.svm.blocks import Resources
from termkernel.views.counts import counts_of, shared_terms
from termkernel.views.sample import Sample, unlabelled_rows
from termkernel.views.texts import Texts
from termkernel.views.tokeniser import Tokeniser

DEFAULT_METHOD = "AUTO"


def whole_sample(
    method: Method,
    documents: Sequence[Document],
    settings: Settings,
    single_label: bool,
    threads: int,
    categories: Sequence[str] = (),
    with_unlabelled: bool = False,
) -> Sample:
    """Test documents train like the others; unlabelled ones serve the methods that can use them."""
    wants_more = method.unlabelled_text or with_unlabelled
    documents = [d for d in documents if d.labelled or (wants_more and d.part == "unlabelled")]
    everything = Texts.of([document.text for document in documents], threads, verbose=True)
    for tokeniser in {Tokeniser.of(**options) for options in method.tokenisers}:
        counts_of(everything, tokeniser.pinned(everything.collection))  # views take it from here

    is_labelled = np.array([document.labelled for document in documents])
    rows = everything.rows[is_labelled]
    others = everything.rows[~is_labelled]
    labelled = [documents[row] for row in rows]
    wanted = settings.corpus.categories
    names = list(categories)
    if not names and any(document.labels for document in labelled):
        names = choose_categories(labelled, "all" if wanted == "auto" else wanted)
    labels = label_matrix([document.labels for document in labelled], names)
    single_label = single_label and bool((labels.sum(axis=1) == 1).all())
    unlabelled = unlabelled_rows(method.unlabelled_source, rows, everything.rows, others)
    return Sample(
        texts=everything.take(rows),
        labels=labels,
        categories=names,
        single_label=single_label,
        pool=everything,
        unlabelled=everything.take(unlabelled),
        groups=named_groups(labelled),
        selected=np.array([document.selected for document in labelled], bool),
    )


def train_model(
    method: Method,
    sample: Sample,
    settings: Settings,
    *,
    expect: bool = False,
    calibrate: bool = False,
    accuracy: float | None = None,
) -> Model:
    """Scores to `expect`, and probabilities, take more fits unless the learner has them free."""
    resources = Resources(sample.texts.threads, settings.svm.cache_size, verbose=True)
    calibrate = calibrate or accuracy is not None or find_learner(method.learner).gives_out_of_fold
    if expect or calibrate:
        model, scores = fit_with_out_of_fold(method, sample, resources)
    else:
        model = fit_model(method, sample, resources)
        scores = None
    counts = counts_of(sample.texts, model.tokeniser)
    model = replace(
        model,
        tokeniser=counts.tokeniser,
        marking_words=marking_words(counts, sample.labels, sample.pool.collection),
        classes=sorted(sample.categories),
        seen=Seen.of(sample.texts.strings(), sample.labels),
    )
    if scores is None:
        return model
    rows = _calibration_rows(model, sample, scores)
    if calibrate:
        terms = [counts.terms[column] for column in np.unique(counts.matrix.indices)]
        model = replace(model, calibrator=Calibrator.fit(rows, model.single_label, terms, accuracy))
    return replace(model, expected=_expected_scores(model, rows))


def _calibration_rows(model: Model, sample: Sample, scores: OutOfFoldScores) -> CalibrationRows:
    counts = counts_of(sample.texts, model.tokeniser)
    rows = scores.rows
    return CalibrationRows(
        margins=scores.margins,
        truth=sample.labels[rows],
        # Had a row been left out, the model would know only the terms that another row has too.
        familiarity=familiarity(counts, shared_terms(sample.texts, model.tokeniser))[rows],
        is_random=sample.is_random[rows],
        groups=rows if sample.groups is None else sample.groups[rows],
    )


def _expected_scores(model: Model, rows: CalibrationRows) -> dict[str, Any] | None:
    is_random = rows.is_random
    if is_random.sum() < FEWEST_TEXTS:
        return None
    margins = rows.margins[is_random]
    is_answered = None
    card = Scorecard(
        margins,
        rows.truth[is_random],
        model.categories,
        model.single_label,
        rows.groups[is_random],
        out_of_fold=True,
    )
    if model.calibrator and model.abstention:
        confidence = model.calibrator.confidence(rows.margins, rows.margins, rows.familiarity)
        is_answered = confidence.is_answered[is_random]
    expected = {"rows": len(margins), **card.figures(is_answered), "classes": card.classes()}
    if is_answered is not None:
        expected["never_answered"] = card.never_answered(is_answered)
    return expected
