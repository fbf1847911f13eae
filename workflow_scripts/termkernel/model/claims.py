"""A model's claims, from out-of-fold margins: its scores, probabilities, promise and shares."""

from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from termkernel.claims.abstention import Promises
from termkernel.claims.agreement import model_agreement
from termkernel.claims.calibrator import (
    CalibrationRows,
    Calibrator,
    Confidence,
    familiarity,
    known_in,
)
from termkernel.claims.intervals import FEWEST_TEXTS, overlap_factor
from termkernel.claims.novelty import Novelty
from termkernel.claims.quantifier import CrossPredictor, Quantifier
from termkernel.claims.sampling import OF_CLASSES, Gaps, Moments, compare, signs_of
from termkernel.claims.scorecard import Scorecard
from termkernel.config.method import Method
from termkernel.data.dataset import Origin
from termkernel.data.duplicates import Seen
from termkernel.features.counts import counts_as_new, counts_of, kept_terms
from termkernel.features.large_samples import apart
from termkernel.features.sample import Sample
from termkernel.features.vocabulary import Terms, vocabulary_of
from termkernel.io.notes import listed
from termkernel.model.folds import copies_of
from termkernel.model.model import Claims, Scorer
from termkernel.model.out_of_fold import OutOfFoldScores, further_scores
from termkernel.svm.blocks import Resources

REPEATS_WORTH_TELLING = 0.05  # of the rows
# With fewer than so many times the rows that a recall needs, more would save many blanks.
AMPLE = 2


def make_claims(
    model: Scorer,
    seen: Seen,
    method: Method,
    sample: Sample,
    scores: OutOfFoldScores,
    calibrate: bool,
    promises: Promises,
    resources: Resources,
    of_teacher: OutOfFoldScores | None,
) -> Claims:
    """The `scores` are those of the sample as it was before any `check`."""
    rows = _calibration_rows(model, sample.before_check, scores)
    vocabulary = counts_of(sample.texts, model.tokeniser).vocabulary
    terms = vocabulary.take(np.flatnonzero(kept_terms(sample.texts, model.tokeniser)))

    no_sample = quantifier = None
    if rows.is_random.sum() >= FEWEST_TEXTS and (calibrate or sample.others):
        predictor = _cross_predictor(method, model, sample, scores.rows)
        tested = sample
        if unlabelled := _signs_of_others(model, seen, sample, predictor, terms):
            signs = signs_of(predictor.out_of_fold, rows.familiarity, model.single_label)
            tested, no_sample = without_false_samples(sample, scores.rows, signs, unlabelled)
        rows = replace(rows, is_random=tested.is_random[scores.rows])
        # Rows that are no sample may still show how each class is written.
        sample = tested if rows.is_random.sum() >= FEWEST_TEXTS else sample
        if calibrate:
            quantifier = Quantifier.of(predictor, scores.rows, rows.familiarity, sample, seen)

    novelty = calibrator = as_new = None
    if calibrate:
        calibrator = Calibrator.fit(rows, sample.categories, model.single_label, terms)
    if calibrator and promises:
        texts = sample.texts.take(scores.rows)
        encoded = {place: view.transform(texts) for place, view in model.encoder_outputs.items()}
        novelty, is_novel = Novelty.fit(
            encoded, model.encoded_lengths(texts), rows, model.single_label
        )
        is_novel |= model.are_foreign(texts, rows.familiarity)
        calibrator = calibrator.promising(promises, rows, is_novel)
        earlier = sample.before_check
        if more := _further_rows(model, method, earlier, resources, scores.rows, calibrator):
            calibrator = calibrator.promising(promises, rows, is_novel, more)
        as_new = calibrator.confidence(rows.margins, rows.margins, rows.familiarity, is_novel)
        doubted = _among_seen(seen, method, sample, scores.rows[~as_new.is_answered])
        calibrator = replace(calibrator, doubted=doubted)

    expected = None
    if rows.is_random.sum() >= FEWEST_TEXTS:
        card = _scorecard(seen, sample, scores, rows)
        expected = _expected(seen, sample, scores, rows, card, as_new, list(promises.recall))
        if model.taught:
            random_rows = scores.rows[rows.is_random]
            expected["machine"] = _beside_machine(model, sample, random_rows, card, of_teacher)
    return Claims(expected, calibrator, quantifier, novelty, no_sample)


