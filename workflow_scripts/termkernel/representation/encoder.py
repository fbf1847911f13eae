"""A sentence encoder on ONNX Runtime."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from termkernel.errors import TermKernelError
from termkernel.representation.encoder_files import require_extra

# No tokeniser needs more characters than this for a token, so the rest of a text is not read.
CHARACTERS_PER_TOKEN = 40


@dataclass(frozen=True)
class Encoder:
    """The mean of the token vectors of a text's beginning, at unit length."""

    network: bytes
    tokeniser: bytes
    max_tokens: int

    @classmethod
    def read(cls, network: Path, tokeniser: Path, max_tokens: int) -> Self:
        return cls(network.read_bytes(), tokeniser.read_bytes(), max_tokens)

    def encode(self, texts: Sequence[str], threads: int = 1) -> np.ndarray:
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
            return vector / max(np.linalg.norm(vector), 1e-12)

        with ThreadPoolExecutor(threads) as pool:
            return np.array(list(pool.map(encode_one, texts)), np.float32)

    def __getstate__(self) -> dict[str, object]:
        return {key: value for key, value in vars(self).items() if key != "_runtime"}

    @cached_property
    def _runtime(self) -> tuple[Any, Any]:
        require_extra()
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        cut = {"max_length": self.max_tokens, "strategy": "LongestFirst", "direction": "Right"}
        unpadded = {"padding": None, "truncation": {**cut, "stride": 0}}
        try:
            session = onnxruntime.InferenceSession(self.network, options, ["CPUExecutionProvider"])
            tokeniser = Tokenizer.from_str(json.dumps(json.loads(self.tokeniser) | unpadded))
        except Exception as error:
            raise TermKernelError(f"The encoder's files cannot be loaded: {error}") from None
        # From version 1 on, `tokenizers` encodes only after compiling.
        return session, tokeniser.compile() if hasattr(tokeniser, "compile") else tokeniser
