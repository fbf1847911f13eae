"""The real experiment, against a separate implementation of the protocol."""

import re

import numpy as np
import pytest
from scipy.sparse import load_npz
from sklearn.feature_extraction.text import TfidfTransformer

from oracles import kernels, libsvm_decisions
from project import CHECKOUT, Project, read_csv
from termkernel import TermKernelSVC
from termkernel.experiment.design import read_design
from termkernel.experiment.samples import read_samples

pytestmark = pytest.mark.reuters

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


@pytest.mark.slow
def test_the_default_run(reuters_path, tmp_path):
    project = Project(tmp_path)
    project.variables["TERMKERNEL_REUTERS"] = str(reuters_path)
    project.run()
    table = {row.pop("SampleSize"): row for row in read_csv(tmp_path / "results" / "table.csv")}
    assert table.keys() == EXPECTED.keys()
    for size, (expected, tolerance) in EXPECTED.items():
        assert list(map(float, table[size].values())) == pytest.approx(expected, abs=tolerance)
    assert len(read_csv(tmp_path / "results" / "reproduction.csv")) == 28
    assert list(readme_table()) == list(table)
    for size, row in readme_table().items():
        assert [f"{float(score):.3f}" for score in table[size].values()] == row


@pytest.mark.slow
def test_one_size_matches_the_expected_figures_and_libsvm(reuters_path, tmp_path):
    project, results = Project(tmp_path), tmp_path / "results"
    project.variables["TERMKERNEL_REUTERS"] = str(reuters_path)
    project.run("table", "--config", "sample_sizes=[250]")
    (row,) = read_csv(results / "table.csv")
    expected, tolerance = EXPECTED[row.pop("SampleSize")]
    assert list(map(float, row.values())) == pytest.approx(expected, abs=tolerance)

    assert [f"{float(score):.3f}" for score in row.values()] == readme_table()["250"]

    design, counts = (
        read_design(results / "work/design.npz"),
        load_npz(results / "work/counts.npz"),
    )
    rows = read_samples(results / "samples/250.json", design)[0].rows
    counts = counts[:, np.unique(counts[rows].indices)]
    vectors = TfidfTransformer(sublinear_tf=True).fit(counts[rows])
    train, test = vectors.transform(counts[rows]), vectors.transform(counts[design.test_rows[:200]])
    for method, weighting in {
        "T": "none",
        "CW": "chi2",
        "EW": "entropy",
        "TS": "selection",
    }.items():
        weights = TermKernelSVC(weighting).fit(train, design.labels[rows]).weights_
        saved = np.load(results / "decisions" / method / "250.npz")["values"][0, :200]
        for category in (0, 9):
            pair = kernels(train, test, weights[category])
            oracle = libsvm_decisions(*pair, design.labels[rows, category])
            assert saved[:, category] == pytest.approx(oracle, abs=0.005)
