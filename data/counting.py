"""The two tasks of counting a corpus. Threads and Dask workers run the same functions."""

from array import array
from string import ascii_letters, digits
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
END = 0
"""The token id of DOCUMENT_END."""
BREAK = -2
"""In a stream of word ids: a place that no window crosses."""

_GROUP = 16

# Blanks the ASCII bytes that no token holds, so that few distinct pieces are left for Python.
_KEPT = (ascii_letters + digits + "'" + DOCUMENT_END).encode() + bytes(range(128, 256))
_BLANKS = bytes(byte if byte in _KEPT else ord(" ") for byte in range(256)).lower()


class Scan(NamedTuple):
    pieces: list[str]
    """The distinct stretches between ASCII separators. Nearly all are one token."""
    places: Ids
    """The text, as places in `pieces`."""


def scan_text(text: str) -> Scan:
    """Split a chunk and number its pieces, in Arrow, which lets other threads run."""
    content = text.encode().translate(_BLANKS)
    bounds = pa.py_buffer(np.array([0, len(content)], dtype=np.int32))
    whole = pa.Array.from_buffers(pa.string(), 1, [None, bounds, pa.py_buffer(content)])
    encoded = compute.split_pattern(whole, " ").values.dictionary_encode()
    places = np.frombuffer(encoded.indices.buffers()[1], np.int32, len(encoded))
    return Scan(encoded.dictionary.to_pylist(), places)


class TokenNumbers(dict[str, int]):
    """Numbers the pieces of a corpus and their tokens, splitting each distinct piece once."""

    def __init__(self) -> None:
        super().__init__({DOCUMENT_END: 0})
        self.tokens = {DOCUMENT_END: END}
        self._starts, self._ids = array("q", [0, 1]), array("i", [END])

    def __missing__(self, piece: str) -> int:
        for token in split_tokens(piece):
            self._ids.append(self.tokens.setdefault(token, len(self.tokens)))
        self._starts.append(len(self._ids))
        return self.setdefault(piece, len(self))

    def ids(self, scan: Scan) -> Ids:
        numbers = np.fromiter(map(self.__getitem__, scan.pieces), np.int32, len(scan.pieces))
        return _expand(scan.places, numbers, np.asarray(self._starts), np.asarray(self._ids))


@numba.njit(cache=True, nogil=True)
def _expand(places: Ids, numbers: Ids, starts: NDArray[np.int64], tokens: Ids) -> Ids:
    total = 0
    for place in places:
        total += starts[numbers[place] + 1] - starts[numbers[place]]
    ids = np.empty(total, np.int32)
    total = 0
    for place in places:
        for token in range(starts[numbers[place]], starts[numbers[place] + 1]):
            ids[total] = tokens[token]
            total += 1
    return ids


def count_windows(
    ids: Ids, column_of: Ids, shape: tuple[int, int], weights: Ids
) -> sparse.csr_array:
    """Co-occurrence counts, in which a neighbour at distance d adds weights[d - 1].

    The first and last len(weights) ids are context only. Words from shape[0] on get no row,
    and `column_of` is -1 for words that are not context words.
    """
    columns = np.where(ids < 0, ids, column_of[ids])
    starts, indices, counts = _count(ids, columns, *shape, weights)
    return sparse.csr_array((counts.astype(np.int64), indices.copy(), starts), shape=shape)


@numba.njit(cache=True, nogil=True)
def _count(ids: Ids, columns: Ids, rows: int, width: int, weights: Ids) -> tuple[Ids, Ids, Ids]:
    # Visiting a word's occurrences together keeps its row of counts in the processor's cache.
    window = len(weights)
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
    # Cell 0 takes the words that are no context. Most rows leave most groups of cells untouched.
    row = np.zeros(width + 1 + _GROUP, np.int32)
    touched = np.zeros(width // _GROUP + 1, np.bool_)
    first = filled = 0
    for word in range(rows):
        for place in places[first : ends[word]]:
            for step in (-1, 1):
                for distance in range(window):
                    cell = columns[place + step * (distance + 1)] + 1
                    if cell == BREAK + 1:
                        break
                    row[cell] += weights[distance]
                    touched[cell // _GROUP] = True
        row[0] = 0
        for group in range(len(touched)):
            if touched[group]:
                touched[group] = False
                for cell in range(group * _GROUP, (group + 1) * _GROUP):
                    indices[filled], counts[filled] = cell - 1, row[cell]
                    filled += row[cell] > 0
                    row[cell] = 0
        first, starts[word + 1] = ends[word], filled
    return starts, indices[:filled], counts[:filled]
