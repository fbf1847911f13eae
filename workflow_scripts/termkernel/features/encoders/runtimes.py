"""Running an encoder: as an ONNX export, as our own BERT graph, or in sentence-transformers."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from typing import NamedTuple

import numpy as np

from termkernel.errors import TermKernelError
from termkernel.features.encoders.bert import INPUT, TOKEN_TABLE, bert_network, position_count
from termkernel.features.encoders.files import BERT_WEIGHTS, Source, read_config
from termkernel.features.encoders.graph import Network
from termkernel.features.encoders.tokenising import Tokenise, load_tokeniser

TOKENS_PER_BATCH = 512
# Both were chosen on the training files of the public corpora.
INNER_DEPTH = 2 / 3  # where the inner layer lies among the layers
OPENING_TOKENS = 2

# From texts and a number of threads to texts × parts × dimensions. The parts are the first of
# the PARTS: the output alone, or with inner layers all of them.
Run = Callable[[list[str], int], np.ndarray]


class Runtime(NamedTuple):
    run: Run
    tokenise: Tokenise


def export_runtime(
    network: bytes, tokeniser: bytes, max_tokens: int, prompt: str, pooling: str
) -> Runtime:
    session = Network(network, weights={}).session()
    tokenise = load_tokeniser(tokeniser, max_tokens)
    inputs = {entry.name: entry.shape for entry in session.get_inputs()}
    if unknown := inputs.keys() - {"input_ids", "attention_mask", "token_type_ids", "position_ids"}:
        name = min(unknown)
        raise TermKernelError(f"The encoder takes the input {name}, which termkernel cannot give.")
    budget = 1 if any(shape[:1] == [1] for shape in inputs.values()) else TOKENS_PER_BATCH

    def run_batch(ids: np.ndarray) -> np.ndarray:
        feed = {"input_ids": ids, "attention_mask": 1, "position_ids": np.arange(ids.shape[1])}
        try:
            output = session.run(None, {name: 0 * ids + feed.get(name, 0) for name in inputs})[0]
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise TermKernelError(
                f"The encoder failed on {ids.shape[1]} tokens; check encoder.max_tokens. {error}"
            ) from None
        if output.ndim == 2:  # the network has pooled its tokens itself
            return output[:, None]
        return output[:, :1] if pooling == "cls" else output.mean(axis=1, keepdims=True)

    def run(texts: list[str], threads: int) -> np.ndarray:
        return _in_batches([tokenise(prompt + text) for text in texts], run_batch, budget, threads)

    return Runtime(run, tokenise)


def bert_runtime(source: Source, max_tokens: int, inner_layers: bool, precision: str) -> Runtime:
    from safetensors.numpy import load_file

    folder = source.folder
    config = read_config(folder / "config.json")
    try:
        stored = load_file(folder / BERT_WEIGHTS)
        prefix = f"{config['model_type']}."
        stored = {name.removeprefix(prefix): weight for name, weight in stored.items()}
        token_table = stored[TOKEN_TABLE]
        network = bert_network(config, stored, precision)
    except KeyError as error:
        raise TermKernelError(f"The encoder in {folder} lacks {error}.") from None
    del stored
    session = network.session()
    layers = [output.name for output in session.get_outputs()]
    wanted = [layers[round(INNER_DEPTH * len(layers)) - 1], layers[-1]]

    trained_on = read_config(folder / "sentence_bert_config.json").get("max_seq_length")
    longest = min(max_tokens, trained_on or max_tokens, position_count(config))
    tokenise = load_tokeniser((folder / "tokenizer.json").read_bytes(), longest)
    first = len(tokenise(source.prompt.strip())) - 1  # after the prompt and the start's mark

    def run_batch(ids: np.ndarray) -> np.ndarray:
        inner, last = session.run(wanted, {INPUT: token_table[ids].astype(np.float32)})
        parts = [last, inner, inner[:, first : first + OPENING_TOKENS]] if inner_layers else [last]
        return np.stack([tokens.mean(axis=1) for tokens in parts], axis=1)

    def run(texts: list[str], threads: int) -> np.ndarray:
        tokens = [tokenise(source.prompt + text) for text in texts]
        return _in_batches(tokens, run_batch, TOKENS_PER_BATCH, threads)

    return Runtime(run, tokenise)


def library_runtime(source: Source, max_tokens: int) -> Runtime:
    import torch
    from sentence_transformers import SentenceTransformer

    try:
        loaded = SentenceTransformer(str(source.folder))  # on a GPU if there is one
    except Exception as error:
        raise TermKernelError(f"The encoder in {source.folder} cannot be loaded: {error}") from None
    loaded.max_seq_length = min(max_tokens, loaded.max_seq_length or max_tokens)

    def run(texts: list[str], threads: int) -> np.ndarray:
        torch.set_num_threads(threads)
        return loaded.encode(texts, prompt=source.prompt, show_progress_bar=False)[:, None]

    return Runtime(run, lambda text: list(loaded.tokenizer.encode(text, verbose=False)))


def _in_batches(
    tokens: list[list[int]],
    run_batch: Callable[[np.ndarray], np.ndarray],
    tokens_per_batch: int,
    threads: int,
) -> np.ndarray:
    """A batch has texts of one length: no padding, and no effect of one on another."""
    tokens = [each or [0] for each in tokens]
    lengths = np.array(list(map(len, tokens)))
    order = np.argsort(-lengths)  # no thread is left alone with a long text at the end
    most_tokens = min(tokens_per_batch, lengths.sum() / threads)  # a few texts are shared out too
    batches: list[np.ndarray] = []
    for _, alike in groupby((tokens[place] for place in order), len):
        ids = np.array(list(alike), np.int64)
        batches += np.array_split(ids, min(len(ids), math.ceil(ids.size / most_tokens)))
    with ThreadPoolExecutor(threads) as pool:
        return np.vstack(list(pool.map(run_batch, batches)))[np.argsort(order)]
