"""The arithmetic of the model of behaviour, on NumPy's arrays or JAX's.

Draws may lead every array of values.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np

from ..data.trials.design import Design, Structure, Term, Varying

Values = dict[str, Any]


class TermTable(Protocol):
    """A term that the model computes from parameters of its own: a NamedTuple of arrays."""

    def columns(self, values: Values, xp: Any = np, cells: Any = slice(None)) -> Any:
        """(..., cells, variables), as they enter the model."""

    def units(self, values: Values) -> Any:
        """(..., variables) or a number: how many of the term's own units are 1 of a column."""


def computed_variables(
    structure: Structure,
    design: Design,
    tables: Mapping[str, TermTable],
    values: Values,
    xp: Any = np,
) -> Values:
    """(..., trials) for each variable, such as 'context_gain_lag1'."""
    found: Values = {}
    for term, names in structure.computed.items():
        wanted, cells = slice(None), design.cells[term]
        if xp is np:  # a block of trials needs few of the cells
            wanted, cells = np.unique(cells, return_inverse=True)  # type: ignore[assignment]
        columns = tables[term].columns(values, xp, wanted)
        found |= {name: columns[..., k][..., cells] for k, name in enumerate(names)}
    return found


def columns_of(terms: Sequence[Term], fixed_parts: Any, computed: Values) -> list[Any]:
    """Each term's (..., trials)."""
    parts = zip(terms, fixed_parts, strict=True)
    return [part * computed[term.computed] if term.computed else part for term, part in parts]


def varying_columns(varying: Varying, design: Design, computed: Values) -> list[Any]:
    slopes = columns_of(varying.slopes, design.slopes[varying.factor], computed)
    return [1.0] * varying.has_intercept + slopes


def _by_term(varying: Varying, values: Values, intercept: str, slope: str) -> list[Any]:
    found = [values[varying.factor + intercept]] if varying.has_intercept else []
    if not varying.slopes:
        return found
    slopes = values[varying.factor + slope]
    count = len(varying.slopes)
    return found + ([slopes[..., k] for k in range(count)] if varying.slope_shape else [slopes])


def level_values(varying: Varying, values: Values) -> list[Any]:
    """(..., levels) for each of the factor's terms."""
    return _by_term(varying, values, "_intercept", "_slope")


def level_sites(varying: Varying, by_term: Any, xp: Any = np) -> Values:
    """The inverse of `level_values`, from (terms, ..., levels)."""
    sites = {f"{varying.factor}_intercept": by_term[0]} if varying.has_intercept else {}
    if varying.slopes:
        slopes = xp.stack(list(by_term[int(varying.has_intercept) :]), axis=-1)
        sites[f"{varying.factor}_slope"] = slopes if varying.slope_shape else slopes[..., 0]
    return sites


def spreads(varying: Varying, values: Values, xp: Any = np) -> Any:
    """(..., terms): the SDs between the levels."""
    return xp.stack(xp.broadcast_arrays(*_by_term(varying, values, "_sd", "_slope_sd")), axis=-1)


def correlation_matrix(pairs: Any, size: int, run: range, xp: Any = np) -> Any:
    """(..., size, size), whose block `run` has `pairs` below its diagonal, row by row."""
    rows, columns = np.tril_indices(len(run), -1)
    places = np.zeros((len(rows), size, size))
    places[np.arange(len(rows)), rows + run.start, columns + run.start] = 1
    return np.eye(size) + xp.tensordot(pairs, places + places.swapaxes(1, 2), 1)


def covariance_root(varying: Varying, values: Values, xp: Any = np) -> Any:
    """(..., terms, terms): the Cholesky factor of the covariance between the levels."""
    size = len(varying.names)
    root = np.eye(size)
    for name, run in varying.correlations.items():
        root = root @ xp.linalg.cholesky(correlation_matrix(values[name], size, run, xp))
    return spreads(varying, values, xp)[..., None] * root


def linear_predictor(
    structure: Structure, design: Design, computed: Values, values: Values, xp: Any = np
) -> Any:
    """`mu` for each trial: of the response, its log or its log odds."""
    count = len(design.covariates)
    parts = [values["intercept"][..., None] + xp.zeros(design.covariates.shape[-1])]
    if count:
        parts.append(xp.tensordot(values["beta"][..., :count], design.covariates, 1))
    columns = columns_of(structure.terms[count:], design.moderators, computed)
    parts += [values["beta"][..., k, None] * column for k, column in enumerate(columns, count)]
    for varying in structure.varying:
        levels, columns = design.levels[varying.factor], varying_columns(varying, design, computed)
        own = zip(level_values(varying, values), columns, strict=True)
        parts += [u[..., levels] * column for u, column in own]
    return structure.scale.centre + structure.scale.sd * sum(sorted(parts, key=np.ndim))
