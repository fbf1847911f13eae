"""Labels that are a coin toss, in files that make a model look good."""

import re

import numpy as np
import pandas as pd
import pytest

import termkernel
from command_line import command
from termkernel import TermKernelClassifier


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def words(rng, *shape):
    return np.apply_along_axis("".join, -1, rng.choice(list("abcdefghijklmnop"), (*shape, 6)))


def families(count, size, singles=0):
    rng = np.random.default_rng(0)
    sizes = [size] * count + [1] * singles
    texts = np.repeat(list(map(" ".join, words(rng, len(sizes), 12))), sizes)
    return pd.DataFrame(
        {
            "text": [f"{text} ref {number}" for number, text in enumerate(texts)],
            "label": np.repeat(rng.choice(["a", "b"], len(sizes)), sizes),
            "family": np.repeat(np.arange(len(sizes)), sizes),
        }
    )


def figure_after(opening, said):
    return float(re.search(rf"{opening} (\d\.\d+)", said)[1])


@pytest.mark.parametrize(("method", "singles"), [("AUTO", 0), ("LINEAR", 0), ("AUTO", 120)])
def test_near_copies_get_a_warning_with_the_figure_for_new_texts(method, singles):
    families(40, 4, singles).to_csv("t.csv", index=False)
    said = command(f"fit t.csv --accuracy 0.95 --method {method} -o m").stdout
    assert figure_after("Expect accuracy", said) > 0.75
    assert re.search(r"Warning: 160 of the \d+ held-out texts have a near-duplicate", said)
    assert 0.3 < figure_after("On texts that are new, the accuracy is", said) < 0.65
    assert TermKernelClassifier.load("m").expected_["near_duplicates"]["rows"] == 160


def test_near_copies_in_one_group_or_of_easy_texts_get_none():
    table = families(20, 3)
    with pytest.warns(UserWarning, match="have a near-duplicate"):
        TermKernelClassifier().fit(table.text, table.label)
    grouped = TermKernelClassifier().fit(table.text, table.label, groups=table.family)
    easy = TermKernelClassifier().fit((table.label + "x ") * 9 + table.text, table.label)
    assert "near_duplicates" not in grouped.expected_ | easy.expected_


def noise():
    rng = np.random.default_rng(0)
    texts = map(" ".join, rng.choice(words(rng, 40), (200, 6)))
    return pd.DataFrame({"text": texts, "label": rng.choice(["a", "b"], 200)})


def test_labels_that_check_proposed_are_called_flattering():
    noise().to_csv("t.csv", index=False)
    before = figure_after("Expect accuracy", command("fit t.csv -o m").stdout)
    data, changed = ["t.csv"], []
    for name in ("first.csv", "second.csv"):
        command("check -o sheet.csv", *data)
        sheet = pd.read_csv("sheet.csv")
        sheet.assign(label=sheet.likelier_label).to_csv(name, index=False)
        data.append(name)
        changed.append(len(sheet))
        said = command("fit -o m", *data).stdout
        assert figure_after("Expect accuracy", said) > before + 0.1
        assert re.search(r"Warning: \d+ label\(s\) were changed .* are flattered", said)
        assert figure_after("On the labels as they were, the accuracy is", said) == before
    assert min(changed) > 0
    assert "which flatters any score" in command("evaluate m", *data).stderr
    with pytest.warns(UserWarning, match="which flatters any score"):
        termkernel.read(*data)
    assert "flatter" not in command("fit t.csv sheet.csv -o m").stdout  # left as it was listed


def test_check_advises_merging_only_if_a_task_would_be_left():
    two = noise()
    third = pd.DataFrame({"text": [f"parcel {number}" for number in range(30)], "label": "c"})
    three = pd.concat([two, third], ignore_index=True)
    for table, advises_merging in ((two, False), (three, True)):
        said = termkernel.check(table.text, table.label).attrs["summary"][-1]
        assert "'a' and 'b' cannot be told apart" in said
        assert ("Merge" in said) == advises_merging
