"""Exact prefix probabilities by Stolcke's Earley algorithm, split into lanes.

A lane holds the derivations that give one word, the site, a tag of one group. A quantity that
involves the site is a vector over lanes and any other is one number, and no product has two
vectors, so that twenty lanes cost little more than one. With no site, the lanes are the
derivations from different start symbols.

Where the next token is known, rules that could not go on with it are not begun. That saves most
of the work and changes no probability.
"""

from collections import deque
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ..data.arrays import Floats
from .grammar_tables import GrammarTables, Rows

NO_SITE = -1
_KEPT_BYTES = 30_000_000
_index = np.uint64  # unsigned indices need no wrap-around check, so their loops vectorise


class Emissions(NamedTuple):
    """Token j can have tags[starts[j]:starts[j + 1]], and has these probabilities given each."""

    starts: NDArray[np.int64]
    tags: NDArray[np.uint32]
    probabilities: Floats


class Chart:
    """A sentence read so far. `shares[j]` is each lane's part of the prefix up to token j,
    `steps[j]` that prefix's probability over the one before, and `beliefs[j]` the sum of the
    `features` of token j's tags, weighted by their posterior."""

    _freed: ClassVar[deque[tuple[Any, Floats, Floats]]] = deque(maxlen=12)
    """Finished charts' arrays. Fresh ones cost a third of the time in page faults."""

    def __init__(self, tables: GrammarTables, start: Floats, features: Floats) -> None:
        """`start` is [lane, phrase], and `features` [tag, feature]."""
        tags = len(features)
        self._tables, self._start, self._features = tables, start, features
        self._site, self._lanes, self._lane_of_tag = NO_SITE, len(start), np.zeros(tags, np.intp)
        self.length = 0
        self.shares = np.empty((0, self._lanes))
        self.steps = np.empty(0)
        self.beliefs = np.empty((0, self._features.shape[1]))
        # Offsets into `_values`: of each symbol's forward probability at each position, and of
        # the first item that waits there for it. Offset 0 means none.
        self._forward = np.empty((0, tables.phrases + tags), np.uint32)
        self._waiting = np.empty((0, tables.phrases + tags), np.uint32)
        try:
            self._items, self._values, self._spare = self._freed.pop()
        except IndexError:
            self._items, self._values, self._spare = np.empty((1, 4), np.uint32), *np.empty((2, 1))
        self._used = np.ones(2, np.int64)

    def __del__(self) -> None:
        if self._values.nbytes < _KEPT_BYTES:
            self._freed.append((self._items, self._values, self._spare))

    def split(self, lane_of_tag: NDArray[np.intp]) -> None:
        """Make the next token the site. The chart has had one lane so far."""
        self._site, self._lanes = self.length, int(lane_of_tag.max()) + 1
        self._lane_of_tag = lane_of_tag
        self.shares = np.full((self.length, self._lanes), np.nan)

    def extend(self, emissions: Emissions, tokens: int) -> None:
        """Read on until this many tokens are read. Any later ones in `emissions` must follow."""
        for name in ("shares", "steps", "beliefs", "_forward", "_waiting"):
            rows = tokens + name.startswith("_")
            setattr(self, name, _resized(getattr(self, name), len(getattr(self, name)), rows))
        items_a_word = tokens * len(self._tables.pair_parent)
        values_a_word = (
            items_a_word
            + (self._site + 1) * len(self._tables.pair_parent) * self._lanes
            + 2 * self._forward.shape[1] * self._lanes
        )
        spare = self._forward.shape[1] * (2 * tokens + (2 * self._site + 4) * self._lanes) + 1
        if spare > len(self._spare):
            self._spare = np.empty(2 * spare)
        while self.length < tokens or self._used[1] == 1:
            items, values = self._used.tolist()
            if items + items_a_word > len(self._items):
                self._items = _resized(self._items, items, 2 * (items + items_a_word))
            if values + values_a_word > len(self._values):
                self._values = _resized(self._values, values, 2 * (values + values_a_word))
            self.length = _read(
                self._tables,
                emissions,
                self.length,
                self._start,
                self._site,
                self._lane_of_tag,
                self._features,
                (self.shares, self.steps, self.beliefs),
                (self._forward, self._waiting, self._items, self._values, self._spare, self._used),
                (items_a_word, values_a_word),
            )

    def next_tags(self) -> Floats:
        """P(the next token has each tag), for a chart that has not been shown that token."""
        forward, tags = self._forward[self.length], np.arange(len(self._features), dtype=np.uint32)
        found = _tag_forward(self._tables.tag_parents, forward, self._values, tags, self._lanes)
        return np.asarray(found.reshape(len(tags), -1).sum(axis=1))


