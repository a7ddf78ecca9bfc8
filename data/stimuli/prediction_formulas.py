"""SyntaxGym's prediction formulas, such as `(5;%reduced%) > (5;%full%)`, read without eval."""

import operator
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ..errors import LexpectError

Surprisals = Mapping[tuple[str, str], float]
"""By condition and region."""

MAX_CHARACTERS, MAX_DEPTH = 10_000, 50
_TOKEN = re.compile(
    r"""
      \(\s*(?P<region>[0-9]{1,9}|\*)\s*;\s*%(?P<condition>[^%]+)%\s*\)
    | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    | \S
    """,
    re.VERBOSE,
)
_CLOSING = {"(": ")", "[": "]"}
_OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "&": operator.and_,
    "|": operator.or_,
    "<": operator.lt,
    ">": operator.gt,
    "=": lambda a, b: abs(a - b) <= 1e-3 + 1e-5 * abs(b),  # SyntaxGym's tolerances
    "+": operator.add,
    "-": operator.sub,
}
# From the loosest to the tightest: operators, and whether they take and give truth values.
_LEVELS = (("&|", True, True), ("<>=", False, True), ("+-", False, False))


class Region(NamedTuple):
    condition: str
    number: str
    """Or * for the whole sentence."""


class Formula:
    """A formula's terms and operators in postfix order."""

    def __init__(self, text: str) -> None:
        self.text = text
        if len(text) > MAX_CHARACTERS:
            raise self._fault(f"is over the limit of {MAX_CHARACTERS:,} characters")
        self._tokens = list(_TOKEN.finditer(text))[::-1]
        self._steps: list[Region | float | str] = []
        is_truth = self._level(0, 0)
        if self._tokens:
            raise self._unexpected()
        if not is_truth:
            raise self._fault("compares nothing")

    def holds(self, surprisals: Surprisals) -> bool | None:
        """None if a region that it needs has no value."""
        stack: list[Any] = []
        for step in self._steps:
            if isinstance(step, str):
                stack[-2:] = [_OPERATIONS[step](*stack[-2:])]
            else:
                stack.append(self._value(step, surprisals) if isinstance(step, Region) else step)
                if stack[-1] != stack[-1]:
                    return None
        return bool(stack[0])

    def _value(self, region: Region, surprisals: Surprisals) -> float:
        values = [
            value
            for (condition, number), value in surprisals.items()
            if condition == region.condition and region.number in (number, "*")
        ]
        if not values:
            raise self._fault(
                f"names region {region.number} of {region.condition[:40]!r}, which an item lacks"
            )
        return sum(values)

    def _next(self) -> str:
        return self._tokens[-1].group() if self._tokens else ""

    def _level(self, level: int, depth: int) -> bool:
        """Read an expression, and say whether it is a truth value."""
        if level == len(_LEVELS):
            return self._term(depth)
        operators, takes_truth, gives_truth = _LEVELS[level]
        is_truth = self._level(level + 1, depth)
        while self._next() in tuple(operators):
            symbol = self._tokens.pop().group()
            if {is_truth, self._level(level + 1, depth)} != {takes_truth}:
                kind = "comparisons" if takes_truth else "numbers"
                raise self._fault(f"needs {kind} on both sides of {symbol}")
            self._steps.append(symbol)
            is_truth = gives_truth
        return is_truth

    def _term(self, depth: int) -> bool:
        if self._next() in _CLOSING:
            if depth >= MAX_DEPTH:
                raise self._fault(f"is nested over {MAX_DEPTH} deep")
            closing = _CLOSING[self._tokens.pop().group()]
            is_truth = self._level(0, depth + 1)
            if self._next() != closing:
                raise self._unexpected()
            self._tokens.pop()
            return is_truth
        sign = self._tokens.pop().group() if self._next() in ("-", "+") else ""
        token = self._tokens[-1] if self._tokens else None
        if token and token["number"]:
            self._steps.append(float(sign + token["number"]))
        elif token and token["region"] and not sign:
            self._steps.append(Region(token["condition"], token["region"].lstrip("0") or "0"))
        else:
            raise self._unexpected()
        self._tokens.pop()
        return False

    def _unexpected(self) -> LexpectError:
        if not self._tokens:
            return self._fault("ends too soon")
        place = self._tokens[-1].start() + 1
        return self._fault(f"has an unexpected {self._next()[:20]!r} at character {place}")

    def _fault(self, what: str) -> LexpectError:
        return LexpectError(f"The formula {self.text[:60]!r} {what}.")
