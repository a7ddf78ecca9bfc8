"""The compiled steps of Stolcke's Earley algorithm: predict, scan and complete.

A quantity that involves the site is a vector over lanes and any other is one number, and no product
has two vectors, so that twenty lanes cost little more than one. Where the next token is known,
rules that could not go on with it are not begun. That saves most of the work and changes no
probability.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ...data.arrays import Floats
from ...data.kernels import kernel
from .grammar_tables import GrammarTables, Rows
from .tokens import Affinities, Emissions, tag_fits

Offsets = NDArray[np.uint32]
"""Into a pool of values; 0 means none."""
ITEMS, VALUES, _SPARE = range(3)
"""Indices into `Pools.used`."""
_NEXT, _PARENT, _START, _INNER = range(4)
"""The fields of an item, which is a rule whose first child has been read."""
_index = np.uint64  # unsigned indices need no wrap-around check, so their loops vectorise


class Pools(NamedTuple):
    forward: Offsets
    """[position, symbol]: its forward probability, in `values`."""
    waiting: Offsets
    """[position, symbol]: the first of the items that wait there for it."""
    items: Offsets
    values: Floats
    spare: Floats
    """Values that are needed for one token only."""
    used: NDArray[np.int64]


class Lanes(NamedTuple):
    start: Floats
    """[lane, phrase]: where each lane's derivations begin."""
    site: int
    of_tag: NDArray[np.intp]
    site_tags: NDArray[np.uint32]
    site_probabilities: Floats
    """The site's emission, in place of its token's."""


class Results(NamedTuple):
    """Each is [token, ...]; see `Chart`."""

    shares: Floats
    fits: Floats
    steps: Floats
    beliefs: Floats


class _Found(NamedTuple):
    """Symbols found over spans that end at the current token."""

    inside: Offsets
    """[start, symbol]: its inside probability, in `spare`."""
    symbols: Offsets
    counts: NDArray[np.int64]
    """[start]: how many `symbols` are listed."""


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


@kernel(nogil=True, fastmath=True)
def tag_forward(tag_parents: Rows, forward: Any, values: Floats, tags: Any, width: int) -> Floats:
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


@kernel(nogil=True)
def _viable(grammar: GrammarTables, emissions: Emissions, token: int, shown: int) -> Any:
    """The symbols that this token can begin; all of them if it is not shown yet."""
    is_viable = np.full(grammar.can_begin.shape[1], token >= shown)
    if token < shown:
        for tag in emissions.tags[emissions.starts[token] : emissions.starts[token + 1]]:
            begun = grammar.can_begin[tag]
            for symbol in range(len(is_viable)):
                is_viable[symbol] |= begun[symbol]
    return is_viable


@kernel(nogil=True, fastmath=True)
def _predict(grammar: GrammarTables, pools: Pools, at: int, is_viable: Any, width: int) -> None:
    """Add to the phrases awaited at a position all that can begin them."""
    forward, values, spare, top = pools.forward[at], pools.values, pools.spare, pools.used[VALUES]
    begun, spare_top = np.zeros(grammar.phrases, np.uint32), 1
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
    pools.used[VALUES] = top


@kernel(nogil=True, fastmath=True, error_model="numpy")
def _scan(
    grammar: GrammarTables,
    pools: Pools,
    lanes: Lanes,
    features: Floats,
    j: int,
    emission: tuple[Any, Floats, Floats],
    results: Results,
    ended: _Found,
) -> None:
    """Weigh token j's tags. The fits share out the token's probability and leave it as it is,
    and the tags' values are divided by it, so that nothing underflows."""
    tags, probabilities, fits = emission
    share, unfitted, belief = results.shares[j], results.fits[j], results.beliefs[j]
    share[:], unfitted[:], belief[:] = 0.0, 0.0, 0.0
    spare, spare_top, is_site = pools.spare, 1, j == lanes.site
    width = len(share) if j > lanes.site else 1
    expected = tag_forward(grammar.tag_parents, pools.forward[j], pools.values, tags, width)
    for place, tag in enumerate(tags):
        weight, mass = probabilities[place] * fits[place], 0.0
        for lane in range(width):
            mass += weight * expected[place * width + lane]
        if mass > 0:
            lane = lanes.of_tag[tag] if is_site else 0
            _add(share, lane, expected, place * width, weight, width)
            _add(unfitted, lane, expected, place * width, probabilities[place], width)
            for feature in range(len(belief)):
                belief[feature] += mass * features[tag, feature]
            symbol = grammar.phrases + np.int64(tag)
            ended.inside[j, symbol], ended.symbols[j, ended.counts[j]] = spare_top, symbol
            ended.counts[j] += 1
            spare_top = _claim(spare, spare_top, len(share) if is_site else 1)
            spare[ended.inside[j, symbol] + lane] = weight
    step, total = unfitted.sum(), share.sum()
    results.steps[j], pools.used[_SPARE] = step, spare_top
    if total > 0:
        share /= total
        belief /= total
        spare[1:spare_top] /= total
    for lane in range(len(share)):
        results.fits[j, lane] = share[lane] * step / unfitted[lane] if share[lane] else 1.0


