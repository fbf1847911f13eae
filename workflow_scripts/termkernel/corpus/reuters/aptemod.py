"""The documents of the ApteMod edition: one file each, with their topics in an index."""

from collections.abc import Iterator, Mapping

from termkernel.corpus.documents import Document, Part
from termkernel.corpus.reuters.editions import APTEMOD_INDEX
from termkernel.corpus.reuters.markup import decode, plain_text
from termkernel.errors import TermKernelError

PARTS: dict[str, Part] = {"training": "train", "test": "test"}


def parse_aptemod(files: Mapping[str, bytes]) -> Iterator[Document]:
    topics = _read_index(files[APTEMOD_INDEX])
    names = files.keys() - {APTEMOD_INDEX}
    if absent := topics.keys() - names:
        raise TermKernelError(f"{APTEMOD_INDEX} lists {min(absent)}, but there is no such file.")
    if unlisted := names - topics.keys():
        raise TermKernelError(f"{APTEMOD_INDEX} has no line for the file {min(unlisted)}.")
    # The numbers are the official edition's NEWIDs, so the two editions agree on the order.
    for name in sorted(names, key=lambda name: int(name.partition("/")[2])):
        folder, number = name.split("/")
        yield Document(number, plain_text(decode(files[name])), topics[name], PARTS[folder])


def _read_index(index: bytes) -> dict[str, tuple[str, ...]]:
    rows = (line.split() for line in decode(index).splitlines() if line.strip())
    return {name: tuple(dict.fromkeys(topics)) for name, *topics in rows}
