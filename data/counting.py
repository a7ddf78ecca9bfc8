"""The two tasks of counting a corpus. Threads and Dask workers run the same functions."""

from typing import NamedTuple

import numba
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import compute
from scipy import sparse

from .corpus import DOCUMENT_END
from .tokens import split_tokens

Ids = NDArray[np.int32]
BREAK = -2
"""In a stream of word ids: a place that no window crosses."""

# Blanks the ASCII bytes that no token holds, so that few distinct pieces are left for Python.
_BLANKS = bytes(
    ord(chr(byte).lower())
    if byte < 128 and (chr(byte).isalnum() or chr(byte) in "'" + DOCUMENT_END)
    else byte
    if byte >= 128
    else ord(" ")
    for byte in range(256)
)


class Scan(NamedTuple):
    tokens: list[str]
    """Token types, of which some may be equal."""
    ids: Ids
    """The text, as places in `tokens`."""


def scan_text(text: str) -> Scan:
    """Tokenise a chunk, looking at each distinct piece of it once."""
    content = text.encode().translate(_BLANKS)
    bounds = pa.py_buffer(np.array([0, len(content)], dtype=np.int32))
    whole = pa.Array.from_buffers(pa.string(), 1, [None, bounds, pa.py_buffer(content)])
    encoded = compute.split_pattern(whole, " ").values.dictionary_encode()
    pieces = np.frombuffer(encoded.indices.buffers()[1], np.int32, len(encoded))
    splits = [
        [piece] if piece == DOCUMENT_END else split_tokens(piece)
        for piece in encoded.dictionary.to_pylist()
    ]
    starts = np.cumsum([0, *map(len, splits)])
    return Scan([token for split in splits for token in split], _expand(pieces, starts))


@numba.njit(cache=True, nogil=True)
def _expand(pieces: Ids, starts: NDArray[np.int64]) -> Ids:
    total = 0
    for piece in pieces:
        total += starts[piece + 1] - starts[piece]
    ids = np.empty(total, np.int32)
    total = 0
    for piece in pieces:
        for token in range(starts[piece], starts[piece + 1]):
            ids[total] = token
            total += 1
    return ids


def count_windows(
    ids: Ids, column_of: Ids, shape: tuple[int, int], window: int
) -> sparse.csr_array:
    """Co-occurrence counts of the words in ids[window:-window]; the margins are context only.

    Words from shape[0] on get no row, and `column_of` is -1 for words that are not context words.
    """
    columns = np.where(ids < 0, ids, column_of[ids]).astype(np.int16)
    starts, indices, counts = _count(ids, columns, *shape, window)
    return sparse.csr_array((counts.astype(np.int64), indices.copy(), starts), shape=shape)


@numba.njit(cache=True, nogil=True)
def _count(
    ids: Ids, columns: NDArray[np.int16], rows: int, width: int, window: int
) -> tuple[Ids, Ids, Ids]:
    # Visiting a word's occurrences together keeps its row of counts in the processor's cache.
    ends = np.zeros(rows + 1, np.int64)
    for place in range(window, len(ids) - window):
        if 0 <= ids[place] < rows:
            ends[ids[place] + 1] += 1
    room = 0
    for word in range(rows):
        room += min(width, 2 * window * ends[word + 1])
        ends[word + 1] += ends[word]
    places = np.empty(ends[rows], np.int32)
    for place in range(window, len(ids) - window):
        if 0 <= ids[place] < rows:
            places[ends[ids[place]]] = place
            ends[ids[place]] += 1

    starts = np.zeros(rows + 1, np.int32)
    indices, counts = np.empty(room + 1, np.int32), np.empty(room + 1, np.int32)
    row = np.zeros(width + 1, np.int32)  # the first cell takes the words that are no context
    first = filled = 0
    for word in range(rows):
        for place in places[first : ends[word]]:
            for step in (-1, 1):
                for distance in range(1, window + 1):
                    column = columns[place + step * distance]
                    if column == BREAK:
                        break
                    row[column + 1] += 1
        if ends[word] > first:
            for cell in range(width):
                if row[cell + 1]:
                    indices[filled], counts[filled] = cell, row[cell + 1]
                    row[cell + 1] = 0
                    filled += 1
        first, starts[word + 1] = ends[word], filled
    return starts, indices[:filled], counts[:filled]
