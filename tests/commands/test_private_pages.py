"""A page quotes a user's texts only when asked. The mistakes go to a file beside it."""

import base64
import html
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import termkernel
from command_line import command
from internals import complete, gather_settings, load_settings
from own_run import RUN, SECRET, planted, run
from project import CHECKOUT, read_csv
from termkernel import TermKernelClassifier, TermKernelError
from termkernel.config.corpora import each_corpus
from tickets import LATER, TICKETS

TRAIN = pd.DataFrame(TICKETS, columns=["text", "label"])
MISLABELLED = f"parcel is late, and my password is {SECRET}"
WORDS = st.one_of(
    st.text(letters, min_size=8, max_size=12) for letters in ("jqvxz", "жщюфя", "密码账户钥")
)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model"
    TermKernelClassifier().fit(TRAIN.text, TRAIN.label).save(path)
    return path


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [("late again", "delivery"), (MISLABELLED, "billing"), ("an invoice", "billing")]
    pd.DataFrame(rows, columns=["text", "label"]).to_csv("new.csv", index=False)
    return tmp_path


def content_of(page):
    """With the escapes of JSON and HTML undone."""
    text = Path(page).read_text(encoding="utf-8")
    unescaped = re.sub(r"\\u([0-9a-f]{4})", lambda code: chr(int(code[1], 16)), text)
    return html.unescape(unescaped).casefold()


def examples_on(page):
    data = re.search(r'id="data">(.*?)</script>', Path(page).read_text(encoding="utf-8"))[1]
    return list(json.loads(data)["documents"].values())


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(WORDS, st.integers(0, 1000), st.booleans())
def test_a_planted_word_is_on_no_default_page_of_evaluate(model, word, seed, is_id):
    rows = planted(word, np.random.default_rng(seed))
    rows.assign(subject=rows.text).to_csv("planted.csv", index=False)
    flags = ["--text", "text", *(["--id-column", "subject"] if is_id else [])]
    X = rows.text.set_axis(rows.text if is_id else rows.index)

    command("evaluate", model, "planted.csv", "--report", "command.html", *flags)
    found = termkernel.evaluate(model, X, rows.label.tolist(), report="function.html")
    found.write_page(Path("method.html"))
    for name in ("command", "function", "method"):
        assert word not in content_of(f"{name}.html")
        assert word in Path(f"{name}-mistakes.csv").read_text(encoding="utf-8")
    found.write_page(Path("quoting.html"), texts=True)
    assert word in content_of("quoting.html")


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1])
def test_a_planted_word_is_on_no_default_page_of_a_run(folder, seed):
    """Each corpus has another way by which a word can reach a page."""
    rng = np.random.default_rng(seed)
    word = "".join(rng.choice(list("jqvxz"), 10))
    rows = planted(word, rng)
    (secret,) = rows.text[rows.text.str.contains(word)]
    # Two rows that look like headers, of which a note and a warning speak.
    headers = pd.DataFrame({"key": [f"my {word}", f"our {word}"], "text": secret})
    coded = rows.assign(key=[f"k{number}" for number in rows.index])
    pd.concat([headers[:1], coded]).to_csv("header.csv", index=False)
    pd.concat([headers, coded]).to_csv("skipped.csv", index=False)
    # A copy with another label, which a warning names by its ID.
    twins = pd.concat([rows, pd.DataFrame({"text": secret.upper(), "label": ["other"]})])
    twins.assign(subject=twins.text).to_csv("subjects.csv", index=False)
    corpora = {
        "header": {"path": "header.csv"},
        "skipped": {"path": "skipped.csv", "skip_rows": 2},
        "subjects": {"path": "subjects.csv", "id_column": "subject"},
    }
    config = {"corpus": {"text": "text"}, "corpora": corpora, "evaluation": {"folds": 3}}
    Path("config.yaml").write_text(json.dumps(config | {"plot": {"dpi": 30}}))

    assert "mistakes.csv" in run(folder, *RUN.split()).stdout
    pages = list(Path("results").rglob("*.html"))
    assert len(pages) == 4
    assert [page for page in pages if word in content_of(page)] == []
    for name in ("header", "skipped"):
        assert word in Path(f"results/{name}/provenance.json").read_text()
    assert "second header" in content_of("results/header/report.html")
    assert "with different labels" in content_of("results/subjects/report.html")
    for name in corpora:
        assert word in Path(f"results/{name}/mistakes.csv").read_text().casefold()


