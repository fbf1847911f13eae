"""Finding the character n-grams of a whole batch among a model's terms.

A batch has a hundred n-grams to a text, and looking each up in a large dictionary would take half
of the time to predict. Here NumPy cuts and searches them, once for each distinct run.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import sparse

from termkernel.views.tokeniser import CHARACTER_MARK, Tokeniser


class NgramIndex:
    """The terms of a tokeniser that has nothing but character n-grams."""

    def __init__(self, tokeniser: Tokeniser, terms: Sequence[str]) -> None:
        self._tokeniser = tokeniser
        self._width = len(terms)
        # For each length: the known n-grams in sorted order, and their columns.
        self._tables: list[tuple[int, np.ndarray, np.ndarray]] = []
        characters, sizes = _joined(terms)
        starts = sizes.cumsum() - sizes + len(CHARACTER_MARK)
        for length in tokeniser.char_ngrams:
            columns = np.flatnonzero(sizes == length + len(CHARACTER_MARK))
            if len(columns):
                ngrams = _ngrams(characters, starts[columns], length)
                order = ngrams.argsort(kind="stable")
                self._tables.append((length, ngrams[order], columns[order]))

    def count(self, texts: Iterable[str]) -> sparse.csr_array:
        number_of: dict[str, int] = defaultdict(count().__next__)
        numbers: list[int] = []
        starts = [0]
        for text in texts:
            numbers += map(number_of.__getitem__, self._tokeniser.runs(text))
            starts.append(len(numbers))
        runs_of_texts = sparse.csr_array(
            (np.ones(len(numbers), np.int32), numbers, starts), (len(starts) - 1, len(number_of))
        )
        counts = runs_of_texts @ self._count_in_runs(list(number_of))
        return counts.tocsc().tocsr()  # the quickest way to sort each row's columns

    def _count_in_runs(self, runs: list[str]) -> sparse.csr_array:
        characters, sizes = _joined(list(map(self._tokeniser.padded, runs)))
        run_at = np.arange(len(runs)).repeat(sizes)
        left_in_run = sizes.cumsum()[run_at] - np.arange(len(characters))
        counts = sparse.csr_array((len(runs), self._width), dtype=np.int32)
        for length, known, columns in self._tables:
            starts = np.flatnonzero(left_in_run >= length)
            if not len(starts):
                continue
            ngrams = _ngrams(characters, starts, length)
            places = known.searchsorted(ngrams).clip(max=len(known) - 1)
            is_known = known[places] == ngrams
            cells = run_at[starts[is_known]], columns[places[is_known]]
            counts += sparse.csr_array((np.ones(len(cells[0]), np.int32), cells), counts.shape)
        return counts


def _joined(strings: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Return the code points of all the strings in one array, and the length of each."""
    characters = np.frombuffer("".join(strings).encode("utf-32-le", "surrogatepass"), "<u4")
    return characters, np.fromiter(map(len, strings), int, len(strings))


def _ngrams(characters: np.ndarray, starts: np.ndarray, length: int) -> np.ndarray:
    return sliding_window_view(characters, length)[starts].view(f"<U{length}").ravel()
