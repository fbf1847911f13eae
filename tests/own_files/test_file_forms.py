"""However a table was saved, it gives the same found."""

import io
import json
import sys
import unicodedata
import zipfile

import pytest

from command_line import fit
from frames import notes, pairs
from internals import read_dataset
from messages import says
from termkernel import TermKernelError, read

ROWS = [
    ("Café bill, wrong again", "billing"),
    ("It’s “broken” – €5 lost", "Nil"),
    ('He said "no"\nand left', "None"),
    ("Müller cannot log in", "billing"),
]
CLEAN = (
    'body,queue\n"Café bill, wrong again",billing\nIt’s “broken” – €5 lost,Nil\n'
    '"He said ""no""\nand left",None\nMüller cannot log in,billing\n'
)


def delimited(delimiter):
    return CLEAN.replace(", ", "\0").replace(",", delimiter).replace("\0", ", ")


def zipped(member):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo(member), CLEAN)
    return content.getvalue()


def ids(path, **options):
    """The names of the rows in a run's results, which `read` does not give."""
    return read_dataset(path, **options).ids


FORMS = {
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-be"),
    "utf-32": CLEAN.encode("utf-32"),
    "windows-1252": CLEAN.encode("cp1252"),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "no-break spaces": CLEAN.replace(" ", "\xa0"),
    "semicolons": delimited(";"),
    "bare commas among semicolons": delimited(";").replace('"Café', "Café").replace('n";', "n;"),
    "tabs": delimited("\t"),
    "bars": delimited("|"),
    "separator line": "sep=;\n" + delimited(";"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "title": "Tickets\n\n" + CLEAN,
    "title as wide as the table": "Exported,May 2024\n" + CLEAN,
    "title with commas above semicolons": "Tickets, May, all\n" + delimited(";"),
    "empty rows": "\n" + CLEAN.replace("Nil\n", "Nil\n\n,\n , \n") + ",\n",
    "spaces around cells": delimited(" , "),
    "spaces after commas": "queue, body\n"
    + "".join('{}, "{}"\n'.format(label, text.replace('"', '""')) for text, label in ROWS),
    "header case": CLEAN.replace("body,queue", " BODY ,Queue "),
    "label case": CLEAN.replace("in,billing", "in, BILLING "),
    "trailing delimiters": CLEAN.replace("Nil\n", "Nil,,\n"),
    "repeated header": CLEAN.replace("Nil\n", "Nil\n\ufeffbody,queue\n"),
    "json lines under another suffix": "".join(
        json.dumps({"body": text, "queue": label}) + "\n\n" for text, label in ROWS
    ),
}


@pytest.mark.parametrize("flags", [{}, {"text": ["body"], "label": ["queue"]}], ids=["", "named"])
@pytest.mark.parametrize("form", FORMS)
def test_form_reads_like_the_clean_file(save, form, flags):
    path = save(FORMS[form])
    assert pairs(read(path, **flags)) == ROWS
    checksum = read_dataset(path, **flags).description.checksum
    assert checksum == read_dataset(save(CLEAN)).description.checksum


def test_description(save):
    description = read_dataset(save(CLEAN)).description
    assert (description.name, description.single_label) == ("t.csv", True)
    (note,) = description.notes
    assert says(note, "t.csv", "text", "'body'", "labels", "'queue'")
    edited = read_dataset(save(CLEAN.replace("Nil", "billing"))).description
    assert edited.checksum != description.checksum


def test_ids_are_spreadsheet_rows_and_skipped_rows_are_noted(save):
    path = save("Tickets\n\n" + CLEAN)
    assert ids(path) == ["4", "5", "6", "7"]
    assert says(notes(read(path)), "header", "skipped", "1", "row 1")


def test_excel_unicode_text(save):
    assert pairs(read(save(delimited("\t"), "t.txt", "utf-16"))) == ROWS


def test_a_label_that_is_an_obvious_name_is_not_the_header(save):
    with pytest.raises(TermKernelError, match=r"columns.*'Inhalt', 'Art'"):
        read(save("Inhalt,Art\ngut,review\nhilfe,question\n"))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("The refund of £5 is still missing", "cp1252"),
        ("Le colis est arrivé après Noël et je suis très déçu", "cp1252"),
        ("Zażółć gęślą jaźń i proszę o zwrot pieniędzy", "cp1250"),
        ("Příliš žluťoučký kůň úpěl", "cp1250"),
        ("siparişi iptal edin lütfen kargo geç değil", "cp1254"),
        ("Принтер не работает помогите пожалуйста", "cp1251"),
        ("プリンターが動きません。請求書を送ってください", "cp932"),
    ],
)
def test_guessed_encodings_are_right_and_noted(save, text, encoding):
    found = read(save(f"text,label\n{text},a\nok,b\n", encoding=encoding))
    assert found.text[0] == text
    assert says(notes(found), "encoding")


