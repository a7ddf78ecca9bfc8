"""The mixture of usual and slow trials, against SciPy."""

import jax
import numpy as np
import pytest
from scipy import stats

from lexpect.data.trials.design import Scale
from lexpect.models.slow_trials import LogNormalMixture

FAMILY = LogNormalMixture(Scale(6.0, 0.5, 100.0), ("reanalysis", "reanalysis_lag1"), True)
VALUES = {
    "sigma": 0.4,
    "slow_share": 0.1,
    "slow_shift": 1.6,
    "slow_sigma": 0.8,
    "reanalysis_ceiling": 0.5,
    "reanalysis_lag1_ceiling": 0.25,
    "reanalysis": np.array([0, 1, 0.4]),
    "reanalysis_lag1": np.array([0, 0, 0.8]),
}
MU = np.array([5.8, 6.0, 6.3])
SHARE = np.array([0.1, 0.55, 1 - 0.9 * 0.8 * 0.8])
USUAL, SLOW = stats.lognorm(0.2, scale=np.exp(MU)), stats.lognorm(0.4, scale=np.exp(MU + 0.8))


def test_the_density_is_scipys_far_into_the_tails():
    y = np.array([1e-8, 30, 400, 900, 1e12])[:, None]
    exact = np.logaddexp(np.log1p(-SHARE) + USUAL.logpdf(y), np.log(SHARE) + SLOW.logpdf(y))
    np.testing.assert_allclose(FAMILY.log_density(y, MU, VALUES), exact)
    with jax.enable_x64(True):
        np.testing.assert_allclose(FAMILY.distribution(MU, VALUES).log_prob(y), exact)


def test_both_simulators_and_the_mean_follow_that_density():
    mean = (1 - SHARE) * USUAL.mean() + SHARE * SLOW.mean()
    assert FAMILY.mean(MU, VALUES) == pytest.approx(mean)
    assert FAMILY.distribution(MU, VALUES).mean == pytest.approx(mean, rel=1e-5)
    for y in (
        FAMILY.simulate(np.random.default_rng(0), np.tile(MU, (3000, 1)), VALUES),
        np.asarray(FAMILY.distribution(MU, VALUES).sample(jax.random.key(0), (3000,))),
    ):
        ranks = (1 - SHARE) * USUAL.cdf(y) + SHARE * SLOW.cdf(y)
        assert stats.kstest(ranks, "uniform").pvalue.min() > 0.005
