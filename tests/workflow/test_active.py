"""Chosen beside random labels, from several files, through the real workflow."""

import json
import shutil

import pandas as pd
import pytest

from project import CHECKOUT, Project, termkernel

TICKETS = pd.read_csv(CHECKOUT / "examples" / "tickets.csv")
CONFIG = """
methods: [EW, EW-active]
sample_sizes: [15, 30]
repeats: 3
evaluation: {scheme: validation, baseline: EW}
corpus: {path: [a.csv, b.csv], group_column: who}
"""
SUMMARIES = {"evaluate", "aggregate", "compare", "table", "plot", "report", "provenance"}


@pytest.fixture
def project(tmp_path):
    table = TICKETS.assign(who=TICKETS.ticket // 2)
    table.assign(queue=table.queue[:60]).to_csv(tmp_path / "a.csv", index=False)
    table[60:].to_csv(tmp_path / "b.csv", index=False)
    (tmp_path / "config.yaml").write_text(CONFIG)
    return Project(tmp_path)


@pytest.mark.slow
def test_a_run_sets_chosen_beside_random_labels_and_goes_on_from_its_last_batch(project):
    said = termkernel(project.folder, "run", "a.csv", "b.csv").stdout
    assert "Read a.csv + b.csv: 95 training and 25 validation" in said
    assert "EW-active†" in said
    results = project.folder / "results"
    small, large = (
        json.loads((results / f"samples/EW-active/{n}.json").read_text()) for n in (15, 30)
    )
    assert [draw["ids"] for draw in small] == [draw["ids"][:15] for draw in large]
    assert len({frozenset(draw["ids"]) for draw in large}) == 3
    assert "Labels saved by choosing: " in (results / "report.html").read_text()

    assert project.planned() == set()
    project.configure(sample_sizes=[15, 30, 50])
    cells = {f"{r} {m} 50" for r in ("weights", "train") for m in ("EW", "EW-active")}
    batches = {"split 50", "choose EW-active 40", "choose EW-active 50"}
    assert project.planned() == cells | batches | SUMMARIES
    project.configure(sample_sizes=[15, 30], svm={"C": 1})
    assert {job for job in project.planned() if job.startswith(("choose", "split"))} == {
        f"choose EW-active {size}" for size in (10, 15, 20, 30)
    }


@pytest.mark.slow
def test_sampling_active_is_the_twin_and_reruns_exactly(project):
    project.configure(methods=["AUTO-active"], sample_sizes=[20], evaluation={"baseline": "auto"})
    project.run("split_all")
    twin = (project.folder / "results/samples/AUTO-active/20.json").read_bytes()
    shutil.rmtree(project.folder / "results")
    project.configure(methods=["AUTO"], sampling="active", sample_sizes=[20, "all"])
    project.run(cores=1)
    assert (project.folder / "results/samples/AUTO/20.json").read_bytes() == twin
    assert "To see how many that saves" in (project.folder / "results/report.html").read_text()
