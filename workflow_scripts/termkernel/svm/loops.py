"""The compiled inner loops: one kernel row, the steps of SMO, and sums of kernel rows.

They share a file because Numba's cache only notices edits to the file of the loop that it holds.
Loops over documents are free of branches and calls, so that they become vector instructions.
Loading Numba takes a while, so import this module only where a loop is about to run.
"""

import math
from functools import partial
from typing import Any

import numpy as np

from termkernel.svm.compiling import CompiledLoop, inlined
from termkernel.svm.layouts import INDEX_BITS, InvertedIndex, Kernel, Norms, Pairs, RowCache, Rows

LOG2_E = math.log2(math.e)
LN_2 = math.log(2)
# Adding this rounds to a whole number, which lands in the low bits with the exponent's bias.
ROUNDER = 1.5 * 2.0**52 + 1023
TAYLOR = tuple(1 / math.factorial(power) for power in range(12))
LEAST_CURVATURE = 1e-12  # identical documents have none; libsvm uses the same floor


@inlined
def _exp(x: float) -> float:
    """exp(x) for x ≤ 0, to 14 digits. A call to libm would keep the loop from being vectorised."""
    x = max(x, -700.0)
    rounded = x * LOG2_E + ROUNDER
    r = x - (rounded - ROUNDER) * LN_2
    r2 = r * r
    r4 = r2 * r2
    c = TAYLOR
    low = (c[0] + c[1] * r) + (c[2] + c[3] * r) * r2
    middle = (c[4] + c[5] * r) + (c[6] + c[7] * r) * r2
    high = (c[8] + c[9] * r) + (c[10] + c[11] * r) * r2
    power_of_two = np.int64(np.float64(rounded).view(np.int64) << 52).view(np.float64)
    return (low + (middle + high * r4) * r4) * power_of_two


@inlined
def _add_products(
    queries: Rows,
    first: int,
    last: int,
    factors: np.ndarray,
    targets: InvertedIndex,
    dots: np.ndarray,
) -> None:
    """Add the weighted products of the query entries first..last with every target."""
    columns, values = queries.columns, queries.values
    line_of, lines = targets.line_of, targets.lines
    starts = targets.starts
    documents = targets.documents
    postings = targets.values
    # Dense lines wait in a queue and are added four to a pass over `dots`. The queue's lines
    # and factors are plain variables, so that they stay in registers.
    waiting = 0
    l0 = l1 = l2 = l3 = 0
    f0 = f1 = f2 = f3 = 0.0
    for entry in range(first, last):
        column = columns[entry]
        factor = factors[column] * values[entry]
        if factor == 0:
            continue
        if line_of[column] < 0:
            for posting in range(starts[column], starts[column + np.uint32(1)]):
                dots[documents[posting]] += factor * postings[posting]
            continue
        l0, l1, l2, l3 = line_of[column], l0, l1, l2
        f0, f1, f2, f3 = factor, f0, f1, f2
        waiting += 1
        if waiting == 4:
            _add_lines(lines[l0], lines[l1], lines[l2], lines[l3], f0, f1, f2, f3, dots)
            waiting = 0
            f0 = f1 = f2 = f3 = 0.0
    if waiting:
        _add_lines(lines[l0], lines[l1], lines[l2], lines[l3], f0, f1, f2, f3, dots)


@inlined
def _add_dense(pairs: Pairs, query: int, first: int, last: int, dots: np.ndarray) -> None:
    x = pairs.queries.dense[query]
    m = pairs.kernel.dense_factors
    lines = pairs.targets.dense
    rest = last - (last - first) % 4
    for a in range(first, rest, 4):
        b, c, d = a + 1, a + 2, a + 3
        fa, fb, fc, fd = m[a] * x[a], m[b] * x[b], m[c] * x[c], m[d] * x[d]
        _add_lines(lines[a], lines[b], lines[c], lines[d], fa, fb, fc, fd, dots)
    for a in range(rest, last):
        _add_lines(lines[a], lines[a], lines[a], lines[a], m[a] * x[a], 0.0, 0.0, 0.0, dots)


