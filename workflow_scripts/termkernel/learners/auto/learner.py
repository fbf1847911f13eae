"""What AUTO's learner says about itself."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from termkernel.errors import TermKernelError
from termkernel.learners.auto.parameters import Parameters
from termkernel.learners.protocol import Fit, Learner, TrainingSet
from termkernel.settings.method import View
from termkernel.svm.blocks import Resources
from termkernel.svm.threads import one_blas_thread


def fit(
    training: TrainingSet,
    resources: Resources,
    params: Parameters,
    without: Collection[str],
    **_: Any,  # the keys that have chosen the unlabelled rows and the class names
) -> Fit:
    from termkernel.learners.auto.training import train

    with one_blas_thread():
        try:
            return train(training, resources, params, without)
        except np.linalg.LinAlgError as error:
            kernels = " and ".join(dict.fromkeys(str(block.kernel) for block in training.blocks))
            raise TermKernelError(
                f"The learner mix needs a positive definite kernel matrix, and that of {kernels} "
                "is not. Choose another kernel, or normalise the views."
            ) from error


def check_views(views: Sequence[View]) -> None:
    if any(view.has_weighting and not view.weighting["pool"] for view in views):
        raise TermKernelError("the learner mix needs one M for all categories: set pool.")
    if all(view.supervised for view in views):
        raise TermKernelError("the learner mix needs a view without a weighting.")


def memory_mb(documents: int, cache_size: float) -> float:
    """It holds the whole kernel matrix twice, until that is solved in parts."""
    return min(16 * documents**2 / 1e6, 2000)


LEARNER = Learner(
    fit,
    description="An SVM that learns from the labels how far to compare texts by {views}",
    keys=("sigma", "sigma_factor", "unlabelled", "max_unlabelled", "class_names"),
    params=Parameters,
    steps=("kernel_learning", "class_names", "class_balancing", "self_training"),
    check_views=check_views,
    gives_out_of_fold=True,
    learns_kernel_weights=True,
    most_exact=lambda parameters: parameters["params"]["many_examples"],
    slow_imports=("termkernel.learners.auto.training",),
    bytes_per_class_and_row=80,
    memory_mb=memory_mb,
)