def _resized(array: NDArray[Any], kept: int, rows: int) -> NDArray[Any]:
    larger = np.empty((rows, *array.shape[1:]), array.dtype)
    larger[:kept] = array[:kept]
    return larger


@njit(inline="always", fastmath=True)
def _add(to: Floats, at: Any, source: Floats, offset: Any, factor: float, width: int) -> None:
    if width == 1:
        to[_index(at)] += factor * source[_index(offset)]
    else:
        for lane in range(width):
            to[_index(at) + _index(lane)] += factor * source[_index(offset) + _index(lane)]


@njit(inline="always")
def _claim(pool: Floats, top: int, width: int) -> int:
    for lane in range(width):
        pool[_index(top + lane)] = 0.0
    return top + width


@njit(cache=True, nogil=True, fastmath=True)
def _tag_forward(tag_parents: Rows, forward: Any, values: Floats, tags: Any, width: int) -> Floats:
    """By tag and lane. Few tags are needed, so theirs are summed from their parents on demand."""
    starts, parents, weights = tag_parents
    phrases = len(forward) - (len(starts) - 1)
    found = np.zeros(len(tags) * width)
    for place, tag in enumerate(tags):
        if forward[phrases + tag]:
            _add(found, place * width, values, forward[phrases + tag], 1.0, width)
        for entry in range(starts[tag], starts[tag + 1]):
            if forward[parents[entry]]:
                _add(found, place * width, values, forward[parents[entry]], weights[entry], width)
    return found


@njit(cache=True, nogil=True, fastmath=True)
def _predict(
    grammar: GrammarTables,
    forward: Any,
    is_viable: Any,
    values: Floats,
    top: int,
    width: int,
    spare: Floats,
) -> int:
    """Add to the awaited phrases all that can begin them. Returns the pool's new top."""
    begun = np.zeros(grammar.phrases, np.uint32)
    spare_top = 1
    starts, children, weights = grammar.first_phrases
    for phrase in range(grammar.phrases):
        if forward[phrase]:
            for entry in range(starts[phrase], starts[phrase + 1]):
                child = children[entry]
                if is_viable[child]:
                    if not begun[child]:
                        begun[child], spare_top = spare_top, _claim(spare, spare_top, width)
                    _add(spare, begun[child], values, forward[phrase], weights[entry], width)
    starts, corners, weights = grammar.left_corners
    for phrase in range(grammar.phrases):
        if begun[phrase]:
            for entry in range(starts[phrase], starts[phrase + 1]):
                corner = corners[entry]
                if is_viable[corner]:
                    if not forward[corner]:
                        forward[corner], top = top, _claim(values, top, width)
                    _add(values, forward[corner], spare, begun[phrase], weights[entry], width)
    return top


@njit(cache=True, nogil=True)
def _viable(grammar: GrammarTables, emissions: Emissions, token: int) -> NDArray[np.bool_]:
    """The symbols that this token can begin; all of them if it is not known yet."""
    is_viable = np.full(grammar.can_begin.shape[1], token + 1 >= len(emissions.starts))
    if not is_viable[0]:
        for tag in emissions.tags[emissions.starts[token] : emissions.starts[token + 1]]:
            begun = grammar.can_begin[tag]
            for symbol in range(len(is_viable)):
                is_viable[symbol] |= begun[symbol]
    return is_viable


