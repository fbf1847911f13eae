"""Solving the least-squares SVM, with out-of-fold decisions from the same factorisation."""

from dataclasses import dataclass

import numpy as np

from termkernel.learners.auto.examples import Examples
from termkernel.learners.protocol import RowSets
from termkernel.svm.least_squares import KernelSum, solve_with_leave_one_out


@dataclass(frozen=True)
class Kernels:
    label_free: KernelSum  # without the supervised views, so that leave-one-out is exact
    final: KernelSum  # with them; the very same object if they have earned no weight

    @property
    def differ(self) -> bool:
        return self.final is not self.label_free


@dataclass(frozen=True)
class Solved:
    """Each array has a column for each category. The decisions are the label-free kernel's."""

    label_free_dual: np.ndarray  # for every row of the blocks; 0 where that is no example
    final_dual: np.ndarray
    leave_one_out: np.ndarray  # for each labelled example
    calibration: np.ndarray  # for each calibration row, with its own example and group left out
    unlabelled: np.ndarray


@dataclass(frozen=True)
class Problem:
    kernels: Kernels
    examples: Examples  # the labelled texts
    names: Examples
    rows: RowSets
    calibration_examples: np.ndarray  # for each calibration row, the position of its example

    def solve(self, order: np.ndarray) -> Solved:
        """The `order` of the labelled examples changes only the rounding."""
        kernel = self.kernels.label_free
        examples = self.examples.take(order).followed_by(self.names)
        dual, leave_one_out, calibration = self._solve_label_free(examples, np.argsort(order))
        final_dual = examples.dual_coefficients(self.kernels.final) if self.kernels.differ else dual
        return Solved(
            label_free_dual=kernel.spread(examples.rows, dual),
            final_dual=kernel.spread(examples.rows, final_dual),
            leave_one_out=leave_one_out.astype(float),
            calibration=calibration.astype(float),
            unlabelled=kernel.decide(self.rows.unlabelled, examples.rows, dual.astype(float)),
        )

    def _solve_label_free(
        self, examples: Examples, places: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return α and the two kinds of out-of-fold decisions. The large matrices end here.

        `places` say where each labelled example stands among the `examples`.
        """
        kernel = self.kernels.label_free
        gram = kernel.upper_triangle(examples.rows)
        solution = solve_with_leave_one_out(gram, examples.targets, examples.ridge, examples.groups)

        kernel_rows = kernel.gram(self.rows.calibration, examples.rows)
        calibration = kernel_rows @ solution.dual
        if len(calibration):
            calibration -= solution.influence(places[self.calibration_examples], kernel_rows)
        return solution.dual, solution.leave_one_out[places], calibration
