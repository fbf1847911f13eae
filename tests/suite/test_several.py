"""Several corpora and the user's estimator, through the real workflow and from Python."""

import os
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import SGDClassifier
from sklearn.pipeline import make_pipeline

import termkernel
from command_line import command
from project import CHECKOUT, Project, read_csv

pytestmark = pytest.mark.slow

MINE = """from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import SGDClassifier
from sklearn.pipeline import make_pipeline

def build():
    return make_pipeline(TfidfVectorizer(), SGDClassifier())
"""
TICKETS = {"path": "tickets.csv", "text": "body", "label": "queue"}
SETTINGS = {
    "corpora": {"news": {"name": "reuters"}, "R-and-D tickets": TICKETS},
    "methods": ["CW", "MINE"],
    "sample_sizes": ["3-shot", 60],
    "definitions": {"MINE": {"estimator": "mine.py:build"}},
}
NAMES, SIZES = ("news", "R-and-D tickets"), ("3-shot", 60)
SUMMARIES = ("evaluate", "aggregate", "compare", "table", "plot", "report", "provenance")


def create(folder):
    project = Project.create(folder, **SETTINGS)
    (folder / "mine.py").write_text(MINE)
    (folder / "tickets.csv").write_bytes((CHECKOUT / "examples/tickets.csv").read_bytes())
    return project


@pytest.fixture(scope="module")
def several(run_once):
    return run_once("several", create)


@pytest.fixture
def project(several, tmp_path):
    return several.copy(tmp_path)


def jobs(corpus, stages=(), methods=("CW", "MINE")):
    found = {f"{rule} {corpus}" for rule in (*stages, *SUMMARIES)} | {"summarise"}
    found |= {f"train {corpus} {method} {size}" for method in methods for size in SIZES}
    if stages:
        found |= {
            f"{rule} {size}"
            for rule in (f"split {corpus}", f"weights {corpus} CW")
            for size in SIZES
        }
    return found


def test_the_table_has_each_corpuss_own_rows(several):
    results = several.folder / "results"
    rows = [{"Corpus": n, **row} for n in NAMES for row in read_csv(results / n / "table.csv")]
    assert sorted(read_csv(results / "table.csv"), key=str) == sorted(rows, key=str)
    assert list(rows[0]) == ["Corpus", "SampleSize", "CW", "MINE"]
    assert "R-and-D tickets: 120 labelled" in (results / NAMES[1] / "table.md").read_text()
    assert (results / "news/reproduction.csv").exists()
    for name in ("table.md", "table.tex", "report.html", "../terminal.txt"):
        assert "Too few corpora for a test" in (results / name).read_text()
    table = pd.read_csv(results / "table.csv")
    for row in read_csv(results / "wins.csv"):
        at_size = table[table.SampleSize == row["size"]]
        assert int(row["wins"]) == (at_size[row["method"]] > at_size[row["rival"]]).sum()
        assert sum(int(row[key]) for key in ("wins", "ties", "losses")) == 2


def test_a_corpus_scores_as_it_does_alone(several, finished):
    alone, among = (
        [
            row
            for row in read_csv(folder / "metrics.csv")
            if (row["method"], row["size"]) == ("CW", "60")
        ]
        for folder in (finished.folder / "results", several.folder / "results/news")
    )
    assert alone == among != []


def test_a_new_corpus_runs_its_own_jobs(project):
    project.configure(corpora={"trec": {}})
    assert project.planned() == jobs("trec", ["download", "parse", "count", "partition"])


def test_an_edited_corpus_reruns_its_own_jobs(project):
    file = project.folder / "tickets.csv"
    file.write_text(file.read_text().replace("parcel", "packet"))
    assert project.planned() == jobs(NAMES[1], ["parse", "count", "partition"])
    assert project.planned("partition_all") - {"partition_all"} == {
        f"{rule} {NAMES[1]}" for rule in ("parse", "partition")
    }


