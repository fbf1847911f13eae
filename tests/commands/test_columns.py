"""`--column` and `--vectors`."""

import json

import numpy as np
import pandas as pd
import pytest

from command_line import command, rows_of
from messages import says
from orders import COLUMNS, orders
from project import read_csv, termkernel
from termkernel import TermKernelClassifier, TermKernelError, read
from termkernel.data import streaming

FLAGS = " ".join(f"--column {name}" for name in COLUMNS)
X, Y = orders(120)
NEW, TRUTH = orders(60, seed=1)


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X.assign(label=Y).to_csv("old.csv", index=False)
    NEW.assign(label=TRUTH).to_csv("new.csv", index=False)


def scores(result):
    return [float(row["score"]) for row in rows_of(result)]


def test_nothing_changes_without_the_flag_and_a_note_names_the_columns():
    X.assign(label=Y, id=range(120)).to_csv("old.csv", index=False)
    said = command("fit old.csv -o m").output
    assert "'subject', 'price', 'shop', 'member', 'opened' might help" in said
    plain = TermKernelClassifier().fit(X.body, Y)
    assert np.array_equal(
        TermKernelClassifier.load("m").decision_function(NEW.body),
        plain.decision_function(NEW.body),
    )


def test_the_commands_read_a_table_as_the_library_does(monkeypatch):
    said = command(f"fit old.csv {FLAGS} -o m").output
    for line in ("price: number", "shop: category", "member: boolean", "opened: date"):
        assert line in said
        assert line in command("explain m").output
    model = TermKernelClassifier().fit(X[["body", *COLUMNS]], Y)
    assert TermKernelClassifier.load("m").decision_function(NEW) == pytest.approx(
        model.decision_function(NEW)
    )

    expected = scores(command("predict m new.csv"))
    german = NEW.assign(opened=NEW.opened.dt.strftime("%d.%m.%Y"))
    german.to_csv("de.csv", sep=";", decimal=",", index=False)
    with pytest.raises(TermKernelError, match=r"row 2.*'price'.*contradicts"):
        command("predict m de.csv")
    model.save("m")  # it has learned from typed cells, and so has no notation
    NEW.to_excel("new.xlsx", index=False)
    NEW.to_parquet("new.parquet")
    monkeypatch.setattr(streaming, "ROWS_AT_ONCE", 25)
    assert scores(command("predict m de.csv new.xlsx new.parquet")) == pytest.approx(
        3 * expected, abs=2e-4
    )

    found = json.loads(command("evaluate m new.csv --json").stdout)
    assert found["accuracy"]["value"] == pytest.approx(model.score(NEW, TRUTH))
    assert set(json.loads(command("estimate m old.csv new.csv --by shop --json").stdout)) == set(
        X.shop
    )
    table = read("old.csv", column=COLUMNS)
    assert table[list(table.attrs["kinds"])].price.equals(X.price)

    NEW.assign(label=TRUTH).drop(columns="price").to_csv("less.csv", index=False)
    NEW.assign(label=TRUTH, price="cheap").to_csv("other.csv", index=False)
    for name in ("predict", "evaluate", "estimate"):
        with pytest.raises(TermKernelError, match=r"less.csv lacks the column 'price'"):
            command(f"{name} m less.csv")
        with pytest.raises(TermKernelError, match=r"other.csv, row 2: the column 'price' holds"):
            command(f"{name} m other.csv")


def test_a_sheet_goes_out_and_comes_back():
    X.assign(label=Y[:60], body="see below").to_csv("some.csv", index=False)
    command(f"suggest some.csv {FLAGS} -n 10 -o s.xlsx")
    pd.read_excel("s.xlsx").assign(label="calm").to_excel("s.xlsx", index=False)
    said = command(f"check some.csv s.xlsx {FLAGS} -o c.csv").output
    assert says(said, "70 labelled", "50 without")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--column prize", "no column 'prize'.*Did you mean 'price'"),
        ("--column label", "holds the labels"),
        ("--column price:numeric", "no kind.*'number'"),
        ("--column shop:number", "row 2: the column 'shop' holds"),
        ("--vectors shop", "no whole list"),
        ("--vectors none.npy", "none.npy does not exist"),
        ("--vectors short.npy", "short.npy.* 119 vectors.* 120 rows"),
        ("--vectors flat.npy", r"shape \(120,\)"),
        ("--vectors pickled.npy", "no .npy file of numbers"),
    ],
)
def test_refusals(flags, cause):
    np.save("short.npy", np.ones((119, 2)))
    np.save("flat.npy", np.ones(120))
    np.save("pickled.npy", np.full((120, 2), None))
    with pytest.raises(TermKernelError, match=cause):
        command(f"fit old.csv {flags} -o m")


