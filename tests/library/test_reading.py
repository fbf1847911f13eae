"""What an encoder reads of a text: windows, markup, capitals and boilerplate."""

import json
import time
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from internals import Encoder
from termkernel import TermKernelClassifier
from termkernel.features.encoders.reader import Reader
from termkernel.features.encoders.windows import Windows
from tiny_bert import POSITIONS, layer_states, write_tiny_bert
from tiny_encoder import VOCABULARY, write_tiny_encoder

NOTICE = "This mail came from outside the firm. Do not open what you did not ask for.\n"
OWN = [f"My {thing} is {state}." for thing in ("box", "bill", "key") for state in ("lost", "late")]
NO_BOILERPLATE = Reader.fit([])


def unit(vector):
    return vector / np.linalg.norm(vector)


def windows(text, window=12, max_tokens=10_000):
    """A word is a token. Like a real one, the tokeniser adds two marks and cuts at the window."""
    return Windows(lambda x: [0] * min(len(x.split()) + 2, window), "p ", window, max_tokens).of(
        text
    )


@given(st.lists(st.sampled_from(["a ", "bb ", "c. ", "d\n", "\n", "  "]), max_size=200))
def test_every_word_is_in_one_window_that_fits(words):
    found = [piece.text.split() for piece in windows("".join(words))]
    assert [word for each in found for word in each] == "".join(words).split()
    assert max(map(len, found)) <= 12 - 3


def test_beyond_the_limit_the_windows_come_from_all_over_the_text():
    found = windows(" ".join(f"{number}." for number in range(900)), max_tokens=60)
    assert [int(piece.text.split(".")[0]) for piece in found] == [0, 225, 450, 666, 891]


@pytest.mark.parametrize("words", [100, 1000, 5000])
def test_the_tokens_that_are_encoded_grow_with_the_text_up_to_the_limit(words):
    found = windows("a b c. " * words, max_tokens=6000)
    assert len(found) == min(-(-words // 3), 6000 // 12)


def test_an_export_obeys_its_window_and_the_windows_are_averaged(tmp_path):
    table = write_tiny_encoder(tmp_path)
    (tmp_path / "sentence_bert_config.json").write_text(json.dumps({"max_seq_length": 8}))
    a, b = (unit(table[VOCABULARY.index(letter)]) for letter in "ab")
    vector = next(Encoder(str(tmp_path), 100).encode(["a a a a a a a\nb b b"]))[:-1]
    assert vector == pytest.approx(unit(7 * a + 3 * b / 2), abs=1e-6)


def test_a_bert_network_reads_beyond_its_positions_and_opens_once(tmp_path):
    weights = write_tiny_bert(tmp_path)
    lines = [["my"] * (POSITIONS - 5), ["parcel"] * 20]
    states = [list(layer_states(weights, ["[CLS]", *line, "[SEP]"])) for line in lines]
    text = "\n".join(map(" ".join, lines))
    encoded = next(
        Encoder(str(tmp_path), 500, inner_layers=True, precision="float32").encode([text])
    )
    output, _, opening = np.split(encoded[:-1], 3)
    each = [len(line) * unit(own[-1].mean(axis=0)) for line, own in zip(lines, states, strict=True)]
    assert output == pytest.approx(unit(each[0] + each[1] / 2), abs=1e-5)
    assert opening == pytest.approx(unit(states[0][1][1:3].mean(axis=0)), abs=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("part", ["My parcel is lost and nobody knows where it is. ", "x", "<a "])
def test_five_million_characters_take_seconds(tmp_path, part):
    write_tiny_bert(tmp_path)
    reader = Reader.fit([NOTICE + own for own in OWN])
    started = time.process_time()
    (piece,) = reader.pieces("</p>" + part * (5_000_000 // len(part)))
    assert np.isfinite(next(Encoder(str(tmp_path), 8192).encode([piece.text]))).all()
    assert time.process_time() - started < 30


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("<style>p {top: 0}</style><p>It is <b>late</b> &amp; wet</p>Ann", "It is late & wet\nAnn"),
        ("one<br />two <![ endif]--> <", "one\ntwo <"),
        ("Acme <BR> said 1 < 2 to <ann@example.org>", None),
        ("WO IST DAS PAKET? Es fehlt.\nDIE STRAßE", "Wo ist das paket? Es fehlt.\nDie straße"),
        ("ГДЕ ПОСЫЛКА", "Где посылка"),
        ("The USB and HDMI ports", None),
        ("HR", None),
        ("我的包裹在 FEDEX 那里还没到", None),
    ],
)
def test_markup_and_capitals_are_read_as_a_person_would(text, read):
    assert NO_BOILERPLATE.pieces(text) == [(read or text, 1)]


def test_a_shared_passage_has_little_weight_wherever_it_stands():
    reader = Reader.fit([NOTICE + own for own in OWN])
    for text in (f"{NOTICE}Where is my new red box?", f"Where is my new red box?\n{NOTICE}"):
        assert reader.pieces(text) == [("Where is my new red box?", 6), (NOTICE.strip(), 2)]
    assert reader.pieces(NOTICE) == [(NOTICE, 1)]


def test_copies_of_a_text_are_no_boilerplate():
    copies = [f"{NOTICE}Ticket {number}" for number in range(50)]
    assert not len(Reader.fit([*copies, *OWN]).hashes)


def test_a_stock_phrase_under_a_notice_is_the_message():
    reader = Reader.fit([f"{NOTICE}{own} From {name}" for own in OWN for name in "abcde"])
    assert reader.pieces(NOTICE + OWN[0])[0].text == OWN[0]


def test_a_model_keeps_its_boilerplate_as_hashes_and_learns_none_later(stand_ins, tmp_path):
    texts = [NOTICE + own for own in OWN]
    fitted = TermKernelClassifier("AUTO-MAX").fit(texts, ["lost", "late"] * 3)
    fitted.save(tmp_path / "m")
    with zipfile.ZipFile(tmp_path / "m") as file:
        assert not any(b"outside the firm" in file.read(name) for name in file.namelist())
    new = [*texts, *(f"{own} We will tell you when we have found it for you." for own in OWN)]
    together = TermKernelClassifier.load(tmp_path / "m").decision_function(new)
    assert together == pytest.approx([fitted.decision_function([x])[0] for x in new], abs=1e-5)
