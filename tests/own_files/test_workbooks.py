"""In the user's own workbook, the added columns are seen, and stay with their rows."""

import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import openpyxl
import pytest
from openpyxl.worksheet.table import Table
from openpyxl.xml.constants import XLSM, XLSX

from command_line import command
from messages import says
from project import CHECKOUT
from tickets import TICKETS, as_csv

HEADER = ["text", "label"]


@pytest.fixture(autouse=True)
def model(save, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command("fit --method LINEAR -o m", save(as_csv([HEADER, *TICKETS])))


@pytest.fixture
def sheet():
    book = openpyxl.Workbook()
    for row in (HEADER, *TICKETS):
        book.active.append(row)
    book.create_sheet("Other")["A1"] = "keep me"
    return book.active


def predicted(sheet, flags=""):
    sheet.parent.save("t.xlsx")
    said = command(f"predict m t.xlsx -o o.xlsx {flags}").stderr
    book = openpyxl.load_workbook("o.xlsx")
    assert book["Other"]["A1"].value == "keep me"
    return book.active, said


def add_filter(sheet):
    sheet.auto_filter.ref = "A1:B13"


def add_table(sheet):
    sheet.add_table(Table(displayName="Tickets", ref="A1:B13"))


def test_a_filter_is_widened_and_another_sheets_is_not(sheet):
    add_filter(sheet)
    sheet.parent["Other"].auto_filter.ref = "A1:B13"
    assert predicted(sheet)[0].auto_filter.ref == "A1:D13"
    names = zipfile.ZipFile("o.xlsx").read("xl/workbook.xml").decode()
    assert "'Sheet'!$A$1:$D$13" in names
    assert "'Other'!$A$1:$B$13" in names


@pytest.mark.parametrize("between", [[], ["Column3", "R&D"]])
def test_a_table_takes_in_the_added_columns_and_those_between(sheet, between):
    add_table(sheet)
    sheet["D1"] = "R&D" if between else None
    after, _ = predicted(sheet)
    table, names = after.tables["Tickets"], [*HEADER, *between, "predicted", "score"]
    assert table.ref == table.autoFilter.ref == ("A1:F13" if between else "A1:D13")
    assert table.column_names == [cell.value for cell in after[1]] == names
    assert len({column.id for column in table.tableColumns}) == len(names)


def test_a_table_that_cannot_be_widened_is_left_whole_with_a_warning(sheet):
    add_table(sheet)
    sheet["D1"], sheet["D2"] = "code", "x"
    sheet.add_table(Table(displayName="Codes", ref="D1:D2"))
    after, said = predicted(sheet)
    assert dict(after.tables.items()) == {"Tickets": "A1:B13", "Codes": "D1:D2"}
    assert says(said, "Warning", "t.xlsx", "table", "cannot")


def test_the_results_lie_beyond_merged_cells(sheet):
    for row in range(1, 14):
        sheet.merge_cells(f"B{row}:F{row}")
    after, _ = predicted(sheet)
    assert [cell.value for cell in after["G"]] == ["predicted", *(label for _, label in TICKETS)]


def test_the_results_lie_in_no_hidden_column(sheet):
    sheet.column_dimensions.group("B", "XFD", hidden=True)
    after, _ = predicted(sheet)
    assert after["C1"].value == "predicted"
    runs = [(each.min, each.max, each.hidden) for each in after.column_dimensions.values()]
    assert runs == [(2, 2, True), (3, 4, False), (5, 16384, True)]


@pytest.mark.parametrize("has_formula", [False, True])
def test_without_a_header_the_other_sheet_stays(sheet, has_formula):
    sheet.delete_rows(1)
    sheet.parent["Other"]["B1"] = "=Sheet!A1" if has_formula else None
    for _ in range(2):
        after, said = predicted(sheet, "--no-header --text 1")
    header = [] if has_formula else [("1", "2", "predicted")]
    assert [row[:3] for row in after.values] == [*header, *((*row, row[1]) for row in TICKETS)]
    assert ("predicted, score" in said) == has_formula


def test_a_workbook_with_macros_becomes_a_valid_one_without(sheet):
    sheet.parent.save("plain.xlsx")
    link = '<Relationship Id="rId9" Type="http://example.org/vbaProject" Target="vbaProject.bin"/>'
    kind = '<Default Extension="bin" ContentType="application/vnd.ms-office.vbaProject"/>'
    with zipfile.ZipFile("plain.xlsx") as plain, zipfile.ZipFile("t.xlsm", "w") as macros:
        for name in plain.namelist():
            content = plain.read(name).decode().replace(XLSX, XLSM)
            if name == "xl/_rels/workbook.xml.rels":
                content = content.replace("</Relationships>", f"{link}</Relationships>")
            macros.writestr(name, content.replace("</Types>", f"{kind}</Types>"))
        macros.writestr("xl/vbaProject.bin", b"\xd0\xcf")
    assert says(command("predict m t.xlsm -o o.xlsx").stderr, "cannot", "macros")
    with zipfile.ZipFile("o.xlsx") as output, zipfile.ZipFile("plain.xlsx") as plain:
        assert output.namelist() == plain.namelist()
        changed = [name for name in plain.namelist() if output.read(name) != plain.read(name)]
    assert changed == ["xl/worksheets/sheet1.xml"]


@pytest.mark.slow
@pytest.mark.skipif(not (shutil.which("soffice") or os.environ.get("CI")), reason="no LibreOffice")
@pytest.mark.parametrize("prepare", [add_filter, add_table])
def test_sorting_in_libreoffice_keeps_each_prediction_with_its_row(sheet, prepare):
    prepare(sheet)
    header, *rows = predicted(sheet)[0].values
    script = CHECKOUT / "tests" / "sort_in_libreoffice.py"
    subprocess.run(["/usr/bin/python3", script, "o.xlsx", "sorted.xlsx"], check=True, timeout=120)
    assert list(openpyxl.load_workbook(Path("sorted.xlsx")).active.values) == [
        header,
        *sorted(rows),
    ]
    assert rows != sorted(rows)
