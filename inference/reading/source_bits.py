"""The split of a log ratio by source.

Each move of the ratio goes to the sources whose tables changed at that word, and a source's part
is the sum of its moves since the verb. Where several change at once, each gets its Shapley value,
so no source comes first. Switching sources off would not do: without the lexicon, 'handed' may
take a clause, and so 'the keys disappeared' would seem to favour the main verb.
"""

from functools import cache
from itertools import pairwise
from math import comb
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ...data.arrays import Floats, Indices
from ...models.networks.ambiguities import OTHER
from ...models.networks.settings import EDIT
from ...models.networks.supports import Supports

if TYPE_CHECKING:
    from .posteriors import CompiledNetwork

_ROUNDING = 1e-10


def source_bits(
    network: "CompiledNetwork",
    supports: Supports,
    lm: Floats | None,
    log2_ratio: Floats,
    starts: NDArray[np.bool_],
) -> dict[str, Floats]:
    """For each of the settings' `parts`, its bits at each row. `starts` marks each verb's first."""
    if not len(starts):
        return dict.fromkeys(network.settings.parts, log2_ratio)
    tables = [supports.words, supports.lexical, supports.thematic, *([] if lm is None else [lm])]
    # A set of sources is a number, with a bit for each.
    sets, changed = np.arange(2 ** len(tables))[:, None], np.zeros(len(starts), np.intp)
    for source, table in enumerate(tables):
        differs = abs(table[:, 1:] - table[:, :-1]) > _ROUNDING * table[:, 1:]
        changed[1:] |= differs.any(axis=0) << source
    changed[starts] = len(sets) - 2  # at the verb, all but the words after it
    changed[changed == 1] = 0  # syntax alone needs no sharing out
    moved, rows = np.nonzero((sets & changed == sets) & (sets != changed))
    mixed = [table[:, rows] for table in tables]
    for source, table in enumerate(tables):
        is_old = (changed[rows] & ~moved) >> source & 1 == 1
        old = rows[is_old]
        mixed[source][:, is_old] = np.where(starts[old], 1, table[:, old - 1])
    values = np.tile(log2_ratio, sets.shape)
    at_rows = Supports(supports.prior[:, rows], *mixed[:3])
    weights = network.state_weights(at_rows, None if lm is None else mixed[3], [OTHER])
    values[moved, rows] = network.log2_ratio(weights)
    moves = _shapley_values(np.take_along_axis(values, sets & changed, axis=0))
    bits = dict(zip(network.settings.sources, _sums_since(starts, moves), strict=True))
    if network.settings.is_edited:
        bits[EDIT] = network.log2_ratio(network.state_weights(_silent(network, supports.prior)))
    # Syntax also has the grammar's odds before the verb.
    with np.errstate(invalid="ignore"):
        bits["syntactic"] = log2_ratio - sum(list(bits.values())[1:])
    return bits


def _shapley_values(values: Floats) -> Floats:
    """[source, row], from [set, row]: what each source adds, averaged over all orders."""
    without, added, weights = _joinings(len(values).bit_length() - 1)
    with np.errstate(invalid="ignore"):
        gains = values[added] - values[without]
    gains[~np.isfinite(gains)] = 0  # a ratio that is 0 or infinite does not move
    return np.asarray((gains * weights[..., None]).sum(axis=1))


@cache
def _joinings(sources: int) -> tuple[Indices, Indices, Floats]:
    """[source, set without it]: the set, the set with it, and the share of orders that give it."""
    without = [[s for s in range(2**sources) if not s >> i & 1] for i in range(sources)]
    shares = [[1 / sources / comb(sources - 1, s.bit_count()) for s in sets] for sets in without]
    return np.array(without), without + 2 ** np.arange(sources)[:, None], np.array(shares)


def _sums_since(starts: NDArray[np.bool_], moves: Floats) -> Floats:
    """Not by differences of one running sum, whose rounding would depend on other sentences."""
    sums = np.zeros(moves.shape)
    for start, end in pairwise([*np.flatnonzero(starts).tolist(), len(starts)]):
        moves[:, start:end].cumsum(axis=1, out=sums[:, start:end])
    return sums


def _silent(network: "CompiledNetwork", prior: Floats) -> Supports:
    """Supports that favour no reading."""
    even = np.empty_like(prior)
    for members in network.layout.members.values():
        frames = prior[members] + (prior[members].sum(axis=0) == 0)
        even[members] = frames / frames.sum(axis=0) / len(network.layout.members)
    return Supports(even, *np.ones((3, *prior.shape)))
