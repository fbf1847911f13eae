"""How much each block of test documents moves each measure."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from termkernel.decision import assign

# More blocks would only sharpen the variance's estimate, which is already good to a tenth.
MOST_BLOCKS = 200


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
        positives = self._count(self.truth)
        repeats = [self._measures(values, positives) for values in decisions]
        pseudo = {}
        for name in repeats[0]:
            scores = np.array([measures[name] for measures in repeats])
            whole, without = scores[:, :1], scores[:, 1:]
            shifts = without.mean(axis=1, keepdims=True) - without
            pseudo[name] = whole + (without.shape[1] - 1) * shifts
        return pseudo

    def _measures(self, values: np.ndarray, positives: np.ndarray) -> dict[str, np.ndarray]:
        """One repeat's measures on all the test documents, and then without each block."""
        predicted = assign(values, self.single_label)
        hits, calls = self._count(predicted & self.truth), self._count(predicted)
        top_hits, top_calls = self._count_to_break_even(values, positives[0].astype(int))
        fractions = {
            "precision": (hits, calls),
            "recall": (hits, positives),
            "f1": (2 * hits, calls + positives),
            # Break-even is F at a cut. Moving the cut as well would only add noise.
            "break_even": (2 * top_hits, top_calls + positives),
        }
        measures, scored = {}, positives > 0
        for name, (part, whole) in fractions.items():
            macro = _share((_share(part, whole) * scored).sum(axis=1), scored.sum(axis=1))
            measures[f"macro_{name}"] = macro
            measures[f"micro_{name}"] = _share(part.sum(axis=1), whole.sum(axis=1))
        if self.single_label:
            measures["accuracy"] = _share(hits.sum(axis=1), calls.sum(axis=1))
        return measures

    def _count_to_break_even(
        self, values: np.ndarray, ranks: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The hits and calls among each category's `rank` highest; ties count pro rata."""
        cuts = [
            np.partition(column, -rank)[-rank] if rank else np.inf
            for column, rank in zip(values.T, ranks, strict=True)
        ]
        above, tied = values > cuts, values == cuts
        calls, ties = self._count(above), self._count(tied)
        taken = _share(ranks - calls[0], ties[0])
        hits = self._count(above & self.truth) + taken * self._count(tied & self.truth)
        return hits, calls + taken * ties

    def _count(self, marks: np.ndarray) -> np.ndarray:
        """Per category, the marked documents: all of them, and then without each block."""
        blocks, categories = self.block_of.max() + 1, marks.shape[1]
        rows, columns = np.divmod(np.flatnonzero(marks), categories)
        places = self.block_of[rows] * categories + columns
        inside = np.bincount(places, minlength=blocks * categories).reshape(blocks, categories)
        return inside.sum(axis=0) - np.vstack([np.zeros(categories), inside])


def _share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part / np.where(whole > 0, whole, np.inf)
