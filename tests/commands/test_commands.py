"""init, fit, predict and explain, called in this process."""

import csv
import shutil

import pytest

from command_line import command, rows_of
from messages import says
from project import CHECKOUT, read_csv
from termkernel import TermKernelClassifier, TermKernelError, __version__
from termkernel.model import predicting


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copytree(CHECKOUT / "examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def fitted():
    return command("fit tickets.csv -o m")


def test_version():
    assert command("--version").stdout == f"termkernel {__version__}\n"


def test_init_writes_the_commented_config_and_never_overwrites(folder):
    command("init")
    assert (folder / "config.yaml").read_text() == (CHECKOUT / "config.yaml").read_text()
    with pytest.raises(TermKernelError, match="exists already"):
        command("init")


def test_fit_says_what_it_read_and_chose(fitted):
    assert says(fitted.stdout, "120 labelled", "4 classes")
    assert "Trained AUTO, the default" in fitted.stdout


def test_fit_takes_variants_and_the_tokeniser_from_the_config(folder):
    (folder / "config.yaml").write_text(
        "definitions: {X: {base: EW, C: 1}}\ntokeniser: {stemmer: english}"
    )
    command("fit tickets.csv -o m --method X")
    model = TermKernelClassifier.load("m")
    assert model.method == "X"
    assert (model.decision_function(["parcels"]) == model.decision_function(["parcel"])).all()
    assert "delivery," in command("explain m").stdout  # a word, not the stem "deliveri"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit tickets.csv -o tickets.csv", "is the input itself"),
        ("fit tickets.csv -o new.csv/m", "cannot be written"),
        ("fit tickets.csv -o m --method HYBRD", "Did you mean 'HYBRID'"),
        ("fit tickets.csv -o m --label ticket", "ID"),
        ("fit -o m", "Name the data"),
        ("predict m new.csv -o new.csv/t.csv", "cannot be written"),
        ("predict tickets.csv new.csv", "not a termkernel model"),
        ("predict m new.csv -o new.csv", "is the input itself"),
        ("run tickets.csv --methods T EW", "EW .*not exist.* commas"),
        ("run tickets.csv --method EW", "Did you mean '--methods'"),
        ("explain nothing", "cannot be read"),
    ],
)
def test_refusals(line, message):
    with pytest.raises(TermKernelError, match=message):
        command(line)


def test_predict_keeps_rows_order_and_columns_across_batches(fitted, folder, monkeypatch):
    monkeypatch.setattr(predicting, "ROWS_PER_BATCH", 2)
    texts = ["lost parcel", "", "=cmd() wrong\ninvoice", "login fails"]
    with (folder / "in.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [["n", "BODY"], *zip(["007", "-1", "x", "NA"], texts, strict=True)]
        )
    result = command("predict m in.csv -o out.csv")
    rows = read_csv(folder / "out.csv")
    assert list(rows[0]) == ["n", "BODY", "predicted", "score", "probability"]
    assert [row["n"] for row in rows] == ["007", "-1", "x", "NA"]
    assert [row["predicted"] for row in rows] == ["delivery", "", "billing", "account"]
    assert rows[2]["BODY"] == "'=cmd() wrong\ninvoice"
    margin = TermKernelClassifier.load("m").decision_function(texts[:1]).max()
    assert float(rows[0]["score"]) == pytest.approx(margin, abs=1e-4)
    assert "1 row has no text" in result.stderr


def test_unsure_rows_are_left_open_with_suggestions(fitted):
    sure, unsure = rows_of(
        command("predict m --top-k 2 --min-score 0.5", input="text\nlost parcel\nhello there\n")
    )
    assert (sure["predicted"], unsure["predicted"]) == ("delivery", "")
    assert float(unsure["top_1_score"]) == float(unsure["score"]) >= float(unsure["top_2_score"])


def test_the_users_own_score_column_is_kept(fitted):
    (row,) = rows_of(command("predict m", input="body,Score\nlost parcel,5\n"))
    assert (row["Score"], row["new_predicted"]) == ("5", "delivery")


def test_several_labels(folder):
    lines = ["red apple,red|fruit", "red car,red", "green apple,fruit", "green car,[]"] * 3
    (folder / "tags.csv").write_text("\n".join(["text,tags", *lines]))
    command("fit tags.csv -o m --separator | --method T")
    both, neither = rows_of(command("predict m", input="text\nred apple\ngreen car\n"))
    assert (sorted(both["predicted"].split("|")), neither["predicted"]) == (["fruit", "red"], "")
    assert float(neither["score"]) == pytest.approx(1, abs=0.01)


def test_results_inside_a_folder_corpus_are_no_class(folder):
    files = ("mail/a/1.txt", "mail/b/2.txt", "mail/out/work/token", "mail/out/table.csv")
    for number, name in enumerate(files):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"word{number}")
    command("fit mail -o m")
    assert TermKernelClassifier.load("m").classes_.tolist() == ["a", "b"]


def test_explain(fitted):
    assert "invoice" in next(
        line for line in command("explain m").stdout.splitlines() if "billing:" in line
    )
    heading, strongest = command(
        "explain m", "Where is my Parcel, the parcel?"
    ).stdout.splitlines()[:2]
    model = TermKernelClassifier.load("m")
    whole, without = model.decision_function(
        ["Where is my Parcel, the parcel?", "Where is my the?"]
    )
    assert heading.startswith("Predicted: delivery")
    assert strongest.split() == [f"{(whole - without)[whole.argmax()]:+.3f}", "parcel"]
