"""Does a promised recall hold? recall.py FOLDER [--draws N]

Each draw labels random rows of a corpus's training file, and promises a recall of its smallest
class. Up to 2,000 other rows judge the promise. The corpora take turns.
"""

import argparse
import warnings
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from corpora import read

from termkernel import TermKernelClassifier

CORPORA = ["sst2", "de_germeval18", "tweet_emotion", "agnews"]
PROMISED = {100: 0.9, 400: 0.95}  # by the number of labels
HELD_BACK = 2000


def measure(pool: pd.DataFrame, method: str, size: int, seed: int) -> dict[str, float]:
    rarest = pool.label.value_counts().idxmin()
    rows = pool.sample(frac=1, random_state=np.random.default_rng([size, seed]))
    labelled, later = rows[:size], rows[size : size + HELD_BACK]
    model = TermKernelClassifier(method, recall={rarest: PROMISED[size]})
    with warnings.catch_warnings(action="ignore"):
        model.fit(labelled.text, labelled.label)
        if model.model_.claims.why_no_answers:
            return {"made": False, "not broken": True}
        answers = pd.Series(model.answer(later.text), later.index)
    recall = (answers.isna() | (answers == rarest))[later.label == rarest].mean()
    is_kept = recall >= PROMISED[size]
    assert model.expected_
    expected = 1 - model.expected_["answered"]["value"]
    cost = {"blank": answers.isna().mean(), "blank, expected": expected}
    return {"made": True, "not broken": is_kept, "kept": is_kept, "recall": recall, **cost}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--methods", nargs="+", default=["AUTO", "LINEAR"])
    parser.add_argument("--draws", type=int, default=120)
    options = parser.parse_args()
    pools = [read(options.folder / name / "train.csv").drop_duplicates("text") for name in CORPORA]
    results = pd.DataFrame(
        {"method": method, "labels": size} | measure(pools[draw % len(pools)], method, size, draw)
        for method, size, draw in product(options.methods, PROMISED, range(options.draws))
    ).set_index(["method", "labels"])
    table = results.astype(float).groupby(["method", "labels"]).mean()
    table.loc[("all", ""), :] = results.astype(float).mean()
    print(table.to_string(float_format="{:.3f}".format))
    print(f"{results.made.sum()} promises in {len(results)} draws")


if __name__ == "__main__":
    main()
