"""The functions and operators of R that a formula may use, on columns with missing values.

Numbers are floats, and so are TRUE and FALSE.
"""

import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from .expressions import Node
from .factors import CONTRASTS, Contrast, Factor, factor_of, orthogonal_polynomials

Keep = Callable[[Callable[[], Any]], Any]
"""Computes something from the fitted rows, and gives that same answer for new rows."""
TRUTHS = {"true": 1.0, "false": 0.0}


def numbers(value: Any) -> Floats:
    if isinstance(value, Factor) and all(level.lower() in TRUTHS for level in value.levels):
        return _by_level(value, [TRUTHS[level.lower()] for level in value.levels])
    if _is_text(value):
        raise ValueError("it needs numbers, and has text")
    return np.asarray(value, float)


def _is_text(value: Any) -> bool:
    return isinstance(value, Factor | str) or np.asarray(value).dtype.kind in "OU"


def _by_level(factor: Factor, values: Any) -> Floats:
    return np.append(np.asarray(values, float), np.nan)[factor.values.codes]


def _texts(value: Any) -> Any:
    return np.asarray(factor_of(value if isinstance(value, Factor) else np.atleast_1d(value))[0])


def _numeric(function: Callable[..., Any]) -> Callable[..., Floats]:
    """Missing in, missing out."""

    def applied(*arguments: Any) -> Floats:
        values = np.broadcast_arrays(*map(numbers, arguments))
        return np.where(np.isnan(values).any(axis=0), np.nan, function(*values))

    return applied


def _equal(left: Any, right: Any) -> Floats:
    try:
        return _numeric(np.equal)(left, right)
    except ValueError:
        left, right = _texts(left), _texts(right)
        return np.where(pd.isna(left) | pd.isna(right), np.nan, left == right)


def _ifelse(test: Any, yes: Any, no: Any) -> Any:
    test = numbers(test)
    if _is_text(yes) or _is_text(no):
        return factor_of(np.where(np.isnan(test), None, np.where(test, _texts(yes), _texts(no))))
    return np.where(np.isnan(test), np.nan, np.where(test, yes, no))


def _factor(x: Any, levels: Any = None, labels: Any = None) -> Factor:
    values = factor_of(x).values
    if levels is not None:
        values = values.set_categories(list(_texts(levels)))
    return Factor(values if labels is None else values.rename_categories(list(_texts(labels))))


def _relevel(x: Any, ref: Any) -> Factor:
    factor = factor_of(x)
    first = ref if isinstance(ref, str) else factor.levels[int(ref) - 1]
    if first not in factor.levels:
        raise ValueError(f"'{first}' is not among the levels {', '.join(factor.levels[:12])}")
    return _factor(factor, list(dict.fromkeys([first, *factor.levels])))


def _contrasted(x: Any, contr: Any = None, base: Any = None, levels: Any = None) -> Factor:
    factor, contrast = _factor(x, levels), contr or Contrast()
    contrast = _contrast_named(contrast) if isinstance(contrast, str) else contrast
    if not isinstance(contrast, Contrast):
        raise ValueError(f"the contrasts are contr.{', contr.'.join(CONTRASTS)}")
    base = contrast.base if base is None else base
    if base is not None and not isinstance(base, str):
        base = factor.levels[int(base) - 1]
    return Factor(factor.values, Contrast(contrast.kind, base))


def _contrast_named(name: str) -> Contrast | None:
    kind = name.removeprefix("contr.")
    return Contrast(kind) if kind in CONTRASTS else None


def _contrast(kind: str, n: Any = None, base: Any = None) -> Contrast:
    return Contrast(kind, n if isinstance(n, str) else base)


def _as_numeric(x: Any) -> Floats:
    try:
        return numbers(x)
    except ValueError:
        return _by_level(x, np.arange(len(x.levels)) + 1)


def _known(x: Any) -> Floats:
    return numbers(x)[np.isfinite(numbers(x))]


def _statistic(function: Callable[[Floats], Any], keep: Keep, x: Any, na_rm: Any = True) -> float:
    return float(keep(lambda: float(function(_known(x)))))


def _scale(keep: Keep, x: Any, center: Any = True, scale: Any = True) -> Floats:
    def moments() -> list[float]:
        known = _known(x)
        mean = known.mean() if center is True else center
        spread = np.sqrt(((known - mean) ** 2).sum() / (len(known) - 1))
        return [float(mean), float(spread if scale is True else scale or 1)]

    mean, sd = keep(moments)
    return np.asarray((numbers(x) - mean) / sd)


def _poly(keep: Keep, x: Any, degree: Any = 1, raw: Any = False) -> Floats:
    def learn() -> list[Any]:
        known = _known(x)
        if not 1 <= degree < min(len(np.unique(known)), 21):
            raise ValueError("the degree must be under the number of distinct values, and 21")
        if raw:
            return [0.0, 1.0, np.eye(int(degree) + 1)[:, 1:].tolist()]
        mean, sd = float(known.mean()), float(known.std())
        return [mean, sd, orthogonal_polynomials((known - mean) / sd, int(degree)).tolist()]

    mean, sd, coefficients = keep(learn)
    return np.vander((numbers(x) - mean) / sd, int(degree) + 1, increasing=True) @ coefficients


