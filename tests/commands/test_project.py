"""A folder from `init DATA`, in which the commands need no file."""

import json
import os
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import termkernel
from command_line import attempt, command, rows_of
from messages import says
from own_run import run
from termkernel import Project, TermKernelError
from termkernel.cli.project import find_inputs
from termkernel.config.load import gather_settings
from termkernel.config.project import config_text
from termkernel.io.numbered import next_file, sheets_in
from topics import topics

QUICK = "--method CNB"
TEXTS, NUMBERS = topics(90, seed=0, classes=3, telling=0.8)
ROWS = pd.DataFrame({"id": range(100, 190), "mail": TEXTS, "team": ["abc"[x] for x in NUMBERS]})
TRUTH = ROWS.set_index("id").team


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TERMKERNEL_CACHE", str(tmp_path / "cache"))
    ROWS.assign(team=ROWS.team[:40]).to_csv("t.csv", index=False)
    return tmp_path


@pytest.fixture
def started():
    return command("init t.csv --text mail --label team")


def plain(line, **options):
    return command(line, verbose=False, **options)


def add_sheet(name, rows, batch=1, labels=None):
    sheet = ROWS.iloc[rows].assign(picked_as="random", picked_in_batch=batch)
    sheet["from_row"] = [f"t.csv, row {row + 2}" for row in sheet.index]
    sheet.assign(team=sheet.team if labels is None else labels).to_csv(name, index=False)


def test_init_writes_a_short_config_and_says_how_it_reads(started):
    config = Path("config.yaml").read_text()
    assert yaml.safe_load(config) == {
        "corpus": {"path": ["t.csv"], "text": ["mail"], "label": ["team"], "sheet_folder": "sheets"}
    }
    assert len(config.splitlines()) < 9
    assert Path("sheets").is_dir()
    assert says(started.stdout, "40 labelled", "3 classes", "50 without")
    assert says(started.stdout, "text from 'mail'")
    with pytest.raises(TermKernelError, match="exists already"):
        command("init t.csv --text mail")


@given(st.lists(st.text(min_size=1), min_size=1, max_size=2), st.text(min_size=1))
def test_the_config_keeps_any_name(paths, separator):
    keys = {"path": paths, "separator": separator}
    read = yaml.safe_load(config_text(keys).replace("\xa0", " "))
    assert read == {"corpus": keys | {"sheet_folder": "sheets"}}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("init tt.csv", "tt.csv does not exist"),
        ("init t.csv --text male", "male"),
        ("init t.csv --text mail --classes none.csv", "none.csv"),
        ("init --text mail", "Name the data"),
        ("init .", "beside"),
        ("suggest t.csv --text mail", "-o"),
        ("fit t.csv --text mail", "-o"),
        ("evaluate", "Name the model"),
    ],
)
def test_a_refusal_writes_nothing(line, cause, folder):
    with pytest.raises(TermKernelError, match=cause):
        command(line)
    assert [path.name for path in folder.iterdir()] == ["t.csv"]


def test_sheets_go_by_their_numbers_and_litter_is_none(folder):
    sheets = ["2027-01-05.csv", "anna2.csv", "anna10.csv", "002-suggest.csv", "002-suggest (1).csv"]
    sheets += ["9 by Bo.XLSX", "Copy of 010-check.csv", "999-suggest.csv", "1000-check.csv"]
    litter = ["~$2000-check.xlsx", ".~lock.002-suggest.csv#", "lu41x.tmp", "A3F09C00", "a.csv~"]
    litter += ["._002-suggest.csv", ".DS_Store", "Thumbs.db", "Backup of 002-suggest.xlk"]
    (folder / "sheets").mkdir()
    for age, name in enumerate([*sheets, *litter]):
        (path := folder / "sheets" / name).write_text("x")
        os.utime(path, (0, 1000 - age))
    assert [path.name for path in sheets_in(folder / "sheets")] == sheets
    corpus = gather_settings([], {"corpus": {"path": "t.csv", "sheet_folder": "sheets"}}).corpus
    assert corpus.sheet_warnings() == []

    with next_file(folder / "sheets", "-check.csv") as one:
        with next_file(folder / "sheets", "-check.csv") as two:
            two.write_text("x")
        assert (one.name, two.name) == ("1001-check.csv", "1002-check.csv")
    assert (one.exists(), two.exists()) == (False, True)


