"""What each ambiguity's network is given, token by token."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...data.arrays import Floats, Indices
from ...models.networks.supports import Supports
from .engine import Engine
from .evidence import Evidence
from .lm_support import Place, lm_support


class Inputs(NamedTuple):
    """A row for each token at which the ambiguity is followed."""

    tokens: Indices
    rows: Indices
    """Of the evidence."""
    has_verb: NDArray[np.bool_]
    starts: NDArray[np.bool_]
    """Whether the row is the first of its sentence or verb."""
    supports: Supports
    lm: Floats | None


def network_inputs(
    engine: Engine,
    number: int,
    evidence: Evidence,
    is_first: NDArray[np.bool_],
    places: Sequence[Place],
) -> Inputs:
    """`is_first` marks each sentence's first token. Only a language model needs the `places`."""
    tokens = np.flatnonzero(evidence.row_of[number] >= 0)
    rows = evidence.row_of[number, tokens]
    position = np.array([evidence.situations[row].position for row in rows.tolist()], np.intp)
    sentence = np.cumsum(is_first)[tokens]
    starts = (np.diff(sentence, prepend=0) != 0) | (np.diff(position, prepend=-2) != 0)
    supports, lm = evidence.supports(rows), None
    if engine.settings.lm is not None:
        bounds = pairwise([*np.flatnonzero(starts).tolist(), len(rows)])
        verbs = [slice(start, end) for start, end in bounds if position[start] >= 0]
        own = [places[token] for token in tokens.tolist()] if verbs else []
        lm = lm_support(engine.settings.lm, engine.networks[number].layout, supports, verbs, own)
    return Inputs(tokens, rows, position >= 0, starts, supports, lm)