@njit(inline="always", fastmath=True)
def _close(
    unary_parents: Rows, pools: Pools, k: int, width: int, ended: _Found, closed: _Found
) -> None:
    """Move the symbols that start at k to `closed`, with their parents by rules of one child."""
    starts, parents, weights = unary_parents
    expected, spare, spare_top = pools.forward[k], pools.spare, pools.used[_SPARE]
    inside, symbols, count = closed.inside[0], closed.symbols[0], 0
    for child in ended.symbols[k, : ended.counts[k]]:
        for entry in range(starts[child], starts[child + 1]):
            parent = parents[entry]
            if expected[parent] or parent == child:
                if not inside[parent]:
                    inside[parent], spare_top = spare_top, _claim(spare, spare_top, width)
                    symbols[count] = parent
                    count += 1
                _add(spare, inside[parent], spare, ended.inside[k, child], weights[entry], width)
        ended.inside[k, child] = 0
    ended.counts[k], closed.counts[0], pools.used[_SPARE] = 0, count, spare_top


@njit(inline="always", fastmath=True)
def _complete(
    pools: Pools, k: int, j: int, site: int, lanes: int, closed: _Found, ended: _Found
) -> None:
    """Finish the items that wait at k for a symbol that spans k..j."""
    _, waiting, items, values, spare, used = pools
    spare_top, width = used[_SPARE], lanes if k <= site <= j else 1
    for child in closed.symbols[0, : closed.counts[0]]:
        inside, item = closed.inside[0, child], waiting[k, child]
        while item:
            parent, i, inner = items[item, _PARENT], items[item, _START], items[item, _INNER]
            if not ended.inside[i, parent]:
                ended.inside[i, parent], ended.symbols[i, ended.counts[i]] = spare_top, parent
                ended.counts[i] += 1
                spare_top = _claim(spare, spare_top, lanes if i <= site <= j else 1)
            if i <= site < k:
                _add(spare, ended.inside[i, parent], values, inner, spare[inside], lanes)
            else:
                _add(spare, ended.inside[i, parent], spare, inside, values[inner], width)
            item = items[item, _NEXT]
    used[_SPARE] = spare_top


@njit(inline="always", fastmath=True)
def _begin(
    grammar: GrammarTables,
    pools: Pools,
    k: int,
    width: int,
    closed: _Found,
    is_viable: Any,
    item_of_pair: Offsets,
) -> None:
    """Make items of the rules that start with a `closed` symbol, and empty `closed`."""
    forward, _, items, values, spare, used = pools
    starts, pairs, weights = grammar.continuations
    parents, seconds, expected = grammar.pair_parent, grammar.pair_second, forward[k]
    first_item, item_count, top = used[ITEMS], used[ITEMS], used[VALUES]
    for child in closed.symbols[0, : closed.counts[0]]:
        inside, closed.inside[0, child] = closed.inside[0, child], 0
        for entry in range(starts[child], starts[child + 1]):
            pair = pairs[entry]
            if (expected[parents[pair]] != 0) & is_viable[seconds[pair]]:
                if item_of_pair[pair] < first_item:
                    items[item_count, _NEXT] = seconds[pair]  # until `_file` links it
                    items[item_count, _PARENT], items[item_count, _START] = parents[pair], k
                    items[item_count, _INNER], top = top, _claim(values, top, width)
                    item_of_pair[pair] = item_count
                    item_count += 1
                inner = items[item_of_pair[pair], _INNER]
                _add(values, inner, spare, inside, weights[entry], width)
    used[ITEMS], used[VALUES] = item_count, top


