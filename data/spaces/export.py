"""A space in the formats of other tools."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..files.atomic import PathLike, atomic_path
from .space import Space

_ROWS_A_WRITE = 2000


def count_rows(space: Space) -> pd.DataFrame:
    """A row for each count that is not zero."""
    counts = space.to_scipy().tocoo()
    return pd.DataFrame(
        {
            "word": pd.Categorical.from_codes(counts.row, space.words),
            "context_word": pd.Categorical.from_codes(counts.col, space.context_words),
            "count": counts.data,
        }
    )


def save_scipy(space: Space, path: PathLike) -> None:
    """The layout of `scipy.sparse.save_npz`, and the labels of rows and columns beside it."""
    counts = space.to_scipy()
    parts: dict[str, Any] = {
        name: getattr(counts, name) for name in ("data", "indices", "indptr", "shape", "format")
    }
    with atomic_path(path) as temporary, temporary.open("wb") as file:
        np.savez(file, **parts, words=space.words, context_words=space.context_words)


def save_word2vec(words: Sequence[str], vectors: NDArray[Any], path: PathLike) -> None:
    import polars as pl

    with atomic_path(path) as temporary, temporary.open("wb") as file:
        file.write(f"{len(words)} {vectors.shape[1]}\n".encode())
        for first in range(0, len(words), _ROWS_A_WRITE):
            part = slice(first, first + _ROWS_A_WRITE)
            lines = pl.DataFrame(vectors[part], orient="row")
            lines.insert_column(0, pl.Series("word", words[part]))
            lines.write_csv(file, include_header=False, separator=" ", quote_style="never")
