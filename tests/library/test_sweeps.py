"""A definition's `sweep`, from its keys to the methods of a run."""

import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from internals import load_settings
from termkernel import TermKernelClassifier, TermKernelError
from termkernel.experiment.grid import Grid
from termkernel.methods.definitions import METHOD_NAME
from termkernel.methods.sweeps import Sweep, swept_definition


def grid(definition, methods=("X",), **settings):
    config = {"methods": list(methods), "definitions": {"X": definition}, **settings}
    return Grid(load_settings(config), survey=None)


def by_hand(name, **definition):
    return replace(grid(definition).methods["X"], name=name)


def test_each_point_is_the_method_that_one_would_write_by_hand():
    found = grid({"base": "EW", "sweep": {"sigma_factor": [0.5, 2], "C": [1, 10, 100]}}).methods
    assert found == {
        (name := f"X+C={C}+sigma_factor={factor}"): by_hand(
            name, base="EW", C=C, sigma_factor=factor
        )
        for factor in (0.5, 2)
        for C in (1, 10, 100)
    }


LSI = {"views": ["words", "lsi"]}
SMALL_LSI = {"views": ["words", {"view": "lsi", "dimensions": 5}]}
RIDGE = {"params": {"ridge": 0.2}}


@pytest.mark.parametrize(
    ("start", "sweep", "name", "changes"),
    [
        ({"base": "AUTO"}, {"params.ridge": [0.2]}, "ridge=0.2", RIDGE),
        ({"base": "AUTO"}, {"params": {"ridge": [0.2]}}, "ridge=0.2", RIDGE),
        ({"base": "AUTO"}, {"ridge": ["0.2"]}, "ridge=0.2", RIDGE),
        ({"base": "AUTO"}, {"without": [[]]}, "without=none", {}),
        ({"base": "AUTO"}, {"without": ["lsi"]}, "without=lsi", {"without": ["lsi"]}),
        (LSI, {"lsi.dimensions": [5]}, "lsi.dimensions=5", SMALL_LSI),
        (LSI, {"views": {"lsi": {"dimensions": [5]}}}, "lsi.dimensions=5", SMALL_LSI),
        (
            LSI,
            {"words.tokeniser.word_ngrams": [2]},
            "words.tokeniser.word_ngrams=2",
            {"views": [{"view": "words", "tokeniser": {"word_ngrams": 2}}, "lsi"]},
        ),
        (
            {"views": ["main", {"view": "lsi", "share": 0.1}]},
            {"lsi.share": [0.3]},
            "lsi.share=0.3",
            {"views": ["main", {"view": "lsi", "share": 0.3}]},
        ),
        (
            LSI,
            {"size": [{"name": "small", "set": {"lsi.dimensions": 5, "C": 2}}]},
            "size=small",
            SMALL_LSI | {"C": 2},
        ),
        (
            {},
            {"C": [5], "a": [{"name": "b", "set": {"base": "CW", "C": 2}}]},
            "C=5+a=b",
            {"base": "CW", "C": 5},
        ),
        ({"C": 3}, {"base": ["CW"]}, "base=CW", {"base": "CW"}),
        ({"C": 3}, {"C": [5]}, "C=5", {"C": 5}),
        ({}, {"kernel": ["linear"]}, "kernel=linear", {"kernel": "linear"}),
        ({}, {"tune.threshold": [True]}, "tune.threshold=true", {"tune": {"threshold": True}}),
        ({"base": "TS"}, {"keep": [1.0]}, "keep=1.0", {"keep": 1.0}),
    ],
)
def test_any_key_can_be_swept(start, sweep, name, changes):
    expected = by_hand(f"X+{name}", **start | changes)
    assert grid(start | {"sweep": sweep}).methods == {f"X+{name}": expected}


@pytest.mark.parametrize(
    ("sweep", "message"),
    [
        (
            {"C": list(range(1, 1001)), "sigma": list(range(1, 1001))},
            "1000 × 1000 .* 1,000,000 methods",
        ),
        ({"C": 10}, "sweep.C: 10 .*no list"),
        ({"C": []}, r"sweep.C: \[\] is no list"),
        ({"C": [1, 10, 1]}, "sweep.C: 1 .*twice"),
        ({"C": [1, -1]}, "=-1.C: -1 .*above 0"),
        ({"sigma_facter": [1]}, "sweep.sigma_facter: no such.*'sigma_factor'"),
        ({"lsi.dimensions": [1]}, "sweep.lsi.dimensions: no such key"),
        ({"keep": [0.1]}, "keep needs form: select"),
        ({"base": ["X"]}, "X is a sweep itself"),
        ({"sweep": [{}]}, "cannot hold another"),
        ([1, 2], "sweep: .* is not a section"),
    ],
)
def test_a_fault_is_named_at_once(sweep, message):
    with pytest.raises(TermKernelError, match=f"definitions.X.*({message})"):
        grid({"sweep": sweep})


@pytest.mark.parametrize(
    ("definition", "message"),
    [
        (
            {"views": [{"view": "words", "kernel": "rbf"}], "sweep": {"kernel": ["rbf", "linear"]}},
            "same",
        ),
        ({"base": "AUTO", "without": "lsi", "sweep": {"lsi.dimensions": [2, 20]}}, "same method"),
        ({"tune": {"C": [1, 10]}, "sweep": {"C": [2, 3]}}, "C .*tuned.* swept"),
        ({"base": "G", "C": 5}, "C .*no effect.* sweeps"),
    ],
)
def test_a_key_that_would_have_no_effect_is_refused(definition, message):
    with pytest.raises(TermKernelError, match=message):
        grid(None, definitions={"X": definition, "G": {"sweep": {"C": np.logspace(0, 2, 3)}}})


def test_the_order_of_the_keys_changes_no_point():
    keys = [("words.weighting", ["phi"]), ("views", [["words", "lsi"]])]
    one, other = (grid({"sweep": dict(each)}).methods for each in (keys, keys[::-1]))
    assert one == other
    assert [method.views[0].weighting.score for method in one.values()] == ["phi"]


def test_a_sweep_can_be_the_baseline_choose_its_labels_or_lend_one_point():
    swept = {"sweep": {"C": [1, 10]}}
    assert grid(swept).settings.evaluation.baseline == "X+C=1"
    named = grid(swept, ["T", "X"], evaluation={"baseline": "X+C=10"})
    assert named.settings.evaluation.baseline == "X+C=10"
    twins = grid(swept, ["X", "X-active"]).marks["active"]
    assert twins == {"X+C=1-active": "X+C=1", "X+C=10-active": "X+C=10"}
    assert grid(swept, ["X+C=10"]).marks["sweeps"] == []

    config = {"definitions": {"X": swept}}
    texts, labels = ["late parcel", "wrong invoice"], ["a", "b"]
    assert TermKernelClassifier("X+C=10", config).fit(texts, labels).score(texts, labels) == 1
    with pytest.raises(TermKernelError, match=r"X .*sweep.* 2 method.* X\+C=1"):
        TermKernelClassifier("X", config).fit(texts, labels)


VALUES = st.one_of(st.text(), st.floats(), st.integers(), st.lists(st.text(max_size=5)))


@given(VALUES, VALUES)
def test_a_name_suits_a_folder_and_depends_on_its_own_point_alone(one, other):
    (name,) = Sweep.of("A+B", {"C": [one], "kernel": [other]}).points
    assert re.fullmatch(METHOD_NAME, name)
    assert swept_definition(name) == "A+B"
    assert name in Sweep.of("A+B", {"kernel": ["a_new_value", other], "C": [one]}).points