def _bs(keep: Keep, x: Any, df: Any = None, knots: Any = None, degree: Any = 3) -> Floats:
    from scipy.interpolate import BSpline

    def learn() -> list[float]:
        shares = np.linspace(0, 1, int(np.clip((df or 0) - degree, 0, 200)) + 2)[1:-1]
        inner = np.quantile(_known(x), shares) if knots is None else np.atleast_1d(knots)
        return sorted([*np.quantile(_known(x), [0, 1]).tolist() * int(degree + 1), *inner.tolist()])

    places = keep(learn)
    basis = BSpline(places, np.eye(len(places) - int(degree) - 1), int(degree))
    return np.asarray(basis(numbers(x))[:, 1:])


_ELEMENTWISE: dict[str, Any] = {
    "+": lambda *x: sum(x),
    "-": lambda x, y=None: -x if y is None else x - y,
    **{"*": np.multiply, "/": np.divide, "**": np.power, "%%": np.mod, "%/%": np.floor_divide},
    **{"<": np.less, ">": np.greater, "<=": np.less_equal, ">=": np.greater_equal},
    **{"!": np.logical_not, "&": np.logical_and, "|": np.logical_or},
    **{name: getattr(np, name) for name in ("log2", "log10", "log1p", "exp", "sqrt", "abs")},
    **{name: getattr(np, name) for name in ("sign", "sin", "cos", "tanh", "floor")},
    "ceiling": np.ceil,
    "pmin": lambda *x: reduce(np.minimum, x),
    "pmax": lambda *x: reduce(np.maximum, x),
}
_STATISTICS: dict[str, Any] = {"mean": np.mean, "median": np.median, "min": np.min, "max": np.max}
_STATISTICS["sd"] = partial(np.std, ddof=1)
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: _numeric(function) for name, function in _ELEMENTWISE.items()},
    **{name: partial(_statistic, function) for name, function in _STATISTICS.items()},
    **{f"contr.{kind}": partial(_contrast, kind) for kind in CONTRASTS},
    **dict.fromkeys(("(", "I"), lambda x: x),
    "==": _equal,
    "!=": lambda left, right: 1 - _equal(left, right),
    "%in%": lambda x, table: 1.0 * pd.Index(_texts(x)).isin(_texts(table)),
    ":": lambda first, last: np.linspace(first, last, min(int(abs(last - first)) + 1, 1000)),
    "c": lambda *x: np.array([v if isinstance(v, str) else float(v) for v in x]),
    "log": lambda x, base=np.e: np.log(numbers(x)) / np.log(base),
    "round": lambda x, digits=0: np.round(numbers(x), int(digits)),
    "as.numeric": _as_numeric,
    "as.integer": lambda x: np.trunc(_as_numeric(x)),
    "center": lambda keep, x: _scale(keep, x, scale=False),
    **{"ifelse": _ifelse, "factor": _factor, "relevel": _relevel, "C": _contrasted},
    **{"scale": _scale, "standardize": _scale, "poly": _poly, "bs": _bs},
}


def _children(node: Node) -> list[Node]:
    """The name of a contrast in C() is no column."""
    parts = list(node.parts)
    if node.kind == "call" and node.head == "C":
        for place, part in enumerate(parts[1:], 1):
            named = part.parts[0] if part.kind == "keyword" else part
            if named.kind == "name":
                text = Node("text", named.head)
                parts[place] = part._replace(parts=(text,)) if part.parts else text
    return parts


def names_in(node: Node) -> Iterator[str]:
    if node.kind == "name":
        yield node.head
    for part in _children(node):
        yield from names_in(part)


@dataclass(frozen=True)
class Evaluator:
    columns: Mapping[str, Any]
    learnt: dict[str, Any]
    """What the fitted rows gave, such as a mean or the order of levels. It is filled as needed."""

    def keep(self, key: str, compute: Callable[[], Any]) -> Any:
        if key not in self.learnt:
            self.learnt[key] = compute()
        return self.learnt[key]

    def __call__(self, node: Node) -> Any:
        value = self._value(node)
        if not isinstance(value, Factor):
            return value
        levels = self.keep(f"order of {node}", lambda: value.levels)
        # A file has TRUE where a frame made from it has True.
        spelt = {level.lower(): level for level in levels if level.lower() in TRUTHS}
        own = [x if x in levels else spelt.get(x.lower(), x) for x in value.levels]
        order = list(dict.fromkeys([*levels, *own]))
        return Factor(value.values.rename_categories(own).set_categories(order), value.contrast)

    def _value(self, node: Node) -> Any:
        match node.kind:
            case "name":
                return self.columns[node.head]
            case "number":
                return node.number
            case "text":
                return node.head
        function = _FUNCTIONS.get(node.head.removeprefix("np."))
        if function is None:
            known = sorted(name for name in _FUNCTIONS if name[0].isalpha() and "contr" not in name)
            raise ValueError(f"there is no {node.head}(); there are {', '.join(known)}")
        parts = _children(node)
        arguments = [self(part) for part in parts if part.kind != "keyword"]
        keywords = {
            p.head.replace(".", "_"): self(p.parts[0]) for p in parts if p.kind == "keyword"
        }
        signature = inspect.signature(function)
        if "keep" in signature.parameters:
            arguments.insert(0, partial(self.keep, str(node)))
        try:
            signature.bind(*arguments, **keywords)
            with np.errstate(all="ignore"):
                return function(*arguments, **keywords)
        except (TypeError, ValueError, IndexError, AttributeError) as error:
            raise ValueError(f"in {node}, {error}") from error
