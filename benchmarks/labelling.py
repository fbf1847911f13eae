"""What choosing and checking are worth: labelling.py FOLDER {choose,check,find,stop,speed}

choose: from 50 random labels to 500 in batches of 50, against random labels, on a pool of 2,500.
check:  the share of 38 flipped labels, among 750, that the 38 most doubted rows hold.
find:   the work saved at 95% recall on screen_ace, from one row of each kind, in batches of 20.
stop:   the same screenings, until the stopping rule ends them, and others in random order.
speed:  `suggest` on 1,000 labelled and 100,000 unlabelled rows, made of short texts' halves.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd
from corpora import as_sample, read
from joblib import Parallel, delayed
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from termkernel.config.load import load_settings
from termkernel.config.method import Method
from termkernel.decision import CERTAIN
from termkernel.features.encoder_choice import settle_encoders
from termkernel.features.sample import Sample
from termkernel.labelling.active_learning import number_copies, query
from termkernel.labelling.label_noise import label_quality
from termkernel.labelling.screening import RISK, Screening, rank_by_relevance
from termkernel.labelling.similarity import RANKING_RIDGE, similarity
from termkernel.measures import tally
from termkernel.methods.definitions import define_method
from termkernel.model.fitting import fit_model
from termkernel.model.model import Scorer
from termkernel.svm.blocks import Resources
from termkernel.svm.least_squares import solve

CORPORA = ["agnews", "clinc150", "hwu64", "trec", "tweet_emotion"]
POOL = 2500
TESTED = 1500
CHOSEN_SIZES = range(50, 501, 50)
RANDOM_SIZES = [50, 100, 200, 300, 450, 700, 1100, 1700]
FIRST_COMPARED = 2  # at 150 labels, two thirds have been chosen
Row = dict[str, object]


def revealed(whole: Sample, rows: np.ndarray) -> Sample:
    """These rows with the classes that they show, and the rest of the pool as unlabelled text."""
    sample = whole.take(rows)
    others = whole.texts.take(np.setdiff1d(whole.pool.rows, rows))
    shown = np.array(sample.labels.any(axis=0))
    names = list(compress(whole.categories, shown))
    return replace(sample, labels=sample.labels[:, shown], categories=names, unlabelled=others)


def choosing(folder: Path, methods: list[Method], draws: int) -> Iterator[Row]:
    whole = as_sample(read(folder / "train.csv")[:POOL], read(folder / "test.csv")[:TESTED])
    tested = whole.take(np.arange(POOL, len(whole.labels)))

    def macro_f(model: Scorer) -> float:
        decisions = np.full(tested.labels.shape, -CERTAIN)
        decisions[:, np.isin(whole.categories, model.categories)] = model.decide(tested.texts)
        return float(tally(decisions, tested.labels, True).averages(True)["macro_f1"])

    def chosen(method: Method, rng: np.random.Generator) -> Iterator[float]:
        rows = rng.permutation(POOL)[: CHOSEN_SIZES[0]]
        for _ in CHOSEN_SIZES:
            yield macro_f(model := fit_model(method, sample := revealed(whole, rows), Resources()))
            batch = query(method, sample, model, sample.unlabelled.rows, CHOSEN_SIZES.step, rng)
            rows = np.r_[rows, batch]

    def random(method: Method, rng: np.random.Generator) -> list[float]:
        order = rng.permutation(POOL)
        samples = (revealed(whole, order[:size]) for size in RANDOM_SIZES)
        return [macro_f(fit_model(method, sample, Resources())) for sample in samples]

    for method in methods:
        ours, theirs = (
            np.mean(
                [[*curve(method, np.random.default_rng(seed))] for seed in range(draws)], axis=0
            )
            for curve in (chosen, random)
        )
        needed = np.exp(np.interp(ours, np.maximum.accumulate(theirs), np.log(RANDOM_SIZES)))
        ratio = np.exp(np.log(needed / CHOSEN_SIZES)[FIRST_COMPARED:].mean())
        at_300 = {"chosen 300": ours[CHOSEN_SIZES.index(300)], "random 300": theirs[3]}
        yield {"method": method.name, "ratio": ratio, **at_300}


def checking(folder: Path, methods: list[Method], draws: int) -> Iterator[Row]:
    pool = read(folder / "train.csv")[:POOL]
    whole = as_sample(pool, pool[:0])
    flipped = 38
    for method in methods:
        for rng in map(np.random.default_rng, range(100, 100 + draws)):
            sample = revealed(whole, rng.permutation(POOL)[:750])
            alone = {"pool": sample.texts, "unlabelled": sample.texts.take(np.arange(0))}
            classes = sample.labels.argmax(axis=1)
            count = len(sample.categories)
            classes[:flipped] += rng.integers(1, count, flipped)
            labels = np.eye(count, dtype=bool)[classes % count]
            sample = replace(sample, labels=labels, pooled={}, **alone)  # type: ignore[arg-type]
            own = label_quality(
                method, sample, fit_model(method, sample, Resources())
            ).self_confidence
            yield {"method": method.name, "found": np.mean(np.argsort(own)[:flipped] < flipped)}


def finding(folder: Path, methods: list[Method], draws: int) -> Iterator[Row]:
    table = read(folder / "all.csv")
    whole = as_sample(table, table[:0])
    wanted = table.label.value_counts().idxmin()
    relevant = (table.label == wanted).to_numpy()
    vectors = TfidfVectorizer(sublinear_tf=True).fit_transform(table.text)

    def ranked(method: Method | None, rows: np.ndarray, unread: np.ndarray) -> np.ndarray:
        if method:
            return rank_by_relevance(method, whole.take(rows), wanted, unread)
        svm = LinearSVC(class_weight="balanced").fit(vectors[rows], relevant[rows])
        return unread[np.argsort(-svm.decision_function(vectors[unread]))]

    for method in [None, *methods]:
        for rng in map(np.random.default_rng, range(100, 100 + draws)):
            rows = np.array([rng.choice(np.flatnonzero(relevant == kind)) for kind in (1, 0)])
            while relevant[rows].sum() < (enough := np.ceil(0.95 * relevant.sum())):
                rows = np.r_[rows, ranked(method, rows, np.setdiff1d(whole.pool.rows, rows))[:20]]
            screened = 1 + np.searchsorted(np.cumsum(relevant[rows]), enough)
            name = method.name if method else "balanced LinearSVC"
            yield {"method": name, "work saved": 0.95 - screened / len(table)}


def stopping(folder: Path, methods: list[Method], draws: int) -> Iterator[Row]:
    """The ranking's kernel holds no label, so one for all the texts serves every batch."""
    table = read(folder / "all.csv")
    copies = number_copies(table.text, np.zeros(len(table), bool))
    table = table[~pd.Series(copies).duplicated().to_numpy()]
    whole = as_sample(table, table[:0])
    wanted = table.label.value_counts().idxmin()
    relevant = (table.label == wanted).to_numpy()
    every = whole.pool.rows

    def screened(gram: np.ndarray | None, rng: np.random.Generator) -> Row:
        rows = np.array([rng.choice(np.flatnonzero(relevant == kind)) for kind in (1, 0)])
        sizes = finds = np.arange(0)
        are_bounded = []
        while True:
            unread, found = np.setdiff1d(every, rows), int(relevant[rows].sum())
            state = Screening(wanted, len(rows), found, len(unread), sizes, finds, sizes)
            left = int(relevant.sum()) - found
            are_bounded.append(not left or state.chance_if_left(left) >= RISK)
            if state.may_stop:
                break
            scores = rng.random(len(unread))
            if gram is not None:
                dual = solve(gram[np.ix_(rows, rows)], relevant[rows], np.array(RANKING_RIDGE))
                scores = gram[np.ix_(unread, rows)] @ dual
            batch = unread[np.argsort(-scores, kind="stable")[:20]]
            rows = np.r_[rows, batch]
            sizes, finds = np.r_[sizes, len(batch)], np.r_[finds, relevant[batch].sum()]
        recall = found / relevant.sum()
        saved = {"unread": len(unread) / len(every), "bound held": np.mean(are_bounded)}
        return {"recall": recall, "95% kept": recall >= 0.95, **saved}

    for method in methods:
        gram = similarity(method, whole, every[:0], None).gram(every, every)
        for rng in map(np.random.default_rng, range(100, 100 + draws)):
            yield {"method": method.name, **screened(gram, rng)}
    for rng in map(np.random.default_rng, range(100, 100 + 10 * draws)):
        yield {"method": "random order", **screened(None, rng)}


