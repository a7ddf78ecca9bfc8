"""ICE's pass through a text, in which a word touches only the context words of its own vector."""

import itertools
import math
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...data.arrays import Floats
from ...data.progress import Progress
from ...data.workers import local_workers
from .vectors import Vectors

_WORTH_COMPILING = 1_000_000  # cells that Python gets through while numba loads
_TOKENS_A_TASK = 50_000
_FORGOTTEN, _LEAST_TO_SPLIT = 1e-22, 0.005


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

    def run(number: int, first: int, end: int) -> int:
        weight = min(float(weights[number]), 1 - 1e-12)
        start = _earliest_that_matters(text, first, weight)
        part = Text._make(column[start:end] for column in text)
        part = part._replace(is_scored=part.is_scored & (np.arange(start, end) >= first))
        found = np.full(end - start, np.nan)
        read(part, vectors, width, weight, background, found)
        gains[number, first:end] = found[first - start :]
        return end - first

    # Without a background, no word is ever forgotten to the last digit, so passages stay whole.
    can_split = background and weights.min() > _LEAST_TO_SPLIT
    firsts = np.flatnonzero(text.is_first | bool(can_split))
    cuts = firsts[np.diff(firsts // _TOKENS_A_TASK, prepend=-1) > 0].tolist()
    parts = list(itertools.pairwise([*cuts, len(text.rows)]))
    tasks = ((number, *part) for number in range(len(weights)) for part in parts)
    done = 0
    with local_workers() as threads:
        for tokens in threads.map(run, tasks):
            progress("Reading words", done := done + tokens, gains.size)
    return gains


def _earliest_that_matters(text: Text, place: int, weight: float) -> int:
    """The token from which to read, so that the expectation at `place` is right to rounding."""
    opening = int(np.flatnonzero(text.is_first[: place + 1])[-1])
    if opening == place:
        return place
    updates = opening + np.flatnonzero(text.is_content[opening:place])
    remembered = math.ceil(math.log(_FORGOTTEN) / math.log1p(-weight))
    return int(updates[-remembered]) if remembered < len(updates) else opening


@cache
def _compiled() -> Callable[..., Any]:
    from ...data.kernels import kernel

    return kernel(nogil=True)(_read)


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
