"""The study's table: from a separate implementation of the protocol, and as the README has it."""

import re

import pytest

from project import CHECKOUT, read_csv

# Macro F of T, CW, EW and TS, and how far a mean of five samples may lie from it.
EXPECTED = {
    "20": ([0.211, 0.474, 0.240, 0.272], 0.07),
    "100": ([0.519, 0.693, 0.597, 0.601], 0.04),
    "250": ([0.712, 0.756, 0.749, 0.740], 0.02),
    "500": ([0.771, 0.781, 0.799, 0.784], 0.02),
    "1000": ([0.798, 0.804, 0.815, 0.800], 0.02),
    "1880": ([0.810, 0.812, 0.820, 0.808], 0.02),
    "5100": ([0.815, 0.816, 0.827, 0.813], 0.02),
}


def readme_table():
    rows = re.findall(
        r"^\| (\d+) \| (.*) \|$", (CHECKOUT / "README.md").read_text("utf-8"), re.MULTILINE
    )
    return {size: scores.split(" | ") for size, scores in rows}


def assert_row_is_right(row):
    size, *scores = row.values()
    expected, tolerance = EXPECTED[size]
    assert list(map(float, scores)) == pytest.approx(expected, abs=tolerance)
    assert [f"{float(score):.3f}" for score in scores] == readme_table()[size]


def assert_is_the_studys_table(results):
    rows = read_csv(results / "table.csv")
    assert [row["SampleSize"] for row in rows] == list(EXPECTED) == list(readme_table())
    for row in rows:
        assert_row_is_right(row)
    assert len(read_csv(results / "reproduction.csv")) == 28
