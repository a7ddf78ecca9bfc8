"""The standardised context gain as a cubic spline in logit update_weight. NumPy only."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import spline_filter1d
from scipy.special import expit, logit

from ..data.errors import LexpectError
from ..models.regression import standardised_gain

Gains = Callable[[NDArray[Any]], NDArray[Any]]
"""From update weights to the context gain in bits, (weights, cells, gains)."""
STEP = 0.5
_USUAL, _WIDEST = (-12.0, 8.0), (-18.0, 16.0)


class GainTable(NamedTuple):
    """B-spline coefficients, at knots STEP apart from `first`. Past its ends it stays level."""

    first: Any
    gain: Any
    """(knots, cells, gains)"""
    log_sd: Any
    """(knots, gains): of the gain in bits."""

    def basis(self, logits: Any, xp: Any = np) -> tuple[Any, Any]:
        """The first of the four knots that bear on each value, and their weights."""
        place = xp.clip((logits - self.first) / STEP, 1, len(self.gain) - 2 - 1e-9)
        knot = xp.floor(place)
        t, u = place - knot, 1 - (place - knot)
        cubics = [u**3, 3 * t**3 - 6 * t**2 + 4, 3 * u**3 - 6 * u**2 + 4, t**3]
        return knot.astype(int) - 1, xp.stack(cubics, axis=-1) / 6

    def at(self, values: NDArray[Any], update_weights: NDArray[Any]) -> NDArray[Any]:
        """Interpolate `gain`, some cells of it or `log_sd`, at a vector of weights."""
        knot, weights = self.basis(logit(update_weights))
        spread = np.zeros((len(knot), len(values)))
        np.put_along_axis(spread, knot[:, None] + np.arange(4), weights, axis=1)
        return np.tensordot(spread, values, 1)


def tabulate_gain(gains: Gains, trials_in_cell: NDArray[Any], likely: NDArray[Any]) -> GainTable:
    """Cover the usual weights, and any others that are `likely` under the prior."""
    low, high = np.clip(logit([likely.min(), likely.max()]) + np.array([-3, 3]), *_WIDEST)
    logits = np.arange(min(low, _USUAL[0]), max(high, _USUAL[1]) + STEP / 2, STEP)
    gain, sd = standardised_gain(gains(expit(logits)), trials_in_cell)
    # In a long passage, m can underflow at the highest weights.
    finite = np.isfinite(gain).all(axis=(1, 2)).cumprod().astype(bool)
    if finite.sum() < 8:
        raise LexpectError("The context gain cannot be computed for these trials.")
    splines = (spline_filter1d(part[finite], axis=0) for part in (gain, np.log(sd)))
    return GainTable(logits[0], *splines)


def gain_error(
    table: GainTable, gains: Gains, trials_in_cell: NDArray[Any], draws: NDArray[Any]
) -> float:
    """The root mean square gap to the exact gain, in its SDs, at the worst of several draws."""
    weights = np.quantile(draws, [0.001, 0.1, 0.3, 0.5, 0.7, 0.9, 0.999])
    gap = table.at(table.gain, weights) - standardised_gain(gains(weights), trials_in_cell)[0]
    return float(np.nan_to_num(np.average(gap**2, 1, trials_in_cell) ** 0.5, nan=1).max())