def _further_rows(
    model: Scorer,
    method: Method,
    sample: Sample,
    resources: Resources,
    scored: np.ndarray,
    calibrator: Calibrator,
) -> CalibrationRows | None:
    """Of many labels, the `scored` ones may hold too few of a class whose recall is promised."""
    assert calibrator.abstention
    cuts = calibrator.abstention.recall
    if not len(calibrator.reference) or all(x.rows >= AMPLE * x.needed for x in cuts.values()):
        return None
    is_wanted = sample.labels[:, np.isin(sample.categories, list(cuts))].any(axis=1)
    is_wanted &= sample.is_random & ~np.isin(np.arange(len(sample.labels)), scored)
    scores = further_scores(method, sample, resources, np.flatnonzero(is_wanted))
    return _calibration_rows(model, sample, scores) if scores else None


def _calibration_rows(model: Scorer, sample: Sample, scores: OutOfFoldScores) -> CalibrationRows:
    rows, texts, groups = scores.rows, sample.texts, sample.group_numbers
    counts = counts_of(texts.take(rows), model.tokeniser)
    known = counts_as_new(texts, groups, rows, texts, model.tokeniser)
    return CalibrationRows(
        margins=scores.margins,
        truth=sample.labels[rows],
        familiarity=familiarity(counts, known, texts.has_fields),
        is_random=sample.is_random[rows],
        groups=groups[rows],
    )


def _cross_predictor(
    method: Method, model: Scorer, sample: Sample, rows: np.ndarray
) -> CrossPredictor:
    """It learns from the calibration `rows`, whose number is bounded."""
    weights = [view.kernel_weight for view in method.views]
    if model.kernel_weights is not None:
        weights = model.kernel_weights.tolist()
    kept = sample.take(rows)
    kept = replace(kept, texts=apart(kept.texts))  # or every text might be counted
    return CrossPredictor.of(method, model.views, weights, kept)


def _signs_of_others(
    model: Scorer, seen: Seen, sample: Sample, predictor: CrossPredictor, terms: Terms
) -> Moments | None:
    """Of the unlabelled rows whose texts are new, if there are enough to test against."""
    if not sample.others:
        return None
    others = sample.others.take(seen.positions(sample.others.contents()) < 0)
    if len(others.rows) < FEWEST_TEXTS:
        return None
    counts = counts_of(others, model.tokeniser)
    familiar = familiarity(counts, known_in(vocabulary_of(terms), counts), sample.texts.has_fields)
    return Moments.of(signs_of(predictor.probabilities(others), familiar, model.single_label))


def _among_seen(seen: Seen, method: Method, sample: Sample, rows: np.ndarray) -> np.ndarray:
    """The positions of these rows' texts, and of the texts that have the same terms."""
    copies = copies_of(method, sample)
    texts = sample.texts.take(np.isin(copies, copies[rows]))
    return np.unique(seen.positions(texts.contents()))


def _scorecard(
    seen: Seen, sample: Sample, scores: OutOfFoldScores, rows: CalibrationRows
) -> Scorecard:
    is_random = rows.is_random
    trained = len(seen.copies) * (1 - scores.left_out_fraction)
    return Scorecard(
        rows.margins[is_random],
        rows.truth[is_random],
        sample.categories,
        sample.single_label,
        rows.groups[is_random],
        overlap_factor(is_random.sum(), trained),
    )


def _beside_machine(
    model: Scorer,
    sample: Sample,
    tested: np.ndarray,
    card: Scorecard,
    of_teacher: OutOfFoldScores | None,
) -> dict[str, Any]:
    """The scores of the machine or the teacher, on the `tested` rows that it has answered."""
    margins = np.full(sample.labels.shape, np.nan)
    if of_teacher:
        margins[of_teacher.rows] = of_teacher.margins
    elif sample.machine_labels is not None:
        has_label = sample.has_machine_label
        margins[has_label] = 2.0 * sample.machine_labels[has_label] - 1
    is_answered = ~np.isnan(margins[tested]).any(axis=1)
    teacher = sample.teacher.method.name if sample.teacher else None
    overlap = card.overlap if of_teacher else 1  # another machine has learned from no row here
    found = card.beside(margins[tested], is_answered, overlap)
    return {"teacher": teacher, "weight": model.machine_weight} | found


