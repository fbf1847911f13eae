"""Files as people really have them, on which a claim would be false unless it allowed for that."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import termkernel
from command_line import command, rows_of
from mails import TEAMS, mails
from messages import says
from termkernel import TermKernelClassifier, TermKernelError

STOCK = "please call me back"
EXPORTS = [
    (0, [0.8, 0.1, 0.1], "2025-01-06 09:00"),
    (1, [0.1, 0.8, 0.1], "2025-02-04 17:00"),
    (2, [0.1, 0.1, 0.8], "2025-03-04 17:00"),
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TERMKERNEL_CACHE", str(tmp_path / "cache"))


def write(**tables):
    for name, table in tables.items():
        table.to_csv(f"{name}.csv", index=False)


def as_json(line):
    return json.loads(command(f"{line} --json").stdout)


def expected(path="m"):
    return TermKernelClassifier.load(path).expected_


def covers(figure, truth):
    return figure["low"] - 1e-9 <= truth <= figure["high"] + 1e-9


def fill_in(path, truth):
    sheet = pd.read_csv(path)
    sheet = sheet.assign(label=truth[sheet.id].to_numpy())
    sheet.to_csv(path, index=False)
    return sheet


def with_stock_phrase():
    rows = mails(400, telling=0.9).assign(id=range(400), month=["May"] * 200 + ["June"] * 200)
    rows.loc[330:, "text"] = STOCK
    return rows


def test_one_label_of_a_stock_phrase_does_not_count_for_all_its_copies():
    rows = with_stock_phrase()
    rows.loc[330, "label"] = "billing"
    is_labelled = ((rows.id % 3 == 0) & (rows.text != STOCK)) | (rows.id == 330)
    write(rows=rows.assign(label=rows.label.where(is_labelled)), truth=rows)
    command("fit rows.csv --accuracy 0.9 -o m")
    june = as_json("estimate m rows.csv --by month")["June"]["billing"]
    assert covers(june, (rows.label[200:] == "billing").mean())
    answers = pd.DataFrame(rows_of(command("predict m truth.csv"))).query("predicted != ''")
    assert STOCK not in set(answers.text)
    assert len(answers) > 250
    assert (answers.predicted == answers.label).mean() >= 0.9


def test_random_rows_have_a_common_text_as_often_as_the_file():
    write(rows=with_stock_phrase().drop(columns="label"))
    command("suggest rows.csv -n 0 --random 200 -o sheet.csv")
    assert (pd.read_csv("sheet.csv").text == STOCK).mean() == pytest.approx(70 / 400, abs=0.05)


def test_an_audit_draws_labelled_rows_and_lets_chosen_ones_bear_claims():
    rows = mails(150).assign(id=range(150))
    write(rows=rows.drop(columns="label"))
    command("suggest rows.csv -n 150 -o chosen.csv")
    fill_in("chosen.csv", rows.label)
    command("fit rows.csv chosen.csv -o m")
    assert expected() is None
    command("suggest rows.csv chosen.csv --random 40 -o audit.csv")
    assert pd.read_csv("audit.csv").label.isna().tolist() == [True] * 40
    command("fit rows.csv chosen.csv audit.csv -o m")
    assert expected() is None  # until they are filled in
    fill_in("audit.csv", rows.label)
    command("fit rows.csv chosen.csv audit.csv -o m")
    assert expected()["rows"] == 40


def test_the_claim_on_near_duplicates_is_for_new_texts():
    def sent_often(seed, count, times):
        rows = mails(count, seed, telling=0.2)
        rows["text"] += " " + mails(count, seed + 1, telling=0).text
        rows = rows.loc[rows.index.repeat(times)]
        return rows.assign(text=[f"{text} ticket {n}" for n, text in enumerate(rows.text)])

    write(near=sent_often(0, 60, 5), new=sent_often(2, 400, 1))
    with pytest.raises(TermKernelError, match=r"cannot.* promise.* 95%"):
        command("fit near.csv --accuracy 0.95 -o m")
    command("fit near.csv -o m")
    assert expected()["accuracy"]["high"] < 0.7
    assert covers(expected()["accuracy"], as_json("evaluate m new.csv")["accuracy"]["value"])

    with pytest.raises(TermKernelError, match=r"300 .*trained on"):
        command("evaluate m near.csv --json")
    both = as_json("evaluate m near.csv new.csv")
    assert both["accuracy"] == as_json("evaluate m new.csv")["accuracy"]


def test_labels_that_were_balanced_give_shares_by_label_shift():
    pool = mails(600, 1, mix=[0.1, 0.8, 0.1], telling=0.6)
    write(balanced=mails(150, labels=TEAMS * 50, telling=0.6), pool=pool)
    command("fit balanced.csv -o m")
    billing = as_json("estimate m pool.csv")["billing"]
    assert billing["assumption"] == "label shift"
    assert covers(billing, (pool.label == "billing").mean())
    assert billing["low"] > 0.55


def in_bursts(weeks, seed):
    """For a fortnight at a time, one team gets nearly all the mail."""
    rng = np.random.default_rng(seed)
    days = np.repeat(np.arange(7 * weeks.start, 7 * weeks.stop), 6)
    teams = np.where(rng.random(len(days)) < 0.8, days // 14 % 3, rng.integers(3, size=len(days)))
    rows = mails(len(days), seed, telling=0.6, labels=np.take(TEAMS, teams))
    return rows.assign(received=pd.Timestamp("2025-01-06") + pd.to_timedelta(days, "D"))


def test_bursts_in_time_cost_neither_accuracy_nor_the_promise():
    write(past=in_bursts(range(12), 0), next=in_bursts(range(12, 24), 1))
    command("fit past.csv -o text")
    command("fit past.csv --column received --accuracy 0.9 -o m")
    found, of_text = as_json("evaluate m next.csv"), as_json("evaluate text next.csv")
    assert found["accuracy"]["value"] == pytest.approx(of_text["accuracy"]["value"], abs=0.03)
    assert covers(expected()["accuracy"], found["accuracy"]["value"])
    assert found["answered"]["value"] > 0.2
    assert found["answered_accuracy"]["value"] >= 0.9


def test_two_export_days_are_no_evidence_of_any_other():
    days = [mails(200, n, mix).assign(day=day) for n, mix, day in EXPORTS]
    write(past=pd.concat(days[:2]), next=days[2])
    command("fit past.csv -o text")
    assert "periods" not in command("fit past.csv --column day -o m").stdout
    found, of_text = as_json("evaluate m next.csv"), as_json("evaluate text next.csv")
    assert found["accuracy"]["value"] == pytest.approx(of_text["accuracy"]["value"], abs=0.02)


def test_dated_rows_of_the_labelled_period_are_a_random_sample_and_later_ones_are_not():
    rows = in_bursts(range(24), 0).assign(month=lambda rows: rows.received.dt.month)
    is_drawn = np.random.default_rng(0).random(len(rows)) < 0.3
    for is_labelled, assumption in ((is_drawn, "random sample"), (rows.month < 4, "label shift")):
        write(rows=rows.assign(label=rows.label.where(is_labelled)))
        command("fit rows.csv --column received -o m")
        billing = as_json("estimate m rows.csv")["billing"]
        assert billing["assumption"] == assumption
        assert covers(billing, (rows.label == "billing").mean())
        march = as_json("estimate m rows.csv --by month")["3"]["billing"]
        assert covers(march, (rows.label[rows.month == 3] == "billing").mean())
        assert march["high"] - march["low"] < 0.25


def test_a_lasting_change_in_time_is_still_learned():
    """Since the fifth week, all mail goes to one team."""
    rows = in_bursts(range(14), 0)
    rows["label"] = rows.label.where(rows.index < 170, "billing")
    past, later = rows[:500], rows[500:]
    model = TermKernelClassifier().fit(past.drop(columns="label"), past.label)
    assert model.score(later.drop(columns="label"), later.label) > 0.97


def test_amounts_in_another_unit_are_left_blank_and_the_column_is_named():
    rows = mails(400).assign(amount=np.random.default_rng(0).uniform(5, 200, 400).round(2))
    rows["label"] = np.where(rows.amount > 100, "review", "auto")
    write(euros=rows[:200], later=rows[200:], cents=rows[200:].eval("amount = 100 * amount"))
    command("fit euros.csv --text text --column amount --accuracy 0.9 -o m")
    assert as_json("evaluate m later.csv")["answered"]["value"] > 0.85
    found = as_json("evaluate m cents.csv")
    assert found["answered"]["value"] == 0
    assert "the column 'amount'" in found["warnings"][0]
    write(lacking=rows[200:].assign(amount=rows.amount.where(rows.index % 2 > 0)))
    assert "200 in 'amount'" in command("predict m cents.csv").stderr
    assert "100 in 'amount'" in command("predict m lacking.csv").stderr


def test_postcodes_match_without_their_zeros_and_others_name_the_column():
    codes = np.random.default_rng(0).choice(["01067", "02826", "04109", "09111"], 300)
    rows = mails(300).assign(zip=codes, label=np.where(codes < "03", "north", "south"))
    new = rows[200:]
    write(known=rows[:200], excel=new.astype({"zip": int}), other=new.assign(zip="5" + new.zip))
    command("fit known.csv --column zip -o m")
    done = command("predict m excel.csv")
    assert [row["predicted"] for row in rows_of(done)] == new.label.tolist()
    assert "Warning" not in done.stderr
    said = command("predict m other.csv").stderr
    assert "the column 'zip'" in said
    assert "training texts" not in said


@pytest.fixture
def pool():
    rows = mails(600, mix=[0.1, 0.8, 0.1], telling=0.6).assign(id=range(600))
    write(pool=rows.assign(label=rows.label[:40]))
    command("suggest pool.csv --find delivery -n 60 -o sheet.csv")
    write(stripped=fill_in("sheet.csv", rows.label)[["text", "label"]])
    return rows


def test_a_sheets_rows_are_counted_once(pool):
    command("fit pool.csv sheet.csv -o m")
    both = command("estimate m pool.csv sheet.csv")
    assert "among 600 texts" in both.stderr
    assert both.stdout == command("estimate m pool.csv").stdout
    assert expected()["rows"] == 40


def test_chosen_rows_that_have_lost_their_marks_bear_no_claim(pool):
    said = command("fit pool.csv stripped.csv -o m").stdout
    assert says(said, "no random sample")
    assert "--random 100" in said
    assert expected() is None
    with pytest.raises(TermKernelError, match="no random sample"):
        command("fit pool.csv stripped.csv --accuracy 0.6 -o m")

    command("suggest pool.csv stripped.csv -n 0 --random 50 -o drawn.csv")
    fill_in("drawn.csv", pool.label)
    command("fit pool.csv stripped.csv drawn.csv -o m")
    assert expected()["rows"] == 50


@pytest.mark.parametrize("how", ["only the blanks", "among the answers", "in the whole file"])
def test_rows_that_predict_left_blank_count_as_chosen(how):
    new = mails(900, 1, telling=0.6).assign(id=range(900))
    write(first=mails(250, telling=0.6), new=new.drop(columns="label"))
    command("fit first.csv --accuracy 0.9 -o before")
    command("predict before new.csv -o queue.csv")
    queue = pd.read_csv("queue.csv")
    is_blank = queue.predicted.isna()
    assert 30 < is_blank.sum() < 600
    queue["label"] = new.label.where(
        is_blank, queue.predicted if how == "among the answers" else None
    )
    if how == "among the answers":
        slip = (~is_blank & (queue.label != new.label)).idxmax()
        queue.loc[slip, "label"] = new.label[slip]
    write(reviewed=queue[is_blank] if how == "only the blanks" else queue)
    command("fit first.csv reviewed.csv -o m")
    assert expected()["rows"] == 250
    assert expected()["accuracy"]["value"] > expected("before")["accuracy"]["value"] - 0.03


def test_a_file_of_predictions_that_was_labelled_whole_is_a_fair_test():
    new = mails(200, 1, telling=0.6)
    write(first=mails(250, telling=0.6), new=new.drop(columns="label"))
    command("fit first.csv --accuracy 0.9 -o m")
    command("predict m new.csv -o queue.csv")
    write(labelled=pd.read_csv("queue.csv").assign(label=new.label))
    assert as_json("evaluate m labelled.csv")["rows"] == 200


def test_a_sheet_for_several_labels_offers_none_and_many_blanks_stop():
    rows = mails(500, telling=0.9).assign(id=range(500))
    tags = rows.label.where((rows.label != "account") & (rows.id % 3 > 0))
    rows.loc[tags.isna(), "text"] = mails(500, 1, labels=["account"] * 500, telling=1).text
    write(rows=rows.drop(columns="label"))
    said = command("suggest rows.csv --multi-label -n 0 --random 120 -o sheet.csv").stdout
    assert "write none" in said
    fill_in("sheet.csv", tags)
    with pytest.raises(TermKernelError, match=r"random rows are blank.* write none"):
        command("fit rows.csv sheet.csv --multi-label -o m")
    fill_in("sheet.csv", tags.fillna("None"))
    command("fit rows.csv sheet.csv --multi-label -o m")
    shares = as_json("estimate m rows.csv")
    assert sorted(shares) == ["billing", "delivery"]
    assert covers(shares["billing"], (tags == "billing").mean())

    command("predict m rows.csv -o queue.csv")
    write(reviewed=pd.read_csv("queue.csv").assign(label=tags.fillna("none"))[:50])
    command("fit rows.csv sheet.csv reviewed.csv --multi-label -o m")
    assert sorted(TermKernelClassifier.load("m").classes_) == ["billing", "delivery"]


def test_corrections_win_in_any_order():
    rows = mails(200, telling=0.9).assign(id=range(200))
    write(export=rows.assign(label=rows.label.where(rows.id % 10 > 0, "billing")))
    command("check export.csv -o suspects.csv")
    fill_in("suspects.csv", rows.label)
    for files in (["suspects.csv", "export.csv"], ["export.csv", "suspects.csv"]):
        with pytest.warns(UserWarning, match="after `check`"):
            assert termkernel.read(*files).label.tolist() == rows.label.tolist()


def test_a_promise_that_the_labels_cannot_support_leaves_the_earlier_model():
    write(train=mails(150))
    command("fit train.csv --accuracy 0.8 -o m")
    before = Path("m").read_bytes()
    with pytest.raises(TermKernelError, match=r"promise of 99%.* m was not written"):
        command("fit train.csv --accuracy 0.99 -o m")
    assert Path("m").read_bytes() == before
