"""Fitting and predicting against scikit-learn, on one thread.

The texts are clinc150's. The peer is LINEAR-CHAR as a plain pipeline. Each model is measured in a
process of its own, so that the peak memory is its own.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from termkernel import TermKernelClassifier
from termkernel.config.corpora import public_corpora
from termkernel.config.corpus import CorpusSettings
from termkernel.corpora import public

PEER = "scikit-learn"


def clinc150(labels: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Equally many training rows of each class, and the test rows."""
    entry = public_corpora()["clinc150"]
    corpus = public.parse("", entry, public.fetch(entry, CorpusSettings().mirror_in_use))
    frame = pd.DataFrame(corpus.documents()).sample(frac=1, random_state=0)
    frame["label"] = frame.labels.str[0]
    train = frame[frame.part == "train"].groupby("label").head(labels // 150)
    test = frame[frame.part == "test"]
    return train[["text", "label"]], test[["text", "label"]]


def peer() -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline, make_union
    from sklearn.svm import LinearSVC

    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    return make_pipeline(make_union(words, characters), LinearSVC())


def seconds(task: Callable[..., Any], *arguments: Any) -> float:
    started = time.perf_counter()
    task(*arguments)
    return time.perf_counter() - started


def peak_gb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def fitted(name: str, labels: int, file: Path) -> dict[str, float]:
    import joblib

    train, _ = clinc150(labels)
    texts = list(train.text)
    classes = list(train.label)
    model = peer() if name == PEER else TermKernelClassifier(name)
    model.fit(texts[:600], classes[:600]).predict(texts[:1])  # imports and compiling are no part
    found = {"fit, s": seconds(model.fit, texts, classes), "fit, GB": peak_gb()}
    joblib.dump(model, file) if name == PEER else model.save(file)
    return found


def predicted(name: str, labels: int, file: Path) -> dict[str, float]:
    import joblib

    _, test = clinc150(labels)
    texts = list(test.text)
    truth = list(test.label)
    model = joblib.load(file) if name == PEER else TermKernelClassifier.load(file)
    many = [f"{text} {copy}" for copy in range(10) for text in texts]  # no two are the same
    found = {
        "one text, ms": 1000 * float(np.median([seconds(model.predict, [x]) for x in texts[:200]])),
        "texts/s": len(texts) / seconds(model.predict, texts),
        "texts/s, ×10": len(many) / seconds(model.predict, many),
        "predict, GB": peak_gb(),
        "accuracy": model.score(texts, truth),
    }
    if name != PEER:
        command = [sys.executable, "-m", "termkernel", "predict", str(file)]
        quiet: Any = {"input": f"text\n{texts[0]}\n", "text": True, "capture_output": True}
        found["command, s"] = min(
            seconds(lambda: subprocess.run(command, check=True, **quiet)) for _ in range(3)
        )
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", default=["AUTO", "HYBRID", "T", "CW", "EW", "TS"])
    parser.add_argument("--labels", nargs="+", type=int, default=[1500])
    parser.add_argument("--runs", type=int, default=3, help="the fastest counts")
    options = parser.parse_args()
    os.environ |= dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
    with (
        tempfile.TemporaryDirectory() as folder,
        get_context("spawn").Pool(1, maxtasksperchild=1) as alone,
    ):
        for labels in options.labels:
            names = [PEER, *options.methods] * options.runs
            rows = []
            for name in names:  # in turns, so that a slow minute falls on all alike
                task = name, labels, Path(folder, "model")
                rows.append(alone.apply(fitted, task) | alone.apply(predicted, task))
            runs = pd.DataFrame(rows, names).groupby(level=0, sort=False)
            table = runs.min().assign(**runs.max().filter(regex="texts/s|GB"))
            timed = table.filter(regex="fit, s|text")
            print(f"\n{labels:,} labels", table.round(3).to_string(), sep="\n")
            print(
                f"Over {PEER}'s",
                (timed / timed.loc[PEER])[1:].round(2).to_string(),
                sep="\n",
                flush=True,
            )


if __name__ == "__main__":
    main()
