"""Selection and the learners on weighted vectors, through the real workflow."""

import numpy as np
import pandas as pd
import pytest

from project import Project
from workflow.test_reruns import cells

CLASSIFIER = """
from sklearn.svm import LinearSVC

def svm(C=1):
    return LinearSVC(C=C)
"""
GRID = {
    "weighting": "rf",
    "sweep": {"learner": ["knn", "rocchio", "mine.py:svm"], "select.keep": [30]},
}
THEIRS = "GRID+learner=mine.py-svm+select.keep=30"


@pytest.mark.slow
def test_a_grid_of_learners_and_an_edit_of_the_users_file(tmp_path):
    definitions = {
        "GRID": GRID,
        "OURS": {"base": "LINEAR", "weighting": "rf", "select": {"keep": 30}},
    }
    project = Project.create(
        tmp_path, methods=list(definitions), sample_sizes=[40], definitions=definitions
    )
    (tmp_path / "mine.py").write_text(CLASSIFIER)
    project.run()
    scores = pd.read_csv(tmp_path / "results/table.csv", index_col="SampleSize").loc[40]
    assert scores[THEIRS] == scores["OURS"]
    assert scores.min() > 0.3
    (weights,) = tmp_path.glob("results/**/weights/OURS/40.npz")
    assert set(np.count_nonzero(np.load(weights)["weights_0"], axis=1)) == {30}

    (tmp_path / "mine.py").write_text(CLASSIFIER.replace("C=1", "C=2"))
    assert project.planned() == cells("train", [THEIRS], sizes=[40])


@pytest.mark.slow
def test_editing_what_ranks_the_terms_selects_again(tmp_path):
    definitions = {"MINE": {"learner": "rocchio", "select": {"by": "mine.py:rank", "keep": 30}}}
    project = Project.create(tmp_path, methods=["MINE"], sample_sizes=[20], definitions=definitions)
    (tmp_path / "mine.py").write_text("def rank(counts): return counts.inside_with")
    project.run()
    (tmp_path / "mine.py").write_text("def rank(counts): return counts.with_term")
    assert project.planned() == cells("weights train", ["MINE"], sizes=[20])
