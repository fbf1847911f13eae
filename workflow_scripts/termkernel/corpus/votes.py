"""The label of a text that several coders have labelled: the majority's."""

from collections import Counter
from typing import NamedTuple

from termkernel.corpus.classes import class_key, class_names
from termkernel.corpus.documents import Document, Votes
from termkernel.corpus.duplicates import fingerprints
from termkernel.tables.notes import Notes


class Majority(NamedTuple):
    labels: tuple[str, ...]
    is_tie: bool  # a lot has decided


def majority(votes: Votes, text: str) -> Majority:
    """The commonest label or, with several to a text, each one that most coders gave.

    A tie is decided by lot. To leave it out would take the hard texts from a random sample, and to
    follow the first coder would favour that one's habits. The text itself is the lot's seed, so
    the order of the coders does not matter.
    """
    names = class_names((label for _, labels in votes for label in labels), Notes(""))
    spelling = {class_key(label): name for label, name in names.items()}
    choices = sorted(_choices(votes))
    counts = Counter(key for choice in choices for key in choice)
    lot = int(fingerprints([text])[0])
    if all(len(choice) == 1 for choice in choices):
        leaders = [key for key, count in counts.items() if count == max(counts.values())]
        return Majority((spelling[leaders[lot % len(leaders)]],), is_tie=len(leaders) > 1)
    won = {key for key, count in counts.items() if 2 * count > len(choices)}
    tied = {key for key, count in counts.items() if 2 * count == len(choices)}
    won |= tied.intersection(choices[lot % len(choices)])
    return Majority(tuple(sorted(spelling[key] for key in won)), is_tie=bool(tied))


def is_disputed(votes: Votes) -> bool:
    return len(set(_choices(votes))) > 1


def is_tie(document: Document) -> bool:
    return is_disputed(document.votes) and majority(document.votes, document.text).is_tie


def _choices(votes: Votes) -> list[tuple[str, ...]]:
    """Each coder's labels, in one spelling and order."""
    return [tuple(sorted(set(map(class_key, labels)))) for _, labels in votes]
