"""A parsed corpus, whatever it came from, and its two files."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from termkernel.storage.atomic import atomic_path, write_json

# A corpus with no test documents has one made from its `train` documents later.
Part = Literal["train", "test", "unlabelled", "unused"]


class Document(NamedTuple):
    id: str
    text: str
    labels: tuple[str, ...]
    part: Part


@dataclass(frozen=True)
class Description:
    """What tables, plots and the provenance say about a corpus."""

    name: str  # "Reuters-21578", or the name of the user's file
    edition: str | None  # Reuters only: "official" or "aptemod"
    split: str | None  # Reuters only: "ModApte", "ModLewis" or "ModHayes"
    checksum: str  # SHA-256 of the content
    single_label: bool  # every training document has exactly one label
    verified: bool = False  # the content is that of a known edition of Reuters
    notes: list[str] = field(default_factory=list)  # what reading merged, skipped or assumed


@dataclass(frozen=True)
class Corpus:
    documents: list[Document]
    description: Description
    text_columns: Sequence[str] = ()  # of the user's table
    label_columns: Sequence[str] = ()


def write_corpus(corpus: Corpus, documents: Path, description: Path) -> None:
    with atomic_path(documents) as scratch, scratch.open("w", encoding="utf-8") as lines:
        lines.writelines(json.dumps(document._asdict()) + "\n" for document in corpus.documents)
    write_json(description, asdict(corpus.description))


def read_documents(path: Path) -> list[Document]:
    with path.open(encoding="utf-8") as lines:
        rows = map(json.loads, lines)
        return [Document(row["id"], row["text"], tuple(row["labels"]), row["part"]) for row in rows]


def read_description(path: Path) -> Description:
    return Description(**json.loads(path.read_text(encoding="utf-8")))
