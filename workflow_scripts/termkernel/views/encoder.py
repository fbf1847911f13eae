"""A sentence encoder: light ones run on ONNX Runtime, and all others in sentence-transformers."""

import json
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import groupby
from typing import Any

import numpy as np
import regex

from termkernel.errors import TermKernelError
from termkernel.views.encoder_files import LIBRARY, find_encoder, require_extra

# No tokeniser needs more characters than this for a token, so the rest of a text is not read.
CHARACTERS_PER_TOKEN = 40
TEXTS_AT_ONCE = 512
TOKENS_PER_BATCH = 512
CHARACTERS_FOR_FAMILIARITY = 600
# Syllabaries are left out: a vocabulary holds all their few signs, whatever language it knows.
_WORD = regex.compile(r"\p{Han}|[[\p{L}\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}]]+", regex.V1)
Tokenise = Callable[[str], list[int]]
Run = Callable[[list[str], int], np.ndarray]  # texts and threads → vectors


@dataclass
class Encoder:
    """The fields are the settings. Nothing is loaded until it is needed."""

    model: str
    max_tokens: int
    prompt: str = "auto"
    pooling: str = "auto"

    @cached_property
    def record(self) -> dict[str, Any]:
        """What a model file holds: an ONNX encoder whole, and of any other what identifies it."""
        require_extra()
        source = find_encoder(self.model, self.prompt, self.pooling)
        names = () if source.pooling == LIBRARY else ("network", "tokeniser")
        return {
            "model": self.model if source.revision or names else str(source.folder.absolute()),
            "max_tokens": self.max_tokens,
            "prompt": source.prompt,
            "pooling": source.pooling,
            "revision": source.revision,
            "sha256": source.sha256(),
            **{
                n: (source.folder / file).read_bytes()
                for n, file in zip(names, source.files, strict=False)
            },
        }

    def encode(self, texts: Sequence[str], threads: int = 1) -> Iterator[np.ndarray]:
        """Yield each text's unit vector, with its `familiarity` as one more number."""
        run = self._runtime[0]
        longest = self.max_tokens * CHARACTERS_PER_TOKEN
        for start in range(0, len(texts), TEXTS_AT_ONCE):
            part = texts[start : start + TEXTS_AT_ONCE]
            vectors = run([self.record["prompt"] + text[:longest] for text in part], threads)
            lengths = np.c_[[max(np.linalg.norm(vector), 1e-12) for vector in vectors]]
            known = list(map(self.familiarity, part))
            yield from np.column_stack([vectors / lengths, known]).astype(np.float32)

    def familiarity(self, text: str) -> float:
        """The share of the words that the encoder's vocabulary holds whole or in long pieces."""
        words = _WORD.findall(text[:CHARACTERS_FOR_FAMILIARITY].lower())
        return sum(map(self._knows, words)) / len(words) if words else np.nan

    def __getstate__(self) -> dict[str, object]:
        return {key: value for key, value in vars(self).items() if not key.startswith("_")}

    @cached_property
    def _knows(self) -> Callable[[str], bool]:
        tokenise = self._runtime[1]
        marks = set(tokenise(""))
        unknown = [token for token in tokenise("𐌀") if token not in marks][-1:]  # Old Italic

        @cache
        def knows(word: str) -> bool:
            tokens = [token for token in tokenise(word) if token not in marks]
            most = 2 if len(word) == 1 else -(-len(word) // 4)
            return len(tokens) <= most and not set(unknown) & set(tokens)

        return knows

    @cached_property
    def _runtime(self) -> tuple[Run, Tokenise]:
        require_extra()
        return (_in_library if self.record["pooling"] == LIBRARY else _on_onnx)(**self.record)


def _in_library(
    model: str, max_tokens: int, prompt: str, sha256: str, **where: Any
) -> tuple[Run, Tokenise]:
    source = find_encoder(model, prompt, **where)
    if source.sha256() != sha256:
        raise TermKernelError(
            f"The encoder {model} has changed since training. Restore it, or fit again."
        )
    import torch
    from sentence_transformers import SentenceTransformer

    try:
        loaded = SentenceTransformer(str(source.folder))  # on a GPU if there is one
    except Exception as error:
        raise TermKernelError(f"The encoder {model} cannot be loaded: {error}") from None
    loaded.max_seq_length = min(max_tokens, loaded.max_seq_length or max_tokens)

    def run(texts: list[str], threads: int) -> np.ndarray:
        torch.set_num_threads(threads)
        bare = [text.removeprefix(prompt) for text in texts]  # some poolings skip the prompt
        return loaded.encode(bare, prompt=prompt, show_progress_bar=False)

    return run, lambda text: list(loaded.tokenizer.encode(text))


def _on_onnx(
    network: bytes, tokeniser: bytes, max_tokens: int, pooling: str, **_: Any
) -> tuple[Run, Tokenise]:
    import onnxruntime
    from tokenizers import Tokenizer

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    cut = {"max_length": max_tokens, "strategy": "LongestFirst", "direction": "Right", "stride": 0}
    try:
        session = onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
        unpadded = json.loads(tokeniser) | {"padding": None, "truncation": cut}
        loaded: Any = Tokenizer.from_str(json.dumps(unpadded))
    except Exception as error:
        raise TermKernelError(f"The encoder's files cannot be loaded: {error}") from None
    # From version 1 on, `tokenizers` encodes only after compiling.
    loaded = loaded.compile() if hasattr(loaded, "compile") else loaded
    inputs = {entry.name: entry.shape for entry in session.get_inputs()}
    if unknown := inputs.keys() - {"input_ids", "attention_mask", "token_type_ids", "position_ids"}:
        name = min(unknown)
        raise TermKernelError(f"The encoder takes the input {name}, which termkernel cannot give.")
    budget = 1 if any(shape[:1] == [1] for shape in inputs.values()) else TOKENS_PER_BATCH

    def tokenise(text: str) -> list[int]:
        return list(loaded.encode(text).ids)

    def run_batch(ids: np.ndarray) -> np.ndarray:
        feed = {"input_ids": ids, "attention_mask": 1, "position_ids": np.arange(ids.shape[1])}
        try:
            output = session.run(None, {name: 0 * ids + feed.get(name, 0) for name in inputs})[0]
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise TermKernelError(
                f"The encoder failed on {ids.shape[1]} tokens; check encoder.max_tokens. {error}"
            ) from None
        if output.ndim == 2:  # the network has pooled its tokens itself
            return output
        return output[:, 0] if pooling == "cls" else output.mean(1)

    def run(texts: list[str], threads: int) -> np.ndarray:
        """A batch has texts of one length: no padding, and no effect of one on another."""
        tokens = [tokenise(text) or [0] for text in texts]
        order = np.argsort(list(map(len, tokens)))
        batches: list[np.ndarray] = []
        for _, alike in groupby((tokens[place] for place in order), len):
            ids = np.array(list(alike), np.int64)
            batches += np.array_split(ids, min(len(ids), -(-ids.size // budget)))
        with ThreadPoolExecutor(threads) as pool:
            return np.vstack(list(pool.map(run_batch, batches)))[np.argsort(order)]

    return run, tokenise
