"""`--classes` on the command line and in the experiment."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook

from command_line import command, rows_of
from messages import says
from project import CHECKOUT, read_csv, termkernel
from termkernel import TermKernelError, compare
from termkernel.model import training

CLASSES = ["account", "billing", "delivery", "faults"]


@pytest.fixture(autouse=True)
def _among_the_examples(tmp_path, monkeypatch):
    shutil.copytree(CHECKOUT / "examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.mark.usefixtures("stand_ins")
def test_from_a_list_to_a_sheet_and_back(tmp_path):
    said = command("fit inbox.csv --classes classes.csv -o m").output
    assert "Trained AUTO-MAX" in said
    assert "no expected accuracy" in said
    assert "Expect" not in said
    predicted = command("predict m new.csv")
    assert list(rows_of(predicted)[0]) == ["ticket", "body", "predicted", "score"]
    assert "guesses" in predicted.stderr
    assert json.loads(command("evaluate m later.csv --json").stdout)["from_names_alone"]

    said = command("suggest inbox.csv --classes classes.csv -n 8 -o s.xlsx").output
    assert "inbox.csv s.xlsx --classes classes.csv" in said
    book = load_workbook("s.xlsx")
    offered = {cell.value for tab in book.worksheets[1:] for row in tab.rows for cell in row}
    (drop_down,) = book.active.data_validations.dataValidation
    assert all(name in offered or name in drop_down.formula1 for name in CLASSES)
    sheet = pd.read_excel("s.xlsx")
    assert set(sheet.model_guess) == set(CLASSES)
    assert sheet.label.isna().all()

    # An untouched sheet adds no label, and a misspelt one is named.
    said = command("fit inbox.csv s.xlsx --classes classes.csv -o m").output
    assert says(said, "90 documents", "without a label")
    sheet.assign(label=["biling", *[None] * 7]).to_csv("s.csv", index=False)
    with pytest.raises(TermKernelError, match=r"classes.csv lacks the label 'biling'"):
        command("fit inbox.csv s.csv --classes classes.csv -o m")
    sheet.assign(label=["Billing", *[None] * 7]).to_csv("s.csv", index=False)
    said = command("fit inbox.csv s.csv --classes classes.csv -o m").output
    assert "1 labelled" in said
    assert "new class" not in said


def test_the_list_is_never_written_over():
    with pytest.raises(TermKernelError, match=r"classes\.csv"):
        command("suggest inbox.csv --classes classes.csv -o classes.csv")
    assert len(read_csv(CHECKOUT / "examples/classes.csv")) == len(pd.read_csv("classes.csv"))


def test_without_the_extra_it_says_which_to_install(monkeypatch):
    monkeypatch.setattr(training, "has_extra", lambda: False)
    with pytest.raises(TermKernelError, match=r'pip install ".\[embed\]"'):
        command("fit inbox.csv --classes classes.csv -o m")
    assert "Trained AUTO," in command("fit later.csv --classes classes.csv -o m").output


def test_a_file_without_labels_points_to_the_list():
    with pytest.raises(TermKernelError, match="--classes"):
        command("fit inbox.csv -o m")


@pytest.mark.slow
def test_real_encoders_point_out_an_idle_class_and_synonyms(save):
    save("\n".join([*CLASSES, "astronomy", "shipping"]), "six.txt")
    said = command("fit inbox.csv --classes six.txt -o m").output
    assert "'astronomy'" in next(line for line in said.splitlines() if "hardly any text" in line)
    assert "by their names: 'delivery' and 'shipping'." in said
    assert "Warning" not in command("fit inbox.csv --classes classes.csv -o m").output


@pytest.mark.usefixtures("stand_ins")
def test_size_0_is_the_same_when_the_pools_labels_are_shuffled():
    tickets = pd.read_csv("tickets.csv")
    pool, test = tickets[:90], tickets[90:]
    shuffled = pool.assign(queue=np.random.default_rng(0).permutation(pool.queue))
    corpora = {"true": (pool, test), "shuffled": (shuffled, test)}
    found = compare(corpora, ["T", "AUTO-MAX"], [0, 40], repeats=1)
    scores = found.summary.set_index(["method", "size", "Corpus"]).sort_index()
    at_0, at_40 = (scores.loc["AUTO-MAX", size] for size in ("0", "40"))
    assert at_0.loc["true"].equals(at_0.loc["shuffled"])
    assert at_40.macro_f1_mean["true"] > at_40.macro_f1_mean["shuffled"] + 0.1
    assert found.table.set_index("SampleSize").loc["0", "T"].isna().all()


@pytest.mark.parametrize(
    ("methods", "sizes", "cause"),
    [(["T"], [0, 20], "Add AUTO-MAX"), (["T", "AUTO-MAX"], [0], "T needs labels")],
)
def test_size_0_needs_a_method_that_can_use_it(methods, sizes, cause):
    with pytest.raises(TermKernelError, match=cause):
        compare("tickets.csv", methods, sizes)


@pytest.mark.slow
@pytest.mark.usefixtures("stand_ins")
def test_size_0_in_the_workflow(tmp_path):
    run = "run inbox.csv tickets.csv --test later.csv --methods T,AUTO-MAX --sizes 0,8 --repeats 3"
    words = [*run.split(), "--classes", "classes.csv", "--cores", "2"]
    termkernel(tmp_path, *words)
    first, second = read_csv(tmp_path / "results/table.csv")
    assert (first["SampleSize"], first["T"], second["SampleSize"]) == ("0", "", "8")
    assert float(first["AUTO-MAX"]) > 0.25
    assert not (tmp_path / "results/decisions/T/0.npz").exists()

    assert "Nothing to be done" in termkernel(tmp_path, *words).stderr
    with (tmp_path / "classes.csv").open("a") as classes:
        classes.write("other,Anything else\n")
    assert "train" in termkernel(tmp_path, *words, "-n").stdout