def test_the_result_comes_first_and_one_line_says_what_was_read(started):
    for batch in (1, 2, 3):
        add_sheet(f"sheets/00{batch}-suggest.csv", [40 + batch], batch)
    Path("sheets/more.ods").write_text("x")
    first, *_, read, warning = lines = plain(f"fit {QUICK}").stdout.splitlines()
    assert says(first, "Wrote models/001.model")
    assert says(read, "t.csv + 3 sheets", "43 labelled", "47 without")
    assert says(warning, "Warning", "more.ods", "not read")
    detailed = plain(f"fit {QUICK} --verbose").stdout.splitlines()
    assert says(read, f"{len(detailed) - len(lines)} notes")
    assert says("\n".join(detailed), "003-suggest.csv", "labels that fill")
    assert detailed[-1] == warning

    failed = attempt(f"suggest {QUICK} --find d", verbose=False)
    assert isinstance(failed.exception, TermKernelError)
    assert warning in failed.stdout


def test_sheets_are_numbered_and_none_is_overwritten(started):
    assert says(plain(f"suggest -n 5 {QUICK}").stdout.splitlines()[0], "sheets/001-suggest.csv")
    untouched = Path("sheets/001-suggest.csv").read_bytes()
    said = plain(f"suggest -n 2 {QUICK} -o sheets/002-suggest.xlsx").stdout
    assert says(said, "Warning", "001-suggest.csv", "no new label")
    with pytest.raises(TermKernelError, match="input itself"):
        command("suggest -o sheets/001-suggest.csv")
    assert says(command(f"suggest -n 2 {QUICK} -o away.csv").stdout, "move it to sheets/")
    assert Project().suggest(2, method="CNB").path.name == "003-suggest.xlsx"
    assert Project().check(method="CNB").path is None
    assert Path("sheets/001-suggest.csv").read_bytes() == untouched
    assert len(list(Path("sheets").iterdir())) == 3


def test_two_copies_of_a_sheet_that_disagree_get_a_warning(started):
    add_sheet("sheets/001-suggest.csv", [50, 51], labels=["a", "b"])
    add_sheet("sheets/001-suggest (Bo).csv", [50, 51], labels=["a", "c"])
    with pytest.warns(UserWarning, match=r"\(Bo\).*same batch.*: 1 \(row 3\)"):
        assert Project().read().label[50:52].tolist() == ["a", "c"]


def test_a_new_class_is_doubted_until_a_later_sheet_gives_it_too(started):
    add_sheet("sheets/001-suggest.csv", [50, 51], labels=["d", "slip"])
    with pytest.warns(UserWarning, match=r"new classes 'd', 'slip',"):
        Project().read()
    add_sheet("sheets/002-suggest.csv", [52], batch=2, labels=["D"])
    with pytest.warns(UserWarning, match=r"new class 'slip',"):
        Project().read()


def test_no_rows_say_where_the_work_stands(started):
    add_sheet("sheets/001-suggest.csv", range(40, 46), labels=[*ROWS.team[40:44], None, None])
    said = plain(f"suggest -n 0 {QUICK}").stdout
    assert says(said.splitlines()[0], "44 of 90", "40 from your own", "4 on random")
    assert all(says(said, f"{name} ({size})") for name, size in TRUTH[:44].value_counts().items())
    assert says(said, "blank", "2 rows", "batch 1")
    assert len(Project().sheets) == 1

    found = termkernel.suggest(ROWS.mail, ROWS.team, n=0, method="LINEAR")
    assert found.empty
    assert says(found.attrs["summary"][0], "90 of 90")
    assert says(" ".join(found.attrs["summary"]), "Expect accuracy")


def test_named_files_are_read_without_the_sheets(started):
    add_sheet("sheets/001-suggest.csv", range(40, 50))
    shutil.copy("t.csv", "other.csv")
    done = command(f"fit other.csv -o m {QUICK}")
    assert says(done.stdout, "40 labelled")
    assert "Warning" not in done.output
    done = command(f"fit t.csv -o m {QUICK}")
    assert says(done.stdout, "40 labelled")
    assert says(done.stderr, "Warning", "sheets/001-suggest.csv")
    # The experiment's jobs get these keys.
    assert gather_settings([]).corpus.own_files()["path"] == ["t.csv", "sheets/001-suggest.csv"]
    assert gather_settings([], {"corpus": {"path": "o.csv"}}).corpus.own_files()["path"] == "o.csv"


