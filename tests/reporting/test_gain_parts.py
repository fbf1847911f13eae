"""Ranking or threshold, on generated scores."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import f1_score

from messages import says
from reporting.gain_simulation import SCENARIOS, coverage
from termkernel.decision import CERTAIN
from termkernel.experiment.cell_files import Decisions
from termkernel.experiment.comparison import at_break_even, compare, gain_part_table
from termkernel.experiment.design import Design, Partition
from termkernel.measures import AVERAGES
from termkernel.reporting import page_sections

TESTED = 300


def generated(seed, single_label, categories=4, skill=1.5):
    rng = np.random.default_rng(seed)
    shares = np.arange(1, categories + 1) / np.arange(categories + 1).sum()
    if single_label:
        truth = rng.multinomial(1, shares, TESTED).astype(bool)
    else:
        truth = rng.random((TESTED, categories)) < shares
    return truth, rng.standard_normal((3, *truth.shape)) + skill * (truth - 0.5)


def split(truth, single_label, baseline, other, measure="macro_f1"):
    rows = np.arange(TESTED)
    names = list(map(str, rows))
    partition = Partition(rows, rows, rows[:0], rows)
    design = Design(names, names[: truth.shape[1]], truth, single_label, "test", 1, [partition])
    cells = [
        ((name, "20"), Decisions(None, None, values, None, 20, 0))
        for name, values in (("T", baseline), ("X", other))
    ]
    return gain_part_table(compare(cells, design, names, "T", 0, measure)).set_index("part")


@settings(max_examples=15)
@given(st.integers(0, 999), st.booleans(), st.integers(2, 6), st.sampled_from(AVERAGES))
def test_a_pure_shift_is_put_down_wholly_to_the_threshold(seed, single_label, categories, measure):
    assume(single_label or measure != "accuracy")
    truth, values = generated(seed, single_label, categories)
    shifts = np.random.default_rng(seed).normal(0, 2, (3, 1, categories))
    found = split(truth, single_label, values + shifts, values, measure)
    assert found.difference["ranking"] == pytest.approx(0, abs=1e-12)
    assert found.p_value["ranking"] == pytest.approx(1)
    assert found.difference["threshold"] == pytest.approx(found.difference["whole"])


@settings(max_examples=15)
@given(st.integers(0, 999), st.booleans(), st.sampled_from(["macro", "micro"]))
def test_the_parts_add_up_to_the_gain(seed, single_label, average):
    truth, values = generated(seed, single_label)
    better = values + truth
    found = split(truth, single_label, values, better, f"{average}_f1")

    def f(each):
        predicted = each == each.max(axis=1, keepdims=True) if single_label else each > 0
        return f1_score(truth, predicted, average=average)

    gain = np.mean(list(map(f, better))) - np.mean(list(map(f, values)))
    assert found.difference["whole"] == pytest.approx(gain)
    assert found.difference["ranking"] + found.difference["threshold"] == pytest.approx(gain)
    assert found.low["ranking"] > 0
    assert found.thresholds_from_test_labels.to_dict() == {
        "whole": False,
        "ranking": True,
        "threshold": True,
    }


@pytest.mark.parametrize("categories", [2, 4, 20])
def test_competing_classes_get_the_best_assignment_with_their_true_numbers(categories):
    truth, values = generated(0, True, categories)
    seats = np.repeat(np.arange(categories), truth.sum(axis=0))
    _, taken = linear_sum_assignment(values[0][:, seats], maximize=True)
    ours = at_break_even(values[0] + 3 * np.arange(categories), truth.sum(axis=0)).argmax(axis=1)
    assert (ours == seats[taken]).mean() >= 0.97


def test_what_all_classes_of_a_document_share_is_neither_part():
    truth, values = generated(0, True)
    lift = np.random.default_rng(0).normal(0, 3, (TESTED, 1))
    assert split(truth, True, values, values + lift).difference.abs().max() < 0.005


def test_untrained_classes_stay_out_and_bare_predictions_keep_their_score():
    truth, values = generated(0, True)
    untrained = np.where([True, False, False, False], -CERTAIN, values[0])
    counts = np.bincount(at_break_even(untrained, truth.sum(axis=0)).argmax(axis=1))
    assert counts[0] == 0
    assert counts[1:] / TESTED == pytest.approx(
        truth.sum(axis=0)[1:] / truth[:, 1:].sum(), abs=0.01
    )

    bare = np.where(values[0] == values[0].max(axis=1, keepdims=True), 1.0, -1.0)
    assert (at_break_even(bare, truth.sum(axis=0)).argmax(axis=1) == bare.argmax(axis=1)).all()


def test_the_diagnosis_is_marked_and_enters_no_score(outdir):
    results = outdir.read()
    (sentence,) = page_sections.gain_parts_in_short(results)
    assert says(sentence, "better than T", "ranking: EW", "every size")
    assert says(sentence, "diagnosis", "test labels")
    assert says(page_sections.gain_parts_of(results, "TS"), "ranking", "worse", "every size")
    measures = {*pd.read_csv(outdir.path / "intervals.csv").measure, *results.summary}
    assert not [name for name in measures if "ranking" in name or "threshold" in name]


@pytest.mark.slow
@pytest.mark.parametrize("scenario", [SCENARIOS[0], SCENARIOS[-1]])
def test_the_intervals_cover(scenario):
    assert min(coverage(scenario, trials=300).values()) >= 0.915
