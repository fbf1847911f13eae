"""A run's embeddings: computed once for each text, and handed to each cell in a file.

Every cell imports this, so it must not import an encoder: installing one would rerun them all.
"""

import hashlib
import random
import uuid
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np

from termkernel.config.method import EncoderChoice, Method
from termkernel.features.texts import Texts
from termkernel.io.arrays import read_tree, write_arrays
from termkernel.progress import progress

TEXTS_PER_SHARD = 512


def read_embeddings(path: Path | None, method: Method, texts: Texts) -> Method:
    """Hand the vectors in a cell's file to `texts`, and return the method with their encoders."""
    if not path:
        return method
    stored = read_tree(path)
    for each in stored["encoders"]:
        known = texts.known_vectors(each["key"])
        known.update(zip(stored["pieces"], each["vectors"], strict=True))
    return EncoderChoice(**stored["choice"]).applied_to(method)


def embed_through_store(
    texts: Sequence[str], store: Path, encode: Callable[[list[str]], Iterable[np.ndarray]]
) -> np.ndarray:
    """Encode only the texts that the folder `store` lacks, and add them to it.

    Jobs that run at once pick missing texts at random and read each other's shards, so they share
    the work without a lock; a job that is killed loses at most one shard. The user's cache of
    vectors would not do, since a cluster's file system may have no locks.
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
