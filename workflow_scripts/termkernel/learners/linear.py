"""The linear SVM, as scikit-learn's LinearSVC trains it."""

import numpy as np
from sklearn.svm import LinearSVC

from termkernel.svm.blocks import Block, Machine, Matrix, Resources
from termkernel.svm.linear import fit_each_category
from termkernel.views.sample import Sample


def fit(blocks: list[Block], sample: Sample, resources: Resources, C: float) -> Machine:
    def fit_one(matrix: Matrix, positive: np.ndarray) -> tuple[np.ndarray, float]:
        svm = LinearSVC(C=C, max_iter=10_000, random_state=0).fit(matrix, positive)
        return svm.coef_[0], svm.intercept_[0]

    return fit_each_category(blocks, sample.labels, resources, fit_one)