def test_guards_are_printed():
    X.assign(label=Y, team=Y.str[0], row=range(120)).to_csv("old.csv", index=False)
    said = command("fit old.csv --column team --column row -o m").output
    assert "'team' alone gives the label" in said
    assert says(said, "'row'", "numbers", "left out")


def test_vectors_from_a_file_or_a_column_need_no_text():
    rng = np.random.default_rng(0)
    old, new = (
        rng.normal(size=(len(y), 5)) + 6 * y.eq("calm").to_numpy()[:, None] for y in (Y, TRUTH)
    )
    np.save("old.npy", old)
    np.save("new.npy", new)
    np.save("wide.npy", np.c_[new, new])
    pd.DataFrame({"label": Y}).to_csv("labels.csv")
    pd.DataFrame({"label": Y, "e": old.tolist()}).to_csv("lists.csv", index=False)
    NEW.assign(e=new.tolist()).to_csv("new_lists.csv", index=False)

    assert "vector of 5 numbers" in command("fit labels.csv --vectors old.npy -o m").output
    command("fit lists.csv --vectors e -o m2")
    predicted = command("predict m new.csv --vectors new.npy")
    assert [row["predicted"] for row in rows_of(predicted)] == TRUTH.tolist()
    for other in (
        "m2 new_lists.csv",
        "m new_lists.csv --vectors e",
        "m2 new.csv --vectors new.npy",
    ):
        assert scores(command(f"predict {other}")) == scores(predicted)
    assert "accuracy 1.000" in command("evaluate m new.csv --vectors new.npy").output

    for flags, cause in (
        ("", "Give its file with --vectors"),
        ("--vectors old.npy", "120 vectors, but the data has 60 rows"),
        ("--vectors wide.npy", "length 10, where it should be 5"),
    ):
        for name in ("predict", "evaluate"):
            with pytest.raises(TermKernelError, match=cause):
                command(f"{name} m new.csv {flags}")


RIVAL = """
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

def build():
    price = make_column_transformer(("passthrough", ["price"]))
    return make_pipeline(price, DecisionTreeClassifier())
"""


@pytest.mark.slow
def test_the_workflow_learns_from_columns_and_reruns_for_new_vectors(tmp_path):
    (tmp_path / "rival.py").write_text(RIVAL)
    (tmp_path / "config.yaml").write_text(
        "definitions: {TREE: {estimator: 'rival.py:build', columns: true}}"
    )
    np.save("v.npy", np.random.default_rng(0).normal(size=(180, 3)))
    run = f"run old.csv --test new.csv {FLAGS} --vectors v.npy"
    run += " --methods T,AUTO,TREE --sizes all --repeats 1"
    assert "price (number)" in termkernel(tmp_path, *run.split()).stdout
    assert "the column “price”" in (tmp_path / "results/report.html").read_text()
    (row,) = read_csv(tmp_path / "results/table.csv")
    assert float(row["AUTO"]) > float(row["T"]) + 0.1

    vectors = list(np.load("v.npy"))
    model = TermKernelClassifier().fit(X[["body", *COLUMNS]].assign(vectors=vectors[:120]), Y)
    decisions = np.load("results/decisions/AUTO/all.npz")
    predicted = decisions["categories"][decisions["values"][0].argmax(axis=1)]
    assert predicted.tolist() == model.predict(NEW.assign(vectors=vectors[120:])).tolist()

    assert "Nothing to be done" in termkernel(tmp_path, *run.split()).stderr
    np.save("v.npy", np.zeros((180, 3)))
    assert "train" in termkernel(tmp_path, *run.split(), "-n").stdout
