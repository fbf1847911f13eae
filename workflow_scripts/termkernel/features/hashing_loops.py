"""The passes over a text that hash and count its terms.

Numba compiles them for a batch, and Python runs the first two as they are for a few texts. Both
must give the same numbers, so all arithmetic stays within 63 bits. Model files hold these numbers,
so the hash can never change.
"""

import numpy as np

# What a character can be, as bits.
LETTER = 1  # or digit: it begins a word
IN_WORD = 2
UNSPACED = 4  # a word by itself, with the marks after it
MARK = 8
PICTURE = 16  # a word by itself
PUNCTUATION = 32  # a term that stands between no words
DIGIT = 64
IN_RUN = 128  # of letters, digits and marks
VISIBLE = 256

# A hashed term has 24 bits of hash, 7 for its length, and last a 1 for a word without digits.
HASH_BITS = 0xFFFFFF00
LONGEST_TERM = 127
LONGEST_WORD = 60

_WORD_SEED = 0x811C9DC5
_NGRAM_SEED = 0x3C6EF372
_MULTIPLIER = 0x5BD1E995
_MASK = 0xFFFFFFFF
_DASH = ord("-")
_SPACE = ord(" ")


def hash_words(
    codes: np.ndarray, kinds: np.ndarray, ends: np.ndarray, longest: int, punctuation: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return every run of up to `longest` words, and where each text's runs start.

    `ends` has the place of the line break after each text.
    """
    terms = np.empty(len(codes) * max(longest, 1), np.uint32)
    starts = np.zeros(len(ends) + 1, np.int64)
    # Of the runs of 1, 2, ... words that end with the last word.
    hashes = np.zeros(longest, np.int64)
    lengths = np.zeros(longest, np.int64)
    count = place = 0
    for text in range(len(ends)):
        words = 0
        while place < ends[text]:
            kind = kinds[place]
            word = ((_WORD_SEED ^ int(codes[place])) * _MULTIPLIER) & _MASK
            place += 1
            if punctuation and kind & PUNCTUATION:
                terms[count] = word & HASH_BITS | 3
                count += 1
            if not (longest and kind & (LETTER | UNSPACED | PICTURE)):
                continue

            follows = MARK if kind & UNSPACED else IN_WORD if kind & LETTER else 0
            length = 1
            while kinds[place] & follows:
                if length < LONGEST_WORD and codes[place] != _DASH:  # :-) is :)
                    word = ((word ^ int(codes[place])) * _MULTIPLIER) & _MASK
                    kind |= kinds[place]
                    length += 1
                place += 1

            words = min(words + 1, longest)
            for more in range(words - 1, 0, -1):
                before = (int(hashes[more - 1]) * _MULTIPLIER) & _MASK
                hashes[more] = ((before ^ word) * _MULTIPLIER) & _MASK
                lengths[more] = min(lengths[more - 1] + 1 + length, LONGEST_TERM)
                terms[count] = hashes[more] & HASH_BITS | lengths[more] << 1
                count += 1
            hashes[0] = word
            lengths[0] = length
            terms[count] = word & HASH_BITS | length << 1 | (0 if kind & DIGIT else 1)
            count += 1
        starts[text + 1] = count
    return terms[:count], starts


def hash_character_ngrams(
    codes: np.ndarray, kinds: np.ndarray, ends: np.ndarray, in_run: int, is_wanted: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The same for the n-grams of each run of the kind `in_run`, with a space at either end.

    `is_wanted` marks their lengths.
    """
    terms = np.empty((3 * len(codes) // 2 + 2) * is_wanted.sum(), np.uint32)
    starts = np.zeros(len(ends) + 1, np.int64)
    count = place = 0
    for text in range(len(ends)):
        while place < ends[text]:
            first = place
            while kinds[place] & in_run:
                place += 1
            if place == first:
                place += 1
                continue

            for start in range(first - 1, place + 1):
                ngram = _NGRAM_SEED
                for length in range(1, min(len(is_wanted), place + 2 - start)):
                    last = start + length - 1
                    code = int(codes[last]) if first <= last < place else _SPACE
                    ngram = ((ngram ^ code) * _MULTIPLIER) & _MASK
                    if is_wanted[length]:
                        terms[count] = ngram & HASH_BITS | min(length, LONGEST_TERM) << 1
                        count += 1
        starts[text + 1] = count
    return terms[:count], starts


def count_known(
    terms: np.ndarray, starts: np.ndarray, slots: np.ndarray, shift: int, width: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the arrays of a CSR matrix with each text's counts, whose columns are not sorted.

    `slots` is a hash table with a term and its column in each row, and 0 where it is free. The
    search for a term starts at the term's top bits, and ends at it or at a free slot.
    """
    # In a loop without a branch, the processor waits for many slots at once.
    in_first_slot = np.empty(len(terms), np.uint32)
    for place in range(len(terms)):
        in_first_slot[place] = slots[terms[place] >> shift, 0]

    counts = np.empty(len(terms), np.int32)
    columns = np.empty(len(terms), np.int32)
    row_starts = np.zeros(len(starts), np.int32)
    last_cell = np.zeros(width, np.int32)  # where the column was last counted, from 1
    cells = 0
    for text in range(len(starts) - 1):
        for place in range(starts[text], starts[text + 1]):
            term = terms[place]
            slot = np.int64(term) >> shift
            found = in_first_slot[place]
            while found != term and found != 0:
                slot += 1
                found = slots[slot, 0]
            if found == 0:
                continue
            column = slots[slot, 1]
            if last_cell[column] > row_starts[text]:
                counts[last_cell[column] - 1] += 1
            else:
                counts[cells] = 1
                columns[cells] = column
                cells += 1
                last_cell[column] = cells
        row_starts[text + 1] = cells
    return counts[:cells], columns[:cells], row_starts