@pytest.mark.parametrize(
    ("content", "shown"),
    [(b"text,label\n\xa35,a\nok,b\n", "5'"), (b"text,label\ncaf\xc3\xa9,x\ncaf\xe9,y\n", "'caf")],
    ids=["too short to tell", "two encodings"],
)
def test_a_doubtful_guess_shows_a_word_and_can_be_overridden(save, content, shown):
    path = save(content)
    assert shown in next(line for line in fit(path).splitlines() if "--encoding" in line)
    first = content.decode("cp1252").splitlines()[1].split(",")[0]
    assert read(path, encoding="windows-1252").text[0] == first


def test_one_line_that_happens_to_be_utf8(save):
    texts = [
        "The café invoice shows £20 too much",
        "Parcel lost near Zürich",
        "He wrote Ì© and left",
    ]
    rows = "".join(f"{text},{number % 2}\n" for number, text in enumerate(texts))
    found = read(save(f"text,label\n{rows}", encoding="cp1252"))
    assert found.text.tolist() == texts
    assert says(notes(found), "cp1252", "'café'")


@pytest.mark.parametrize("start", ["BMI", "MZ", "ID3", "\x1b[0m"])
def test_text_that_begins_like_another_format(save, start):
    found = read(save(f"{start},text,label\n1,é,a\n2,+AOk-,b\n"))
    assert pairs(found) == [("é", "a"), ("+AOk-", "b")]


def test_a_byte_order_mark_is_believed_and_wide_encodings_are_noted(save):
    found = read(save(CLEAN, encoding="utf-16"), encoding="cp1252")
    assert pairs(found) == ROWS
    assert says(notes(found), "utf-16")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("quoted", ["<meta charset=windows-1251>", "<?xml encoding='koi8-r'?>"])
def test_a_charset_that_a_cell_quotes_is_not_the_files(save, quoted, encoding):
    text = f"{quoted} Le colis est arrivé après Noël et je suis très déçu"
    found = read(save(f"text,label\n{text},a\nok,b\n", encoding=encoding))
    assert found.text[0] == text


def test_named_encoding(save):
    path = save(CLEAN.replace("€", "$"), encoding="mac-roman")
    assert pairs(read(path, encoding="mac-roman"))[0] == ROWS[0]
    with pytest.raises(TermKernelError, match=r"t\.csv, line 2: not utf-8"):
        read(path, encoding="utf-8")
    with pytest.raises(TermKernelError, match=r"'latin-99'.* not.* encoding"):
        read(path, encoding="latin-99")


def test_tsv_without_quoting_keeps_its_rows(save):
    texts = ['"Open quote', "plain", '"Stop" she said', 'a 5" disk']
    lines = [f"{text}\t{number % 2}\n" for number, text in enumerate(texts)]
    found = read(save("text\tlabel\n" + "".join(lines), "t.tsv"))
    assert found.text.tolist() == texts


def test_stray_quotes_that_pair_up_join_no_rows(save):
    found = read(save('text\tlabel\n"a\tx\nb"\ty\nc\tx\n', "t.tsv"))
    assert pairs(found) == [('"a', "x"), ('b"', "y"), ("c", "x")]
    assert says(notes(found), "quotes", "1", "row 2")


@pytest.mark.parametrize(
    ("content", "quote", "text"),
    [
        ("text;label\n'late; it''s lost';a\nwrong;b\n", "'", "late; it's lost"),
        ("'text','label'\n'late','a'\n'wrong','b'\n", "'", "late"),
        ('text,label\n"late,a\nwrong,b\n', "none", '"late'),
    ],
)
def test_other_quote_signs_are_advised(save, content, quote, text):
    with pytest.raises(TermKernelError, match=f"--quote.*{quote}"):
        fit(save(content))
    assert pairs(read(save(content), quote=quote)) == [(text, "a"), ("wrong", "b")]


