"""Getting and reading the corpora that config/corpora.yaml describes."""

import csv
import hashlib
import io
import json
import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from termkernel.corpora.download import download, without_password
from termkernel.data.dataset import Dataset, Description, Document, Part
from termkernel.errors import TermKernelError
from termkernel.io.cache import cache_folder
from termkernel.io.digest import digest
from termkernel.io.saving import atomic_path

log = logging.getLogger(__name__)

TEST_SHARE = 0.3
Row = tuple[str, list[str]]  # a text and its labels


def fetch(entry: Mapping[str, Any], mirror: str) -> dict[str, bytes]:
    """`mirror` is an address or a folder, with each file at OWNER/REPOSITORY/COMMIT/PATH."""
    return {
        name: _fetched(mirror, f"{entry['at']}/{name}", sha256)
        for name, sha256 in entry["files"].items()
    }


def _fetched(mirror: str, path: str, sha256: str) -> bytes:
    def is_right(content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == sha256

    cached = cache_folder() / "corpora" / sha256
    source = f"{mirror.rstrip('/')}/{path}"
    shown = without_password(source)
    is_address = bool(re.match("https?://", mirror))
    with suppress(OSError):
        if is_address and is_right(content := cached.read_bytes()):
            return content
    try:
        if is_address:
            log.info("Downloading %s", shown)
        content = download(source) if is_address else Path(source).expanduser().read_bytes()
        if not is_right(content):
            raise TermKernelError("its checksum is not the published one")
    except (OSError, TermKernelError) as error:
        raise TermKernelError(
            f"Could not get {shown}: {getattr(error, 'strerror', error)}. Set TERMKERNEL_MIRROR or "
            f"corpus.mirror to an address or a folder that has {path}."
        ) from None
    if is_address:
        with suppress(OSError), atomic_path(cached) as scratch:  # the cache only saves time
            scratch.write_bytes(content)
    return content


def parse(name: str, entry: Mapping[str, Any], files: Mapping[str, bytes]) -> Dataset:
    texts = {key: content.decode(entry.get("encoding", "utf-8")) for key, content in files.items()}
    rows = {
        part: list(_rows(entry, texts, entry[part])) for part in ("train", "test") if part in entry
    }
    if "test" not in rows:
        rows["train"], rows["test"] = _split(rows["train"])
    parts: tuple[Part, ...] = ("train", "test")
    documents = [
        Document(f"{part}:{number}", text, tuple(sorted(labels)), part)
        for part in parts
        for number, (text, labels) in enumerate(rows[part], 1)
    ]
    checksum = hashlib.sha256(json.dumps(documents).encode()).hexdigest()
    single_label = all(len(document.labels) == 1 for document in documents)
    notes = [f"The texts and labels are from {entry['credit']}."]
    description = Description(name, checksum=checksum, single_label=single_label, notes=notes)
    return Dataset.of(documents, description=description)


def _rows(entry: Mapping[str, Any], files: Mapping[str, str], names: list[str]) -> Iterator[Row]:
    """A part is a file and its key in JSON, a delimited file, or files with a line for each row."""
    if names[0].endswith(".json"):
        records = json.loads(files[names[0]])[names[1]]
    elif "csv" in entry:
        records = csv.reader(io.StringIO(files[names[0]], newline=""), **entry["csv"])
    else:
        columns = (files[name].removesuffix("\n").split("\n") for name in names)
        records = zip(*(map(str.strip, lines) for lines in columns), strict=True)
    for record in records:
        cells = re.findall(entry["pattern"], record[0])[0] if "pattern" in entry else record
        text, labels = (entry[key].format(*cells) for key in ("text", "label"))
        classes = entry.get("classes")
        yield (
            text,
            [classes[int(x) - entry.get("first_class", 0)] for x in labels.split(",")]
            if classes
            else [labels],
        )


def _split(rows: list[Row]) -> tuple[list[Row], list[Row]]:
    """Within each class, by the texts' hashes: the same everywhere, and copies stay together."""
    texts = defaultdict[str, set[str]](set)
    for text, labels in rows:
        texts[labels[0]].add(text)
    tested = {
        x for of in texts.values() for x in sorted(of, key=digest)[: round(TEST_SHARE * len(of))]
    }
    return [row for row in rows if row[0] not in tested], [row for row in rows if row[0] in tested]
