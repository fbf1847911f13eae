"""What AUTO's learner says about itself."""

from collections.abc import Sequence

import numpy as np

from termkernel.config.method import View
from termkernel.errors import TermKernelError
from termkernel.learners.auto.parameters import MOST_LANDMARK_CELLS, Parameters
from termkernel.learners.protocol import Fit, Learner, Size, TrainingSet
from termkernel.svm.blocks import Resources
from termkernel.svm.threads import one_blas_thread

BYTES_PER_ROW = 1500
BYTES_PER_CHARACTER = 60
BYTES_PER_CLASS_AND_ROW = 40
BYTES_PER_CLASS_AND_TERM = 16
BYTES_FOR_VOCABULARIES = 450e6  # with many labels
TERMS_PER_ROOT_OF_CHARACTERS = 100  # by Heaps's law
MOST_CHARACTERS_FOR_TERMS = 10_000_000  # the vocabulary comes from a part of the texts


def fit(training: TrainingSet, resources: Resources, params: Parameters) -> Fit:
    from termkernel.learners.auto.training import train

    with one_blas_thread():
        try:
            return train(training, resources, params)
        except np.linalg.LinAlgError as error:
            kernels = " and ".join(dict.fromkeys(str(block.kernel) for block in training.blocks))
            raise TermKernelError(
                f"The learner auto needs a positive definite kernel matrix, and that of {kernels} "
                "is not. Choose another kernel, or normalise the views."
            ) from error


def check_views(views: Sequence[View]) -> None:
    if not all(view.weighting.is_common for view in views):
        raise TermKernelError("the learner auto needs one M for all categories: set pool.")
    if all(view.supervised for view in views):
        raise TermKernelError("the learner auto needs a view without a weighting or a selection.")


def memory_mb(documents: int, cache_size: float) -> float:
    """It holds the whole kernel matrix twice, or with many labels each document's features."""
    return max(16 * min(documents, Parameters.many_examples) ** 2, BYTES_PER_ROW * documents) / 1e6


def peak_bytes(size: Size, params: Parameters) -> float:
    """As measured on short texts, beyond what the process holds when it starts to fit."""
    of_rows = size.rows * (BYTES_PER_ROW + BYTES_PER_CLASS_AND_ROW * size.categories)
    of_texts = BYTES_PER_CHARACTER * size.characters
    terms = TERMS_PER_ROOT_OF_CHARACTERS * min(size.characters, MOST_CHARACTERS_FOR_TERMS) ** 0.5
    of_weights = BYTES_PER_CLASS_AND_TERM * terms * size.categories
    if size.rows <= params.many_examples:
        return of_rows + of_texts + of_weights
    of_landmarks = 4 * min(size.rows * params.landmark_features, MOST_LANDMARK_CELLS)
    return of_rows + of_texts + of_weights + of_landmarks + BYTES_FOR_VOCABULARIES


LEARNER = Learner(
    fit,
    description="An SVM that learns from the labels how far to compare texts by {views}",
    parameters=Parameters,
    steps=("kernel_learning", "class_names", "class_balancing", "self_training"),
    check_views=check_views,
    has_kernels=True,
    gives_out_of_fold=True,
    learns_kernel_weights=True,
    holds_weights=True,
    most_exact=lambda params: params.many_examples,
    slow_imports=("termkernel.learners.auto.training",),
    peak_bytes=peak_bytes,
    memory_mb=memory_mb,
)
