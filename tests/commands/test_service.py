"""The example service, on a loopback port of its own, and the programs of docs/production.md."""

import json
import re
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
import requests

from messages import says
from project import CHECKOUT, environment
from termkernel import TermKernelClassifier, TermKernelError, evaluate, explain

TICKETS = pd.read_csv(CHECKOUT / "examples" / "tickets.csv")
TEXTS = [*pd.read_csv(CHECKOUT / "examples" / "new.csv").body, "Guten Tag"]
JSON = {"Content-Type": "application/json"}


@contextmanager
def serving(model, folder):
    """Requests wait in the socket's queue until the service has started."""
    model.save(folder / "model")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/classify"
        command = [sys.executable, "-m", "uvicorn", "service:app", "--fd", str(listener.fileno())]
        command += ["--app-dir", CHECKOUT / "examples"]
        variables = environment(MODEL="model", PYTHONDONTWRITEBYTECODE="1")
        server = subprocess.Popen(command, cwd=folder, env=variables, pass_fds=[listener.fileno()])

    def post(texts):
        body = json.dumps({"texts": texts})  # requests itself would refuse NaN
        with requests.Session() as session:
            session.trust_env = False  # no proxy
            return session.post(address, body, headers=JSON, timeout=120)

    try:
        yield post
    finally:
        server.kill()
        server.wait()


@pytest.fixture(scope="module")
def router():
    return TermKernelClassifier(accuracy=0.8).fit(TICKETS.body, TICKETS.queue)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:These texts look unlike")
def test_it_answers_as_the_model_does_also_to_requests_at_once(router, tmp_path):
    with serving(router, tmp_path) as post, ThreadPoolExecutor(4) as pool:
        together = post(TEXTS).json()
        alone = [reply.json()[0] for reply in pool.map(post, [[text] for text in TEXTS * 5])]
        refused = [post(texts) for texts in ([], [" "], [3], "one", ["a"] * 1001, ["a" * 20_001])]
        refused += [post(texts) for texts in (["a", np.nan], [np.inf], "\ud83d", [["\ud83d"]])]
        cut, whole = post([f"{TEXTS[0]} \ud83d", TEXTS[0]]).json()
    assert cut["label"] == whole["label"]
    answers = router.answer(TEXTS).tolist()
    assert answers[-1] is None
    assert "delivery" in answers
    for results, copies in ((together, 1), (alone, 5)):
        assert [result["label"] for result in results] == answers * copies
        found = pd.DataFrame([result["probabilities"] for result in results])[router.classes_]
        assert found.to_numpy() == pytest.approx(router.predict_proba(TEXTS * copies), abs=1e-4)
    assert {reply.status_code for reply in refused} == {422}


@pytest.mark.slow
def test_it_serves_several_numbers_to_a_text_without_probabilities(tmp_path):
    tags = [[7, 8] if queue == "delivery" else [9] for queue in TICKETS.queue]
    with serving(TermKernelClassifier("LINEAR").fit(TICKETS.body, tags), tmp_path) as post:
        delivery = TICKETS.body[TICKETS.queue == "delivery"].iloc[0]
        assert post([delivery]).json() == [{"label": [7, 8], "probabilities": None}]


def test_the_programs_of_the_page(router, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    router.save("router.model")
    page = (CHECKOUT / "docs" / "production.md").read_text(encoding="utf-8")
    names = {}
    for program in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(program, names)
    assert "['delivery' None]" in capsys.readouterr().out


@pytest.mark.filterwarnings("ignore:These texts look unlike")
def test_explain_tells_of_the_promise_and_of_a_blank_answer(router):
    assert any(says(line, "promises", "80%") for line in explain(router).attrs["summary"])
    for text in ("The courier lost my parcel", "Guten Tag"):
        is_blank = router.answer([text])[0] is None
        assert ("leaves this text blank" in str(explain(router, text).attrs["summary"])) == is_blank


def test_evaluate_gives_a_verdict_for_monitoring(router):
    later = TICKETS.body.map(lambda text: " ".join(reversed(text.split())))
    assert evaluate(router, later, TICKETS.queue)["verdict"] == "kept"
    assert evaluate(router, later[:4], TICKETS.queue[:4])["verdict"] == "undecided"
    assert evaluate(router, later, ["billing"] * len(TICKETS))["verdict"] == "broken"


@pytest.mark.parametrize("X", [None, 5, np.full((2, 2, 2), "a")])
def test_what_is_no_list_of_texts_is_refused(router, X):
    with pytest.raises(TermKernelError, match=r"list.* of texts"):
        router.answer(X)
