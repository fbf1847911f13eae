import io
import sys

import openpyxl
import pytest


@pytest.fixture
def save(tmp_path):
    def save(content, name="t.csv", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save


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
def pipe(monkeypatch):
    class Pipe(io.BytesIO):
        def seekable(self):
            return False

    def pipe(content):
        stream = Pipe(content)
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stream))
        return stream

    return pipe
