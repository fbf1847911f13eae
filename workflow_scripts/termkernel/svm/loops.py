"""The compiled inner loops: one kernel row, SMO steps, sums of rows, and whole kernel matrices.

They share a file because the cache only notices edits to the file of the loop that it holds.
Loops over documents are free of branches and calls, so that they become vector instructions.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from termkernel.svm.jit import compiled


class Rows(NamedTuple):
    """Documents by row: the sparse blocks as in CSR with sorted columns, and the dense ones."""

    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    dense: np.ndarray


class Index(NamedTuple):
    """Documents by column: common terms as dense lines, the rest as postings."""

    line_of: np.ndarray  # per column: its line in `lines`, or -1
    lines: np.ndarray
    starts: np.ndarray
    documents: np.ndarray
    values: np.ndarray
    dense: np.ndarray  # a line per column of the dense blocks


class Placement(NamedTuple):
    """Per block of columns and document: what one M does to it."""

    scales: np.ndarray  # 1/‖Mx‖ where vectors are normalised, else 1
    offsets: np.ndarray  # ‖Mx‖²/2σ², after scaling


class Kernel(NamedTuple):
    """Σ share · exp(-‖Mx - My‖²/2σ²) over blocks of columns."""

    shares: np.ndarray  # per block; they add up to 1
    ends: np.ndarray  # per block: the number of sparse columns up to its end
    factors: np.ndarray  # per sparse column: M²/σ²
    dense_ends: np.ndarray
    dense_factors: np.ndarray


class Pairs(NamedTuple):
    """All that is needed to compute the kernel between one query and every target."""

    kernel: Kernel
    queries: Rows
    query_placement: Placement
    targets: Index
    target_placement: Placement


class Fixed(NamedTuple):
    """One block's targets under one M, in the precision of the result."""

    terms: Index
    panels: np.ndarray  # the dense block times M²/σ², by `in_panels`
    factors: np.ndarray
    dense_factors: np.ndarray
    scales: np.ndarray
    offsets: np.ndarray
    most_scale: float
    share: float
    sigma: float
    normalize: int


class RowCache(NamedTuple):
    rows: np.ndarray
    slot_of: np.ndarray  # per document, or -1
    owner: np.ndarray  # per slot, or -1
    last_used: np.ndarray  # per slot
    counters: np.ndarray  # the clock, and the number of slots filled
    dots: np.ndarray  # scratch space, per document
    penalties: np.ndarray  # the same, twice


LOG2_E = math.log2(math.e)
LN_2 = math.log(2)
# Adding this rounds to a whole number, which lands in the low bits with the exponent's bias.
ROUNDER = 1.5 * 2.0**52 + 1023
TAYLOR = tuple(1 / math.factorial(power) for power in range(12))
SINGLE = tuple(map(np.float32, (-80, LOG2_E, LN_2, 1.5 * 2.0**23 + 127, *TAYLOR[:8])))
LANES = 32
DEPTH_AT_ONCE = 128  # of a panel: that much stays in the nearest cache
LEAST_CURVATURE = 1e-12  # identical documents have none; libsvm uses the same floor
INDEX_BITS = 2**26 - 1
MAX_DOCUMENTS = INDEX_BITS


@compiled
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


@compiled
def _exp_single(x: Any) -> Any:
    least, log2_e, ln_2, rounder, c0, c1, c2, c3, c4, c5, c6, c7 = SINGLE
    x = max(x, least)
    rounded = x * log2_e + rounder
    r = x - (rounded - rounder) * ln_2
    power_of_two = np.int32(np.float32(rounded).view(np.int32) << 23).view(np.float32)
    return (
        c0 + r * (c1 + r * (c2 + r * (c3 + r * (c4 + r * (c5 + r * (c6 + r * c7))))))
    ) * power_of_two


@compiled
def _add_products(
    queries: Rows, first: int, last: int, factors: np.ndarray, targets: Index, dots: np.ndarray
) -> None:
    """Add the weighted products of the query entries first..last with every target."""
    columns, values, real = queries.columns, queries.values, dots.dtype.type
    line_of, lines, starts, documents, postings, _ = targets
    # Dense lines wait in a queue and are added four to a pass over `dots`.
    waiting = 0
    l0 = l1 = l2 = l3 = 0
    f0 = f1 = f2 = f3 = real(0)
    for entry in range(first, last):
        column = columns[entry]
        factor = real(factors[column] * values[entry])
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
            f0 = f1 = f2 = f3 = real(0)
    if waiting:
        _add_lines(lines[l0], lines[l1], lines[l2], lines[l3], f0, f1, f2, f3, dots)


