"""Macro F with few labels on public corpora: few_labels.py FOLDER [--methods ...] [--on test]

FOLDER has a folder for each corpus, with train.csv and test.csv (text,label). The pool is up to
2,500 training texts. `--on validation` scores other training texts, and never opens a test file.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from termkernel.corpus.categories import label_matrix
from termkernel.measures import tally
from termkernel.model.estimator import fit_model
from termkernel.settings.definitions import define_method
from termkernel.settings.load import gather_settings
from termkernel.svm.blocks import Resources
from termkernel.views.sample import Sample, unlabelled_rows
from termkernel.views.texts import Texts

CORPORA = ["clinc150", "hwu64", "trec", "sst2", "tweet_emotion", "agnews", "ohsumed", "de_10kgnad"]
METHODS = ["HYBRID", "LINEAR-CHAR", "AUTO", "EMBED-LINEAR", "AUTO-EMBED"]
POOL, TESTED = 2500, 1000


def read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype=str, keep_default_na=False).sample(frac=1, random_state=1)


def split(folder: Path, options: argparse.Namespace) -> tuple[pd.DataFrame, pd.DataFrame]:
    train, whole = read(folder / options.train), options.sizes == ["all"]
    if options.on == "test":
        return train[: None if whole else POOL], read(folder / "test.csv")[
            : None if whole else TESTED
        ]
    train = train.drop_duplicates("text")[: None if whole else POOL + TESTED]
    cut = min(len(train) if whole else POOL, int(0.72 * len(train)))
    return train[:cut], train[cut:]


def draw(labels: np.ndarray, size: str, seed: int) -> np.ndarray:
    """ "few" is 8 labels a class, or 5 where there are over 50 classes."""
    order = np.random.default_rng(seed).permutation(len(labels))
    if size != "few":
        return np.sort(order[: None if size == "all" else int(size)])
    each = 5 if labels.shape[1] > 50 else 8
    return np.unique(np.concatenate([order[column[order]][:each] for column in labels.T]))


def measure(corpus: str, options: argparse.Namespace) -> list[dict[str, object]]:
    pool, tested = split(options.folder / corpus, options)
    tags = [label.split("|") for label in (*pool.label, *tested.label)]
    classes, single = sorted(set().union(*tags)), all(len(each) == 1 for each in tags)
    labels, texts = (
        label_matrix(tags, classes),
        Texts.of([*pool.text, *tested.text], options.threads),
    )
    inside, outside = np.split(texts.rows, [len(pool)])
    whole = Sample(texts, labels, classes, single, texts.take(inside), texts)
    settings, results = gather_settings(options.configfile), []
    for name in options.methods:
        method = define_method(name, settings)
        for size in options.sizes:
            for seed in range(1 if size == "all" else options.draws):
                rows, started = draw(labels[inside], size, seed), time.perf_counter()
                others = unlabelled_rows(method.unlabelled_source, rows, inside, outside)
                sample = replace(whole.take(rows), unlabelled=texts.take(others))
                if options.no_unlabelled:
                    sample = replace(
                        sample, pool=sample.texts, unlabelled=texts.take(rows[:0]), pooled={}
                    )
                model = fit_model(method, sample, Resources(options.threads))
                scores = tally(model.decide(texts.take(outside)), labels[outside], single).averages(
                    single
                )
                cell = {"corpus": corpus, "method": name, "size": size, "seed": seed}
                results.append(cell | scores | {"seconds": time.perf_counter() - started})
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--on", choices=["validation", "test"], default="validation")
    parser.add_argument("--corpora", nargs="+", default=CORPORA)
    parser.add_argument("--methods", nargs="+", default=METHODS)
    parser.add_argument("--sizes", nargs="+", default=["few", "500"], help="all: whole files")
    parser.add_argument("--train", default="train.csv")
    parser.add_argument("--draws", type=int, default=3)
    parser.add_argument("--measures", nargs="+", default=["macro_f1"])
    parser.add_argument("--no-unlabelled", action="store_true")
    parser.add_argument("--configfile", type=Path, nargs="*", default=[])
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    parts = Parallel(options.jobs)(delayed(measure)(corpus, options) for corpus in options.corpora)
    results = pd.DataFrame([row for part in parts for row in part])
    for name in options.measures:
        table = results.pivot_table(name, ["size", "method"], "corpus", sort=False).astype(float)
        table = table.assign(mean=table.mean(axis=1)).sort_index(level="size", sort_remaining=False)
        print(name, table.to_string(float_format="{:.3f}".format), sep="\n")


if __name__ == "__main__":
    main()
