"""The workflow and `fit` train alike, and what the guide says of adding a part is true."""

import json
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
import yaml

from command_line import command, rows_of
from project import CHECKOUT, Project, checked, environment, termkernel
from termkernel import TermKernelClassifier
from tiny_encoder import write_tiny_encoder

DEFINITIONS = {
    "TS": {"form": "one_plus"},  # config.yaml gives TS a `keep`, which this form has no use for
    "TUNED": {"base": "EW", "tune": {"C": [1, 10], "threshold": True}},
    "VIEWS": {
        "views": [
            {"view": "characters", "weighting": "phi", "fit_on": "pool"},
            {"view": "words", "weighting": "rf", "tokeniser": {"stemmer": "english"}},
            {"view": "lsi", "dimensions": 9, "tokeniser": {"word_ngrams": 2}},
        ]
    },
}


def write_tickets(folder):
    tickets = pd.read_csv(CHECKOUT / "examples" / "tickets.csv")
    tags = '["' + tickets.queue + np.where(tickets.body.str.len() > 45, '", "long"]', '"]')
    table = pd.DataFrame({"text": tickets.body, "label": tags})
    table[80:].to_csv(folder / "test.csv", index=False)
    table.loc[::7, "label"] = ""
    table[:80].to_csv(folder / "train.csv", index=False)
    return table.text[80:]


@pytest.mark.slow
@pytest.mark.usefixtures("stand_ins")
def test_fit_and_the_workflow_give_equal_decisions(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts, methods = write_tickets(tmp_path), [*DEFINITIONS, "AUTO-EMBED", "AUTO-MAX", "TSVM"]
    write_tiny_encoder(tmp_path / "encoder")
    config = {
        "definitions": DEFINITIONS,
        "encoder": {"models": ["encoder"], "replace_auto": False},
        "methods": methods,
    }
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
    flags = "train.csv --test test.csv --sizes all --repeats 1 --outdir 007"
    termkernel(tmp_path, "run", "report", *flags.split())
    for method in methods:
        command(f"fit train.csv --method {method} -o model")
        model = TermKernelClassifier.load("model")
        with np.load(f"007/decisions/{method}/all.npz") as cell:
            columns = [model.classes_.tolist().index(name) for name in cell["categories"]]
            decisions = model.decision_function(texts)[:, columns].astype("f4")
            assert np.array_equal(decisions, cell["values"][0]), method
            chances = cell["chances"]
        if method == "AUTO-EMBED":
            given = [
                float(row["probability"]) for row in rows_of(command("predict model test.csv"))
            ]
            assert np.allclose(given, chances, atol=1e-5)
            mix = command("explain model").stdout.splitlines()[-1].removeprefix(method)
            assert "parts of words (" in mix
            for view, share in re.findall(r"(?:by|,) ([a-z ]+) \((\d+%)\)", mix):
                assert f"{view}</span><small>{share}" in (tmp_path / "007/report.html").read_text()
            with zipfile.ZipFile("model") as archive:
                view = json.loads(archive.read("header.json"))["model"]["views"][-1]
            provenance = json.loads((tmp_path / "007/provenance.json").read_bytes())
            recorded = provenance["encoders"][method][-1]
            assert len(recorded["sha256"]) == 64
            assert recorded.items() <= view.items()


@pytest.mark.slow
def test_the_guides_view_learner_and_weighting_work_everywhere(tmp_path):
    project, guide = Project(tmp_path), (CHECKOUT / "docs" / "development.md").read_text()
    scripts = project.install_code() / "workflow_scripts"
    keys = scripts / "termkernel" / "methods" / "keys.py"
    for source, name in re.findall(r"```python\n(# (\S+)\n.*?)```", guide, re.DOTALL):
        (scripts / "termkernel" / name).write_text(source)
    for entry, table in re.findall(r'`("\w+": [^`]+)` to `(\w+)`', guide):
        keys.write_text(keys.read_text().replace(f"{table} = {{", f"{table} = {{{entry},"))
    (config,) = re.findall(r"```yaml\n(.*?)```", guide, re.DOTALL)
    (tmp_path / "config.yaml").write_text(config)
    write_tickets(tmp_path)

    def changed(line):
        words = [project.command()[0], "-m", "termkernel", *line.split()]
        return checked(words, tmp_path, environment(PYTHONPATH=str(scripts))).stdout

    changed("run train_all train.csv --test test.csv --sizes all --repeats 1")
    changed("fit train.csv --method MINE -o model")
    predicted = [line.split(",")[-2] for line in changed("predict model test.csv").splitlines()]
    with np.load(tmp_path / "results/decisions/MINE/all.npz") as cell:
        expected = [set(cell["categories"][row > 0]) for row in cell["values"][0]]
    assert [set(filter(None, labels.split("|"))) for labels in predicted[1:]] == expected
    assert len(set(predicted)) > 3
