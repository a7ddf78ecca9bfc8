"""The likely derivations of a sentence or a prefix, packed so that their sum can be differentiated.

A forest is found once, by the inside-outside algorithm. After that, its probability under other
rule and word probabilities, and the expected use of each, cost one pass over its edges.
"""

from graphlib import TopologicalSorter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import csgraph

from lexpect.data.arrays import Floats
from lexpect.data.kernels import kernel
from lexpect.data.treebanks.frames import ANY_WORD
from lexpect.inference.earley.tokens import Emissions
from lexpect.models.syntax.grammar import Grammar

Ints = NDArray[np.int32]
NODE, LEFT, RIGHT, WEIGHT = range(4)
"""An edge's fields. Node 0 stands for no child, and the root is node 1. The weights are the
rules, followed by the entries of the sentence's emissions. Parents come before their children."""
_NONE = -1


class Rules(NamedTuple):
    """Symbols are numbered as the parser does, phrases first."""

    phrases: int
    symbols: Ints
    """[rule]: parent, first child, and second or _NONE."""
    probabilities: Floats
    rising: Ints
    """The symbols, each after those that can be its first child."""
    by_first: tuple[Ints, Ints]
    by_parent: tuple[Ints, Ints]
    """A symbol's rules are [1][[0][symbol] : [0][symbol + 1]]."""

    @classmethod
    def of(cls, grammar: Grammar) -> Rules:
        """Left out are the rules that lose the thread, and one rule of each left recursion
        (such as a possessor's) while that is still open at the end of a prefix."""
        number = {name: i for i, name in enumerate([*grammar.phrases, *grammar.tags])}
        rows = [[*map(number.get, rule), _NONE][:3] for rule in grammar.rules]
        symbols = np.array(rows, np.int32)
        probabilities = np.array([p * (ANY_WORD not in r) for r, p in grammar.rules.items()])
        parent, first, second = symbols.T
        corners = sparse.csr_array((probabilities, (parent, first)), shape=(len(number),) * 2)
        _, cycle = csgraph.connected_components(corners, connection="strong")
        depth = csgraph.shortest_path(corners, unweighted=True, indices=0)
        is_ordered = (cycle[parent] != cycle[first]) | (depth[parent] < depth[first])
        order = TopologicalSorter(dict.fromkeys(range(len(number)), ()))
        for above, below in symbols[is_ordered | (second == _NONE), :2].tolist():
            order.add(above, below)

        def grouped(keys: Ints) -> tuple[Ints, Ints]:
            rules = np.argsort(keys, kind="stable")
            starts = np.searchsorted(keys[rules], np.arange(len(number) + 1))
            return starts.astype(np.int32), rules.astype(np.int32)

        rising = np.array([*order.static_order()], np.int32)
        phrases = len(grammar.phrases)
        return cls(phrases, symbols, probabilities, rising, grouped(first), grouped(parent))


@kernel(fastmath=True)
def _inside(rules: Rules, emissions: Emissions, tokens: int, is_prefix: bool) -> Floats:
    """[start, end, symbol]. In a prefix, a symbol that reaches the end may go on past it."""
    inside = np.zeros((tokens, tokens + 1, len(rules.rising)))
    found = np.empty(inside.shape, np.int32)
    counts = np.zeros(inside.shape[:2], np.int32)
    (starts, listed), symbols, probabilities = rules.by_first, rules.symbols, rules.probabilities
    for end in range(1, tokens + 1):
        for entry in range(emissions.starts[end - 1], emissions.starts[end]):
            tag = rules.phrases + np.int64(emissions.tags[entry])
            inside[end - 1, end, tag] = emissions.probabilities[entry]
        is_open = is_prefix and end == tokens
        for start in range(end - 1, -1, -1):
            cell = inside[start, end]
            for middle in range(start + 1, end):
                lefts, rights = inside[start, middle], inside[middle, end]
                for first in found[start, middle, : counts[start, middle]]:
                    for place in range(starts[first], starts[first + 1]):
                        rule = listed[place]
                        if symbols[rule, 2] != _NONE:
                            both = lefts[first] * rights[symbols[rule, 2]]
                            cell[symbols[rule, 0]] += probabilities[rule] * both
            for first in rules.rising:
                if cell[first]:
                    is_followed = False
                    for place in range(starts[first], starts[first + 1]):
                        rule = listed[place]
                        is_followed |= symbols[rule, 2] != _NONE
                        if is_open or symbols[rule, 2] == _NONE:
                            cell[symbols[rule, 0]] += probabilities[rule] * cell[first]
                    found[start, end, counts[start, end]] = first
                    counts[start, end] += is_followed
    return inside