@njit(cache=True, nogil=True, fastmath=True)
def _read(
    grammar: GrammarTables,
    emissions: Emissions,
    done: int,
    start: Floats,
    site: int,
    lane_of_tag: NDArray[np.intp],
    features: Floats,
    results: tuple[Floats, Floats, Floats],
    state: tuple[Any, Any, Any, Floats, Floats, NDArray[np.int64]],
    room: tuple[int, int],
) -> int:
    """Read tokens while there is room, and return how many are read in all.

    An item is a rule whose first child spans i..k: (next item, parent, i, offset of its inner
    probability). Each token's probabilities are divided by its step, so nothing underflows.
    """
    shares, steps, beliefs = results
    forward, waiting, items, values, spare, used = state
    item_count, top = used
    (tokens, lanes), symbols = shares.shape, forward.shape[1]
    # The symbols that end at this token, by where they start; their values are in `spare`.
    ended = np.zeros((tokens, symbols), np.uint32)
    ended_list, ended_count = np.empty_like(ended), np.zeros(tokens, np.int64)
    closed, closed_list = np.zeros(symbols, np.uint32), np.empty(symbols, np.uint32)
    item_of_pair = np.zeros(len(grammar.pair_parent), np.uint32)
    if top == 1:
        forward[0], waiting[0] = 0, 0
        for phrase in range(grammar.phrases):
            if start[:, phrase].any():
                forward[0, phrase] = top
                values[top : top + len(start)] = start[:, phrase]
                top += len(start)
        is_viable = _viable(grammar, emissions, 0)
        top = _predict(grammar, forward[0], is_viable, values, top, len(start), spare)

    while done < tokens and item_count + room[0] <= len(items) and top + room[1] <= len(values):
        j, done = done, done + 1
        forward[done], waiting[done], shares[j], beliefs[j] = 0, 0, 0.0, 0.0

        # Scan.
        spare_top, width = 1, lanes if j > site else 1
        first, end = emissions.starts[j], emissions.starts[done]
        tags, probabilities = emissions.tags[first:end], emissions.probabilities[first:end]
        tag_forward = _tag_forward(grammar.tag_parents, forward[j], values, tags, width)
        share, belief = shares[j], beliefs[j]
        for place, tag in enumerate(tags):
            probability, mass = probabilities[place], 0.0
            for lane in range(width):
                mass += probability * tag_forward[place * width + lane]
            if mass > 0:
                lane = lane_of_tag[tag] if j == site else 0
                _add(share, lane, tag_forward, place * width, probability, width)
                for feature in range(len(belief)):
                    belief[feature] += mass * features[tag, feature]
                symbol = grammar.phrases + np.int64(tag)
                ended[j, symbol], ended_list[j, ended_count[j]] = spare_top, symbol
                ended_count[j] += 1
                spare_top = _claim(spare, spare_top, lanes if j == site else 1)
                spare[ended[j, symbol] + lane] = probability
        steps[j] = shares[j].sum()
        if steps[j] == 0:
            continue
        shares[j] /= steps[j]
        beliefs[j] /= steps[j]
        spare[1:spare_top] /= steps[j]

        next_width, awaited = lanes if done > site else 1, forward[done]
        is_viable = _viable(grammar, emissions, done)
        for k in range(j, -1, -1):
            width = lanes if k <= site <= j else 1
            expected = forward[k]
            # Close the span k..j under rules with one child.
            closed_count = 0
            starts, parents, weights = grammar.unary_parents
            for place in range(ended_count[k]):
                child = ended_list[k, place]
                for entry in range(starts[child], starts[child + 1]):
                    parent = parents[entry]
                    if expected[parent] or parent == child:
                        if not closed[parent]:
                            closed[parent], spare_top = spare_top, _claim(spare, spare_top, width)
                            closed_list[closed_count] = parent
                            closed_count += 1
                        _add(spare, closed[parent], spare, ended[k, child], weights[entry], width)
                ended[k, child] = 0
            ended_count[k] = 0

            first_item = item_count
            starts, pairs, weights = grammar.continuations
            for place in range(closed_count):
                child = closed_list[place]
                inside, closed[child] = closed[child], 0
                # Complete the items that wait for it.
                item = waiting[k, child]
                while item:
                    parent, i, inner = items[item, 1], items[item, 2], items[item, 3]
                    if not ended[i, parent]:
                        ended[i, parent], ended_list[i, ended_count[i]] = spare_top, parent
                        ended_count[i] += 1
                        spare_top = _claim(spare, spare_top, lanes if i <= site <= j else 1)
                    if i <= site < k:
                        _add(spare, ended[i, parent], values, inner, spare[inside], lanes)
                    else:
                        _add(spare, ended[i, parent], spare, inside, values[inner], width)
                    item = items[item, 0]
                # Begin the rules that start with it.
                for entry in range(starts[child], starts[child + 1]):
                    pair = pairs[entry]
                    parent, second = grammar.pair_parent[pair], grammar.pair_second[pair]
                    if (expected[parent] != 0) & is_viable[second]:
                        if item_of_pair[pair] < first_item:
                            items[item_count, 0] = second  # until the item is filed, below
                            items[item_count, 1], items[item_count, 2] = parent, k
                            items[item_count, 3], top = top, _claim(values, top, width)
                            item_of_pair[pair] = item_count
                            item_count += 1
                        inner = items[item_of_pair[pair], 3]
                        _add(values, inner, spare, inside, weights[entry], width)

            for item in range(first_item, item_count):
                second, parent, inner = items[item, 0], items[item, 1], items[item, 3]
                if not awaited[second]:
                    awaited[second], top = top, _claim(values, top, next_width)
                outer = expected[parent]
                if k > site:
                    _add(values, awaited[second], values, outer, values[inner], lanes)
                else:
                    _add(values, awaited[second], values, inner, values[outer], next_width)
                if grammar.is_followed[parent]:
                    items[item, 0], waiting[done, second] = waiting[done, second], item
        top = _predict(grammar, awaited, is_viable, values, top, next_width, spare)
    used[0], used[1] = item_count, top
    return done
