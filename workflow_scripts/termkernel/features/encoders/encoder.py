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
from termkernel.io.digest import digest

# Raise it with any change to what `encode` yields, so that no older cached vector is used.
VECTORS_VERSION = 1
# No tokeniser needs more characters than this for a token, so the rest of a text is not read.
CHARACTERS_PER_TOKEN = 40
TEXTS_AT_ONCE = 512


@dataclass
class Encoder:
    """The fields are the settings. Nothing is loaded until it is needed."""

    model: str
    max_tokens: int
    prompt: str = "auto"
    pooling: str = "auto"
    inner_layers: bool = False
    precision: str = "auto"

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
        longest = self.max_tokens * CHARACTERS_PER_TOKEN
        for start in range(0, len(texts), TEXTS_AT_ONCE):
            some = texts[start : start + TEXTS_AT_ONCE]
            # A tokeniser refuses a lone surrogate, such as half an emoji.
            readable = [text[:longest].encode(errors="replace").decode() for text in some]
            parts = self._runtime.run(readable, threads)
            parts /= np.linalg.norm(parts, axis=2, keepdims=True).clip(1e-12)
            known = list(map(self.familiarity, some))
            yield from np.column_stack([parts.reshape(len(some), -1), known]).astype(np.float32)

    def encode_through_cache(self, texts: Sequence[str], threads: int = 1) -> Iterator[np.ndarray]:
        if not self.record["sha256"]:  # the first model format did not say which encoder it holds
            return self.encode(texts, threads)
        deciding = ("sha256", "max_tokens", "prompt", "pooling", "inner_layers")
        identity = digest(
            [VECTORS_VERSION, self.precision_here, *(self.record[key] for key in deciding)]
        )
        return through_cache(texts, identity, partial(self.encode, threads=threads))

    def columns(self, part: str, encoded_width: int) -> slice:
        """Where a part lies in what `encode` yields."""
        width = (encoded_width - 1) // (len(PARTS) if self.inner_layers else 1)
        start = PARTS.index(part) * width
        return slice(start, start + width)

    def familiarity(self, text: str) -> float:
        return self._vocabulary.familiarity(text)

    def __getstate__(self) -> dict[str, object]:
        return {key: value for key, value in vars(self).items() if not key.startswith("_")}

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
            return export_runtime(network, tokeniser, self.max_tokens, prompt, pooling)
        if record["runtime"] == BERT:
            source = self.recorded_source()
            return bert_runtime(source, self.max_tokens, self.inner_layers, self.precision_here)
        return library_runtime(self.recorded_source(), self.max_tokens)
