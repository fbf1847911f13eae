"""The encoders that suit some texts: what `encoder: auto` stands for."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from termkernel.encoders import hub
from termkernel.encoders.tokenising import load_tokeniser
from termkernel.encoders.vocabulary import Vocabulary

ENGLISH = (hub.MINILM, hub.E5)
CANDIDATES = (*ENGLISH, hub.MULTILINGUAL)
TEXTS_READ = 1000
# An English vocabulary holds over 0.8 of English words whole, about half of French or Spanish
# ones, and fewer of any other language.
LEAST_WHOLE_WORDS = 0.6
# By that test, up to 5% of English tweets seem to be foreign.
MOST_FOREIGN_TEXTS = 0.1


class Suited(NamedTuple):
    models: tuple[str, ...]
    reason: str


def suited_encoders(texts: Sequence[str]) -> Suited:
    foreign = foreign_fraction(texts)
    if foreign <= MOST_FOREIGN_TEXTS:
        return Suited(ENGLISH, "the texts are in English")
    return Suited((hub.MULTILINGUAL,), f"about {foreign:.0%} of the texts are not in English")


def foreign_fraction(texts: Sequence[str]) -> float:
    """Of the texts that have words. Their order does not matter."""
    hub.require_extra()
    tokeniser = hub.fetch(hub.E5, revision=None) / "tokenizer.json"
    vocabulary = Vocabulary(load_tokeniser(tokeniser.read_bytes(), max_tokens=128))
    distinct = sorted(set(texts))
    spread = distinct[:: max(1, math.ceil(len(distinct) / TEXTS_READ))]
    whole = np.array(list(map(vocabulary.whole_words, spread)))
    return float((whole < LEAST_WHOLE_WORDS).sum() / max(np.isfinite(whole).sum(), 1))
