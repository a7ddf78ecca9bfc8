"""The model of reanalysis, on NumPy's arrays or JAX's.

A reader drops a reading that trails by their threshold (Narayanan & Jurafsky, 1998), and pays when
it is needed after all. Thresholds vary between readers and occasions. For a reading R at word t:

    peak          = the greatest log2 odds against R, from the verb to word t - 1
    dropped       = sigmoid((peak - log2 threshold) / threshold_spread)
    standing      = min(1, P(R) / (P(rival) + P(other) / 100)), which is 1 once R leads
    need          = how far R's standing rises above its best since the peak
    p_reanalysis  = the sum of dropped * need, over the readings, until a sentence's reaches 1
    reanalysis_ms = cost * p_reanalysis
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..parameters import Default

TERM = "reanalysis"
"""Its name in a formula."""
PAPER_THRESHOLD = 5.0
INHIBITIONS = {"lexical": "lexical_inhibition", "thematic": "thematic_inhibition"}
"""The sources whose inhibitions can be fitted, with the names of their parameters."""
REANALYSIS_PRIORS = {
    "threshold": Default(
        "LogNormal(2.3, 1)", "positive", "the odds at which half of readers drop a reading"
    ),
    "threshold_spread": Default(
        "LogNormal(0, 0.7)", "positive", "the logistic scale of readers' thresholds, in bits"
    ),
    "lexical_inhibition": Default("LogitNormal(-2, 2)", "unit", "1 ignores the verb's biases"),
    "thematic_inhibition": Default("LogitNormal(-2, 2)", "unit", "1 ignores thematic fit"),
}
OTHER_WEIGHT = 0.01
"""A reading that overtakes its rival is needed, unless it is a hundredth of `other` or less."""
_CERTAIN_BITS = 60.0


class Tracks(NamedTuple):
    """The words over which each verb is followed, one verb after another. Each word is a step."""

    starts: Any
    """(steps,): whether the step is its verb's first."""
    commits: Any
    """(steps,): whether a reading can be dropped there."""
    is_told: Any
    """(steps,): whether the experimenter has said where in its sentence the need falls."""
    told: Any
    """(steps, 2): whether it falls on this step, for the first reading and the second."""


class Demand(NamedTuple):
    """What the sentence asks of any reader. Both are (..., steps, 2), by reading."""

    peak: Any
    need: Any


def at_inhibitions(corners: Any, values: Mapping[str, Any], xp: Any = np) -> Any:
    """The readings' weights, (..., steps, 3), from those at inhibitions of 0 and 1.

    `corners` is (steps, lexical, thematic, 3). A noisy-AND is linear in each inhibition, so this
    is exact. Draws may lead the `values`.
    """
    lexical, thematic = (
        xp.stack([1 - values[name], values[name]], axis=-1) for name in INHIBITIONS.values()
    )
    return xp.einsum("...l,...t,sltr->...sr", lexical, thematic, corners)


def log2_odds_against(weights: Any, xp: Any = np) -> Any:
    """(..., steps, 2): of the rival reading over this one."""
    logs = xp.log2(_floored(weights[..., :2], xp))
    return xp.clip(logs[..., ::-1] - logs, -_CERTAIN_BITS, _CERTAIN_BITS)


def demand(weights: Any, tracks: Tracks, xp: Any = np) -> Demand:
    """From the weights of the two readings and of `other` at each step, (..., steps, 3)."""
    starts, commits = tracks.starts[:, None], tracks.commits[:, None]
    named, other = weights[..., :2], OTHER_WEIGHT * weights[..., 2:]
    odds = xp.where(commits, log2_odds_against(weights, xp), -_CERTAIN_BITS)
    highest = _running_max(odds, starts, xp)
    standing = _standing(named, named[..., ::-1] + other, xp)
    best = _running_max(standing, starts | (odds >= _earlier(highest)), xp)
    peak, rise = _earlier(highest), xp.maximum(standing - _earlier(best), 0)
    # Where neither reading is in play, as after a noun taken for a verb, their odds mean nothing.
    in_play = _earlier(_standing(named.sum(axis=-1, keepdims=True), other, xp))
    whole = tracks.told * in_play * (1 - 2 ** -xp.maximum(peak, 0))
    need = xp.where(tracks.is_told[:, None], whole, rise)
    return Demand(peak, xp.where(~starts & _earlier(commits), need, 0))


def dropped(peak: Any, threshold: Any, threshold_spread: Any, xp: Any = np) -> Any:
    """The share of readers whose threshold is under `peak` bits."""
    return 0.5 + 0.5 * xp.tanh((peak - xp.log2(threshold)) / (2 * threshold_spread))


def reanalysed(asked: Demand, values: Mapping[str, Any], xp: Any = np) -> Any:
    """(..., steps): the share of readers who reanalyse. Draws may lead the `values`."""
    threshold, spread = (
        xp.asarray(values[name])[..., None, None] for name in ("threshold", "threshold_spread")
    )
    return (dropped(asked.peak, threshold, spread, xp) * asked.need).sum(axis=-1)


def once_a_sentence(shares: Any, firsts: Any, xp: Any = np) -> Any:
    """`shares`, (..., steps) in the order of the words, cut off where a sentence's sum reaches 1.

    `firsts` has the first step of each one's sentence. A reader who gives up one analysis for
    another often passes through a third, which is no second reanalysis.
    """
    before = xp.cumsum(shares, axis=-1) - shares
    return xp.minimum(shares, xp.maximum(1 - (before - before[..., firsts]), 0))


def _floored(weights: Any, xp: Any) -> Any:
    return xp.maximum(weights, xp.finfo(weights.dtype).tiny ** 0.4)  # a gradient squares it


def _standing(weight: Any, rest: Any, xp: Any) -> Any:
    return weight / _floored(xp.maximum(weight, rest), xp)


def _earlier(values: Any) -> Any:
    return values[..., np.maximum(np.arange(values.shape[-2]) - 1, 0), :]


def _running_max(values: Any, restarts: Any, xp: Any) -> Any:
    """Along the steps. Each run is lifted above those before it, so that one pass serves all."""
    axis, cumulative = values.ndim - 2, np.maximum.accumulate
    if xp is not np:
        from jax.lax import cummax as cumulative  # type: ignore[assignment]

    lifted = values + 4 * _CERTAIN_BITS * xp.cumsum(restarts, axis=-2)
    # Not against a maximum that includes the step itself: XLA may round the two copies apart.
    is_record = lifted >= _earlier(cumulative(lifted, axis))
    records = is_record * np.arange(values.shape[-2])[:, None]
    return xp.take_along_axis(values, cumulative(records, axis), axis)
