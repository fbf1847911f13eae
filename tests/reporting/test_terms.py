"""The page of `evaluate` explains each term that it uses, once."""

import re

import pytest

from messages import says
from termkernel import TermKernelClassifier, evaluate

ALWAYS = ["accuracy", "precision", "recall", "f", "macro f", "95% interval", "cut", "score"]
CALIBRATION = ["probability", "calibrated", "calibration error"]


@pytest.mark.parametrize(
    ("labels", "options", "more"),
    [
        (["post", "billing"], {}, []),
        ([["post"], ["post", "billing"]], {}, ["micro f"]),
        (["post", "billing"], {"accuracy": 0.6}, [*CALIBRATION, "promise"]),
    ],
)
def test_each_term_is_explained_once(tmp_path, labels, options, more):
    def texts(*words):
        return [f"{topic} {word}" for word in words for topic in ("parcel", "invoice")]

    words = ["late", "lost", "wrong", "twice", "missing", "broken", "damaged", "delayed"]
    model = TermKernelClassifier(method="T", **options).fit(texts(*words), labels * len(words))
    evaluate(model, texts("late lost", "wrong twice"), labels * 2, report=tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    main = page[page.index("<main>") : page.index("</main>")].lower()
    assert sorted(re.findall("<dfn>(.*?)</dfn>", main)) == sorted(ALWAYS + more)
    prose = re.sub("<code>.*?</code>|<.*?>", "", main)
    for term in {"micro f", "calibrated", "calibration error", "promise"} - set(more):
        assert term not in prose
    assert says(prose, "worse", "new texts")
