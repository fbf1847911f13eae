"""Labels that are a coin toss, in files that make a model look good."""

import re

import numpy as np
import pandas as pd
import pytest

import termkernel
from command_line import command
from termkernel import TermKernelClassifier, TermKernelError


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
def test_near_copies_stay_together_unasked(method, singles):
    table = families(40, 4, singles)
    table.to_csv("t.csv", index=False)
    with pytest.raises(TermKernelError, match="cannot support a promise"):
        command(f"fit t.csv --accuracy 0.95 --method {method} -o m")
    command(f"fit t.csv --method {method} -o m")
    expected = TermKernelClassifier.load("m").expected_["accuracy"]
    assert expected["low"] < 0.5 < expected["high"] < 0.8
    grouped = TermKernelClassifier(method, calibrate=True).fit(
        table.text, table.label, table.family
    )
    assert grouped.expected_["accuracy"] == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize(("count", "size"), [(6, 10), (20, 5), (40, 2)])
def test_leaving_a_group_out_does_not_tell_its_class(count, size):
    """Its class gets rarer, and the balancing that makes up for it must not overdo it."""
    rng, found = np.random.default_rng(0), []
    groups = np.repeat(range(count), size)
    for _ in range(8):
        signatures = words(rng, count)[groups]
        texts = list(map(" ".join, np.c_[signatures, rng.choice(words(rng, 30), (len(groups), 4))]))
        labels = rng.permutation(count)[groups] % 2
        found.append(
            TermKernelClassifier().fit(texts, labels, groups).expected_["accuracy"]["value"]
        )
    assert np.mean(found) < 0.55


def noise():
    rng = np.random.default_rng(0)
    texts = map(" ".join, rng.choice(words(rng, 40), (200, 6)))
    return pd.DataFrame({"text": texts, "label": rng.choice(["a", "b"], 200)})


@pytest.mark.slow
def test_labels_that_check_proposed_do_not_move_the_claims():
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
        assert figure_after("Expect accuracy", said) == before
        assert re.search(r"leaves out the \d+ correction", said)
    assert min(changed) > 0
    said = command("suggest --random 10 -o audit.csv", *data).stdout
    assert figure_after("Expect accuracy", said) == before

    noise().assign(text=lambda rows: rows.text.str[::-1]).to_csv("other.csv", index=False)
    command("fit other.csv -o other")
    as_given = figure_after("has accuracy", command("evaluate other t.csv").stdout)
    assert figure_after("has accuracy", command("evaluate other", *data).stdout) == as_given
    with pytest.warns(UserWarning, match="Give the column before_check"):
        rows = termkernel.read(*data)
    model = TermKernelClassifier().fit(rows.text, rows.label, before_check=rows.before_check)
    assert model.expected_["accuracy"]["value"] == pytest.approx(before, abs=1e-3)
    assert "flatter" not in command("fit t.csv sheet.csv -o m").stdout  # left as it was listed


def test_check_advises_merging_only_if_a_task_would_be_left():
    two = noise()
    third = pd.DataFrame({"text": [f"parcel {number}" for number in range(30)], "label": "c"})
    three = pd.concat([two, third], ignore_index=True)
    for table, advises_merging in ((two, False), (three, True)):
        said = termkernel.check(table.text, table.label).attrs["summary"][-1]
        assert "'a' and 'b' cannot be told apart" in said
        assert ("Merge" in said) == advises_merging
