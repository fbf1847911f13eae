"""A sentence encoder: from texts to vectors, of one part or several from the same pass."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, fields
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

import numpy as np

from termkernel.config.method import PARTS, short_name
from termkernel.errors import TermKernelError
from termkernel.features.encoders import hub
from termkernel.features.encoders.cache import through_cache
from termkernel.features.encoders.files import BERT, EXPORT, Source, find_encoder
from termkernel.features.encoders.language import Vocabulary
from termkernel.features.encoders.precision import precision_here, settled_precision
from termkernel.features.encoders.runtimes import (
    Runtime,
    bert_runtime,
    export_runtime,
    library_runtime,
)
from termkernel.features.encoders.windows import Windows, trained_window
from termkernel.io.digest import digest

# Raise it with any change to what `encode` yields, so that no older cached vector is used.
VECTORS_VERSION = 2
TEXTS_AT_ONCE = 512


@dataclass
class Encoder:
    """The fields are the settings. Nothing is loaded until it is needed."""

    model: str
    max_tokens: int  # the most that are read of a text
    prompt: str = "auto"
    pooling: str = "auto"
    inner_layers: bool = False
    precision: str = "auto"
    window: int | None = None  # the most that are read at once, if not as the encoder's files say

    @classmethod
    def restore(cls, record: dict[str, Any]) -> Self:
        encoder = cls(*(record[field.name] for field in fields(cls)))
        encoder.record = record
        if record["runtime"] != EXPORT:
            encoder.recorded_source()  # a missing one must show now, and not at the first new text
        return encoder

    @property
    def key(self) -> str:
        """The same for encoders with the same settings."""
        return digest(astuple(self))

    @cached_property
    def record(self) -> dict[str, Any]:
        """What a model file holds: an ONNX export whole, and of any other what identifies it."""
        hub.require_extra()
        source = find_encoder(self.model, self.prompt, self.pooling, self.inner_layers)
        record: dict[str, Any] = {
            "model": self.model,
            "max_tokens": self.max_tokens,
            "inner_layers": self.inner_layers,
            "precision": settled_precision(source, self.precision),
            "window": min(self.window or trained_window(source.folder), self.max_tokens),
            **source.described(),
        }
        if source.runtime == EXPORT:
            network, tokeniser = ((source.folder / file).read_bytes() for file in source.files)
            return record | {"network": network, "tokeniser": tokeniser}
        if hub.is_folder(self.model):
            return record | {"model": str(source.folder.absolute())}
        return record

    @property
    def precision_here(self) -> str:
        """The record's, unless this processor is unfit for it."""
        return precision_here(self.record["precision"])

    def recorded_source(self) -> Source:
        """The files that the `record` names, of an encoder that is not in it."""
        hub.require_extra()
        record = self.record
        model = record["model"]
        if Path(model).is_absolute() and not hub.is_folder(model):  # trained on another machine
            model = str(hub.copy_of(short_name(model)) or model)
        source = find_encoder(
            model,
            record["prompt"],
            record["pooling"],
            inner_layers=record["runtime"] == BERT,  # then no export will do
            revision=record["revision"],
        )
        if source.sha256() != record["sha256"]:
            raise TermKernelError(
                f"The encoder in {source.folder} has changed since training. Restore it, or fit "
                "again."
            )
        return source

    def encode(self, texts: Sequence[str], threads: int = 1) -> Iterator[np.ndarray]:
        """Yield for each text its parts, each at unit length, and its familiarity, end to end."""
        for start in range(0, len(texts), TEXTS_AT_ONCE):
            # A tokeniser refuses a lone surrogate, such as half an emoji.
            some = [
                x.encode(errors="replace").decode() for x in texts[start : start + TEXTS_AT_ONCE]
            ]
            windows = list(map(self._windows.of, some))
            # Replies quote each other, and the texts of an explanation differ in one word.
            different = list(dict.fromkeys(each.text for own in windows for each in own))
            parts = dict(zip(different, _unit(self._runtime.run(different, threads)), strict=True))
            for text, own in zip(some, windows, strict=True):
                whole = _pooled(np.array([parts[x.text] for x in own]), [x.weight for x in own])
                yield np.append(whole, self.familiarity(text)).astype(np.float32)

    def joined(self, encoded: Sequence[np.ndarray], weights: Sequence[float]) -> np.ndarray:
        """What `encode` yields of a text's pieces, as one. The first has the text's own words."""
        if len(encoded) == 1:
            return encoded[0]
        parts = np.array(encoded)[:, :-1].reshape(len(encoded), self._part_count, -1)
        return np.append(_pooled(parts, weights), encoded[0][-1])

    def encode_through_cache(self, texts: Sequence[str], threads: int = 1) -> Iterator[np.ndarray]:
        if not self.record["sha256"]:  # the first model format did not say which encoder it holds
            return self.encode(texts, threads)
        deciding = ("sha256", "max_tokens", "window", "prompt", "pooling", "inner_layers")
        identity = digest(
            [VECTORS_VERSION, self.precision_here, *(self.record[key] for key in deciding)]
        )
        return through_cache(texts, identity, partial(self.encode, threads=threads))

    def columns(self, part: str, encoded_width: int) -> slice:
        """Where a part lies in what `encode` yields."""
        width = (encoded_width - 1) // self._part_count
        start = PARTS.index(part) * width
        return slice(start, start + width)

    def familiarity(self, text: str) -> float:
        return self._vocabulary.familiarity(text)

    def is_legible(self, text: str) -> bool:
        return self._vocabulary.is_legible(text)

    def __getstate__(self) -> dict[str, object]:
        return {key: value for key, value in vars(self).items() if not key.startswith("_")}

    @property
    def _part_count(self) -> int:
        return len(PARTS) if self.inner_layers else 1

    @cached_property
    def _windows(self) -> Windows:
        record = self.record
        return Windows(self._runtime.tokenise, record["prompt"], record["window"], self.max_tokens)

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self._runtime.tokenise)

    @cached_property
    def _runtime(self) -> Runtime:
        hub.require_extra()
        record = self.record
        if record["runtime"] == EXPORT:
            network, tokeniser = record["network"], record["tokeniser"]
            prompt, pooling = record["prompt"], record["pooling"]
            return export_runtime(network, tokeniser, record["window"], prompt, pooling)
        if record["runtime"] == BERT:
            source = self.recorded_source()
            return bert_runtime(source, record["window"], self.inner_layers, self.precision_here)
        return library_runtime(self.recorded_source(), record["window"])


def _pooled(parts: np.ndarray, weights: Sequence[float]) -> np.ndarray:
    """From pieces × parts × dimensions to their weighted mean. A text opens only once."""
    if len(parts) == 1:
        return parts[0]
    mean = _unit(np.average(parts, axis=0, weights=weights)).astype(parts.dtype)
    opening = PARTS.index("opening")
    mean[opening:] = parts[0, opening:]
    return mean


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12)
