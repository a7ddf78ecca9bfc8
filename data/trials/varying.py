"""What varies between the levels of each grouping factor, and what --subject and --item mean."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Indices
from ..errors import LexpectError
from .design import INTERCEPT, Term, Varying
from .expressions import Node
from .factors import Factor
from .formulas import GAIN, Bar, Product
from .model_matrix import Column, ModelMatrix, usable_columns, varies

GAIN_TERM = (Node("name", GAIN),)
_VARIES_WITHIN = 0.25
_MOST_DEFAULT_SLOPES = 11


class Grouping(NamedTuple):
    varying: Varying
    slopes: list[Column]
    bars: list[Bar]
    levels: Indices
    """(trials,)"""
    labels: list[str]


def _distinct(*columns: Any) -> pd.DataFrame:
    return pd.DataFrame(dict(enumerate(columns))).drop_duplicates()


def _varies_within(values: Any, levels: Indices) -> bool:
    return bool((np.bincount(_distinct(levels, values)[0]) > 1).mean() >= _VARIES_WITHIN)


def _conditions(matrix: ModelMatrix, node: Node, kept: Indices) -> Any | None:
    """Each trial's condition, if the variable is a factor or has two values, such as ±0.5."""
    value = matrix.variable(node)
    if isinstance(value, Factor):
        return value.values.codes[kept]
    return value[kept, 0] if len(np.unique(value[kept])) == 2 else None


def default_bars(
    column: str,
    levels: Indices,
    terms: list[Product],
    matrix: ModelMatrix,
    kept: Indices,
    notices: list[str],
) -> list[Bar]:
    """An intercept, and a slope for each experimental factor or interaction among `terms`.

    A slope needs its factors to vary within the levels, and some level to meet a condition
    twice: otherwise it is the residual over again (Barr et al. 2013). The gain's slope is not
    correlated with the others.
    """
    chosen: list[Product] = [()]
    for term in (term for term in terms if term and term != GAIN_TERM):
        conditions = [_conditions(matrix, node, kept) for node in term]
        if any(x is None or not _varies_within(x, levels) for x in conditions):
            continue
        if len(_distinct(levels, *conditions)) > 0.9 * len(kept):
            continue
        if len(matrix.columns([*chosen, term], kept)) <= _MOST_DEFAULT_SLOPES:
            chosen.append(term)
        else:
            notices.append(
                f"{':'.join(map(str, term))} has no slopes by '{column}', as they would be very "
                "many. A bar in the formula adds them."
            )
    bars = [Bar(chosen, (column,))]
    if GAIN_TERM in terms and GAIN in matrix.computed:
        if _varies_within(matrix.evaluate.columns[GAIN][kept].round(9), levels):
            bars.append(Bar([GAIN_TERM], (column,)))
        else:
            notices.append(f"The gain has no slopes by '{column}', within which it does not vary.")
    return bars


def varying_terms(
    factor: str, size: int, bars: list[Bar], matrix: ModelMatrix, kept: Indices, notices: list[str]
) -> tuple[Varying, list[Column]]:
    blocks, columns = list[int](), list[Column]()
    for bar in sorted(bars, key=lambda bar: () not in bar.terms):
        own = matrix.columns(bar.terms, kept)
        own = usable_columns(own, matrix, kept, notices) if () in bar.terms else own
        own = [column for column in own if column.computed or varies(column.values)]
        count = len(own) + (() in bar.terms)
        blocks += [count] if bar.correlated and count else [1] * count
        columns += own
    intercepts = sum(() in bar.terms for bar in bars)
    names = pd.Index([INTERCEPT] * intercepts + [column.name for column in columns])
    if names.has_duplicates:
        raise LexpectError(
            f"{names[names.duplicated()][0]} varies twice by {factor}. A bar has an intercept "
            f"unless it begins with 0, as in (1 | {factor}) + (0 + x | {factor})."
        )
    slopes = tuple(Term(column.name, column.computed) for column in columns)
    return Varying(factor, size, intercepts > 0, slopes, tuple(blocks)), columns
