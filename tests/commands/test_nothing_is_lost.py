"""No command writes over an input, or over a file that is not its own earlier output."""

import os
import shutil
import stat
from pathlib import Path

import pytest

from command_line import command
from own_run import run
from project import CHECKOUT, termkernel
from termkernel import TermKernelClassifier, TermKernelError

MINE = "text,label\nmy own,work\n"


@pytest.fixture(scope="module")
def examples_and_model(tmp_path_factory):
    folder = shutil.copytree(CHECKOUT / "examples", tmp_path_factory.mktemp("fitted") / "mine")
    command("fit --method T -o", folder / "m", folder / "tickets.csv")
    return folder


@pytest.fixture(autouse=True)
def folder(examples_and_model, tmp_path, monkeypatch):
    shutil.copytree(examples_and_model, tmp_path / "mine")
    monkeypatch.chdir(tmp_path / "mine")
    return tmp_path / "mine"


def mode(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


@pytest.mark.parametrize(
    ("line", "name", "content"),
    [
        ("fit tickets.csv -o", "march.csv", MINE),
        ("fit tickets.csv -o", "other.model", "another program's"),
        ("fit tickets.csv --configfile my.yaml -o", "my.yaml", "repeats: 3"),
        ("predict m new.csv -o", "march.csv", MINE),
        ("predict m new.csv -o", "checked.csv", "text,predicted,score,correct\na,b,1,yes\n"),
        ("predict m new.csv -o", "march.jsonl", '{"text": "a"}'),
        ("predict m new.csv -o", "march.xlsx", "PK\x03\x04 cut short"),
        ("predict m . -o", "out.csv", "text,predicted,score\n"),
    ],
)
def test_the_users_files_are_refused_and_kept(line, name, content):
    Path(name).write_text(content)
    with pytest.raises(TermKernelError, match=f"{name} .*would be lost. Give -o another name"):
        command(line, name)
    assert Path(name).read_text() == content


def test_an_input_is_known_through_a_link_or_a_redirection(folder):
    command("predict m new.csv -o out.csv")
    Path("link.csv").symlink_to("out.csv")
    with pytest.raises(TermKernelError, match="is the input itself"):
        command("predict m out.csv -o link.csv")
    with Path("out.csv").open() as source:
        refused = termkernel(folder, "predict", "m", "-o", "out.csv", stdin=source, check=False)
    assert "is the input itself" in refused.stderr


def test_a_pipe_is_not_replaced():
    os.mkfifo("pipe")
    with pytest.raises(TermKernelError, match=r"pipe exists.* not.* model"):
        command("fit tickets.csv -o pipe")


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "xlsx", "parquet"])
def test_earlier_predictions_are_replaced_and_keep_their_mode(suffix):
    target = Path(f"out.{suffix}")
    target.touch(0o640)
    command("predict m new.csv --top-k 2 -o", target)
    before = target.read_bytes()
    command("predict m tickets.csv -o", target)
    assert target.read_bytes() != before
    assert mode(target) == 0o640


def test_an_earlier_model_is_replaced_through_its_link_even_if_damaged():
    Path("m").write_bytes(Path("m").read_bytes()[:500])
    Path("m").chmod(0o600)
    Path("latest").symlink_to("m")
    command("fit tickets.csv --method EW -o latest")
    assert (TermKernelClassifier.load("m").method, mode("m")) == ("EW", 0o600)


@pytest.mark.parametrize(
    ("data", "name"),
    [
        ("table.csv", "table.csv"),
        ("tickets.csv", "summary.csv"),
        ("tickets.csv", "learning_curve.png"),
        ("tickets.csv", "samples/all.json"),
    ],
)
@pytest.mark.slow
def test_run_stops_before_it_writes(folder, data, name):
    Path(name).parent.mkdir(exist_ok=True)
    shutil.copy("tickets.csv", name)
    refused = run(folder, data, "--outdir", ".", check=False)
    assert refused.returncode == 1
    assert f"Error: {name} " in refused.stderr
    assert "Choose another --outdir" in refused.stderr
    assert Path(name).read_bytes() == Path("tickets.csv").read_bytes()
    assert not Path("work").exists()


@pytest.mark.slow
def test_run_beside_the_users_files_and_then_fit(folder):
    own = [Path("reproduction.csv"), Path("samples/notes.json"), Path("default")]
    Path("samples").mkdir()
    for path in own:
        path.write_text(MINE)
    flags = "--outdir . --methods EW --sizes all --repeats 1"
    words = f"tickets.csv table provenance {flags}".split()
    run(folder, *words)
    assert [path.read_text() for path in own] == [MINE] * 3

    summary = Path("summary.csv")
    resaved = summary.read_text().replace(",", ";").replace(".", ",").replace("\n", "\r\n")
    summary.write_text(resaved, "utf-8-sig")
    table = Path("table.csv").read_text()
    Path("table.csv").chmod(0o600)
    assert "jobs done" in run(folder, *words, "--forcerun", "table").stderr
    assert (Path("table.csv").read_text(), mode("table.csv")) == (table, 0o600)

    def decisions(flags):
        said = command(f"fit tickets.csv --outdir . -o m {flags}").stdout
        assert ("the best in" in said) == ("--method best" in flags)
        return TermKernelClassifier.load("m").decision_function(["lost parcels"]).tolist()

    Path("my.yaml").write_text("svm: {C: 0.1}\ntokeniser: {name: study}")
    changed = decisions("--configfile my.yaml --method best")
    assert decisions("--method best") == decisions("--method EW") != changed
    assert changed == decisions("--configfile my.yaml --method EW")

    summary.write_text(resaved.replace("macro_f1_mean", "F"))
    with pytest.raises(TermKernelError, match=r"summary\.csv has been edited"):
        decisions("--method best")
    summary.write_text(MINE)
    assert "summary.csv exists and is not" in run(folder, *words, check=False).stderr


@pytest.mark.slow
def test_a_repeated_key_is_refused_by_fit_and_run(folder):
    Path("twice.yaml").write_text("svm:\n  C: 0.1\nsvm:\n  cache_size: 100\n")
    message = "twice.yaml, line 3 is not valid YAML: the key 'svm' is there twice"
    with pytest.raises(TermKernelError, match=message):
        command("fit tickets.csv -o m --configfile twice.yaml")
    words = ["tickets.csv", "-n", "--configfile", "twice.yaml"]
    assert message in run(folder, *words, check=False).stderr


def test_hidden_test_labels_are_not_learned():
    Path("hidden.csv").write_text("body,queue\nlate,-1\nlost,-1\n")
    with pytest.raises(TermKernelError, match=r"No test document has any.*'-1'"):
        command("fit tickets.csv --test hidden.csv -o m")
