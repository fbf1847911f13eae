"""What someone who adds a learner meets, slips included."""

import json
from dataclasses import asdict, fields
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from internals import catalogue, define_method, load_settings
from termkernel import TermKernelClassifier, TermKernelError
from termkernel.data.fields import Field
from termkernel.learners import cnb
from termkernel.learners.protocol import Fit, Learner, OutOfFold
from termkernel.learners.registry import find_learner, learner_names
from termkernel.methods.columns import with_columns
from termkernel.methods.declared import declared
from termkernel.methods.restoring import restore_method
from termkernel.parameters import SemiSupervised
from termkernel.svm.linear import fit_each_category

TEXTS = [f"{word} {thing}" for thing in ("parcel", "invoice") for word in ("late", "lost", "wet")]
LABELS = ["delivery"] * 3 + ["billing"] * 3


def ridge(training, resources):
    def fit_one(matrix, positive):
        fitted = Ridge().fit(matrix, 2 * positive - 1)
        return fitted.coef_, fitted.intercept_

    return fit_each_category(training.blocks, training.labels, resources, fit_one)


@pytest.fixture
def fitted(monkeypatch):
    def fitted(fit, **abilities):
        monkeypatch.setattr(cnb, "LEARNER", Learner(fit, "Ridge on {views}", **abilities))
        model = TermKernelClassifier("MINE", {"definitions": {"MINE": {"learner": "cnb"}}})
        return model.fit([*TEXTS, "torn parcel"], [*LABELS, None])

    return fitted


def test_being_semi_supervised_alone_brings_the_unlabelled_rows(fitted):
    given = []

    def fit(training, resources, params):
        given.append(training.rows.unlabelled.tolist())
        return Fit(ridge(training, resources))

    assert fitted(fit, parameters=SemiSupervised).predict(["my invoice"]) == ["billing"]
    assert given == [[6]]


@pytest.mark.parametrize(
    ("returned", "abilities", "message"),
    [
        ({}, {"gives_out_of_fold": True}, "gives_out_of_fold"),
        ({"out_of_fold": OutOfFold(np.zeros((6, 2)), np.zeros((6, 2)))}, {}, "gives_out_of_fold"),
        ({"kernel_weights": np.ones(1)}, {}, "learns_kernel_weights"),
        (
            {"out_of_fold": OutOfFold(np.zeros((7, 2)), np.zeros((6, 2)))},
            {"gives_out_of_fold": True},
            r"labelled has the shape \(7, 2\), and not \(6, 2\)",
        ),
    ],
)
def test_a_fit_must_be_what_its_learner_says(fitted, returned, abilities, message):
    with pytest.raises((TypeError, ValueError), match=message):
        fitted(
            lambda training, resources, _: Fit(ridge(training, resources), **returned), **abilities
        )


def test_a_predictor_that_could_not_be_loaded_is_not_saved(fitted, tmp_path):
    def fit(training, resources, params):
        decide = ridge(training, resources).decide
        return Fit(SimpleNamespace(decide=decide, stored=lambda: {"kind": "mine"}))

    with pytest.raises(TermKernelError, match="cannot hold a SimpleNamespace"):
        fitted(fit).save(tmp_path / "model")
    assert not list(tmp_path.iterdir())


def test_learners_that_share_a_key_share_its_declaration():
    """A definition is checked before it is known whose key it is."""
    tables = [find_learner(name).parameters for name in learner_names()]
    keys = {field for table in tables for field in fields(table) if field.name in declared(table)}
    assert len(keys) == len({field.name for field in keys}) > 0


OWN = """
def score(counts, floor=1): ...
def poly(X, Y, degree=2): ...
def marks(texts, signs=()): ...
def build(depth=1): ...
"""
DEFINITIONS = {
    "TUNED": {"base": "TSVM", "tune": {"C": [1, 2]}, "positive_fraction": {"earn": 0.2}},
    "LESS": {"base": "AUTO", "without": "self_training", "params": {"handover": [1, 2]}},
    "NEAR": {"base": "RF", "learner": "knn", "select": {"by": "mine.py:score", "keep": "all"}},
    "PARTS": {
        "views": [{"view": "words", "weighting": "mine.py:score"}, "mine.py:marks"],
        "kernel": "mine.py:poly",
        "params": {"floor": 2, "degree": 3, "signs": ["?"]},
    },
    "THEIRS": {"learner": "mine.py:build", "params": {"depth": 2}},
    "WHOLE": {"estimator": "mine.py:build", "columns": True},
}


@pytest.mark.parametrize("name", [*catalogue(), *DEFINITIONS])
def test_a_method_comes_back_from_json(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(OWN)
    table = [
        Field("a", "text"),
        Field("b", "text"),
        Field("c", "date"),
        Field("d", "vector", "", 3),
    ]
    method = with_columns(define_method(name, load_settings({"definitions": DEFINITIONS})), table)
    assert restore_method(json.loads(json.dumps(asdict(method)))) == method
