"""The columns that `ice` adds to a table, with credible intervals where there is a fit."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...data.arrays import Floats, Indices
from ...data.progress import Progress, silent
from . import IceModel


def ice_columns(
    model: IceModel,
    words: Sequence[str],
    starts: Indices,
    wanted: NDArray[np.bool_],
    draws: Floats | None = None,
    progress: Progress = silent,
) -> dict[str, Floats]:
    """The output columns for each word. Only the `wanted` words get values.

    With `draws` of the update weight, these are posterior medians with 95% intervals.
    """
    weights = None if draws is None else np.unique(np.quantile(draws, np.linspace(0, 1, 41)))
    places = np.where(wanted, np.arange(len(words)), -1)
    alone, gains = model.read(words, starts, weights, places, progress)
    gain, intervals = gains[0], {}
    if draws is not None and weights is not None:
        lower, gain, upper = _posterior_quantiles(gains, weights, draws)
        intervals = {"ice_bits_lower": alone - upper, "ice_bits_upper": alone - lower}
        intervals |= {"context_gain_bits_lower": lower, "context_gain_bits_upper": upper}
    values = {"ice_bits": alone - gain, "distinctiveness_bits": alone, "context_gain_bits": gain}
    return values | intervals


def _posterior_quantiles(gains: Floats, weights: Floats, draws: Floats) -> Floats:
    """(3, words): 2.5%, 50% and 97.5%, interpolating gains from these weights to the draws.

    Gain need not be monotone in the weight, so the ends of the weight's interval are not enough.
    """
    thinned = np.quantile(draws, np.linspace(0, 1, 401))
    spread = np.column_stack([np.interp(thinned, weights, row) for row in np.eye(len(weights))])
    parts = np.array_split(gains, gains.shape[1] // 10_000 + 1, axis=1)
    return np.hstack([np.quantile(spread @ part, [0.025, 0.5, 0.975], axis=0) for part in parts])
