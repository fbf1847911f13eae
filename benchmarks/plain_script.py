"""The default experiment as a researcher would script it: `SVC` per cell, under joblib.

It shares termkernel's parser and samples, so that the tables can be compared, and nothing else.
Usage: plain_script.py CORES TABLE.csv
"""

import re
import sys
from functools import cache
from typing import Any

import data
import numpy as np
import Stemmer
from joblib import Parallel, delayed
from scipy import sparse, stats
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer, TfidfTransformer
from sklearn.metrics import f1_score
from sklearn.svm import SVC

from termkernel.experiment.samples import draw_samples

REPEATS = 5
STOP_WORDS = ENGLISH_STOP_WORDS - {"interest"}


def diagonals(method: str, counts: Any, labels: np.ndarray) -> np.ndarray:
    present = (counts > 0).astype(float)
    n = len(labels)
    a = labels.T @ present
    b = ~labels.T @ present
    c = labels.sum(axis=0)[:, None] - a
    d = (~labels).sum(axis=0)[:, None] - b
    with np.errstate(invalid="ignore"):
        chi2 = np.nan_to_num(n * (a * d - c * b) ** 2 / ((a + c) * (b + d) * (a + b) * (c + d)))
    if method == "CW":
        return 1 + chi2
    if method == "EW":
        return 1 + a / (a + c) * (1 - stats.entropy([a / (a + c), b / (b + d)], base=2))
    weights = np.ones_like(a)
    if method == "TS":
        weights[:, np.argsort(-chi2.max(axis=0), kind="stable")[a.shape[1] // 2 :]] = 0
    return weights


def macro_f(method: str, train: Any, labels: np.ndarray, test: Any, truth: np.ndarray) -> float:
    seen = np.unique(train.indices)
    tfidf = TfidfTransformer(sublinear_tf=True).fit(train[:, seen])
    x = tfidf.transform(train[:, seen])
    x_test = tfidf.transform(test[:, seen])
    scores = []
    for category, weights in enumerate(diagonals(method, train[:, seen], labels)):
        m = sparse.diags(weights)
        svm = SVC(C=10, gamma=0.5 * len(labels) / (x @ m).power(2).sum())
        predicted = svm.fit(x @ m, labels[:, category]).predict(x_test @ m)
        scores.append(f1_score(truth[:, category], predicted))
    return float(np.mean(scores))


def main(cores: str, table: str) -> None:
    corpus, design = data.reuters()
    stem = cache(Stemmer.Stemmer("porter").stemWord)

    def terms(text: str) -> list[str]:
        return [stem(w) for w in re.findall("[a-z]{2,}", text.lower()) if w not in STOP_WORDS]

    counts = CountVectorizer(analyzer=terms).fit_transform(corpus.blank_where_unused().texts)
    labels = design.labels
    test = counts[design.test_rows], labels[design.test_rows]
    scores = Parallel(int(cores))(
        delayed(macro_f)(method, counts[draw.rows], labels[draw.rows], *test)
        for size in data.SIZES
        for method in data.METHODS
        for draw in draw_samples(design, size, "balanced", REPEATS, seed=0)
    )
    means = np.reshape(scores, (len(data.SIZES), len(data.METHODS), REPEATS)).mean(axis=2)
    header = ",".join(["SampleSize", *data.METHODS])
    np.savetxt(table, np.column_stack([data.SIZES, means]), "%g", ",", header=header, comments="")


if __name__ == "__main__":
    main(*sys.argv[1:])
