"""The second task of counting a corpus. Threads and Dask workers run the same function."""

import numpy as np
from scipy import sparse

from ..kernels import kernel
from .scanning import Ids

BREAK = -2
"""In a stream of word ids: a place that no window crosses."""
_GROUP = 16


def count_windows(
    ids: Ids, column_of: Ids, shape: tuple[int, int], weights: Ids
) -> sparse.csr_array:
    """Co-occurrence counts, in which a neighbour at distance d adds weights[d - 1].

    The first and last len(weights) ids are context only. Words from shape[0] on get no row,
    and `column_of` is -1 for words that are not context words.
    """
    starts, indices, counts = _count(ids, column_of, *shape, weights)
    return sparse.csr_array((counts, indices, starts), shape=shape)


@kernel(nogil=True)
def _count(ids: Ids, column_of: Ids, rows: int, width: int, weights: Ids) -> tuple[Ids, Ids, Ids]:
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

    # The first group of cells takes the words that are no context, in turn, so that no sum waits
    # for the one before. Cell 0 is a break.
    cells = np.empty(len(ids), np.uint32)
    for place, word in enumerate(ids):
        column = column_of[max(word, 0)] if word >= 0 else -1
        spare = 1 + (place & 7) if word != BREAK else 0
        cells[place] = column + _GROUP if column >= 0 else spare

    starts = np.zeros(rows + 1, np.int32)
    indices, counts = np.empty(room + 1, np.int32), np.empty(room + 1, np.int32)
    row = np.zeros(width + 2 * _GROUP, np.int32)
    touched = np.zeros(width // _GROUP + 2, np.bool_)  # most rows leave most groups untouched
    first = filled = 0
    for word in range(rows):
        for place in places[first : ends[word]]:
            for step in (-1, 1):
                for distance in range(window):
                    cell = cells[np.uint64(place + step * (distance + 1))]
                    if cell == 0:
                        break
                    row[cell] += weights[np.uint64(distance)]
                    touched[cell // np.uint32(_GROUP)] = True
        row[:_GROUP] = 0
        for group in range(1, len(touched)):
            if touched[group]:
                touched[group] = False
                for column in range((group - 1) * _GROUP, group * _GROUP):
                    cell, at = np.uint64(column + _GROUP), np.uint64(filled)
                    indices[at], counts[at] = column, row[cell]
                    filled += row[cell] > 0
                    row[cell] = 0
        first, starts[word + 1] = ends[word], filled
    return starts, indices[:filled], counts[:filled]
