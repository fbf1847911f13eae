"""What is said of two models holds, and so do the counts of 100 texts."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from reporting.against_simulation import CASES, false_differences, with_a_gain
from termkernel.claims.comparison import Answers, compare
from termkernel.claims.intervals import paired_difference, paired_lead
from termkernel.reporting.plain_words import Hundred, advice


@pytest.mark.parametrize("same", [0, 100])
def test_no_difference_is_found_where_mcnemars_exact_test_finds_none(same):
    for won, lost in [(8, 2), (5, 0), (6, 0), (10, 2), (20, 10), (40, 10), (2, 8), (0, 12)]:
        gains = np.repeat([1, -1, 0], [won, lost, same])
        found = paired_difference(gains, len(gains))
        assert (not found.low <= 0 <= found.high) == (binomtest(won, won + lost).pvalue < 0.05)


def test_copies_of_one_text_are_no_evidence():
    rows = np.arange(1000)
    new, old = np.ones(1000, bool), rows >= 30
    assert paired_lead(new, old, rows).low > 0
    assert paired_lead(new, old, np.where(old, rows, 0)).low < 0


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_equal_models_are_rarely_said_to_differ(case):
    rates = [false_differences(CASES[case], rows, 250) for rows in (10, 30, 100, 1000)]
    assert np.mean(rates, axis=0).max() <= 0.06


@pytest.mark.slow
def test_a_gain_is_found_and_lies_in_its_intervals():
    found, covered, all_covered = with_a_gain(CASES["weak"], 300, 0.2, 400)
    assert (found > 0.95, covered >= 0.93, all_covered >= 0.975) == (True, True, True)


@pytest.mark.parametrize(
    ("new", "old", "promise", "start"),
    [
        ((190, 90), (150, 90), None, "Switch to"),
        ((190, 90), (150, 90), "broken", "Switch only if"),
        ((200, 60), (100, 90), None, "Switch only if"),
        ((150, 90), (190, 90), None, "Keep the old model:"),
        ((100, 90), (200, 60), None, "Keep the old model, unless"),
        ((150, 90), (180, 60), None, "Whether to switch depends"),
        ((172, 90), (190, 68), None, "Whether to switch depends"),
        ((182, 90), (190, 75), None, "Switch if"),
        ((190, 75), (182, 90), None, "Keep the old model:"),
        ((152, 90), (150, 90), None, "There is no clear reason"),
    ],
)
def test_the_advice_weighs_each_class(new, old, promise, start):
    """Each model finds so many of the 200 rows of one class, and of the 100 of the other."""
    truth = np.repeat(np.eye(2, dtype=bool), [200, 100], axis=0)

    def answers(first, second):
        is_right = np.r_[np.arange(200) < first, np.arange(100) < second]
        return Answers(truth == is_right[:, None], np.ones(300, bool))

    against = compare(answers(*new), answers(*old), truth, ["a", "b"], True, np.arange(300))
    against |= {"unknown_classes": [], "promised": None, "promised_recall": {}}
    found = {"against": against, "verdict": promise, "promised": promise and 0.99}
    assert advice(found).headline.startswith(start)


@given(st.lists(st.integers(0, 3) | st.integers(0, 5000), min_size=3, max_size=3).filter(any))
def test_the_counts_add_up_to_100_and_round_nothing_away(counts):
    shares = np.array(counts) / sum(counts)
    texts = Hundred.of((counts[0] + counts[1]) / sum(counts), shares[1])
    assert sum(texts) == pytest.approx(100)
    assert list(texts) == pytest.approx(100 * shares, abs=1)
    assert [count > 0 for count in texts] == [count > 0 for count in counts]
