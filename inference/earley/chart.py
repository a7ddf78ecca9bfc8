"""Exact prefix probabilities, split into lanes.

A lane holds the derivations that give one word, the site, a tag of one group. With no site, the
lanes are the derivations from different start symbols.
"""

from collections import deque
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ...data.arrays import Floats
from .grammar_tables import GrammarTables
from .steps import ITEMS, VALUES, Lanes, Pools, Results, read, tag_forward
from .tokens import NO_AFFINITIES, Affinities, Emissions

NO_SITE = -1
_KEPT_BYTES = 30_000_000
_UNSPLIT = NO_SITE, np.empty(0, np.intp), np.empty(0, np.uint32), np.empty(0)


class Chart:
    """A sentence read so far."""

    _freed: ClassVar[deque[Pools]] = deque(maxlen=12)
    """Finished charts' arrays. Fresh ones cost a third of the time in page faults."""

    def __init__(self, tables: GrammarTables, start: Floats, features: Floats) -> None:
        """`start` is [lane, phrase], and `features` [tag, feature]."""
        self._tables, self._features, self.length = tables, features, 0
        self._lanes = Lanes(start, *_UNSPLIT)
        by_lane = np.empty((0, len(start)))
        self._results = Results(by_lane, by_lane, np.empty(0), np.empty((0, features.shape[1])))
        by_symbol = np.empty((0, tables.phrases + len(features)), np.uint32)
        try:
            forward, waiting, *pools, _ = self._freed.pop()
        except IndexError:
            forward, waiting = by_symbol, by_symbol
            pools = [np.empty((1, 4), np.uint32), np.empty(1), np.empty(1)]
        if forward.shape[1] != by_symbol.shape[1]:
            forward, waiting = by_symbol, by_symbol
        self._pools = Pools._make([forward, waiting, *pools, np.array([1, 1, 1], np.int64)])

    def __del__(self) -> None:
        if self._pools.values.nbytes + self._pools.spare.nbytes < _KEPT_BYTES:
            self._freed.append(self._pools)

    @property
    def shares(self) -> Floats:
        """[token, lane]: the lane's part of the prefix up to the token."""
        return self._results.shares[: self.length]

    @property
    def fits(self) -> Floats:
        """[token, lane]: the factor by which the token's affinities changed that share."""
        return self._results.fits[: self.length]

    @property
    def steps(self) -> Floats:
        """[token]: its probability, given the tokens before."""
        return self._results.steps[: self.length]

    @property
    def beliefs(self) -> Floats:
        """[token, feature]: the features of its tags, weighted by their posterior at the time."""
        return self._results.beliefs[: self.length]

    def split(self, lane_of_tag: NDArray[np.intp], emission: Floats) -> None:
        """Make the next token the site, with this probability given each tag.

        The chart has had one lane so far, and has not been shown that token.
        """
        tags = emission.nonzero()[0]
        self._lanes = Lanes(
            self._lanes.start, self.length, lane_of_tag, tags.astype(np.uint32), emission[tags]
        )
        shares, fits = np.full((2, len(self._results.steps), lane_of_tag.max() + 1), np.nan)
        self._results = Results(shares, fits, self._results.steps, self._results.beliefs)

    def extend(
        self,
        emissions: Emissions,
        tokens: int,
        affinities: Affinities = NO_AFFINITIES,
        looks_ahead: bool = True,
    ) -> None:
        """Read on until this many tokens are read. If it looks ahead, any later tokens in
        `emissions` must follow."""
        known = len(emissions.starts) - 1
        if known > len(self._results.steps):
            self._results = Results._make(_grown(a, self.length, known) for a in self._results)
        lanes, site = self._results.shares.shape[1], self._lanes.site
        pairs, symbols = len(self._tables.pair_parent), self._pools.forward.shape[1]
        items = tokens * pairs
        values = items + ((site + 1) * pairs + 2 * symbols) * lanes
        spare = symbols * (2 * tokens + (2 * site + 4) * lanes) + 1
        while self.length < tokens or self._pools.used[VALUES] == 1:
            self._make_room(tokens, items, values, spare)
            self.length = read(
                self._tables,
                self._pools,
                self._lanes,
                self._features,
                emissions,
                affinities,
                self._results,
                (self.length, tokens, known if looks_ahead else tokens),
                (items, values),
            )

    def _make_room(self, tokens: int, items: int, values: int, spare: int) -> None:
        """For this many positions, and for the most that one more token could need."""
        pools, used = self._pools, self._pools.used.tolist()
        self._pools = Pools(
            _grown(pools.forward, self.length + 1, tokens + 1),
            _grown(pools.waiting, self.length + 1, tokens + 1),
            _grown(pools.items, used[ITEMS], used[ITEMS] + items),
            _grown(pools.values, used[VALUES], used[VALUES] + values),
            _grown(pools.spare, 0, spare),
            pools.used,
        )

    def next_tags(self) -> Floats:
        """P(the next token has each tag), for a chart that has not been shown that token."""
        forward, values = self._pools.forward[self.length], self._pools.values
        tags, lanes = np.arange(len(self._features), dtype=np.uint32), self._results.shares.shape[1]
        found = tag_forward(self._tables.tag_parents, forward, values, tags, lanes)
        return found if lanes == 1 else np.asarray(found.reshape(len(tags), -1).sum(axis=1))


def _grown(array: NDArray[Any], kept: int, rows: int) -> NDArray[Any]:
    """The array if it has this many rows, or else a larger one with its first rows."""
    if rows <= len(array):
        return array
    larger = np.empty((2 * rows, *array.shape[1:]), array.dtype)
    if len(array):
        larger[:kept] = array[:kept]
    return larger
