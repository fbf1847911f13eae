"""From the bundle that `obtain` wrote to a corpus."""

from collections import Counter
from pathlib import Path

from termkernel.corpus.documents import Corpus, Description
from termkernel.corpus.reuters.aptemod import parse_aptemod
from termkernel.corpus.reuters.bundle import read_bundle
from termkernel.corpus.reuters.sgml import parse_sgml
from termkernel.corpus.reuters.splits import check_split
from termkernel.errors import TermKernelError


def parse_source(source: Path, split: str) -> Corpus:
    """Return every document in corpus order, with the part that `split` gives it."""
    content = read_bundle(source)
    check_split(split, content.edition)
    if content.edition == "official":
        documents = list(parse_sgml(content.files, split))
    else:
        documents = list(parse_aptemod(content.files))

    uses = Counter(document.id for document in documents)
    if repeated := [number for number, count in uses.items() if count > 1]:
        raise TermKernelError(f"The corpus has more than one document numbered {repeated[0]}.")

    description = Description(
        name="Reuters-21578",
        edition=content.edition,
        split=split,
        checksum=content.checksum,
        single_label=all(len(document.labels) <= 1 for document in documents),
        verified=content.verified,
    )
    return Corpus(documents, description)