def test_a_stage_without_its_ending_is_told_the_targets_name(project):
    refused = project.run("table", check=False)
    assert refused.returncode
    assert "Its target ends in _all" in refused.stderr


def test_an_edited_estimator_reruns_its_own_jobs(project):
    (project.folder / "mine.py").write_text(
        MINE.replace("SGDClassifier()", "SGDClassifier(alpha=1)")
    )
    assert project.planned() == set().union(*(jobs(name, methods=["MINE"]) for name in NAMES))


@pytest.mark.parametrize("fault", ["def build(:", "def build():\n    return 1 // 0"])
def test_a_failing_estimator_stops_only_its_own_jobs(project, fault):
    (project.folder / "mine.py").write_text(fault)
    project.configure(methods=["MINE", "CW", "T"], sample_sizes=[60])
    assert project.run(check=False, cores=1).returncode
    for name in NAMES:
        log = (project.folder / "results" / name / "logs/train/MINE/60.log").read_text()
        assert re.search(r'Traceback(.|\n)*mine.py", line', log)
        assert (project.folder / "results" / name / "decisions/T/60.npz").exists()


def test_fit_passes_over_a_winner_that_it_cannot_store(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    summary = pd.read_csv(path := f"results/{NAMES[1]}/summary.csv")
    summary.assign(macro_f1_mean=1.0 * (summary.method == "MINE")).to_csv(path, index=False)
    fit = "fit tickets.csv --text body --label queue -o model --method best --outdir"
    done = command(fit, f"results/{NAMES[1]}")
    assert done.stdout.startswith("Trained CW")
    assert re.search(r"MINE did best.*without pickle", done.stderr)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_python_gives_the_workflows_numbers(several, monkeypatch):
    monkeypatch.delenv("TERMKERNEL_REUTERS", raising=False)
    monkeypatch.chdir(several.folder)
    before = sorted(several.folder.iterdir())
    found = termkernel.compare(
        {"news": "reuters", NAMES[1]: TICKETS | {"path": pd.read_csv("tickets.csv")}},
        {"CW": "CW", "MINE": make_pipeline(TfidfVectorizer(), SGDClassifier())},
        SIZES,
        repeats=3,
        corpus={"reuters": "corpus", "verify": False, "categories": 4},
    )
    assert sorted(several.folder.iterdir()) == before

    def agree(frame, file):
        written = pd.read_csv(f"results/{file}.csv")
        frame = frame.reset_index(drop=True).astype(written.dtypes.to_dict())
        pd.testing.assert_frame_equal(frame, written, atol=1e-6, rtol=1e-3)

    order = list(pd.read_csv("results/table.csv").Corpus.unique())
    agree(
        found.table.sort_values("Corpus", key=lambda c: c.map(order.index), kind="stable"), "table"
    )
    for name in ("ranks", "wins"):
        agree(getattr(found, name), name)
    for name in ("summary", "intervals", "comparisons"):
        agree(getattr(found, name).set_index("Corpus").loc["news"].dropna(axis=1), f"news/{name}")
    assert len(found.figure.axes) == 2


def test_python_chooses_labels_and_pools_views_as_the_workflow_does(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    methods = ["AUTO", "HYBRID", "MINE-active"]
    project.configure(
        corpora=None, corpus=TICKETS, methods=methods, sample_sizes=[25], repeats=1, outdir="one"
    )
    project.run("table")
    found = termkernel.compare(
        [TICKETS], methods, 25, repeats=1, definitions=SETTINGS["definitions"]
    )
    assert np.array_equal(found.table[methods], pd.read_csv("one/table.csv")[methods])


@pytest.mark.skipif("TERMKERNEL_TEST_SLURM" not in os.environ, reason="needs tests/with_slurm.sh")
def test_slurm_gives_the_local_tables(several, tmp_path):
    project = create(tmp_path)
    project.run_on_slurm()
    for outdir in ("results", *(f"results/{name}" for name in NAMES)):
        assert project.results(outdir) == several.results(outdir) != {}
