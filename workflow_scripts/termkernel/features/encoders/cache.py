"""Vectors that are kept on disk from one run to the next, in an SQLite file without any text."""

import hashlib
import math
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager

import numpy as np

from termkernel.errors import TermKernelError, warn
from termkernel.io.cache import cache_folder

LIMIT = "TERMKERNEL_VECTOR_CACHE_MB"
USUAL_MEGABYTES = 1000
TEXTS_AT_ONCE = 512  # so many are lost if the run is stopped
SECONDS_TO_WAIT = 30  # for another process's write
CHECKSUM_BYTES = 4

Encode = Callable[[list[str]], Iterable[np.ndarray]]


def through_cache(texts: Sequence[str], encoder: str, encode: Encode) -> Iterator[np.ndarray]:
    """Yield each text's vector, and encode only those that the cache lacks.

    `encoder` stands for all that decides a vector but the text.
    """
    cache = _Cache(_limit_in_bytes())
    for start in range(0, len(texts), TEXTS_AT_ONCE):
        part = texts[start : start + TEXTS_AT_ONCE]
        keys = [_key(encoder, text) for text in part]
        vectors = cache.read(keys)
        missing = {key: text for key, text in zip(keys, part, strict=True) if key not in vectors}
        if missing:
            made = dict(zip(missing, encode(list(missing.values())), strict=True))
            cache.write(made)
            vectors |= made
        yield from (vectors[key] for key in keys)


class _Cache:
    """SQLite's locks let several processes share it. The oldest vectors make room for new ones."""

    def __init__(self, limit: float) -> None:
        self._limit = limit
        self._is_on = limit > 0
        self._path = cache_folder() / "vectors.sqlite"
        self._has_shown_damage = False

    def read(self, keys: list[bytes]) -> dict[bytes, np.ndarray]:
        rows = []
        if self._is_on:
            marks = ", ".join("?" * len(keys))
            with self._giving_up_on_errors(), closing(self._connect()) as database:
                query = f"SELECT key, vector FROM vectors WHERE key IN ({marks})"
                rows = database.execute(query, keys).fetchall()
        intact = [(key, stored) for key, stored in rows if _is_intact(key, stored)]
        if len(intact) < len(rows) and not self._has_shown_damage:
            self._has_shown_damage = True
            warn(f"Some vectors in the cache {self._path} are damaged, and are encoded anew.")
        return {key: np.frombuffer(stored[CHECKSUM_BYTES:], np.float32) for key, stored in intact}

    def write(self, vectors: dict[bytes, np.ndarray]) -> None:
        if not self._is_on:
            return
        rows = [
            (key, _sealed(key, each.astype(np.float32).tobytes())) for key, each in vectors.items()
        ]
        with self._giving_up_on_errors(), closing(self._connect()) as database, database:
            database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
            self._make_room(database, vector_bytes=len(rows[0][1]))

    def _make_room(self, database: sqlite3.Connection, vector_bytes: int) -> None:
        used = (
            "SELECT (page_count - freelist_count) * page_size "
            "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        )
        oldest = "SELECT rowid FROM vectors ORDER BY rowid LIMIT ?"
        while (excess := database.execute(used).fetchone()[0] - self._limit) > 0:
            count = math.ceil(excess / vector_bytes)
            deleted = database.execute(f"DELETE FROM vectors WHERE rowid IN ({oldest})", [count])
            if not deleted.rowcount:
                return

    def _connect(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._path.touch(0o600)  # a vector betrays what its text is about
        database = sqlite3.connect(self._path, SECONDS_TO_WAIT, isolation_level="IMMEDIATE")
        if not self._path.stat().st_size:
            database.execute("PRAGMA auto_vacuum = FULL")  # so that the file shrinks too
        database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, vector BLOB)")
        return database

    @contextmanager
    def _giving_up_on_errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            self._is_on = False
            warn(
                f"The cache of vectors, {self._path}, cannot be used ({error}), so texts are "
                f"encoded anew. Delete it, move it with TERMKERNEL_CACHE, or set {LIMIT}=0."
            )


def _key(encoder: str, text: str) -> bytes:
    return hashlib.sha256(f"{encoder}\0{text}".encode(errors="surrogatepass")).digest()[:16]


def _sealed(key: bytes, vector: bytes) -> bytes:
    """SQLite checks no content. The checksum covers the key too, for a vector in the wrong row."""
    return zlib.crc32(key + vector).to_bytes(CHECKSUM_BYTES) + vector


def _is_intact(key: object, stored: object) -> bool:
    if not (isinstance(key, bytes) and isinstance(stored, bytes)):
        return False
    return stored == _sealed(key, stored[CHECKSUM_BYTES:])


def _limit_in_bytes() -> float:
    given = os.environ.get(LIMIT, "").strip() or str(USUAL_MEGABYTES)
    if not given.isdecimal():
        raise TermKernelError(f"{LIMIT} is '{given}'. Give whole megabytes, or 0 for no cache.")
    return int(given) * 1e6