@pytest.mark.slow
def test_a_run_quotes_no_document(own_run, monkeypatch):
    monkeypatch.chdir(own_run.folder)
    assert "report.html, mistakes.csv" in Path("terminal.txt").read_text()
    page = content_of("results/report.html")
    assert [word for word in (SECRET, "courier", "invoice") if word in page] == []
    assert 'href="mistakes.csv"' in page

    mistakes = read_csv(Path("results/mistakes.csv"))
    source = dict(enumerate(read_csv(Path("train.csv")), 2))
    assert any(SECRET in row["text"] for row in mistakes)
    for row in mistakes:
        assert {"text": row["text"], "label": row["label"]} == source[int(row["id"])]
        assert {row["label"], row["predicted"]} == {"billing", "delivery"}
    assert len(mistakes) == pd.read_csv("results/metrics.csv").fn.sum()
    named = {example["id"] for example in examples_on("results/report.html")}
    assert set() < named <= {row["id"] for row in mistakes}


@pytest.mark.slow
def test_snakemakes_report_quotes_none_either_and_a_run_does_when_asked(own_run, folder):
    own_run.copy(folder)
    run(folder, "train.csv", *RUN.split(), "--report", "workflow.html")
    embedded = re.findall(r"base64,([\w+/=]+)", Path("workflow.html").read_text())
    files = b"".join(map(base64.b64decode, embedded))
    assert b"SampleSize" in files
    assert SECRET.encode() not in files

    run(folder, "train.csv", *RUN.split(), "--config", "report={texts: true}")
    assert SECRET in content_of("results/report.html")


def test_the_warning_of_a_second_header_leaves_its_words_to_a_note():
    coded = TRAIN.assign(key=[f"k{number}" for number in TRAIN.index])
    coded.loc[0] = MISLABELLED, "billing", "my key"
    coded.to_csv("header.csv", index=False)
    with pytest.warns(UserWarning, match=r"^header\.csv: row 2 .*second header"):
        notes = termkernel.read("header.csv").attrs["notes"]
    assert f"header.csv: row 2 begins with '{MISLABELLED}', 'billing' and 1 more." in notes


def test_a_run_keeps_a_foreign_file_of_that_name(folder):
    TRAIN.to_csv("train.csv", index=False)
    Path("results").mkdir()
    Path("results/mistakes.csv").write_text("my own notes")
    refused = run(folder, "train.csv", *RUN.split(), check=False)
    assert "results/mistakes.csv exists and is not" in refused.stderr
    assert Path("results/mistakes.csv").read_text() == "my own notes"


@pytest.mark.parametrize(
    ("texts", "quoted"),
    [("auto", ["reuters", "trec"]), ("true", ["reuters", "trec", "sst2"]), (False, [])],
)
def test_only_public_corpora_are_quoted_by_default(texts, quoted):
    corpora = {"reuters": {}, "trec": {}, "sst2": {"path": "mine.csv"}}
    each = each_corpus(load_settings({"corpora": corpora, "report": {"texts": texts}}))
    assert [name for name, own in each.items() if complete(own).report.texts] == quoted


def test_the_config_that_init_writes_quotes_no_own_text():
    command("init")
    assert complete(gather_settings([], {"corpus": {"path": "new.csv"}})).report.texts is False


