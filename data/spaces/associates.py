"""Each word's strongest associates among all content words, which the default ICE reads.

Full counts over the whole vocabulary would be mostly chance, and too large to ship.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .count_table import CountTable

if TYPE_CHECKING:
    from scipy import sparse

_PER_ROOT_FREQUENCY = 12  # a word seen n times keeps at most 12 sqrt(n) associates


def distance_weights(window: int) -> NDArray[np.int32]:
    """Associates are counted over twice the window, a neighbour's weight falling with distance."""
    return np.arange(2 * window, 0, -1, dtype=np.int32)


@dataclass(frozen=True)
class Associates:
    levels: CountTable
    """Columns are word ids. A weighted count x is stored as round(sqrt(x) / 2), which is within
    its sampling error."""
    totals: NDArray[np.int64]
    """Each word's weighted count of all content words near it."""
    margins: NDArray[np.int64]
    """Each content word's weighted count as a neighbour; 0 for function words."""

    @classmethod
    def select(
        cls, counts: "sparse.csr_array", frequencies: NDArray[np.int64], most: int
    ) -> Associates:
        """Keep the cells that add most to each word's relative entropy from the null context."""
        from scipy import sparse

        totals, margins = counts.sum(axis=1), counts.sum(axis=0)
        chance = margins / max(margins.sum(), 1)
        kept = []
        for word in range(counts.shape[0]):
            cells = np.arange(counts.indptr[word], counts.indptr[word + 1])
            observed = counts.data[cells]
            strength = observed * np.log(observed / (totals[word] * chance[counts.indices[cells]]))
            number = min(most, int(_PER_ROOT_FREQUENCY * frequencies[word] ** 0.5))
            best = np.argsort(-strength, kind="stable")[:number]
            kept.append(cells[np.sort(best[strength[best] > 0])])
        starts, cells = np.cumsum([0, *map(len, kept)]), np.concatenate(kept)
        levels = np.maximum(np.round(np.sqrt(counts.data[cells]) / 2), 1).astype(np.int64)
        table = sparse.csr_array((levels, counts.indices[cells], starts), shape=counts.shape)
        return cls(CountTable.pack(table), totals, margins)

    def cells(self, words: ArrayLike) -> Iterator[tuple[NDArray[np.int64], NDArray[np.float64]]]:
        """For each word, its associates' ids in order and their weighted counts."""
        return ((ids, _weighted_count(levels)) for ids, levels in self.levels.cells(words))

    def matrix(self) -> "sparse.csr_array":
        counts = self.levels.matrix()
        counts.data = _weighted_count(counts.data)
        return counts

    def arrays(self) -> dict[str, NDArray[Any]]:
        sums = {"associates_totals": self.totals, "associates_margins": self.margins}
        return self.levels.arrays("associates") | sums

    @classmethod
    def stored(cls, arrays: Mapping[str, NDArray[Any]], rows: int) -> Associates | None:
        if "associates_totals" not in arrays:
            return None
        levels = CountTable.stored(arrays, "associates", rows)
        totals, margins = arrays["associates_totals"], arrays["associates_margins"]
        if not (len(levels),) == totals.shape == margins.shape == (rows,):
            raise ValueError("The associates do not match the words.")
        return cls(levels, totals, margins)


def _weighted_count(levels: NDArray[np.int64]) -> NDArray[np.float64]:
    return (2.0 * levels) ** 2
