"""A list of the classes, known before any label: their names, and texts that describe them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import regex

from termkernel.data.classes import class_key
from termkernel.data.renaming import JOINER, Renaming
from termkernel.errors import TermKernelError, suggest
from termkernel.io import limits
from termkernel.io.notes import listed, the_named

# Korean needs two letters for a word, and Chinese one. Hindi writes its vowels as marks.
_WORDED = regex.compile(r"\D*([\p{L}\p{M}]{3}|\p{Hangul}{2}|\p{Han})\D*")
_EMPTY_WORDS = {"category", "class", "cluster", "code", "label", "topic"}


class ClassTexts(NamedTuple):
    """The names and descriptions that serve as examples."""

    texts: list[str]
    columns: list[int]  # of each one's category


@dataclass(frozen=True)
class ClassList:
    """Making one checks it."""

    source: str  # how a message names it
    classes: list[Any]  # with the type that they were given in
    descriptions: list[list[str]]  # for each class, any number
    was: dict[str, list[str]] = field(default_factory=dict)  # by name: the earlier ones

    def __post_init__(self) -> None:
        if problem := self._problem():
            raise TermKernelError(f"{self.source} {problem}")

    @property
    def names(self) -> list[str]:
        return list(map(str, self.classes))

    @property
    def renaming(self) -> Renaming:
        return Renaming({name: self.was.get(name, []) for name in self.names}, self.source)

    def spellings(self, labels: Iterable[str]) -> dict[str, str]:
        """Map each label to its name in the list, which must have it."""
        names = dict(zip(map(class_key, self.names), self.names, strict=True))
        labels = list(dict.fromkeys(labels))
        if lacking := [label for label in labels if class_key(label) not in names]:
            raise TermKernelError(
                f"{self.source} lacks {the_named('label', lacking, 10)}. Add each to it, as a "
                "class or as an earlier name under `was`, or correct the labels. "
                f"{suggest(lacking[0], self.names)}"
            )
        return {label: names[class_key(label)] for label in labels}

    def descriptions_of(self, categories: Sequence[str]) -> list[list[str]]:
        names = self.spellings(categories)
        by_name = dict(zip(self.names, self.descriptions, strict=True))
        return [by_name[names[category]] for category in categories]

    def _problem(self) -> str | None:
        names = self.names
        if not names:
            return "lists no class. Give one name to a line."
        if len(names) == 1:
            return (
                f"lists only one class, {listed(names)}. Two are needed: give one name to a line, "
                "and describe the other texts as a class too."
            )
        if len(names) > limits.MAX_CLASSES:
            return f"lists {len(names):,} classes, more than the limit of {limits.MAX_CLASSES:,}."
        if long := [name for name in names if len(name) > limits.MAX_LABEL_CHARACTERS]:
            return (
                f"has the name {listed(long[:1])}, which is longer than the limit of "
                f"{limits.MAX_LABEL_CHARACTERS} characters. Make it a description."
            )
        spellings = defaultdict(list)
        for name in names:
            spellings[class_key(name)].append(name)
        if repeated := [same[0] for same in spellings.values() if len(same) > 1]:
            return (
                f"repeats {the_named('name', repeated, 10)}. List each class once, with all its "
                "descriptions."
            )
        if renaming := self.renaming:  # then there are labels, and codes will do
            return _problem_of(renaming)
        if not (any(self.descriptions) or any(map(has_a_word, names))):
            return (
                f"has only codes, such as {listed(names[:2])}, which say nothing of the texts. "
                "Give each class a description: in a file, use the columns class and description."
            )
        return None


def _problem_of(renaming: Renaming) -> str | None:
    if circle := renaming.circle:
        return (
            f"has a circle of names: {' was '.join(map(repr, circle))}. Nothing would tell their "
            "old labels from new ones, so give one of the classes a name that is new."
        )
    if joined := [part for parts in renaming.splits.values() for part in parts if JOINER in part]:
        return f"splits a class into {listed(joined[:1])}. The name of a part cannot hold {JOINER}."
    return None


def class_texts(
    categories: Sequence[str], descriptions: Sequence[Sequence[str]] | None
) -> ClassTexts:
    """Without a list of classes, which has `descriptions`, there are none if most are codes."""
    found = ClassTexts([], [])
    if descriptions is None and 2 * sum(map(is_worded, categories)) <= len(categories):
        return found
    for column, name in enumerate(categories):
        texts = list(descriptions[column]) if descriptions else []
        if has_a_word(name) or not texts:
            texts.insert(0, spoken(name))
        found.texts.extend(texts)
        found.columns.extend([column] * len(texts))
    return found


def spoken(name: str) -> str:
    """The name as a text, such as "card lost" for cardLost."""
    return regex.sub(r"(?<=\p{Ll})(?=\p{Lu})|[_\W]+", " ", name).strip()


def has_a_word(name: str) -> bool:
    """As covid-19 has, and neither C04 nor LABEL_0."""
    words = regex.split(r"[\d ]+", spoken(name).casefold())
    return any(is_worded(word) and word not in _EMPTY_WORDS for word in words)


def is_worded(name: str) -> bool:
    """Whether it has a word and no digit, and so is surely no code such as C04, IT or 7."""
    return bool(_WORDED.fullmatch(spoken(name)))
