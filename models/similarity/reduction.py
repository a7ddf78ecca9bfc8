"""Positive pointwise mutual information, reduced by a truncated SVD that is cached on disk."""

import hashlib
import os
import zipfile
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from ...data.errors import LexpectError
from ...data.files.archive import open_archive, save_archive
from ...data.limits import check_range
from ...data.progress import Progress, silent
from ...data.spaces.space import Space
from ...data.workers import local_workers

if TYPE_CHECKING:
    from scipy import sparse

Singles = NDArray[np.float32]
RANK, MOST_RANK = 300, 1000
_CONTEXT_POWER = 0.75  # flattens the context words' frequencies, as PMI overrates rare ones
_SPARE_DIRECTIONS, _ITERATIONS = 50, 3
_COLUMNS_A_TASK = 32  # few enough to stay in the processor's cache
_CACHED_CELLS = 1_000_000
_KIND, _FORMAT = "table of vectors", 1


def ppmi(counts: "sparse.csr_array", totals: NDArray[Any], margins: NDArray[Any]) -> Any:
    """max(0, log(P(context | word) / P(context))), given the full table's row and column sums."""
    chance = margins**_CONTEXT_POWER / np.sum(margins**_CONTEXT_POWER)
    expected = np.repeat(totals, np.diff(counts.indptr)) * chance[counts.indices]
    weighted = counts.astype(np.float32)
    weighted.data[:] = np.maximum(np.log(counts.data / expected), 0)
    weighted.eliminate_zeros()
    return weighted


def left_singular_vectors(matrix: Any, rank: int, progress: Progress = silent) -> Singles:
    """The leading columns of U, by subspace iteration from a fixed random start."""
    shape = (matrix.shape[1], min(rank + _SPARE_DIRECTIONS, *matrix.shape))
    basis = np.random.default_rng(0).standard_normal(shape, np.float32)
    with local_workers() as threads:

        def times(left: Any, right: Singles) -> Singles:
            parts = np.array_split(right, right.shape[1] // _COLUMNS_A_TASK + 1, axis=1)
            return np.hstack(list(threads.executor.map(left.dot, parts)))

        transposed = matrix.T.tocsr()
        for done in range(_ITERATIONS):
            progress("Reducing the space (once)", done, _ITERATIONS)
            basis = _principal_axes(times(transposed, times(matrix, basis)))
        return np.ascontiguousarray(_principal_axes(times(matrix, basis))[:, :rank])


def _principal_axes(columns: Singles) -> Singles:
    """An orthonormal basis of the columns, strongest direction first."""
    precise = columns.astype(float)
    variances, axes = np.linalg.eigh(precise.T @ precise)
    kept = np.flatnonzero(variances > 1e-12 * variances[-1])[::-1]
    return columns @ (axes[:, kept] / np.sqrt(variances[kept])).astype(np.float32)


def reduced_vectors(space: Space, rank: int | None = None, progress: Progress = silent) -> Singles:
    """(words, rank). Left unscaled by the singular values, which agrees better with people."""
    table = space.associates.levels if space.associates else space.counts
    if rank is None:  # at full rank, unscaled vectors are all orthogonal
        rank = max(2, min(RANK, len(table) // 10, table.width // 3))
    check_range("rank", rank, 1, MOST_RANK)
    if table.lengths.sum() < _CACHED_CELLS:
        return reduce_space(space, rank, progress)
    path = user_cache_path("lexpect") / f"vectors-{_fingerprint(space)}-{rank}"
    with suppress(LexpectError):
        return _cached(path)
    vectors = reduce_space(space, rank, progress)
    with suppress(OSError, LexpectError):  # without a cache, each run is only slower
        path.parent.mkdir(parents=True, exist_ok=True)
        save_archive(path, _KIND, _FORMAT, {}, {"vectors": vectors}, zipfile.ZIP_STORED)
    return vectors


@lru_cache(1)
def _fingerprint(space: Space) -> str:
    digest = hashlib.sha256(str((_FORMAT, _CONTEXT_POWER, _ITERATIONS)).encode())
    for array in (
        space.associates.arrays() if space.associates else space.counts.arrays("")
    ).values():
        digest.update(array.data)
    return digest.hexdigest()[:24]


@lru_cache(1)
def _cached(path: os.PathLike[str]) -> Singles:
    with open_archive(path, _KIND, _FORMAT) as (_, arrays):
        return arrays["vectors"]


def reduce_space(space: Space, rank: int, progress: Progress = silent) -> Singles:
    if found := space.associates:
        weighted = ppmi(found.matrix(), found.totals, found.margins)
    else:
        counts = space.to_scipy()
        weighted = ppmi(counts, counts.sum(axis=1), counts.sum(axis=0))
    if not weighted.nnz:
        raise LexpectError("No word of this space occurs with another more than by chance.")
    return left_singular_vectors(weighted, rank, progress)
