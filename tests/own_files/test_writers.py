import json
from datetime import UTC, datetime
from importlib.util import find_spec

import openpyxl
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from termkernel import TermKernelError
from termkernel.io import parquet, workbooks
from termkernel.io.handing_back import write_table
from termkernel.io.notes import Notes
from termkernel.io.opening import open_table
from termkernel.io.spreadsheet import inert, restored, write_csv
from termkernel.io.table import Reading, Row, Table

needs_pyarrow = pytest.mark.skipif(not find_spec("pyarrow"), reason="pyarrow is not installed")
SUFFIXES = ["csv", "tsv", "jsonl", "xlsx", pytest.param("parquet", marks=needs_pyarrow)]
AWKWARD = st.sampled_from([*",;|\t\"'\r\n =-", "_x0041_", "text"])
TEXTS = st.lists(AWKWARD | st.characters(exclude_categories=["Cs"], min_codepoint=1)).map("".join)


def write(path, columns, rows):
    table = Table("t", columns, (Row(0, cells) for cells in rows), Notes("t"))
    write_table(path, table, {}, ((row, []) for row in table.rows), raw=False)
    return path


def read(path):
    with open_table(path, Reading(named=["id"])) as table:
        return [table.columns, *(row.cells for row in table.rows)]


@pytest.mark.parametrize("suffix", SUFFIXES)
@settings(max_examples=40)
@given(texts=st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=5))
def test_round_trip(tmp_path_factory, suffix, texts):
    if suffix == "tsv":  # these could be whole rows with a stray quote each, and are read as such
        assume(
            not any("\t" in text and {"\r", "\n"} & set(text) for pair in texts for text in pair)
        )
    rows = [[first, f"r{number}", second] for number, (first, second) in enumerate(texts)]
    path = write(tmp_path_factory.getbasetemp() / f"trip.{suffix}", ["text", "id", "more"], rows)
    stored = {"csv": inert, "tsv": inert, "xlsx": lambda text: text or None}.get(suffix, str)
    assert read(path) == [["text", "id", "more"], *([*map(stored, row)] for row in rows)]


@pytest.mark.parametrize(
    "text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\tx", "\rx", " =1", "-1\n=A1"]
)
def test_formulas_are_made_inert(text):
    assert inert(text) == "'" + text
    assert restored(inert(text)) == text


@pytest.mark.parametrize("text", ["-0.5", "+1", "-1e-05", "-0,5", "a=b", ""])
def test_numbers_and_prose_are_left_alone(text):
    assert inert(text) == text
    assert restored(f"'{text}") == f"'{text}"


def test_write_csv(tmp_path):
    write_csv(tmp_path / "t.csv", ["=a", "b"], [["é\r", -0.5], ["-x", None]])
    assert (tmp_path / "t.csv").read_bytes().decode() == "'=a,b\n\"é\r\",-0.5\n'-x,\n"


def test_standard_output(capsysbinary):
    write(None, ["text", "tags", "score"], [["=é", ["a"], -0.5], ["", None, float("nan")]])
    assert capsysbinary.readouterr().out.decode() == 'text,tags,score\n\'=é,"[""a""]",-0.5\n,,\n'


def test_workbook_cells_keep_their_types_and_hold_no_formula(tmp_path):
    day = datetime(2024, 5, 1)
    row = ["=1+1", -0.5, day, 10**18 + 1, day.replace(tzinfo=UTC)]
    cells = openpyxl.load_workbook(write(tmp_path / "t.xlsx", [*"abcde"], [row])).active[2]
    assert [cell.data_type for cell in cells] == [*"sndss"]
    assert [cell.value for cell in cells] == [*row[:3], str(row[3]), str(row[4])]


@pytest.mark.parametrize(
    ("rows", "limit"), [([["x" * 32_768]], "32,767 characters"), ([["a"]] * 3, "3 rows")]
)
def test_a_workbook_is_never_cut_short(tmp_path, monkeypatch, rows, limit):
    monkeypatch.setattr(workbooks, "SHEET_ROWS", 3)
    with pytest.raises(TermKernelError, match=f"limit of {limit}"):
        write(tmp_path / "t.xlsx", ["text"], rows)


def test_json_lines_are_strict_json_and_lose_no_column(tmp_path):
    path = write(tmp_path / "t.jsonl", ["a", "a", "a_2"], [[float("nan"), [1], "=x"]])
    assert json.loads(path.read_text()) == {"a": None, "a_3": [1], "a_2": "=x"}


@needs_pyarrow
def test_parquet_types_suit_every_row(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "_BATCH_ROWS", 2)
    rows = [[None, 1, 1, "x", {}], [None, 2, 2, 3, {}], [["a"], 0.5, "three", None, {}]]
    assert read(write(tmp_path / "t.parquet", [*"abcde"], rows))[1:] == [
        [None, 1.0, "1", "x", "{}"],
        [None, 2.0, "2", "3", "{}"],
        [["a"], 0.5, "three", None, "{}"],
    ]
    assert read(write(tmp_path / "t.parquet", ["a"], [])) == [["a"]]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_failure_leaves_the_old_file(save, tmp_path, suffix):
    def rows():
        yield ["a"]
        raise KeyboardInterrupt

    path = save("old", f"t.{suffix}")
    with pytest.raises(KeyboardInterrupt):
        write(path, ["text"], rows())
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "old")]


def test_an_unknown_suffix_is_refused(tmp_path):
    with pytest.raises(TermKernelError, match=r"must end in one of \.csv"):
        write(tmp_path / "t.doc", ["text"], [])