def _expected(
    seen: Seen,
    sample: Sample,
    scores: OutOfFoldScores,
    rows: CalibrationRows,
    card: Scorecard,
    as_new: Confidence | None,
    recalled: list[str],
) -> dict[str, Any]:
    """The docstring of `TermKernelClassifier` lists the keys, under `expected_`."""
    is_random = rows.is_random
    tested = scores.rows[is_random]
    is_answered = as_new.is_answered[is_random] if as_new else None
    expected = {"rows": len(tested), **card.figures(is_answered), "classes": card.classes()}
    if as_new:
        expected["never_answered"] = card.never_answered(as_new.is_answered[is_random])
    if as_new and recalled:
        blank_for = dict(zip(sample.categories, as_new.blank_for[is_random].T, strict=True))
        expected["blank_for"] = {name: card.fraction(blank_for[name]) for name in recalled}

    votes = [sample.votes[row] for row in tested] if sample.votes else []
    if_they_apply = {
        "left_out": float(scores.left_out_fraction),
        "blocks_of_time": sample.has_blocks_of_time,
        "corrected": int((sample.before_check.labels != sample.labels).any(axis=1).sum()),
        "repeats": _repeats(seen, sample),
        "model_agreement": model_agreement(votes, card.predicted, sample.categories),
    }
    return expected | {key: found for key, found in if_they_apply.items() if found}


def _repeats(seen: Seen, sample: Sample) -> dict[str, float] | None:
    """The scores are for new texts, so a user must hear if many rows are not that."""
    if seen.copies.max() == 1:
        return None
    rows = np.random.default_rng(sample.seed).permutation(np.flatnonzero(sample.is_random))
    texts = seen.positions(sample.texts.take(rows).contents())
    order = np.argsort(texts, kind="stable")
    is_repeat = np.diff(texts[order]) == 0
    if is_repeat.sum() < REPEATS_WORTH_TELLING * len(rows):
        return None
    labels = sample.labels[rows[order]]
    agrees = (labels[1:] == labels[:-1]).all(axis=1)[is_repeat]
    return {"share": float(is_repeat.sum() / len(rows)), "agreement": float(agrees.mean())}


def without_false_samples(
    sample: Sample, rows: np.ndarray, signs: np.ndarray, unlabelled: Moments
) -> tuple[Sample, str | None]:
    """Rows that are plainly no sample of the others count as chosen. A sentence says why.

    `signs` are those of the calibration `rows`, and `unlabelled` those of the sample's `others`.
    """
    reason = None
    # The given rows are doubted first, and then those that were drawn, perhaps from other texts.
    for doubted in (Origin.GIVEN, Origin.RANDOM):
        is_doubted = sample.origin_of_rows == doubted
        if not is_doubted.any() or not (cause := _cause(sample, rows, signs, unlabelled)):
            continue
        sample = replace(sample, origins=np.where(is_doubted, Origin.CHOSEN, sample.origin_of_rows))
        which = "The labelled rows"
        if sample.is_random.any():
            which += " that were not drawn at random"
        reason = f"{which} are no random sample of the other rows: {cause}."
    return sample, reason


def _cause(sample: Sample, rows: np.ndarray, signs: np.ndarray, unlabelled: Moments) -> str | None:
    is_random = sample.is_random[rows]
    if is_random.sum() < FEWEST_TEXTS:
        return None

    def gaps_to(others: Moments) -> Gaps:
        return compare(signs[is_random], sample.group_numbers[rows][is_random], others)

    # Rows that were chosen from the same texts are missing among the unlabelled ones.
    chosen = Moments.of(signs[~is_random])._replace(rows=int((~sample.is_random).sum()))
    both = unlabelled._replace(rows=sample.unlabelled_count).joined(chosen)
    gaps = gaps_to(unlabelled)
    if not (gaps.is_plain.any() and gaps_to(both._replace(rows=unlabelled.rows)).is_plain.any()):
        return None
    if classes := list(compress(sample.categories, gaps.is_plain[OF_CLASSES])):
        return f"the model sees {listed(classes, 5)} at another rate in those"
    return ", and ".join(gaps.in_texts)
