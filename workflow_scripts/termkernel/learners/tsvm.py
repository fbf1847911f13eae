"""The transductive SVM."""

from typing import Any

import numpy as np

from termkernel.errors import TermKernelError, suggest
from termkernel.svm.blocks import Block, Machine, Resources
from termkernel.svm.switching import train_transductive
from termkernel.views.sample import Sample


def fit(
    blocks: list[Block], sample: Sample, resources: Resources, C: float, unlabelled_weight: float,
    positive_fraction: float | dict[str, float] | None, **_: Any,
) -> Machine:  # fmt: skip
    shares = dict(zip(sample.categories, sample.labels.mean(axis=0), strict=True))
    given: Any = positive_fraction or {}
    given = given if isinstance(given, dict) else dict.fromkeys(shares, given)
    for name in given.keys() - shares.keys():
        raise TermKernelError(f"positive_fraction: no category '{name}'. {suggest(name, shares)}")
    fractions = np.array([*(shares | given).values()])
    return train_transductive(blocks, sample.labels, resources, C, fractions, unlabelled_weight)[0]
