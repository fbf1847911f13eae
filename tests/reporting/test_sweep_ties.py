"""What is said of a sweep whose best points score alike."""

import re

import pandas as pd
import pytest

from termkernel.reporting.sweeps import Swept, best_points


def said(*by_size):
    """The sweep's own sentence, and the summary's, for C = 1, 2 and so on."""
    values = [str(number + 1) for number in range(len(by_size[0]))]
    sweep = Swept("S", [{"name": "C", "values": values}], [f"S+C={value}" for value in values])
    table = pd.DataFrame(by_size, columns=sweep.methods)
    return sweep.sentence(table, "macro F"), *best_points([sweep], table)


@pytest.mark.parametrize(
    ("by_size", "named", "others"),
    [
        ([[0.5, 0.8, 0.8]], ["2", "3"], 1),
        ([[0.8001, 0.5, 0.8004]], ["3", "1"], 1),
        ([[0.1, 0.6, 0.8], [0.1, 0.8, 0.6]], ["2", "3"], 1),
        ([[0.5, *[0.8] * 6]], ["2", "3", "4", "5"], 5),
        ([[0.8, 0.8, 0.8]], ["1"], 2),
    ],
)
def test_a_tie_is_stated_with_its_points(by_size, named, others):
    sentence, summary = said(*by_size)
    assert f"{others + 1} points tie" in sentence
    assert re.findall(r"C = (\d)", sentence) == named
    assert f"C = {named[0]}, tied with {others} other" in summary


@pytest.mark.parametrize("scores", [[0.8], [0.8, 0.799], [0.8, 0.5, 0.5]])
def test_a_sole_best_is_no_tie(scores):
    for text in said(scores):
        assert re.findall(r"C = (\d)", text) == ["1"]
        assert not re.search(r"\btie", text)
