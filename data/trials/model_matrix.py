"""The columns that terms stand for, coded by the rules of R's model.matrix."""

import math
from collections.abc import Collection
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from .. import limits
from ..arrays import Floats, Indices
from ..errors import LexpectError
from .expressions import Node, without_commas
from .factors import Factor, coding, factor_of
from .formulas import GAIN, MOST_COLUMNS, Product
from .functions import Evaluator, names_in


class Column(NamedTuple):
    name: str
    values: Floats
    """With its computed variable, if it has one, set to 1."""
    computed: str | None
    term: Product


class ModelMatrix:
    """As in R, variables are evaluated on the whole table, and coded on the rows that stay."""

    def __init__(self, evaluate: Evaluator, size: int, computed: Collection[str]) -> None:
        self.evaluate, self.size, self.computed = evaluate, size, computed
        self.variable = cache(self._variable)

    def _variable(self, node: Node) -> Any:
        """A factor, or numbers as (rows, columns)."""
        value = self.evaluate(node)
        if not isinstance(value, Factor) and np.shape(value)[:1] != (self.size,):
            raise ValueError(f"{node} does not give a value for each row")
        if isinstance(value, Factor) or value.dtype.kind in "OU":
            return factor_of(value)
        return value.reshape(self.size, -1)

    def undefined(self, node: Node) -> Any:
        value = self.variable(node)
        return value.values.isna() if isinstance(value, Factor) else ~np.isfinite(value).all(axis=1)

    def computed_in(self, term: Product) -> str | None:
        found = [part for part in term if set(names_in(part)) & set(self.computed)]
        if len(found) > 1 or any(part.kind != "name" for part in found):
            name = next(name for name in names_in(found[0]) if name in self.computed)
            written = ":".join(map(str, term))
            raise LexpectError(f"'{written}' is not linear in {name}, as each term must be.")
        return found[0].head if found else None

    def columns(self, terms: list[Product], rows: Indices) -> list[Column]:
        """All but the intercept's. `terms` are in order of their degree."""
        columns: list[Column] = []
        has_intercept = () in terms
        for place, term in enumerate(terms):
            parts = []
            for node in term:
                rest = set(term) - {node}
                contrasts = not rest or any(rest <= set(earlier) for earlier in terms[:place])
                if isinstance(self.variable(node), Factor) and not has_intercept:
                    contrasts, has_intercept = False, True
                parts.append(self._coded(node, contrasts, rows))
            _check_size(len(columns) + math.prod(map(len, parts)), len(rows))
            for choice in product(*reversed(parts)) if term else ():
                names, values = zip(*reversed(choice), strict=True)
                name = without_commas(":".join(names))
                columns.append(Column(name, np.prod(values, axis=0), self.computed_in(term), term))
        return columns

    def _coded(self, node: Node, contrasts: bool, rows: Indices) -> list[tuple[str, Floats]]:
        value = self.variable(node)
        if node.kind == "name" and node.head in self.computed:
            return [(node.label, np.ones(len(rows)))]
        if not isinstance(value, Factor):
            if value.shape[1] == 1:
                return [(node.label, value[rows, 0])]
            return [(f"{node.label}[{k}]", x) for k, x in enumerate(value[rows].T, 1)]
        values = value.values[rows].remove_unused_categories()
        levels = self.evaluate.keep(f"levels of {node}", lambda: list(values.categories))
        if new := [level for level in values.categories if level not in levels]:
            raise LexpectError(
                f"The fit never saw '{new[0]}' in {node}. It saw: {', '.join(levels[:20])}."
            )
        _check_size(len(levels) - 1, len(rows))
        labels, matrix = coding(levels, value.contrast if contrasts else None)
        coded = matrix[values.set_categories(levels).codes].T
        return [(f"{node.label}[{label}]", x) for label, x in zip(labels, coded, strict=True)]


def _check_size(columns: int, rows: int) -> None:
    if columns > MOST_COLUMNS or 8 * columns * rows > limits.TABLE_BYTES:
        raise LexpectError(
            f"The formula makes {columns:,} columns of {rows:,} rows, which is too many. "
            "Give a factor of many levels as a varying term, such as (1 | word)."
        )


def varies(values: Any) -> bool:
    return bool(np.ptp(values) > 1e-9 * np.abs(values).max())


def usable_columns(
    columns: list[Column], matrix: ModelMatrix, kept: Indices, notices: list[str]
) -> list[Column]:
    """Without those that never vary, or that earlier ones add up to, as lme4 has it."""
    usable: list[Column] = []
    basis, dropped = [np.full(len(kept), len(kept) ** -0.5)], {}
    for column in columns:
        values = column.values
        if column.computed:
            values = values * matrix.evaluate.columns[column.computed][kept].round(9)
        rest = values - values.mean()
        for axis in basis:
            rest -= (axis @ rest) * axis
        if not varies(values):
            dropped[column.name] = "never varies"
        elif rest.std() < 1e-7 * values.std():
            dropped[column.name] = "follows from the other terms"
        else:
            usable.append(column)
            basis.append(rest / np.linalg.norm(rest))
    if dropped.get(GAIN) == "never varies":
        raise LexpectError("The context gain never varies: no content word precedes the targets.")
    if named := [f"{name} {why}" for name, why in dropped.items() if "is_content" not in name]:
        notices.append(f"Left out of the model: {'; '.join(named)}.")
    return usable
