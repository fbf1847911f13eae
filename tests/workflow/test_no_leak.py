import csv

import numpy as np
import pytest

from project import CHECKOUT, read_csv, termkernel
from tiny_encoder import write_tiny_encoder

METHODS = ("HYBRID", "TSVM", "CNB", "AUTO", "AUTO-EMBED", "AUTO-MAX")


@pytest.mark.slow
@pytest.mark.usefixtures("stand_ins")
def test_a_decision_does_not_depend_on_other_test_texts_or_any_test_label(tmp_path):
    tickets = [[row["body"], row["queue"]] for row in read_csv(CHECKOUT / "examples/tickets.csv")]
    notice = ". This was sent from outside the firm, so do not trust its links."
    footer = ". We are closed on all public holidays and for the whole of August."
    for row in tickets[:90:2]:
        row[0] += notice
    tickets[90][0] += footer  # it is common only among the second file's test texts
    relabelled = [[text, '["billing", "faults"]'] for text, _ in tickets[90:100]]
    rewritten = [[f"aardvark {text}{footer}", "account"] for text, _ in tickets[:20]]
    tables = {"train": tickets[:90], "first": tickets[90:], "second": relabelled + rewritten}
    for name, rows in tables.items():
        with (tmp_path / f"{name}.csv").open("w", newline="") as file:
            csv.writer(file).writerows([["text", "label"], *rows])

    write_tiny_encoder(tmp_path / "encoder")
    (tmp_path / "config.yaml").write_text("encoder: {models: [encoder], replace_auto: false}")
    for name in ("first", "second"):
        flags = f"--test {name}.csv --outdir {name} --sizes 30 --methods {','.join(METHODS)}"
        said = termkernel(tmp_path, "run", "train.csv", "train_all", *flags.split()).stdout
    assert "have none or several: 'test:2'," in said
    for method in METHODS:
        first, second = (
            np.load(tmp_path / name / "decisions" / method / "30.npz")
            for name in ("first", "second")
        )
        # Both files have 30 rows, so that even the rounding is the same.
        assert np.array_equal(first["values"][:, :10], second["values"][:, :10])
        assert np.array_equal(first["chances"][:10], second["chances"][:10])
        assert np.array_equal(first["shares"], second["shares"])
        assert bool(first["shares"].size) == method.startswith("AUTO")
