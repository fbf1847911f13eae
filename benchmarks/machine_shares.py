"""Do shares hold with a language model's labels? machine_shares.py FOLDER [--draws N] [--taught]

FOLDER has babe.csv and emotion.csv, with people's labels in `label`, and a column for each machine.
A draw takes up to 2,000 rows, and keeps people's labels on 100 of them. One model is fitted on
those, and `estimate` is given all the rows, once with each machine's labels and once with none.
With --taught, each machine gets a model of its own, which is fitted on its labels too.

A width is set against that of Wilson's interval from the 100 labels, for a file of that size.
A draw in which `estimate` gives no share counts as not covered.
"""

import argparse
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from corpora import read
from scipy.stats import binomtest

from termkernel import TermKernelClassifier, TermKernelError, estimate

MACHINES = {
    "babe": ["gpt_4", "gpt_3_5", "mixtral_8x7b", "mistral_7b", "llama_7b"],
    "emotion": ["chatgpt"],
}
ROWS = 2000
LABELLED = 100
NONE = "none"
Scores = dict[str, Any]


def share_scores(model: TermKernelClassifier, rows: pd.DataFrame, answers: Any) -> Scores:
    try:
        found = estimate(model, rows.text, machine_labels=answers)
    except TermKernelError:
        return {"given": False, "covered": 0}
    in_file, in_sample = (
        labels.value_counts().reindex(found.index, fill_value=0)
        for labels in (rows.label, rows.label[:LABELLED])
    )
    truth = in_file / len(rows)
    wilson = [binomtest(count, LABELLED).proportion_ci(method="wilson") for count in in_sample]
    return {
        "given": True,
        "covered": truth.between(found.low, found.high).mean(),
        "by label shift": found.attrs["assumption"] == "label shift",
        "width": (found.high - found.low).mean(),
        "labels alone": np.ptp(wilson, axis=1).mean() * np.sqrt(1 - LABELLED / len(rows)),
        "error": (found.share - truth).abs().mean(),
        "error of counting": (found.get("counted", np.nan) - truth).abs().mean(),
    }


def measure(corpus: str, options: argparse.Namespace) -> Iterator[Scores]:
    pool = read(options.folder / f"{corpus}.csv").drop_duplicates("text")
    for draw in range(options.draws):
        rows = pool.sample(frac=1, random_state=np.random.default_rng([options.seed, draw]))[:ROWS]
        model = TermKernelClassifier().fit(rows.text[:LABELLED], rows.label[:LABELLED])
        for machine in (NONE, *MACHINES[corpus]):
            answers = rows.get(machine)
            if options.taught and machine != NONE:
                labels = rows.label.where(np.arange(len(rows)) < LABELLED)
                model = TermKernelClassifier().fit(rows.text, labels, machine_labels=answers)
            cell = {"corpus": corpus, "machine": machine, "draw": draw}
            yield cell | share_scores(model, rows, answers)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--corpora", nargs="+", default=list(MACHINES))
    parser.add_argument("--draws", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--taught", action="store_true")
    parser.add_argument("--csv", type=Path, help="also write each draw's scores there")
    options = parser.parse_args()

    with warnings.catch_warnings(action="ignore"):
        found = [each for corpus in options.corpora for each in measure(corpus, options)]
    draws = pd.DataFrame(found).set_index(["corpus", "machine", "draw"]).astype(float)
    if options.csv:
        draws.to_csv(options.csv)
    cell = ["corpus", "machine"]
    table = draws.groupby(cell, sort=False).mean()
    table["width against labels"] = table.width / table["labels alone"]
    table["its median"] = (draws.width / draws["labels alone"]).groupby(cell).median()
    print(table.to_string(float_format="{:.3f}".format))
    print(f"With a machine, {draws.covered.drop(NONE, level='machine').mean():.1%} are covered.")


if __name__ == "__main__":
    main()
