"""The cache of vectors on disk."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from command_line import command
from internals import Encoder
from project import CHECKOUT
from termkernel import TermKernelError
from termkernel.features.encoders.cache import LIMIT, through_cache
from tiny_bert import write_tiny_bert


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TERMKERNEL_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv(LIMIT)
    return tmp_path / "cache" / "vectors.sqlite"


@pytest.fixture
def encoded(monkeypatch):
    """Every text that any encoder has run on."""
    texts = []
    encode = Encoder.encode

    def recording(self, some, threads=1):
        texts.extend(some)
        return encode(self, some, threads)

    monkeypatch.setattr(Encoder, "encode", recording)
    return texts


def newly_encoded(texts, encoder="e"):
    asked = []

    def encode(some):
        asked.extend(some)
        return [np.full(1000, len(text), np.float32) for text in some]

    assert [each[-1] for each in through_cache(texts, encoder, encode)] == list(map(len, texts))
    return asked


def test_a_text_is_encoded_once_for_each_encoder():
    assert newly_encoded(["a", "bb", "a", "\ud800"]) == ["a", "bb", "\ud800"]
    assert newly_encoded(["ccc", "bb", "\ud801"]) == ["ccc", "\ud801"]
    assert newly_encoded(["bb"], "another") == ["bb"]


def test_it_holds_no_text_and_only_its_owner_reads_it(cache):
    newly_encoded(["my secret diagnosis"])
    assert b"secret" not in cache.read_bytes()
    assert cache.stat().st_mode & 0o077 == 0


def test_it_stays_within_its_limit_and_keeps_the_newest(cache, monkeypatch):
    texts = [f"text {number}" for number in range(1500)]
    newly_encoded(texts[:1000])
    assert cache.stat().st_size > 4e6
    monkeypatch.setenv(LIMIT, "1")
    newly_encoded(texts[1000:])
    assert 0.8e6 < cache.stat().st_size <= 1e6
    assert newly_encoded([texts[0], texts[-1]]) == [texts[0]]


def test_it_can_be_turned_off(cache, monkeypatch):
    monkeypatch.setenv(LIMIT, "0")
    assert newly_encoded(["a"]) == newly_encoded(["a"]) == ["a"]
    assert not cache.parent.exists()
    monkeypatch.setenv(LIMIT, "2 GB")
    with pytest.raises(TermKernelError, match=f"{LIMIT} is '2 GB'"):
        newly_encoded(["a"])


@pytest.mark.parametrize("in_the_way", ["cache/vectors.sqlite", "cache"])
def test_a_cache_that_cannot_be_used_costs_only_time(save, in_the_way):
    save("no database " * 100, in_the_way)
    with pytest.warns(UserWarning, match="cannot be used") as warned:
        assert newly_encoded(["a"]) == ["a"]
    assert len(warned) == 1


def test_a_damaged_page_is_noticed_and_mended(cache):
    texts = ["a", "bb", "ccc"]
    newly_encoded(texts)
    content = cache.read_bytes()
    cache.write_bytes(content.replace(np.full(900, 2, "f4").tobytes(), bytes(3600)))
    with pytest.warns(UserWarning, match="damaged"):
        assert newly_encoded(texts) == ["bb"]
    assert newly_encoded(texts) == []


@pytest.mark.parametrize(
    "damage", ["NULL", "x''", "substr(vector, 1, 99)", "(SELECT vector FROM vectors LIMIT 1)"]
)
def test_a_vector_that_is_lost_cut_or_anothers_is_encoded_anew(cache, damage):
    newly_encoded(["a", "bb"])
    with closing(sqlite3.connect(cache)) as database, database:
        database.execute(f"UPDATE vectors SET vector = {damage} WHERE rowid = 2")
    with pytest.warns(UserWarning, match="damaged"):
        assert newly_encoded(["a", "bb"]) == ["bb"]


def test_several_processes_share_it_while_it_overflows(monkeypatch):
    monkeypatch.setenv(LIMIT, "1")
    program = """
import numpy as np
from termkernel.features.encoders.cache import through_cache
for _ in range(40):
    numbers = np.random.default_rng().integers(600, size=50).tolist()
    encode = lambda some: [np.full(1000, int(text), "f4") for text in some]
    vectors = np.array(list(through_cache(list(map(str, numbers)), "e", encode)))
    assert (vectors.T == numbers).all()
"""
    processes = [subprocess.Popen([sys.executable, "-W", "error", "-c", program]) for _ in "abc"]
    assert [process.wait() for process in processes] == [0, 0, 0]


def test_whatever_changes_a_vector_changes_its_key(tmp_path, encoded):
    write_tiny_bert(folder := tmp_path / "bert")
    changes = [{}, {"max_tokens": 9}, {"prompt": "a "}, {"inner_layers": True}]
    for change in [*changes, {}]:
        list(Encoder(str(folder), **{"max_tokens": 8} | change).encode_through_cache(["a"]))
    assert len(encoded) == len(changes)
    write_tiny_bert(folder, seed=1)
    list(Encoder(str(folder), 8).encode_through_cache(["a"]))
    assert len(encoded) == len(changes) + 1


@pytest.mark.usefixtures("stand_ins")
def test_a_round_of_labelling_encodes_each_text_once(tmp_path, monkeypatch, encoded):
    monkeypatch.chdir(tmp_path)
    tickets = pd.read_csv(CHECKOUT / "examples" / "tickets.csv")
    tickets.loc[40:, "queue"] = None
    tickets.to_csv("t.csv", index=False)
    command("suggest t.csv --method AUTO-MAX -n 5 -o first.csv")
    assert set(tickets.body) <= set(encoded)
    encoded.clear()
    command("suggest t.csv --method AUTO-MAX -n 5 -o second.csv")
    assert (tmp_path / "second.csv").read_bytes() == (tmp_path / "first.csv").read_bytes()
    command("check t.csv --method AUTO-MAX -o doubts.csv")
    command("fit t.csv --method AUTO-MAX -o model")
    assert encoded == []
    command("predict model t.csv")
    assert set(encoded) == {"a"}  # on which a model is tried when it is loaded
