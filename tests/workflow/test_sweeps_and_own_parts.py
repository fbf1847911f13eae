"""A sweep and a user's kernel through the real workflow: what runs again, and what is written."""

import pandas as pd
import pytest

from messages import says
from project import Project
from workflow.test_reruns import cells

pytestmark = pytest.mark.slow

KERNEL = """
def poly(X, Y, degree=2):
    return (1 + (X @ Y.T).toarray()) ** degree
"""
VIEW = """
from sklearn.feature_extraction.text import TfidfVectorizer

def grams(texts, size=3):
    return TfidfVectorizer(analyzer="char_wb", ngram_range=(size, size)).fit(texts)
"""
DEFINITIONS = {
    "GRID": {"base": "EW", "sweep": {"C": [1, 10]}},
    "POLY": {"kernel": "kernel.py:poly", "sweep": {"params.degree": [3]}},
    "GRAMS": {"view": "view.py:grams", "fit_on": "pool"},
}


def create(folder):
    methods = ["EW", *DEFINITIONS]
    project = Project.create(folder, methods=methods, sample_sizes=[20], definitions=DEFINITIONS)
    (folder / "kernel.py").write_text(KERNEL)
    (folder / "view.py").write_text(VIEW)
    return project


@pytest.fixture
def swept(run_once, tmp_path):
    return run_once("swept", create).copy(tmp_path)


def test_the_points_are_methods_in_every_file(swept):
    table = pd.read_csv(swept.folder / "results/table.csv", index_col="SampleSize")
    assert list(table) == ["EW", "GRID+C=1", "GRID+C=10", "POLY+degree=3", "GRAMS"]
    assert table["GRID+C=10"][20] == table["EW"][20] != table["GRID+C=1"][20]
    parts = pd.read_csv(swept.folder / "results/gain_parts.csv", index_col=["method", "part"])
    gains = parts.difference.unstack()
    assert (gains.ranking + gains.threshold).to_dict() == pytest.approx(
        (table.loc[20].drop("EW") - table["EW"][20]).to_dict(), abs=1e-5
    )
    said = " ".join((swept.folder / "terminal.txt").read_text().split())
    assert says(said, "test set", "GRID", "C = 10", "POLY", "degree = 3")


def test_only_a_run_with_a_sweep_has_its_figure(swept, finished):
    assert sorted(path.suffix for path in swept.folder.glob("results/sweeps.*")) == [".pdf", ".png"]
    assert not list(finished.folder.glob("results/sweeps.*"))


def test_a_new_value_runs_only_its_own_jobs(swept):
    swept.configure(definitions={"GRID": {"sweep": {"C": [0.5, 10, 1]}}})
    assert swept.planned() == cells(methods=["GRID+C=0.5"], sizes=[20])


@pytest.mark.parametrize(("file", "method"), [("kernel.py", "POLY+degree=3"), ("view.py", "GRAMS")])
def test_editing_a_users_file_reruns_exactly_what_used_it(swept, file, method):
    path = swept.folder / file
    path.write_text(path.read_text().replace("(1 +", "(2 +").replace("char_wb", "char"))
    assert swept.planned() == cells("train", [method], sizes=[20])


def test_a_faulty_kernel_is_named_in_the_terminal(swept):
    (swept.folder / "kernel.py").write_text(KERNEL.replace("** degree", "* float('nan')"))
    done = swept.run(check=False)
    assert done.returncode != 0
    assert "The kernel kernel.py:poly returned NaN" in done.stderr + done.stdout
