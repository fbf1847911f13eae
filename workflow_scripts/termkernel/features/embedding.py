"""The view `embedding`: one part of a sentence encoder's vectors."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from termkernel.config.method import Encoded
from termkernel.features.encoders.encoder import Encoder
from termkernel.features.encoders.reader import Piece, Reader
from termkernel.features.texts import Texts
from termkernel.parameters import key
from termkernel.progress import progress

# An English encoder knows over 0.9 of English words, 0.6 of German and 0.3 of Chinese ones.
FOREIGN = 0.55
FAMILIAR = 0.85
LEAST_TRUST = 0.001


@dataclass(frozen=True)
class Embedding:
    encoder: Encoder
    reader: Reader | None  # without one, the encoder is given each text as it stands
    part: str = "output"
    centre: np.ndarray | None = None
    trust: float = 1.0  # in training: how far the encoder knows the language

    def transform(self, texts: Texts) -> np.ndarray:
        vectors = self._part(texts)
        if self.centre is not None:
            vectors -= self.centre
        if not self.encoder.inner_layers:
            return vectors
        # With three vectors to a text, a model file would be too large in full precision.
        return vectors.astype(np.float16).astype(np.float64)

    def own_words(self, texts: Texts) -> list[str]:
        """Each text without its markup and boilerplate."""
        return [pieces[0].text for pieces in self._pieces(texts)]

    def are_legible(self, texts: Texts) -> np.ndarray:
        """Marks the texts whose own words are in a language that the encoder knows."""
        return np.array(list(map(self.encoder.is_legible, self.own_words(texts))), bool)

    def stored(self) -> dict[str, Any]:
        reader = self.reader and self.reader.stored()
        own = {"kind": "embedding", "part": self.part, "centre": self.centre, "reader": reader}
        return own | self.encoder.record

    def fitted_on(self, texts: Texts, centre: bool) -> Self:
        familiarity = np.ma.masked_invalid([each[-1] for each in self._encoded(texts)])
        trust = np.interp(familiarity.mean(dtype=float) or 0, (FOREIGN, FAMILIAR), (0, 1)) ** 2
        mean = self._part(texts).mean(axis=0) if centre else None
        return replace(self, centre=mean, trust=max(float(trust), LEAST_TRUST))

    def _part(self, texts: Texts) -> np.ndarray:
        encoded = self._encoded(texts)
        columns = self.encoder.columns(self.part, len(encoded[0]))
        return np.array([each[columns] for each in encoded], np.float64)

    def _encoded(self, texts: Texts) -> list[np.ndarray]:
        """Encoding is slow, so only the pieces that are asked for are encoded, and each once."""
        vectors = texts.known_vectors(self.encoder.key)
        pieces = self._pieces(texts)
        wanted = dict.fromkeys(piece.text for own in pieces for piece in own)
        if missing := [text for text in wanted if text not in vectors]:
            made = self.encoder.encode_through_cache(missing, texts.threads)
            shown = progress(made, "Embedding", len(missing), texts.verbose)
            vectors.update(zip(missing, shown, strict=True))
        return [
            self.encoder.joined([vectors[x.text] for x in own], [x.weight for x in own])
            for own in pieces
        ]

    def _pieces(self, texts: Texts) -> list[list[Piece]]:
        if not self.reader:
            return [[Piece(text)] for text in texts.strings()]
        read = texts.once(("pieces", self.reader.key), dict[str, list[Piece]])
        strings = texts.strings()
        read.update({text: self.reader.pieces(text) for text in set(strings) - read.keys()})
        return [read[text] for text in strings]


@dataclass(frozen=True)
class Options(Encoded):
    centre: bool = key(False)

    def fit(self, texts: Texts, pool: Texts | None = None) -> Embedding:
        """Boilerplate is found in the `pool`, so that all its samples have the same vectors."""
        wanted = Encoder(**vars(self.encoder))
        shared = texts.once("encoders", dict[str, Encoder]).setdefault(wanted.key, wanted)
        return Embedding(shared, _reader_of(pool or texts), self.part).fitted_on(texts, self.centre)


def _reader_of(pool: Texts) -> Reader:
    return pool.once(("reader", pool.rows.tobytes()), lambda: Reader.fit(pool.strings()))


def restore(
    part: str, centre: np.ndarray | None, reader: dict[str, Any] | None, **record: Any
) -> Embedding:
    return Embedding(Encoder.restore(record), Reader(**reader) if reader else None, part, centre)
