"""Corpora with a machine's label beside each person's, and draws from them."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from corpora import read

REAL = {
    "babe": ["gpt_4", "gpt_3_5", "mixtral_8x7b", "mistral_7b", "llama_7b"],
    "emotion": ["chatgpt"],
}
SIMULATED = ["hwu64", "clinc150"]
CASES = [f"{corpus}/{machine}" for corpus, machines in REAL.items() for machine in machines]
CASES += [f"{corpus}/simulated" for corpus in SIMULATED]

PEOPLES = 100
POOL = 2000
TESTED = 1000
ERROR_RATE = 0.2


class Draw(NamedTuple):
    pool: pd.DataFrame  # text, truth, machine, and `label` on the rows that a person has read
    tested: pd.DataFrame


def draw(data: Path, case: str, seed: int) -> Draw:
    """A third of a small file is tested on. The draws of one corpus share their rows."""
    corpus, machine = case.split("/")
    file = f"llm_labels/{corpus}.csv" if corpus in REAL else f"corpora/{corpus}/train.csv"
    rows = read(data / file).drop_duplicates("text")[: POOL + TESTED]
    rows = rows.sample(frac=1, random_state=seed).rename(columns={"label": "truth"})
    answers = rows[machine] if corpus in REAL else with_errors(rows.truth, seed)
    rows = rows.assign(machine=answers.where(answers.isin(rows.truth), None))
    tested, pool = rows[: len(rows) // 3], rows[len(rows) // 3 :]
    return Draw(pool.assign(label=pool.truth.where(np.arange(len(pool)) < PEOPLES, None)), tested)


def with_errors(truth: pd.Series, seed: int) -> pd.Series:
    """Each class is mistaken for one other. Most seldom are, and a few more often than not."""
    generator = np.random.default_rng(seed)
    classes = generator.permutation(np.unique(truth))
    other = truth.map(dict(zip(classes, np.roll(classes, 1), strict=True)))
    weights = truth.map(dict(zip(classes, generator.exponential(size=len(classes)), strict=True)))
    chances = weights**2 / (weights**2).sum()
    wrong = generator.choice(truth.index, round(ERROR_RATE * len(truth)), replace=False, p=chances)
    return truth.where(~truth.index.isin(wrong), other)
