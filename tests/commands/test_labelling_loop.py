"""suggest and check, as users call them."""

import json
import re
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from command_line import command, rows_of
from messages import says
from project import CHECKOUT, read_csv
from termkernel import TermKernelClassifier, TermKernelError
from termkernel.api import suggesting

TICKETS = pd.read_csv(CHECKOUT / "examples" / "tickets.csv")
TRUTH = dict(zip(TICKETS.body, TICKETS.queue, strict=True))
OURS = ["model_guess", "picked_as", "picked_in_batch", "from_row"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TERMKERNEL_CACHE", str(tmp_path / "cache"))
    TICKETS.assign(queue=TICKETS.queue[:24]).to_csv("t.csv", index=False)
    return tmp_path


def fill_in(name, column=2):
    """As a person would; return the rows."""
    book = openpyxl.load_workbook(name)
    for row in book.active.iter_rows(min_row=2):
        assert row[column].value is None
        row[column].value = TRUTH[row[1].value]
    book.save(name)
    return pd.read_excel(name)


def test_twice_round_the_loop_through_xlsx(folder):
    before = (folder / "t.csv").read_bytes()
    said = command("suggest t.csv -n 15 -o one.xlsx").stdout
    assert re.search(r"from 24 held-out(.|\n)*likely to add about 0\.\d+ to", said)
    book = openpyxl.load_workbook("one.xlsx")
    (menu,) = book.active.data_validations.dataValidation
    sheet, cells = menu.formula1.split("!")
    assert [cell.value for (cell,) in book[sheet][cells]] == sorted(set(TICKETS.queue))
    assert (str(menu.sqref), menu.showErrorMessage) == ("C2:C16", False)
    one = fill_in("one.xlsx")
    assert list(one) == [*TICKETS, *OURS]
    assert set(one.model_guess) <= set(TICKETS.queue)

    command("suggest t.csv one.xlsx -n 15 --random 6 -o two.xlsx")
    two = fill_in("two.xlsx")
    assert (list(two), set(two.picked_in_batch)) == (list(one), {2})
    assert two.picked_as.tolist() == ["unsure"] * 15 + ["random"] * 6
    assert len({*TICKETS.body[:24], *one.body, *two.body}) == 60

    said = command("fit t.csv one.xlsx two.xlsx -o m").stdout
    assert says(said, "60 labelled", "4 classes", "60 without")
    assert re.search(r"from 30 held-out.*\nThe 30 rows that a model chose", said)
    command("fit t.csv -o first")
    rest = TICKETS[~TICKETS.body.isin([*one.body, *two.body])][24:]
    first, last = (
        TermKernelClassifier.load(name).score(rest.body, rest.queue) for name in ("first", "m")
    )
    assert last > first
    assert (folder / "t.csv").read_bytes() == before

    found = json.loads(command("evaluate first t.csv one.xlsx two.xlsx --json").stdout)
    assert (found["rows"], found["trained_on"], found["chosen"]) == (6, 24, 30)
    command("check t.csv one.xlsx two.xlsx -o suspects.csv")
    assert "unsure" in set(pd.read_csv("suspects.csv").picked_as)
    said = command("estimate m t.csv one.xlsx").stderr
    assert "The shares among 120 text" in said
    rows = rows_of(command("predict m t.csv one.xlsx"))
    assert (len(rows), sum(bool(row["queue"]) for row in rows)) == (135, 39)
    assert list(rows[0]) == [*TICKETS, *OURS, "from_file", "predicted", "score", "probability"]


def test_random_rows_are_not_advised_to_one_who_has_drawn_them():
    TICKETS.drop(columns="queue").to_csv("none.csv", index=False)
    command("suggest none.csv -n 8 -o one.xlsx")
    fill_in("one.xlsx")
    line = "suggest none.csv one.xlsx --method CNB"
    assert "--random" in command(f"{line} -n 0").stdout
    assert "--random" not in command(f"{line} -n 2 --random 20 -o two.csv").stdout
    assert "--random" not in command(f"{line} two.csv -n 0").stdout


def test_a_start_without_labels_claims_nothing_until_there_are_random_rows():
    TICKETS.drop(columns="queue").to_csv("none.csv", index=False)
    assert "no model until" in command("suggest none.csv -n 16 -o one.xlsx").stdout
    one = fill_in("one.xlsx")
    assert (set(one.picked_as), set(one.label)) == ({"typical"}, set(TICKETS.queue))
    with pytest.raises(TermKernelError, match=r"Too few.* random"):
        command("fit none.csv one.xlsx --accuracy 0.5 -o m")
    assert re.search("cannot be told(.|\n)*--random", command("fit none.csv one.xlsx -o m").stdout)
    with pytest.raises(TermKernelError, match="`suggest` with --random"):
        command("estimate m none.csv")
    command("suggest none.csv one.xlsx -n 0 --random 12 -o two.xlsx")
    fill_in("two.xlsx")
    assert "from 12 held-out" in command("fit none.csv one.xlsx two.xlsx -o m").stdout


@pytest.mark.parametrize("kind", ["lines.txt", "one-class.csv", "folder"])
def test_any_start_gives_a_sheet_that_reads_back(kind, folder):
    (folder / "lines.txt").write_text("\n".join(TICKETS.body))
    TICKETS.assign(queue=TICKETS.queue[:1]).to_csv("one-class.csv", index=False)
    for place, text in enumerate(TICKETS.body[:30]):
        inside = folder / "folder" / (TRUTH[text] if place < 8 else "")
        inside.mkdir(parents=True, exist_ok=True)
        (inside / f"{place}.txt").write_text(text)
    command(f"suggest {kind} -n 8 -o next.csv")
    sheet = pd.read_csv("next.csv")
    label, text = ("queue", "body") if "body" in sheet else ("label", "text")
    sheet.assign(**{label: sheet[text].map(TRUTH)}).to_csv("next.csv", index=False)
    assert says(command(f"fit {kind} next.csv -o m").stdout, "fill", "row: 8")


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "xlsx", "parquet"])
def test_a_sheet_of_any_format_adds_no_rows(suffix):
    TICKETS.assign(queue=TICKETS.queue[:24], body=TICKETS.body + " à bientôt, chère équipe").to_csv(
        "t.csv", index=False, encoding="cp1252"
    )
    command(f"suggest t.csv --method T -n 4 -o next.{suffix}")
    assert "and 96 without" in command(f"fit t.csv next.{suffix} --method T -o m").stdout
    assert suffix != "csv" or Path("next.csv").read_bytes().startswith(b"\xef\xbb\xbf")


