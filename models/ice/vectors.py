"""Words' distributions over context words, which are mostly zeros."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...data.arrays import Floats

if TYPE_CHECKING:
    from scipy import sparse


class Vector(NamedTuple):
    """p(w), on the context words where it may be above zero."""

    columns: NDArray[np.int64]
    p: Floats


class Vectors(NamedTuple):
    """Distribution i has shares p[starts[i]:starts[i + 1]], on those `columns`, smallest first."""

    starts: NDArray[np.uintp]
    columns: NDArray[np.uint32]
    p: Floats
    lifts: Floats
    """p over the null context."""

    def matrix(self, cells: Floats, width: int) -> "sparse.csr_array":
        """(words, context words), from a value for each cell."""
        from scipy import sparse

        places = self.columns.astype(np.int32), self.starts.astype(np.int32)
        return sparse.csr_array((cells, *places), shape=(len(self.starts) - 1, width))


def packed(vectors: Iterable[Vector], null: Floats) -> Vectors:
    ordered = [
        (columns[order].astype(np.uint32), p[order])
        for columns, p in vectors
        for order in [p.argsort()]
    ]
    columns, p = map(np.concatenate, zip(*ordered, strict=True))
    starts = np.cumsum([0, *(len(part) for _, part in ordered)], dtype=np.uintp)
    return Vectors(starts, columns, p, p / null[columns])


def with_own_share(word: int, columns: NDArray[np.int64], counts: Floats, share: float) -> Vector:
    """Smooth a word's associates towards the word itself, so that a prime which has the target
    among its associates, or the reverse, overlaps with it directly."""
    p = counts * ((1 - share) / np.maximum(counts.sum(), 1))
    if not (share and len(p)):
        return Vector(columns, p)
    is_own = columns == word
    if is_own.any():
        return Vector(columns, p + share * is_own)
    return Vector(np.append(columns, word), np.append(p, share))
