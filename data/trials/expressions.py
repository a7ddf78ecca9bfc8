"""R's expressions as trees. Nothing in a formula is ever run as code."""

import re
from typing import Literal, NamedTuple

_NAME = r"(?:[^\W\d]|\.(?!\d))[\w.]*"
_TOKEN = re.compile(
    rf"""\s*(?:(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)L?
    |`(?P<quoted>[^`]+)`|(?P<name>{_NAME})|(?P<text>"[^"]*"|'[^']*')
    |(?P<sign>%in%|%%|%/%|\*\*|\|\||[<>=!]=|[-+*/^:~|&!<>=(),]))""",
    re.VERBOSE,
)
_LOOSEST_FIRST = (
    *(("~",), ("|", "||"), ("&",), ("!",), ("==", "!=", "<", ">", "<=", ">="), ("+", "-")),
    *(("*", "/"), ("%in%", "%%", "%/%"), (":",), ("sign",), ("**",)),
)
_BINDING = {sign: power for power, signs in enumerate(_LOOSEST_FIRST) for sign in signs}
_CONSTANTS = {"TRUE": True, "FALSE": False, "True": True, "False": False}
_SHORT_CONSTANTS = {"T": "TRUE", "F": "FALSE"}
"""As in `scale = F`. Anywhere but after a keyword, these are columns."""
_SPELLINGS = {"^": "**", "as.factor": "factor"}


class Node(NamedTuple):
    """Brackets are the operator '(', and an argument `name=value` is a keyword."""

    kind: Literal["name", "number", "text", "operator", "call", "keyword"]
    head: str
    parts: tuple[Node, ...] = ()

    def __str__(self) -> str:
        """Text that reads back as the same tree."""
        parts = list(map(str, self.parts))
        match self.kind:
            case "name":
                return self.head if re.fullmatch(_NAME, self.head) else f"`{self.head}`"
            case "text":
                return f'"{self.head}"' if "'" in self.head else f"'{self.head}'"
            case "call":
                return f"{self.head}({', '.join(parts)})"
            case "keyword":
                return f"{self.head}={parts[0]}"
            case "operator" if self.head == "(":
                return f"({parts[0]})"
            case "operator":
                return f" {self.head} ".join(parts) if len(parts) == 2 else self.head + parts[0]
        return self.head

    @property
    def label(self) -> str:
        """Its part in a term's name. In R's posterior package a comma would start an index."""
        return without_commas(self.head if self.kind == "name" else str(self))

    @property
    def number(self) -> float:
        return _CONSTANTS[self.head] if self.head in _CONSTANTS else float(self.head)

    def is_operator(self, *signs: str) -> bool:
        return self.kind == "operator" and self.head in signs


def without_commas(name: str) -> str:
    return name.replace(",", ";")


def parse_expression(text: str) -> Node:
    """Raises ValueError, with the reason."""
    tokens, place = [], 0
    while text[place:].strip():
        found = _TOKEN.match(text, place)
        if found is None:
            raise ValueError(f"cannot read {text[place:].strip()[:20]!r}")
        kind, place = str(found.lastgroup), found.end()
        tokens.append((kind, _SPELLINGS.get(found[kind], found[kind])))
    parser = _Parser([("end", ""), *reversed(tokens)])
    tree = parser.expression()
    parser.expect(("end", ""))
    return tree


class _Parser:
    """Precedence climbing over a stack of tokens, the next one last."""

    def __init__(self, tokens: list[tuple[str, str]]) -> None:
        self.tokens = tokens

    def _unexpected(self) -> ValueError:
        kind, text = self.tokens[-1]
        return ValueError("it ends too soon" if kind == "end" else f"{text!r} is out of place")

    def expect(self, token: tuple[str, str]) -> None:
        if self.tokens[-1] != token:
            raise self._unexpected()
        self.tokens.pop()

    def _take(self, *signs: str) -> str:
        kind, text = self.tokens[-1]
        return self.tokens.pop()[1] if kind == "sign" and text in signs else ""

    def expression(self, least: int = 0) -> Node:
        tree = self._operand()
        binary = [sign for sign, power in _BINDING.items() if power >= least and sign != "!"]
        while sign := self._take(*binary):
            right = self.expression(_BINDING[sign] + (sign != "**"))
            tree = Node("operator", sign, (tree, right))
        return tree

    def _operand(self) -> Node:
        if sign := self._take("+", "-", "!", "~"):
            power = _BINDING["sign" if sign in "+-" else sign]
            return Node("operator", sign, (self.expression(power),))
        if self._take("("):
            inner = self.expression()
            self.expect(("sign", ")"))
            return Node("operator", "(", (inner,))
        if self.tokens[-1][0] in ("sign", "end"):
            raise self._unexpected()
        kind, text = self.tokens.pop()
        if kind == "text":
            return Node("text", text[1:-1])
        if kind == "number" or (kind == "name" and text in _CONSTANTS):
            return Node("number", text)
        if kind == "name" and self._take("("):
            return Node("call", text, self._arguments())
        return Node("name", text)

    def _arguments(self) -> tuple[Node, ...]:
        arguments: list[Node] = []
        while not self._take(")"):
            if arguments:
                self.expect(("sign", ","))
            argument = self.expression()
            if argument.kind == "name" and self._take("="):
                value = self.expression()
                if value.kind == "name" and value.head in _SHORT_CONSTANTS:
                    value = Node("number", _SHORT_CONSTANTS[value.head])
                argument = Node("keyword", argument.head, (value,))
            arguments.append(argument)
        return tuple(arguments)
