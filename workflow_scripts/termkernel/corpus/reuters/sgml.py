"""The documents of the official edition.

Its files are not XML, but they escape every literal `<`, so searching for tags is exact.
"""

import re
from collections.abc import Iterator, Mapping

from termkernel.corpus.documents import Document
from termkernel.corpus.reuters.markup import decode, plain_text
from termkernel.corpus.reuters.splits import SPLITS
from termkernel.errors import TermKernelError

ATTRIBUTE = re.compile(r'(\w+)="([^"]*)"')
CATEGORY = re.compile(r"<D>([^<]+)</D>")
REQUIRED_ATTRIBUTES = ("NEWID", "TOPICS", "LEWISSPLIT", "CGISPLIT")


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