@inlined
def _add_lines(
    a: np.ndarray,
    b: np.ndarray,
    c: np.ndarray,
    d: np.ndarray,
    fa: float,
    fb: float,
    fc: float,
    fd: float,
    dots: np.ndarray,
) -> None:
    for t in range(len(dots)):
        dots[t] = dots[t] + fa * a[t] + fb * b[t] + fc * c[t] + fd * d[t]


@inlined
def _kernel_row(pairs: Pairs, query: int, dots: np.ndarray, row: np.ndarray) -> None:
    """Fill `row` with the kernel between one query and every target. `dots` is scratch space."""
    first = pairs.queries.starts[query]
    stop = pairs.queries.starts[query + 1]
    for t in range(len(row)):
        row[t] = 0
    for block in range(len(pairs.kernel.ends)):
        last = first
        while last < stop and pairs.queries.columns[last] < pairs.kernel.ends[block]:
            last += 1
        if pairs.kernel.kernel_weights[block] == 0:
            first = last
            continue
        for t in range(len(dots)):
            dots[t] = 0
        _add_products(pairs.queries, first, last, pairs.kernel.factors, pairs.targets, dots)
        first, ends = last, pairs.kernel.dense_ends
        _add_dense(pairs, query, ends[block - 1] if block else 0, ends[block], dots)

        weight = pairs.kernel.kernel_weights[block]
        scale = pairs.query_norms.scales[block, query]
        offset = pairs.query_norms.offsets[block, query]
        scales = pairs.target_norms.scales[block]
        offsets = pairs.target_norms.offsets[block]
        for t in range(len(row)):
            row[t] += weight * _exp(min(scale * scales[t] * dots[t] - (offset + offsets[t]), 0.0))


@inlined
def _slot_of_row(pairs: Pairs, cache: RowCache, query: int) -> int:
    """Return a kernel row's slot, evicting the least recently used one if it has to be computed."""
    slot = cache.slot_of[query]
    if slot < 0:
        if cache.counters[1] < len(cache.rows):
            slot = cache.counters[1]
            cache.counters[1] += 1
        else:
            slot = 0
            for candidate in range(len(cache.rows)):
                if cache.last_used[candidate] < cache.last_used[slot]:
                    slot = candidate
            cache.slot_of[cache.owner[slot]] = -1
        _kernel_row(pairs, query, cache.dots, cache.rows[slot])
        cache.slot_of[query] = slot
        cache.owner[slot] = query
    cache.counters[0] += 1
    cache.last_used[slot] = cache.counters[0]
    return slot


@CompiledLoop
def slot_of_row(pairs: Pairs, cache: RowCache, query: int) -> int:
    return _slot_of_row(pairs, cache, query)


@inlined
def _ranked(merit: float, index: int) -> Any:
    """Pack a merit and its index into one integer, so that a plain maximum finds the best index.

    The merit keeps 26 bits of its mantissa; negative merits rank below every other.
    """
    return (np.float64(merit).view(np.int64) & ~INDEX_BITS) | index


