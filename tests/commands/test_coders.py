"""Several coders, as users bring them: a file or a column for each."""

import json
from itertools import permutations
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import termkernel
from command_line import command
from messages import says
from project import CHECKOUT, read_csv
from termkernel import TermKernelClassifier, TermKernelError

TICKETS = pd.read_csv(CHECKOUT / "examples" / "tickets.csv")
TWELVE = TICKETS[TICKETS.queue.isin(["billing", "delivery"])].groupby("queue").head(6)
TEXTS, TRUTH = TWELVE.body.tolist(), TWELVE.queue.tolist()
OTHER = {"billing": "delivery", "delivery": "billing"}
THIRD = [*map(OTHER.get, TRUTH[:3]), *TRUTH[3:]]
CODERS = pd.DataFrame({"one": TRUTH, "two": TRUTH, "three": THIRD})
FILES = "one.csv two.csv three.csv --coders"
COLUMNS = "columns.csv --label one --label two --label three --coders"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, labels in CODERS.items():
        pd.DataFrame({"text": TEXTS, "label": labels}).to_csv(f"{name}.csv", index=False)
    CODERS.assign(text=TEXTS).to_csv("columns.csv", index=False)


@pytest.mark.parametrize("data", [FILES, COLUMNS])
def test_the_majority_is_learned_and_check_lists_the_disputes(data):
    said = command(f"fit {data} --method LINEAR -o m").stdout
    assert TermKernelClassifier.load("m").predict(TEXTS).tolist() == TRUTH
    assert says(said, "3 coders", "differ", "3", "12")
    assert "α is 0.67" in said
    assert "two coders agree on 83.3%" in said
    assert says(said, "model", "coder", "agree")

    assert "Fleiss's κ" in command(f"check {data} -o sheet.csv").stdout
    disputes = read_csv(Path("sheet.csv"))[:3]
    assert {row["text"] for row in disputes} == set(TEXTS[:3])
    for row in disputes:
        assert row["why_listed"].startswith("the coders differ (one")
        assert row.get("label", row.get("agreed_label")) == TRUTH[TEXTS.index(row["text"])]


def test_without_the_flag_a_later_file_corrects_an_earlier_one():
    found = termkernel.read("one.csv", "two.csv", "three.csv")
    assert found.label.tolist() == THIRD
    assert any("set coders=True" in note for note in found.attrs["notes"])
    with pytest.raises(TermKernelError, match=r"coder's.* --coders"):
        command(f"fit {COLUMNS.removesuffix('--coders')} -o m")


def test_the_order_of_files_and_rows_and_a_coders_own_columns_change_nothing():
    for name in CODERS:
        table = pd.read_csv(f"{name}.csv").assign(coder=name)
        table.label = table.label.str.upper() if name == "two" else table.label
        table.sample(frac=1, random_state=len(name)).to_csv(f"{name}.csv", index=False)
    for order in permutations(["one.csv", "two.csv", "three.csv"]):
        found = termkernel.read(*order, coders=True).set_index("text")
        assert (len(found), found.label[TEXTS].tolist()) == (12, TRUTH)
        assert found.attrs["coders"] == list(order)
        alpha = termkernel.agreement(found[list(order)]).alpha["(all)"]
        assert alpha == pytest.approx(termkernel.agreement(CODERS).alpha["(all)"])


@pytest.mark.parametrize(
    ("data", "column"),
    [("one.csv three.csv", "label"), ("columns.csv --label one --label three", "agreed_label")],
)
def test_ties_are_told_and_a_sheet_settles_them(data, column):
    said = command(f"check {data} --coders -o ties.xlsx").stdout
    assert says(said, "Warning", "ties", "by lot")
    assert "Cohen's κ" in said
    sheet = pd.read_excel("ties.xlsx")[:3]
    assert (set(sheet.text), sheet[column].isna().all()) == (set(TEXTS[:3]), True)
    offered = openpyxl.load_workbook("ties.xlsx").active.data_validations.dataValidation
    assert len(offered) == 1
    sheet.assign(**{column: "refund"}).to_csv("settled.csv", index=False)

    said = command(f"fit {data} settled.csv --coders --method LINEAR -o m").stdout
    assert TermKernelClassifier.load("m").predict(TEXTS).tolist() == ["refund"] * 3 + TRUTH[3:]
    assert "has settled: 3" in said
    assert says(said, "2 coders", "differ", "3", "12")  # their own labels stay as they were
    assert "by lot" not in said
    assert "flatter" not in said
    command(f"check {data} settled.csv --coders -o again.csv")
    assert not {row["text"] for row in read_csv(Path("again.csv"))} & set(TEXTS[:3])


