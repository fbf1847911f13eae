import csv

import numpy as np
import pytest

from project import CHECKOUT, read_csv, termkernel

METHODS = ("HYBRID", "TSVM", "CNB")


@pytest.mark.slow
def test_a_decision_does_not_depend_on_other_test_texts_or_any_test_label(tmp_path):
    tickets = [[row["body"], row["queue"]] for row in read_csv(CHECKOUT / "examples/tickets.csv")]
    relabelled = [[text, '["billing", "faults"]'] for text, _ in tickets[90:100]]
    rewritten = [[f"aardvark {text}", "account"] for text, _ in tickets[:20]]
    tables = {"train": tickets[:90], "first": tickets[90:], "second": relabelled + rewritten}
    for name, rows in tables.items():
        with (tmp_path / f"{name}.csv").open("w", newline="") as file:
            csv.writer(file).writerows([["text", "label"], *rows])

    for name in ("first", "second"):
        flags = f"--test {name}.csv --outdir {name} --sizes 30 --methods {','.join(METHODS)}"
        said = termkernel(tmp_path, "run", "train.csv", "train_all", *flags.split()).stdout
    assert "have none or several: 'test:2'," in said
    for method in METHODS:
        first, second = (
            np.load(tmp_path / name / "decisions" / method / "30.npz")["values"][:, :10]
            for name in ("first", "second")
        )
        assert np.array_equal(first, second)
