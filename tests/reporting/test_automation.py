"""What is said of a model's surest answers, and of its promise."""

import re

import numpy as np
import pytest
from scipy.stats import binom

from reporting.cut_simulation import MODELS, ROWS, rates, scorecard, verdict
from termkernel.claims.abstention import RISK, fit_accuracy_cut
from termkernel.reporting.page_sections import automatable


@pytest.mark.parametrize(
    ("wrong", "certainty", "said"),
    [
        (
            [10, *range(15, 20)],
            -np.arange(20),
            ["70.0%", "hindsight", "93.3%", "75%", "100.0%", "45%", "worse"],
        ),
        (range(0, 20, 2), -np.arange(20), ["50.0%", "33.3%", "15%"]),
        (range(0, 20, 2), np.zeros(20), ["50.0%"]),
        ([], -np.arange(20), ["100.0%"]),
    ],
)
def test_an_accuracy_at_a_cut_is_told_as_an_observation(wrong, certainty, said):
    curve = scorecard(~np.isin(np.arange(20), wrong)).answering(certainty)
    assert re.findall(r"\bM\b|[\d.]+%|hindsight|worse", automatable("M", curve)) == ["M", *said]


def test_the_report_claims_no_bound(outdir):
    page = outdir.report().read_text(encoding="utf-8")
    assert "picked in hindsight" in page
    assert "at least" not in page.lower()


@pytest.mark.parametrize(
    ("right", "rows", "said"),
    [
        (5, 5, "is within chance of"),
        (17, 20, "is within chance of"),
        (40, 40, "keeps"),
        (9, 20, "breaks"),
    ],
)
def test_only_the_whole_interval_keeps_or_breaks_a_promise(right, rows, said):
    assert f"which {said} the promised 90%" in verdict(np.arange(rows) < right, 0.9)


@pytest.mark.slow
@pytest.mark.parametrize("rows", ROWS)
@pytest.mark.parametrize("model", MODELS)
def test_intervals_and_verdicts_on_a_promise_hold(model, rows):
    measured = rates(model, rows, trials=500)
    assert measured["covered"] >= 0.94
    assert measured["wrongly kept"] <= 0.04
    assert measured["wrongly broken"] <= 0.04


@pytest.mark.slow
@pytest.mark.parametrize("rows", ROWS)
@pytest.mark.parametrize(("lowest", "highest"), [(0.5, 0.9), (0.78, 0.8), (0.3, 1)])
def test_the_at_least_of_fit_holds_for_weak_models_and_few_rows(lowest, highest, rows):
    rng, broken = np.random.default_rng(0), 0
    for chances in rng.uniform(lowest, highest, (500, rows)):
        cut = fit_accuracy_cut(0.8, chances, rng.random(rows) < chances).threshold
        broken += cut is not None and (cut + highest) / 2 < 0.8
    # Where every row is just short, the rule uses nearly all its risk, so chance can exceed it.
    assert broken <= binom.ppf(0.99, 500, RISK)
