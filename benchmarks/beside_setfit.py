"""AUTO-MAX beside SetFit, with 8 labels a class: beside_setfit.py FOLDER [--on test] [--draws N]

It needs `pip install setfit`. The corpora, pool and samples are those of few_labels.py. Every fit
runs on one thread, and its processor time includes loading the encoders. No vector is cached.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd
from corpora import as_sample
from few_labels import POOL, TESTED, draws, split
from joblib import Parallel, delayed
from sklearn.metrics import f1_score

from termkernel import TermKernelClassifier
from termkernel.features.encoders.cache import LIMIT
from termkernel.features.encoders.hub import MINILM


def fit_setfit(labelled: pd.DataFrame, unlabelled: pd.Series) -> Any:
    """With the settings of its paper: 20 pairs of each kind for each text, and one epoch."""
    import torch
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    torch.set_num_threads(1)
    model = SetFitModel.from_pretrained(MINILM)
    with tempfile.TemporaryDirectory() as folder:
        quiet = {"report_to": "none", "save_strategy": "no", "show_progress_bar": False}
        arguments = TrainingArguments(folder, num_iterations=20, **quiet)
        examples = Dataset.from_dict(labelled[["text", "label"]].to_dict("list"))
        Trainer(model, arguments, train_dataset=examples).train()
    return model


def fit_with_pool(labelled: pd.DataFrame, unlabelled: pd.Series) -> Any:
    model = TermKernelClassifier("AUTO-MAX")
    return model.fit(labelled.text, labelled.label, unlabelled=unlabelled)


def fit_without_pool(labelled: pd.DataFrame, unlabelled: pd.Series) -> Any:
    return TermKernelClassifier("AUTO-MAX").fit(labelled.text, labelled.label)


RIVALS: dict[str, Callable[[pd.DataFrame, pd.Series], Any]] = {
    "SetFit": fit_setfit,
    "AUTO-MAX, with the pool": fit_with_pool,
    "AUTO-MAX, labels alone": fit_without_pool,
}


def measure(corpus: str, draw: int, options: argparse.Namespace) -> list[dict[str, object]]:
    os.environ[LIMIT] = "0"
    if "SetFit" in options.rivals:
        import setfit  # noqa: F401 (importing is no part of its time)

    pool, tested = split(options.folder / corpus, options)
    labels = as_sample(pool, pool[:0]).labels
    rows = list(draws(pool, labels, "few", options.draws))[draw]
    labelled = pool.iloc[rows]
    results = []
    for name in options.rivals:
        started = time.process_time()
        model = RIVALS[name](labelled, pool.text.drop(labelled.index))
        seconds = time.process_time() - started
        macro_f = f1_score(tested.label, model.predict(list(tested.text)), average="macro")
        results.append({"corpus": corpus, "method": name, "macro F": macro_f, "seconds": seconds})
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--on", choices=["validation", "test"], default="validation")
    parser.add_argument("--corpora", nargs="+", default=["sst2", "tweet_emotion", "trec"])
    parser.add_argument("--rivals", nargs="+", choices=RIVALS, default=list(RIVALS))
    parser.add_argument("--draws", type=int, default=2)
    parser.add_argument("--jobs", type=int, default=2)
    parser.set_defaults(dominant=None, whole=False, sizes=[], pool=POOL, tested=TESTED)
    options = parser.parse_args()
    cells = product(options.corpora, range(options.draws))
    parts = Parallel(options.jobs)(delayed(measure)(*cell, options) for cell in cells)
    results = pd.DataFrame([row for part in parts for row in part])
    for name in ("macro F", "seconds"):
        table = results.pivot_table(name, "method", "corpus", sort=False)
        table = table.assign(mean=table.mean(axis=1))
        print(name, table.to_string(float_format="{:.3f}".format), sep="\n")


if __name__ == "__main__":
    main()
