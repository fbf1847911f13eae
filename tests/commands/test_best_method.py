"""`fit` takes the winner of a run only when it is asked for it."""

import json
import shutil
from pathlib import Path

import pytest

from command_line import command
from messages import says
from termkernel import TermKernelClassifier, TermKernelError
from termkernel.data import rows
from termkernel.model import training

pytestmark = pytest.mark.slow

BEST = "fit train.csv --method best -o m"


@pytest.fixture(autouse=True)
def folder(own_run, tmp_path, monkeypatch):
    own_run.copy(tmp_path)
    monkeypatch.chdir(tmp_path)


def test_fit_trains_auto_beside_a_run_unless_asked_for_its_best():
    assert "Trained AUTO, the default." in command("fit train.csv -o m").stdout
    assert TermKernelClassifier.load("m").method == "AUTO"
    assert says(command(BEST).stdout, "Trained EW", "results/")
    assert TermKernelClassifier.load("m").method == "EW"


def test_the_best_is_so_by_the_measure_of_its_run():
    file = Path("results/provenance.json")
    record = json.loads(file.read_bytes())
    record["methods"]["TS"] = record["methods"]["EW"]
    record["config"]["evaluation"]["measure"] = "micro_f1"
    file.write_text(json.dumps(record))
    Path("results/summary.csv").write_text(
        "method,size,documents,repeats,macro_f1_mean,micro_f1_mean\n"
        "TS,all,30,1,0.7,0.8\nEW,all,30,1,0.6,0.9\n"
    )
    assert says(command(BEST).stdout, "Trained EW", "micro F 0.900")


def test_outdir_alone_gets_a_warning():
    done = command("fit train.csv --outdir results -o m")
    assert "Trained AUTO" in done.stdout
    assert "--outdir has no effect without --method best" in done.stderr


def test_a_definition_called_best_comes_first():
    Path("config.yaml").write_text("definitions: {best: {base: TS}}")
    assert "Trained best, as asked." in command(BEST).stdout


def add_a_row():
    with Path("train.csv").open("a") as file:
        file.write("one more parcel,delivery\n")


def record_other_methods():
    file = Path("results/provenance.json")
    file.write_text(json.dumps(json.loads(file.read_bytes()) | {"methods": {"CW": {}}}))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda: shutil.rmtree("results"), "holds no finished run"),
        (Path("results/provenance.json").unlink, "not finished"),
        (record_other_methods, "not finished"),
        (add_a_row, "other texts"),
    ],
)
def test_best_stops_without_a_finished_run_on_this_data(change, cause):
    change()
    with pytest.raises(TermKernelError, match=f"--method best: results/ .*{cause}"):
        command(BEST)
    assert not Path("m").exists()


def test_best_refuses_another_encoder():
    with pytest.raises(TermKernelError, match="leave out --encoder"):
        command(f"{BEST} --encoder mine")


def test_memory_is_checked_while_reading_also_beside_a_run(monkeypatch):
    def refuse(needed, what, advice):
        raise TermKernelError(what)

    monkeypatch.setattr(rows, "ROWS_BETWEEN_SIZE_CHECKS", 5)
    monkeypatch.setattr(training, "require_bytes", refuse)
    with pytest.raises(TermKernelError, match="The first 5 labelled documents"):
        command("fit train.csv -o m")
