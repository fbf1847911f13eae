"""Notices, markup, capitals and other languages, with the encoders that AUTO-MAX chooses."""

import csv

import pandas as pd
import pytest

from command_line import command, rows_of
from internals import Encoder
from project import CHECKOUT
from termkernel.features.encoders import hub
from termkernel.features.encoders.language import ENGLISH, suited_encoders

pytestmark = pytest.mark.slow

NOTICE = (
    "Warning from the post room of Sample Valley Traders: what follows reached us from an address "
    "beyond our own network, and nobody here has checked it. Be wary of links, and leave any file "
    "closed unless you asked for it. The words below are confidential and intended solely for the "
    "people named above. Should you not be one of them, please inform our help line and destroy "
    "what you hold. Any views are those of the sender alone. Our scanner has looked for viruses, "
    "but no scanner catches them all. Letters of this kind are archived for thirty months under "
    "our rules of retention, which you can read on request. Spare a thought for the trees, and do "
    "not print this unless you must. Here begins the letter itself.\n\n"
)
PAGE = (
    "<html><head><style>" + "td.x {margin: 0; font-family: Georgia, serif; color: #123} " * 9
    + '</style></head><body><div style="font-size: 10pt"><p>{}</p></div></body></html>'
)  # fmt: skip
NAMES = {"payments": "Zahlungen", "delivery": "Lieferung", "login": "Anmeldung"}
TEXTS = {
    "payments": [
        ("I was charged twice on my credit card.", "Meine Kreditkarte wurde doppelt belastet."),
        ("The invoice shows the wrong amount.", "Die Rechnung nennt einen falschen Betrag."),
        ("When will my money be refunded?", "Wann bekomme ich mein Geld zurückerstattet?"),
        ("Can I pay by bank transfer?", "Kann ich per Überweisung bezahlen?"),
        ("Why is there a fee on my bill?", "Warum steht eine Gebühr auf meiner Rechnung?"),
        ("I would like to pay in instalments.", "Ich möchte gerne in Raten bezahlen."),
    ],
    "delivery": [
        ("My parcel has still not arrived.", "Mein Paket ist immer noch nicht angekommen."),
        ("The driver went to the wrong street.", "Der Fahrer brachte es zur falschen Straße."),
        ("How long does shipping take?", "Wie lange dauert der Versand normalerweise?"),
        ("The package is stuck at the depot.", "Die Sendung steckt im Lager fest."),
        ("Can the courier come on Saturday?", "Kann der Kurier am Samstag kommen?"),
        ("Please ship it to my office.", "Bitte schicken Sie die Ware in mein Büro."),
    ],
    "login": [
        ("I have forgotten my password.", "Ich habe mein Passwort vergessen."),
        ("The site rejects my user name.", "Die Seite lehnt meinen Benutzernamen ab."),
        ("I cannot sign in to my account.", "Ich kann mich nicht einloggen."),
        ("My account has been locked.", "Mein Zugang wurde gestern gesperrt."),
        ("The link to reset my password fails.", "Mein Kennwort lässt sich nicht zurücksetzen."),
        ("The app keeps signing me out.", "Die Anwendung meldet mich ständig ab."),
    ],
}
TRUTH = [name for name, pairs in TEXTS.items() for _ in pairs]
IN_ENGLISH, IN_GERMAN = zip(*(pair for pairs in TEXTS.values() for pair in pairs), strict=True)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, texts, **columns):
    pd.DataFrame({"text": texts, **columns}).to_csv(name, index=False, quoting=csv.QUOTE_ALL)
    return name


def fit_without_labels(texts, names=NAMES):
    pd.Series(list(names), name="class").to_csv("classes.csv", index=False)
    return command("fit --classes classes.csv -o m", write("texts.csv", texts)).output


def predicted(texts):
    return [row["predicted"] for row in rows_of(command("predict m", write("new.csv", texts)))]


def accuracy(texts, truth=TRUTH):
    return (pd.Series(predicted(texts)) == truth).mean()


@pytest.mark.parametrize(
    "form", [NOTICE + "{}", "{}\n" + NOTICE, PAGE], ids=["before", "after", "html"]
)
def test_neither_a_notice_nor_markup_hides_the_text(form):
    texts = [form.replace("{}", text) for text in IN_ENGLISH]
    assert "take it off the list" not in fit_without_labels(texts)
    assert accuracy(texts) >= 0.9


def test_with_labels_a_notice_does_not_hide_new_texts():
    texts = [NOTICE + text for text in IN_ENGLISH]
    command("fit --method AUTO-MAX -o m", write("texts.csv", texts[::2], label=TRUTH[::2]))
    assert accuracy(texts[1::2], TRUTH[1::2]) >= 0.9