@CompiledLoop
def smo_steps(
    pairs: Pairs,
    cache: RowCache,
    lower: np.ndarray,
    upper: np.ndarray,
    coefficients: np.ndarray,
    residuals: np.ndarray,
    tolerance: float,
    steps: int,
) -> bool:
    """Take up to `steps` steps of sequential minimal optimisation; return whether it converged.

    `coefficients` are yα, between `lower` and `upper`, and `residuals` are y - K·coefficients.
    Pairs are chosen by the second-order rule of Fan, Chen and Lin (2005), as in libsvm.
    """
    n = len(residuals)
    # Residuals plus these penalties hide the documents that are stuck at a bound.
    cannot_rise = cache.penalties[0]
    cannot_fall = cache.penalties[1]
    diagonal = cache.diagonal
    rising = 0
    for t in range(n):
        cannot_rise[t] = 0 if coefficients[t] < upper[t] else -np.inf
        cannot_fall[t] = 0 if coefficients[t] > lower[t] else np.inf
        if residuals[t] + cannot_rise[t] > residuals[rising] + cannot_rise[rising]:
            rising = t

    for _ in range(steps):
        top = residuals[rising] + cannot_rise[rising]
        rising_row = cache.rows[_slot_of_row(pairs, cache, rising)]
        own = np.float64(diagonal[rising])
        best = 0
        violations = 0
        for t in range(n):
            gap = max(top - (residuals[t] + cannot_fall[t]), 0.0)
            violations += gap >= tolerance
            curvature = max(own + diagonal[t] - 2.0 * rising_row[t], LEAST_CURVATURE)
            best = max(best, _ranked(gap * gap / curvature, t))
        if violations == 0:
            return True
        falling = best & INDEX_BITS
        falling_row = cache.rows[_slot_of_row(pairs, cache, falling)]

        bottom = residuals[falling]
        room_above = upper[rising] - coefficients[rising]
        room_below = coefficients[falling] - lower[falling]
        curvature = max(own + diagonal[falling] - 2.0 * rising_row[falling], LEAST_CURVATURE)
        step = min((top - bottom) / curvature, min(room_above, room_below))
        # Land on a bound exactly, or rounding would leave the document free.
        coefficients[rising] = upper[rising] if step == room_above else coefficients[rising] + step
        coefficients[falling] = (
            lower[falling] if step == room_below else coefficients[falling] - step
        )
        for t in (rising, falling):
            cannot_rise[t] = 0 if coefficients[t] < upper[t] else -np.inf
            cannot_fall[t] = 0 if coefficients[t] > lower[t] else np.inf

        # `falling` can rise now, so the next top is at least its new residual, and above `floor`.
        floor = bottom - 1 - step * max(rising_row[falling] - falling_row[falling], 0.0)
        best = 0
        for t in range(n):
            residuals[t] -= step * (np.float64(rising_row[t]) - np.float64(falling_row[t]))
            best = max(best, _ranked(residuals[t] + cannot_rise[t] - floor, t))
        rising = best & INDEX_BITS
    return False


@CompiledLoop
def add_rows(
    all_pairs: Pairs,
    kernel_of: np.ndarray,
    coefficients: np.ndarray,
    sums: np.ndarray,
    dots: np.ndarray,
    row: np.ndarray,
) -> None:
    """sums += coefficients · K for each category, whose kernel is the first axis in `all_pairs`."""
    kernels = all_pairs.kernel
    query_norms, target_norms = all_pairs.query_norms, all_pairs.target_norms
    for category, k in enumerate(kernel_of):
        kernel = Kernel(
            kernels.kernel_weights,
            kernels.ends,
            kernels.factors[k],
            kernels.dense_ends,
            kernels.dense_factors[k],
        )
        pairs = Pairs(
            kernel,
            all_pairs.queries,
            Norms(query_norms.scales[k], query_norms.offsets[k]),
            all_pairs.targets,
            Norms(target_norms.scales[k], target_norms.offsets[k]),
        )
        total = sums[category]
        for query, coefficient in enumerate(coefficients[category]):
            if coefficient != 0:
                _kernel_row(pairs, query, dots, row)
                for t in range(len(row)):
                    total[t] += coefficient * row[t]


@partial(CompiledLoop, fastmath=False)  # so that it rounds as SciPy does
def add_sparse_product(left: Any, right: Any, out: np.ndarray, sums: np.ndarray) -> None:
    """out += left · right, for the arrays of two CSR matrices. `sums` is a row of zeros."""
    left_starts, left_columns, left_values = left
    right_starts, right_columns, right_values = right
    for row in range(len(out)):
        for entry in range(left_starts[row], left_starts[row + 1]):
            column = np.int64(left_columns[entry])
            value = left_values[entry]
            for posting in range(right_starts[column], right_starts[column + 1]):
                sums[right_columns[posting]] += value * right_values[posting]
        for t in range(len(sums)):
            out[row, t] += sums[t]
            sums[t] = 0
