import io
import re
import sys
import zipfile

import openpyxl
import pytest
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS


@pytest.fixture
def save_workbook(tmp_path):
    def save_workbook(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "t.xlsx")
        return tmp_path / "t.xlsx"

    return save_workbook


@pytest.fixture
def save_excel(save_workbook):
    """As Excel saves: texts in a shared table, and formulas (here tuples) with their values."""

    def save_excel(rows):
        path, strings = save_workbook(Data=[["a"]]), []

        def cell(value):
            if isinstance(value, tuple):
                return "<c><f>{}</f><v>{}</v></c>".format(*value)
            strings.append(f"<si><t>{value}</t></si>")
            return f'<c t="s"><v>{len(strings) - 1}</v></c>'

        data = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
        with zipfile.ZipFile(path) as book:
            parts = {name: book.read(name).decode() for name in book.namelist()}
        sheet, types = "xl/worksheets/sheet1.xml", "[Content_Types].xml"
        parts[sheet] = re.sub("<row.*</row>", data, parts[sheet])
        parts["xl/sharedStrings.xml"] = f'<sst xmlns="{SHEET_MAIN_NS}">{"".join(strings)}</sst>'
        if SHARED_STRINGS not in parts[types]:
            entry = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{SHARED_STRINGS}"/>'
            parts[types] = parts[types].replace("</Types>", f"{entry}</Types>")
        with zipfile.ZipFile(path, "w") as book:
            for name, content in parts.items():
                book.writestr(name, content)
        return path

    return save_excel


@pytest.fixture
def pipe(monkeypatch):
    class Pipe(io.BytesIO):
        def seekable(self):
            return False

    def pipe(content):
        stream = Pipe(content)
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stream))
        return stream

    return pipe
