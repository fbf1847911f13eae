"""AUTO with many labels, beside its peers: scale.py FOLDER [PART ...] [--runs N]

FOLDER is that of few_labels.py. The parts are:

  peers    all the labels of four corpora, beside a scikit-learn pipeline and fastText
  switch   just below and just above the number of labels at which AUTO changes its solver
  growth   generated texts in 20 classes, through the command, with ten times the rows at each step

Each fit has a process of its own and one thread; those of `growth` have every core. The peers need
`pip install fasttext`, and take turns with AUTO, so that a slow minute falls on all alike.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from corpora import read
from model import PEER, peak_gb, peer
from sklearn.metrics import accuracy_score, f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer

import termkernel

CORPORA = ["clinc150", "tweet_emoji", "goemotions", "zh_hotel"]
SWITCH_CORPORA = [*CORPORA[:3], "hwu64", "sst2"]
SWITCH = 6000
CLASSES = 20
WORDS = 50_000


class FastText:
    """With the settings that its tutorial ends at."""

    def fit(self, texts: list[str], labels: np.ndarray) -> "FastText":
        import fasttext

        self.labels = labels
        self.is_multi_label = labels.ndim == 2
        rows = map(np.flatnonzero, labels) if self.is_multi_label else labels[:, None]
        with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
            for text, row in zip(texts, rows, strict=True):
                print(*(f"__label__{each}" for each in row), self._cleaned(text), file=file)
            file.flush()
            loss = "ova" if self.is_multi_label else "softmax"
            settings = {"lr": 0.5, "epoch": 25, "wordNgrams": 2, "bucket": 200_000, "dim": 50}
            self.model = fasttext.train_supervised(
                file.name, loss=loss, thread=1, verbose=0, **settings
            )
        return self

    def predict(self, texts: list[str]) -> np.ndarray:
        how = {"k": -1, "threshold": 0.5} if self.is_multi_label else {}
        found, _ = self.model.predict(list(map(self._cleaned, texts)), **how)
        rows = [[int(each.removeprefix("__label__")) for each in row] for row in found]
        if not self.is_multi_label:
            return np.ravel(rows)
        return MultiLabelBinarizer(classes=range(self.labels.shape[1])).fit_transform(rows)

    def _cleaned(self, text: str) -> str:
        return " ".join("".join(c if c.isalnum() else f" {c} " for c in text.lower()).split())


def build(name: str, is_multi_label: bool) -> Any:
    if name == "fastText":
        return FastText()
    if name == "AUTO":
        return termkernel.TermKernelClassifier("AUTO")
    pipeline = peer()
    if is_multi_label:
        pipeline.steps[-1] = "svm", OneVsRestClassifier(pipeline[-1])
    return pipeline


def measure(folder: Path, corpus: str, name: str, labels: int | None) -> dict[str, Any]:
    train, test = read(folder / corpus / "train.csv")[:labels], read(folder / corpus / "test.csv")
    marks = MultiLabelBinarizer().fit_transform(pd.concat([train, test]).label.str.split("|"))
    is_multi_label = (marks.sum(axis=1) > 1).any()
    known, truth = np.split(marks if is_multi_label else marks.argmax(axis=1), [len(train)])
    texts, tested = list(train.text), list(test.text)
    model = build(name, is_multi_label)

    started = time.perf_counter()
    model.fit(texts, known)
    fitted = time.perf_counter()
    predicted = model.predict(tested)
    found = {
        "fit, s": fitted - started,
        "texts/s": len(tested) / (time.perf_counter() - fitted),
        "accuracy": accuracy_score(truth, predicted),
        "macro F": f1_score(truth, predicted, average="macro", zero_division=0),
        "peak GB": peak_gb(),
    }
    if name == "AUTO":
        with tempfile.TemporaryDirectory() as scratch:
            model.save(file := Path(scratch, "model"))
            found["MB"] = file.stat().st_size / 1e6
    return {"corpus": corpus, "labels": len(train), "method": name, **found}


def generated(rows: int, seed: int) -> pd.DataFrame:
    """Texts of 4 to 14 invented words with Zipf's frequencies, a third in the class's own order."""
    language = np.random.default_rng(0)
    syllables = ["".join(each) for each in product("bcdfghklmnprstvw", "aeiou", ["", "n", "r"])]
    lengths = 1 + np.log10(np.arange(WORDS) + 1).astype(int) // 2
    words = np.array(["".join(language.choice(syllables, length)) for length in lengths], object)
    orders = np.array([language.permutation(WORDS) for _ in range(CLASSES)])
    frequencies = 1 / np.arange(10, WORDS + 10)

    rng = np.random.default_rng(seed)
    labels = rng.integers(CLASSES, size=rows)
    ranks = rng.choice(WORDS, (rows, 14), p=frequencies / frequencies.sum())
    chosen = np.where(rng.random(ranks.shape) < 1 / 3, orders[labels[:, None], ranks], ranks)
    texts = map(lambda row, n: " ".join(row[:n]), words[chosen], rng.integers(4, 15, rows))
    return pd.DataFrame({"text": list(texts), "label": labels})


def measure_growth(rows: int) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch:
        data, model = Path(scratch, "texts.csv"), Path(scratch, "model")
        generated(rows, seed=1).to_csv(data, index=False)
        started = time.perf_counter()
        command = [sys.executable, "-m", "termkernel", "fit", str(data), "-o", str(model)]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=scratch)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        assert status == 0

        loaded = termkernel.TermKernelClassifier.load(model)
        test = generated(20_000, seed=2)
        started = time.perf_counter()
        accuracy = accuracy_score(test.label.astype(str), loaded.predict(list(test.text)))
        return {
            "corpus": "generated",
            "labels": rows,
            "method": "AUTO",
            "fit, s": seconds,
            "texts/s": len(test) / (time.perf_counter() - started),
            "accuracy": accuracy,
            "peak GB": usage.ru_maxrss / 1e6,
            "MB": model.stat().st_size / 1e6,
        }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", default=["peers", "switch", "growth"])
    parser.add_argument("--runs", type=int, default=3, help="the median counts")
    parser.add_argument("--corpora", nargs="+")
    parser.add_argument("--methods", nargs="+", default=["AUTO", PEER, "fastText"])
    parser.add_argument("--rows", nargs="+", type=int, default=[10_000, 100_000, 1_000_000])
    options = parser.parse_args()
    os.environ |= dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")

    def cells(corpora: list[str], *others: list[Any]) -> list[Any]:
        return list(product([options.folder], options.corpora or corpora, *others))

    # A run repeats exactly, so only times need several.
    parts: dict[str, tuple[Any, list[Any]]] = {
        "peers": (measure, cells(CORPORA, options.methods, [None]) * options.runs),
        "switch": (measure, cells(SWITCH_CORPORA, ["AUTO"], [SWITCH, SWITCH + 1])),
        "growth": (measure_growth, [[rows] for rows in options.rows] * options.runs),
    }
    with get_context("spawn").Pool(1, maxtasksperchild=1) as alone:
        for name in options.parts:
            task, arguments = parts[name]
            runs = pd.DataFrame([alone.apply(task, each) for each in arguments])
            table = runs.groupby(["corpus", "labels", "method"], sort=False).median()
            print(f"\n{name}\n{table.round(4).to_string()}", flush=True)


if __name__ == "__main__":
    main()