@pytest.mark.parametrize(
    ("config", "flag", "is_quoted"),
    [
        ("", "", False),
        ("", "--texts", True),
        ("report: {texts: true}", "", True),
        ("report: {texts: true}", "--no-texts", False),
        ("report: {texts: false}", "", False),
        ("report: {texts: false}", "--texts", True),
        ("report: {texts: [", "", False),
        ("another: program", "", False),
        ("another: program", "--texts", True),
    ],
)
def test_evaluate_quotes_no_document_unless_asked(model, config, flag, is_quoted):
    Path("config.yaml").write_text(config)
    said = command(f"evaluate {model} new.csv --report r.html {flag}").stderr
    assert (SECRET in content_of("r.html")) == is_quoted
    assert [example["id"] for example in examples_on("r.html")] == ["3"]
    assert "r-mistakes.csv" in said
    assert 'href="r-mistakes.csv"' in content_of("r.html")
    (row,) = read_csv(Path("r-mistakes.csv"))
    assert list(row.values()) == ["AUTO", "3", "", "billing", "delivery", MISLABELLED]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_file_has_an_alias_and_no_live_formula(model):
    texts = ["an invoice", "=1+1 parcel is late \ud83d"]
    X = pd.Series(texts, index=["first", "@late parcel"], dtype=object)
    termkernel.evaluate(model, X, ["billing", "billing"], report="r.html")
    (row,) = read_csv(Path("r-mistakes.csv"))
    assert (row["id"], row["text"]) == ("'@late parcel", "'=1+1 parcel is late ?")
    assert [example["id"] for example in examples_on("r.html")] == [row["alias"]] == ["#2"]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_with_several_labels_any_wrong_one_is_a_mistake():
    tagger = TermKernelClassifier("T").fit(TRAIN.text, [[label] for label in TRAIN.label])
    tags = [["billing"], ["billing", "delivery"], []]
    termkernel.evaluate(tagger, [text for text, _ in LATER[:3]], tags, report="r.html")
    found = [(row["label"], row["predicted"]) for row in read_csv(Path("r-mistakes.csv"))]
    assert found == [('["billing", "delivery"]', "delivery"), ("[]", "billing")]


def test_evaluate_loses_no_file_of_that_name(model):
    listing = Path("r-mistakes.csv")
    shutil.copy(CHECKOUT / "examples/new.csv", listing)
    found = termkernel.evaluate(model, ["late again"], ["billing"])
    with pytest.raises(TermKernelError, match=r"r-mistakes\.csv exists and is not"):
        command(f"evaluate {model} new.csv --report r.html")
    with pytest.raises(TermKernelError, match=r"r-mistakes\.csv exists and is not"):
        found.write_page(Path("r.html"))
    assert not Path("r.html").exists()

    listing.unlink()
    command(f"evaluate {model} new.csv --report r.html")
    with pytest.raises(TermKernelError, match=r"r-mistakes\.csv is the input itself"):
        command(f"evaluate {model} {listing} --report r.html")

    edited = listing.read_text().replace(",", ";") + "my remark\n"
    listing.write_text(edited)
    assert "kept as" in command(f"evaluate {model} new.csv --report r.html").stderr
    assert Path("r-mistakes.kept-1.csv").read_text() == edited


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("ids", "shown"),
    [
        (["2", "test:2"], None),
        (["T17", "9f3a-77b1"], None),
        (["ticket-1", "ticket-2", "ticket-9f3"], None),
        (["a/1.txt", "a/2.txt", "a/3.txt", "a/Anna.txt"], ["a/1.txt", "a/2.txt", "a/3.txt", "#4"]),
        (["Re: my card", "anna@example.org", "卡号4111"], ["#1", "#2", "#3"]),
        (["PIN 2", "PIN 3", "PIN 4", "hunter2"], ["#1", "PIN 3", "PIN 4", "#4"]),
    ],
)
def test_only_numbers_and_codes_are_shown_as_ids(model, ids, shown):
    X = pd.Series("my pin  2 is hunter2", ids)
    termkernel.evaluate(model, X, ["no class of the model"] * len(ids), report="r.html")
    assert [row["alias"] or row["id"] for row in read_csv(Path("r-mistakes.csv"))] == (shown or ids)
