"""A model's learned kernel weights, by what the user would call their views."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from termkernel.settings.method import Method, column_title
from termkernel.svm.blocks import Block
from termkernel.views.columns import Columns
from termkernel.views.texts import FittedView


def weight_by_title(
    method: Method,
    views: Sequence[FittedView],
    blocks: Sequence[Block],
    kernel_weights: np.ndarray | None,
) -> dict[str, float]:
    """Views with one title, such as the several LSI views, are one to the user.

    The weight of several columns together is divided among them, as their M divides it.
    """
    if kernel_weights is None:
        return {}
    by_title: dict[str, float] = defaultdict(float)
    for title, view, block, weight in zip(
        method.titles, views, blocks, kernel_weights, strict=True
    ):
        if not isinstance(view, Columns):
            by_title[title] += float(weight)
            continue
        squares = block.term_weights[0, np.cumsum(view.widths) - 1] ** 2
        for aspect, square in zip(view.aspects, squares, strict=True):
            by_title[column_title(aspect.field)] += float(weight * square / squares.sum())
    return dict(by_title)
