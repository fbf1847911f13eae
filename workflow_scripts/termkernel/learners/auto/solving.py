"""Solving the least-squares SVM, and taking its out-of-fold decisions from the same factorisation.

Too many examples for one kernel matrix are solved in parts, whose models are averaged.
"""

from dataclasses import dataclass
from math import ceil

import numpy as np

from termkernel.learners.auto.examples import Examples
from termkernel.learners.auto.pruning import Pruned
from termkernel.learners.protocol import RowSets
from termkernel.progress import progress
from termkernel.svm.least_squares import KernelSum, solve_with_leave_one_out


@dataclass(frozen=True)
class Kernels:
    label_free: KernelSum  # without the supervised views, so that leave-one-out is exact
    final: KernelSum  # with them; the very same object if they have earned no weight

    @property
    def differ(self) -> bool:
        return self.final is not self.label_free


@dataclass
class Solved:
    """Each array has a column for each category. The decisions are the label-free kernel's."""

    label_free_dual: np.ndarray  # for every row of the blocks; 0 where that is no example
    final_dual: np.ndarray
    leave_one_out: np.ndarray  # for each example
    calibration: np.ndarray  # for each calibration row, with its own example left out
    unlabelled: np.ndarray


@dataclass(frozen=True)
class Problem:
    kernels: Kernels
    examples: Examples  # the labelled texts
    names: Examples
    rows: RowSets
    calibration_examples: np.ndarray  # for each calibration row, the position of its example

    def solve(self, pruned: Pruned, largest_part: int, verbose: bool) -> Solved:
        count = max(ceil(len(pruned.kept) / largest_part), 1)
        # Dealt in turn, so that each part gets some of the hard examples.
        parts = [pruned.kept[start::count] for start in range(count)]
        all_rows = self.kernels.final.blocks[0].matrix.shape[0]
        categories = self.examples.targets.shape[1]
        total = Solved(
            label_free_dual=np.zeros((all_rows, categories)),
            final_dual=np.zeros((all_rows, categories)),
            leave_one_out=pruned.decisions_of_dropped.copy(),
            calibration=np.zeros((len(self.rows.calibration), categories)),
            unlabelled=np.zeros((len(self.rows.unlabelled), categories)),
        )
        for part in progress(parts, "Solving", wanted=verbose):
            self._add_part(part, 1 / count, total)
        return total

    def _add_part(self, part: np.ndarray, weight: float, total: Solved) -> None:
        kernel = self.kernels.label_free
        examples = self.examples.take(part).followed_by(self.names)
        dual, leave_one_out, calibration = self._solve_label_free(part, examples)
        final_dual = examples.dual_coefficients(self.kernels.final) if self.kernels.differ else dual
        total.label_free_dual[examples.rows] += weight * dual
        total.final_dual[examples.rows] += weight * final_dual
        total.leave_one_out[part] = leave_one_out  # an example is in one part only
        total.calibration += weight * calibration
        unlabelled = kernel.decide(self.rows.unlabelled, examples.rows, dual.astype(float))
        total.unlabelled += weight * unlabelled

    def _solve_label_free(
        self, part: np.ndarray, examples: Examples
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return α and the two kinds of out-of-fold decisions. The large matrices end here."""
        kernel = self.kernels.label_free
        gram = kernel.upper_triangle(examples.rows)
        solution = solve_with_leave_one_out(gram, examples.targets, examples.ridge)

        kernel_rows = kernel.gram(self.rows.calibration, examples.rows)
        calibration = kernel_rows @ solution.dual
        position_in_part = np.full(len(self.examples), -1)
        position_in_part[part] = np.arange(len(part))
        own = position_in_part[self.calibration_examples]
        if (is_inside := own >= 0).any():
            calibration[is_inside] -= solution.influence(own[is_inside], kernel_rows[is_inside])
        return solution.dual, solution.leave_one_out[: len(part)], calibration
