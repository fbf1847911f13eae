"""Embeddings that are computed once for each text."""

import hashlib
import random
import uuid
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np

from termkernel.progress import progress
from termkernel.storage.arrays import write_arrays

TEXTS_PER_SHARD = 512


def embed_through_store(
    texts: Sequence[str], store: Path, encode: Callable[[list[str]], Iterable[np.ndarray]]
) -> np.ndarray:
    """Encode only the texts that the folder `store` lacks, and add them to it.

    Jobs that run at once pick missing texts at random and read each other's shards, so they share
    the work without a lock; a job that is killed loses at most one shard.
    """
    keys = [hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32] for text in texts]
    missing = dict(zip(keys, texts, strict=True))
    vectors: dict[str, np.ndarray] = {}
    read: set[Path] = set()

    def read_new_shards() -> None:
        for shard in set(store.glob("*.npz")) - read:
            read.add(shard)
            with np.load(shard) as arrays:
                for key, vector in zip(arrays["keys"].tolist(), arrays["vectors"], strict=True):
                    if missing.pop(key, None) is not None:
                        vectors[key] = vector

    read_new_shards()
    with progress(None, "Embedding texts", len(missing)) as bar:
        while waiting := len(missing):
            chosen = random.sample(list(missing), min(waiting, TEXTS_PER_SHARD))
            encoded = list(encode([missing[key] for key in chosen]))
            write_arrays(store / f"{uuid.uuid4().hex}.npz", {"keys": chosen, "vectors": encoded})
            read_new_shards()
            bar.update(waiting - len(missing))
    return np.array([vectors[key] for key in keys])
