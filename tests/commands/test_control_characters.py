"""A cell's escape codes are shown as text, and steer nothing."""

import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from command_line import command, rows_of
from mails import mails
from termkernel import TermKernelError

CODES = "\x1b[2J\x9b\x07\u202e"
SHOWN = r"\x1b[2J\x9b\x07\u202e"


def is_text(output):
    return SHOWN in output and not set(output) & set("\x1b\x9b\x07\u202e")


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("codes")
    for seed, name in enumerate(["t.csv", "new.csv"]):
        rows = mails(120, seed).replace("billing", f"{CODES}b")
        rows["source"] = np.resize([f"{CODES}w", "shop"], len(rows))
        rows.to_csv(folder / name, index=False)
    return folder, command("fit --method CNB --calibrate -o", folder / "m", folder / "t.csv").output


@pytest.fixture(autouse=True)
def folder(fitted, monkeypatch):
    monkeypatch.chdir(fitted[0])


def test_in_what_fit_says(fitted):
    assert is_text(fitted[1])


@pytest.mark.parametrize("line", ["explain m", "explain m invoice", "estimate m t.csv"])
def test_in_what_other_commands_say(line):
    assert is_text(command(line).output)


@pytest.mark.parametrize("flags", ["", "--by source", "--by source --differences"])
def test_in_a_figure(flags):
    assert is_text(command(f"estimate m t.csv --plot g.svg {flags}").output)
    ElementTree.parse("g.svg")
    assert is_text(Path("g.svg").read_text())


def test_in_a_page():
    assert is_text(command("evaluate m new.csv --report r.html --texts").output)
    assert is_text(Path("r.html").read_text())


def test_in_an_error():
    with pytest.raises(TermKernelError) as refusal:
        command("predict m", f"{CODES}.csv")
    assert is_text(str(refusal.value))


def test_predictions_are_escaped_only_for_a_terminal():
    Path("one.csv").write_text("text\ninvoice refund\n")
    assert rows_of(command("predict m one.csv"))[0]["predicted"] == f"{CODES}b"
    screen, terminal = os.openpty()
    predict = [sys.executable, "-m", "termkernel", "predict", "m", "one.csv"]
    subprocess.run(predict, stdout=terminal, check=True)
    assert is_text(os.read(screen, 10_000).decode())
    os.close(screen)
    os.close(terminal)
