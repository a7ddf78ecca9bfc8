"""A sparse table of counts, compressed in blocks of rows so that a few rows load at once."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import LexpectError

if TYPE_CHECKING:
    from scipy import sparse

BLOCK_ROWS = 64
_GAP_BYTES, _COUNT_BYTES = 3, 5


@dataclass(frozen=True)
class CountTable:
    width: int
    lengths: NDArray[np.int32]
    """How many cells of each row are not zero."""
    offsets: NDArray[np.int64]
    """Block i is packed[offsets[i]:offsets[i + 1]]."""
    packed: NDArray[np.uint8]

    def __len__(self) -> int:
        return len(self.lengths)

    @classmethod
    def pack(
        cls, counts: "sparse.csr_array", mapper: Callable[..., Iterable[bytes]] = map
    ) -> CountTable:
        """From a matrix with sorted columns. `mapper` may be that of a pool of threads."""

        def block(first: int) -> bytes:
            starts = counts.indptr[first : first + BLOCK_ROWS + 1]
            cells = slice(starts[0], starts[-1])
            gaps = np.diff(counts.indices[cells], prepend=np.int32(0))
            gaps[gaps < 0] += counts.shape[1]
            # Few runs repeat, so plain Huffman coding of each byte plane is smallest and fastest.
            packer = zlib.compressobj(strategy=zlib.Z_RLE)
            planes = [*_planes(gaps, _GAP_BYTES), *_planes(counts.data[cells], _COUNT_BYTES)]
            parts = [packer.compress(plane) + packer.flush(zlib.Z_BLOCK) for plane in planes]
            return b"".join(parts) + packer.flush()

        blocks = list(mapper(block, range(0, counts.shape[0], BLOCK_ROWS)))
        return cls(
            counts.shape[1],
            np.diff(counts.indptr).astype(np.int32),
            np.cumsum([0, *map(len, blocks)]),
            np.frombuffer(b"".join(blocks), np.uint8),
        )

    def arrays(self, name: str) -> dict[str, NDArray[Any]]:
        return {f"{name}_{part}": getattr(self, part) for part in ("lengths", "offsets", "packed")}

    @classmethod
    def stored(cls, arrays: Mapping[str, NDArray[Any]], name: str, width: int) -> CountTable:
        table = cls(width, *(arrays[f"{name}_{part}"] for part in ("lengths", "offsets", "packed")))
        has_blocks = len(table.offsets) == -(-len(table) // BLOCK_ROWS) + 1
        if not has_blocks or table.lengths.min() < 0 or table.lengths.max() > width:
            raise ValueError("The blocks do not match the rows.")
        return table

    def cells(
        self, words: ArrayLike, width: int | None = None
    ) -> Iterator[tuple[NDArray[np.int64], NDArray[np.int64]]]:
        """For each row, its columns below `width` and their counts. Rows in order load fastest."""
        loaded = -1
        for word in np.asarray(words).tolist():
            block, row = divmod(word, BLOCK_ROWS)
            if block != loaded:
                loaded, (starts, columns, counts) = block, self._block(block)
            first, last = starts[row : row + 2]
            if width is not None:
                last = first + columns[first:last].searchsorted(width)
            yield columns[first:last].copy(), counts[first:last]

    def rows(self, words: ArrayLike, width: int | None = None) -> NDArray[np.int64]:
        """These rows, dense, over the first `width` columns."""
        words = np.asarray(words, dtype=np.intp)
        dense, order = np.zeros((len(words), width or self.width), np.int64), np.argsort(words)
        for place, (columns, counts) in zip(order, self.cells(words[order], width), strict=True):
            dense[place, columns] = counts
        return dense

    def matrix(self) -> "sparse.csr_array":
        from scipy import sparse

        blocks = []
        for starts, columns, counts in map(self._block, range(len(self.offsets) - 1)):
            parts = (counts, columns.astype(np.int32), starts.astype(np.int32))
            blocks.append(sparse.csr_array(parts, shape=(len(starts) - 1, self.width)))
        return sparse.vstack(blocks, format="csr")

    def _block(self, block: int) -> tuple[NDArray[np.int64], ...]:
        starts = np.cumsum([0, *self.lengths[block * BLOCK_ROWS : (block + 1) * BLOCK_ROWS]])
        packed = self.packed[self.offsets[block] : self.offsets[block + 1]]
        shape = (_GAP_BYTES + _COUNT_BYTES, int(starts[-1]))
        try:
            content = zlib.decompressobj().decompress(packed.data, shape[0] * shape[1] + 1)
            planes = np.frombuffer(content, np.uint8).reshape(shape)
        except (zlib.error, ValueError) as error:
            raise LexpectError("The space's counts are damaged; build it again.") from error
        columns = np.cumsum(_joined(planes[:_GAP_BYTES])) % self.width
        return starts, columns, _joined(planes[_GAP_BYTES:])


def _planes(values: NDArray[Any], number: int) -> list[bytes]:
    return [(values >> 8 * plane).astype(np.uint8).tobytes() for plane in range(number)]


def _joined(planes: NDArray[np.uint8]) -> NDArray[np.int64]:
    values = planes[0].astype(np.int64)
    for number, plane in enumerate(planes[1:], 1):
        if plane.any():
            values |= plane.astype(np.int64) << 8 * number
    return values