@pytest.mark.parametrize("name", ["t.csv", "t.tsv", "t.txt", "t"])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_file_without_a_header(save, name, delimiter):
    path = save(delimited(delimiter).partition("\n")[2], name)
    with pytest.raises(TermKernelError, match="--no-header"):
        fit(path)
    options = {"no_header": True, "text": ["1"], "label": ["2"]}
    assert (pairs(read(path, **options)), ids(path, **options)[0]) == (ROWS, "1")
    if name != "t.txt":
        assert pairs(read(path, no_header=True)) == ROWS


def test_without_a_header_the_longer_column_is_the_text(save, save_workbook):
    rows = [("ham", '"Ok, see you" she said'), ("spam", "Win a prize; call now"), ("ham", '"Later')]
    lines = save("".join(f"{label}\t{text}\n" for label, text in rows), "messages")
    for path in (lines, save_workbook(Data=rows)):
        assert pairs(read(path, no_header=True)) == [row[::-1] for row in rows]


@pytest.mark.parametrize("flags", [{}, {"text": ["body"], "label": ["queue"]}], ids=["", "named"])
def test_a_header_of_two_rows_under_merged_cells(save_workbook, flags):
    header = [["id", "Ticket", None, "queue"], [None, "subject", "body", None]]
    path = save_workbook(Data=[*header, *([n, "Hi", *row] for n, row in enumerate(ROWS))])
    assert pairs(read(path, **flags)) == ROWS


def test_escapes_in_a_workbook_are_undone_once(save_excel):
    stored = ["First_x005F_x0020_Name", "smile _xD83D__xDE00_", "half _xD83D_", "a_x000A_b x005F_"]
    path = save_excel([["text", "label"], *([text, f"c{n % 2}"] for n, text in enumerate(stored))])
    texts = read(path).text.tolist()
    assert texts == ["First_x0020_Name", "smile 😀", "half \ufffd", "a\nb x005F_"]


def test_json_lines_with_uneven_keys_and_half_an_emoji(save):
    lines = '{"text": "new"}\n{"label": 1, "text": "cut \\ud83d"}\n{"text": "b", "label": 0.0}\n'
    found = read(save(lines, "t.jsonl"))
    assert pairs(found) == [("new",), ("cut \ufffd", "1"), ("b", "0")]


def test_workbook_with_a_cover_sheet_a_title_and_a_margin(save_workbook):
    table = [["Tickets"], [], *([None, *row] for row in [("Body", "Queue"), *ROWS])]
    path = save_workbook(About=[["Made in", "May"]], Data=table, Old=[["body", "x"], ["a", "b"]])
    found = read(path)
    assert pairs(found) == ROWS
    assert ids(path)[0] == "4"
    assert says(notes(found), "'Data'", "not", "'About', 'Old'")
    with pytest.raises(TermKernelError, match=r"columns.*'body', 'x'"):
        fit(path, "--sheet old")
    with pytest.raises(TermKernelError, match=r"sheets.*'About', 'Data', 'Old'"):
        read(path, sheet="New")


def test_parquet(tmp_path):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    columns = {"text": ["a", "b", "c"], "label": [1.0, float("nan"), 2.0]}
    columns["more"] = [["x", "y"], None, ["y"]]
    path = tmp_path / "t.parquet"
    parquet.write_table(arrow.table(columns), path)
    assert pairs(read(path)) == [("a", "1"), ("b",), ("c", "2")]
    assert pairs(read(path, label=["more"])) == [("a", "x", "y"), ("b",), ("c", "y")]
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(TermKernelError, match=r"t\.parquet.* damaged"):
        read(path)