@njit(inline="always", fastmath=True)
def _file(is_followed: Any, pools: Pools, first_item: int, at: int, site: int, width: int) -> None:
    """Let a token's new items wait for their second children, and pass on their probability."""
    forward, waiting, items, values, _, used = pools
    awaited, top = forward[at], used[VALUES]
    for item in range(first_item, used[ITEMS]):
        second, parent, k = items[item, _NEXT], items[item, _PARENT], items[item, _START]
        if not awaited[second]:
            awaited[second], top = top, _claim(values, top, width)
        inner, outer = items[item, _INNER], forward[k, parent]
        if k > site:
            _add(values, awaited[second], values, outer, values[inner], width)
        else:
            _add(values, awaited[second], values, inner, values[outer], width)
        if is_followed[parent]:
            items[item, _NEXT], waiting[at, second] = waiting[at, second], item
    used[VALUES] = top


@kernel(nogil=True)
def _open(grammar: GrammarTables, pools: Pools, start: Floats, is_viable: Any) -> None:
    pools.forward[0], pools.waiting[0] = 0, 0
    for lane in range(len(start)):
        for phrase in np.flatnonzero(start[lane]):
            if not pools.forward[0, phrase]:
                pools.forward[0, phrase] = pools.used[VALUES]
                pools.used[VALUES] = _claim(pools.values, pools.used[VALUES], len(start))
            pools.values[pools.forward[0, phrase] + lane] = start[lane, phrase]
    _predict(grammar, pools, 0, is_viable, len(start))


@kernel(nogil=True)
def _none_found(starts: int, symbols: int) -> _Found:
    inside = np.zeros((starts, symbols), np.uint32)
    return _Found(inside, np.empty_like(inside), np.zeros(starts, np.int64))


@kernel(nogil=True, fastmath=True)
def read(
    grammar: GrammarTables,
    pools: Pools,
    lanes: Lanes,
    features: Floats,
    emissions: Emissions,
    affinities: Affinities,
    results: Results,
    span: tuple[int, int, int],
    room: tuple[int, int],
) -> int:
    """Read on while there is `room` for a token's items and values, and return the tokens read.

    `span` has the tokens read so far, those to be read, and those that may be looked at.
    """
    (done, tokens, shown), site, used = span, lanes.site, pools.used
    count, symbols = results.shares.shape[1], pools.forward.shape[1]
    ended, closed = _none_found(tokens, symbols), _none_found(1, symbols)
    item_of_pair = np.zeros(len(grammar.pair_parent), np.uint32)
    if used[VALUES] == 1:
        _open(grammar, pools, lanes.start, _viable(grammar, emissions, 0, shown))
    for j in range(done, tokens):
        if used[ITEMS] + room[0] > len(pools.items) or used[VALUES] + room[1] > len(pools.values):
            return j
        first, end = emissions.starts[j], emissions.starts[j + 1]
        tags, probabilities = emissions.tags[first:end], emissions.probabilities[first:end]
        if j == site:
            tags, probabilities = lanes.site_tags, lanes.site_probabilities
        fits = tag_fits(affinities, results.beliefs, j, tags)
        _scan(grammar, pools, lanes, features, j, (tags, probabilities, fits), results, ended)
        pools.forward[j + 1], pools.waiting[j + 1] = 0, 0
        is_viable, first_item = _viable(grammar, emissions, j + 1, shown), used[ITEMS]
        for k in range(j, -1, -1):
            if ended.counts[k]:
                width = count if k <= site <= j else 1
                _close(grammar.unary_parents, pools, k, width, ended, closed)
                _complete(pools, k, j, site, count, closed, ended)
                _begin(grammar, pools, k, width, closed, is_viable, item_of_pair)
        width = count if j >= site else 1
        _file(grammar.is_followed, pools, first_item, j + 1, site, width)
        _predict(grammar, pools, j + 1, is_viable, width)
    return tokens
