"""The compiled inner loop of dual coordinate descent. Import it only where it is about to run."""

import numpy as np

from termkernel.svm.compiling import CompiledLoop


@CompiledLoop
def descend(
    order: np.ndarray,
    terms: tuple[np.ndarray, np.ndarray, np.ndarray],
    dense: np.ndarray,
    targets: np.ndarray,
    ridge: np.ndarray,
    of_positives: np.ndarray,
    squared_lengths: np.ndarray,
    dual: np.ndarray,
    weights: np.ndarray,
    violations: np.ndarray,
) -> None:
    """Give each example in `order` its best α for every category, and update the `weights`.

    `terms` are a CSR matrix's arrays. `weights` are its columns and then those of `dense`, by the
    categories. A category's positives have their `ridge` times its factor in `of_positives`. Its
    sum of squared steps, in units of its decisions, joins `violations`.
    """
    starts, columns, values = terms
    categories = weights.shape[1]
    first_dense = weights.shape[0] - dense.shape[1]
    decisions = np.empty(categories, np.float32)
    steps = np.empty(categories, np.float32)
    for row in order:
        decisions[:] = 0
        for place in range(starts[row], starts[row + 1]):
            value, of_column = values[place], weights[columns[place]]
            for category in range(categories):
                decisions[category] += value * of_column[category]
        for column in range(dense.shape[1]):
            value, of_column = dense[row, column], weights[first_dense + column]
            for category in range(categories):
                decisions[category] += value * of_column[category]

        has_moved = False
        for category in range(categories):
            old, target = dual[row, category], targets[row, category]
            own_ridge = ridge[row] * of_positives[category] if target > 0.5 else ridge[row]
            curvature = squared_lengths[row] + own_ridge
            new = old + (target - decisions[category] - own_ridge * old) / curvature
            # The hinge: a decision beyond its target costs nothing.
            if (target == 1 and new < 0) or (target == 0 and new > 0):
                new = np.float32(0)
            dual[row, category] = new
            steps[category] = new - old
            violations[category] += (steps[category] * curvature) ** 2
            has_moved |= new != old
        if not has_moved:
            continue

        for place in range(starts[row], starts[row + 1]):
            value, of_column = values[place], weights[columns[place]]
            for category in range(categories):
                of_column[category] += value * steps[category]
        for column in range(dense.shape[1]):
            value, of_column = dense[row, column], weights[first_dense + column]
            for category in range(categories):
                of_column[category] += value * steps[category]