def test_parquet_without_pyarrow(save, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(TermKernelError, match=r'pip install "\.\[parquet\]"'):
        read(save(b"PAR1", "t.parquet"))


def test_folder_per_class(save, tmp_path):
    save("café", "mail/spam/1.txt", "cp1252")
    save("deep", "mail/spam/2024/2", "utf-16")
    save("hello\r\n", "mail/ham/1.txt")
    save(" ", "mail/ham/empty.txt")
    save("loose", "mail/new.txt")
    save(b"\0\1", "mail/.DS_Store")
    save(b"%PDF-", "mail/ham/scan.pdf")
    save(bytes(range(256)), "mail/ham/blob")
    (tmp_path / "mail/ham/loop").symlink_to(tmp_path / "mail")
    corpus = read_dataset(tmp_path / "mail")
    assert [document[:4] for document in corpus.documents()] == [
        ("ham/1.txt", "hello", ("ham",), "train"),
        ("new.txt", "loose", (), "unlabelled"),
        ("spam/1.txt", "café", ("spam",), "train"),
        ("spam/2024/2", "deep", ("spam",), "train"),
    ]
    for skipped in (".DS_Store", "ham/scan.pdf", "ham/blob", "ham/empty.txt", "ham/loop"):
        assert skipped in "\n".join(corpus.description.notes)
    assert not corpus.schema.text_columns


def test_train_and_test_folders_are_not_classes(save, tmp_path):
    for name in ("train/a/1", "train/b/1", "test/a/1"):
        save("words", f"data/{name}")
    with pytest.raises(TermKernelError, match="--test"):
        fit(tmp_path / "data")
    corpus = read_dataset(tmp_path / "data/train", test=tmp_path / "data/test")
    assert list(corpus.documents())[-1][:4] == ("test:a/1", "words", ("a",), "test")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "", "t.csv is empty"),
        ("t.jsonl", "\n", "t.jsonl is empty"),
        ("t.csv", 'text,label\na,x\n"b,y\nc,x\n', "t.csv, row 3: .*quote.* not closed"),
        ("t.csv", "text,label\na,x\nb, and c,y\n", "t.csv, row 3: 'y'.* beyond"),
        ("t.ris", "TY  - JOUR\nTI  - Late parcels\n", "reference 1 .*not end"),
        ("t.ris", "TY  - JOUR\nTI  - a\nTY  - JOUR\nER  - \n", "reference 1 .*not end"),
        ("t.ris", "TY  - JOUR\nER  - \nTI  - a\nER  - \n", "reference 2 .*not begin"),
        ("nlu.yml", "nlu:\n- intent: billing\n", "YAML.* CSV"),
        ("t.json", '{\n "train": [\n  ["a", "b"]\n ]\n}', "JSON document.*Convert"),
        ("t.json", '{"text": {"0": "a"}, "label": {"0": "b"}}', "JSON document.*Convert"),
        ("t.json", '[["a", "b"]]', "JSON document.*Convert"),
        ("t.dta", b"r\x02\x01\x00", "Stata.*export delimited"),
        ("t.rds", b"\x1f\x8b\x08", " R data.*write.csv"),
        ("t.sav", b"$FL2@(#) SPSS", "SPSS"),
        ("t.feather", b"ARROW1\0\0", "as Parquet"),
        ("Inbox", "From a@example.org Mon Jan  5 10:00:00 2026\n", "mbox.*eml"),
        ("t.zip", zipped("t.csv"), "zip archive.*Unpack"),
        ("t.ods", zipped("content.xml"), "OpenDocument.* xlsx"),
        ("t.docx", zipped("word/document.xml"), "Word"),
        ("t.bib", "% Exported\n@Article{a, title={Late}}", "BibTeX"),
        ("t.arff", "% Tickets\n@RELATION tickets\n", "ARFF"),
        ("t.xml", '<?xml version="1.0"?><a/>', "XML"),
        ("t.jsonl", '{"text": "a"}\n{"text": \n', "t.jsonl, line 2: .*JSON"),
        ("t.json", '[{"text": "a"}]', "JSON document.* array"),
        ("t.txt", "one\ntwo\n", "plain text.* no labels"),
        ("t.xlsx", b"PK\x03\x04cut short", "t.xlsx.* damaged"),
        ("t.xls", b"\xd0\xcf\x11\xe0\xa1\xb1", "xlsx or CSV"),
        ("t.csv.gz", b"\x1f\x8b\x08", "Unpack"),
        ("t.csv", bytes(range(256)) * 4, "t.csv, line 2: not utf-8"),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_broken_files_name_the_place_and_the_cause(save, name, content, message):
    with pytest.raises(TermKernelError, match=message):
        fit(save(content, name))
