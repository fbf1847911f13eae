"""References as PubMed, Web of Science and reference managers export them."""

import json
from pathlib import Path

import numpy as np
import pytest
import rispy

from command_line import command, rows_of
from termkernel import TermKernelError, read
from termkernel.io.references import doi_of, joined_by_doi
from tickets import TICKETS, as_csv

TEXTS = [
    '"Wrong" invoice totals\nAn invoice was charged twice.',
    '"Late parcels\nThe parcel is late.',
    "A letter",
]
PUBMED = """
PMID- 11
DP  - 2020 Mar
TI  - "Wrong" invoice
      totals
LID - S01 [pii]
LID - 10.1000/a [doi]
AB  - An invoice was
      charged twice.
FAU - One, A
AU  - One A
AU  - Two B
IS  - 1234-5678 (Print)

PMID- 12
TI  - "Late parcels
OAB - The parcel is late.

PMID- 13
BTI - A letter
"""
TAGGED = """\
FN Clarivate Analytics Web of Science
VR 1.0
PT J
AU One A
   Two B
TI "Wrong" invoice
   totals
AB An invoice was
   charged twice.
PY 2020
DI 10.1000/a
ER

PT J
TI "Late parcels
AB The parcel is late.
ER

PT J
TI A letter
ER

EF
"""
TABS = """\
PT\tAU\tTI\tAB\tDT\tDI
J\tOne, A; Two, B\t"Wrong" invoice totals\tAn invoice was charged twice.\tReview\t10.1000/a\t
J\t\t"Late parcels\tThe parcel is late.\tArticle\t\t
J\t\tA letter\t\tLetter\t\t
"""
EXPORTS = {"pubmed.nbib": PUBMED, "pubmed.txt": PUBMED, "tagged.txt": TAGGED, "tabs.txt": TABS}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def ris(*lines):
    return "\n".join(["TY  - JOUR", *lines, "ER  - \n"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_gives_its_references(save, name, encoding):
    found = read(save(EXPORTS[name].replace("\n", "\r\n"), name, encoding))
    assert found.text.tolist() == TEXTS
    assert [doi_of(row) for row in found.to_dict("records")] == ["10.1000/a", "", ""]


def test_a_word_processors_spaces_and_dashes_hide_no_tag(save):
    assert read(save(PUBMED.replace("  - ", "\xa0 – "), "t.txt")).text.tolist() == TEXTS


def test_a_null_in_a_cell_does_not_stop_the_search_for_the_delimiter(save):
    assert len(read(save("a,b\tTI\tAB\n1,2\tLate\tparcels\0\n", "t.txt"))) == 1


@pytest.mark.parametrize("export", [PUBMED, TAGGED])
def test_joined_exports_give_the_references_of_both(save, export):
    assert read(save(f"\ufeff{export}" * 2, "t.txt")).text.tolist() == TEXTS * 2


@pytest.mark.parametrize("name", EXPORTS)
def test_references_are_predicted_and_handed_back_as_ris(save, name):
    rows = [[text, text, label] for text, label in TICKETS]
    command("fit --method LINEAR -o m", save(as_csv([["title", "abstract", "label"], *rows])))
    predicted = [
        row["predicted"] for row in rows_of(command("predict m", save(EXPORTS[name], name)))
    ]
    assert (len(predicted), predicted[:2]) == (3, ["billing", "delivery"])
    command(f"predict m {name} -o out.ris")
    assert read("out.ris").text.tolist() == TEXTS
    if name != "tabs.txt":
        first = rispy.load(Path("out.ris"))[0]
        assert (first["authors"], first["year"]) == (["One A", "Two B"], "2020")
        assert (first["doi"], first.get("number")) == ("10.1000/a", None)
    labelled = Path("out.ris").read_text().replace("ER  -", "N1  - ASReview_relevant\nER  -", 1)
    assert read(name, save(labelled, "out.ris")).label.tolist() == ["relevant", None, None]


@pytest.mark.parametrize(
    ("content", "number"),
    [
        (TAGGED.partition("AB The")[0], 2),
        (TAGGED.replace("ER\n", "", 1), 1),
        (TAGGED.replace("PT J\nTI A", "TI A"), 3),
    ],
)
def test_no_incomplete_reference_is_dropped_silently(save, content, number):
    with pytest.raises(TermKernelError, match=f"reference {number} "):
        read(save(content, "t.txt"))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.bib", "Scopus\nEXPORT DATE: today\n\n@ARTICLE{a,\ntitle={Late}}", "BibTeX.*RIS"),
        ("t.txt", "@online{a,\n  title = {Late}\n}", "BibTeX.*RIS"),
        ("t.jsonl", {"method": "POST", "body": {"messages": []}}, r"requests.*jq .*\.body"),
        ("t.jsonl", {"params": {"messages": []}}, r"requests.*jq .*\.params"),
        ("t.jsonl", {"id": "r", "response": {"body": {}}, "error": None}, "answers.*jq"),
        ("t.jsonl", {"response": None, "error": {}}, "answers.*jq"),
        ("t.jsonl", {"result": {"message": {}}}, r"answers.*jq .*\.result"),
    ],
)
def test_what_is_not_read_is_named_with_a_way_out(save, name, content, cause):
    content = content if isinstance(content, str) else json.dumps({"custom_id": "a", **content})
    with pytest.raises(TermKernelError, match=cause):
        read(save(content, name))


