"""Macro F with few labels on public corpora: few_labels.py FOLDER [--methods ...] [--on test]

FOLDER has a folder for each corpus, with train.csv and test.csv (text,label). The pool is up to
`--pool` training texts. `--on validation` scores other training texts, and never opens a test file.
A size is a number, which may be 0; all; a file with a published sample; 4-shot, for 4 labels a
class; or few: 8 labels a class, or 5 where there are over 50 classes.
"""

import argparse
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from corpora import as_sample, read
from joblib import Parallel, delayed

from termkernel.config.load import gather_settings
from termkernel.experiment.samples import shots
from termkernel.features.encoder_choice import settle_encoders
from termkernel.features.sample import unlabelled_rows
from termkernel.measures import tally
from termkernel.methods.definitions import define_method
from termkernel.model.fitting import fit_model
from termkernel.svm.blocks import Resources

CORPORA = ["clinc150", "hwu64", "trec", "sst2", "tweet_emotion", "agnews", "de_10kgnad"]
METHODS = ["HYBRID", "LINEAR-CHAR", "AUTO", "EMBED-LINEAR", "AUTO-EMBED"]
POOL = 2500
TESTED = 1000


def with_dominant_class(table: pd.DataFrame, fraction: float) -> pd.DataFrame:
    """Thin the other classes out, until the first by name has that fraction of the rows."""
    is_dominant = table.label == table.label.min()
    others = is_dominant.sum() * (1 - fraction) / fraction
    return table[is_dominant | ((~is_dominant).cumsum() <= others)].sample(frac=1, random_state=1)


def split(folder: Path, options: argparse.Namespace) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The pool and the scored texts. A published sample is marked by its file's name."""
    train = read(folder / "train.csv")
    if options.on == "test":
        pool = train
        tested = read(folder / "test.csv")
    else:
        train = train.drop_duplicates("text")[
            : None if options.whole else options.pool + options.tested
        ]
        cut = min(len(train) if options.whole else options.pool, int(0.72 * len(train)))
        pool = train[:cut]
        tested = train[cut:]
    if options.dominant:
        pool, tested = (with_dominant_class(each, options.dominant) for each in (pool, tested))
    files = [read(folder / s).assign(file=s) for s in options.sizes if s.endswith(".csv")]
    if options.whole:
        return pd.concat([pool, *files]), tested
    return pool[: options.pool], tested[: options.tested]


def draws(pool: pd.DataFrame, labels: np.ndarray, size: str, count: int) -> Iterator[np.ndarray]:
    if size == "all" or size.endswith(".csv"):
        yield np.arange(len(pool)) if size == "all" else np.flatnonzero(pool.file == size)
        return
    each = shots(size) or (5 if labels.shape[1] > 50 else 8)
    for seed in range(1 if size == "0" else count):
        order = np.random.default_rng(seed).permutation(len(pool))
        few = [order[column[order]][:each] for column in labels.T]
        yield np.unique(np.concatenate(few) if not size.isdigit() else order[: int(size)])


def measure(corpus: str, options: argparse.Namespace) -> list[dict[str, object]]:
    pool, tested = split(options.folder / corpus, options)
    whole = as_sample(pool, tested, options.threads)
    texts = whole.texts
    labels = whole.labels
    single = whole.single_label
    inside, outside = np.split(texts.rows, [len(pool)])
    settings = gather_settings(options.configfile)
    results = []
    for name, size, unlabelled in product(options.methods, options.sizes, options.unlabelled):
        method = settle_encoders(define_method(name, settings), list(pool.text))
        for rows in draws(pool, labels, size, options.draws):
            started = time.perf_counter()
            sample = whole.take(rows)
            if unlabelled == "pool":
                others = unlabelled_rows(method.unlabelled_source, rows, inside, outside)
                sample = replace(sample, unlabelled=texts.take(others))
            else:
                sample = replace(sample, pool=sample.texts, pooled={})
            model = fit_model(method, sample, Resources(options.threads))
            counted = tally(model.decide(texts.take(outside)), labels[outside], single)
            cell = {"corpus": corpus, "method": name, "size": size, "unlabelled": unlabelled}
            seconds = time.perf_counter() - started
            results.append({**cell, **counted.averages(single), "seconds": seconds})
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--on", choices=["validation", "test"], default="validation")
    parser.add_argument("--corpora", nargs="+", default=CORPORA)
    parser.add_argument("--methods", nargs="+", default=METHODS)
    parser.add_argument("--sizes", nargs="+", default=["few", "500"])
    parser.add_argument("--pool", type=int, default=POOL)
    parser.add_argument("--tested", type=int, default=TESTED, help="the most texts that are scored")
    parser.add_argument("--whole", action="store_true", help="use the files in full")
    parser.add_argument("--dominant", type=float, help="give one class this part of the texts")
    parser.add_argument("--draws", type=int, default=3)
    parser.add_argument("--measures", nargs="+", default=["macro_f1"])
    parser.add_argument("--unlabelled", nargs="+", choices=["pool", "none"], default=["pool"])
    parser.add_argument("--configfile", type=Path, nargs="*", default=[])
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    parts = Parallel(options.jobs)(delayed(measure)(corpus, options) for corpus in options.corpora)
    results = pd.DataFrame([row for part in parts for row in part])
    for name in options.measures:
        table = results.pivot_table(
            name, ["size", "unlabelled", "method"], "corpus", sort=False
        ).astype(float)
        table = table.assign(mean=table.mean(axis=1)).sort_index(level="size", sort_remaining=False)
        print(name, table.to_string(float_format="{:.3f}".format), sep="\n")


if __name__ == "__main__":
    main()
