"""The forms in which corpora and their sizes may be given."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import SGDClassifier

import termkernel
from internals import load_settings
from messages import says
from project import CHECKOUT
from termkernel import TermKernelError
from termkernel.experiment.samples import balanced_order
from termkernel.workflow.suite import Suite

TICKETS = {"path": str(CHECKOUT / "examples/tickets.csv"), "text": "body", "label": "queue"}


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_python_takes_corpora_in_every_form(tmp_path):
    frame = pd.read_csv(CHECKOUT / "examples/tickets.csv")
    for name, part in (("train", frame[:80]), ("test", frame[80:])):
        part.to_csv(tmp_path / f"{name}.csv", index=False)
    frame["month"], frame["raw"] = pd.period_range("2020-01", periods=120, freq="M"), b"\xff"
    forms = [
        (frame[:80], frame[80:]),
        (tmp_path / "train.csv", tmp_path / "test.csv"),
        {"path": frame[:80].astype({"queue": "category"}), "test": frame[80:], "text": "body"},
    ]
    tables = [termkernel.compare(form, "T", sample_sizes=[20]).table for form in forms]
    assert list(tables[0].SampleSize) == ["20"]
    assert tables[0].equals(tables[1])
    assert tables[0].equals(tables[2])
    with pytest.raises(ValueError, match=r"SGDClassifier.* raw texts.* corpus 1 .*size 20"):
        termkernel.compare(forms[0], SGDClassifier(), [20])


def test_sizes_per_class_are_nested_and_as_full_as_the_class_allows():
    labels = np.eye(3, dtype=bool)[[0] * 9 + [1] * 5 + [2] * 2]
    few, more = (list(balanced_order(labels, np.random.default_rng(0), k)) for k in (2, 4))
    assert labels[few].sum(axis=0).tolist() == [2, 2, 2]
    assert labels[more].sum(axis=0).tolist() == [4, 4, 2]
    assert more[:6] == few


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_size_that_no_corpus_fits_is_named():
    found = termkernel.compare({"a": TICKETS, "b": TICKETS}, ["T"], [20, 5000], repeats=1)
    assert says(repr(found), "No corpus", "size 5000")


def test_each_corpus_has_the_sizes_that_fit_it_in_order(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sizes = ["all", 1000, "8 per class", 100]
    plans = Suite(
        load_settings({"corpora": {"hwu64": {}, "de_10kgnad": None}, "sample_sizes": sizes})
    ).plans
    assert plans["hwu64"].sizes == [100, "8-shot", 1000, "all"]
    assert plans["de_10kgnad"].sizes == ["8-shot", 100, "all"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"corpora": {"imdb": {}}}, "corpora.imdb: it needs a path, or .* trec"),
        ({"definitions": {"T": {"estimator": "a.py:f"}}}, "has this name"),
        ({"corpora": {"a": {"name": "sst"}}}, "corpora.a.name: .*Did you mean 'sst2'"),
        ({"corpora": {"a": {"pth": "x"}}}, "corpora.a.pth: unknown setting"),
        ({"corpora": {"a": {"path": "none.csv"}}}, "corpora.a: .*none.csv"),
        ({"corpora": {"trec": {"text": "body"}}}, "corpora.trec.text: needs"),
        ({"corpora": {"../up": {}}}, "a name has"),
        ({"corpora": {"work": {}}}, "another result"),
        ({"corpora": {"trec": {}, "TREC": {}}}, "another result"),
        ({"corpora": {"a": {}}, "corpus": {"path": "x"}}, "both given"),
        ({"methods": ["T-active"], "sample_sizes": ["5-shot"]}, "cannot take 5-shot"),
        ({"sample_sizes": ["0-shot"]}, "sample_sizes"),
        ({"definitions": {"M": {"estimator": "none.py:f"}}}, "none.py does not exist"),
        ({"definitions": {"M": {"estimator": "mine.py"}}}, "a file and a function"),
        ({"definitions": {"M": {"estimator": "a.py:f", "C": 1}}}, "C has no effect"),
    ],
)
def test_bad_settings_name_their_cause(tmp_path, monkeypatch, settings, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(TermKernelError, match=message):
        Suite(load_settings(settings))
