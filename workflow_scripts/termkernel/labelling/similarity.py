"""How alike texts are in a method's views, whatever its learner."""

from dataclasses import replace

import numpy as np

from termkernel.model.model import Model
from termkernel.settings.method import Method
from termkernel.svm.blocks import Block
from termkernel.svm.least_squares import Mixture
from termkernel.views import terms
from termkernel.views.sample import Sample

SMOOTHING = 0.5  # λ of a model that only ranks: it then forgives wrong labels


def similarity(method: Method, sample: Sample, others: np.ndarray, model: Model | None) -> Mixture:
    """A kernel on the sample's rows and then the `others`, with the shares that `model` learned.

    No view is weighted, so no label is in it. The user's own estimator gets words.
    """
    texts = replace(sample.texts, rows=np.r_[sample.texts.rows, others])
    both, blocks = replace(sample, texts=texts, unlabelled=texts.take(others[:0])), []
    learned = getattr(model.machine, "blocks", None) if model and method.learns_shares else None
    for place, view in enumerate(method.views):
        fitted = terms.fit(texts, method.tokeniser) if method.estimator else both.fitted(view)
        share = learned[place].share if learned else view.share * getattr(fitted, "trust", 1)
        if share:
            matrix = fitted.transform(texts)
            blocks.append(Block(matrix, np.ones((1, matrix.shape[1])), True, share))
    shares = np.array([block.share for block in blocks])
    return Mixture(blocks, np.ones(len(blocks)), texts.threads).with_shares(shares / shares.sum())
