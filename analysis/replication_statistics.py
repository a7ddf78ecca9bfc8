"""Intervals over items, and the papers' analyses of variance."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import stats
from scipy.linalg import helmert
from statsmodels.regression.linear_model import OLS

from ..inference.token_columns import INTERVAL

Floats = NDArray[np.floating[Any]]
ALPHA = 1 - INTERVAL
_RESAMPLES = 2000


class Estimate(NamedTuple):
    value: float = np.nan
    low: float = np.nan
    high: float = np.nan


class FTest(NamedTuple):
    f: float
    df: int
    df_error: int
    mse: float
    p: float

    def __str__(self) -> str:
        p = "p < .001" if self.p < 0.001 else f"p = {self.p:.3f}".replace("0.", ".")
        return f"F({self.df}, {self.df_error}) = {self.f:.2f}, MSE = {self.mse:.2g}, {p}"


def mean_interval(values: ArrayLike) -> Estimate:
    """The mean over items, with its t interval."""
    values = np.asarray(values, float)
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
    random = np.random.default_rng(seed)
    draws = [statistic(random.choice(items, len(items))) for _ in range(_RESAMPLES)]
    return Estimate(statistic(items), *np.nanquantile(draws, [ALPHA / 2, 1 - ALPHA / 2]))


def anova(scores: ArrayLike, groups: ArrayLike | None = None) -> dict[str, FTest]:
    """A split-plot ANOVA of (items, conditions), with type III sums of squares.

    It tests the conditions ('within') and, given two groups of items or more, the groups
    ('between') and their 'interaction'. Orthonormal contrasts split the two error terms.
    """
    scores = np.asarray(scores, float)
    items, conditions = scores.shape
    members = pd.get_dummies(np.zeros(items) if groups is None else groups).to_numpy(float)
    contrasts, each = helmert(conditions, full=True), np.eye(conditions - 1)
    among_groups = helmert(members.shape[1], full=True)

    def test(responses: Floats, design: Floats, hypothesis: Floats) -> FTest:
        fit = OLS(responses.ravel(), design).fit()
        result = fit.f_test(hypothesis)
        df = int(result.df_num), int(result.df_denom)
        return FTest(float(result.fvalue), *df, float(fit.mse_resid), float(result.pvalue))

    within = contrasts[1:] @ scores.T, np.kron(each, members)
    tests = {"within": test(*within, np.kron(each, among_groups[:1]))}
    if members.shape[1] > 1:
        tests["between"] = test(scores @ contrasts[0], members, among_groups[1:])
        tests["interaction"] = test(*within, np.kron(each, among_groups[1:]))
    return tests
