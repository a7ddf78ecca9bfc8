"""Estimates over items, with their confidence intervals."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import stats

from ..inference.reading.token_columns import INTERVAL

ALPHA = 1 - INTERVAL
_RESAMPLES = 2000


class Estimate(NamedTuple):
    value: float = np.nan
    low: float = np.nan
    high: float = np.nan


def mean_interval(values: ArrayLike) -> Estimate:
    """The mean over items, with its t interval."""
    values = np.asarray(values, float)
    if len(values) < 2:
        return Estimate(*values)
    mean, margin = values.mean(), stats.sem(values) * stats.t.isf(ALPHA / 2, len(values) - 1)
    return Estimate(mean, mean - margin, mean + margin)


def difference_interval(first: ArrayLike, second: ArrayLike) -> Estimate:
    """The difference between the means of two groups of items, with its t interval."""
    interval = stats.ttest_ind(first, second).confidence_interval(INTERVAL)
    return Estimate(np.asarray(first).mean() - np.asarray(second).mean(), *interval)


def bootstrap_interval(
    statistic: Callable[[Any], float], items: NDArray[Any], seed: int
) -> Estimate:
    """A statistic of the rows of `items`, with its percentile interval."""
    # A resample that repeats one item may have no statistic.
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        draws = stats.bootstrap(
            (np.arange(len(items)),),
            lambda rows: statistic(items[rows]),
            n_resamples=_RESAMPLES,
            method="percentile",
            rng=seed,
        ).bootstrap_distribution
    return Estimate(statistic(items), *np.nanquantile(draws, [ALPHA / 2, 1 - ALPHA / 2]))
