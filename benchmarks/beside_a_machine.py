"""What `suggest` and `check` are worth beside a machine's labels.

    python benchmarks/beside_a_machine.py DATA babe/gpt_4 hwu64/simulated --draws 6

Each draw has 100 random labels of people, and gets 100 more in each of three ways. The score is
macro F on the tested rows. For `check`, it is the part of its first 100 rows that the machine has
wrong, beside that of all the rows.
"""

import argparse
import warnings
from pathlib import Path

import pandas as pd
from machines import Draw, draw
from sklearn.metrics import f1_score

import termkernel

BATCH = 100


def measure(drawn: Draw, seed: int) -> dict[str, float]:
    pool, tested = drawn
    given = {"X": pool.text, "y": pool.label, "machine_labels": pool.machine}
    others = pool[pool.label.isna()]
    listed = termkernel.check(**given, n=BATCH)
    batches = {
        "random": others.sample(BATCH, random_state=seed).index,
        "suggest": termkernel.suggest(**given, n=BATCH).index,
        "check": listed.index,
    }
    found = {}
    for name, rows in batches.items():
        is_new = pool.index.isin(rows)
        labels = pool.label.mask(is_new, pool.truth)
        model = termkernel.TermKernelClassifier()
        model.fit(**given | {"y": labels}, selected=is_new & (name != "random"))
        found[name] = f1_score(tested.truth, model.predict(tested.text), average="macro")
    is_wrong = (others.machine != others.truth)[others.machine.notna()]
    return found | {"wrong": is_wrong.mean(), "listed": is_wrong.reindex(listed.index).mean()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("cases", nargs="+")
    parser.add_argument("--draws", type=int, default=6)
    parser.add_argument("--first", type=int, default=0, help="the first draw's seed")
    asked = parser.parse_args()
    warnings.simplefilter("ignore")
    for case in asked.cases:
        seeds = range(asked.first, asked.first + asked.draws)
        found = pd.DataFrame(measure(draw(asked.data, case, seed), seed) for seed in seeds)
        found["suggest - random"] = found.suggest - found.random
        print(case, found.agg(["mean", "sem"]).round(3).to_string(), sep="\n", flush=True)


if __name__ == "__main__":
    main()
