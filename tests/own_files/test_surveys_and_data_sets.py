"""What survey tools, R, NumPy, Jira, mail programs and Hugging Face export."""

import csv
import json
from email.message import EmailMessage

import numpy as np
import pandas as pd
import pytest

from command_line import command, rows_of
from frames import labels, pairs, read_and_warnings
from messages import says
from termkernel import TermKernelClassifier, TermKernelError, read
from tickets import LATER, TICKETS, as_csv

ANSWERS = [[f"R_{n}", label, text] for n, (text, label) in enumerate(TICKETS)]
QUESTIONS = ["Response ID", "What is it about?", "Tell us what went wrong"]
SURVEY = {"text": ["Q2"], "label": ["Q1"]}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_marks_in_a_config_in_any_spelling_and_among_ticks(save):
    save("corpus: {path: t.csv, unlabelled: [-1, NA], skip_rows: 1}", "config.yaml")
    save("text,label\nThe text,The label\np,1\nq,0\nr,−1.0\ns,na\n")
    assert says(command("fit --method LINEAR -o m").stdout, "2 classes", "2 without")
    path = save("text,a,b\np,1,0\nq,0,1\nr,NA,NA\n")
    assert read(path, label=["a", "b"], unlabelled=["NA"]).label[2] is None
    assert read_and_warnings(save("text,label\np,1\nq,-1\n"))[1] == []


@pytest.mark.parametrize("skip_rows", [0, 1, 2])
def test_qualtrics_has_three_header_rows(save, skip_rows):
    imports = [json.dumps({"ImportId": name}, separators=",:") for name in ("_id", "QID1", "QID2")]
    save(as_csv([["ResponseId", "Q1", "Q2"], QUESTIONS, imports, *ANSWERS]))
    assert pairs(read("t.csv", skip_rows=skip_rows, **SURVEY)) == TICKETS
    command("fit t.csv --text Q2 --label Q1 --method LINEAR -o m")
    assert len(rows_of(command(f"predict m t.csv --skip-rows {skip_rows}"))) == 12


@pytest.mark.parametrize(
    "second",
    [QUESTIONS, ["", "Response", "Open-Ended Response"], ["Your number", "Topic", "Complaint"]],
)
def test_a_second_header_row_gets_a_warning_whose_advice_works(save, second):
    rows = [["ResponseId", "Q1", "Q2"], second, *ANSWERS, ["R_99", "", "late"]]
    save(as_csv(rows, delimiter="\t"), "t.tsv", "utf-16")
    flags = "--text Q2 --label Q1 --method LINEAR"
    assert "--skip-rows 1" in command(f"fit t.tsv {flags} -o m").stdout
    assert "--skip-rows 1" in command("predict m t.tsv").stderr
    found, warnings = read_and_warnings("t.tsv", skip_rows=1, **SURVEY)
    assert (pairs(found)[:12], warnings) == (TICKETS, [])

    command(f"suggest t.tsv {flags} --skip-rows 1 -o next.csv")  # a sheet has one header row
    sheet = pd.read_csv("next.csv", encoding="utf-16")
    sheet.assign(Q1="delivery").to_csv("next.csv", index=False)
    found = read("t.tsv", "next.csv", skip_rows=1, **SURVEY)
    assert pairs(found) == [*TICKETS, ("late", "delivery")]
    assert len(rows_of(command("predict m next.csv --skip-rows 1"))) == 1


def save_data_set(name, labels, feature, rows=TICKETS):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    texts = [text for text, _ in rows] + ["parcel?"] * (len(labels) - 12)
    info = {"info": {"features": {"text": {"_type": "Value"}, "label": feature}}}
    metadata = {"huggingface": json.dumps(info)} if feature else None
    parquet.write_table(arrow.table({"text": texts, "label": labels}, metadata=metadata), name)


NAMES = {"_type": "ClassLabel", "names": ["billing", "delivery"]}


def test_parquets_class_names_are_used_and_a_model_with_numbers_still_evaluates(save):
    save_data_set("named.parquet", [0, 1] * 6 + [-1], NAMES)
    assert pairs(read("named.parquet")) == [*TICKETS, ("parcel?",)]
    save_data_set("numbers.parquet", [0, 1] * 6, None)
    save_data_set("later.parquet", [0, 1] * 6, NAMES, LATER)
    for data, classes in (("named", ["billing", "delivery"]), ("numbers", ["0", "1"])):
        command(f"fit {data}.parquet --method LINEAR -o m")
        assert TermKernelClassifier.load("m").classes_.tolist() == classes
        found = json.loads(command("evaluate m later.parquet --json").stdout)
        assert (found["rows"], found["accuracy"]["value"]) == (12, 1)
    sheet = save("text,label,label_was,from_row\nparcel?,1,,\nwrong invoice,1,1,\n", "old.csv")
    assert pairs(read("named.parquet", sheet)) == [*TICKETS, ("parcel?", "delivery")]


