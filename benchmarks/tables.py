"""Learning from the whole row: tables.py FOLDER [--on test] [--draws N]

FOLDER has the folders clothing and pets, each with train.csv and test.csv. A draw labels some
random rows of the training file, and AUTO gets the others without their labels. `--on validation`
scores 700 training rows that are kept apart, and never opens a test file.

Then come scikit-learn's digits, as vectors.
"""

import argparse
import warnings
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.compose import ColumnTransformer
from sklearn.datasets import load_digits
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from termkernel import TermKernelClassifier

VALIDATION_ROWS = 700
NOISE_COLUMNS = 10
DIGIT_LABELS = 500
TEXT_COLUMNS = {"clothing": ["Title", "Review Text"], "pets": ["Name", "Description"]}


class Task(NamedTuple):
    table: str
    label: str
    left_out: list[str]


TASKS = {
    "Rating": Task("clothing", "Rating", []),
    "Recommended": Task("clothing", "Recommended IND", ["Rating"]),
    "AdoptionSpeed": Task("pets", "AdoptionSpeed", []),
    "Sterilized": Task("pets", "Sterilized", ["AdoptionSpeed"]),
}


def read_task(folder: Path, task: Task, part: str) -> tuple[pd.DataFrame, pd.Series]:
    table = pd.read_csv(folder / task.table / f"{part}.csv").sample(frac=1, random_state=1)
    table = table.fillna(dict.fromkeys(TEXT_COLUMNS[task.table], ""))
    return table.drop(columns=[task.label, *task.left_out]), table[task.label]


def with_noise(X: pd.DataFrame, texts: list[str]) -> pd.DataFrame:
    """Half are numbers, and half categories."""
    rng = np.random.default_rng(len(X))
    noise: dict[str, Any] = {}
    for number in range(NOISE_COLUMNS // 2):
        noise[f"number {number}"] = rng.normal(size=len(X))
        noise[f"category {number}"] = rng.choice(list("abcdefghijkl")[: 2 * number + 3], len(X))
    return X.assign(**noise)


def fit_peer(X: pd.DataFrame, y: pd.Series, unlabelled: pd.DataFrame, texts: list[str]) -> Any:
    numbers = X.select_dtypes("number").columns
    categories = X.columns.difference([*texts, *numbers])
    columns = [
        *((name, TfidfVectorizer(), name) for name in texts),
        ("numbers", make_pipeline(SimpleImputer(), StandardScaler()), numbers),
        ("categories", OneHotEncoder(handle_unknown="ignore"), categories),
    ]
    logistic = LogisticRegression(C=10, class_weight="balanced", max_iter=2000)
    return make_pipeline(ColumnTransformer(columns), logistic).fit(X, y)


def fit_auto(
    X: pd.DataFrame, y: pd.Series, unlabelled: pd.DataFrame, texts: list[str], method: str = "AUTO"
) -> Any:
    return TermKernelClassifier(method).fit(X, y, unlabelled=unlabelled)


Change = Callable[[pd.DataFrame, list[str]], Any]
RIVALS: dict[str, tuple[Callable[..., Any], Change]] = {
    "ColumnTransformer": (fit_peer, lambda X, texts: X),
    "AUTO": (fit_auto, lambda X, texts: X),
    "AUTO, with noise": (fit_auto, with_noise),
    "AUTO, text alone": (fit_auto, lambda X, texts: X[texts[0]] + "\n" + X[texts[1]]),
    "AUTO-MAX": (partial(fit_auto, method="AUTO-MAX"), lambda X, texts: X),
}


def measure(name: str, size: int, options: argparse.Namespace) -> list[dict[str, Any]]:
    task = TASKS[name]
    texts = TEXT_COLUMNS[task.table]
    pool, labels = read_task(options.folder, task, "train")
    if options.on == "test":
        tested, truth = read_task(options.folder, task, "test")
    else:
        tested, truth = pool[:VALIDATION_ROWS], labels[:VALIDATION_ROWS]
        pool, labels = pool[VALIDATION_ROWS:], labels[VALIDATION_ROWS:]
    results = []
    for rival, draw in product(options.rivals, range(options.draws)):
        fit, change = RIVALS[rival]
        rows, others = np.split(np.random.default_rng(draw).permutation(len(pool)), [size])
        X = change(pool, texts)
        with warnings.catch_warnings(action="ignore"):
            model = fit(X.iloc[rows], labels.iloc[rows], X.iloc[others], texts)
        macro_f = f1_score(truth, model.predict(change(tested, texts)), average="macro")
        results.append({"task": name, "labels": size, "method": rival, "macro F": macro_f})
    return results


def measure_digits(draws: int) -> str:
    X, y = load_digits(return_X_y=True)
    scores = []
    for draw in range(draws):
        rows, others = np.split(np.random.default_rng(draw).permutation(len(y)), [DIGIT_LABELS])
        models = TermKernelClassifier(), SVC()
        scores.append([each.fit(X[rows], y[rows]).score(X[others], y[others]) for each in models])
    return "Accuracy on the other digits: AUTO {:.4f}, SVC {:.4f}.".format(*np.mean(scores, axis=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--on", choices=["validation", "test"], default="validation")
    parser.add_argument("--rivals", nargs="+", choices=RIVALS, default=list(RIVALS))
    parser.add_argument("--labels", type=int, nargs="+", default=[100, 500])
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    cells = product(TASKS, options.labels)
    parts = Parallel(options.jobs)(delayed(measure)(*cell, options) for cell in cells)
    results = pd.DataFrame([row for part in parts for row in part])
    table = results.pivot_table("macro F", ["labels", "method"], "task", sort=False)
    print(table.assign(mean=table.mean(axis=1)).to_string(float_format="{:.3f}".format))
    print(measure_digits(options.draws))


if __name__ == "__main__":
    main()
