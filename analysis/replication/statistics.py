"""The papers' analyses of variance."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats
from scipy.linalg import helmert
from statsmodels.regression.linear_model import OLS

from ...data.arrays import Floats


class FTest(NamedTuple):
    f: float
    df: int
    df_error: int
    mse: float
    p: float

    def __str__(self) -> str:
        p = "p < .001" if self.p < 0.001 else f"p = {self.p:.3f}".replace("0.", ".")
        return f"F({self.df}, {self.df_error}) = {self.f:.2f}, MSE = {self.mse:.2g}, {p}"

    def power(self, df_error: int, alpha: float) -> float:
        """The chance of finding an effect of this size with `df_error` in place of ours."""
        noncentrality = self.df * max(self.f - 1, 0) * df_error / self.df_error
        critical = stats.f.isf(alpha, self.df, df_error)
        return float(stats.ncf.sf(critical, self.df, df_error, noncentrality))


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
