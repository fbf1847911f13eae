"""How alike texts are in a method's views, whatever its learner."""

from dataclasses import replace

import numpy as np

from termkernel.config.method import Method
from termkernel.features import terms
from termkernel.features.sample import Sample
from termkernel.features.texts import trust_in
from termkernel.model.model import Scorer
from termkernel.svm.blocks import Block
from termkernel.svm.least_squares import KernelSum

RANKING_RIDGE = 0.5  # λ of a model that only ranks: so large a one forgives wrong labels


def similarity(
    method: Method, sample: Sample, others: np.ndarray, model: Scorer | None
) -> KernelSum:
    """A kernel on the sample's rows and then the `others`, weighted as the model has learned to.

    No view has term weights, so no label is in it. Where a view is the raw text, words stand in.
    """
    texts = replace(sample.texts, rows=np.r_[sample.texts.rows, others])
    both = replace(sample, texts=texts, unlabelled=texts.take(others[:0]))
    learned = model.kernel_weights if model else None
    blocks = []
    for position, view in enumerate(method.views):
        fitted = both.fitted(view) if view.is_numeric else terms.fit(texts, method.tokeniser)
        weight = view.kernel_weight * trust_in(fitted) if learned is None else learned[position]
        if weight:
            matrix = fitted.transform(texts)
            blocks.append(Block(matrix, np.ones((1, matrix.shape[1])), True, weight))
    kernel = KernelSum(blocks, np.ones(len(blocks)), texts.threads)
    return kernel.with_kernel_weights(kernel.kernel_weights / kernel.kernel_weights.sum())
