"""The view `embedding`: one part of a sentence encoder's vectors."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from termkernel.features.encoders.encoder import Encoder
from termkernel.features.texts import Texts
from termkernel.progress import progress

# An English encoder knows over 0.9 of English words, 0.6 of German and 0.3 of Chinese ones.
FOREIGN = 0.55
FAMILIAR = 0.85
LEAST_TRUST = 0.001


@dataclass(frozen=True)
class Embedding:
    encoder: Encoder
    part: str = "output"
    centre: np.ndarray | None = None
    trust: float = 1.0  # in training: how far the encoder knows the language

    def transform(self, texts: Texts) -> np.ndarray:
        vectors = _part(texts, self.encoder, self.part)
        if self.centre is not None:
            vectors -= self.centre
        if not self.encoder.inner_layers:
            return vectors
        # With three vectors to a text, a model file would be too large in full precision.
        return vectors.astype(np.float16).astype(np.float64)

    def stored(self) -> dict[str, Any]:
        own = {"kind": "embedding", "part": self.part, "centre": self.centre}
        return own | self.encoder.record


def fit(texts: Texts, encoder: dict[str, Any], part: str, centre: bool) -> Embedding:
    wanted = Encoder(**encoder)
    shared = texts.once("encoders", dict[str, Encoder]).setdefault(wanted.key, wanted)
    familiarity = np.ma.masked_invalid([each[-1] for each in _encoded(texts, shared)])
    trust = np.interp(familiarity.mean(dtype=float) or 0, (FOREIGN, FAMILIAR), (0, 1)) ** 2
    mean = _part(texts, shared, part).mean(axis=0) if centre else None
    return Embedding(shared, part, mean, max(float(trust), LEAST_TRUST))


def restore(part: str, centre: np.ndarray | None, **record: Any) -> Embedding:
    return Embedding(Encoder.restore(record), part, centre)


def _part(texts: Texts, encoder: Encoder, part: str) -> np.ndarray:
    encoded = _encoded(texts, encoder)
    columns = encoder.columns(part, len(encoded[0]))
    return np.array([each[columns] for each in encoded], np.float64)


def _encoded(texts: Texts, encoder: Encoder) -> list[np.ndarray]:
    """Encoding is slow, so only the texts that are asked for are encoded, and each once."""
    vectors = texts.known_vectors(encoder.key)
    strings = texts.strings()
    if missing := [text for text in dict.fromkeys(strings) if text not in vectors]:
        made = encoder.encode_through_cache(missing, texts.threads)
        shown = progress(made, "Embedding", len(missing), texts.verbose)
        vectors.update(zip(missing, shown, strict=True))
    return [vectors[text] for text in strings]