@compiled
def _add_dense(pairs: Pairs, query: int, first: int, last: int, dots: np.ndarray) -> None:
    x, m, lines = pairs.queries.dense[query], pairs.kernel.dense_factors, pairs.targets.dense
    rest = last - (last - first) % 4
    for a in range(first, rest, 4):
        b, c, d = a + 1, a + 2, a + 3
        fa, fb, fc, fd = m[a] * x[a], m[b] * x[b], m[c] * x[c], m[d] * x[d]
        _add_lines(lines[a], lines[b], lines[c], lines[d], fa, fb, fc, fd, dots)
    for a in range(rest, last):
        _add_lines(lines[a], lines[a], lines[a], lines[a], m[a] * x[a], 0.0, 0.0, 0.0, dots)


@compiled
def _add_lines(
    a: np.ndarray, b: np.ndarray, c: np.ndarray, d: np.ndarray,
    fa: float, fb: float, fc: float, fd: float, dots: np.ndarray,
) -> None:  # fmt: skip
    for t in range(len(dots)):
        dots[t] = dots[t] + fa * a[t] + fb * b[t] + fc * c[t] + fd * d[t]


@compiled
def kernel_row(pairs: Pairs, query: int, dots: np.ndarray, row: np.ndarray) -> None:
    """Fill `row` with the kernel between one query and every target. `dots` is scratch space."""
    first, stop = pairs.queries.starts[query], pairs.queries.starts[query + 1]
    for t in range(len(row)):
        row[t] = 0
    for block in range(len(pairs.kernel.ends)):
        last = first
        while last < stop and pairs.queries.columns[last] < pairs.kernel.ends[block]:
            last += 1
        if pairs.kernel.shares[block] == 0:
            first = last
            continue
        for t in range(len(dots)):
            dots[t] = 0
        _add_products(pairs.queries, first, last, pairs.kernel.factors, pairs.targets, dots)
        first, ends = last, pairs.kernel.dense_ends
        _add_dense(pairs, query, ends[block - 1] if block else 0, ends[block], dots)

        share = pairs.kernel.shares[block]
        scale = pairs.query_placement.scales[block, query]
        offset = pairs.query_placement.offsets[block, query]
        scales = pairs.target_placement.scales[block]
        offsets = pairs.target_placement.offsets[block]
        for t in range(len(row)):
            row[t] += share * _exp(min(scale * scales[t] * dots[t] - (offset + offsets[t]), 0.0))


@compiled
def slot_of_row(pairs: Pairs, cache: RowCache, query: int) -> int:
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
        kernel_row(pairs, query, cache.dots, cache.rows[slot])
        cache.slot_of[query] = slot
        cache.owner[slot] = query
    cache.counters[0] += 1
    cache.last_used[slot] = cache.counters[0]
    return slot


@compiled
def _ranked(merit: float, index: int) -> Any:
    """Pack a merit and its index into one integer, so that a plain maximum finds the best index.

    The merit keeps 26 bits of its mantissa; negative merits rank below every other.
    """
    return (np.float64(merit).view(np.int64) & ~INDEX_BITS) | index


@compiled
def smo_steps(
    pairs: Pairs, cache: RowCache, lower: np.ndarray, upper: np.ndarray,
    coefficients: np.ndarray, residuals: np.ndarray, tolerance: float, steps: int,
) -> bool:  # fmt: skip
    """Take up to `steps` steps of sequential minimal optimisation; return whether it converged.

    `coefficients` are yα, between `lower` and `upper`, and `residuals` are y - K·coefficients.
    Pairs are chosen by the second-order rule of Fan, Chen and Lin (2005), as in libsvm.
    """
    n = len(residuals)
    # Residuals plus these penalties hide the documents that are stuck at a bound.
    cannot_rise, cannot_fall = cache.penalties[0], cache.penalties[1]
    rising = 0
    for t in range(n):
        cannot_rise[t] = 0 if coefficients[t] < upper[t] else -np.inf
        cannot_fall[t] = 0 if coefficients[t] > lower[t] else np.inf
        if residuals[t] + cannot_rise[t] > residuals[rising] + cannot_rise[rising]:
            rising = t

    for _ in range(steps):
        top = residuals[rising] + cannot_rise[rising]
        rising_row = cache.rows[slot_of_row(pairs, cache, rising)]
        best = 0
        violations = 0
        for t in range(n):
            gap = max(top - (residuals[t] + cannot_fall[t]), 0.0)
            violations += gap >= tolerance
            best = max(best, _ranked(gap * gap / max(2 - 2.0 * rising_row[t], LEAST_CURVATURE), t))
        if violations == 0:
            return True
        falling = best & INDEX_BITS
        falling_row = cache.rows[slot_of_row(pairs, cache, falling)]

        bottom = residuals[falling]
        room_above = upper[rising] - coefficients[rising]
        room_below = coefficients[falling] - lower[falling]
        curvature = max(2 - 2.0 * rising_row[falling], LEAST_CURVATURE)
        step = min((top - bottom) / curvature, min(room_above, room_below))
        # Land on a bound exactly, or rounding would leave the document free.
        coefficients[rising] = upper[rising] if step == room_above else coefficients[rising] + step
        coefficients[falling] = (
            lower[falling] if step == room_below else coefficients[falling] - step
        )
        for t in (rising, falling):
            cannot_rise[t] = 0 if coefficients[t] < upper[t] else -np.inf
            cannot_fall[t] = 0 if coefficients[t] > lower[t] else np.inf

        # `falling` can rise now and its residual has grown, so the next top is above `floor`.
        floor = bottom - 1
        best = 0
        for t in range(n):
            residuals[t] -= step * (np.float64(rising_row[t]) - np.float64(falling_row[t]))
            best = max(best, _ranked(residuals[t] + cannot_rise[t] - floor, t))
        rising = best & INDEX_BITS
    return False


