"""Which rows are held out together, and leaving them out without another fit."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from internals import Dataset, Description, Document
from termkernel.data.fields import Field
from termkernel.data.groups import related_groups
from termkernel.learners.auto.kernel_learning import Objective
from termkernel.svm.least_squares import leave_one_out_of_last, members_of, solve_with_leave_one_out
from topics import topics

TEXTS = [" ".join(pair) for pair in zip(topics(60, 0)[0], topics(60, 1)[0], strict=True)]


def problem(seed):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(30, 3))
    return points, np.eye(3)[rng.integers(3, size=30)], rng.integers(12, size=30)


@given(st.integers(0, 1000))
def test_leaving_a_group_out_is_the_same_as_fitting_again(seed):
    points, targets, groups = problem(seed)
    gram, ridge = rbf_kernel(points), np.full(30, 0.3)
    oracle = KernelRidge(alpha=0.3, kernel="precomputed")
    refitted = cross_val_predict(oracle, gram, targets, groups=groups, cv=LeaveOneGroupOut())
    solution = solve_with_leave_one_out(gram.copy(), targets, ridge, groups)
    assert solution.leave_one_out == pytest.approx(refitted)
    assert gram @ solution.dual - solution.influence(np.arange(30), gram) == pytest.approx(refitted)

    order = np.argsort(groups)
    last = order[groups[order] >= np.median(groups)]
    found = leave_one_out_of_last(gram[np.ix_(order, order)], targets[order], ridge, groups[last])
    assert found == pytest.approx(refitted[last])


@pytest.mark.parametrize("single_label", [True, False])
def test_the_gradient_of_kernel_learning_allows_for_groups(single_label):
    points, targets, groups = problem(0)
    grams = np.array([rbf_kernel(points[:, :1]), rbf_kernel(points[:, 1:])])
    objective = Objective(
        np.zeros(5), grams, targets, np.ones(30), single_label, members_of(groups)
    )
    point = np.array([0.3, -0.2, -1, 1, 0.4])
    numerical = approx_fprime(point, lambda each: objective(each)[0], 1e-7)
    assert objective(point)[1] == pytest.approx(numerical, abs=1e-4)


def dataset(texts, groups=None, days=None):
    documents = (
        Document(str(n), text, ("a",), "train")._replace(
            group=groups[n] if groups else "", fields={"day": days[n]} if days else {}
        )
        for n, text in enumerate(texts)
    )
    fields = [Field("day", "date")] if days else []
    return Dataset.of(documents, description=Description(fields=fields))


def test_different_texts_and_plain_copies_need_no_groups():
    assert related_groups(dataset(TEXTS + TEXTS[:5])) is None


def test_short_texts_that_differ_in_a_number_are_a_family_unless_they_are_many():
    texts = [*(f"order {n} is late" for n in range(4)), *(f"call {n}" for n in range(11))]
    assert np.bincount(related_groups(dataset(texts))).tolist() == [4] + [1] * 11


def test_a_family_joins_the_groups_of_its_members():
    texts = [*TEXTS, f"{TEXTS[0]} thanks"]
    groups = related_groups(dataset(texts, [*map(str, range(59)), "x", "x"]))
    assert np.flatnonzero(groups == groups[0]).tolist() == [0, 59, 60]
    assert len(set(groups)) == 59


def test_blocks_of_time_are_in_order_and_part_no_family():
    days = [*map(float, range(59)), None, 58.0]
    groups = related_groups(dataset([*TEXTS, f"{TEXTS[0]} thanks"], days=days))
    assert groups[60] == groups[0]
    assert (np.diff(groups[:59]) >= 0).all()
    assert np.bincount(groups).tolist() == [6] * 10 + [1]
