"""What a model costs in a service: its file, loading, latency and memory, on one thread.

The texts are clinc150's. Each model is loaded in a new process, without the cache of vectors.
"""

import argparse
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from model import clinc150, seconds

from termkernel import TermKernelClassifier

MODELS = [("AUTO", 1500), ("AUTO", 15_000), ("AUTO-MAX", 1500)]
SINGLE_TEXTS = 500
BATCH = 1000


def save(method: str, labels: int, file: Path) -> None:
    train, _ = clinc150(labels)
    TermKernelClassifier(method, accuracy=0.95).fit(train.text, train.label).save(file)


def measure(file: Path) -> dict[str, float]:
    texts = list(clinc150(0)[1].text)
    loaded = []

    def start() -> None:
        loaded.append(TermKernelClassifier.load(file))
        loaded[0].answer(texts[:1])

    found = {"file, MB": file.stat().st_size / 1e6, "load and first text, s": seconds(start)}
    answer = loaded[0].answer
    singles = [[text] for text in texts[1 : 1 + SINGLE_TEXTS]]
    milliseconds = [1000 * seconds(answer, single) for single in singles]
    with ThreadPoolExecutor(2) as pool:
        in_two_threads = seconds(lambda: list(pool.map(answer, singles)))
    return found | {
        "one text, median ms": float(np.median(milliseconds)),
        "99th percentile": float(np.percentile(milliseconds, 99)),
        "two threads over one": sum(milliseconds) / 1000 / in_two_threads,
        "texts/s in a batch": BATCH / seconds(answer, texts[-BATCH:]),
        "memory, GB": psutil.Process().memory_info().rss / 1e9,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="the median counts")
    options = parser.parse_args()
    os.environ |= dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
    os.environ["TERMKERNEL_VECTOR_CACHE_MB"] = "0"
    found = {}
    with (
        tempfile.TemporaryDirectory() as folder,
        get_context("spawn").Pool(1, maxtasksperchild=1) as alone,
    ):
        file = Path(folder, "model")
        for method, labels in MODELS:
            alone.apply(save, (method, labels, file))
            runs = [alone.apply(measure, (file,)) for _ in range(options.runs)]
            found[f"{method}, {labels:,}"] = pd.DataFrame(runs).median()
    print(pd.DataFrame(found).round(2).to_string())


if __name__ == "__main__":
    main()
