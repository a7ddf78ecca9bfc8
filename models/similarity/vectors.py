"""Word vectors whose cosine is similarity: raw counts as in McDonald & Ramscar, or PPMI and SVD."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...data.arrays import Floats
from ...data.errors import LexpectError
from ...data.progress import Progress, silent
from ...data.spaces.space import Space
from ...data.spaces.vocabulary import number_distinct
from ..presets import check_preset
from .reduction import reduced_vectors

BATCH, _FEW = 1000, 50


def unit(vectors: Floats) -> Floats:
    """Scaled to length 1 along the last axis; NaN for a vector of zeros."""
    with np.errstate(invalid="ignore"):
        return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


@dataclass(frozen=True, eq=False)
class WordVectors:
    space: Space
    reduced: Floats | None
    """(words, rank), or None where the vectors are the raw counts."""

    def rows(self, ids: NDArray[Any]) -> Floats:
        if self.reduced is not None:
            return self.reduced[ids].astype(float)
        if len(ids) > _FEW or "_matrix" in vars(self):  # then unpacking all rows once is faster
            return self._matrix[0][ids].toarray()
        return self.space.counts.rows(ids).astype(float)

    def of_words(self, words: Sequence[str]) -> Floats:
        """Unit vectors of words as typed, or NaN. The content words of a phrase are averaged."""
        tokens = self.space.vocabulary.encode(words)
        heads = tokens.heads()
        known = self.space.has_row(tokens.ids[heads])
        parts = unit(self.rows(np.where(known, tokens.ids[heads], 0)) * known[:, None])
        sums = np.zeros((len(words), parts.shape[1]))
        np.add.at(sums, tokens.owners()[heads], parts)
        return unit(sums)

    def similarity(
        self, first: Sequence[str], second: Sequence[str], progress: Progress = silent
    ) -> Floats:
        """The cosine of each pair of words."""
        distinct, codes = number_distinct([*first, *second])
        pairs, cosines = codes.reshape(2, -1), np.empty(len(first))
        # Reduced vectors are small enough to hold for every word at once.
        table = None if self.reduced is None else self.of_words(distinct)
        for start in range(0, len(first), BATCH):
            part = slice(start, start + BATCH)
            if table is None:
                cosines[part] = np.vecdot(self.of_words(first[part]), self.of_words(second[part]))
            else:
                cosines[part] = np.vecdot(*table[pairs[:, part]])
            progress("Comparing words", start, len(first))
        return np.clip(cosines, -1, 1)

    def neighbours(
        self, word: str, number: int, allowed: NDArray[np.bool_]
    ) -> tuple[NDArray[np.intp], Floats]:
        """The ids and cosines of the nearest `allowed` words, other than the word itself."""
        matrix, lengths = self._matrix
        with np.errstate(invalid="ignore"):
            cosines = matrix @ self.of_words([word])[0].astype(matrix.dtype) / lengths
        ids = np.flatnonzero(allowed & np.isfinite(cosines))
        ids = np.setdiff1d(ids, self.space.vocabulary.encode([word]).ids, assume_unique=True)
        nearest = ids[np.argsort(-cosines[ids], kind="stable")[:number]]
        return nearest, np.minimum(cosines[nearest], 1).astype(float)

    @cached_property
    def _matrix(self) -> tuple[Any, Floats]:
        matrix = self.space.to_scipy().astype(float) if self.reduced is None else self.reduced
        return matrix, np.sqrt((matrix * matrix).sum(axis=1))


def word_vectors(
    space: Space, preset: str = "default", rank: int | None = None, progress: Progress = silent
) -> WordVectors:
    check_preset(preset)
    if preset == "paper":
        if rank is not None:
            raise LexpectError("--preset paper compares raw counts, which have no --rank.")
        return WordVectors(space, None)
    return WordVectors(space, reduced_vectors(space, rank, progress))
