"""An analyst's weeks in a project, against a ledger of what they typed for each ticket."""

import json
from pathlib import Path

import pandas as pd
import pytest

from command_line import command
from messages import says
from termkernel import Project, TermKernelClassifier
from topics import topics

METHOD = "--method LINEAR"
# What each subject is called, as the classes change.
FIRST = ["login", "letters", "parcels", "billing", "billing"]
RENAMED = ["access", *FIRST[1:]]
MERGED = ["access", "delivery", "delivery", "billing", "billing"]
SPLIT = [*MERGED[:4], "refund"]


class Analyst:
    def __init__(self):
        texts, subjects = topics(300, seed=1, classes=5, telling=0.7)
        self.tickets = pd.DataFrame({"body": texts, "subject": subjects}, range(5000, 5300))
        # Some texts recur under another subject, so that a label on the wrong twin would show.
        self.tickets.loc[5150:5209, "body"] = texts[:60]
        self.tickets.loc[5150:5209, "subject"] = (subjects[:60] + 2) % 5
        self.ledger = {}
        self.saved = {}

    def export(self, rows):
        """Each export has another order."""
        shuffled = self.tickets[["body"]][:rows].sample(frac=1, random_state=rows)
        shuffled.to_csv("tickets.csv", index_label="ticket")
        self._remember(Path("tickets.csv"))

    def name_classes(self, names, **was):
        self.names = names
        lines = [f"{name},{was.get(name, '')}" for name in dict.fromkeys(names)]
        Path("classes.csv").write_text("\n".join(["class,was", *lines]))

    def rename_in_ledger(self, **new_names):
        self.ledger = {ticket: new_names.get(name, name) for ticket, name in self.ledger.items()}

    def fill_in(self, name, slips=0):
        """They sort the sheet first, and their program leaves a lock file."""
        path = Path("sheets", name)
        sheet = pd.read_csv(path).sort_values("body")
        subjects = self.tickets.subject[sheet.ticket].to_numpy(copy=True)
        subjects[:slips] = (subjects[:slips] + 3) % 5
        sheet["label"] = [self.names[subject] for subject in subjects]
        sheet.to_csv(path, index=False)
        path.with_name(f".~lock.{name}#").write_text("analyst")
        self.ledger |= dict(zip(sheet.ticket, sheet.label, strict=True))
        self._remember(path)
        return set(sheet.ticket)

    def _remember(self, path):
        self.saved[path] = path.read_bytes()

    def verify(self):
        table = Project().read()
        assert sorted(map(int, table.ticket)) == sorted(pd.read_csv("tickets.csv").ticket)
        labelled = table[table.label.notna()]
        assert dict(zip(map(int, labelled.ticket), labelled.label, strict=True)) == self.ledger
        assert says(command(f"fit {METHOD} --calibrate").stdout, f"{len(self.ledger)} labelled")
        assert set(TermKernelClassifier.load(Project().model).classes_) == set(self.names)
        assert {path: path.read_bytes() for path in self.saved} == self.saved


def evaluation(flags=""):
    return json.loads(command(f"evaluate --json {flags}").stdout)


@pytest.mark.slow
def test_five_rounds_lose_and_move_no_label(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    analyst = Analyst()
    analyst.export(240)
    analyst.name_classes(FIRST)
    command("init tickets.csv --classes classes.csv")

    command(f"suggest -n 10 --random 50 {METHOD}")
    analyst.fill_in("001-suggest.csv", slips=3)
    analyst.verify()

    analyst.name_classes(RENAMED, access="login")
    analyst.rename_in_ledger(login="access")
    command(f"suggest -n 10 --random 25 {METHOD}")
    analyst.fill_in("002-suggest.csv")
    found = evaluation()  # of the model that still says "login"
    assert found["unknown_classes"] == {}
    assert next(each for each in found["classes"] if each["class"] == "access")["recall"] > 0.5
    before = dict(analyst.ledger)
    command(f"check {METHOD}")
    analyst.fill_in("003-check.csv")
    assert analyst.ledger != before
    analyst.verify()

    analyst.export(300)
    merged = {"access": "login", "delivery": "letters|parcels"}
    analyst.name_classes(MERGED, **merged)
    analyst.rename_in_ledger(letters="delivery", parcels="delivery")
    command(f"suggest -n 10 --random 20 {METHOD}")
    analyst.fill_in("004-suggest.csv")
    found = evaluation("--against models/001.model")
    assert found["unknown_classes"] == {}
    assert 10 < found["rows"] <= 20  # the new random rows, less the twins of training texts
    recalls = {each["class"]: each["recall"] for each in found["against"]["classes"]}
    assert recalls["delivery"]["old"] > 0.5  # it answers "letters" or "parcels"
    analyst.verify()

    analyst.name_classes(SPLIT, **merged, refund="billing")
    uncertain = {ticket for ticket, name in analyst.ledger.items() if name == "billing"}
    said = command(f"suggest -n 0 {METHOD}").stdout
    assert says(said, f"{len(analyst.ledger) - len(uncertain)} of 300")
    assert "Expect accuracy" not in said
    command(f"suggest -n {len(uncertain)} {METHOD}")
    assert analyst.fill_in("005-suggest.csv") == uncertain
    analyst.verify()

    command(f"suggest -n 10 --random 25 {METHOD}")
    analyst.fill_in("006-suggest.csv")
    assert {each["class"] for each in evaluation()["classes"]} == set(SPLIT)
    command(f"check {METHOD}")
    analyst.fill_in("007-check.csv")
    analyst.verify()
    assert "Expect accuracy" in command(f"suggest -n 0 {METHOD}").stdout
    assert says(command("estimate").stderr, "among 300 texts")
    assert Project().model.name == "005.model"
