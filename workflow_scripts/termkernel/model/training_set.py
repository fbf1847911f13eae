"""From a sample's texts to the matrices that a learner is given."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from termkernel.corpus.duplicates import copy_numbers
from termkernel.errors import TermKernelError
from termkernel.learners.protocol import Learner, RefitTermWeights, RowSets, TrainingSet
from termkernel.options import option
from termkernel.own_function import OwnFunction
from termkernel.settings.method import Method, View
from termkernel.svm.blocks import Block, Matrix, sees_something
from termkernel.tables.notes import listed
from termkernel.views.columns import Columns
from termkernel.views.counts import copies_by_terms, stacked
from termkernel.views.large_samples import transform_in_batches
from termkernel.views.sample import Sample
from termkernel.views.texts import FittedView, Texts, trust_in
from termkernel.views.tokeniser import Tokeniser
from termkernel.views.unused import Unused
from termkernel.weighting.diagonal import fit_diagonal
from termkernel.weighting.relevance import relevance


def make_training_set(
    method: Method, learner: Learner, sample: Sample, first_weights: np.ndarray | None
) -> tuple[list[FittedView], TrainingSet]:
    """Fit the views too. `first_weights` is the first view's M, if it has been computed already."""
    labels = sample.labels
    texts = sample.with_unlabelled if method.semi_supervised else sample.texts
    calibration_rows = sample.calibration_rows if learner.gives_out_of_fold else np.arange(0)
    class_texts = sample.class_texts(method)
    names = sample.texts.beside(class_texts.texts) if class_texts.texts else None
    if not (len(labels) or names):
        raise TermKernelError(
            f"With no labels, {method.name} needs to know what the classes are about, and most of "
            f"their names are codes, such as {listed(sample.categories[:2])}. Describe them with "
            f"{option('classes')}."
        )
    rows = _row_sets(len(labels), len(texts.rows), len(calibration_rows), names)
    is_large = len(labels) > learner.most_exact(method.parameters)
    if is_large:
        method = replace(method, views=tuple(view.for_many_labels() for view in method.views))
        first_weights = None  # that M may be of another vocabulary
    left_out = method.views_for_few_labels if is_large else []
    views = [
        Unused() if view in left_out else sample.fitted(view, is_large) for view in method.views
    ]
    views = [x.for_later_rows(sample.texts, labels) if isinstance(x, Columns) else x for x in views]
    in_batches = transform_in_batches(views, texts) if is_large else []

    trust = np.array(list(map(trust_in, views)))
    blocks: list[Block] = []
    refits: list[RefitTermWeights | None] = []
    # One by one, so that an M that would not fit is refused early.
    for view, fitted in zip(method.views, views, strict=True):
        of_texts = in_batches.pop(0) if is_large else [fitted.transform(texts)]
        as_new = sample.texts.take(calibration_rows) if len(calibration_rows) else None
        if as_new and view not in left_out:  # a view that is left out need count no terms
            as_new = sample.calibration_texts(view, is_large)
        others = [fitted.transform(part) for part in (as_new, names) if part]
        matrix = stacked([*of_texts, *(each.astype(of_texts[0].dtype) for each in others)])
        is_weighted = view.supervised and view not in left_out
        refit = partial(_term_weights, matrix, labels, view.weighting) if is_weighted else None
        if not blocks and first_weights is not None:
            term_weights = first_weights
        elif isinstance(fitted, Columns):
            term_weights, trust[len(blocks)] = _by_relevance(fitted, matrix[rows.labelled], labels)
        elif refit:
            term_weights = refit(rows.labelled)
        else:
            term_weights = np.ones((1, matrix.shape[1]))
        blocks.append(_block(view, matrix, term_weights))
        refits.append(refit)
    if not any(sees_something(block.matrix).any() for block in blocks):
        cause = "hold no terms: check the texts and the tokeniser settings."
        if method.hashes_terms:
            cause += f" {method.name} keeps a number only if two different texts have it."
        raise TermKernelError(f"The training documents {cause}")
    return views, TrainingSet(
        blocks=blocks,
        rows=rows,
        labels=labels,
        copies=_copies(method, sample),
        groups=sample.group_numbers,
        categories=sample.categories,
        single_label=sample.single_label,
        calibration_sources=calibration_rows,
        named_classes=np.array(class_texts.columns, int),
        has_class_list=sample.descriptions is not None,
        is_large=is_large,
        pool_size=len(sample.pool.rows),
        trust=trust,
        refit_term_weights=refits,
    )


def _copies(method: Method, sample: Sample) -> np.ndarray | None:
    if method.reads_fields:
        return copy_numbers(sample.texts.contents())
    if method.hashes_terms and (tokenisers := method.views[0].tokenisers):
        # Its matrix lacks the rarest terms, which may be all that tells two codes apart.
        return copies_by_terms(sample.texts, Tokeniser.of(**tokenisers[0]))
    return None


def _by_relevance(view: Columns, matrix: Matrix, labels: np.ndarray) -> tuple[np.ndarray, float]:
    """The view's M, and how far to trust it as a whole."""
    scores = relevance(matrix, view.widths, labels)
    return np.repeat(np.sqrt(scores), view.widths)[None], scores.max()


def _row_sets(labelled: int, texts: int, calibration: int, names: Texts | None) -> RowSets:
    """`texts` counts the labelled and the unlabelled ones together."""
    end = texts + calibration
    return RowSets(
        labelled=np.arange(labelled),
        unlabelled=np.arange(labelled, texts),
        calibration=np.arange(texts, end),
        class_names=end + np.arange(len(names.rows) if names else 0),
    )


def _block(view: View, matrix: Matrix, term_weights: np.ndarray) -> Block:
    kernel = view.kernel if isinstance(view.kernel, str) else OwnFunction("kernel", **view.kernel)
    return Block(
        matrix,
        term_weights,
        view.normalize,
        view.kernel_weight,
        view.sigma_factor,
        view.sigma,
        kernel,
    )


def _term_weights(
    matrix: Matrix, labels: np.ndarray, weighting: dict[str, Any], rows: np.ndarray
) -> np.ndarray:
    return fit_diagonal(matrix[rows], labels[rows], **weighting)
