"""`predict` gives the user's own file back, with columns added."""

import csv
import io
import sys
import zipfile
from datetime import datetime

import openpyxl
import pytest
from openpyxl.styles import Font

from command_line import command, rows_of
from messages import says
from project import checked, environment, read_csv
from termkernel import TermKernelClassifier

TRAINING = "text,label\nparcel is late,delivery\nparcel lost,delivery\nwrong invoice,billing\n"
KEEP = 'id,phone,who,body\n007,+44 20 7946,@anna,"- parcel\nlost"\n,,,\n1e5,  x  ,NA,\n'


@pytest.fixture(autouse=True)
def model(save, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command("fit --method T -o m", save(TRAINING, "training.csv"))


def predicted(result):
    return [row["predicted"] for row in rows_of(result)]


@pytest.mark.parametrize(
    ("encoding", "written"),
    [("utf-8", "utf-8"), ("utf-8-sig", "utf-8-sig"), ("utf-16", "utf-16"), ("cp1252", "utf-8")],
)
@pytest.mark.parametrize(("delimiter", "end"), [(";", "\r\n"), ("\t", "\n"), ("|", "\n")])
def test_a_csv_keeps_its_form(save, tmp_path, encoding, written, delimiter, end):
    lines = [delimiter.join(row) for row in (["id", "sum", "body"], ["1", "2,5", "Größe parcel"])]
    command("predict m -o o.csv", save(end.join(lines) + end, encoding=encoding))
    start = f"{lines[0]}{delimiter}predicted{delimiter}score{end}{lines[1]}{delimiter}delivery"
    assert (tmp_path / "o.csv").read_bytes().startswith(start.encode(written))


def test_the_suffix_chooses_another_format_and_standard_output_is_plain_csv(save, tmp_path):
    command("predict m -o o.csv", save("id\ttext\n1\tparcel\n", "t.tsv"))
    assert read_csv(tmp_path / "o.csv")[0]["text"] == "parcel"
    printed = command("predict m", save("id;text\r\n1;parcel\r\n", encoding="utf-8-sig"))
    assert printed.stdout_bytes.startswith(b"id,text,predicted,score\n1,parcel,")


def test_escapes_are_counted_and_raw_keeps_every_cell(save):
    escaped = command("predict m", save(KEEP))
    assert rows_of(escaped)[0]["phone"] == "'+44 20 7946"
    assert says(escaped.stderr, "3", "spreadsheet")
    raw = command("predict m --raw", save(KEEP))
    given, kept = (list(csv.reader(io.StringIO(text))) for text in (KEEP, raw.stdout))
    assert [row[:4] for row in kept] == given
    assert "spreadsheet" not in raw.stderr


def test_escaped_labels_read_back(save):
    rows = "text,label\ngood day,+\n@all good,+\nbad day,-\nbad luck,-\n"
    command("fit --method T -o m", save(rows))
    again = [f"{row['text']},{row['predicted']}\n" for row in rows_of(command("predict m t.csv"))]
    assert again[1] == "'@all good,'+\n"
    assert (
        "Warning: 1 text"
        in command("fit --method T -o m", save(rows + "".join(again) + "'@all good,'-")).stdout
    )
    assert sorted(TermKernelClassifier.load("m").classes_) == ["+", "-"]


def test_a_workbook_keeps_cells_formats_and_sheets(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.active
    for row in (
        ["Tickets"],
        ["zip", "day", "share", "twice", "body"],
        [501, datetime(2024, 3, 1), 0.15, "=C3*2", "parcel <lost>"],
        [],
        [2, None, None, "#N/A", "invoice"],
    ):
        sheet.append(row)
    for cell, form in zip(sheet[3], ["00000", "dd/mm/yyyy", "0%"], strict=False):
        cell.number_format = form
    sheet["F3"].font = sheet["J3"].font = Font(bold=True)
    book.create_sheet("Notes")["A1"] = "keep me"
    book.save("t.xlsx")
    for _ in range(2):
        command("predict m t.xlsx -o o.xlsx")

    def cells(sheet):
        return [[(c.value, c.number_format, c.font.b) for c in row] for row in sheet["A1:E5"]]

    after = openpyxl.load_workbook("o.xlsx")
    assert cells(after.active) == cells(openpyxl.load_workbook("t.xlsx").active)
    assert [cell.value for cell in after.active["F"]] == [
        None,
        "predicted",
        "delivery",
        None,
        "billing",
    ]
    assert (after.active["G3"].data_type, after.active["J3"].font.b) == ("n", True)
    with zipfile.ZipFile("t.xlsx") as old, zipfile.ZipFile("o.xlsx") as new:
        changed = [name for name in old.namelist() if old.read(name) != new.read(name)]
    assert changed == ["xl/worksheets/sheet1.xml"]


def test_formulas_keep_their_values(save_excel):
    command("predict m -o o.xlsx", save_excel([["sum", "text"], [("1+2", 3), "parcel"]]))
    for data_only, first in ((True, 3), (False, "=1+2")):
        sheet = openpyxl.load_workbook("o.xlsx", read_only=True, data_only=data_only).active
        assert list(sheet.values)[1][:3] == (first, "parcel", "delivery")


def test_parquet_keeps_its_types_also_without_pandas(tmp_path):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    own = arrow.table(
        {
            "when": arrow.array([1_700_000_000_123_456_789, None], arrow.timestamp("ns", "UTC")),
            "small": arrow.array([1, None], "int8"),
            "kind": arrow.array(["a", "a"]).dictionary_encode(),
            "text": ["parcel", None],
        },
        metadata={"owner": "me"},
    )
    parquet.write_table(own, "t.parquet")
    (tmp_path / "pandas.py").write_text("raise ImportError")
    words = [sys.executable, "-m", "termkernel", "predict", "m", "t.parquet", "-o", "o.parquet"]
    checked(words, tmp_path, environment())
    after = parquet.read_table("o.parquet")
    assert after.select(own.column_names).equals(own)
    assert after.schema.metadata == {b"owner": b"me"}
    assert after["predicted"].to_pylist() == ["delivery", None]
    assert after["score"].type == "double"
    assert ".123456789" in rows_of(command("predict m t.parquet"))[0]["when"]


@pytest.mark.parametrize(
    "lines",
    [
        ["my parcel is lost", "wrong invoice", "question", "text,label"],
        ["Hello, my parcel is lost"],
        ["question"],
        ["Hello, question", "one;two", '"open quote', "__label__a parcel"],
    ],
)
def test_lines_on_standard_input_are_texts(lines):
    rows = rows_of(command("predict m", input="\n".join(lines)))
    assert [row["text"] for row in rows] == lines


@pytest.mark.parametrize("start", ["text\n", "id;Body\n1;", "id, text\n1, ", '"id","text"\n1,'])
def test_unless_the_first_is_a_header(start):
    assert predicted(command("predict m", input=f"{start}parcel\n")) == ["delivery"]


def test_no_header(save):
    assert len(predicted(command("predict m --no-header", input="question\nparcel\n"))) == 2
    rows = rows_of(command("predict m --no-header", save("7,parcel lost\n8,wrong invoice\n")))
    assert [(row["1"], row["predicted"]) for row in rows] == [("7", "delivery"), ("8", "billing")]


@pytest.mark.parametrize(
    ("flags", "header", "third"),
    [("--text feedback", "feedback", "question,review"), ("", "body", "text,topic")],
)
def test_usual_names_in_the_data_are_no_header(save, flags, header, third):
    rows = f"id,{header},type,channel\n1,parcel,a,b\n2,invoice,a,b\n3,parcel,{third}\n4,invoice,a,b"
    assert predicted(command(f"predict m {flags}", save(rows))) == ["delivery", "billing"] * 2


def test_rows_without_a_known_term_are_counted_and_pass_no_minimum():
    guessed = command("predict m", input="parcel\nxyzzy\n")
    assert all(predicted(guessed))
    assert says(guessed.stderr, "1", "no term")
    assert predicted(command("predict m --min-score -9", input="parcel\nxyzzy\n")) == [
        "delivery",
        "",
    ]


def test_explain_decodes_standard_input_like_a_file():
    assert "parcel" in command("explain m -", input="my parcel".encode("utf-16")).stdout
