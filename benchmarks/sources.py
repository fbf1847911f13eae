"""Where labelled rows and the rows to come are drawn from: at random, or as they really arrive.

Each source takes a pool with the columns text and label, and the number of labels.
"""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from corpora import read

LEAST_POOL = 5000
STOCK_PHRASE = "please see the attachment"
STOCK_SHARE = 0.2
LARGEST_FAMILY = 7
SHIFT_IN_ODDS = 5
BURST_SHARE = 0.6  # of its days' rows; the others have the corpus's mix
BURST_DAYS = (7, 21)
LABELLED_DAYS = 120
DAYS_TO_COME = 360
DAYS_OF_A_FILE = 30


class Draw(NamedTuple):
    labelled: pd.DataFrame
    unlabelled: pd.DataFrame  # what `fit` may be given beside them
    to_come: pd.DataFrame  # on which the expected scores and the promise are judged
    file: pd.DataFrame  # whose shares are estimated
    # If `fit` has seen no unlabelled row, its scores are for these, or else for `to_come`.
    like_labelled: pd.DataFrame | None = None


@cache
def read_pool(folder: Path, corpus: str, labels: int) -> pd.DataFrame:
    name, _, percentage = corpus.partition("@")
    file = folder / name / "train.csv"
    pool = read(file if file.exists() else file.with_name("all.csv"))
    if percentage:
        share = float(percentage.rstrip("%")) / 100
        is_rare = pool.label == pool.label.value_counts().index[-1]
        kept = int((~is_rare).sum() * share / (1 - share))
        pool = pool[~is_rare | (is_rare.cumsum() <= kept)].sample(frac=1, random_state=1)
    return pool[: max(LEAST_POOL, 2 * labels)]


def at_random(pool: pd.DataFrame, labels: int, rows: int, rng: np.random.Generator) -> Draw:
    shuffled = pool.iloc[rng.permutation(len(pool))]
    others = shuffled[labels : labels + rows]
    return Draw(shuffled[:labels], others, others, others)


def with_stock_phrase(pool: pd.DataFrame, labels: int, rows: int, rng: np.random.Generator) -> Draw:
    """Its copies have a mix of classes of their own."""
    classes = pool.label.unique()
    count = round(len(pool) * STOCK_SHARE / (1 - STOCK_SHARE))
    mixed = rng.choice(classes, count, p=rng.dirichlet(np.ones(len(classes))))
    copies = pd.DataFrame({"text": STOCK_PHRASE, "label": mixed})
    return at_random(pd.concat([pool, copies]), labels, rows, rng)


def in_families(pool: pd.DataFrame, labels: int, rows: int, rng: np.random.Generator) -> Draw:
    """A text is sent several times, with another reference. The rows to come are new families."""
    shuffled = pool.iloc[rng.permutation(len(pool))]
    sent = shuffled.iloc[
        np.repeat(range(len(pool)), rng.integers(LARGEST_FAMILY, size=len(pool)) + 1)
    ]
    references = pd.Series(rng.integers(10**6, size=len(sent)), sent.index).astype(str)
    sent = sent.assign(text=sent.text.to_numpy() + " ref" + references.to_numpy())
    others = sent[labels + LARGEST_FAMILY :][:rows]
    others = others.iloc[rng.permutation(len(others))]
    return Draw(sent[:labels], others, others, others)


def with_shifted_mix(pool: pd.DataFrame, labels: int, rows: int, rng: np.random.Generator) -> Draw:
    """In the rows to come, the odds of one class are several times as high."""
    labelled, others, *_ = at_random(pool, labels, len(pool), rng)
    grows = others.label == rng.choice(pool.label.unique())
    shifted = others[grows | (rng.random(len(others)) < 1 / SHIFT_IN_ODDS)][:rows]
    return Draw(labelled, shifted, shifted, shifted, like_labelled=others[:rows])


def in_bursts(pool: pd.DataFrame, labels: int, rows: int, rng: np.random.Generator) -> Draw:
    """One class after another prevails for some days. The rows to come are later than the rest."""
    days = LABELLED_DAYS + DAYS_TO_COME
    lengths = rng.integers(*BURST_DAYS, size=days, endpoint=True)
    prevailing = np.repeat(rng.choice(pool.label, days), lengths)

    def dated(source: pd.DataFrame, count: int, first: int, end: int) -> pd.DataFrame:
        day = rng.integers(first, end, count)
        usual = rng.choice(pool.label, count)
        label = pd.Series(np.where(rng.random(count) < BURST_SHARE, prevailing[day], usual))
        text = label.copy()
        for name, texts in source.groupby("label").text:
            text[label == name] = np.resize(rng.permutation(texts), (label == name).sum())
        date = pd.Timestamp("2025-01-01") + pd.to_timedelta(day, "D")
        return pd.DataFrame({"text": text, "date": date, "label": label})

    shuffled = pool.iloc[rng.permutation(len(pool))]
    past = dated(shuffled[::2], 2 * labels, 0, LABELLED_DAYS)
    to_come = dated(shuffled[1::2], rows, LABELLED_DAYS, days)
    file = dated(shuffled[1::2], rows // 4, LABELLED_DAYS, LABELLED_DAYS + DAYS_OF_A_FILE)
    return Draw(past[:labels], past[labels:], to_come, file)


Source = Callable[[pd.DataFrame, int, int, np.random.Generator], Draw]
SOURCES: dict[str, Source] = {
    "stock": with_stock_phrase,
    "families": in_families,
    "shift": with_shifted_mix,
    "bursts": in_bursts,
}
