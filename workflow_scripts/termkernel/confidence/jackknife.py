"""How much each block of test documents moves each measure."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from termkernel.measures import tally

# More blocks would only sharpen the variance's estimate, which is already good to a tenth.
MOST_BLOCKS = 200
ORDER = ("precision", "recall", "f1", "break_even", "accuracy")


@dataclass(frozen=True)
class Jackknife:
    """The test documents, dealt into blocks that are left out one at a time."""

    truth: np.ndarray  # test documents × categories
    single_label: bool
    block_of: np.ndarray  # per test document

    @classmethod
    def deal(cls, truth: np.ndarray, single_label: bool, groups: np.ndarray, seed: int) -> Self:
        """Documents of one group are copies of a text, so they share a block."""
        distinct, group_of = np.unique(groups, return_inverse=True)
        blocks = np.random.default_rng([seed, 4]).permutation(len(distinct)) % MOST_BLOCKS
        return cls(truth, single_label, blocks[group_of])

    def pseudo_values(self, decisions: np.ndarray) -> dict[str, np.ndarray]:
        """Per measure, repeats × blocks. A row's mean is that repeat's score, and its values
        scatter as if each were the score of one block alone."""
        tallies = (tally(v, self.truth, self.single_label, self._count) for v in decisions)
        repeats = [counted.averages(self.single_label) for counted in tallies]
        pseudo = {}
        # In intervals.csv, each measure's macro and micro mean stand together.
        for name in sorted(repeats[0], key=lambda name: ORDER.index(name.split("_", 1)[-1])):
            scores = np.array([measures[name] for measures in repeats])
            whole = scores[:, :1]
            without = scores[:, 1:]
            shifts = without.mean(axis=1, keepdims=True) - without
            pseudo[name] = whole + (without.shape[1] - 1) * shifts
        return pseudo

    def _count(self, marks: np.ndarray) -> np.ndarray:
        """Per category, the marked documents: all of them, and then without each block."""
        blocks = self.block_of.max() + 1
        categories = marks.shape[1]
        rows, columns = np.divmod(np.flatnonzero(marks), categories)
        places = self.block_of[rows] * categories + columns
        inside = np.bincount(places, minlength=blocks * categories).reshape(blocks, categories)
        return inside.sum(axis=0) - np.vstack([np.zeros(categories), inside])