@kernel(fastmath=True)
def forest(rules: Rules, emissions: Emissions, tokens: int, is_prefix: bool, least: float) -> Ints:
    """[edge, field]: the edges that are in this share of the derivations of the first tokens."""
    inside = _inside(rules, emissions, tokens, is_prefix)
    most = int(8 * (tokens + 1) / least)  # a derivation has fewer than 8 edges a token
    node_of, shares = np.zeros(inside.shape, np.int32), np.empty(2 * most)
    is_used = np.zeros(inside.shape[:2], np.bool_)
    edges, count, nodes = np.empty((most, 4), np.int32), 0, 2
    node_of[0, tokens, 0], shares[1], is_used[0, tokens] = 1, 1.0, inside[0, tokens, 0] > 0
    (starts, listed), rank = rules.by_parent, np.argsort(rules.rising)
    for size in range(tokens, 0, -1):
        for start in np.flatnonzero(np.diag(is_used, size)):
            end = start + size
            for parent in rules.rising[::-1]:
                node = np.int64(node_of[start, end, parent])
                if not node:
                    continue
                outside = shares[node] / inside[start, end, parent]
                if parent >= rules.phrases:
                    entry = emissions.starts[start]
                    entry += np.argmax(emissions.tags[entry:] == parent - rules.phrases)
                    edges[count], count = (node, 0, 0, len(rules.symbols) + entry), count + 1
                for rule in listed[starts[parent] : starts[parent + 1]]:
                    _, first, second = rules.symbols[rule]
                    is_alone = second == _NONE or (is_prefix and end == tokens)
                    is_alone &= rank[first] < rank[parent]
                    for middle in range(end if second == _NONE else start + 1, end + is_alone):
                        share = outside * rules.probabilities[rule] * inside[start, middle, first]
                        share *= inside[middle, end, second] if middle < end else 1.0
                        if share > least:
                            edges[count] = node, 0, 0, np.int64(rule)
                            sides = ((start, middle, first), (middle, end, second))
                            for side in range(1 + (middle < end)):
                                child = sides[side]
                                if not node_of[child]:
                                    node_of[child], is_used[child[:2]] = nodes, True
                                    shares[nodes], nodes = 0.0, nodes + 1
                                shares[node_of[child]] += share
                                edges[count, LEFT + side] = node_of[child]
                            count += 1
    return edges[:count].copy()


@kernel(fastmath=True)
def expectations(edges: Ints, starts: NDArray[np.intp], weights: Floats) -> tuple[Floats, Floats]:
    """For forests laid end to end: each one's sum, and each edge's share of its derivations."""
    sums, shares = np.zeros(len(starts) - 1), np.zeros(len(edges))
    for number in range(len(sums)):
        first, end = starts[number], starts[number + 1]
        inside, outside = np.zeros((2, 2 * (end - first) + 2))
        inside[0] = 1.0
        for e in range(end - 1, first - 1, -1):
            shares[e] = weights[edges[e, WEIGHT]] * inside[edges[e, LEFT]] * inside[edges[e, RIGHT]]
            inside[edges[e, NODE]] += shares[e]
        sums[number], outside[1] = inside[1], 1.0
        for e in range(first, end):
            if shares[e]:
                shares[e] *= outside[edges[e, NODE]] / inside[edges[e, NODE]]
                outside[edges[e, LEFT]] += shares[e]
                outside[edges[e, RIGHT]] += shares[e]
    return sums, shares
