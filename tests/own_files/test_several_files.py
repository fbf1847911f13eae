"""Several files are read as one."""

import pytest

from termkernel import TermKernelError
from termkernel.data.reading import read_dataset

SHEET = "model_guess,picked_as,picked_in_batch,from_row"


@pytest.fixture
def read(tmp_path):
    def read(*contents, **choices):
        paths = [tmp_path / f"{name}.csv" for name in "abc"[: len(contents)]]
        for path, content in zip(paths, contents, strict=True):
            path.write_text(content.replace(" / ", "\n") + "\n")
        return read_dataset(paths, **choices)

    return read


def labels(corpus):
    return " ".join(f"{d.text}={''.join(d.labels)}" for d in corpus.documents)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (["text,label / p,x / q, / r,x", "text,label / q,y / r,Y / p, / s,x"], "p=x q=y r=y s=x"),
        (["text,label / p,x / q,", "text,label / q,x", "text,label / q,y"], "p=x q=y"),
        (["body / p / q / r", "label,text / x,p / y,q"], "p=x q=y r="),
        (["text,label / p,x / q,y", "text / r / p"], "p=x q=y r="),
        (["text,label / p,x / p,x / p,", "text,label / p,y"], "p=x p=x p=y"),
        (["id,text,label / 1,p,x / 2,q,y", "id,text,label / 3,p,y"], "p=x q=y p=y"),
        (["id,text,label / 01,p,x / 02,p,x", "id;text;label / 2;p;y"], "p=x p=y"),
        (["id,text,label / 1001,p,x / 1002,p,x", "id;text;label / 1.002;p;y"], "p=x p=y"),
        (["t,text,label / T-1,p,x / T-2,q,x", "t,text,label / T-9,p,y"], "p=x q=x p=y"),
        (
            [
                "text,label / p,x / q,",
                f'text,label,{SHEET} / q,,,,,"a.csv, row 3" / q,y,,,,"a.csv, row 3"',
            ],
            "p=x q=y",
        ),
        (
            [
                "text,label / p,x / what now ?,",
                f'text,label,{SHEET} / what now?,y,,,,"a.csv, row 3"',
            ],
            "p=x what now ?=y",
        ),
        (["text,label / p,x / q,", f'text,label,{SHEET} / r,y,,,,"a.csv, row 3"'], "p=x q= r=y"),
        (["text,label / p,x / q,y", "text,label,label_was,from_row / q,X,x,"], "p=x q=y"),
        (["n,text,label / 1,p,x / 2,p,x", "text,n,label / p,2.0,y"], "p=x p=y"),
        (["day,text,label / 1 May,p,x / 2 May,q,x", "day,text,label / 02-May,q,y"], "p=x q=y"),
        (["text,label / p,x / p,x", f'text,label,{SHEET} / p,y,,,,"a.csv, row 3"'], "p=x p=y"),
        (["text,label / p,x / q,x", f'text,label,{SHEET} / q,y,,,,"a.csv, row 2"'], "p=x q=y"),
    ],
)
def test_a_later_label_fills_or_corrects_the_same_row(read, files, expected):
    corpus = read(*files)
    assert labels(corpus) == expected
    assert len({document.id for document in corpus.documents}) == len(corpus.documents)


def test_what_changed_is_noted(read):
    notes = read("text,label / p,x / q, / r,x", "text,label / q,y / r,y / p,X").description.notes
    assert "b.csv: labels that fill an earlier file's row: 1 (row 2)." in notes
    assert "b.csv: labels that correct an earlier file's row: 1 (row 3)." in notes


@pytest.mark.parametrize(
    ("later", "noted"),
    [
        (f"text,label,{SHEET} / r,,y,,,", True),
        (f"text,label,{SHEET} / r,y,y,,, / s,,y,,,", False),
        ("text,label,label_was,from_row / q,Y,y,", True),
        ("text,label,label_was,from_row / q,x,y,", False),
        ("text,label / s,", False),
    ],
)
def test_a_sheet_that_nobody_filled_in_is_noted(read, later, noted):
    notes = read("text,label / p,x / q,y / t,y / r,", later).description.notes
    assert any("b.csv: this sheet has no new label" in note for note in notes) == noted


def test_an_id_column_outweighs_other_columns_and_a_row_keeps_its_side(read):
    files = (
        "k,text,label,set / a,p,x,train / b,q,y,train / c,r,,test",
        "k,text,label,set / c,r,y,train",
    )
    corpus = read(*files, id_column="k", split_column="set")
    assert (labels(corpus), corpus.documents[2].part) == ("p=x q=y r=y", "test")


def test_pasted_sheets_may_repeat_an_id_and_lose_its_zeros(read):
    sheet = f"k,text,label,{SHEET} / 2,q,,,random,1, / 2,q,y,,unsure,2,"
    corpus = read("k,text,label / 01,p,x / 02,q,", sheet, id_column="k")
    assert (labels(corpus), corpus.documents[1].picked) == ("p=x q=y", "random")


def test_a_sheet_needs_its_label_column_and_unlabelled_text_no_group(read):
    first = "text,label,who / p,x,ann / q,y,bo"
    assert labels(read(first, "text / r", group_column="who")) == "p=x q=y r="
    with pytest.raises(TermKernelError, match="no column is clearly the label"):
        read(first, f"text,mine,{SHEET} / q,x,,,,")


def test_a_sheet_says_how_its_rows_were_picked_and_has_a_header_whatever_the_flags(read):
    sheet = f"1,2,{SHEET} / q,y,,unsure,2, / r,x,,random,2,"
    corpus = read("p p,x / q, / r,", sheet, no_header=True)
    assert labels(corpus) == "p p=x q=y r=x"
    assert [(d.selected, d.batch) for d in corpus.documents] == [(False, 0), (True, 2), (False, 2)]


def test_a_batch_with_one_row_of_each_class_is_no_id_column(read):
    rows = [f"t{n},c{n},,typical,1," for n in range(12)]
    assert len(read("text / t1", " / ".join([f"text,label,{SHEET}", *rows])).documents) == 12


def test_files_without_any_label_and_a_file_named_twice_are_refused(read, tmp_path):
    with pytest.raises(TermKernelError, match=r"a\.csv \+ b\.csv has no training documents"):
        read("text / p", "text / q")
    with pytest.raises(TermKernelError, match="named twice"):
        read_dataset([tmp_path / "a.csv"] * 2)
