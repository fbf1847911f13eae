"""The two editions of the corpus: which files make up each, and how to know the real ones."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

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
