"""The view `embedding`: a sentence encoder's vectors."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from termkernel.progress import progress
from termkernel.views.encoder import Encoder
from termkernel.views.texts import Texts

# An English encoder knows over 0.9 of English words, 0.6 of German and 0.3 of Chinese ones.
FOREIGN = 0.55
FAMILIAR = 0.85
LEAST_TRUST = 0.001


@dataclass(frozen=True)
class Embedding:
    encoder: Encoder
    centre: np.ndarray | None = None
    trust: float = 1.0  # in training: how far the encoder knows the language

    def transform(self, texts: Texts) -> np.ndarray:
        vectors = _encoded(texts, self.encoder)[:, :-1]
        return np.ascontiguousarray(vectors if self.centre is None else vectors - self.centre)

    def stored(self) -> dict[str, Any]:
        return {"kind": "embedding", "centre": self.centre, **self.encoder.record}


def fit(texts: Texts, encoder: dict[str, Any], centre: bool) -> Embedding:
    shared = texts.once("encoder", lambda: Encoder(**encoder))
    encoded = _encoded(texts, shared)
    familiarity = np.ma.masked_invalid(encoded[:, -1]).mean() or 0
    trust = np.interp(familiarity, (FOREIGN, FAMILIAR), (0, 1)) ** 2
    mean = encoded[:, :-1].mean(axis=0) if centre else None
    return Embedding(shared, mean, max(float(trust), LEAST_TRUST))


def restore(centre: np.ndarray | None, **record: Any) -> Embedding:
    encoder = Encoder(record["model"], record["max_tokens"])
    encoder.record = record
    return Embedding(encoder, centre)


def _encoded(texts: Texts, encoder: Encoder) -> np.ndarray:
    """Encoding is slow, so only the texts that are asked for are encoded, and each once."""
    vectors = texts.once("embeddings", dict[str, np.ndarray])
    strings = texts.strings()
    if missing := [text for text in dict.fromkeys(strings) if text not in vectors]:
        made = encoder.encode(missing, texts.threads)
        shown = progress(made, "Embedding", len(missing), texts.verbose)
        vectors.update(zip(missing, shown, strict=True))
    return np.array([vectors[text] for text in strings], np.float64)
