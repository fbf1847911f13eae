"""The documents whose text, but not label, training may read."""

import numpy as np

from termkernel.sampling.design import Partition


def unlabelled_rows(
    partition: Partition, sample: np.ndarray, source: tuple[str, int] | None
) -> np.ndarray:
    """Return a fixed random choice from a method's `unlabelled_source`."""
    if source is None:
        return sample[:0]
    side, most = source
    rows = partition.test if side == "test" else partition.readable
    rows = np.random.default_rng(0).permutation(rows)
    return (rows[~np.isin(rows, sample)] if side == "others" else rows)[:most]
