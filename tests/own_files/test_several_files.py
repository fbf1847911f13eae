"""Several files are read as one."""

import pytest

from command_line import command
from frames import notes, pairs
from internals import read_dataset
from messages import says
from termkernel import TermKernelError, read

SHEET = "model_guess,picked_as,picked_in_batch,from_row"


@pytest.fixture
def files(save):
    def files(*contents):
        lines = (content.replace(" / ", "\n") + "\n" for content in contents)
        return [save(each, f"{name}.csv") for name, each in zip("abc", lines, strict=False)]

    return files


def shown(frame):
    return " ".join(f"{text}={''.join(own)}" for text, *own in pairs(frame))


@pytest.mark.parametrize(
    ("contents", "expected"),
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
def test_a_later_label_fills_or_corrects_the_same_row(files, contents, expected):
    paths = files(*contents)
    assert shown(read(*paths)) == expected
    ids = read_dataset(paths).ids
    assert len(set(ids)) == len(ids)


def test_what_changed_is_noted(files):
    said = notes(read(*files("text,label / p,x / q, / r,x", "text,label / q,y / r,y / p,X")))
    assert says(said, "b.csv", "fill", "1", "(row 2)")
    assert says(said, "b.csv", "correct", "1", "(row 3)")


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
def test_a_sheet_that_nobody_filled_in_is_noted(files, later, noted, recwarn):
    said = notes(read(*files("text,label / p,x / q,y / t,y / r,", later)))
    if SHEET in later:  # one from `check` may be right as it is
        said = " ".join(str(each.message) for each in recwarn)
    assert says(said, "b.csv", "no new label") == noted


def test_an_id_column_outweighs_other_columns_and_a_row_keeps_its_side(files):
    paths = files(
        "k,text,label,set / a,p,x,train / b,q,y,train / c,r,,test",
        "k,text,label,set / c,r,y,train",
    )
    found = read(*paths, id_column="k", split_column="set")
    assert (shown(found), found.split["c"]) == ("p=x q=y r=y", "test")


def test_pasted_sheets_may_repeat_an_id_and_lose_its_zeros(files):
    sheet = f"k,text,label,{SHEET} / 2,q,,,random,1, / 2,q,y,,unsure,2,"
    found = read(*files("k,text,label / 01,p,x / 02,q,", sheet), id_column="k")
    assert (shown(found), found.picked_as.iloc[1]) == ("p=x q=y", "random")


def test_a_sheet_needs_its_label_column_and_unlabelled_text_no_group(files):
    first = "text,label,who / p,x,ann / q,y,bo"
    assert shown(read(*files(first, "text / r"), group_column="who")) == "p=x q=y r="
    with pytest.raises(TermKernelError, match=r"no column.* label"):
        read(*files(first, f"text,mine,{SHEET} / q,x,,,,"))


def test_a_sheet_says_how_its_rows_were_picked_and_has_a_header_whatever_the_flags(files):
    sheet = f"1,2,{SHEET} / q,y,,unsure,2, / r,x,,random,2,"
    found = read(*files("p p,x / q, / r,", sheet), no_header=True)
    assert shown(found) == "p p=x q=y r=x"
    assert found.selected.tolist() == [False, True, False]
    assert found.picked_in_batch.tolist() == [0, 2, 2]


def test_a_batch_with_one_row_of_each_class_is_no_id_column(files):
    rows = [f"t{n},c{n},,typical,1," for n in range(12)]
    assert len(read(*files("text / t1", " / ".join([f"text,label,{SHEET}", *rows])))) == 12


def test_files_without_any_label_and_a_file_named_twice_are_refused(files, tmp_path):
    with pytest.raises(TermKernelError, match=r"a\.csv \+ b\.csv.* no training"):
        command("fit -o", tmp_path / "m", *files("text / p", "text / q"))
    with pytest.raises(TermKernelError, match="named twice"):
        read(*[tmp_path / "a.csv"] * 2)
