"""`estimate` with a machine's labels."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from command_line import command
from commands.test_shares import posts, two_months
from messages import says
from termkernel import TermKernelClassifier, TermKernelError, estimate

pytestmark = pytest.mark.filterwarnings("ignore:more labels are needed")

FIGURES = ["share", "low", "high"]
LABELLED = 200


def with_machines(rows, seed=0):
    """The good one finds every hit, and takes a tenth of the misses for hits too.

    A text keeps only one telling word, so that a model of the texts is weaker than that.
    """
    chance = np.random.default_rng(seed).random(len(rows))
    return rows.assign(
        text=rows.text.str.split(n=2).str[-1],
        good=rows.label.mask(chance < 0.1, "hit"),
        eager=rows.label.mask(chance < 0.5, "hit"),
        inverted=rows.label.map({"hit": "miss", "miss": "hit"}),
    )


ROWS = with_machines(two_months(0))
NEW = with_machines(two_months(1), 1)
SHIFTED = with_machines(posts(np.random.default_rng(2), 600, 0.7, "week 11"), 2)
TRUTH = 0.35


def fitted(**more):
    labels = ROWS.label.where(ROWS.index < LABELLED)
    return TermKernelClassifier("CNB", calibrate=True).fit(ROWS.text, labels, **more)


@pytest.fixture(scope="module")
def plain():
    return fitted()


@pytest.fixture(scope="module")
def taught():
    return fitted(machine_labels=ROWS.good)


@pytest.fixture(autouse=True)
def folder(plain, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plain.save("m")
    ROWS.to_csv("all.csv", index=False)


def hits(model, rows, machine=None, **more):
    found = estimate(model, rows.text, machine_labels=machine, **more)
    return found.xs("hit", level="class") if "by" in more else found.loc["hit"]


def width(found):
    return found.high - found.low


def test_a_model_needs_no_machine_if_the_file_has_both_labels(plain):
    found = hits(plain, ROWS, ROWS.good)
    assert found.low < TRUTH < found.high
    assert width(found) < 0.75 * width(hits(plain, ROWS))
    counted = (ROWS.good == "hit").mean()
    of_counting = [counted, counted - found.share, counted - found.high, counted - found.low]
    assert found.drop(FIGURES).tolist() == pytest.approx(of_counting)
    assert found.miscount_low > 0


def test_the_command_gives_the_same_and_counts_answers_that_are_no_class(plain):
    answers = ROWS.good.str.upper().mask(ROWS.index % 20 == 0, "I cannot say")
    ROWS.assign(good=answers).to_csv("all.csv", index=False)
    done = command("estimate m all.csv --machine-label good --json --plot shares.png")
    found = json.loads(done.stdout)["hit"]
    assert found.pop("assumption") == "random sample"
    assert found == pytest.approx(hits(plain, ROWS, ROWS.good.mask(ROWS.index % 20 == 0)).to_dict())
    assert says(done.stderr, "50 of", "no class")
    assert says(done.stderr, "Counted", "950")
    assert Path("shares.png").exists()
    shown = command("estimate m all.csv --machine-label good").stdout
    assert says(shown, f"{found['counted']:.1%}", f"{100 * found['miscount']:+.1f}")


@pytest.mark.parametrize("key", ["text", "id"])
def test_the_labels_may_be_in_a_second_file(key):
    rows = ROWS.assign(id=ROWS.index + 7)
    rows[["id", "text", "month"]].to_csv("texts.csv", index=False)
    rows[[key, "good"]][::-1].to_csv("answers.csv", index=False)
    apart, together = (
        command(f"estimate m {data} --machine-label good --by month --json").stdout
        for data in ("texts.csv answers.csv", "all.csv")
    )
    pd.testing.assert_frame_equal(*(pd.json_normalize(json.loads(x)) for x in (apart, together)))


def test_a_column_of_x_and_an_iterator_serve_too(plain):
    found = estimate(plain, ROWS.text, machine_labels=ROWS.good)
    for other in (
        estimate(plain, ROWS[["good", "text"]], machine_labels="good"),
        estimate(plain, iter(ROWS.text[::-1]), machine_labels=iter(ROWS.good[::-1])),
    ):
        pd.testing.assert_frame_equal(other, found, atol=1e-6)
    for wrong in (ROWS.good[1:].tolist(), [*ROWS.good, "hit"], "gpt", 3):
        with pytest.raises(TermKernelError, match="machine_labels"):
            estimate(plain, ROWS.text, machine_labels=wrong)


def test_an_inverted_machine_changes_nothing(plain):
    found = hits(plain, ROWS, ROWS.inverted)
    assert found[FIGURES].tolist() == pytest.approx(hits(plain, ROWS).tolist())


@pytest.mark.parametrize(
    ("is_answered", "cause"),
    [
        (ROWS.index >= LABELLED, "no random row has both"),
        (ROWS.index < 500, "100% of .* 38% of the others"),
        (ROWS.index < 0, "no text has"),
    ],
)
def test_labels_that_cannot_be_compared_are_not_used(plain, is_answered, cause):
    with pytest.warns(UserWarning, match=cause):
        found = hits(plain, ROWS, ROWS.good.where(is_answered))
    assert found[FIGURES].tolist() == pytest.approx(hits(plain, ROWS).tolist())


def test_a_saved_model_knows_its_machine_in_a_new_file(taught):
    taught.save("taught")
    found, without = hits("taught", NEW, NEW.good), hits("taught", NEW)
    assert found.low < TRUTH < found.high
    assert width(found) < 0.75 * width(without)
    assert without.index.tolist() == FIGURES


def test_another_machine_is_corrected_by_its_own_errors_if_the_file_shows_them(plain, taught):
    found = hits(taught, ROWS, ROWS.eager)
    assert found.tolist() == pytest.approx(hits(plain, ROWS, ROWS.eager).tolist(), abs=0.01)
    assert found.low < TRUTH < found.high < found.counted - 0.2


@pytest.mark.parametrize(
    ("rows", "answers"),
    [
        (NEW, NEW.eager),
        (NEW, NEW.inverted),
        (NEW, ROWS.good.to_numpy()),  # at the very same rates
        (ROWS, ROWS.good.where(ROWS.index < LABELLED, ROWS.eager)),
        (SHIFTED, SHIFTED.good),
    ],
)
def test_a_machine_that_may_be_another_is_left_out(taught, rows, answers):
    with pytest.warns(UserWarning, match="another machine"):
        found = hits(taught, rows, answers)
    assert found[FIGURES].tolist() == pytest.approx(hits(taught, rows, label_shift=True).tolist())
    assert found.low < (rows.label == "hit").mean() < found.high


def test_under_label_shift_the_file_must_show_the_machines_errors(plain, taught):
    with pytest.warns(UserWarning, match="labelled rows too"):
        without = hits(taught, SHIFTED, SHIFTED.eager, label_shift=True)
    rows = pd.concat([ROWS[:LABELLED], SHIFTED], ignore_index=True)
    found = hits(plain, rows, rows.good, by=rows.month, label_shift=True).loc["week 11"]
    assert found.low < 0.7 < found.high
    assert width(found) < 0.6 * width(without)
    with pytest.warns(UserWarning, match="only if it is the same machine"):
        hits(taught, rows, rows.good, by=rows.month, label_shift=True)


def test_each_group_has_its_own_machine_labels_or_none(plain):
    answers = ROWS.good.where(ROWS.month == "week 10")
    found, without = (hits(plain, ROWS, each, by=ROWS.month) for each in (answers, None))
    assert found.counted.tolist() == pytest.approx(
        [np.nan, (answers.dropna() == "hit").mean()], nan_ok=True
    )
    assert width(found)["week 9"] == pytest.approx(width(without)["week 9"])
    assert width(found)["week 10"] < 0.75 * width(without)["week 10"]
    gap = estimate(plain, ROWS.text, machine_labels=answers, by=ROWS.month, differences=True)
    assert gap.low["week 10", "week 9", "hit"] < 0.5 < gap.high["week 10", "week 9", "hit"]


def test_texts_may_have_several_labels():
    def tags(hit):
        pairs = zip(hit == "hit", (ROWS.index % 3 == 0).tolist(), strict=True)
        return [["hit"] * is_hit + ["late"] * is_late for is_hit, is_late in pairs]

    model = TermKernelClassifier("CNB", calibrate=True)
    model.fit(ROWS.text[:LABELLED], tags(ROWS.label)[:LABELLED])
    found = estimate(model, ROWS.text, machine_labels=tags(ROWS.good))
    assert (found.low < [TRUTH, 0.334]).all()
    assert (found.high > [TRUTH, 0.334]).all()
    assert (width(found) < 0.75 * width(estimate(model, ROWS.text))).all()