def test_no_duplicates_are_suggested_and_a_small_pool_is_given_whole():
    loud, longer = TICKETS.body.str.upper(), TICKETS.body + " please"
    copies = pd.DataFrame({"body": [*loud[:30], *longer[:30]]})
    pd.concat([pd.read_csv("t.csv")[:30], copies]).to_csv("copies.csv", index=False)
    assert "Only 6 rows are left" in command("suggest copies.csv -n 20 -o next.csv").stdout
    texts = pd.read_csv("next.csv").body.str.lower().str.removesuffix(" please")
    assert sorted(texts) == sorted(TICKETS.body[24:30].str.lower())


@pytest.mark.parametrize("name", ["next.xlsx", "next.csv"])
def test_only_an_empty_sheet_is_replaced(name, folder):
    line = f"suggest t.csv -n 3 --method EW -o {name}"
    read, write = (pd.read_csv, "to_csv") if name.endswith("csv") else (pd.read_excel, "to_excel")
    command(line)
    first = read(name)
    command(line)
    assert read(name).equals(first)
    filled = first.assign(queue=["billing", None, None])
    for edited in (filled, first.assign(model_guess="x"), first.assign(note="x"), TICKETS):
        getattr(edited, write)(name, index=False)
        before = (folder / name).read_bytes()
        with pytest.raises(TermKernelError, match="would be lost"):
            command(line)
        assert (folder / name).read_bytes() == before


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("suggest t.csv -o t.csv", "is the input itself"),
        ("suggest t.csv -o next.pdf", "must end in"),
        ("suggest t.csv -n 0 -o next.csv", "at least one row"),
        ("suggest t.csv -n 5000 -o next.csv", "at most 2,000"),
        ("suggest t.csv --find biling -o next.csv", "Did you mean 'billing'"),
        ("suggest t.csv --label queu -o next.csv", "Did you mean 'queue'"),
        ("suggest all.csv -o next.csv", "Every text has a label"),
        ("suggest -o next.csv", "Name the data"),
        ("check all.csv -o t.csv", "would be lost"),
        ("check same.csv -o next.csv", "same class"),
    ],
)
def test_refusals_name_the_cause(line, message):
    TICKETS.to_csv("all.csv", index=False)
    TICKETS.assign(queue="x").to_csv("same.csv", index=False)
    with pytest.raises(TermKernelError, match=message):
        command(line)
    assert not Path("next.csv").exists()


