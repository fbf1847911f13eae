"""The two editions of the corpus, and its standard splits."""

import hashlib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from termkernel.corpora.reuters.subsets import SUBSETS
from termkernel.data.dataset import Part
from termkernel.errors import TermKernelError, suggest

Edition = Literal["official", "aptemod"]

TITLES: dict[Edition, str] = {"official": "official edition", "aptemod": "ApteMod edition"}

APTEMOD_INDEX = "cats.txt"
FILE_NAMES: dict[Edition, re.Pattern[str]] = {
    "official": re.compile(r"reut2-\d{3}\.sgm"),
    "aptemod": re.compile(r"cats\.txt|(?:training|test)/\d+"),
}
FILE_COUNTS: dict[Edition, int] = {"official": 22, "aptemod": 10_789}

CONTENT_CHECKSUMS: dict[Edition, str] = {
    "official": "b9f3dfa9691a57bfac8d55c0fde314e12cdb6a2ad66bebf3f61c9b8883ad2be3",
    "aptemod": "b2dac488e2e2414a516588d51cf222a49657dc25d98e5b6c68bd6d821e1674a5",
}
# Of reuters21578.tar.gz as published. Repacked copies are known by their content instead.
OFFICIAL_ARCHIVE_CHECKSUM = "3bae43c9b14e387f76a61b6d82bf98a4fb5d3ef99ef7e7075ff2ccbcf59f9d30"

Attributes = Mapping[str, str]  # those of a document's REUTERS tag

LEWIS_PARTS: dict[str, Part] = {"TRAIN": "train", "TEST": "test"}
HAYES_PARTS: dict[str, Part] = {"TRAINING-SET": "train", "PUBLISHED-TESTSET": "test"}


@dataclass(frozen=True)
class Content:
    """The files of one edition, free of the folder or archive that they came in."""

    edition: Edition
    files: dict[str, bytes]
    checksum: str
    verified: bool


def content_checksum(edition: Edition, files: Mapping[str, bytes]) -> str:
    """Return the SHA-256 of the files, in the order of their names."""
    digest = hashlib.sha256()
    for name in sorted(files):
        if edition == "aptemod":  # Here a file's name gives the document's id and part.
            digest.update(f"{name} {len(files[name])}\n".encode())
        digest.update(files[name])
    return digest.hexdigest()


def mod_lewis(attributes: Attributes) -> Part:
    if attributes["TOPICS"] == "BYPASS":
        return "unused"
    return LEWIS_PARTS.get(attributes["LEWISSPLIT"], "unused")


def mod_apte(attributes: Attributes) -> Part:
    # The attribute decides, not the list of topics: some documents marked YES have none.
    return mod_lewis(attributes) if attributes["TOPICS"] == "YES" else "unused"


def mod_hayes(attributes: Attributes) -> Part:
    return HAYES_PARTS.get(attributes["CGISPLIT"], "unused")


SPLITS: dict[str, Callable[[Attributes], Part]] = {
    "ModApte": mod_apte,
    "ModLewis": mod_lewis,
    "ModHayes": mod_hayes,
    **dict.fromkeys(SUBSETS, mod_apte),
}


def offers(edition: Edition, split: str) -> bool:
    return edition == "official" or SPLITS[split] is mod_apte


def check_split(split: str, edition: Edition) -> None:
    if split not in SPLITS:
        raise TermKernelError(f"corpus.split: there is no '{split}'. {suggest(split, SPLITS)}")
    if not offers(edition, split):
        raise TermKernelError(
            f"corpus.split: the ApteMod edition has only ModApte, not {split}. Choose ModApte, "
            "or use the official edition (corpus.edition: official)."
        )
