"""Why an encoder could not be downloaded, against a Hub of our own on loopback."""

import errno
import hashlib
import json
import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from unittest.mock import Mock

import pytest

from project import checked, environment
from termkernel import TermKernelClassifier, TermKernelError
from tickets import TICKETS
from tiny_bert import write_tiny_bert
from tiny_encoder import write_tiny_encoder

pytest.importorskip("huggingface_hub")
IMPORT = "from termkernel.features.encoders.files import find_encoder"
PROGRAM = f"{IMPORT}; find_encoder('some/model')"


def at_hub(hub, cache, offline=False):
    return environment(
        HF_ENDPOINT=f"http://127.0.0.1:{hub.server_port}",
        HF_HOME=str(cache),
        HF_HUB_CACHE=str(cache),
        HF_HUB_OFFLINE=str(int(offline)),
        no_proxy="127.0.0.1",
    )


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((404, "RepoNotFound"), "lacks it"),
        ((403, "GatedRepo"), "accept its terms"),
        ((503, ""), "cannot be reached"),
        (None, "cannot be reached"),
    ],
)
def test_only_the_hubs_own_answer_says_that_it_lacks_a_model(tmp_path, answer, cause):
    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            if answer:  # else the connection is dropped
                self.send_response(answer[0])
                self.send_header("X-Error-Code", answer[1])
                self.send_header("Content-Length", "0")
                self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        variables = at_hub(hub, tmp_path)
        said = checked([sys.executable, "-c", PROGRAM], tmp_path, variables, check=False).stderr
        hub.shutdown()
    assert cause in said.splitlines()[-1]
    assert ("lacks it" in said) == (cause == "lacks it")


@pytest.mark.slow
def test_offline_the_cached_weights_serve_in_place_of_an_export(tmp_path):
    write_tiny_encoder(repository := tmp_path / "repository")
    write_tiny_bert(repository)
    paths = filter(Path.is_file, repository.rglob("*"))
    files = {path.relative_to(repository).as_posix(): path.read_bytes() for path in paths}
    commit = "c" * 40
    tree = [
        {"type": "file", "path": name, "size": len(body), "oid": hashlib.sha1(body).hexdigest()}
        for name, body in files.items()
    ]
    siblings = [{"rfilename": name} for name in files]

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            about = {"id": "some/model", "sha": commit, "siblings": siblings}
            listing = json.dumps(tree if "/tree/" in self.path else about).encode()
            body = files.get(self.path.partition(f"/resolve/{commit}/")[2], listing)
            self.send_response(200)
            self.send_header("X-Repo-Commit", commit)
            self.send_header("ETag", hashlib.sha1(body).hexdigest())
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    def runtime(offline, inner_layers):
        program = f"{IMPORT}; print(find_encoder('some/model', {inner_layers=}).runtime)"
        variables = at_hub(hub, tmp_path / "cache", offline)
        return checked([sys.executable, "-c", program], tmp_path, variables).stdout.strip()

    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        assert runtime(offline=False, inner_layers=True) == "bert"
        assert runtime(offline=True, inner_layers=False) == "bert"
        assert runtime(offline=False, inner_layers=False) == "export"
        hub.shutdown()


@pytest.mark.parametrize(
    "error",
    [
        OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)),
        RuntimeError(f"I/O error: {os.strerror(errno.EDQUOT)} (os error {errno.EDQUOT})"),
    ],
)
def test_a_full_disk_is_not_blamed_on_the_hub(monkeypatch, error):
    monkeypatch.setattr("huggingface_hub.snapshot_download", Mock(side_effect=error))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", "/some/cache")
    with pytest.raises(TermKernelError, match="/some/cache has no room") as refusal:
        TermKernelClassifier("AUTO-MAX").fit(*zip(*TICKETS, strict=True))
    assert "reached" not in str(refusal.value)
