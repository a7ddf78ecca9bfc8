"""The likeliest derivation of a whole sentence: the chart's Earley steps, with the best in place
of the sum (Viterbi). Probabilities are held as costs, their negative logarithms."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ...data.arrays import Floats
from ...data.kernels import kernel
from ...models.syntax.grammar import Grammar
from .grammar_tables import GrammarTables, Rows
from .tokens import Emissions

_UNBRACKETED = re.compile(r"[/\[ ]|^Modifiers")
"""Symbols for what remains of a phrase, or for the words before its noun."""
_FEATURES = re.compile(r"[.-][^^]*|(?<=\^)(\w+).*")
_FIRST_NODES = 1 << 14
_NO_ROOM = -1


class Derivation(NamedTuple):
    """A tree, as each node's symbol and number of children, with parents before children."""

    symbols: list[str]
    children: list[int]
    log_probability: float

    @property
    def tags(self) -> list[str]:
        return [symbol for symbol, n in zip(self.symbols, self.children, strict=True) if not n]


class BestParser:
    def __init__(self, grammar: Grammar, tables: GrammarTables) -> None:
        """`tables` are those of `grammar`, whose rules have one or two children."""
        self._symbols = [*grammar.phrases, *grammar.tags]
        self._labels = {
            symbol: "" if _UNBRACKETED.search(symbol) else _FEATURES.sub(r"\1", symbol)
            for symbol in grammar.phrases
        }
        number = {symbol: index for index, symbol in enumerate(self._symbols)}
        unary = sorted(
            (number[rule[1]], number[rule[0]], probability)
            for rule, probability in grammar.rules.items()
            if len(rule) == 2
        )
        child, parent, probability = np.array(unary).reshape(-1, 3).T
        starts = np.searchsorted(child, np.arange(len(number) + 1)).astype(np.uint32)
        self._tables = tables
        self._unary = Rows(starts, parent.astype(np.uint32), -np.log(probability))
        self._binary = tables.continuations._replace(weights=-np.log(tables.continuations.weights))
        self._nodes, self._costs = np.empty((_FIRST_NODES, 5), np.int32), np.empty(_FIRST_NODES)

    def derivation(self, emissions: Emissions) -> Derivation | None:
        """None if the grammar cannot make these tokens a whole sentence."""
        rules = self._tables, self._unary, self._binary
        while (root := _search(*rules, emissions, self._nodes, self._costs)) == _NO_ROOM:
            size = 4 * len(self._costs)
            self._nodes, self._costs = np.empty((size, 5), np.int32), np.empty(size)
        if not root:
            return None
        symbols, children = _in_order(self._nodes, root)
        return Derivation([self._symbols[s] for s in symbols], children, -self._costs[root])

    def bracketed(self, derivation: Derivation, tokens: Sequence[str]) -> str:
        """As in '[Sentence^main [Subject The horse] [VP^main fell .]]'. A phrase directly inside
        one of the same name, as the verb's is inside its auxiliary's, gets no bracket."""
        nodes = zip(derivation.symbols, derivation.children, strict=True)
        words, parts = iter(tokens), []
        # A stack of the nodes still to come: the label around each, and the brackets it closes.
        waiting = [("", 0)]
        for symbol, children in nodes:
            around, closed = waiting.pop()
            if not children:
                parts.append(f" {next(words, '')}".rstrip() + "]" * closed)
                continue
            label = self._labels[symbol] or around
            if label != around and (parts or children > 1 or "^" not in derivation.symbols[1]):
                parts.append(f" [{label}")
                closed += 1
            waiting += [(label, closed), (label, 0)][:children]
        return "".join(parts).lstrip()


# A node's fields. A finished phrase has one or two children. An item is a rule whose first child
# is read: it waits for the second, and `_NEXT` links it to the others that wait for the same.
_SYMBOL, _FIRST, _SECOND, _START, _NEXT = range(5)


@njit(inline="always")
def _fill(nodes: Any, node: int, symbol: int, first: int, second: int) -> None:
    nodes[node, _SYMBOL], nodes[node, _FIRST], nodes[node, _SECOND] = symbol, first, second


@kernel(nogil=True)
def _in_order(nodes: NDArray[np.int32], root: int) -> tuple[list[int], list[int]]:
    symbols, children, stack = [], [], [root]
    while stack:
        node = stack.pop()
        below = [np.int64(nodes[node, side]) for side in (_SECOND, _FIRST) if nodes[node, side]]
        symbols.append(nodes[node, _SYMBOL])
        children.append(len(below))
        stack.extend(below)  # type: ignore[arg-type]  # numba needs int64, not int
    return symbols, children


