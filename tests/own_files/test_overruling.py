"""A later file of random rows that overrules an earlier one's labels makes those a machine's."""

import numpy as np
import pandas as pd
import pytest

import termkernel
from messages import says
from termkernel.data.dataset import Origin
from termkernel.data.reading import read_dataset

RANDOM = {"picked_as": "random", "picked_in_batch": 1, "from_row": ""}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def first_and_later(overruled, reviewed=100, rows=400):
    first = pd.DataFrame({"text": [f"text {n}" for n in range(rows)], "label": ["a", "b"] * 200})
    later = first[:reviewed].copy()
    later.loc[: overruled - 1, "label"] = later.label.map({"a": "b", "b": "a"})
    return first, later


def read(*tables, **options):
    paths = [f"{number}.csv" for number in range(len(tables))]
    for table, path in zip(tables, paths, strict=True):
        table.to_csv(path, index=False)
    return read_dataset(paths, **options)


@pytest.mark.parametrize("columns", [RANDOM, {}], ids=["sheet", "own file"])
def test_it_is_the_same_as_with_the_flag(columns):
    first, later = first_and_later(18)
    found = read(first, later.assign(**columns))
    assert says(found.description.warnings[0], "1.csv overrules 18 of 100", "not the truth")
    with pytest.warns(UserWarning, match="overrules"):
        assert termkernel.read("0.csv", "1.csv").machine_label.tolist() == first.label.tolist()
    flagged = read(first.rename(columns={"label": "m"}), later.assign(**columns), machine_label="m")
    assert list(found.documents()) == list(flagged.documents())
    assert found.is_labelled.sum() == 100


@pytest.mark.parametrize(
    ("overruled", "reviewed", "is_demoted"),
    [(9, 100, False), (10, 100, True), (4, 6, False), (5, 20, True), (18, 400, False)],
)
def test_a_few_honest_corrections_do_not_set_it_off(overruled, reviewed, is_demoted):
    first, later = first_and_later(overruled, reviewed)
    assert read(first, later.assign(**RANDOM)).has_machine_label.any() == is_demoted


def test_small_sheets_count_together():
    first, later = first_and_later(8, 40)
    sheet = later.assign(**RANDOM)
    assert not read(first, sheet[::2]).has_machine_label.any()
    assert read(first, sheet[::2], sheet[1::2]).has_machine_label.all()


def test_chosen_rows_prove_nothing():
    first, later = first_and_later(40)
    chosen = {
        "unsure": later.assign(**RANDOM | {"picked_as": "unsure"}),
        "check": later.assign(label_was=first.label, from_row=""),
        "corrections": later[:45],
        "one class": later[first.label[:100] == "a"],
        "a new export": first_and_later(80, 400)[1],
    }
    for kind, table in chosen.items():
        found = read(first, table)
        assert found.is_labelled.all(), kind
        assert not found.has_machine_label.any(), kind
    assert not read(first, later, coders=True).has_machine_label.any()


def test_earlier_corrections_become_chosen_labels_of_people():
    first, later = first_and_later(30)
    checked = first[200:204].assign(label_was=first.label, from_row="")
    checked["label"] = ["b", "a", "a", "b"]  # the last two are left as they stood
    found = read(first, checked, later.assign(**RANDOM))
    assert np.flatnonzero(found.is_labelled).tolist() == [*range(100), 200, 201]
    assert found.origins[200:202].tolist() == [Origin.CHOSEN] * 2
    assert (found.machine_labels[200], found.labels[200], found.corrections) == (("a",), ("b",), 0)


def test_only_the_overruled_file_is_demoted():
    first, later = first_and_later(30)
    others = pd.DataFrame({"text": ["more", "other"], "label": ["a", "b"]})
    found = read(first[["text"]], others, first, later.assign(**RANDOM))
    assert found.is_labelled.sum() == 102
    assert found.has_machine_label.sum() == 400