@pytest.mark.parametrize("feature", [[NAMES], {"_type": "Sequence", "feature": NAMES}])
def test_parquets_class_names_for_lists_of_labels(feature):
    save_data_set("t.parquet", [[0], [1, 0]] * 6, feature)
    assert read("t.parquet").label[1] == ["billing", "delivery"]


def test_class_names_that_are_numbers_themselves_are_not_shifted_twice(save):
    save_data_set("t.parquet", [0, 1] * 6 + [-1], {"_type": "ClassLabel", "names": ["1", "2"]})
    found = read("t.parquet", save("text,label\nparcel?,1\n"))
    assert found.label.tolist() == [*"12" * 6, "1"]


def test_mail_is_read_as_its_subject_and_decoded_body(save):
    def message(body, **options):
        mail = EmailMessage()
        mail["From"], mail["Subject"] = "customer@example.org", "Größe"
        mail.set_content(body, **options)
        return mail

    attached = message("très tard", cte="quoted-printable", charset="latin-1")
    attached.add_alternative("<p>other</p>", subtype="html")
    attached.add_attachment(b"secret", maintype="application", subtype="pdf")
    html = "<style>p {}</style><p>wrong <b>in</b>voice</p><p>R&amp;D</p>"
    save(bytes(message("wrong invoice €", cte="base64")), "mail/billing/1.eml")
    save(bytes(message(html, subtype="html")), "mail/billing/2.EML")
    save(bytes(attached), "mail/delivery/3.eml")
    save("Subject: Größe\nContent-Type: text/plain; charset=odd\n\ndéjà vu", "mail/delivery/4.eml")
    bodies = ["wrong invoice €", "wrong invoice R&D", "très tard", "déjà vu"]
    assert read("mail").text.tolist() == [f"Größe\n{x}" for x in bodies]
    command("fit mail --method LINEAR -o m")
    assert [row["predicted"] for row in rows_of(command("predict m mail/billing/1.eml"))] == [
        "billing"
    ]


@pytest.mark.parametrize("flags", ["", "--label Labels"])
def test_jiras_repeated_column_gives_every_label(save, flags):
    rows = [[text, label, "" if n % 3 else "urgent"] for n, (text, label) in enumerate(TICKETS)]
    save(as_csv([["Summary", "Labels", "Labels"], *rows, ["late", "", ""]]))
    said = command(f"fit t.csv {flags} --method LINEAR -o m").stdout
    assert says(said, "12 labelled", "3 classes", "1 without")
    assert read("t.csv").label[0] == ["billing", "urgent"]
    narrow = save("Summary,Labels\nwrong invoice,billing\n", "narrow.csv")
    assert labels(read("t.csv", narrow))[0] == ["billing"]
    save("Summary,Labels\nan odd invoice,billing\n", "narrow.csv")
    assert json.loads(command("evaluate m narrow.csv --json").stdout)["rows"] == 1


def test_each_advice_for_two_columns_of_names_works(save):
    rows = [[text, label, f"{label[0]}{n // 2 % 2}"] for n, (text, label) in enumerate(TICKETS)]
    path = save(as_csv([["text", "category", "subcategory"], *rows]))
    with pytest.raises(TermKernelError, match=r"just one.* same name"):
        read(path, label=["category", "subcategory"])
    assert read(path, label=["subcategory"]).label.nunique() == 4
    path = save(as_csv([["text", "category", "category"], *rows]))
    assert read(path).label[0] == ["b0", "billing"]


def test_numpys_boolean_vectors_give_classes_by_position(save):
    vectors = np.array([[1, 0, 0], [0, 1, 1]] * 6, bool)
    cells = [np.array2string(row, max_line_width=14) for row in vectors]
    path = save(as_csv([["text", "label"], *([f"t{n}", x] for n, x in enumerate(cells))]))
    assert labels(read(path)) == [["0"], ["1", "2"]] * 6


@pytest.mark.parametrize("delimiter", "\t,")
def test_rs_row_names_are_read_or_named_as_the_cause(save, delimiter):
    rows = [["text", "label"], *([n, *row] for n, row in enumerate(TICKETS, 1))]
    quoted = save(as_csv(rows, delimiter=delimiter, quoting=csv.QUOTE_ALL))
    assert pairs(read(quoted)) == TICKETS
    with pytest.raises(TermKernelError, match="R's row names"):
        read(save(as_csv(rows, delimiter=delimiter)))
