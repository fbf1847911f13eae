"""`termkernel run` on a user's own file, which holds a secret."""

import sys

import numpy as np
import pandas as pd

import forked_snakemake
from project import Project, environment, succeeded
from tickets import LATER

SECRET = "zebrawood"
RUN = "--methods EW --sizes all --repeats 1 --cores 1"


def run(folder, *words, check=True):
    done = forked_snakemake.run(_command(*words), folder, environment())
    return succeeded(done) if check else done


def _command(*words):
    return [sys.executable, "-m", "termkernel", "run", *map(str, words)]


def planted(word, rng):
    """Tickets, of which one has the word and the other class's label, so that it is a mistake."""
    rows = pd.DataFrame(LATER * 2, columns=["text", "label"])
    rows["text"] += [f" no{number}" for number in rows.index]
    row = rng.integers(len(rows))
    words = rows.text[row].split()
    words.insert(rng.integers(len(words) + 1), word)
    rows.loc[row] = " ".join(words), rows.label[row ^ 1]  # the classes take turns
    return rows


class OwnRun(Project):
    """For the fixture `own_run`."""

    @classmethod
    def create(cls, folder):
        folder.mkdir(exist_ok=True)
        planted(SECRET, np.random.default_rng(0)).to_csv(folder / "train.csv", index=False)
        return cls(folder)

    def command(self):
        return _command("train.csv", *RUN.split())
