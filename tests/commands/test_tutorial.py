import re
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from messages import says
from own_run import run
from project import CHECKOUT, Project, checked, environment, read_csv, termkernel
from termkernel.io.arrays import HEADER

OTHER_SUBJECTS = [
    "My goldfish has stopped swimming",
    "Who won the match last night?",
    "I would like to work for you",
    "It has rained all week",
    "My uncle missed his train",
    "Is there a room for three on Friday?",
    "How long do I boil an egg?",
    "Good morning",
    "My tooth hurts",
    "Where is the nearest museum?",
]


def follow(page, folder):
    """Run its commands and programs in a new copy of the examples, and return what they print."""
    shutil.copytree(CHECKOUT / "examples", folder)
    text = (CHECKOUT / page).read_text(encoding="utf-8")
    variables = environment(PATH=f"{Path(sys.executable).parent}:{environment()['PATH']}")
    script = "\n".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL))
    said = checked(["bash", "-ec", script], folder, variables).stdout
    for program in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        said += checked([sys.executable, "-c", program], folder, variables).stdout
    return said


@pytest.mark.slow
def test_the_page_on_a_machines_labels_runs_as_written(tmp_path):
    folder = tmp_path / "examples"
    said = follow("docs/machine-labels.md", folder)
    assert len(read_csv(folder / "audit.csv")) == 40
    assert says(said, "the machine has accuracy")
    assert says(said, "faults", "taken for delivery")
    assert "The courier lost my parcel,delivery," in said
    assert read_csv(folder / "suspects.csv")
    assert says(said, "texts a second", "AUTO-MAX")
    assert b"MiniLM" not in zipfile.ZipFile(folder / "student.model").read(HEADER)


@pytest.mark.slow
def test_the_tutorial_runs_as_written(tmp_path):
    folder = tmp_path / "mes données" / "examples"
    said = follow("docs/tutorial.md", folder)

    assert says(said.splitlines()[0], "Trained AUTO-MAX")
    assert "Read inbox.csv: 0 labelled documents in 4 classes" in said
    before_labels = said[: said.index("to sheet.csv")]
    assert "states no expected accuracy" in before_labels
    assert "Expect accuracy" not in before_labels
    assert "The courier lost my parcel,delivery," in before_labels
    assert "Read tickets.csv: 120 labelled documents in 5 folds" in said
    summary = [row for row in read_csv(folder / "results" / "summary.csv") if row["size"] == "all"]
    best = max(summary, key=lambda row: float(row["macro_f1_mean"]))
    assert float(best["accuracy_mean"]) > 0.6
    assert f"Trained {best['method']}, the best in results/" in said
    assert not (folder / "results" / "reproduction.csv").exists()
    predicted = [row["predicted"] for row in read_csv(folder / "labelled.csv")]
    assert predicted[:4] == ["delivery", "billing", "account", "faults"]
    assert "p_account" in read_csv(folder / "labelled.csv")[0]
    for line in ("It will answer about", "95% interval  "):
        assert line in said
    kept = re.search(r"answers ([\d.]+)% .* with accuracy ([\d.]+) .* promised 90%", said)
    assert float(kept[1]) > 50
    assert float(kept[2]) >= 0.9
    assert "['account' None]" in said
    assert read_csv(folder / "suspects.csv")[0]["ticket"] == "1001"
    assert "Wrote 4 typical, 8 unsure and 48 random row(s)" in said
    assert "How much can be automated?" in (folder / "later.html").read_text()

    answers = termkernel(folder, "predict", "router.model", input="\n".join(OTHER_SUBJECTS)).stderr
    assert re.search(r"Answered [012] of 10 row", answers)

    # An edited file is other data: the run is redone, and its winner no longer counts.
    with (folder / "tickets.csv").open("a") as tickets:
        tickets.write("1121,One more lost parcel,delivery\n")
    fit = "fit tickets.csv --method best -o m"
    assert "a run on other texts" in termkernel(folder, *fit.split(), check=False).stderr
    (folder / "config.yaml").write_text("corpus: {path: tickets.csv, text: body, label: queue}")
    assert {"parse", "train AUTO all", "train LINEAR 10"} <= Project(folder).planned()


@pytest.mark.slow
def test_the_readmes_commands_give_a_model(tmp_path):
    shutil.copytree(CHECKOUT / "examples", tmp_path, dirs_exist_ok=True)
    script = re.findall(r"```sh\n(.*?)```", (CHECKOUT / "README.md").read_text("utf-8"), re.DOTALL)[
        0
    ]
    path = f"{Path(sys.executable).parent}:{environment()['PATH']}"
    checked(["bash", "-ec", script], tmp_path, environment(PATH=path))
    assert read_csv(tmp_path / "labelled.csv")[0]["predicted"] == "delivery"


def test_run_refuses_an_impossible_size_before_any_job(tmp_path):
    data = CHECKOUT / "examples" / "tickets.csv"
    refused = run(tmp_path, "--cores", "1", data, "--sizes", "50,500", check=False)
    assert says(refused.stderr, "500", "96", "pool")
    assert not (tmp_path / "results").exists()
