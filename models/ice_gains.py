"""ICE's pass through a text, in which a word touches only the context words of its own vector."""

import itertools
import math
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..data.arrays import Floats
from ..data.progress import Progress
from ..data.workers import local_workers

_WORTH_COMPILING = 1_000_000  # cells that Python gets through while numba loads
_TOKENS_A_TASK = 50_000


class Vectors(NamedTuple):
    """Distribution i has shares p[starts[i]:starts[i + 1]], on those `columns`."""

    starts: NDArray[np.uintp]
    columns: NDArray[np.uint32]
    p: Floats
    lifts: Floats
    """p over the null context."""


class Text(NamedTuple):
    """One value for each token that has a vector."""

    rows: NDArray[np.intp]
    """Its place among the vectors."""
    is_first: NDArray[np.bool_]
    """Whether the context starts afresh here."""
    is_scored: NDArray[np.bool_]
    is_content: NDArray[np.bool_]


def context_gains(
    text: Text,
    vectors: Vectors,
    width: int,
    weights: Floats,
    background: float,
    progress: Progress,
) -> Floats:
    """(update weights, tokens): KL(p || null) - KL(p || m), or NaN where not scored."""
    gains = np.full((len(weights), len(text.rows)), np.nan)
    cells = np.diff(vectors.starts)[text.rows].sum() * len(weights)
    read = _compiled() if cells > _WORTH_COMPILING else _read
    firsts = np.flatnonzero(text.is_first)
    cuts = firsts[np.diff(firsts // _TOKENS_A_TASK, prepend=-1) > 0].tolist()
    parts = list(map(slice, cuts, [*cuts[1:], len(text.rows)]))

    def run(number: int, part: slice) -> int:
        weight, out = min(float(weights[number]), 1 - 1e-12), gains[number, part]
        read(Text._make(column[part] for column in text), vectors, width, weight, background, out)
        return len(out)

    done = 0
    with local_workers() as threads:
        for tokens in threads.map(run, itertools.product(range(len(weights)), parts)):
            progress("Reading words", done := done + tokens, gains.size)
    return gains


@cache
def _compiled() -> Callable[..., Any]:
    import numba

    return numba.njit(cache=True, nogil=True)(_read)


def _read(
    text: Text, vectors: Vectors, width: int, weight: float, background: float, gains: Floats
) -> None:
    # m / null = untouched + decay * excess. Every update shrinks all of m, but only the two
    # scalars need to know.
    starts, columns, p, lifts = vectors
    excess = np.zeros(width)
    untouched = decay = 1.0
    first = 0
    for place in range(len(text.rows)):
        if text.is_first[place]:
            for earlier in text.rows[first:place]:
                for cell in range(starts[earlier], starts[earlier + 1]):
                    excess[columns[cell]] = 0.0
            untouched, decay, first = 1.0, 1.0, place
        start, end = starts[text.rows[place]], starts[text.rows[place] + 1]
        if text.is_scored[place]:
            gain = 0.0
            if untouched < 1.0:
                floor = max(background + (1 - background) * untouched, 1e-200)
                scale = (1 - background) * decay
                # Cells with equal counts lie together, and share one logarithm.
                share, product = p[start], 1.0
                for cell in range(start, end):
                    if p[cell] != share or not 1e-100 < product < 1e100:
                        gain += share * math.log2(product)
                        share, product = p[cell], 1.0
                    product *= floor + scale * excess[columns[cell]]
                gain += share * math.log2(product)
            gains[place] = gain
        if text.is_content[place]:
            if decay < 1e-100:
                excess *= decay
                decay = 1.0
            untouched, decay = untouched * (1 - weight), decay * (1 - weight)
            step = weight / decay
            for cell in range(start, end):
                excess[columns[cell]] += step * lifts[cell]
