"""The transductive SVM: Joachims's (1999) semi-supervised search for the missing labels."""

from collections.abc import Iterator, Sequence

import numpy as np

from termkernel.svm.blocks import Block, Resources
from termkernel.svm.layouts import Pairs, RowCache
from termkernel.svm.machine import KernelMachine
from termkernel.svm.solver import Dual
from termkernel.svm.training import TOLERANCE, Solution, train_machine

FIRST_WEIGHT = 2.0**-10  # of the final one; it doubles from here
FEWEST_FOR_CUT = 10  # guesses on each side; with fewer, their fraction says little


def train_transductive(
    blocks: Sequence[Block],
    labels: np.ndarray,
    resources: Resources,
    C: float,
    fractions: np.ndarray,
    unlabelled_weight: float,
    tol: float = TOLERANCE,
) -> tuple[KernelMachine, np.ndarray]:
    """Return the machine, and its guesses for the rows of the blocks that `labels` lacks."""
    guesses = np.tile(labels.all(axis=0), (blocks[0].matrix.shape[0] - len(labels), 1))

    def solve(pairs: Pairs, cache: RowCache, category: int) -> Solution:
        search = LabelSearch(pairs, cache, labels[:, category], C, tol)
        for _ in search.run(fractions[category], C * unlabelled_weight):
            pass
        guesses[:, category] = search.dual.signs[len(labels) :] > 0
        return search.dual.coefficients, search.intercept()

    return train_machine(blocks, labels, resources, C, solve), guesses


class LabelSearch:
    """Labelled documents come first in `pairs`. The number of positive guesses never changes."""

    def __init__(
        self, pairs: Pairs, cache: RowCache, positive: np.ndarray, C: float, tolerance: float
    ) -> None:
        self.labelled = len(positive)
        self.tolerance = tolerance
        signs = np.ones(len(cache.slot_of))
        signs[: self.labelled] = np.where(positive, 1, -1)
        # Without a cost the unlabelled documents take no part, but their margins are kept up.
        self.dual = Dual(pairs, cache, signs, np.where(np.arange(len(signs)) < self.labelled, C, 0))
        self.dual.solve(tolerance)

    def run(self, positive_fraction: float, final_cost: float) -> Iterator[bool]:
        """Raise the unlabelled documents' cost step by step, switching labels while that pays.

        After each solution, yield whether it followed a switch.
        """
        dual = self.dual
        guessed = slice(self.labelled, None)
        unlabelled = len(dual.signs) - self.labelled
        if unlabelled < 2:
            return
        positives = int(np.clip(round(positive_fraction * unlabelled), 1, unlabelled - 1))
        margins = (dual.signs - dual.residuals)[guessed]
        guesses = np.full(unlabelled, -1.0)
        guesses[np.argsort(-margins, kind="stable")[:positives]] = 1
        dual.residuals[guessed] += guesses - dual.signs[guessed]
        dual.signs[guessed] = guesses

        costs = final_cost * FIRST_WEIGHT * np.array([1, positives / (unlabelled - positives)])
        while True:
            costs = np.minimum(costs, final_cost)
            dual.costs[guessed] = np.where(dual.signs[guessed] > 0, costs[1], costs[0])
            dual.solve(self.tolerance)
            yield False
            while self._switch():
                dual.solve(self.tolerance)
                yield True
            if costs.min() == final_cost:
                return
            costs = costs * 2

    def intercept(self) -> float:
        """Cut where as many unlabelled documents are predicted positive as were guessed so.

        The low cost that ranks them best is too weak to bring the SVM's own intercept there.
        """
        guesses = self.dual.signs[self.labelled :]
        negatives = np.count_nonzero(guesses < 0)
        if min(negatives, len(guesses) - negatives) < FEWEST_FOR_CUT:
            return self.dual.intercept()
        margins = np.sort(guesses - self.dual.residuals[self.labelled :])
        return -float(margins[negatives - 1 : negatives + 1].mean())

    def _switch(self) -> bool:
        """Swap the labels of opposite pairs whose slacks add up to more than 2, worst first.

        Each swap lowers the objective. The pair's coefficients are swapped too, which keeps the
        dual feasible, so that the next solution starts from this one.
        """
        dual = self.dual
        slacks = dual.signs * (dual.residuals - dual.intercept())
        slacks[: self.labelled] = 0
        worst_first = np.argsort(-slacks, kind="stable")[: np.count_nonzero(slacks > 0)]
        sides = (worst_first[dual.signs[worst_first] == sign] for sign in (1, -1))
        # The solver's own error must not count as a gain, or a pair could swap back and forth.
        least = 2 + 10 * self.tolerance
        swaps = [[i, j] for i, j in zip(*sides, strict=False) if slacks[i] + slacks[j] > least]
        for pair in swaps:
            changes = dual.coefficients[pair[::-1]] - dual.coefficients[pair]
            for document, change in zip(pair, changes, strict=True):
                dual.residuals -= change * dual.kernel_row(document)
            dual.residuals[pair] -= 2 * dual.signs[pair]
            for values in (dual.signs, dual.costs, dual.coefficients):
                values[pair] = values[pair[::-1]]
        return bool(swaps)
