"""What a run leaves and says."""

import json
import re

import numpy as np
import pytest
from scipy import sparse, stats
from sklearn.metrics import f1_score

from messages import says
from project import Project, read_csv


def test_the_table_follows_from_the_saved_decisions(finished):
    results = finished.folder / "results"
    lines = (results / "work" / "documents.jsonl").read_text().splitlines()
    labels = {document["id"]: document["labels"] for document in map(json.loads, lines)}
    table = read_csv(results / "table.csv")
    assert [list(row) for row in table] == [["SampleSize", "CW", "EW"]] * 2
    for row in table:
        for method in ("CW", "EW"):
            saved = np.load(results / "decisions" / method / f"{row['SampleSize']}.npz")
            truth = [[name in labels[i] for name in saved["categories"]] for i in saved["ids"]]
            scores = [f1_score(truth, values > 0, average="macro") for values in saved["values"]]
            assert saved["values"].shape == (3, 120, 4)
            assert float(row[method]) == pytest.approx(np.mean(scores), abs=1e-6)
    assert float(table[1]["EW"]) > 0.5


def test_weights_can_be_read_with_their_terms(finished):
    results = finished.folder / "results"
    documents = list(
        map(json.loads, (results / "work" / "documents.jsonl").read_text().splitlines())
    )
    sample = json.loads((results / "samples" / "20.json").read_text())[1]["ids"]
    rows = [row for row, document in enumerate(documents) if document["id"] in sample]
    terms = json.loads(np.load(results / "work" / "counts.npz")["header.json"])["terms"]
    present = sparse.load_npz(results / "work" / "counts.npz")[rows].toarray() > 0

    saved = np.load(results / "weights" / "CW" / "20.npz")
    assert saved["terms_1"].tolist() == np.array(terms)[present.any(axis=0)].tolist()
    best = saved["weights_1"][0].argmax()
    inside = [saved["categories"][0] in documents[row]["labels"] for row in rows]
    table = stats.contingency.crosstab(
        present[:, terms.index(saved["terms_1"][best])], inside
    ).count
    expected = 1 + stats.chi2_contingency(table, correction=False).statistic
    assert saved["weights_1"][0, best] == pytest.approx(expected)


def test_result_files(finished):
    results = finished.folder / "results"
    metrics = read_csv(results / "metrics.csv")
    assert (
        ",".join(metrics[0])
        == "method,size,repeat,category,tp,fp,fn,tn,precision,recall,f1,break_even"
    )
    assert len(metrics) == 2 * 2 * 3 * 4
    per_repeat = np.reshape([float(row["f1"]) for row in metrics[:12]], (3, 4)).mean(axis=1)
    summary = read_csv(results / "summary.csv")[0]
    assert float(summary["macro_f1_sd"]) == pytest.approx(per_repeat.std(ddof=1), abs=1e-5)
    first = read_csv(results / "reproduction.csv")[0]
    assert (first["method"], first["size"], first["published"]) == ("CW", "20", "0.211")
    assert float(first["difference"]) == pytest.approx(float(summary["macro_f1_mean"]) - 0.211)
    for name in ("table.md", "table.tex", "../terminal.txt"):
        assert says((results / name).read_text(), "ModApte", "240 training", "120 test")

    provenance = json.loads((results / "provenance.json").read_text())
    assert provenance["corpus"]["edition"] == "official"
    assert len(provenance["corpus"]["checksum"]) == 64
    assert provenance["config"]["sampling"] == "balanced"
    assert provenance["seeds"]["seed"] == 0
    assert provenance["versions"]["numpy"] == np.__version__


def test_the_terminal_shows_the_table_and_the_log_keeps_the_jobs(finished):
    terminal = (finished.folder / "terminal.txt").read_text()
    assert "SampleSize" in terminal
    assert "In results/" in terminal
    assert len(terminal.splitlines()) < 40
    assert "train CW 20" in finished.finished()


def test_a_second_run_does_nothing(project):
    done = project.run()
    assert "Nothing to be done" in done.stderr
    assert "SampleSize" in done.stdout


def test_a_bad_setting_stops_the_run_with_one_line(tmp_path):
    done = Project.create(tmp_path).run("--config", "svm={sigam: 1}", check=False)
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()[1:]
    assert re.match(r"Error: svm\.sigam: unknown.*'sigma'", line)
    assert not (tmp_path / "results").exists()


@pytest.mark.slow
def test_a_failed_job_shows_its_cause_on_the_terminal_and_in_its_log(project):
    done = project.run("--config", "sample_sizes=[1000]", check=False)
    cause = "sample_sizes", "1000", "more than"
    assert done.returncode == 1
    assert says(done.stderr, *cause)
    assert says((project.folder / "results" / "logs" / "split" / "1000.log").read_text(), *cause)
    assert len(done.stderr.splitlines()) <= 5


@pytest.mark.slow
def test_a_tiny_sample_gives_a_warning_and_no_nan(project):
    done = project.run("table", "--config", "sample_sizes=[1]", "methods=[EW]")
    assert says(done.stdout, "12 of 12", "size 1")
    for name in ("table.csv", "metrics.csv", "summary.csv"):
        assert "nan" not in (project.folder / "results" / name).read_text()


@pytest.mark.slow
def test_the_outdir_keeps_its_edition(project):
    aptemod = project.folder / "aptemod"
    for part in ("training", "test"):
        (aptemod / part).mkdir(parents=True)
    (aptemod / "training" / "1").write_text("wheat")
    (aptemod / "test" / "2").write_text("oil")
    (aptemod / "cats.txt").write_text("training/1 grain\ntest/2 crude\n")
    project.configure(corpus={"reuters": "aptemod"})
    assert "editions never mix" in project.run("parse", check=False).stderr
    project.configure(corpus={"edition": "aptemod"})
    project.run("parse")
    assert '"aptemod"' in (project.folder / "results" / "work" / "description.json").read_text()