@kernel(nogil=True)
def _search(
    grammar: GrammarTables,
    unary: Rows,
    binary: Rows,
    emissions: Emissions,
    nodes: NDArray[np.int32],
    costs: Floats,
) -> int:
    """The node of the start symbol over all tokens, or 0 if there is none."""
    tokens, symbols = len(emissions.starts) - 1, len(grammar.is_followed)
    pairs = len(grammar.pair_parent)
    is_viable = np.zeros((tokens + 1, symbols), np.bool_)
    for token in range(tokens):
        for tag in emissions.tags[emissions.starts[token] : emissions.starts[token + 1]]:
            viable, begun = is_viable[token], grammar.can_begin[tag]
            for symbol in range(symbols):
                viable[symbol] |= begun[symbol]
    waiting = np.zeros((tokens + 1, symbols), np.int32)
    is_expected = np.zeros((tokens, grammar.phrases), np.bool_)
    # The phrases that end at the current token, by where they start: by symbol, and as a list.
    ended, latest = np.zeros((tokens, symbols), np.int32), np.zeros(tokens, np.int32)
    item_of_pair = np.zeros(pairs, np.int32)
    top = 1
    for j in range(tokens):
        starts, corners, _ = grammar.left_corners
        for phrase in range(grammar.phrases):
            if (waiting[j, phrase] or j == phrase == 0) and not is_expected[j, phrase]:
                for entry in range(starts[phrase], starts[phrase + 1]):
                    is_expected[j, corners[entry]] = True
        if top + (j + 1) * (symbols + pairs) > len(costs):
            return _NO_ROOM
        is_last, first_node = j == tokens - 1, top
        for place in range(emissions.starts[j], emissions.starts[j + 1]):
            _fill(nodes, top, grammar.phrases + np.int64(emissions.tags[place]), 0, 0)  # type: ignore[arg-type]
            costs[top] = -np.log(emissions.probabilities[place])
            nodes[top, _NEXT], latest[j] = latest[j], top
            top += 1
        for k in range(j, -1, -1):
            expected = is_expected[k]
            # Close the span k..j under rules with one child, until nothing improves.
            has_improved = True
            while has_improved:
                has_improved, child = False, latest[k]
                while child:
                    symbol = nodes[child, _SYMBOL]
                    for entry in range(unary.starts[symbol], unary.starts[symbol + 1]):
                        parent, cost = unary.columns[entry], costs[child] + unary.weights[entry]
                        if expected[parent] and (is_last or grammar.is_followed[parent]):
                            node = ended[k, parent]
                            if node < first_node:
                                node, costs[top], top = top, np.inf, top + 1
                                nodes[node, _NEXT], latest[k] = latest[k], node
                                ended[k, parent] = node
                            if cost < costs[node]:
                                _fill(nodes, node, parent, child, 0)
                                costs[node], has_improved = cost, True
                    child = nodes[child, _NEXT]

            first_item, child, latest[k] = top, latest[k], 0
            while child:
                symbol = nodes[child, _SYMBOL]
                # Complete the items that wait for it. A phrase that nothing can follow must reach
                # the last token.
                item = waiting[k, symbol]
                while item:
                    parent, i = nodes[item, _SYMBOL], nodes[item, _START]
                    if is_last or grammar.is_followed[parent]:
                        node, cost = ended[i, parent], costs[item] + costs[child]
                        if node < first_node:
                            node, costs[top], top = top, np.inf, top + 1
                            nodes[node, _NEXT], latest[i] = latest[i], node
                            ended[i, parent] = node
                        if cost < costs[node]:
                            _fill(nodes, node, parent, nodes[item, _FIRST], child)
                            costs[node] = cost
                    item = nodes[item, _NEXT]
                # Begin the rules that start with it.
                for entry in range(binary.starts[symbol], binary.starts[symbol + 1]):
                    pair = binary.columns[entry]
                    parent, second = grammar.pair_parent[pair], grammar.pair_second[pair]
                    if expected[parent] & is_viable[j + 1, second]:
                        item, cost = item_of_pair[pair], costs[child] + binary.weights[entry]
                        if item < first_item:
                            item, costs[top], top = top, np.inf, top + 1
                            item_of_pair[pair], nodes[item, _START] = item, k
                            nodes[item, _NEXT] = waiting[j + 1, second]
                            waiting[j + 1, second] = item
                        if cost < costs[item]:
                            _fill(nodes, item, parent, child, 0)
                            costs[item] = cost
                child = nodes[child, _NEXT]
        if is_last and ended[0, 0] >= first_node:
            return int(ended[0, 0])
    return 0
