"""A program written against the first release, which uses every public name and flag."""

import inspect
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import termkernel as package
from command_line import command, rows_of
from own_run import run
from project import read_csv
from termkernel import (
    TermKernelClassifier,
    TermKernelError,
    TermKernelSVC,
    TermWeighter,
    TransductiveSVC,
)

X, Y = np.array([[2, 0, 1], [1, 0, 1], [0, 3, 1], [0, 1, 1]]), ["a", "a", "b", "b"]
WEIGHTING = {"form": "auto", "keep": 0.5, "boost": 1.0, "normalize": "auto"}
SVM = {
    **WEIGHTING,
    "pool": "auto",
    "sigma_factor": 1.0,
    "extra_kernels": (),
    "tol": 1e-3,
    "cache_size": 1024,
    "n_jobs": None,
    "verbose": False,
}
READING = "--text body --label queue --id-column id --separator none --encoding utf-8 --sheet any"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copy(Path(__file__).with_name("v1") / "tickets.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("estimator", "positional", "named"),
    [
        (TermKernelSVC, {"weighting": "chi2", "C": 10, "sigma": "scale"}, SVM),
        (
            TransductiveSVC,
            {"weighting": "none", "C": 10, "sigma": "scale"},
            {**SVM, "positive_fraction": None, "unlabelled_weight": 0.005},
        ),
        (TermWeighter, {"weighting": "chi2"}, {**WEIGHTING, "pool": "max"}),
    ],
)
def test_parameters_keep_their_places_and_defaults(estimator, positional, named):
    assert list(inspect.signature(estimator).parameters)[: len(positional)] == list(positional)
    assert estimator().get_params().items() >= (positional | named).items()


def test_the_estimators():
    svm = TermKernelSVC().fit(X=X, y=Y)
    assert (svm.classes_.tolist(), svm.predict(X=X).tolist()) == (["a", "b"], Y)
    assert (svm.weights_.tolist(), svm.sigma_.shape) == ([[5, 5, 1]], (1,))
    assert (svm.decision_function(X=X).shape, svm.score(X, Y)) == ((4,), 1)
    weighter = TermWeighter(lambda counts: counts.inside_with + counts.outside_without).fit(X, Y)
    assert np.array_equal(weighter.transform(X), X * weighter.weights_)
    guessed = TransductiveSVC().fit(X, [-1, -1, 1, 1], X_unlabelled=X)
    assert guessed.transduction_.tolist() == [[False], [False], [True], [True]]
    assert guessed.predict(X).tolist() == [-1, -1, 1, 1]
    assert issubclass(TermKernelError, ValueError)
    assert package.__version__


def test_the_estimator():
    texts = ["late parcel", "parcel lost", "wrong invoice", "invoice twice"]
    model = TermKernelClassifier("EW", {"svm": {"C": 5}}, 2)
    assert (model.method, model.config, model.threads) == ("EW", {"svm": {"C": 5}}, 2)
    assert model.fit(X=iter(texts), y=iter(Y), unlabelled=iter(["parcel"])) is model
    model.save(path="m")
    loaded = TermKernelClassifier.load(path="m", threads=2)
    assert (loaded.classes_.tolist(), loaded.predict(X=iter(texts)).tolist()) == (["a", "b"], Y)
    assert loaded.decision_function(X=texts).shape == (4,)
    tags = [["a"], ["a", "b"], ["b"], []]
    tagger = TermKernelClassifier(method="T", config=None, threads=1).fit(texts, tags)
    assert tagger.predict(texts).tolist() == tags
    with pytest.raises(TermKernelError, match="not fitted"):
        TermKernelClassifier().predict(texts)


def test_the_flags_of_init_fit_predict_and_explain(folder):
    assert package.__version__ in command("--version").stdout
    assert "predict" in command("-h").stdout
    command("init my.yaml")
    fit = f"fit tickets.csv {READING} --method EW --outdir old --configfile my.yaml --threads 1"
    assert "64 labelled documents" in command(f"{fit} --test tickets.csv --output m").stdout
    (folder / "split.csv").write_text("text,label,set\np q,a,train\nr s,b,train\np,a,test\n")
    assert "3 labelled documents" in command("fit split.csv --split-column set -o n").stdout

    predict = "predict m tickets.csv --text body --encoding utf-8 --sheet any --threads 1"
    rows = rows_of(command(f"{predict} --top-k 1 --min-score 0.5 --output -"))
    assert list(rows[0])[4:8] == ["predicted", "score", "top_1", "top_1_score"]
    assert rows[0]["predicted"] == rows[0]["queue"]
    for suffix in ("csv", "tsv", "jsonl", "xlsx", "parquet"):
        command(f"{predict} -o out.{suffix}")
        again = rows_of(command(f"predict m out.{suffix}"))
        assert [row["new_predicted"] for row in again] == [row["top_1"] for row in rows]
    assert rows_of(command("predict m -", input="lost parcel\n"))[0]["predicted"] == "delivery"
    assert "Predicted: delivery" in command("explain m - --top 2", input="lost parcel").stdout


@pytest.mark.slow
def test_the_flags_and_stages_of_run(folder):
    flags = "--methods T,EW --sizes 8,all --repeats 2 --seed 3 --outdir out --test tickets.csv"
    words = f"tickets.csv {READING} {flags}".split()
    stages = "parse count partition split_all represent_all weights_all train_all evaluate_all"
    stages += " aggregate compare table plot report provenance"
    assert "rule train:" in run(folder, *words, *stages.split(), "-n").stdout
    run(folder, *words, "provenance", "--cores", "1")
    config = json.loads((folder / "out" / "provenance.json").read_bytes())["config"]
    assert (config["methods"], config["sample_sizes"]) == (["T", "EW"], [8, "all"])
    assert (config["repeats"], config["seed"], config["corpus"]["id_column"]) == (2, 3, "id")


def test_the_columns_that_only_reuters_gives(finished):
    columns = list(read_csv(finished.folder / "results" / "reproduction.csv")[0])
    assert columns[:5] == ["method", "size", "published", "measured", "difference"]
