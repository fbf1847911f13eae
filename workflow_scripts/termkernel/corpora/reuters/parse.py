"""From the bundle that `obtain` wrote to documents, in either edition.

Its files are not XML, but they escape every literal `<`, so searching for tags is exact.

A text is the title, a line break and the body, without the dateline or the author. Documents of the
type UNPROC, and ApteMod's files, are taken whole. One without a topic keeps its place in the split.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

from termkernel.corpora.reuters.bundle import read_bundle
from termkernel.corpora.reuters.editions import APTEMOD_INDEX, SPLITS, check_split
from termkernel.corpora.reuters.markup import decode, plain_text
from termkernel.corpora.reuters.subsets import SUBSETS
from termkernel.data.dataset import Dataset, Description, Document, Part
from termkernel.errors import TermKernelError

ATTRIBUTE = re.compile(r'(\w+)="([^"]*)"')
CATEGORY = re.compile(r"<D>([^<]+)</D>")
REQUIRED_ATTRIBUTES = ("NEWID", "TOPICS", "LEWISSPLIT", "CGISPLIT")

PARTS: dict[str, Part] = {"training": "train", "test": "test"}


def parse_source(source: Path, split: str) -> Dataset:
    """Return the documents in corpus order, each with the part that `split` gives it."""
    content = read_bundle(source)
    check_split(split, content.edition)
    if content.edition == "official":
        documents = list(parse_sgml(content.files, split))
    else:
        documents = list(parse_aptemod(content.files))

    uses = Counter(document.id for document in documents)
    if repeated := [number for number, count in uses.items() if count > 1]:
        raise TermKernelError(f"The corpus has more than one document numbered {repeated[0]}.")

    name = "Reuters-21578"
    if split in SUBSETS:
        name = f"{split} of {name}"
        documents = SUBSETS[split](documents)
    description = Description(
        name=name,
        edition=content.edition,
        split=split,
        checksum=content.checksum,
        single_label=all(len(document.labels) <= 1 for document in documents),
        verified=content.verified,
    )
    return Dataset.of(documents, description=description)


def parse_sgml(files: Mapping[str, bytes], split: str) -> Iterator[Document]:
    for name in sorted(files):
        before_first, *records = decode(files[name]).split("<REUTERS")
        if not records or "</REUTERS>" in before_first:
            raise TermKernelError(f"{name} is damaged: its first <REUTERS> tag is missing.")
        for position, record in enumerate(records, start=1):
            try:
                yield _document(record, split)
            except TermKernelError as flaw:
                raise TermKernelError(f"{name} is damaged: document {position} {flaw}.") from None


def _document(record: str, split: str) -> Document:
    if record.count("</REUTERS>") != 1:
        raise TermKernelError("does not end with one </REUTERS>")
    attributes = dict(ATTRIBUTE.findall(record.partition(">")[0]))
    if missing := [name for name in REQUIRED_ATTRIBUTES if name not in attributes]:
        raise TermKernelError(f"has no {missing[0]} attribute")
    topics = CATEGORY.findall(_element("TOPICS", record))
    return Document(
        id=attributes["NEWID"],
        text=_text(_element("TEXT", record)),
        labels=tuple(dict.fromkeys(map(plain_text, topics))),
        part=SPLITS[split](attributes),
    )


def _text(story: str) -> str:
    if "<TITLE" not in story and "<BODY" not in story:  # TYPE="UNPROC"
        return plain_text(story)
    return plain_text(_element("TITLE", story)) + "\n" + plain_text(_element("BODY", story))


def _element(tag: str, markup: str) -> str:
    """Return what the first such element holds, or nothing if there is none."""
    start = markup.find(f"<{tag}")
    if start < 0:
        return ""
    end = markup.find(f"</{tag}>", start)
    if end < 0:
        raise TermKernelError(f"has no </{tag}>")
    return markup[markup.index(">", start) + 1 : end]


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
