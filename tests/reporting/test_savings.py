import pandas as pd
import pytest

from termkernel.experiment.comparison import Comparison
from termkernel.reporting.page_sections import in_a_sentence, savings
from termkernel.reporting.results import Results

UNTESTED = Comparison("A", {}, {}, {}, {}, [], {})


@pytest.mark.parametrize(
    ("chosen", "saved", "sentence"),
    [
        ([0.6, 0.8], ["about 100", "some"], "about 100. A-active† has a macro F of 0.600 with 100"),
        ([0.4, 0.6], ["none", "none (200 more)"], "with 400 labels, and A needs about 200."),
        ([0.8, 0.9], ["over 300", "some"], "and A does not reach it with 400."),
    ],
)
def test_savings_are_read_off_the_twins_curve(chosen, saved, sentence):
    cells = pd.MultiIndex.from_product(
        [["A", "A-active"], ["100", "400"]], names=["method", "size"]
    )
    summary = pd.DataFrame(
        {"documents": [100, 400] * 2, "macro_f1_mean": [0.5, 0.7, *chosen]}, cells
    )
    results = Results(summary, UNTESTED, {}, [], {"A": None, "A-active": "pool"}, {"A-active": "A"})
    rows = savings(results)["A-active"]
    assert list(map(str, rows)) == saved
    assert sentence in in_a_sentence(results, "A-active", rows)
