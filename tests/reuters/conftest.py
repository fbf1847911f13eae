"""Small stand-ins for both editions, and a machine that can reach nothing but them."""

import io
import json
import sys
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from synthetic import write_sgml_corpus
from termkernel.corpora import download
from termkernel.corpora.reuters import editions, sources
from termkernel.corpora.reuters.sources import obtain

APTEMOD_FILES = {
    "cats.txt": b"test/30 ship\ntraining/10 grain corn grain\ntraining/9 earn\n",
    "test/30": b"TUGS IDLE\n  Fog again.\n",
    "training/10": b"SILOS FULL\n  Says &lt;Acme> of Z\xfcrich.\n",
    "training/9": b"PROFIT UP\n  By a lot.\n",
}

INSTALLER = """#!{python}
import json, os, pathlib, shutil, sys, time
with open({calls!r}, "a") as calls:
    print(json.dumps(sys.argv), file=calls)
pathlib.Path(os.environ["CONDA_PKGS_DIRS"], "bulk").mkdir(parents=True)
{first}
prefix = sys.argv[sys.argv.index("--prefix") + 1]
shutil.copytree({corpus!r}, prefix + "/lib/nltk_data/corpora/reuters")
"""


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """Hide the real caches, NLTK data, installers and proxies. Return the corpus cache."""
    monkeypatch.setenv("TERMKERNEL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.delenv("NLTK_DATA", raising=False)
    monkeypatch.delenv("CONDA_PREFIX", raising=False)
    monkeypatch.setattr(sources, "SYSTEM_PREFIXES", ())
    monkeypatch.setattr(download, "RETRY_PAUSES", (0, 0))
    return tmp_path / "cache" / "reuters"


@pytest.fixture
def target(tmp_path):
    return tmp_path / "results" / "source.zip"


@pytest.fixture
def get(target):
    """`obtain`, with the default settings but no addresses."""
    defaults = {"named": None, "edition": "auto", "began_with": None, "split": "ModApte"}
    defaults |= {"urls": [], "verify": True, "conda_fallback": True}
    return lambda **settings: obtain(target, **defaults | settings)


@pytest.fixture(scope="session")
def sgml_files(tmp_path_factory):
    folder = write_sgml_corpus(tmp_path_factory.mktemp("sgml"), n_train=30, n_test=10)
    return {path.name: path.read_bytes() for path in sorted(folder.iterdir())}


@pytest.fixture
def official(sgml_files, monkeypatch):
    """Files that pass for the official edition."""
    return _pass_for("official", sgml_files, monkeypatch)


@pytest.fixture
def aptemod(monkeypatch):
    """Files that pass for the ApteMod edition."""
    return _pass_for("aptemod", APTEMOD_FILES, monkeypatch)


def _pass_for(edition, files, monkeypatch):
    checksum = editions.content_checksum(edition, files)
    monkeypatch.setitem(editions.CONTENT_CHECKSUMS, edition, checksum)
    return dict(files)


class Packer:
    """Puts files into the forms in which a copy can come."""

    def __init__(self, root):
        self.root = root

    def folder(self, files, name="copy"):
        (self.root / name).mkdir(parents=True, exist_ok=True)
        for member, data in files.items():
            self.file(data, f"{name}/{member}")
        return self.root / name

    def file(self, data, name="archive"):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_bytes(data)
        return self.root / name

    @staticmethod
    def tar(files, mode="w:gz"):
        buffer = io.BytesIO()
        with tarfile.open(fileobj=buffer, mode=mode) as archive:
            for name, data in files.items():
                member = tarfile.TarInfo(name)
                member.size = len(data)
                archive.addfile(member, io.BytesIO(data))
        return buffer.getvalue()

    @staticmethod
    def zip(files):
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in files.items():
                archive.writestr(name, data)
        return buffer.getvalue()


@pytest.fixture
def pack(tmp_path):
    return Packer(tmp_path)


@pytest.fixture
def install_fake(tmp_path, pack, aptemod):
    """Put an installer on PATH that runs `first`, then unpacks ApteMod. Return its calls."""
    calls = pack.file(b"", "calls")

    def install(name="micromamba", first="", files=aptemod):
        corpus = str(pack.folder(files, "package"))
        text = INSTALLER.format(python=sys.executable, calls=str(calls), first=first, corpus=corpus)
        pack.file(text.encode(), f"bin/{name}").chmod(0o755)
        return lambda: [json.loads(line) for line in calls.read_text().splitlines()]

    return install


class Mirror(ThreadingHTTPServer):
    """A loopback server whose addresses give their replies in turn, repeating the last.

    A reply is a body, a status, "cut" (half of what was promised) or "silence".
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), MirrorHandler)
        self.replies = {}
        self.requests = []
        self.closing = threading.Event()

    def url(self, *replies):
        path = f"/{len(self.replies)}"
        self.replies[path] = list(replies)
        return f"http://127.0.0.1:{self.server_port}{path}"


class MirrorHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        replies = self.server.replies[self.path]
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        if reply == "silence":
            self.server.closing.wait()
        elif isinstance(reply, int):
            self.send_error(reply)
        else:
            self.send_response(200)
            self.send_header("Content-Length", str(200 if reply == "cut" else len(reply)))
            self.end_headers()
            self.wfile.write(bytes(100) if reply == "cut" else reply)

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror():
    with Mirror() as server:
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()
