"""Small files that were once misread, through `fit` and `predict`."""

import resource
import shutil
import warnings
from importlib import metadata
from pathlib import Path

import numpy as np
import pytest
import Stemmer

from command_line import command, rows_of
from messages import says
from project import CHECKOUT, termkernel
from termkernel import TermKernelClassifier

TEXTS, LABELS = ["added evening", "adding evenings", "parcel lost", "late parcels"], list("aabb")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def fit(*rows):
    Path("t.csv").write_text("\n".join(["text,label", *rows]), encoding="utf-8")
    return command("fit t.csv --method T -o m").stdout


def predict(*texts):
    return [row["predicted"] for row in rows_of(command("predict m", input="\n".join(texts)))]


def test_turkish_capitals():
    fit("iptal edin,cancel", "hemen iptal,cancel", *(f"kargo {n},shipping" for n in range(4)))
    assert predict("iptal", "İptal", "İPTAL") == ["cancel"] * 3


def test_emoticons():
    fit("today :),happy", "today :(,sad", "lunch :),happy", "lunch :(,sad")
    assert predict("work :)", "work :-(") == ["happy", "sad"]
    assert "  :-(" in command("explain m", "work :-(").stdout


def test_equal_texts_with_different_labels():
    said = fit("late parcel,a", "wrong bill,b", "Late  parcel,b")
    assert says(said, "1 text", "different labels", "2 and 4")


def test_a_model_keeps_its_stems_under_another_stemmer(monkeypatch):
    model = TermKernelClassifier("T", {"tokeniser": {"stemmer": "english"}}).fit(TEXTS, LABELS)
    model.save("m")
    with warnings.catch_warnings(action="error"):
        expected = TermKernelClassifier.load("m").decision_function(TEXTS)
    real, installed = Stemmer.Stemmer, metadata.version("PyStemmer")
    monkeypatch.setattr(Stemmer, "Stemmer", lambda *_: real("dutch"))
    monkeypatch.setattr(metadata, "version", lambda _: "99")
    with pytest.warns(UserWarning, match=f"fitted with PyStemmer {installed}.*is PyStemmer 99"):
        assert np.array_equal(TermKernelClassifier.load("m").decision_function(TEXTS), expected)


def test_a_model_that_does_not_name_its_stemmer_warns(tmp_path):
    shutil.copy(CHECKOUT / "tests/released/v1/pystemmer-2.2.model", "m")
    said = termkernel(tmp_path, "predict", "m", input="evening invoice").stderr
    assert said.startswith("Warning:")
    assert says(said, "not say", "PyStemmer")


@pytest.mark.slow
@pytest.mark.parametrize("method", ["HYBRID", "LINEAR"])
def test_what_would_not_fit_in_memory_is_refused(method, tmp_path):
    rows = (" ".join(f"w{n}x{k}" for k in range(8)) + f",c{n // 2}" for n in range(10_000))
    Path("t.csv").write_text("\n".join(["text,label", *rows]))
    refused = termkernel(
        tmp_path,
        *f"fit t.csv --method {method} -o m".split(),
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (6 * 10**9, -1)),
    )
    assert "Error: 5,000 classes with 80,000 terms need about 9.6 GB" in refused.stderr
