"""The standardised context gain as a cubic spline in logit update_weight.

The gain's size in bits grows with the weight, so a prior on the slope per bit would decide the
weight. It is therefore standardised anew at each weight.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import spline_filter1d
from scipy.special import expit, logit

from ...data.errors import LexpectError
from ...models.regression import Values

Gains = Callable[[NDArray[Any]], NDArray[Any]]
"""From update weights to the context gain in bits, (weights, cells, variables)."""
STEP = 0.5
_USUAL, _WIDEST = (-12.0, 8.0), (-18.0, 16.0)


class GainTable(NamedTuple):
    """B-spline coefficients, at knots STEP apart from `first`. Past its ends it stays level."""

    first: Any
    gain: Any
    """(knots, cells, variables)"""
    log_sd: Any
    """(knots, variables): of the gain in bits."""
    moments: Any = None
    """(2, knots, variables): the gain's mean and SD at the knots themselves, for new rows."""

    def _at(self, coefficients: Any, values: Values, xp: Any) -> Any:
        weight = values["update_weight"]
        place = (xp.log(weight) - xp.log1p(-weight) - self.first) / STEP
        place = xp.clip(place, 1, len(self.gain) - 2 - 1e-5)
        knot = xp.floor(place)
        t, u = place - knot, 1 - (place - knot)
        cubics = xp.stack([u**3, 3 * t**3 - 6 * t**2 + 4, 3 * u**3 - 6 * u**2 + 4, t**3], axis=-1)
        knots = knot.astype(int)[..., None] + np.arange(-1, 3)
        if xp.ndim(weight) == 0:
            return xp.tensordot(cubics / 6, xp.asarray(coefficients)[knots], 1)
        spread = (cubics[..., None] * (knots[..., None] == np.arange(len(self.gain)))).sum(axis=-2)
        return xp.tensordot(spread / 6, coefficients, 1)

    def columns(self, values: Values, xp: Any = np, cells: Any = slice(None)) -> Any:
        return self._at(self.gain[:, cells], values, xp)

    def units(self, values: Values) -> Any:
        return np.exp(self._at(self.log_sd, values, np))


def _moments(gain: NDArray[Any], trials_in_cell: NDArray[Any]) -> NDArray[Any]:
    mean = np.average(gain, 1, trials_in_cell)
    return np.array([mean, np.average((gain - mean[:, None]) ** 2, 1, trials_in_cell) ** 0.5])


def _standardised(gain: NDArray[Any], moments: NDArray[Any]) -> NDArray[Any]:
    return np.asarray((gain - moments[0, :, None]) / moments[1, :, None])


def tabulate_gain(gains: Gains, trials_in_cell: NDArray[Any], likely: NDArray[Any]) -> GainTable:
    """Cover the usual weights, and any others that are `likely` under the prior."""
    low, high = np.clip(logit([likely.min(), likely.max()]) + np.array([-3, 3]), *_WIDEST)
    logits = np.arange(min(low, _USUAL[0]), max(high, _USUAL[1]) + STEP / 2, STEP)
    bits = gains(expit(logits))
    with np.errstate(all="ignore"):
        moments = _moments(bits, trials_in_cell)
        gain = _standardised(bits, moments)
    # In a long passage, m can underflow at the highest weights.
    finite = np.isfinite(gain).all(axis=(1, 2)).cumprod().astype(bool)
    if finite.sum() < 8:
        raise LexpectError("The context gain cannot be computed for these trials.")
    gain, log_sd = (spline_filter1d(part[finite], axis=0) for part in (gain, np.log(moments[1])))
    return GainTable(logits[0], gain, log_sd, moments[:, finite])


def gain_as_fitted(gains: Gains, fitted: GainTable) -> GainTable:
    """For new words, standardised by the mean and SD of the fitted ones."""
    bits = gains(expit(fitted.first + STEP * np.arange(len(fitted.gain))))
    gain = _standardised(bits, fitted.moments)
    for knot in range(1, len(gain)):  # where m underflows, it stays level
        gain[knot] = np.where(np.isfinite(gain[knot]), gain[knot], gain[knot - 1])
    return fitted._replace(gain=spline_filter1d(gain, axis=0))


def gain_error(
    table: GainTable, gains: Gains, trials_in_cell: NDArray[Any], draws: NDArray[Any]
) -> float:
    """The root mean square gap to the exact gain, in its SDs, at the worst of several draws."""
    weights = np.quantile(draws, [0.001, 0.1, 0.3, 0.5, 0.7, 0.9, 0.999])
    bits = gains(weights)
    exact = _standardised(bits, _moments(bits, trials_in_cell))
    gap = table.columns({"update_weight": weights}) - exact
    return float(np.nan_to_num(np.average(gap**2, 1, trials_in_cell) ** 0.5, nan=1).max())
