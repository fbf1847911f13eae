"""The three standard splits, as the README of Distribution 1.0 defines them."""

from collections.abc import Callable, Mapping

from termkernel.corpus.documents import Part
from termkernel.corpus.reuters.editions import Edition
from termkernel.errors import TermKernelError, suggest

Attributes = Mapping[str, str]  # those of a document's REUTERS tag

LEWIS_PARTS: dict[str, Part] = {"TRAIN": "train", "TEST": "test"}
HAYES_PARTS: dict[str, Part] = {"TRAINING-SET": "train", "PUBLISHED-TESTSET": "test"}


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
}


def offers(edition: Edition, split: str) -> bool:
    return edition == "official" or split == "ModApte"


def check_split(split: str, edition: Edition) -> None:
    if split not in SPLITS:
        raise TermKernelError(f"corpus.split: there is no '{split}'. {suggest(split, SPLITS)}")
    if not offers(edition, split):
        raise TermKernelError(
            f"corpus.split: the ApteMod edition has only ModApte, not {split}. Choose ModApte, "
            "or use the official edition (corpus.edition: official)."
        )
