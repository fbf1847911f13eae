"""The commands of the README, getting started and labelling, as they are written."""

import re
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from messages import says
from own_run import run
from project import CHECKOUT, Project, checked, environment, read_csv, termkernel
from study import assert_is_the_studys_table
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


def commands(page):
    text = (CHECKOUT / page).read_text(encoding="utf-8")
    return "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL))


def follow(script, folder, **variables):
    return checked(["bash", "-ec", script], folder, environment(**variables)).stdout


def new_checkout(folder):
    """With any edits that are not committed yet, and without a .venv."""
    listed = checked(["git", "ls-files", "-co", "--exclude-standard"], CHECKOUT, environment())
    for name in listed.stdout.splitlines():
        if (CHECKOUT / name).exists() and not name.startswith("tests/"):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, folder / name)
    return folder


@pytest.mark.slow
@pytest.mark.reuters
def test_the_readme_and_then_getting_started(reuters_path, tmp_path):
    """They are one test, so that one installation serves both."""
    checkout = new_checkout(tmp_path / "mes données")
    script = commands("README.md")
    assert "\nmake test\n" in script
    assert "\nmake test\n" in (CHECKOUT / ".ci" / "run").read_text()  # which has run it for real
    script = script.replace("make test", "make --dry-run test")
    follow(script, checkout, TERMKERNEL_REUTERS=str(reuters_path))
    assert_is_the_studys_table(checkout / "results")
    assert read_csv(checkout / "examples" / "labelled.csv")[0]["predicted"] == "delivery"

    said = follow(commands("docs/getting-started.md"), checkout)
    assert_is_as_getting_started_says(said, checkout / "examples")


@pytest.mark.slow
def test_the_page_on_labelling(tmp_path):
    folder = shutil.copytree(CHECKOUT / "examples", tmp_path / "examples")
    path = f"{Path(sys.executable).parent}:{environment()['PATH']}"
    said = follow(commands("docs/labelling.md"), folder, PATH=path)
    assert len(read_csv(folder / "audit.csv")) == 40
    assert says(said, "the machine has accuracy")
    assert says(said, "faults", "taken for delivery")
    assert "The courier lost my parcel,delivery," in said
    assert read_csv(folder / "suspects.csv")
    assert says(said, "texts a second", "AUTO-MAX")
    assert b"MiniLM" not in zipfile.ZipFile(folder / "student.model").read(HEADER)


def assert_is_as_getting_started_says(said, folder):
    assert says(said, "Trained AUTO-MAX")
    assert "Read inbox.csv: 90 documents without a label, and a list of 4 classes" in said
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
    assert read_csv(folder / "suspects.csv")[0]["ticket"] == "1001"
    assert "Wrote 4 typical, 8 unsure and 48 random rows" in said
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


def test_run_refuses_an_impossible_size_before_any_job(tmp_path):
    data = CHECKOUT / "examples" / "tickets.csv"
    refused = run(tmp_path, "--cores", "1", data, "--sizes", "50,500", check=False)
    assert says(refused.stderr, "500", "96", "pool")
    assert not (tmp_path / "results").exists()
