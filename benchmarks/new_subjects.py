"""Whether `suggest` shows a new subject: new_subjects.py FOLDER... [--method NAME] [--draws N]

In each draw, the 300 labelled rows lack one class of FOLDER/train.csv. That class makes up 0%, 5%
or 15% of the 1,000 unlabelled rows. It is found if most of a group's typical rows have it, and
`others` counts the draws that show any other group. With `chosen`, `suggest` has picked 200 labels.
"""

import argparse
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from corpora import read

import termkernel

LABELLED = 300
UNLABELLED = 1000
CASES = [(0, "random"), (0, "chosen"), (0.05, "random"), (0.15, "random")]


def trials(folder: Path, method: str, draws: int) -> Iterator[dict[str, object]]:
    whole = read(folder / "train.csv").drop_duplicates("text")
    sizes = whole.label.value_counts()
    enough = sizes.index[sizes >= 0.15 * UNLABELLED]
    for draw in range(draws):
        new = np.random.default_rng(draw).choice(sorted(enough))
        shuffled = whole.sample(frac=1, random_state=draw)
        for share, how in CASES:
            count = round(share * UNLABELLED)
            known = shuffled[shuffled.label != new][: LABELLED + UNLABELLED - count]
            rows = pd.concat([known, shuffled[shuffled.label == new][:count]], ignore_index=True)
            has_label = rows.index < (LABELLED if how == "random" else LABELLED // 3)
            if how == "chosen":
                wanted = LABELLED - int(has_label.sum())
                batch = termkernel.suggest(
                    rows.text, rows.label.where(has_label), wanted, method=method
                )
                has_label[batch.index] = True
            batch = termkernel.suggest(rows.text, rows.label.where(has_label), 1, method=method)
            groups = batch.attrs.get("groups", [])
            are_new = [(rows.label[each["rows"]] == new).mean() > 0.5 for each in groups]
            yield {
                "corpus": folder.name,
                "share": share,
                "labels": how,
                "found": any(are_new),
                "others": not all(are_new),
            }


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--method", default="AUTO")
    parser.add_argument("--draws", type=int, default=4)
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    rows = (row for each in given.folders for row in trials(each, given.method, given.draws))
    print(pd.DataFrame(rows).groupby(["corpus", "share", "labels"]).sum())


if __name__ == "__main__":
    main()
