"""What every learner is given."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse


class Resources(NamedTuple):
    """How to train. None of this changes the result."""

    threads: int = 1
    cache_size: float = 1024
    verbose: bool = False


class Problem(NamedTuple):
    matrix: sparse.csr_array
    labels: np.ndarray  # documents × categories
    categories: list[str]
    single_label: bool
    weights: np.ndarray  # one row, or one per category
    normalize: bool
    extra_kernels: list[tuple[int, float, float]]
    unlabelled: sparse.csr_array
    parameters: dict[str, Any]
    resources: Resources

    def svm_arguments(self) -> dict[str, Any]:
        return {
            "weighting": self.weights,
            "normalize": self.normalize,
            "extra_kernels": self.extra_kernels,
            "n_jobs": self.resources.threads,
            "cache_size": self.resources.cache_size,
            "verbose": self.resources.verbose,
            **{name: self.parameters[name] for name in ("C", "sigma", "sigma_factor")},
        }
