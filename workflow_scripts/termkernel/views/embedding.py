"""The view `embedding`: a sentence encoder's vectors."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from termkernel.progress import progress
from termkernel.views.encoder import Encoder
from termkernel.views.texts import Texts


@dataclass(frozen=True)
class Embedding:
    encoder: Encoder

    def transform(self, texts: Texts) -> np.ndarray:
        """Encoding is slow, so only the rows that are asked for are encoded, and each once."""
        vectors = texts.once("embeddings", dict[int, np.ndarray])
        if missing := [row for row in texts.rows if row not in vectors]:
            made = self.encoder.encode([texts.collection[row] for row in missing], texts.threads)
            shown = progress(made, "Embedding", len(missing), texts.verbose)
            vectors.update(zip(missing, shown, strict=True))
        return np.array([vectors[row] for row in texts.rows], np.float64)

    def stored(self) -> dict[str, Any]:
        network, tokeniser = self.encoder.files
        encoder = {"model": self.encoder.model, "max_tokens": self.encoder.max_tokens}
        return {"kind": "embedding", **encoder, "network": network, "tokeniser": tokeniser}


def fit(texts: Texts, encoder: dict[str, Any]) -> Embedding:
    return Embedding(texts.once("encoder", lambda: Encoder(**encoder)))


def restore(model: str, max_tokens: int, network: bytes, tokeniser: bytes) -> Embedding:
    encoder = Encoder(model, max_tokens)
    encoder.files = network, tokeniser
    return Embedding(encoder)