@pytest.mark.slow
def test_the_experiment_reads_the_sheets(started, folder):
    add_sheet("sheets/001-suggest.csv", range(40, 50))
    Path("sheets/more.ods").write_text("x")
    said = run(folder, "--methods", "T", "--sizes", "all", "-n").stdout
    assert says(said, "50 labelled")
    assert says(said, "001-suggest.csv", "labels that fill", "10")
    assert says(said, "Warning", "more.ods")


def test_a_folder_of_sheets_alone_makes_no_project():
    Path("config.yaml").write_text("corpus: {path: t.csv, text: mail, label: team}")
    Path("sheets").mkdir()
    add_sheet("sheets/001-suggest.csv", range(40, 50))
    assert says(command(f"fit -o m {QUICK}").stdout, "40 labelled")
    with pytest.raises(TermKernelError, match="no project"):
        Project()


def test_the_newest_model_is_used_on_the_projects_rows(started):
    with pytest.raises(TermKernelError, match="no model yet"):
        command("predict")
    command("fit --method LINEAR --calibrate")
    with pytest.raises(TermKernelError, match="fair test"):
        command("evaluate")
    add_sheet("sheets/001-suggest.csv", range(40, 70))
    ROWS[70:75].to_csv("sheets/from Anna.csv", index=False)
    done = command("evaluate --json")
    assert (json.loads(done.stdout)["rows"], json.loads(done.stdout)["trained_on"]) == (35, 40)
    assert says(done.stderr, "Read models/001.model", "75 labelled")
    assert says(command("estimate").stderr, "among 90 texts")
    assert [int(row["id"]) for row in rows_of(command("predict"))] == ROWS.id.tolist()

    command(f"fit {QUICK}")
    assert Project().model.name == "002.model"
    assert json.loads(command("evaluate models/001.model --json").stdout)["rows"] == 35
    (piped,) = rows_of(command("predict", input=f"{TEXTS[80]}\n"))
    assert piped["predicted"] == ROWS.team[80]
    assert len(rows_of(command("predict sheets/001-suggest.csv"))) == 30
    assert f"Predicted: {ROWS.team[80]}" in command("explain", TEXTS[80]).stdout
    with pytest.raises(TermKernelError, match=r"003\.model"):
        command("predict models/003.model t.csv")


def test_an_empty_pipe_does_not_stand_for_the_projects_rows(started, monkeypatch):
    def sources_with(standard_input):
        with standard_input:
            monkeypatch.setattr(sys, "stdin", standard_input)
            return find_inputs(["m.model"], {}).sources

    reader, writer = os.pipe()
    os.close(writer)
    Path("empty.csv").touch()
    for empty in (os.fdopen(reader), Path("empty.csv").open()):  # noqa: SIM115
        with pytest.raises(TermKernelError, match=r"standard input is empty"):
            sources_with(empty)
    assert [path.name for path in sources_with(Path(os.devnull).open())] == ["t.csv"]  # noqa: SIM115


def test_a_project_from_python_may_lie_elsewhere(folder, monkeypatch):
    Path("classes.csv").write_text("class,description\na,access\nb,billing\nc,courier\nd,damage\n")
    monkeypatch.chdir(folder.parent)
    reading = {"text": "mail", "label": "team", "classes": Path("classes.csv")}
    project = termkernel.init("t.csv", folder=folder.name, **reading)
    monkeypatch.chdir(folder / "sheets")
    path, summary = project.suggest(0, random=3, method="CNB")
    assert (path, project.sheets) == (folder / "sheets" / "001-suggest.csv", [path])
    assert says(summary[0], "3 random")
    sheet = pd.read_csv(path)
    sheet.assign(team="d").to_csv(path, index=False)
    assert set(project.read().query("label == 'd'").id) == set(map(str, sheet.id))
    with pytest.raises(TermKernelError, match="Did you mean 'label'"):
        termkernel.init("t.csv", labl="team")
