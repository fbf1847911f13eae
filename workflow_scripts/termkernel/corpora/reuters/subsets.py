"""R90, R52 and R8: the parts of ModApte on which papers report their scores.

The usual files of R52 and R8 have one test document fewer than these parts of the official edition.
ApteMod has lost the topics outside the 90, so more of its documents seem to have only one.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from termkernel.data.dataset import Document


def r90(documents: Sequence[Document]) -> list[Document]:
    """The topics that have a training and a test document."""
    return _of_topics(documents, _in_both_parts(documents))


def r52(documents: Sequence[Document]) -> list[Document]:
    """The same, among the documents with exactly one topic."""
    return r90([document for document in documents if len(document.labels) == 1])


def r8(documents: Sequence[Document]) -> list[Document]:
    """What R52 has of ModApte's ten largest topics. It lacks wheat and corn."""
    largest = _topic_sizes(documents, "train").most_common(10)
    return _of_topics(r52(documents), {topic for topic, _ in largest})


SUBSETS: dict[str, Callable[[Sequence[Document]], list[Document]]] = {
    "R90": r90,
    "R52": r52,
    "R8": r8,
}


def _topic_sizes(documents: Iterable[Document], part: str) -> Counter[str]:
    return Counter(topic for each in documents if each.part == part for topic in each.labels)


def _in_both_parts(documents: Sequence[Document]) -> set[str]:
    return _topic_sizes(documents, "train").keys() & _topic_sizes(documents, "test").keys()


def _of_topics(documents: Iterable[Document], topics: set[str]) -> list[Document]:
    """The training and test documents that have one of these topics, with no others as labels."""
    return [
        document._replace(labels=labels)
        for document in documents
        if document.labelled and (labels := tuple(filter(topics.__contains__, document.labels)))
    ]
