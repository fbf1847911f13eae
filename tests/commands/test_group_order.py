"""The order of the groups of `estimate`."""

import numpy as np
import pandas as pd
import pytest

from command_line import command
from mails import mails
from termkernel import TermKernelClassifier, estimate

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
ROWS = mails(120)


@pytest.fixture(scope="module")
def model():
    return TermKernelClassifier("CNB", calibrate=True).fit(ROWS.text, ROWS.label)


def ordered(model, names):
    found = estimate(model, ROWS.text, by=[names[n % len(names)] for n in range(len(ROWS))])
    return list(found.index.unique("group")), found.attrs["order"]


@pytest.mark.parametrize(
    ("names", "by"),
    [
        (["31.12.24", "01.01.25"], "time"),
        (["12/31/24", "1/1/25", "unknown"], "time"),
        (["31.01.2023", "01.02.2023"], "time"),
        (["01/31/2023", "02/01/2023"], "time"),
        (["07/2022", "01/2023", "(blank)"], "time"),
        (["12.2024", "1.2025"], "time"),
        (["Dec 2022", "Apr 2023", "Aug 2023"], "time"),
        (["2022-12", "2023-01"], "time"),
        (["Q4 2024", "Q1 2025"], "time"),
        (["2024Q4", "2025Q1"], "time"),
        (["4Q24", "1Q25"], "time"),
        (["FY24 H2", "FY25 H1"], "time"),
        (["KW 52/2024", "KW 1/2025"], "time"),
        (list(pd.to_datetime(["2024-12-31", "2025-01-01"])), "time"),
        (["March", "April", "May"], "calendar"),
        (["week 9", "week 10", "other"], "number"),
        ([-2, 9.5, 10], "number"),
        (["-2", "1.25", "1.5", "10"], "number"),
    ],
)
def test_groups_go_by_time_or_number(model, names, by):
    assert ordered(model, names[::-1]) == (names, by)


@pytest.mark.parametrize(
    "names",
    [
        ["01/02/2025", "02/01/2025"],
        ["24-12-31", "25-01-01"],
        ["31.12.2024 10:00", "01.01.2025 09:00"],
        ["3. Dezember 2024", "1. Januar 2025"],
        ["web", "b2b", "shop"],
    ],
)
def test_other_groups_keep_the_order_of_the_file(model, names):
    for given in (names, names[::-1]):
        assert ordered(model, given) == (given, "appearance")


@pytest.mark.parametrize(
    ("names", "said"), [(["31.12.24", "01.01.25"], "of time"), (["web", "shop"], "of the file")]
)
def test_the_command_says_which_order_it_took(model, tmp_path, names, said):
    model.save(tmp_path / "m")
    ROWS.assign(part=np.resize(names, len(ROWS))).to_csv(tmp_path / "t.csv", index=False)
    result = command("estimate --by part", tmp_path / "m", tmp_path / "t.csv")
    assert f"{names[1]} minus {names[0]}" in result.stdout
    assert said in result.stderr
