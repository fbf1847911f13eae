"""Reading a list of classes."""

import pandas as pd
import pytest
from openpyxl import Workbook

from internals import load_settings
from termkernel import TermKernelError
from termkernel.data.class_file import class_list_from
from termkernel.data.class_list import class_texts, is_worded
from termkernel.data.frame_labels import read_classes
from termkernel.options import ReadOptions

NAMES = ["billing", "arts, crafts", "Über uns"]
DESCRIBED = {"billing": ["invoices", "a refund"], "C04": ["cancer"], "post": []}


def as_dict(found):
    return dict(zip(found.classes, found.descriptions, strict=True))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.txt", "billing\narts, crafts\nÜber uns"),
        ("c.txt", "\ufeffbilling \r\n\r\n arts, crafts\r\nU\u0308ber uns\r\n\r\n"),
        ("c.txt", "class\nbilling\narts, crafts\nÜber uns\n"),
        ("c.txt", "```text\nbilling\narts, crafts\nÜber uns\n```\n"),
        ("c.csv", '```csv\nclass,description\nbilling,\n"arts, crafts",\nÜber uns,\n```\n'),
        ("c.txt", "# Shop topics, version 3\nbilling\narts, crafts\n#\nÜber uns\n"),
        ("c.csv", '# Shop, topics\nbilling\n"arts, crafts"\nÜber uns\n'),
        ("c.csv", 'Topic\nbilling\n"arts, crafts"\nÜber uns\n'),
        ("c.txt", "Our classes:\n- billing\n- arts, crafts\n- Über uns\n"),
        ("c.txt", "Themes\n1. billing\n2. arts, crafts\n3. Über uns\n"),
        (
            "c.tsv",
            "ID\tParent\tName\tTier 1\n1\t\tbilling\tbilling\n2\t1\tarts, crafts\tbilling\n"
            "3\t\tÜber uns\tÜber uns\n",
        ),
        ("c.csv", 'Our report\n\nTopic\nbilling\n"arts, crafts"\nÜber uns\n'),
        ("c.csv", 'sep=,\nTopic\nbilling\n"arts, crafts"\nÜber uns\n'),
        ("c", "billing\narts, crafts\nÜber uns"),
        ("c.csv", 'billing\n"arts, crafts"\nÜber uns\n'),
        ("c.csv", 'Class\nbilling\n"arts, crafts"\nÜber uns\n'),
        ("c.csv", "class;description\nbilling;\narts, crafts;\nÜber uns;\n;\n"),
    ],
)
def test_one_name_to_a_line(save, name, content):
    assert as_dict(class_list_from(save(content, name))) == {each: [] for each in NAMES}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.csv", "class,description\nbilling,invoices | a refund\nC04,cancer\npost,\n"),
        ("c.csv", 'id,Description,Class\n1,"invoices\na refund",billing\n2,cancer,C04\n3,,post\n'),
        ("c.txt", "class\tdescription\nbilling\tinvoices|a refund\nC04\tcancer\npost\t\n"),
        ("c.csv", "label,description,example 1\nbilling,invoices,a refund\nC04,,cancer\npost,,\n"),
        ("c.txt", "billing\tinvoices | a refund\nC04\tcancer\npost\n"),
        ("c.txt", 'billing\t"invoices\na refund"\nC04\tcancer\npost\n'),
        ("c.csv", "billing,invoices|a refund\nC04,cancer\npost,\n"),
        ("c.txt", "# v3\nclass,description\nbilling,invoices|a refund\nC04,cancer\npost,\n"),
        ("c.csv", "class,definition,example\nbilling,invoices,a refund\nC04,cancer,\npost,,\n"),
        ("c.csv", "category,term\nbilling,invoices\nC04,cancer\nBilling,a refund\npost,\n"),
        (
            "c.csv",
            "No.,Theme,Theme description\n1,billing,invoices|a refund\n2,C04,cancer\n3,post,",
        ),
        ("c.csv", "code,meaning\nbilling,invoices|a refund\nC04,cancer\npost,\n"),
        (
            "c.csv",
            "class,examples,not examples\nbilling,invoices|a refund,x\nC04,cancer,\npost,,\n",
        ),
        (
            "c.jsonl",
            '{"class": "billing", "examples": ["invoices", "a refund"]}\n'
            '{"class": "C04", "examples": "cancer"}\n{"class": "post"}\n',
        ),
    ],
)
def test_descriptions(save, name, content):
    assert as_dict(class_list_from(save(content, name))) == DESCRIBED


@pytest.mark.parametrize("mark", [": ", " - ", ",", "\t"])
def test_a_description_may_follow_its_name_on_a_line(save, mark):
    described = {"billing": ["invoices, bills and refunds"], "post": ["late or lost parcels"]}
    lines = [f"{name}{mark}{phrases[0]}" for name, phrases in described.items()]
    assert as_dict(class_list_from(save("\n".join(lines), "c.txt"))) == described


@pytest.mark.parametrize(
    "names",
    [
        ["Hardware - Printer", "Software - Mail"],
        ["Card: lost or stolen", "Card: not yet sent"],
        ["#billing", "#1 priority", "post"],
        ["billing", "label", "class", "post"],
    ],
)
@pytest.mark.parametrize("name", ["c.txt", "c.csv"])
def test_whole_names_stay_whole(save, names, name):
    assert class_list_from(save("\n".join(names), name)).names == names


