"""The experiment gives a method a machine's labels for the training split, and no others."""

import numpy as np
import pandas as pd
import pytest

import termkernel
from mails import TEAMS, mails
from project import Project, read_csv
from termkernel import TermKernelError
from workflow.test_reruns import cells

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

ROWS = mails(200, telling=0.9).assign(split=["train"] * 140 + ["test"] * 60)
ROWS["gpt"] = ROWS.label
CORPUS = {"machine_label": "gpt", "split_column": "split"}
OTHER = dict(zip(TEAMS, np.roll(TEAMS, 1), strict=True))


def compared(rows, methods=("AUTO", "AUTO-machine"), sizes=(0, 6, "all")):
    found = termkernel.compare({"path": rows} | CORPUS, list(methods), list(sizes), repeats=1)
    return found.table.set_index("SampleSize").drop(columns="Corpus")


@pytest.mark.slow
def test_they_help_at_every_size_and_those_of_test_rows_are_never_read():
    table = compared(ROWS)
    assert table["AUTO-machine"].min() > 0.9 > table.AUTO["6"]
    assert table["AUTO-machine"]["all"] == table.AUTO["all"]
    # Nor may they come in by unlabelled copies of the test rows.
    is_test = ROWS.split == "test"
    spoiled = ROWS.assign(gpt=ROWS.gpt.mask(is_test, ROWS.gpt.map(OTHER)))
    copies = pd.concat([spoiled[is_test].assign(label=None, split="train")] * 3)
    scores = [
        compared(pd.concat([rows, copies.assign(gpt=answers)]), ["T-machine"], [6])
        for rows, answers in [(spoiled, copies.gpt), (ROWS, None)]
    ]
    assert scores[0].equals(scores[1])


def test_a_method_that_needs_them_says_so():
    with pytest.raises(TermKernelError, match=r"corpus\.machine_label"):
        termkernel.compare(ROWS, {"MINE": {"base": "T", "machine_labels": True}}, [6])


@pytest.mark.slow
def test_new_machine_labels_rerun_exactly_their_cells(tmp_path):
    ROWS.to_csv(tmp_path / "a.csv", index=False)
    (tmp_path / "config.yaml").write_text("{methods: [AUTO, AUTO-machine], repeats: 1}")
    project = Project(tmp_path)
    project.configure(sample_sizes=[6], corpus={"path": "a.csv"} | CORPUS)
    project.run(cores=1)
    assert "AUTO-machine§" in (tmp_path / "results/table.md").read_text()
    (row,) = read_csv(tmp_path / "results/table.csv")
    in_memory = compared(ROWS, sizes=[6]).iloc[0]
    assert [float(row[name]) for name in in_memory.index] == pytest.approx(in_memory, abs=1e-3)

    answers = ROWS.gpt.mask(ROWS.index < 9, "I cannot tell")
    ROWS.assign(gpt=answers).to_csv(tmp_path / "a.csv", index=False)
    assert project.planned() == {"machine_labels"} | cells("train", ["AUTO-machine"], [6])
    ROWS.assign(label=ROWS.label.map(OTHER)).to_csv(tmp_path / "a.csv", index=False)
    assert project.planned() > {"parse", "machine_labels", "train AUTO 6"}