def test_a_notice_that_is_new_gives_a_right_answer_or_none():
    examples = CHECKOUT / "examples"
    command(
        "fit --text body --label queue --method AUTO-MAX --accuracy 0.9 -o m",
        examples / "tickets.csv",
    )
    later = pd.read_csv(examples / "later.csv").rename(columns={"body": "text", "queue": "label"})
    on_a_topic = "Keep your account safe: our staff never want your password or card number.\n"
    for notice in (NOTICE, on_a_topic):
        answers = pd.Series(predicted([notice + text for text in later.text]))
        assert ((answers == later.label) | (answers == "")).all()
    assert accuracy(later.text, later.label) > 0.5


def test_capitals_read_as_ordinary_case():
    truth = [NAMES[name] for name in TRUTH]
    fit_without_labels(IN_GERMAN, NAMES.values())
    control = accuracy(IN_GERMAN, truth)
    texts = list(map(str.upper, IN_GERMAN))
    said = fit_without_labels(texts, map(str.upper, NAMES.values()))
    assert hub.COPIES not in said  # only a download comes with advice on working offline
    assert accuracy(texts, list(map(str.upper, truth))) >= control > 0.7


def test_the_language_of_the_names_counts():
    assert "multilingual" in fit_without_labels(IN_ENGLISH, NAMES.values())
    assert accuracy(IN_ENGLISH, [NAMES[name] for name in TRUTH]) > 0.8


@pytest.mark.parametrize(
    ("names", "is_foreign"),
    [
        (["facturation", "livraison", "connexion", "réclamations"], True),
        (["betaling", "levering", "aanmelding", "klachten"], True),
        (["付款", "送货", "登录"], True),
        (["оплата", "доставка"], True),
        (["neoplasms", "mycoses", "otorhinolaryngology", "stomatognathic"], False),
        (["ABBR", "DESC", "ENTY", "HUM", "LOC", "NUM"], False),
    ],
)
def test_names_in_jargon_are_not_foreign(names, is_foreign):
    models = suited_encoders(IN_ENGLISH, names).models
    assert models == ((hub.MULTILINGUAL,) if is_foreign else ENGLISH)


def test_an_english_notice_does_not_hide_the_language():
    assert suited_encoders([NOTICE + text for text in IN_GERMAN]).models == (hub.MULTILINGUAL,)


@pytest.mark.parametrize("has_labels", [False, True])
def test_texts_that_the_encoder_cannot_read_are_blank_with_the_cause(has_labels):
    if has_labels:
        command("fit --method AUTO-MAX -o m", write("texts.csv", IN_ENGLISH, label=TRUTH))
    else:
        fit_without_labels(IN_ENGLISH)
    result = command("predict m", write("new.csv", [*IN_GERMAN, *IN_ENGLISH]))
    is_blank = [not row["predicted"] for row in rows_of(result)]
    assert sum(is_blank[: len(TRUTH)]) >= len(TRUTH) - 1
    assert not any(is_blank[len(TRUTH) :])
    assert "language" in result.stderr


def test_english_with_rare_words_is_not_taken_for_another_language():
    rare = [
        "When did Zbigniew Oleksy resign?",
        "A listless, meandering yarn.",
        "Does Zabka deliver?",
    ]
    encoder = Encoder(hub.MINILM, 128, inner_layers=True)
    assert all(map(encoder.is_legible, rare))
    assert not encoder.is_legible("Mijn bestelling werd gisteren beschadigd afgeleverd.")


def test_a_model_that_was_fitted_on_texts_it_cannot_read_still_answers():
    command("fit --method AUTO-EMBED -o m", write("texts.csv", IN_GERMAN[::2], label=TRUTH[::2]))
    assert all(predicted(IN_GERMAN[1::2]))


def test_the_list_is_blamed_only_where_it_is_the_cause():
    blame = "hardly any text resembles"
    assert blame not in fit_without_labels([*IN_ENGLISH, *["Thank you, that is all."] * 300])
    more = [*IN_ENGLISH, *(f"Hello. {text}" for text in IN_ENGLISH)]
    assert f"{blame} the class 'volcanoes'" in " ".join(
        fit_without_labels(more, [*NAMES, "volcanoes"]).split()
    )
    pd.Series(list(NAMES), name="class").to_csv("classes.csv", index=False)
    line = f"fit --classes classes.csv --encoder {hub.MINILM} -o m"
    said = command(line, write("texts.csv", IN_GERMAN)).output
    assert blame not in said
    assert "language" in said