def test_coders_may_skip_texts_and_fill_in_a_sheet_from_suggest():
    table = CODERS.assign(text=TEXTS).astype(object)
    table.loc[8:, ["one", "two", "three"]] = None
    table.loc[:1, "two"] = "NA"
    table.to_csv("columns.csv", index=False)
    command(f"suggest {COLUMNS} -n 4 -o sheet.csv")
    sheet = pd.read_csv("sheet.csv")
    sheet.drop(columns=["two", "three"]).assign(one="billing").to_csv("a.csv", index=False)
    sheet.assign(two="billing", three="delivery").to_csv("b.csv", index=False)
    options = {"label": list(CODERS), "coders": True}
    found = termkernel.read("columns.csv", "a.csv", "b.csv", **options)
    assert found[found.attrs["coders"]].count(axis=1).tolist() == [2, 2, *[3] * 10]
    assert set(found.label[8:]) == {"billing"}


def test_evaluate_sets_the_model_beside_the_coders():
    others = [" ".join(reversed(text.split())) for text in TEXTS]
    model = TermKernelClassifier("LINEAR").fit(others, CODERS, coders=True)
    model.save("m")
    for data in (FILES, COLUMNS):
        found = json.loads(command(f"evaluate m {data} --json").stdout)
        assert (found["accuracy"]["value"], found["agreement"]["disputes"]) == (1, 3)
        beside = found["model_agreement"]
        assert beside["model"]["agreement"]["value"] == pytest.approx(33 / 36)
        assert beside["coders"]["agreement"]["value"] == pytest.approx(30 / 36)
    assert termkernel.evaluate(model, TEXTS, None, coders=CODERS)["model_agreement"] == beside
    assert "Krippendorff" in command(f"evaluate m {FILES} --report page.html").stdout
    assert json.loads(command("evaluate m one.csv --json").stdout)["agreement"] is None


def test_python_keeps_the_labels_type_and_tells_of_ties():
    codes = (CODERS == "billing").astype(int).astype(float)
    codes.loc[codes.index[1:], "two"] = None
    with pytest.warns(UserWarning, match="2 tie"):
        found = termkernel.check(TEXTS, codes, coders=True)
    assert (set(found.index[:2]), found.index[2]) == ({1, 2}, 0)
    assert set(map(type, found.label)) == {int}
    model = TermKernelClassifier().fit(TEXTS, TRUTH, coders=codes)
    assert model.expected_["model_agreement"]["texts"] == 12
    with pytest.raises(TermKernelError, match=r"12 texts.* coders.* 5 rows"):
        TermKernelClassifier().fit(TEXTS, None, coders=codes[:5])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("one.csv", "two coders.* only 'one.csv'"),
        ("columns.csv --label one --label tow", "No file.*'tow'"),
        ("columns.csv --label one --label text", "both.* text.* label"),
    ],
)
def test_a_slip_is_named(data, message):
    with pytest.raises(TermKernelError, match=message):
        command(f"fit {data} --coders -o m")


def test_coders_without_a_common_text_are_warned_of():
    pd.read_csv("one.csv")[:6].to_csv("one.csv", index=False)
    pd.read_csv("two.csv")[6:].to_csv("two.csv", index=False)
    said = command("fit one.csv two.csv --coders --method LINEAR -o m").stdout
    assert says(said, "no row", "two coders")
    assert "α" not in said


def test_copies_of_a_text_are_paired_by_their_order_and_not_by_their_labels():
    codes = pd.DataFrame({"a": [*TRUTH, *["billing", "delivery"] * 3]})
    codes["b"] = [*TRUTH, *["delivery", "billing"] * 3]
    for name, labels in codes.items():
        table = pd.DataFrame({"text": [*TEXTS, *["Thank you"] * 6], "label": labels})
        table.to_csv(f"{name}.csv", index=False)
    said = command("fit a.csv b.csv --coders --method LINEAR -o m").stdout
    assert says(said, "2 coders", "differ", "6", "18")
    assert says(said, "ID column")


def test_a_sheet_settles_ties_wherever_it_is_named():
    command("check one.csv three.csv --coders -o sheet.csv -n 3")
    sheet = pd.read_csv("sheet.csv")
    for label in OTHER:
        sheet.assign(label=label).to_csv("settled.csv", index=False)
        found = termkernel.read("settled.csv", "one.csv", "three.csv", coders=True)
        assert set(found.label[found.text.isin(TEXTS[:3])]) == {label}
        assert len(found) == 12


def test_spellings_count_alike_in_files_and_in_python():
    typed = CODERS.assign(two=CODERS.two.str.title() + " ")
    pd.testing.assert_frame_equal(termkernel.agreement(typed), termkernel.agreement(CODERS))
    model = TermKernelClassifier("LINEAR").fit(TEXTS, typed, coders=True)
    assert model.predict(TEXTS).tolist() == TRUTH

    misspelt = CODERS.assign(two=CODERS.two.replace("billing", "bills"))
    with pytest.warns(UserWarning, match="only one coder gives .* 'bills'"):
        termkernel.agreement(misspelt)
    misspelt.assign(text=TEXTS).to_csv("columns.csv", index=False)
    assert "only one coder gives" in command(f"fit {COLUMNS} --method LINEAR -o m").stdout


def test_a_coders_file_without_a_label_column_is_warned_of():
    pd.DataFrame({"text": TEXTS, "mine": TRUTH}).to_csv("two.csv", index=False)
    assert "is no coder's" in command(f"fit {FILES} --method LINEAR -o m").stdout
