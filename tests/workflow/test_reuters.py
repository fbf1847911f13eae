"""One size of the real experiment. test_as_a_newcomer.py has the whole."""

import numpy as np
import pytest
from scipy.sparse import load_npz
from sklearn.feature_extraction.text import TfidfTransformer

from oracles import kernels, libsvm_decisions
from project import Project, read_csv
from study import assert_row_is_right
from termkernel import TermKernelSVC
from termkernel.experiment.design import read_design
from termkernel.experiment.samples import read_samples

pytestmark = pytest.mark.reuters


@pytest.mark.slow
def test_one_size_matches_the_expected_figures_and_libsvm(reuters_path, tmp_path):
    project, results = Project(tmp_path), tmp_path / "results"
    project.variables["TERMKERNEL_REUTERS"] = str(reuters_path)
    project.run("table", "--config", "sample_sizes=[250]")
    (row,) = read_csv(results / "table.csv")
    assert_row_is_right(row)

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
