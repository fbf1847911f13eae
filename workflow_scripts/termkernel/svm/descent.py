"""A linear SVM with the squared hinge loss, by dual coordinate descent (Hsieh et al. 2008).

For each category it minimises ‖w‖² + Σ lossᵢ / λᵢ, where the loss is the square of how far w·xᵢ
falls short of its target, 1 or 0. For any other target, it is the squared error. A pass over the
examples takes time in proportion to their number, and the passes needed hardly depend on it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from termkernel.progress import progress
from termkernel.seeds import USUAL_SEED
from termkernel.svm.blocks import Resources
from termkernel.svm.feature_map import Features
from termkernel.svm.threads import run_in_threads


class Shard(NamedTuple):
    """Some thousands of examples. Between two shards, Ctrl-C gets through."""

    numbers: np.ndarray  # by which the caller knows them
    features: Features
    targets: np.ndarray
    ridge: np.ndarray  # each one's factor for λ


class Stopping(NamedTuple):
    tolerance: float  # of the root mean square by which a pass moves an example's decisions
    most_passes: int


@dataclass(frozen=True)
class Descent:
    """A state of the search. Each thread has a run of the categories, which are independent."""

    shards: Sequence[Shard]
    of_positives: np.ndarray  # per category: a factor for its positives' λ
    stopping: Stopping
    verbose: bool
    seed: int
    runs: list[slice]
    duals: list[list[np.ndarray]]  # per run and shard: examples × its categories
    weights: list[np.ndarray]  # per run: features × its categories
    left_out: np.ndarray  # the numbers of the examples that take no part

    @classmethod
    def start(
        cls,
        shards: Sequence[Shard],
        of_positives: np.ndarray,
        stopping: Stopping,
        resources: Resources,
        seed: int = USUAL_SEED,
    ) -> Self:
        categories = len(of_positives)
        edges = np.linspace(0, categories, min(resources.threads, categories) + 1).astype(int)
        runs = [slice(*ends) for ends in pairwise(edges)]
        return cls(
            shards,
            of_positives.astype(np.float32),
            stopping,
            resources.verbose,
            seed,
            runs,
            duals=[[np.zeros_like(shard.targets[:, run]) for shard in shards] for run in runs],
            weights=[np.zeros((shards[0].features.width, n), np.float32) for n in np.diff(edges)],
            left_out=np.arange(0),
        )

    @property
    def all_weights(self) -> np.ndarray:
        return np.hstack(self.weights)

    def without(self, numbers: np.ndarray) -> "Descent":
        """Leave just these examples out, and take back what they have added."""
        state = replace(self._copy(), left_out=numbers)
        for shard, *duals in zip(self.shards, *state.duals, strict=True):
            rows = np.flatnonzero(np.isin(shard.numbers, numbers))
            if not len(rows):
                continue
            # For all categories at once, or the rounding would depend on the number of threads.
            added = shard.features.take(rows).transposed_times(np.hstack([x[rows] for x in duals]))
            for run, dual, weights in zip(self.runs, duals, state.weights, strict=True):
                weights -= added[:, run]
                dual[rows] = 0
        return state

    def solved(self, ridge: float) -> "Descent":
        """Go on from this state, which stays as it is."""
        state = self._copy()
        rng = np.random.default_rng(self.seed)
        kept = [np.flatnonzero(~np.isin(each.numbers, self.left_out)) for each in self.shards]
        for number in range(1, self.stopping.most_passes + 1):
            violations = np.zeros(len(self.of_positives))
            shuffled = rng.permutation(len(self.shards))
            title = f"Solving with λ = {ridge:g}, pass {number}"
            for place in progress(shuffled, title, wanted=self.verbose):
                violations += _visit(state, place, rng.permutation(kept[place]), ridge)
            if violations.sum() < self.stopping.tolerance**2 * sum(map(len, kept)):
                break
        return state

    def _copy(self) -> "Descent":
        duals = [[dual.copy() for dual in of_run] for of_run in self.duals]
        return replace(self, duals=duals, weights=[each.copy() for each in self.weights])


def _visit(state: Descent, place: int, order: np.ndarray, ridge: float) -> np.ndarray:
    """Pass over one shard, which changes the `state`. Return each category's violations."""
    from termkernel.svm.descent_loop import descend

    _, features, targets, factors = state.shards[place]
    terms = features.terms
    # Unsigned indices spare the compiled loop a test for negative ones.
    arrays = terms.indptr.astype(np.uint64), terms.indices.view(np.uint32), terms.data
    squared_lengths = features.squared_lengths
    violations = [np.zeros(weights.shape[1]) for weights in state.weights]

    def work(number: int) -> None:
        run = state.runs[number]
        descend(
            order,
            arrays,
            features.dense,
            np.ascontiguousarray(targets[:, run]),
            factors * np.float32(ridge),
            state.of_positives[run],
            squared_lengths,
            state.duals[number][place],
            state.weights[number],
            violations[number],
        )

    run_in_threads(work, range(len(state.runs)), len(state.runs))
    return np.concatenate(violations)
