"""R-style formulas, through formulaic, with the context gain kept apart as a linear factor."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from formulaic import Formula, SimpleFormula
from formulaic.errors import FormulaicError
from formulaic.transforms.contrasts import C

from . import limits
from .errors import LexpectError

GAIN = "context_gain"
MOST_COLUMNS = 200
_NEIGHBOUR = re.compile(r"(.+)_(lag|next)([1-9])")
_NAME = re.compile(r"""`([^`]+)`|"[^"]*"|'[^']*'|(?<![\w.])([^\W\d][\w.]*)(?![\w.]|\s*[(=])""")
_IN_PYTHON = {"^": "**", "as.factor(": "factor("}  # in I(trial^2), Python's ^ is a bitwise operator
_FROM_R = re.compile("|".join([r"`[^`]*`|\"[^\"]*\"|'[^']*'", *map(re.escape, _IN_PYTHON)]))


class Column(NamedTuple):
    name: str
    values: Any
    """With the gain, if the column has one, set to 1."""
    gain: str | None


def neighbour(name: str) -> tuple[str, int]:
    """'length_lag2' is ('length', -2): that column for the word two before."""
    found = _NEIGHBOUR.fullmatch(name)
    if found is None:
        return name, 0
    return found[1], int(found[3]) * (-1 if found[2] == "lag" else 1)


def with_neighbours(names: list[str], before: int, after: int) -> list[str]:
    suffixes = [f"_lag{k + 1}" for k in range(before)] + [f"_next{k + 1}" for k in range(after)]
    return [name + suffix for suffix in ["", *suffixes] for name in names]


def is_gain(name: str) -> bool:
    return neighbour(name)[0] == GAIN


@contextmanager
def _errors(formula: object) -> Iterator[None]:
    try:
        yield
    except (FormulaicError, SyntaxError, TypeError, ValueError) as error:
        reason = (str(error).splitlines() or [""])[0]
        raise LexpectError(f"Cannot use the formula '{formula}': {reason}") from error


def parse_formula(right_side: str, ice_terms: list[str]) -> SimpleFormula:
    """The ICE terms come first, so that the formula can take one away with a minus."""
    if "|" in right_side:
        raise LexpectError(
            "Leave terms like (1|subject) out of the formula: use --subject, --item."
        )
    translated = _FROM_R.sub(lambda found: _IN_PYTHON.get(found[0], found[0]), right_side)
    with _errors(right_side):
        formula = Formula(" + ".join([*ice_terms, translated.strip() or "1"]))
    if not isinstance(formula, SimpleFormula) or "1" not in map(str, formula):
        raise LexpectError(
            f"The formula '{right_side}' must have one right side, with an intercept."
        )
    for term in formula:
        gains = [f for f in term.factors if any(map(is_gain, _names(f)))]
        if len(gains) > 1 or any(not is_gain(factor.expr) for factor in gains):
            raise LexpectError(f"'{term}' is not linear in {GAIN}, as each term must be.")
    return formula


def _names(factor: Any) -> list[str]:
    if factor.eval_method.value == "lookup":
        return [factor.expr]
    return [quoted or bare for quoted, bare in _NAME.findall(factor.expr) if quoted or bare]


def variables(formula: SimpleFormula) -> dict[str, bool]:
    """Each name in the formula, and whether it can only be a column.

    Formulaic's own list misses those inside scale() and poly().
    """
    found: dict[str, bool] = {}
    for factor in (factor for term in formula for factor in term.factors):
        for name in _names(factor):
            found[name] = found.get(name, False) or name == factor.expr
    return found


def design_columns(formula: SimpleFormula, frame: pd.DataFrame) -> list[Column]:
    """The columns of the model matrix but the intercept. Gain columns come last."""
    frame = frame.assign(**{name: 1.0 for name in frame if is_gain(name)})
    with _errors(formula), np.errstate(all="ignore"):
        matrix = formula.get_model_matrix(
            frame, context={"factor": C}, na_action="ignore", output="sparse"
        )
    spec = matrix.model_spec
    if matrix.shape[1] > MOST_COLUMNS or 8 * np.prod(matrix.shape) > limits.TABLE_BYTES:
        raise LexpectError(
            f"The formula makes {matrix.shape[1]:,} columns of {len(frame):,} rows, which is too "
            "many. Give a factor of many levels as --item or --subject."
        )
    columns = [
        Column(
            spec.column_names[place],
            matrix[:, [place]].toarray()[:, 0],
            next((factor.expr for factor in term.factors if is_gain(factor.expr)), None),
        )
        for term, places in spec.term_indices.items()
        if str(term) != "1"
        for place in places
    ]
    return sorted(columns, key=lambda column: column.gain is not None)
