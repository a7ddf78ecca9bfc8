"""What the parser is told about a sentence's tokens."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...data.arrays import Floats
from ...data.kernels import kernel

NO_HEAD = -1
_LEAST_BELIEF = 1e-6


class Emissions(NamedTuple):
    """Token j can have tags[starts[j]:starts[j + 1]], and has these probabilities given each."""

    starts: NDArray[np.int64]
    tags: NDArray[np.uint32]
    probabilities: Floats


class Affinities(NamedTuple):
    """How well a token, with each tag, suits an earlier token, its head: a verb its subject."""

    head_feature: NDArray[np.intp]
    """[tag]: the feature that marks its head, or NO_HEAD."""
    relation: NDArray[np.intp]
    """[tag]"""
    fits: Floats
    """[token, head, relation]. With no rows, every fit is 1."""
    least_share: float


NO_AFFINITIES = Affinities(np.empty(0, np.intp), np.empty(0, np.intp), np.empty((0, 0, 0)), 0.0)


@kernel(nogil=True)
def head_of(beliefs: Floats, token: int, feature: int, least_share: float) -> int:
    """The last earlier token with this share of the strongest belief in the feature."""
    least = _LEAST_BELIEF
    for earlier in range(token):
        least = max(least, least_share * beliefs[earlier, feature])
    for earlier in range(token - 1, -1, -1):
        if beliefs[earlier, feature] >= least:
            return earlier
    return NO_HEAD


@kernel(nogil=True)
def tag_fits(
    affinities: Affinities, beliefs: Floats, token: int, tags: NDArray[np.uint32]
) -> Floats:
    """The token's fit with each of these tags, given the beliefs about the tokens before it."""
    fits, unsought = np.ones(len(tags)), NO_HEAD - 1
    heads = np.full(beliefs.shape[1], unsought)
    for place, tag in enumerate(tags):
        feature = affinities.head_feature[tag] if len(affinities.fits) else NO_HEAD
        if feature != NO_HEAD:
            if heads[feature] == unsought:
                heads[feature] = head_of(beliefs, token, feature, affinities.least_share)
            if heads[feature] != NO_HEAD:
                fits[place] = affinities.fits[token, heads[feature], affinities.relation[tag]]
    return fits
