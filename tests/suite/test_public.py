"""The public corpora: from a loopback server, and from a real copy if one is named."""

import csv
import hashlib
import os
import threading
from collections import Counter
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from project import Project, read_csv
from termkernel import TermKernelError
from termkernel.config.corpora import public_corpora
from termkernel.corpora.public import fetch, parse

COPY = Path(os.environ.get("TERMKERNEL_MIRROR", "unset")).resolve()
needs_copy = pytest.mark.skipif(not COPY.is_dir(), reason="TERMKERNEL_MIRROR names no folder")
LINES = "".join(f"{n % 2} caf\xe9 number {n}\n" for n in range(20)).encode()
ENTRY = {
    "credit": "nobody",
    "at": "owner/repository/0123",
    "files": {"rows": hashlib.sha256(LINES).hexdigest()},
    "train": ["rows"],
    "pattern": r"(\d) (.*)",
    "text": "{1}",
    "label": "{0}",
    "classes": ["even", "odd"],
}


@pytest.fixture
def serve(tmp_path, monkeypatch):
    monkeypatch.setenv("TERMKERNEL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "*")
    servers = []

    def serve(folder):
        handler = partial(SimpleHTTPRequestHandler, directory=folder)
        servers.append(server := HTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        return f"http://127.0.0.1:{server.server_port}"

    yield serve
    for server in servers:
        server.shutdown()


@pytest.fixture
def upstream(tmp_path):
    file = tmp_path / "served" / ENTRY["at"] / "rows"
    file.parent.mkdir(parents=True)
    file.write_bytes(LINES)
    return file


def test_a_download_is_checked_and_cached(tmp_path, serve, upstream):
    address = serve(tmp_path / "served")
    upstream.write_bytes(LINES + b"0 more\n")
    with pytest.raises(TermKernelError, match=r"checksum.* published"):
        fetch(ENTRY, address)
    assert not (tmp_path / "cache").exists()

    upstream.write_bytes(LINES)
    assert fetch(ENTRY, address) == {"rows": LINES}
    upstream.unlink()
    assert fetch(ENTRY, address) == {"rows": LINES}

    (cached,) = (tmp_path / "cache/corpora").iterdir()
    cached.write_bytes(b"damaged")
    with pytest.raises(TermKernelError, match=r"HTTP 404.*TERMKERNEL_MIRROR") as failure:
        fetch(ENTRY, address.replace("//", "//me:sesame@"))
    assert "sesame" not in str(failure.value)


def test_a_folder_serves_too(tmp_path, upstream):
    assert fetch(ENTRY, str(tmp_path / "served")) == {"rows": LINES}
    with pytest.raises(TermKernelError, match=r"No such file.*owner/repository/0123/rows"):
        fetch(ENTRY, str(tmp_path))


def test_without_a_test_file_three_tenths_of_each_class_are_held_out():
    documents = list(parse("made up", ENTRY, {"rows": LINES * 2}).documents())
    assert Counter((d.part, *d.labels) for d in documents) == {
        **{("train", name): 14 for name in ENTRY["classes"]},
        **{("test", name): 6 for name in ENTRY["classes"]},
    }
    assert len({(d.text, d.part) for d in documents}) == 20
    assert documents[0].text.startswith("café number")


@needs_copy
@pytest.mark.parametrize("name", public_corpora())
def test_the_real_corpora_have_their_extent_and_agree_with_other_copies(name):
    entry = public_corpora()[name]
    documents = list(parse(name, entry, fetch(entry, str(COPY))).documents())
    training = [d.labels for d in documents if d.part == "train"]
    assert [len(training), len(set().union(*training))] == entry["extent"]
    if not (copies := COPY.parent / "corpora" / name).is_dir():
        return
    csv.field_size_limit(1 << 24)

    def key(text, labels, part):
        return text, tuple(sorted(labels)), "test" in entry and part

    def mended(text):  # that copy of sst2 has read UTF-8 as Latin-1
        return text.encode("latin-1").decode() if name == "sst2" else text

    assert Counter(key(d.text, d.labels, d.part) for d in documents) == Counter(
        key(mended(row["text"]), row["label"].split("|"), part)
        for part in ("train", "test")
        for row in read_csv(copies / f"{part}.csv")
    )


@pytest.mark.slow
@needs_copy
def test_the_workflow_downloads_by_name(tmp_path, serve):
    project = Project.create(tmp_path, corpus={"name": "trec", "mirror": serve(COPY)})
    project.variables["TERMKERNEL_MIRROR"] = ""
    project.run("partition")
    assert (
        "trec: 5,452 training and 500 test" in (tmp_path / "results/work/overview.json").read_text()
    )
    project.variables["TERMKERNEL_MIRROR"] = str(COPY)
    assert project.planned("partition") == set()