@pytest.mark.parametrize("cells", [{"body": "late"}, {"text": "late", "response": {}}])
def test_a_table_may_have_the_id_of_a_batch(save, cells):
    assert read(save(json.dumps({"custom_id": "a", **cells}), "t.jsonl")).text.tolist() == ["late"]


def test_asreviews_label_is_found_in_a_longer_note_whose_rest_is_kept(save):
    notes = [
        "Cited 3 times; ASReview_relevant",
        "<p>mine</p><p>ASReview_irrelevant</p>",
        "ASReview_relevant\nread it twice",
        "ASReview_not_seen",
        "ASReview_relevantly",
    ]
    content = "".join(ris(f"TI  - {n}", f"N1  - {note}") for n, note in enumerate(notes))
    found = read(save(content, "t.ris"))
    assert found.label.tolist() == ["relevant", "irrelevant", "relevant", None, None]
    assert found.N1.tolist() == ["Cited 3 times", "<p>mine</p>", "read it twice", *notes[3:]]


def test_an_empty_tag_does_not_hide_the_older_one(save):
    content = ris("TI  - ", "T1  - Late", "AB  -", "N2  - parcels")
    assert read(save(content, "t.ris")).text.tolist() == ["Late\nparcels"]


@pytest.mark.parametrize(
    ("gap", "line"),
    [
        *(("  ", f"{start} - a disease") for start in ("MS", "AD", "ER", "TY", "   CT")),
        (" ", "MS - a disease"),
        (" ", "  AD - a disease"),
    ],
)
def test_a_wrapped_line_that_looks_like_a_tag_stays_in_the_abstract(save, gap, line):
    content = ris("AB  - We saw", "{}", "in ten.", "N1 - ASReview_relevant", "AU  - One")
    found = read(save(content.replace("  -", f"{gap}-").format(line), "t.ris"))
    assert found[["text", "label", "AU"]].to_numpy().tolist() == [
        [f"We saw {line.strip()} in ten.", "relevant", "One"]
    ]


def test_references_with_one_doi_are_duplicates_unless_a_whole_volume_has_it():
    cells = ["10.1000/AB", "https://doi.org/10.1000%2Fab.", "", None, "n/a", "n/a"]
    dois = [doi_of({"DOI": cell}) for cell in [*cells, *["10.1000/supplement"] * 6]]
    copies = np.array([0, 1, 1, *range(3, 12)])
    assert joined_by_doi(copies, dois).tolist() == [0, 0, 0, *range(3, 12)]
