"""`suggest`, `check` and `evaluate` on rows that have a machine's label."""

import numpy as np
import pandas as pd
import pytest

import termkernel
from command_line import command
from mails import TEAMS, mails

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

ROWS = mails(240, telling=0.95).rename(columns={"label": "truth"})
IS_WRONG = np.arange(len(ROWS)) % 8 == 0
OTHER = dict(zip(TEAMS, np.roll(TEAMS, 1), strict=True))
ROWS["gpt"] = ROWS.truth.mask(IS_WRONG, ROWS.truth.map(OTHER))
TRUTH = dict(zip(ROWS.text, ROWS.truth, strict=True))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def peoples(count):
    return ROWS.truth.where(ROWS.index < count, None)


def fill_in(path, rows=None):
    sheet = pd.read_csv(path, dtype=object)
    sheet.assign(label=sheet.text[:rows].map(TRUTH)).to_csv(path, index=False)
    return sheet


@pytest.mark.parametrize("name", ["gpt", "label"])
def test_the_audit_sample_comes_first_and_is_blind(name):
    ROWS[["text"]].assign(**{name: ROWS.gpt}).to_csv("a.csv", index=False)
    said = command(f"suggest a.csv --machine-label {name} -n 70 -o 1.csv").stdout
    assert f"a.csv 1.csv --machine-label {name}" in said
    first = fill_in("1.csv")
    command(f"suggest a.csv 1.csv --machine-label {name} -n 40 -o 2.csv")
    second = fill_in("2.csv")
    assert first.picked_as.tolist() == ["random"] * 70
    assert second.picked_as.tolist() == ["unsure"] * 10 + ["random"] * 30
    assert not pd.concat([first, second[10:]]).isin(TEAMS).any(axis=None)
    assert second.model_guess[:10].isin(TEAMS).all()

    table = termkernel.read("a.csv", "1.csv", "2.csv", machine_label=name)
    assert table.machine_label.tolist() == ROWS.gpt.tolist()
    assert table.label.dropna().to_dict() == ROWS.truth[table.picked_as.notna()].to_dict()
    assert table.label.count() == 110


def test_an_audit_of_labelled_rows_shows_no_guess_and_can_overrule_them():
    ROWS[["text"]].assign(label=ROWS.gpt).to_csv("a.csv", index=False)
    command("suggest a.csv --random 150 -o 1.csv")
    assert not fill_in("1.csv").isin(TEAMS).any(axis=None)
    assert "not the truth" in command("suggest a.csv 1.csv -n 5 -o 2.csv").stdout
    assert fill_in("2.csv").picked_as.tolist() == ["unsure"] * 5


def test_random_rows_are_drawn_from_the_chosen_ones_too():
    y = ROWS.truth.where(IS_WRONG, None)
    batch = termkernel.suggest(ROWS.text, y, 100, selected=IS_WRONG, machine_labels=ROWS.gpt)
    assert 5 <= IS_WRONG[batch.index].sum() <= 20  # 12.5 are expected


def test_find_goes_by_the_machines_labels():
    batch = termkernel.suggest(ROWS.text, None, 20, find="Billing", machine_labels=ROWS.gpt)
    assert set(batch.picked_as) == {"likely"}
    assert set(ROWS.truth[batch.index]) == {"billing"}


@pytest.mark.parametrize("labels", [0, 40])
@pytest.mark.parametrize("as_lists", [False, True])
def test_check_lists_the_machines_mistakes(labels, as_lists):
    given = {"machine_labels": ROWS.gpt, "config": {"corpus": {"multi_label": as_lists}}}
    found = termkernel.check(ROWS.text, peoples(labels) if labels else None, 20, **given)
    assert IS_WRONG[found.index].mean() >= 0.8
    assert found.label.isna().all()
    assert set(found.picked_as) == {"doubted"}
    truth = ROWS.truth[found.index]
    assert (found.likelier_label == (truth.map(lambda x: [x]) if as_lists else truth)).mean() >= 0.8


def test_answers_to_check_are_peoples_labels_of_chosen_origin():
    ROWS[["text", "gpt"]].assign(label=peoples(40)).to_csv("a.csv", index=False)
    command("check a.csv --machine-label gpt -n 12 -o c.csv")
    sheet = fill_in("c.csv", rows=8)
    assert sheet.label.isna().all()
    table = termkernel.read("a.csv", "c.csv", machine_label="gpt")
    new = table[40:].dropna(subset="label")
    assert len(table) == len(ROWS)
    assert set(new.text) == set(sheet.text[:8])
    assert new.selected.all()
    assert not table.selected[:40].any()
    assert "before_check" not in table
    command("check a.csv c.csv --machine-label gpt -n 12 -o d.csv")
    assert set(pd.read_csv("d.csv").text).isdisjoint(new.text)


def test_evaluate_scores_the_machine_beside_the_model():
    new = mails(80, seed=5).assign(gpt=lambda rows: rows.label.str.upper())
    new.loc[:9, "gpt"] = "no idea"
    new.loc[10:16, "gpt"] = new.label.map(OTHER)
    model = termkernel.TermKernelClassifier("LINEAR").fit(ROWS.text, ROWS.truth)
    found = termkernel.evaluate(model, new.text, new.label, machine_labels=new.gpt)["machine"]
    own = (model.predict(new.text[10:]) == new.label[10:]).mean()
    assert (found["rows"], found["accuracy"]["value"]) == (70, pytest.approx(0.9))
    assert found["lead"]["value"] == pytest.approx(own - 0.9)
    model.save("m")
    new.to_csv("new.csv", index=False)
    assert (
        "the machine has accuracy 0.900" in command("evaluate m new.csv --machine-label gpt").stdout
    )
