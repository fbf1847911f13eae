"""Every row comes out, and whatever a person typed survives."""

import json
import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from command_line import command, rows_of
from frames import read_and_warnings
from messages import says
from termkernel import TermKernelClassifier, TermKernelError
from tickets import LATER, TICKETS, as_csv

OPEN = [[f"{word} question {n}", ""] for n, word in enumerate(["invoice", "parcel"] * 8)]


@pytest.fixture(autouse=True)
def folder(save, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TERMKERNEL_CACHE", str(tmp_path / "cache"))
    save(as_csv([["text", "label"], *TICKETS, *OPEN]))
    save("day,customer,text\n5,ann,Where is my parcel\n9,bob,Wrong invoice\n", "jan.csv")
    save("text;day;shop\nWhere is my parcel;5;north\n;7;south\n", "feb.csv")
    save(as_csv([["text", "label"], *LATER]), "later.csv")
    command("fit t.csv --method LINEAR --calibrate -o m")
    return tmp_path


def copies():
    return sorted(path.name for path in Path().glob("*.kept-*"))


def test_as_many_rows_come_out_as_went_in_each_with_its_file_and_columns():
    rows = rows_of(command("predict m jan.csv feb.csv"))
    assert [list(row.values())[:6] for row in rows] == [
        ["5", "ann", "Where is my parcel", "", "jan.csv", "delivery"],
        ["9", "bob", "Wrong invoice", "", "jan.csv", "billing"],
        ["5", "", "Where is my parcel", "north", "feb.csv", "delivery"],
        ["7", "", "", "south", "feb.csv", ""],
    ]
    assert list(rows[0])[:6] == ["day", "customer", "text", "shop", "from_file", "predicted"]


@pytest.mark.parametrize("flags", ["", "--id-column id"])
def test_files_that_share_ids_or_texts_are_predicted_and_counted_whole(save, flags):
    save("id,text\n1,parcel late\n2,invoice wrong\n", "a/export.csv")
    save("id,text\n1,charged twice\n2,invoice wrong\n", "b/export.csv")
    data = f"m a/export.csv b/export.csv {flags}"
    rows = rows_of(command(f"predict {data}"))
    assert [row["from_file"] for row in rows] == ["a/export.csv"] * 2 + ["b/export.csv"] * 2
    assert "The shares among 4 texts" in command(f"estimate {data}").stderr


def test_a_fault_in_a_later_file_shows_before_any_output(save):
    save("a,b\n1,2\n", "odd.csv")
    with pytest.raises(TermKernelError, match=r"odd\.csv: no column.* text"):
        command("predict m jan.csv odd.csv -o out.csv")
    assert not Path("out.csv").exists()


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize("column", ["predicted", "checked"])
def test_typed_answers_are_kept_beside_the_new_predictions(suffix, column):
    line = f"predict m jan.csv --min-score 9 -o out.{suffix}"
    read, write = (pd.read_csv, "to_csv") if suffix == "csv" else (pd.read_excel, "to_excel")
    for round in (1, 2):
        command(line)
        edited = read(f"out.{suffix}").assign(**{column: f"typed {round}"})
        getattr(edited, write)(f"out.{suffix}", index=False)
        assert f"kept as out.kept-{round}.{suffix}" in command(line).stderr
        assert read(f"out.{suffix}").predicted.isna().all()
    assert [read(name)[column][0] for name in copies()] == ["typed 1", "typed 2"]


@pytest.mark.parametrize("lost", ["nothing", "cache", "attribute"])
def test_a_script_that_predicts_again_and_again_leaves_no_copies(folder, lost):
    for data in ("jan.csv", "feb.csv", "t.csv", "t.csv"):
        assert "kept" not in command(f"predict m {data} -o out.csv").stderr
        if lost == "attribute":
            shutil.copyfile("out.csv", "moved")
            Path("moved").replace("out.csv")
        if lost == "cache":
            if not os.listxattr("out.csv"):
                pytest.skip("this file system has no extended attributes")
            shutil.rmtree(folder / "cache" / "written")
    assert copies() == []


def test_predictions_of_unknown_history_are_kept_once_unless_nothing_changes():
    Path("same.csv").write_bytes(command("predict m jan.csv").stdout_bytes)
    command("predict m jan.csv -o same.csv")
    assert copies() == []
    for _ in range(2):
        Path("out.csv").write_text("text,predicted,score\nhello,typed,0\n")
        command("predict m jan.csv -o out.csv")
    assert copies() == ["out.kept-1.csv"]


def test_an_edited_page_is_kept():
    command("evaluate m later.csv -o page.html")
    Path("page.html").write_text(Path("page.html").read_text() + "my remark")
    assert "kept as page.kept-1.html" in command("evaluate m later.csv -o page.html").stderr
    assert Path("page.kept-1.html").read_text().endswith("my remark")


def test_a_killed_runs_part_file_is_cleared_and_a_running_ones_is_not():
    program = (
        "from pathlib import Path; from termkernel.io.saving import atomic_path\n"
        "with atomic_path(Path('out[1].csv')) as part: part.touch(); print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as writer:
        writer.stdout.readline()
        command("predict m jan.csv -o out[1].csv")
        assert len(list(Path().glob(".*.part"))) == 1
        writer.kill()
    command("predict m jan.csv -o out[1].csv")
    assert list(Path().glob(".*.part")) == []


@pytest.mark.parametrize("with_group", ["both", "texts", "labels"])
def test_groups_hold_when_the_labels_come_in_a_second_file(with_group):
    """Each customer signs their texts, and has one label, by the toss of a coin."""
    rng = random.Random(0)

    def word():
        return "".join(rng.choices("abcdefghijklmnop", k=6))

    customers = [(f"c{n}", f"{word()} {word()}", rng.choice("ab")) for n in range(24)]
    rows = [(who, f"{word()} {word()} {sign}", x) for who, sign, x in customers for _ in range(5)]
    table = pd.DataFrame(rows, columns=["customer", "text", "label"])
    table.to_csv("whole.csv", index=False)
    for name, columns in (("texts", ["text"]), ("labels", ["text", "label"])):
        group = ["customer"] if with_group in ("both", name) else []
        table[[*group, *columns]].to_csv(f"{name}.csv", index=False)

    def expected(data):
        with pytest.raises(TermKernelError, match="cannot support a promise"):
            command(f"fit {data} --group-column customer --accuracy 0.9 -o g")
        command(f"fit {data} --group-column customer -o g")
        return TermKernelClassifier.load("g").expected_

    assert expected("texts.csv labels.csv") == expected("whole.csv")


def test_codes_stay_text_in_a_sheet_and_each_new_class_is_named(save):
    codes = [[text, f"0{1 + n % 4}"] for n, (text, _) in enumerate(TICKETS)]
    save(as_csv([["text", "label"], *codes, *OPEN]), "codes.csv")
    command("suggest codes.csv --method T -n 7 -o next.xlsx")
    book = openpyxl.load_workbook("next.xlsx")
    cells = book.active["B"][1:]
    assert {(cell.value, cell.number_format) for cell in cells} == {(None, "@")}
    for cell, typed in zip(cells, [1, 2, 3, 4, "biling", "??", "01"], strict=True):
        cell.value = typed
    book.save("next.xlsx")
    named = "Warning: next.xlsx: this sheet brings the new classes '1', '2', '3', '4', '??', 'bil"
    assert named in command("fit codes.csv next.xlsx --method T -o n").stdout
    assert named in command("check codes.csv next.xlsx --method T -o again.csv").stdout


@pytest.mark.parametrize(
    "lost", [["picked_as"], ["picked_in_batch"], ["from_row"], ["picked_as", "picked_in_batch"]]
)
def test_a_lost_column_is_named_and_chosen_rows_stay_out_of_the_claims(lost):
    command("suggest t.csv --method T -n 6 -o next.csv")
    sheet = pd.read_csv("next.csv")
    sheet.assign(label=sheet.model_guess).drop(columns=lost).to_csv("next.csv", index=False)
    said = command("fit t.csv next.csv --method LINEAR -o n").stdout
    assert re.findall(r"Warning: next.csv: .*lost [^']*'(\w+)'", said) == lost
    assert says(said, "18 labelled", "2 classes", "10 without")
    assert TermKernelClassifier.load("n").expected_["rows"] == 12
    found = json.loads(command("evaluate m t.csv later.csv next.csv --json").stdout)
    assert found["chosen"] == 6
    assert any("has lost its column" in warning for warning in found["warnings"])


def test_a_sheet_whose_header_was_made_pretty_is_still_one(save):
    header = "Text,Label,Model Guess,Picked As,Picked In Batch,From Row"
    sheet = save(f"{header}\n{OPEN[0][0]},billing,,unsure,3,\n", "s.csv")
    found, warned = read_and_warnings("t.csv", sheet)
    assert (found.picked_as[12], found.picked_in_batch[12], warned) == ("unsure", 3, [])


def test_a_sheet_of_check_that_has_lost_label_was_says_so(save):
    sheet = save("text,label,why_listed,from_row\nwrong invoice,delivery,,\n", "sheet.csv")
    _, (warning,) = read_and_warnings("t.csv", sheet)
    assert says(warning, "lost", "'label_was'")


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_predictions_do_not_replace_a_sheet(suffix):
    command(f"suggest t.csv --method LINEAR -n 3 -o sheet.{suffix}")
    before = Path(f"sheet.{suffix}").read_bytes()
    with pytest.raises(TermKernelError, match="Give -o another name"):
        command(f"predict m t.csv -o sheet.{suffix}")
    assert Path(f"sheet.{suffix}").read_bytes() == before
    for data in (f"sheet.{suffix}", "t.csv"):  # the predictions for a sheet have its columns
        command(f"predict m {data} -o out.{suffix}")
    assert copies() == []
