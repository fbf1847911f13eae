"""Public corpora from a folder that has one folder for each, with CSV files of text,label."""

from pathlib import Path

import pandas as pd

from termkernel.data.classes import label_matrix
from termkernel.features.sample import Sample
from termkernel.features.texts import Texts


def read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype=str, keep_default_na=False).sample(frac=1, random_state=1)


def as_sample(pool: pd.DataFrame, tested: pd.DataFrame, threads: int = 1) -> Sample:
    """The pool's rows and then the tested ones, which views may not be fitted on."""
    tags = [label.split("|") for label in (*pool.label, *tested.label)]
    classes = sorted(set().union(*tags))
    single = all(len(each) == 1 for each in tags)
    texts = Texts.of([*pool.text, *tested.text], threads)
    inside, nothing = (texts.take(texts.rows[:count]) for count in (len(pool), 0))
    return Sample(texts, label_matrix(tags, classes), classes, single, inside, nothing)
