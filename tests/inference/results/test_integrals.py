"""Integrating varying terms out, against SciPy's normal densities and quadrature."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from lexpect.inference.results.left_out_units import sampled_integral

DRAWS = 200
FAMILIES = {
    "bernoulli": lambda y, mu: stats.bernoulli.logpmf(y > 0, special.expit(mu)),
    "student-t": lambda y, mu: stats.t.logpdf(y, 4, mu, 0.5),
}


@pytest.mark.parametrize("family", FAMILIES)
@given(seed=st.integers(0, 1000), trials=st.integers(2, 12))
def test_sampling_an_intercept_and_a_slope_agrees_with_quadrature(family, seed, trials):
    generator = np.random.default_rng(seed)
    design = np.column_stack([np.ones(trials), generator.normal(size=trials) / 2])
    y = design @ generator.normal(size=2) + generator.standard_t(4, trials) / 2

    def density(mu):
        return FAMILIES[family](y, mu)

    grid = np.stack(np.meshgrid(*[np.linspace(-6, 6, 121)] * 2), -1).reshape(-1, 2)
    joint = density(grid @ design.T).sum(axis=1) + stats.norm.logpdf(grid).sum(axis=1)
    own = np.broadcast_to(design, (DRAWS, trials, 2))
    found = sampled_integral(density, np.zeros((DRAWS, trials)), own, 0.01, generator)
    assert found.mean() == pytest.approx(special.logsumexp(joint, b=0.01), abs=0.05)
    assert found.std() < 0.25