@pytest.mark.parametrize(
    ("content", "name_column", "description_columns", "phrases"),
    [
        ("class,Area,gist\nx,billing,bills\nx,post,\n", "area", ["Gist"], ["bills"]),
        (
            "Our list\n\nArea;a;b\nbilling;bills;dues\npost;;\n",
            "Area",
            ["b", "a"],
            ["dues", "bills"],
        ),
        (
            "Area,owner,term\nbilling,Al,bills\nbilling,Al,dues\npost,Bo,\n",
            "Area",
            [],
            ["bills", "dues"],
        ),
        ("class,gist\nbilling,all about bills\npost,\n", None, ["class"], []),
        ("Area\nbilling\npost\n", "Area", [], []),
        ("billing,bills\npost,parcels\n", "1", [], ["bills"]),
        ("7,billing,bills\n8,post,parcels\n", "2", ["3"], ["bills"]),
    ],
)
@pytest.mark.parametrize("name", ["c.txt", "c.csv"])
def test_columns_can_be_named(save, name, content, name_column, description_columns, phrases):
    found = class_list_from(
        save(content, name), name_column=name_column, description_columns=description_columns
    )
    assert (found.names, found.descriptions[0]) == (["billing", "post"], phrases)


def test_a_named_column_must_be_there(save):
    path = save("class,gist\nbilling,bills\npost,parcels\n")
    with pytest.raises(TermKernelError, match=r"'area' for --class-column"):
        class_list_from(path, name_column="area")
    with pytest.raises(TermKernelError, match=r"'gust' for --description-column.*'gist'"):
        class_list_from(path, description_columns=["gust"])
    with pytest.raises(TermKernelError, match=r"--class-column.*file"):
        class_list_from(NAMES, name_column="area")


def test_a_workbook_without_a_header_keeps_its_first_name(tmp_path):
    book = Workbook()
    for name in NAMES:
        book.active.append([name])
    book.save(tmp_path / "c.xlsx")
    assert class_list_from(tmp_path / "c.xlsx").names == NAMES


def test_python_and_the_settings_give_the_same_list():
    given = {"billing": ("invoices", "a refund"), "C04": "cancer", "post": None}
    frame = pd.DataFrame(
        {"class": list(given), "description": ["invoices|a refund", "cancer", None]}
    )
    for classes in (given, frame, pd.Series(given)):
        assert as_dict(read_classes(ReadOptions(classes=classes))) == DESCRIBED
    settings = load_settings({"corpus": {"classes": given | {"billing": DESCRIBED["billing"]}}})
    assert as_dict(read_classes(settings.corpus.reading)) == DESCRIBED
    assert read_classes(ReadOptions(classes=pd.Series(NAMES))).names == NAMES


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("c.txt", "", "c.txt (lists no class|is empty)"),
        ("c.txt", "\n \n", "c.txt (lists no class|is empty)"),
        ("c.csv", "class,description\n", "lists no class"),
        ("c.txt", "billing\n", "only one class, 'billing'"),
        ("c.txt", "billing, post, faults\n", "one name to a line"),
        ("c.txt", "billing\npost\nBilling \n", "repeats the name.* 'billing'"),
        ("c.txt", "C04\nC05\n7\n", "only codes, such as 'C04', 'C05'"),
        ("c.txt", "LABEL_0\nLABEL_1\n", "only codes"),
        ("c.csv", "class,description\nC04,\nC05,\n", "only codes"),
        ("c.csv", "billing,invoices\npost,parcels\n", "--class-column 1"),
        ("c.csv", "class,gist\nbilling,invoices\npost,parcels\n", "'gist'.*--description-column"),
        ("c.csv", "class,gist,example\nab,all about bills,x\ncd,,y\n", "'gist'.*--description-col"),
        ("c.csv", "topic,name\nshop,billing\nshop,post\n", "'topic', 'name'.*--class-column"),
        ("c.csv", "topic,part,example\nshop,bills,x\nshop,post,y\n", "row 3.*--class-column"),
        ("c.tsv", "Area\tAll it covers\nbilling\tmy last bill\npost\ta box\n", "--class-column"),
        ("c.txt", "Our report\nbilling\tbills\npost\tparcels\n", "'Our report'.*title"),
        ("c.txt", "1\tbilling\n2\tpost\n", "--class-column"),
        ("c.csv", "class,description\nbilling,a\n,b\npost,c\n", "row 3 has a description, but no"),
        ("c.txt", "billing\n" + "long " * 80, "longer than the limit"),
    ],
)
def test_a_bad_list_is_refused_with_its_cause(save, name, content, cause):
    with pytest.raises(TermKernelError, match=cause):
        class_list_from(save(content, name))


@pytest.mark.parametrize("classes", [[], 3, ["post", None], [["a", "b"], ["c", "d"]], "billing"])
def test_a_bad_argument_is_refused(classes):
    with pytest.raises(TermKernelError):
        read_classes(ReadOptions(classes=classes))


def test_names_in_any_script_are_no_codes():
    assert all(map(is_worded, ["card_lost", "体育", "정치", "खेल", "спорт", "رياضة"]))
    assert not any(map(is_worded, ["C04", "7", "IT", "LABEL_0"]))


def test_a_listed_name_may_hold_a_digit_or_be_like_a_header(save):
    assert class_texts(["covid-19", "5G"], [["a virus"], ["phones"]]).texts[0] == "covid 19"
    assert class_list_from(["web3", "mp3 players"]).names == ["web3", "mp3 players"]
    assert class_list_from(save("name\naddress\n", "c.csv")).names == ["name", "address"]
    assert class_list_from(save("Category\nname\naddress\n", "c.txt")).names == ["name", "address"]


def test_a_description_takes_the_place_of_a_code_and_joins_a_name():
    found = class_texts(["cardLost", "C04", "C05"], [["my card is gone"], ["cancer"], []])
    assert found == (["card Lost", "my card is gone", "cancer", "C05"], [0, 0, 1, 2])
    assert class_texts(["cardLost", "C04", "C05"], None) == ([], [])