@compiled
def add_rows(
    all_pairs: Pairs, kernel_of: np.ndarray, coefficients: np.ndarray, sums: np.ndarray,
    dots: np.ndarray, row: np.ndarray,
) -> None:  # fmt: skip
    """sums += coefficients · K for each category, whose kernel is the first axis in `all_pairs`."""
    formulas, queries, here, targets, there = all_pairs
    for category, k in enumerate(kernel_of):
        shares, ends, factors, dense_ends, dense_factors = formulas
        pairs = Pairs(
            Kernel(shares, ends, factors[k], dense_ends, dense_factors[k]),
            queries,
            Placement(here.scales[k], here.offsets[k]),
            targets,
            Placement(there.scales[k], there.offsets[k]),
        )
        total = sums[category]
        for query, coefficient in enumerate(coefficients[category]):
            if coefficient != 0:
                kernel_row(pairs, query, dots, row)
                for t in range(len(row)):
                    total[t] += coefficient * row[t]


# compiler.py makes vector instructions of these three.
@compiled
def _load(line: np.ndarray) -> np.ndarray:
    return line[:LANES].copy()


@compiled
def _store(line: np.ndarray, vector: np.ndarray) -> None:
    line[:LANES] = vector


@compiled
def _add_scaled(total: np.ndarray, factor: float, vector: np.ndarray) -> np.ndarray:
    return total + factor * vector


@compiled
def multiply(left: np.ndarray, panels: np.ndarray, sums: np.ndarray) -> None:
    """sums += left · panels. Unlike BLAS, it rounds a row alike whatever rows are beside it."""
    last = len(sums) - 1
    for first in range(0, panels.shape[1], DEPTH_AT_ONCE):
        for number in range(len(panels)):
            panel, lane = panels[number], number * LANES
            for a in range(0, len(sums), 4):
                b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
                xa, xb, xc, xd = left[a, first:], left[b, first:], left[c, first:], left[d, first:]
                sa, sb = _load(sums[a, lane:]), _load(sums[b, lane:])
                sc, sd = _load(sums[c, lane:]), _load(sums[d, lane:])
                lines = panel[first : first + DEPTH_AT_ONCE]
                for k in range(len(lines)):
                    line = _load(lines[k])
                    sa, sb = _add_scaled(sa, xa[k], line), _add_scaled(sb, xb[k], line)
                    sc, sd = _add_scaled(sc, xc[k], line), _add_scaled(sd, xd[k], line)
                _store(sums[a, lane:], sa)
                _store(sums[b, lane:], sb)
                _store(sums[c, lane:], sc)
                _store(sums[d, lane:], sd)


@compiled
def add_kernel(fixed: Fixed, queries: Rows, start: int, dots: np.ndarray, gram: np.ndarray) -> None:
    """Add one block's kernel to `gram`, for the queries from `start`. `dots` is scratch space."""
    scales, offsets, real = fixed.scales, fixed.offsets, gram.dtype.type
    for query in range(len(gram)):
        products = dots[query]
        for t in range(len(products)):
            products[t] = 0
    multiply(queries.dense[start:], fixed.panels, dots)
    for query in range(len(gram)):
        squared, row, products = 0.0, gram[query], dots[query, : len(scales)]
        for column, value in enumerate(queries.dense[start + query]):
            squared += fixed.dense_factors[column] * value * value
        if len(queries.starts):
            first, last = queries.starts[start + query], queries.starts[start + query + 1]
            _add_products(queries, first, last, fixed.factors, fixed.terms, products)
            for entry in range(first, last):
                squared += fixed.factors[queries.columns[entry]] * queries.values[entry] ** 2
        length = math.sqrt(squared) * fixed.sigma if fixed.normalize and squared > 0 else 1.0
        share, offset = real(fixed.share), real(squared / length**2 / 2)
        scale = real(min(1 / length, fixed.most_scale))
        for t in range(len(products)):
            power = min(scale * scales[t] * products[t] - (offset + offsets[t]), real(0))
            row[t] += share * (real(_exp_single(power)) if row.itemsize == 4 else real(_exp(power)))
