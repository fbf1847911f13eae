"""Why an encoder could not be downloaded, against a Hub of our own on loopback."""

import errno
import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from unittest.mock import Mock

import pytest

from project import checked, environment
from termkernel import TermKernelClassifier, TermKernelError
from tickets import TICKETS

pytest.importorskip("huggingface_hub")
PROGRAM = "from termkernel.features.encoders.files import find_encoder; find_encoder('some/model')"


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
        variables = environment(
            HF_ENDPOINT=f"http://127.0.0.1:{hub.server_port}",
            HF_HOME=str(tmp_path),
            HF_HUB_CACHE=str(tmp_path),
            HF_HUB_OFFLINE="0",
            no_proxy="127.0.0.1",
        )
        said = checked([sys.executable, "-c", PROGRAM], tmp_path, variables, check=False).stderr
        hub.shutdown()
    assert cause in said.splitlines()[-1]
    assert ("lacks it" in said) == (cause == "lacks it")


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
