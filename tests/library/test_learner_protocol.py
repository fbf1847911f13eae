"""What someone who adds a learner meets, slips included."""

from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from termkernel import TermKernelClassifier, TermKernelError
from termkernel.learners import cnb
from termkernel.learners.parameters import POSITIVE, parameter
from termkernel.learners.protocol import Fit, Learner, OutOfFold
from termkernel.learners.registry import find_learner, learner_names
from termkernel.methods.keys import LEARNER_KEYS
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


def test_max_unlabelled_alone_brings_the_unlabelled_rows(fitted):
    given = []

    def fit(training, resources, max_unlabelled):
        given.append(training.rows.unlabelled.tolist())
        return Fit(ridge(training, resources))

    assert fitted(fit, keys=("max_unlabelled",)).predict(["my invoice"]) == ["billing"]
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
        fitted(lambda training, resources: Fit(ridge(training, resources), **returned), **abilities)


def test_a_predictor_that_could_not_be_loaded_is_not_saved(fitted, tmp_path):
    def fit(training, resources):
        decide = ridge(training, resources).decide
        return Fit(SimpleNamespace(decide=decide, stored=lambda: {"kind": "mine"}))

    with pytest.raises(TermKernelError, match="cannot hold a SimpleNamespace"):
        fitted(fit).save(tmp_path / "model")
    assert not list(tmp_path.iterdir())


def test_slips_in_the_parameters_are_named():
    @dataclass
    class Plain:
        gamma: float = 1.0

    @dataclass
    class Declared:
        gamma: float = parameter(1.0, POSITIVE, "A factor")

    with pytest.raises(TypeError, match="Declare gamma with"):
        Learner(ridge, "", params=Plain)
    with pytest.raises(TypeError, match="leave it out of keys"):
        Learner(ridge, "", keys=("gamma",), params=Declared)


@pytest.mark.parametrize("name", learner_names())
def test_a_learner_takes_only_keys_that_a_definition_has(name):
    assert set(find_learner(name).keys) <= LEARNER_KEYS
