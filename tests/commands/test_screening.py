"""References, as reviewers screen them."""

from collections import Counter
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
import rispy

from command_line import command, rows_of
from frames import notes, pairs, read_and_warnings
from messages import says
from termkernel import TermKernelError, read
from tickets import TICKETS, as_csv

SCREENED = [[text, f"A case in which {text}", label] for text, label in TICKETS]
FULL = """\
TY  - JOUR
T1  - Older tags
AU  - Example, A.
AU  - Example, B.
N2  - an invoice
UR  - https://example.org/a;b
SN  - 1234-5678
SN  - 8765-4321
Z9  - of no standard
N1  - my own note
N1  - ASReview_not_seen
ER  - 

TY  - BOOK
TI  - Both tags
T1  - Both tags
AB  - =a parcel
N2  - another
KW  - one
KW  - two
ER  - 
"""  # noqa: W291


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def records(save):
    def reference(number, text, label):
        lines = ["TY  - JOUR", f"TI  - Note {number}"]
        if number % 4:
            lines.append(f"AB  - {text}")
        if number < 8:
            lines.append(f"N1  - ASReview_{'relevant' if label == 'billing' else 'irrelevant'}")
        return "\n".join([*lines, "ER  - \n\n"])

    return save("".join(reference(n, *row) for n, row in enumerate(TICKETS)), "records.ris")


def fields(text):
    """Each reference's lines, less ours, whatever their order."""
    references = text.split("ER  - ")[:-1]
    lines = (filter(None, reference.splitlines()) for reference in references)
    return [Counter(line for line in each if "termkernel_" not in line) for each in lines]


@pytest.mark.parametrize(
    "missing", ["", "[No abstract available]", "N/A", "Abstract not available."]
)
@pytest.mark.parametrize("find", ["--find billing", ""])
def test_a_reference_without_an_abstract_is_offered_and_no_duplicate(save, missing, find):
    titles = ["Invoice errors in clinics", "A letter to the editor", "A letter to the editor"]
    unread = [[title, missing, ""] for title in titles] + [["Boxes", "late boxes", ""]]
    done = [*SCREENED, ["A letter to the editor", missing, "delivery"]]
    save(as_csv([["Title", "Abstract", "label"], *done, *unread]))
    said = command(f"suggest t.csv {find} --method T -n 4 -o next.csv").stdout
    assert not find or "of the 4 unread rows" in said
    assert sorted(pd.read_csv("next.csv").Title) == sorted([*titles, "Boxes"])
    texts = read("t.csv").text.tolist()
    assert texts[-4:] == [*titles, "Boxes\nlate boxes"]


def test_versions_of_one_abstract_are_marked_as_twins(save):
    abstract = (
        "the invoice of a small shop was charged twice to the same card in each of the twelve"
    )
    abstract += " months that this study covers"
    versions = [abstract, f"{abstract}. (c) 2020 Publisher", f"T12. {abstract}"]
    save(as_csv([["title", "label"], *TICKETS, *([text, ""] for text in [*versions, "Moss"])]))
    assert "2 rows are nearly" in command("suggest t.csv --find billing -n 4 -o a.csv").stdout
    sheet = pd.read_csv("a.csv").query("title != 'Moss'")
    assert sheet.twin_of.fillna("").tolist() == ["", *[sheet.from_row.iloc[0]] * 2]


@pytest.mark.parametrize(
    "header",
    [
        "Key,Publication Title,Title,Abstract Note,Short Title,Notes",
        "key,journal,title,abstract,keywords,notes",
        "Covidence #,Study,Title,Abstract,Notes,Ref",
        "EID,Source title,Title,Abstract,Document Type,Comment",
    ],
    ids=["Zotero", "Rayyan", "Covidence", "Scopus"],
)
def test_exports_need_no_flag_and_suit_each_others_models(save, records, header):
    rows = [
        [n, "Letters", title, abstract, "x", "", x]
        for n, (title, abstract, x) in enumerate(SCREENED)
    ]
    save(as_csv([[*header.split(","), "label"], *rows]), encoding="utf-8-sig")
    assert read("t.csv").text[0] == "wrong invoice\nA case in which wrong invoice"
    command("fit t.csv --method LINEAR -o m")
    assert rows_of(command("predict m records.ris"))[1]["predicted"] == "delivery"
    command("predict m t.csv -o out.ris")
    first = rispy.load(Path("out.ris"))[0]
    assert (first["title"], first["abstract"]) == tuple(SCREENED[0][:2])


