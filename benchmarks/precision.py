"""Whether AUTO-MAX keeps its promise in the other precision: precision.py CORPORA

It needs a processor that suits 8 bits. Only training files are read. Each draw takes its labels
from one part of a file, and is judged on another. The table has the means over the draws.
"""

import argparse
import copy
from pathlib import Path

import numpy as np
import pandas as pd
from corpora import read

from termkernel import TermKernelClassifier
from termkernel.features.embedding import Embedding
from termkernel.features.encoders.bert import FLOAT32, INT8
from termkernel.features.encoders.precision import suits_8_bits

POOL = 1200
LABELS = 500
JUDGED = 1000
PROMISE = 0.9


def predicting_in(precision: str, fitted: TermKernelClassifier) -> TermKernelClassifier:
    moved = copy.deepcopy(fitted)  # whose encoders are not loaded yet
    for view in moved.model_.views:
        if isinstance(view, Embedding):
            view.encoder.record["precision"] = precision
    return moved


def measure(file: Path, draws: int) -> pd.DataFrame:
    rows = read(file).drop_duplicates("text")
    judged = rows[POOL:][:JUDGED]
    texts = list(judged.text)
    found = []
    for seed in range(draws):
        labelled = rows[:POOL].sample(LABELS, random_state=seed)
        for own, other in ((INT8, FLOAT32), (FLOAT32, INT8)):
            settings = {"encoder": {"precision": own}}
            fitted = TermKernelClassifier("AUTO-MAX", settings, accuracy=PROMISE)
            fitted.fit(list(labelled.text), list(labelled.label))
            as_fitted = fitted.predict(texts)
            for precision, model in ((own, fitted), (other, predicting_in(other, fitted))):
                predicted = model.predict(texts)
                is_right = predicted == judged.label.to_numpy()
                is_answered = pd.notna(np.array(model.answer(texts), object))
                scores = {
                    "accuracy": is_right.mean(),
                    "answered": is_answered.mean(),
                    "of those, right": is_right[is_answered].mean(),
                    "changed": (predicted != as_fitted).mean(),
                }
                scores["kept"] = float(scores["of those, right"] >= PROMISE)
                found.append({"fit": own, "predict": precision, **scores})
    return pd.DataFrame(found).groupby(["fit", "predict"], sort=False).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="has a folder for each, with train.csv")
    parser.add_argument("--names", nargs="+", default=["hwu64", "trec", "sst2"])
    parser.add_argument("--draws", type=int, default=5)
    options = parser.parse_args()
    if not suits_8_bits():
        parser.error("this processor encodes only in 32 bits")
    tables = {
        name: measure(options.corpora / name / "train.csv", options.draws) for name in options.names
    }
    print(pd.concat(tables).round(4).to_string())


if __name__ == "__main__":
    main()
