"""Download one corpus, and write it as the CSV files that the other benchmarks read.

    python benchmarks/fetch.py trec data/corpora/trec
    python benchmarks/fetch.py pets data/tables/pets
    python benchmarks/fetch.py babe data/llm_labels

TERMKERNEL_MIRROR names another address, or a folder, with each file at
OWNER/REPOSITORY/COMMIT/PATH.
"""

import argparse
import json
import re
import sys
from pathlib import Path

import pandas as pd
from fetch_formats import SOURCES, Tables

from termkernel.config.corpora import public_corpora
from termkernel.config.corpus import CorpusSettings
from termkernel.corpora import public
from termkernel.corpora.download import download, without_password
from termkernel.errors import TermKernelError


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


def text_of(path: str, mirror: str) -> str:
    """There is no checksum to compare: the commit in the path pins the content."""
    source = f"{mirror.rstrip('/')}/{path}"
    is_address = re.match("https?://", mirror)
    try:
        content = download(source) if is_address else Path(source).expanduser().read_bytes()
    except (OSError, TermKernelError) as error:
        raise TermKernelError(
            f"Could not get {without_password(source)}: {getattr(error, 'strerror', error)}. "
            f"Set TERMKERNEL_MIRROR to an address or a folder that has {path}."
        ) from None
    return content.decode()


def fetch(name: str, folder: Path) -> None:
    mirror = CorpusSettings().mirror_in_use
    if name in SOURCES:
        credit, convert, paths = SOURCES[name]
        tables = convert(*(text_of(path, mirror) for path in paths))
    else:
        credit, tables = public_corpora()[name]["credit"], of_the_workflow(name, mirror)
    folder.mkdir(parents=True, exist_ok=True)
    for stem, table in tables.items():
        table.to_csv(folder / f"{stem}.csv", index=False, lineterminator="\n")
    print(f"{name} is from {credit}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("name", choices=[*public_corpora(), *SOURCES])
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    try:
        fetch(options.name, options.folder)
    except TermKernelError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
