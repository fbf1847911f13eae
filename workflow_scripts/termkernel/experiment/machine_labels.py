"""A machine's labels in the experiment: which of them a sample may have, and their file."""

from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from termkernel.data.classes import label_matrix
from termkernel.data.dataset import Dataset
from termkernel.data.duplicates import blurred_sketches, duplicate_groups
from termkernel.data.groups import families, in_blocks_of_time, linked
from termkernel.experiment.design import Design, Partition
from termkernel.io.arrays import read_tree


class MachineLabels(NamedTuple):
    """Each array has a row for each document."""

    labels: np.ndarray
    is_usable: np.ndarray
    copies: np.ndarray  # one number for those of a text,
    relatives: np.ndarray  # and for those, its near-duplicates and its named group
    groups: np.ndarray | None  # as in `Design`, but of the unlabelled documents too

    @classmethod
    def of(cls, corpus: Dataset, design: Design) -> Self:
        labels = label_matrix([each or () for each in corpus.machine_labels], design.categories)
        is_usable = labels.sum(axis=1) == 1 if design.single_label else corpus.has_machine_label
        copies = duplicate_groups(corpus.identities())
        related = families(corpus, blurred_sketches(corpus.texts))
        groups = in_blocks_of_time(corpus, related)
        return cls(labels, is_usable, copies, linked(copies, related), groups)

    def rows_beside(self, sample: np.ndarray, partition: Partition) -> np.ndarray:
        """A person's label overrules the machine's. No test document's comes in by a twin."""
        unlabelled = partition.unlabelled
        is_new = ~np.isin(self.relatives[unlabelled], self.relatives[partition.test])
        rows = np.union1d(partition.train, unlabelled[is_new])
        return rows[self.is_usable[rows] & ~np.isin(self.copies[rows], self.copies[sample])]


def read_machine_labels(path: Path | None) -> MachineLabels | None:
    return MachineLabels(**read_tree(path)) if path else None
