"""The view `embedding`: a sentence encoder on ONNX Runtime."""

import json
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from termkernel.errors import TermKernelError
from termkernel.progress import progress
from termkernel.views.encoder_files import find_encoder, require_extra
from termkernel.views.texts import Texts

# No tokeniser needs more characters than this for a token, so the rest of a text is not read.
CHARACTERS_PER_TOKEN = 40


@dataclass
class Encoder:
    """The mean of the token vectors of a text's beginning, at unit length."""

    model: str  # a folder, or a name on the Hugging Face Hub
    max_tokens: int

    @cached_property
    def files(self) -> tuple[bytes, bytes]:
        require_extra()
        network, tokeniser = find_encoder(self.model)
        return network.read_bytes(), tokeniser.read_bytes()

    def transform(self, texts: Texts) -> np.ndarray:
        """Encoding is slow, so only the rows that are asked for are encoded, and each once."""
        vectors = texts.once("embeddings", dict[int, np.ndarray])
        if missing := [row for row in texts.rows if row not in vectors]:
            made = self.encode([texts.collection[row] for row in missing], texts.threads)
            shown = progress(made, "Embedding", len(missing), texts.verbose)
            vectors.update(zip(missing, shown, strict=True))
        return np.array([vectors[row] for row in texts.rows], np.float64)

    def stored(self) -> dict[str, Any]:
        files = dict(zip(("network", "tokeniser"), self.files, strict=True))
        return {"kind": "embedding", "model": self.model, "max_tokens": self.max_tokens, **files}

    def encode(self, texts: Sequence[str], threads: int = 1) -> Iterator[np.ndarray]:
        """Each text runs alone on one thread: no padding, and no effect of one on another."""
        session, tokeniser = self._runtime
        names = [entry.name for entry in session.get_inputs()]

        def encode_one(text: str) -> np.ndarray:
            beginning = text[: self.max_tokens * CHARACTERS_PER_TOKEN]
            ids = np.array([list(tokeniser.encode(beginning).ids) or [0]], np.int64)
            feed = {name: np.full_like(ids, name == "attention_mask") for name in names}
            try:
                (output, *_) = session.run(None, {**feed, "input_ids": ids})
            except Exception as error:  # ONNX Runtime's errors share no narrower base
                raise TermKernelError(
                    f"The encoder failed on {ids.size} tokens; check encoder.max_tokens. {error}"
                ) from None
            vector = output[0].mean(axis=0) if output.ndim == 3 else output[0]
            return (vector / max(np.linalg.norm(vector), 1e-12)).astype(np.float32)

        with ThreadPoolExecutor(threads) as pool:
            yield from pool.map(encode_one, texts)

    def __getstate__(self) -> dict[str, object]:
        return {key: value for key, value in vars(self).items() if key != "_runtime"}

    @cached_property
    def _runtime(self) -> tuple[Any, Any]:
        require_extra()
        import onnxruntime
        from tokenizers import Tokenizer

        network, vocabulary = self.files
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        cut = {"max_length": self.max_tokens, "strategy": "LongestFirst", "direction": "Right"}
        unpadded = {"padding": None, "truncation": {**cut, "stride": 0}}
        try:
            session = onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
            tokeniser = Tokenizer.from_str(json.dumps(json.loads(vocabulary) | unpadded))
        except Exception as error:
            raise TermKernelError(f"The encoder's files cannot be loaded: {error}") from None
        # From version 1 on, `tokenizers` encodes only after compiling.
        return session, tokeniser.compile() if hasattr(tokeniser, "compile") else tokeniser


def fit(texts: Texts, encoder: dict[str, Any]) -> Encoder:
    return texts.once("encoder", lambda: Encoder(**encoder))


def restore(model: str, max_tokens: int, network: bytes, tokeniser: bytes) -> Encoder:
    encoder = Encoder(model, max_tokens)
    encoder.files = network, tokeniser
    return encoder
