"""Learning from a machine's labels or a teacher's: machine_labels.py DATA PART

DATA has the folders llm_labels and corpora. Each table has the means over the draws.

- accuracy: macro F with 100 people's labels, alone, with the machine's overruled, and with both.
- claims: how often the intervals hold what the model and the machine get on other rows.
- teacher: macro F and speed of AUTO, of AUTO-MAX, and of AUTO as its student. They have a whole
  training file, with 200 labels.
"""

import argparse
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from corpora import read
from machines import CASES, draw
from sklearn.metrics import f1_score

from termkernel import TermKernelClassifier

TAUGHT = ["hwu64", "tweet_emotion", "trec", "sst2"]
LABELS = 200
TESTED = 1000

Rows = Iterator[dict[str, Any]]


def macro_f(model: TermKernelClassifier, tested: pd.DataFrame) -> float:
    predicted = model.predict(tested.text)
    return f1_score(tested.truth, predicted, labels=tested.truth.unique(), average="macro")


def holds(interval: dict[str, float], value: float) -> bool:
    return interval["low"] <= value <= interval["high"]


def accuracy(options: argparse.Namespace, seed: int) -> Rows:
    alone = {}
    for case in options.names or CASES:
        pool, tested = draw(options.data, case, seed)
        model = TermKernelClassifier(options.method)
        if (corpus := case.split("/")[0]) not in alone:
            alone[corpus] = macro_f(model.fit(pool.text, pool.label), tested)
        overruled = macro_f(model.fit(pool.text, pool.label.fillna(pool.machine)), tested)
        model.fit(pool.text, pool.label, machine_labels=pool.machine)
        yield {
            "name": case,
            "machine": f1_score(
                tested.truth,
                tested.machine.fillna(""),
                labels=tested.truth.unique(),
                average="macro",
            ),
            "people only": alone[corpus],
            "overruled": overruled,
            "both": macro_f(model, tested),
            **covered(model, tested, tested.machine),
        }


def claims(options: argparse.Namespace, seed: int) -> Rows:
    for case in options.names or CASES:
        pool, tested = draw(options.data, case, seed)
        pool = pool[: options.pool]
        model = TermKernelClassifier(options.method)
        model.fit(pool.text, pool.label, machine_labels=pool.machine)
        yield {"name": case, **covered(model, tested, tested.machine)}


def covered(
    model: TermKernelClassifier, tested: pd.DataFrame, machine: pd.Series
) -> dict[str, Any]:
    if not (expected := model.expected_):
        return {"claimed": False}
    is_right = model.predict(tested.text) == tested.truth
    of_machine = (machine == tested.truth)[machine.notna()].mean()
    lead = is_right[machine.notna()].mean() - of_machine
    return {
        "claimed": True,
        "accuracy held": holds(expected["accuracy"], is_right.mean()),
        "claim less truth": expected["accuracy"]["value"] - is_right.mean(),
        "machine's held": holds(expected["machine"]["accuracy"], of_machine),
        "lead held": holds(expected["machine"]["lead"], lead),
    }


def teacher(options: argparse.Namespace, seed: int) -> Rows:
    for name in options.names or TAUGHT:
        folder = options.data / "corpora" / name
        rows = read(folder / "train.csv").drop_duplicates("text")
        tested = read(folder / "test.csv")[:TESTED]
        if options.validation:
            tested, rows = rows[:TESTED], rows[TESTED:]
        tested = tested.rename(columns={"label": "truth"})
        pool = rows.sample(frac=1, random_state=seed)
        labels = pool.label.where(np.arange(len(pool)) < LABELS, None)
        models = {
            "AUTO": TermKernelClassifier(),
            "student": TermKernelClassifier(teacher="AUTO-MAX"),
            "AUTO-MAX": TermKernelClassifier("AUTO-MAX"),
        }
        found = {key: macro_f(each.fit(pool.text, labels), tested) for key, each in models.items()}
        seconds = {key: seconds_of(models[key], tested.text) for key in ("AUTO", "student")}
        guesses = pd.Series(models["AUTO-MAX"].predict(tested.text), tested.index)
        found["speed over AUTO's"] = seconds["AUTO"] / seconds["student"]
        yield {"name": name, **found, **covered(models["student"], tested, guesses)}


def seconds_of(model: TermKernelClassifier, texts: pd.Series) -> float:
    def once() -> float:
        started = time.process_time()
        model.predict(texts)
        return time.process_time() - started

    return min(once() for _ in range(3))


def main() -> None:
    parts = {part.__name__: part for part in (accuracy, claims, teacher)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--names", nargs="+", help="such as babe/gpt_4, or for teacher trec")
    parser.add_argument("--method", default="AUTO-MAX")
    parser.add_argument("--draws", type=int, default=10)
    parser.add_argument("--first", type=int, default=0, help="the first draw's seed")
    parser.add_argument("--pool", type=int, help="for claims: fewer rows, to save time")
    parser.add_argument("--validation", action="store_true", help="for teacher: no test file")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    seeds = range(options.first, options.first + options.draws)
    found = pd.DataFrame(row for seed in seeds for row in parts[options.part](options, seed))
    table = found.set_index("name").astype(float).groupby("name", sort=False).mean()
    if options.part == "teacher":
        table["lead kept"] = (table.student - table.AUTO) / (table["AUTO-MAX"] - table.AUTO)
    table.loc["mean"] = table.mean()
    print(table.round(3).to_string())


if __name__ == "__main__":
    main()
