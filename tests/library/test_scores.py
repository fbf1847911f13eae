import math
from statistics import NormalDist

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import sparse, stats
from sklearn.metrics import mutual_info_score

from oracles import text_like
from termkernel import TermKernelError
from termkernel.plugins import named_or_own
from termkernel.weighting import diagonal, registry
from termkernel.weighting.contingency import Contingency, count_documents
from termkernel.weighting.diagonal import fit_diagonal

tables = st.tuples(*[st.integers(0, 3) | st.integers(0, 100_000)] * 4).filter(any)


def weights_of(matrix, labels, score, **options):
    weighting = registry.weighting_by(named_or_own("weighting", score), **options)
    return fit_diagonal(matrix, labels, weighting)


def score(name, *cells):
    return (
        registry.find_scorer(name)
        .score(Contingency(*np.reshape(cells, (4, 1, 1)).astype(float)))
        .item()
    )


@pytest.mark.parametrize(
    ("cells", "chi2", "entropy"),
    [
        ((40, 10, 60, 890), 286.5497076, 0.32829757),
        ((2, 0, 0, 18), 20, 1),
        ((10, 90, 10, 90), 0, 0),
        ((0, 50, 20, 30), 25, 0),
        ((20, 80, 0, 0), 0, 0),
    ],
)
def test_worked_values(cells, chi2, entropy):
    assert score("chi2", *cells) == pytest.approx(chi2, abs=1e-7)
    assert score("entropy", *cells) == pytest.approx(entropy, abs=1e-8)


@given(tables)
def test_chi2_and_phi_match_scipy(cells):
    table = np.reshape(cells, (2, 2))
    filled = table.sum(axis=0).all() and table.sum(axis=1).all()
    expected = stats.chi2_contingency(table, correction=False).statistic if filled else 0
    assert score("chi2", *cells) == pytest.approx(expected, abs=1e-8)
    assert score("phi", *cells) == pytest.approx(expected / sum(cells), abs=1e-10)


@given(tables)
def test_entropy_matches_scipy(cells):
    a, b, c, d = cells
    assume(a and b + d)
    expected = a / (a + c) * (1 - stats.entropy([a / (a + c), b / (b + d)], base=2))
    assert score("entropy", *cells) == pytest.approx(expected, abs=1e-10)


@given(tables)
def test_the_fields_weightings_match_their_formulas(cells):
    a, b, c, d = cells

    def probit(hits, total):
        return NormalDist().inv_cdf(min(max(hits / total if total else 0, 0.0005), 0.9995))

    bits = mutual_info_score(None, None, contingency=np.reshape(cells, (2, 2))) / math.log(2)
    odds = stats.contingency.odds_ratio(np.reshape(cells, (2, 2)) + 1, kind="sample").statistic
    assert score("rf", *cells) == pytest.approx(math.log2(2 + a / max(1, b)))
    assert score("ig", *cells) == pytest.approx(bits, abs=1e-10)
    assert score("odds_ratio", *cells) == pytest.approx(math.log(odds), abs=1e-10)
    assert score("bns", *cells) == pytest.approx(abs(probit(a, a + c) - probit(b, b + d)), abs=1e-8)


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("rf", (6, 0, 1, 9), 3),
        ("rf", (0, 4, 5, 9), 1),
        ("ig", (5, 0, 0, 5), 1),
        ("ig", (5, 5, 0, 0), 0),
        ("odds_ratio", (2, 0, 0, 18), math.log(57)),
        ("odds_ratio", (0, 3, 1, 0), -math.log(8)),
        ("bns", (2, 0, 0, 18), 6.58105346),
    ],
)
def test_empty_cells(name, cells, expected):
    assert score(name, *cells) == pytest.approx(expected)


@pytest.mark.parametrize("name", registry.names())
@given(cells=tables)
def test_every_score_is_finite(name, cells):
    with np.errstate(all="raise"):
        assert math.isfinite(score(name, *cells))


def test_log_count_ratio_counts_presence_and_ignores_absent_terms():
    X = sparse.csr_array([[3.0, 1, 0, 0], [2, 0, 0, 0], [0, 5, 1, 0]])
    weights = weights_of(X, np.array([[True], [True], [False]]), "nb")
    # p = (3, 2, 1)/6 and q = (1, 2, 2)/5
    assert weights[0, :3] == pytest.approx(np.log([5 / 2, 5 / 6, 5 / 12]))


@pytest.mark.parametrize("name", registry.names())
def test_scoring_a_few_categories_at_a_time_changes_nothing(name, monkeypatch):
    X, Y = text_like(0, categories=5)
    at_once = weights_of(sparse.csr_array(X), Y, name)
    monkeypatch.setattr(diagonal, "CELLS_AT_ONCE", 80)
    assert np.array_equal(weights_of(sparse.csr_array(X), Y, name), at_once)


def test_documents_are_counted_by_presence():
    X = sparse.csr_array(([7.0, 0.0, -1.0, 2.0], [0, 1, 0, 1], [0, 2, 3, 4, 4]), shape=(4, 2))
    counts = count_documents(X, np.array([[True], [False], [True], [False]]))
    assert np.squeeze(counts).tolist() == [[1, 1], [1, 0], [1, 1], [1, 2]]


SCORES = np.array([[4.0, 1, 2, 2, 9], [0, 3, 2, 0, 9]])


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, SCORES),
        ({"form": "one_plus", "boost": 2}, 1 + 2 * SCORES),
        ({"form": "relative", "boost": 3}, 1 + SCORES / 3),
        ({"pool": "max"}, [[4, 3, 2, 2, 9]]),
        ({"pool": "mean"}, [[2, 2, 2, 1, 9]]),
        # The last term occurs nowhere, so V is 4; ties go to the earlier column.
        ({"form": "select"}, [[1, 0, 1, 0, 0], [0, 1, 1, 0, 0]]),
        ({"form": "select", "pool": "max", "keep": 3}, [[1, 1, 1, 0, 0]]),
        ({"form": "select", "pool": "max", "keep": 99}, [[1, 1, 1, 1, 0]]),
    ],
)
def test_forms_and_pools(options, expected):
    X = sparse.csr_array([[1.0, 1, 0, 0, 0], [0, 0, 1, 1, 0]])
    weights = weights_of(X, np.eye(2, dtype=bool), lambda counts: SCORES, **options)
    assert weights == pytest.approx(np.array(expected))


@pytest.mark.parametrize(
    ("weighting", "message"),
    [
        (lambda counts: counts.total[0], "categories × terms"),
        (lambda counts: counts.total * np.nan, "NaN"),
        ("chi", "Did you mean 'chi2'"),
        ("nowhere.py:score", "nowhere.py does not exist"),
    ],
)
def test_bad_weightings_are_named(weighting, message):
    with pytest.raises(TermKernelError, match=message):
        weights_of(sparse.csr_array(np.eye(2)), np.eye(2, dtype=bool), weighting)
