import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, precision_recall_fscore_support

from termkernel.measures import tally


def tally_of(values, truth, single_label=False):
    return tally(np.array(values), np.array(truth, bool), single_label)


@given(st.integers(0, 1000), st.floats(-3, 3))
def test_measures_match_scikit_learn(seed, shift):
    rng = np.random.default_rng(seed)
    values, truth = rng.normal(shift, size=(20, 4)), rng.random((20, 4)) < [0.5, 0.2, 0.05, 0]
    truth[0, 0] = True
    averages = tally_of(values, truth).averages(False)
    for average, labels in (("macro", np.flatnonzero(truth.any(axis=0))), ("micro", None)):
        expected = precision_recall_fscore_support(
            truth, values > 0, labels=labels, average=average, zero_division=0
        )
        ours = [averages[f"{average}_{name}"] for name in ("precision", "recall", "f1")]
        assert ours == pytest.approx(expected[:3])


def test_exactly_one_class_is_predicted_for_single_label_data():
    classes = [0, 1, 2, 3]  # the last is no category
    values = [[-1, -2, -3], [2, 1, -1], [-1, 0.5, 1], [0, 1, 0]]
    scores = tally_of(values, np.eye(4)[classes, :3], single_label=True)
    assert scores.predictions.sum() == 4
    assert scores.averages(True)["accuracy"] == accuracy_score(classes, [0, 0, 2, 1])


@pytest.mark.parametrize(
    ("values", "positive", "expected"),
    [
        ([4, 3, 2, 1], [1, 0, 1, 0], 1 / 2),
        ([1, 1, 1, 1], [1, 0, 0, 0], 1 / 4),
        ([5, 2, 2, 2], [1, 0, 0, 1], (1 + 1 / 3) / 2),
        ([1, 2], [0, 0], 0),
    ],
)
def test_break_even(values, positive, expected):
    measures = tally_of(np.c_[values], np.c_[positive]).per_category()
    assert measures["break_even"] == pytest.approx([expected])


def test_micro_break_even_is_weighted_by_test_counts():
    averages = tally_of(
        [[3, 0], [2, 1], [1, 0], [0, 0]], [[1, 1], [1, 0], [1, 0], [0, 0]]
    ).averages(False)
    assert (averages["macro_break_even"], averages["micro_break_even"]) == (0.5, 0.75)
