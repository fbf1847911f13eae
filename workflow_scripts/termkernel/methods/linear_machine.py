"""Linear decisions on weighted vectors, one per category."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from termkernel.decision import constant_decisions
from termkernel.memory import require_memory
from termkernel.methods.problem import Problem
from termkernel.progress import progress
from termkernel.representation.terms import unit_rows


@dataclass(frozen=True)
class LinearMachine:
    coefficients: np.ndarray  # categories × terms, applied to Mx
    intercepts: np.ndarray
    weights: np.ndarray  # one row, or one per category
    normalize: bool

    def decide(self, matrix: sparse.csr_array, threads: int = 1) -> np.ndarray:
        sums = matrix @ (self.coefficients * self.weights).T
        if self.normalize:
            lengths = np.sqrt(matrix.power(2) @ (self.weights**2).T)
            sums /= np.where(lengths > 0, lengths, 1)
        return sums + self.intercepts


def weighted(problem: Problem, category: int) -> sparse.csr_array:
    """Return Mx for one category, with the 32-bit indices that liblinear needs."""
    weights = problem.weights[category if len(problem.weights) > 1 else 0]
    matrix = problem.matrix
    indices, starts = sparse.safely_cast_index_arrays(matrix)
    product = sparse.csr_array((matrix.data * weights[indices], indices, starts), matrix.shape)
    return unit_rows(product) if problem.normalize else product


def fit_each_category(
    problem: Problem, fit_one: Callable[[sparse.csr_array, np.ndarray], tuple[np.ndarray, float]]
) -> LinearMachine:
    require_memory(
        problem.labels.shape[1], problem.matrix.shape[1], "terms", "or choose the method T or TS"
    )
    intercepts = constant_decisions(problem.labels)
    coefficients = np.zeros((len(intercepts), problem.matrix.shape[1]))
    trainable = np.flatnonzero(intercepts == 0)
    for category in progress(trainable, "Training categories", wanted=problem.resources.verbose):
        fitted = fit_one(weighted(problem, category), problem.labels[:, category])
        coefficients[category], intercepts[category] = fitted
    return LinearMachine(coefficients, intercepts, problem.weights, problem.normalize)
