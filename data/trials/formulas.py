"""Formulas as R and lme4 read them: their terms, and their varying terms in bars."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import product
from typing import NamedTuple

from ..errors import LexpectError
from .expressions import Node, parse_expression
from .functions import names_in

GAIN = "context_gain"
COMPUTED = (GAIN, "reanalysis")
"""The terms that the model computes from parameters of their own."""
MOST_COLUMNS = 200
_NEIGHBOUR = re.compile(r"(.+)_(lag|next)([1-9])")

Product = tuple[Node, ...]
"""A term: the variables that it multiplies. The intercept has none."""


class Bar(NamedTuple):
    """Terms that vary between the levels of a grouping factor."""

    terms: list[Product]
    columns: tuple[str, ...]
    """Whose combinations are the levels."""
    correlated: bool = True

    def __str__(self) -> str:
        factor = ":".join(str(Node("name", column)) for column in self.columns)
        return f"({_written(self.terms, '1')} {'|' if self.correlated else '||'} {factor})"


class Formula(NamedTuple):
    terms: list[Product]
    bars: list[Bar]

    def __str__(self) -> str:
        return " + ".join([_written(self.terms, "") or "1", *map(str, self.bars)])

    def products(self) -> list[Product]:
        return [*self.terms, *(term for bar in self.bars for term in bar.terms)]


def _written(terms: list[Product], intercept: str) -> str:
    products = [":".join(map(str, term)) for term in terms if term]
    return " + ".join(filter(None, [intercept if () in terms else "0", *products]))


def names_of(terms: Sequence[Product]) -> list[str]:
    return list(dict.fromkeys(name for term in terms for part in term for name in names_in(part)))


def neighbour(name: str) -> tuple[str, int]:
    """'length_lag2' is ('length', -2): that column for the word two before."""
    found = _NEIGHBOUR.fullmatch(name)
    if found is None:
        return name, 0
    return found[1], int(found[3]) * (-1 if found[2] == "lag" else 1)


def with_neighbours(names: list[str], before: int, after: int) -> list[str]:
    suffixes = [f"_lag{k + 1}" for k in range(before)] + [f"_next{k + 1}" for k in range(after)]
    return [name + suffix for suffix in ["", *suffixes] for name in names]


@contextmanager
def formula_errors(formula: object) -> Iterator[None]:
    try:
        yield
    except LexpectError:
        raise
    except (ValueError, RecursionError) as error:
        reason = error if isinstance(error, ValueError) else "it is too long"
        raise LexpectError(f"Cannot use the formula '{str(formula)[:200]}': {reason}.") from error


def sides(text: str) -> tuple[Node | None, Node]:
    """What stands before the tilde, if anything, and what after."""
    with formula_errors(text):
        tree = parse_expression(text.strip() or "1")
    if not tree.is_operator("~"):
        return None, tree
    return tree.parts[0] if len(tree.parts) == 2 else None, tree.parts[-1]


def parse_formula(text: str, first: Sequence[str] = ()) -> Formula:
    """The terms named `first` come before the rest, so that a minus can take one away."""
    bars: list[Bar] = []
    start: list[Product] = [(), *((Node("name", name),) for name in first)]
    with formula_errors(text):
        terms = _added(start, sides(text)[1], bars)
    if () not in terms:
        raise LexpectError(f"The formula '{text}' must have one right side, with an intercept.")
    return Formula(sorted(terms, key=len), bars)


def _distinct(terms: Sequence[Product]) -> list[Product]:
    found: dict[frozenset[Node], Product] = {}
    for term in terms:
        found.setdefault(frozenset(term), tuple(dict.fromkeys(term)))
    if len(found) > MOST_COLUMNS:
        raise ValueError(f"it has over {MOST_COLUMNS} terms")
    return list(found.values())


def _added(terms: list[Product], node: Node, bars: list[Bar] | None) -> list[Product]:
    """`terms` after `+ node`. Bars go to `bars`, where they are allowed."""
    if node.is_operator("+", "-"):
        *left, right = node.parts
        terms = _added(terms, left[0], bars) if left else terms
        if node.head == "+":
            return _added(terms, right, bars)
        removed = list(map(set, _expanded(right)))
        return [term for term in terms if set(term) not in removed]
    if node.kind == "number" and node.number == 0:
        return [term for term in terms if term]
    if node.is_operator("(") and node.parts[0].is_operator("|", "||") and bars is not None:
        bar = node.parts[0]
        varying = sorted(_added([()], bar.parts[0], None), key=len)
        bars += [Bar(varying, _columns(term), bar.head == "|") for term in _expanded(bar.parts[1])]
        return terms
    return _distinct([*terms, *_expanded(node)])


def _columns(term: Product) -> tuple[str, ...]:
    parts = [part.parts[0] if part.head == "factor" and part.parts else part for part in term]
    if not parts or any(part.kind != "name" for part in parts):
        raise ValueError("a bar must be followed by the names of columns")
    return tuple(part.head for part in parts)


def _crossed(left: list[Product], right: list[Product]) -> list[Product]:
    return _distinct([one + other for one, other in product(left, right)])


def _expanded(node: Node) -> list[Product]:
    if node.kind in ("name", "call"):
        return [(node,)]
    if node.kind == "number" and node.number == 1:
        return [()]
    if node.is_operator("+", "-"):
        return _added([], node, None)
    if node.is_operator("("):
        return _expanded(node.parts[0])
    if node.is_operator("|", "||"):
        raise ValueError("add each varying term in brackets, as in x + (1 + x | subject)")
    if node.is_operator("**") and node.parts[1].kind == "number":
        terms = base = _expanded(node.parts[0])
        for _ in range(min(int(node.parts[1].number), len(base)) - 1):
            terms = _crossed(terms, base)
        return terms
    if not node.is_operator("*", ":", "/", "%in%"):
        raise ValueError(f"{node} is not a term; put arithmetic inside I()")
    left, right = map(_expanded, node.parts)
    if node.head == "/":
        return _distinct([*left, *_crossed([sum(left, ())], right)])
    return _distinct([*left, *right] * (node.head == "*") + _crossed(left, right))
