"""Download one corpus, and write it as the CSV files that the other benchmarks read.

    python benchmarks/fetch.py trec data/corpora/trec

TERMKERNEL_MIRROR names another address, or a folder, with each file at
OWNER/REPOSITORY/COMMIT/PATH.
"""

import argparse
import json
import sys
from pathlib import Path

import pandas as pd

from termkernel.config.corpora import public_corpora
from termkernel.config.corpus import CorpusSettings
from termkernel.corpora import public
from termkernel.errors import TermKernelError

Tables = dict[str, pd.DataFrame]  # by the stem of the file to write


def of_the_workflow(name: str, mirror: str) -> Tables:
    """A corpus of config/corpora.yaml, split as the workflow splits it."""
    entry = public_corpora()[name]
    files = public.fetch(entry, mirror)
    rows = pd.DataFrame(public.parse(name, entry, files).documents())
    rows["label"] = rows.labels.str.join("|")
    tables = {part: rows.loc[rows.part == part, ["text", "label"]] for part in ("train", "test")}
    if name == "clinc150":
        outside = json.loads(files["data_full.json"])["oos_test"]
        tables["outside"] = pd.DataFrame({"text": [text for text, _ in outside], "label": ""})
    return tables


def fetch(name: str, folder: Path) -> None:
    tables = of_the_workflow(name, CorpusSettings().mirror_in_use)
    folder.mkdir(parents=True, exist_ok=True)
    for stem, table in tables.items():
        table.to_csv(folder / f"{stem}.csv", index=False, lineterminator="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("name", choices=list(public_corpora()))
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    try:
        fetch(options.name, options.folder)
    except TermKernelError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
