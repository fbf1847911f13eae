"""A default model holds weights, and gives no training text away."""

import json
import pickle
import subprocess
import sys
import zipfile
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import termkernel
from command_line import command
from internals import Tokeniser, count_terms
from orders import orders
from project import CHECKOUT
from termkernel import TermKernelClassifier
from termkernel.data.duplicates import sketches
from topics import topics

TICKETS = pd.read_csv(CHECKOUT / "examples" / "tickets.csv")[:60]
CARD = "4929173650028841"
SECRET = f"the code for the safe is plumwhistle and the card is {CARD} or 5500 6781 tr0ub4dor"
WORDS = st.one_of(
    st.text(letters, min_size=8, max_size=12) for letters in ("jqvxz", "жщюфя", "密码账户钥")
)
MANY = {"definitions": {"AUTO": {"params": {"many_examples": 30}}}}
DEFAULTS = {
    "few labels": {},
    "many labels": {"config": MANY},
    "a stemmer": {"config": {"tokeniser": {"stemmer": "english"}}},
    "a promise": {"accuracy": 0.6, "multi_label": True},
    "encoders": {"method": "AUTO-MAX"},
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def unzipped(path="m"):
    with zipfile.ZipFile(path) as archive:
        return b"".join(map(archive.read, archive.namelist()))


def is_in(content, word):
    spellings = word.encode(), word.encode("utf-32-le"), json.dumps(word)[1:-1].encode()
    return any(each in content for each in spellings)


def numbers_in(path="m"):
    """Every integer in the file that could be a hash."""
    with np.load(path) as arrays:
        found = [arrays[name] for name in arrays if name != "header.json"]
    return {x for each in found if each.dtype.kind in "iu" for x in each.ravel().tolist()}


def hashed(texts, **options):
    plain = {"name": "general", "stemmer": "none", "stop_words": "none", "hashed": True}
    return set(count_terms(texts, Tokeniser.of(**plain | options)).terms.tolist())


def with_secret(*texts):
    rows = pd.DataFrame({"text": [*TICKETS.body, *texts]})
    rows.assign(label=[*TICKETS.queue, *["billing"] * len(texts)]).to_csv("t.csv", index=False)


@pytest.mark.usefixtures("stand_ins")
@pytest.mark.parametrize("options", DEFAULTS.values(), ids=DEFAULTS)
@settings(max_examples=4, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(word=WORDS, row=st.integers(0, 59), copies=st.integers(0, 3))
def test_a_planted_word_is_in_no_default_model(options, word, row, copies):
    """The last ten rows have no label. Copies of a text are one text."""
    texts, labels = list(TICKETS.body), [*TICKETS.queue[:50], *[None] * 10]
    texts[row] = f"{word} {texts[row]} {word}"
    texts += [texts[row].upper()] * copies
    model = TermKernelClassifier(**options).fit(texts, labels + [labels[row]] * copies)
    model.save("m")
    for content in (unzipped(), pickle.dumps(model)):
        assert is_in(content, "email")
        assert not is_in(content, word[:6])


@pytest.mark.parametrize("config", [{}, MANY], ids=["few labels", "many labels"])
def test_nothing_of_a_secret_can_be_chained_together_even_from_hashes(config):
    with_secret(SECRET, SECRET, f"{SECRET}.", f"{SECRET}?")
    Path("config.yaml").write_text(json.dumps(config))
    assert "Guard" not in command("fit t.csv -o m").stdout
    assert not any(is_in(unzipped(), word) for word in ("plumwhistle", "safe", CARD, "tr0ub4dor"))

    numbers = numbers_in()
    pairs = {"word_ngrams": 2, "char_ngrams": []}
    parts = {"word_ngrams": 0, "char_ngrams": [2, 3, 4, 5]}
    plain_words = hashed(
        [" ".join(filter(str.isalpha, SECRET.split()))], **pairs | {"word_ngrams": 1}
    )
    for options in (pairs, parts | {"name": "scikit-learn" if config else "general"}):
        of_others = hashed(TICKETS.body, **options)
        of_secret = hashed([SECRET], **options)
        assert of_secret & of_others & numbers
        assert not (of_secret - of_others - plain_words) & numbers
    of_secret, of_others = (set(sketches(x).indices.tolist()) for x in ([SECRET], TICKETS.body))
    assert not (of_secret - of_others) & numbers


@pytest.mark.usefixtures("stand_ins")
@pytest.mark.parametrize(("method", "dense"), [("AUTO", set()), ("AUTO-MAX", {"embedding"})])
def test_only_topics_and_encoders_have_a_vector_for_each_row(method, dense):
    with_secret()
    said = command("fit t.csv -o m --method", method).stdout
    assert ("encoders' vectors" in said) == bool(dense)
    with zipfile.ZipFile("m") as archive:
        model = json.loads(archive.read("header.json"))["model"]
    kinds = {model["views"][each]["kind"] for each in model["machine"]["landmark_positions"]}
    assert kinds == {"lsi", *dense}
    del model["seen"]["labels"]
    assert '"csr"' not in json.dumps(model)


def test_explain_names_a_word_only_once_three_different_texts_have_it():
    def is_named(*texts):
        with_secret(*texts)
        command("fit t.csv -o m")
        is_listed = "plumwhistle" in command("explain m --top 40").stdout
        assert is_in(unzipped(), "plumwhistle") == is_listed
        return is_listed

    assert not is_named("plumwhistle fee", "Plumwhistle  fee", "plumwhistle fee", "plumwhistle due")
    assert is_named("plumwhistle fee", "plumwhistle due", "plumwhistle tax")
    assert "plumwhistle" in command("explain m", "plumwhistle fee").stdout


@pytest.mark.parametrize("stemmer", ["none", "english"])
def test_a_number_that_a_thread_repeats_is_not_spelled_out(stemmer):
    with_secret(*(f"{start} plumwhistle {CARD}" for start in ("", "Re:", "Fwd:", "AW:")))
    Path("config.yaml").write_text(json.dumps({"tokeniser": {"stemmer": stemmer}}))
    command("fit t.csv -o m")
    assert is_in(unzipped(), "plumwhistle")
    assert not is_in(unzipped(), CARD)


def test_one_text_in_many_rows_of_a_table_is_one_text():
    text = "plumwhistle opens the vault on sundays"
    table = pd.DataFrame({"body": [*TICKETS.body, *[text] * 12], "price": np.sin(np.arange(72))})
    TermKernelClassifier().fit(table, [*TICKETS.queue, *["billing"] * 12]).save("m")
    assert not set(sketches([text]).indices.tolist()) & numbers_in()
    assert not is_in(unzipped(), "plumwhistle")


def test_explain_says_why_it_has_no_word():
    TermKernelClassifier().fit(["late parcel", "wrong invoice"], ["post", "billing"]).save("m")
    assert "3 or more texts" in command("explain m").stdout


def test_a_tables_categories_and_long_numbers_cannot_be_read():
    table, labels = orders(80)
    table["shop"] = table.shop.replace("west", "quincewood")
    table["card"] = np.random.default_rng(0).integers(4e15, 5e15, 80).astype(float)
    table.loc[3, "subject"] = "plumwhistle"
    table.assign(label=labels).to_csv("t.csv", index=False, float_format="%.2f")
    columns = "--column subject --column shop:category --column card:number --column price"
    assert "rounded numbers" in command(f"fit t.csv --text body {columns} -o m").stdout
    assert not any(is_in(unzipped(), word) for word in ("quincewood", "north", "plumwhistle"))
    with np.load("m") as arrays:
        numbers = np.concatenate([arrays[x].ravel() for x in arrays if x != "header.json"])
    nearest = np.abs(numbers - table.card.to_numpy()[:, None]).min(axis=1)
    assert 1e7 < np.median(nearest) < 1e12

    model = TermKernelClassifier.load("m")
    shops = table.iloc[[0, 0, 0]].assign(shop=["north", "quincewood", "unheard"])
    assert len(set(model.decision_function(shops))) == 3


def test_near_duplicates_are_known_without_their_words():
    texts, labels = topics(300, 1, classes=40)
    texts = [f"Dear support team, {one} {other}" for one, other in pairwise(texts)]
    model = TermKernelClassifier().fit(texts[:200:2], labels[:200:2])

    def near(tested):
        tested = [*tested, "one that is new"]
        return termkernel.evaluate(model, tested, labels[: len(tested)])["near_duplicates"]

    assert near([f"{text} thanks" for text in texts[:100:2]]) == 50
    assert near(texts[1:100:2]) == 0  # each has half of a training text
    assert near(texts[202:290]) == 0


@pytest.mark.parametrize(
    ("method", "given_away"),
    [("T", "support vectors"), ("HYBRID", "support vectors"), ("LINEAR", "every word")],
)
def test_fit_says_what_another_method_gives_away(method, given_away):
    with_secret(SECRET)
    assert given_away in command("fit t.csv -o m --method", method).stdout
    assert is_in(unzipped(), "plumwhistle")


@pytest.mark.parametrize(
    "keys", [{"kernel": "rbf"}, {"sigma": 2}, {"tune": {"sigma_factor": [1, 2]}}]
)
def test_so_it_does_if_auto_is_asked_for_the_rbf_kernel(keys):
    with_secret(SECRET)
    Path("config.yaml").write_text(json.dumps({"definitions": {"AUTO": keys}}))
    assert "support vectors" in command("fit t.csv -o m").stdout


def test_the_command_predicts_one_text_without_numba_and_as_a_batch_does():
    model = TermKernelClassifier().fit(TICKETS.body, TICKETS.queue)
    model.save("m")
    words = [sys.executable, "-X", "importtime", "-m", "termkernel", "predict", "m"]
    text = "my 包裹 is lost :( ¿why?"
    done = subprocess.run(words, input=f"{text}\n", capture_output=True, text=True, check=True)
    assert " numba" not in done.stderr
    row = done.stdout.splitlines()[1].split(",")
    assert float(row[2]) == pytest.approx(model.decision_function([text]).max(), abs=1e-3)