def test_tags_and_users_text_come_back_as_they_went():
    ticks = {name: (TICKETS.queue == name)[:40].astype("Int64") for name in ("billing", "faults")}
    table = TICKETS[["body"]].assign(body="=" + TICKETS.body, **ticks)
    table.to_csv("ticks.csv", index=False, sep=";", encoding="utf-8-sig")
    flags = "--label billing --label faults"
    command(f"suggest ticks.csv {flags} -n 4 -o next.csv")
    assert Path("next.csv").read_text().startswith("\ufeffbody;billing;faults;model_guess;")
    sheet = pd.read_csv("next.csv", sep=";")
    assert sheet.body.str.startswith("'=").all()
    sheet.assign(billing=1, faults=0).to_csv("next.csv", index=False)
    assert says(command(f"fit ticks.csv next.csv {flags} -o m").stdout, "fill", "row: 4")
    command(f"check ticks.csv next.csv {flags} -o suspects.xlsx")
    assert openpyxl.load_workbook("suspects.xlsx").active["A2"].data_type == "s"


@pytest.mark.parametrize("most", [5000, 40])
def test_find_ranks_for_one_class_and_reports_the_batches(most, monkeypatch):
    monkeypatch.setattr(suggesting, "MOST_CANDIDATES", most)
    finds = []
    for batch in range(3):
        earlier = " ".join(f"{n}.xlsx" for n in range(batch))
        said = command(f"suggest t.csv {earlier} --find Delivery -n 10 -o {batch}.xlsx").stdout
        finds.append(sum(fill_in(f"{batch}.xlsx").queue == "delivery"))
    assert finds[0] >= 7
    assert f"Finds per batch: {finds[0]} of 10, {finds[1]} of 10." in said
    assert says(said, "95% confidence", "unread", "recall is at least")


def test_check_finds_flips_and_conflicts_and_its_corrections_count():
    flipped = [TICKETS.body.str.contains(word).idxmax() for word in ("invoice", "password")]
    table = TICKETS.assign(queue=TICKETS.queue.mask(TICKETS.index.isin(flipped), "faults"))
    twins = table[5:7].assign(
        ticket=[1, 2], queue="account", body=[table.body[5], f"{table.body[6]} now"]
    )
    pd.concat([table, twins]).to_csv("bad.csv", index=False)
    said = command("check bad.csv -o suspects.csv").stdout
    assert says(said, "2 rows", "duplicate", "2", "near-duplicate")
    sheet = pd.read_csv("suspects.csv")
    assert list(sheet)[:4] == [*TICKETS, "likelier_label"]
    found = sheet[:10].set_index("ticket").loc[TICKETS.ticket[flipped]]
    assert list(found.likelier_label) == ["billing", "account"]
    assert found.similar_rows.str.contains(r"bad\.csv, row \d+ \((?:billing|account)\): ").all()

    command("check bad.csv -n 3 -o suspects.csv")
    assert len(read_csv(Path("suspects.csv"))) == 3
    sheet.assign(queue=sheet.body.str.removesuffix(" now").map(TRUTH)).to_csv(
        "suspects.csv", index=False
    )
    with pytest.raises(TermKernelError, match="would be lost"):
        command("check bad.csv -o suspects.csv")
    said = command("check bad.csv suspects.csv -o again.csv").stdout
    assert says(said, "correct", "row: 4")
    assert "Conflicting" not in said


def test_check_names_classes_that_cannot_be_told_apart():
    halves = TICKETS.queue.mask((TICKETS.queue == "billing") & (TICKETS.ticket % 2 == 0), "money")
    TICKETS.assign(queue=halves).to_csv("split.csv", index=False)
    pairs = re.findall(r"'(\w+)' and '(\w+)' cannot", command("check split.csv -o s.csv").stdout)
    assert list(map(sorted, pairs)) == [["billing", "money"]]


def test_a_copyright_line_makes_no_training_text_new():
    TICKETS[:60].to_csv("train.csv", index=False)
    TICKETS[:60].assign(body=TICKETS.body + "\n(c) Example Ltd 2024").to_csv(
        "test.csv", index=False
    )
    command("fit train.csv --method LINEAR -o m")
    with pytest.raises(TermKernelError, match=r"60 .*near-duplicate"):
        command("evaluate m test.csv")


@pytest.mark.parametrize("method", ["AUTO", "LINEAR"])
def test_a_group_cannot_give_its_own_labels_away(method):
    """Each customer signs their tickets, and has one queue that no other word tells of."""
    customers = [f"{'abcdefghijklmnopqrstuvwx'[n // 5] * 5}" for n in range(120)]
    queues = [f"q{n // 5 % 2}" for n in range(120)]
    texts = [f"{name} wrote {'vwxyz'[n % 5] * 2}" for n, name in enumerate(customers)]
    pd.DataFrame({"text": texts, "label": queues, "who": customers}).to_csv("g.csv", index=False)

    def expected(flags):
        command(f"fit g.csv --method {method} {flags} -o m")
        return TermKernelClassifier.load("m").expected_["accuracy"]["value"]

    assert expected("") > 0.9
    assert expected("--group-column who") < 0.7