def speed(folder: Path) -> None:
    table = read(folder / "clinc150" / "train.csv")
    rng = np.random.default_rng(0)
    words = table.text.str.split().to_numpy()
    pairs = words[rng.integers(len(words), size=(100_000, 2))]
    texts = [" ".join([*one[: len(one) // 2 + 1], *two[len(two) // 2 :]]) for one, two in pairs]
    with tempfile.TemporaryDirectory() as work:
        pd.concat([table[:1000], pd.DataFrame({"text": texts})]).to_csv(
            f"{work}/a.csv", index=False
        )
        for flags in ([], ["--find", table.label.iloc[0]]):
            started = time.perf_counter()
            line = "-m termkernel suggest a.csv -o b.xlsx"
            subprocess.run([sys.executable, *line.split(), *flags], cwd=work, check=True)
            peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6
            print(*flags, f"{time.perf_counter() - started:.0f} s, {peak:.1f} GB at most")


def main() -> None:
    tasks = {"choose": choosing, "check": checking, "find": finding, "stop": stopping}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("task", choices=[*tasks, "speed"])
    parser.add_argument("--corpora", nargs="+", default=CORPORA)
    parser.add_argument("--methods", nargs="+", default=["AUTO", "AUTO-EMBED"])
    parser.add_argument("--draws", type=int, default=3)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    if options.task == "speed":
        return speed(options.folder)
    methods = [define_method(name, load_settings({})) for name in options.methods]

    is_screening = options.task in ("find", "stop")

    def measure(corpus: str) -> pd.DataFrame:
        folder = options.folder / corpus
        texts = list(read(folder / ("all.csv" if is_screening else "train.csv")).text)
        settled = [settle_encoders(method, texts) for method in methods]
        rows = tasks[options.task](folder, settled, options.draws)
        return pd.DataFrame(rows).assign(corpus=corpus)

    corpora = ["screen_ace"] if is_screening else options.corpora
    results = pd.concat(Parallel(options.jobs)(map(delayed(measure), corpora)))
    table = results.groupby(["method", "corpus"]).mean()
    for part in (table, table.groupby("method").mean()):
        print(part.to_string(float_format="{:.3f}".format))
    return None


if __name__ == "__main__":
    main()