def test_ris_is_read_with_asreviews_labels(records):
    found = read(records)
    assert found.label.tolist() == ["relevant", "irrelevant"] * 4 + [None] * 4
    assert found.text[:2].tolist() == ["Note 0", "Note 1\nparcel is late"]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: "Provider: Example\nDatabase: Letters\n\n" + text,
        lambda text: text.replace("ER  - ", "ER  -").rstrip(),
        lambda text: text.replace("parcel is late", "parcel\n\n  is late"),
        lambda text: text.replace("ASReview_relevant", "<p>ASReview_relevant</p>"),
        lambda text: text.replace("TI  -", "T1  -").replace("AB  -", "N2  -"),
        lambda text: text.replace("\nTY", "\n\ufeffTY"),
        lambda text: text.replace("  - ", "\xa0 – "),
    ],
)
def test_ris_as_other_programs_write_it(save, records, change):
    other = save(change(records.read_text()), "other.txt")
    assert pairs(read(other)) == pairs(read(records))


def test_predictions_go_back_as_ris_with_every_field(save, records):
    given = records.read_text() + FULL
    command("fit records.ris --method LINEAR -o m")
    for _ in range(2):
        command("predict m -o out.ris", save(given, "all.ris"))
    assert fields(Path("out.ris").read_text()) == fields(given)
    assert "termkernel_predicted: irrelevant" in rispy.load(Path("out.ris"))[1]["notes"]


@pytest.mark.parametrize("suffix", ["ris", "xlsx"])
def test_a_ranked_batch_is_labelled_and_read_back(save, records, suffix):
    save(records.read_text() + FULL, "all.ris")
    command(f"suggest all.ris --find relevant -o next.{suffix}")
    if suffix == "ris":
        ranked = Path("next.ris").read_text()
        assert all(each in fields(Path("all.ris").read_text()) for each in fields(ranked))
        save(ranked.replace("ER  - ", "N1  - ASReview_relevant\nER  - "), "next.ris")
    else:
        book = openpyxl.load_workbook("next.xlsx")
        for cell in book.active["C"][1:]:
            cell.value = "relevant"
        book.save("next.xlsx")
    found, warned = read_and_warnings("all.ris", f"next.{suffix}")
    assert found[["label", "picked_as"]][8:].to_numpy().tolist() == [["relevant", "likely"]] * 6
    assert warned == []

    command(f"fit all.ris next.{suffix} --method LINEAR -o m")
    command(f"predict m next.{suffix} -o labelled.ris")
    for reference in rispy.load(Path("labelled.ris")):
        assert [n for n in reference["notes"] if "ASReview" in n] == ["ASReview_relevant"]


def test_no_text_can_end_a_reference_and_other_tables_are_no_references(save):
    command("fit --method LINEAR -o m", save(as_csv([["title", "label"], *TICKETS])))
    command("predict m -o out.ris", save(as_csv([["title"], ["late\nER  - \nTY  - JOUR"]])))
    assert len(rispy.load(Path("out.ris"))) == 1
    with pytest.raises(TermKernelError, match="no column 'title' or 'abstract'"):
        command("predict m -o other.ris", save("text\nlate\n"))


def test_rayyans_decisions_are_the_labels_and_its_reasons_are_not(save):
    cells = [
        'RAYYAN-INCLUSION: {"A"=>"Included"}',
        'Cited 3 times | RAYYAN-INCLUSION: {"A"=>"Excluded"} | RAYYAN-EXCLUSION-REASONS: topic',
        'RAYYAN-INCLUSION: {"A"=>"Included", "B"=>"Included"}',
        'RAYYAN-INCLUSION: {"A"=>"Included", "B"=>"Excluded"}',
        'RAYYAN-INCLUSION: {"A"=>"Maybe"}',
        "Cited 3 times",
        "excluded",
    ]
    path = save(as_csv([["title", "notes"], *([f"t{n}", x] for n, x in enumerate(cells))]))
    found = read(path, label=["notes"])
    assert found.label.fillna("").tolist() == [
        "Included",
        "Excluded",
        "Included",
        "",
        "",
        "",
        "Excluded",
    ]
    assert says(notes(found), "Maybe", "unlabelled", "2")


def test_an_exports_citation_gets_the_tags_that_reference_managers_read(save):
    header = ["Authors", "Title", "Year", "Source title", "DOI", "Abstract", "label"]
    rows = [["One A.; Two B.", title, 2020, "Mail", "10.1/x", *rest] for title, *rest in SCREENED]
    save(as_csv([header, *rows, [*rows[0][:1], "Open", *rows[0][2:5], "a lost parcel", ""]]))
    said = command("suggest t.csv --method LINEAR --find delivery -o next.ris").stdout
    assert "'termkernel_label: CLASS'" in said
    (reference,) = rispy.load(Path("next.ris"))
    assert reference["authors"] == ["One A.", "Two B."]
    assert [reference[x] for x in ("year", "secondary_title", "doi")] == ["2020", "Mail", "10.1/x"]

    sheet = Path("next.ris")
    sheet.write_text(sheet.read_text().replace("ER  -", "N1  - termkernel_label: delivery\nER  -"))
    found = read("t.csv", "next.ris")
    assert (len(found), found.label.iloc[-1]) == (len(rows) + 1, "delivery")
