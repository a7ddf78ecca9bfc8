"""Each family's three forms against SciPy, and the priors as users give them."""

import jax
import numpy as np
import numpyro.distributions as dist
import pytest
from scipy import special, stats

from lexpect import LexpectError
from lexpect.data.trials.design import Scale
from lexpect.models.distributions import Correlations
from lexpect.models.families import FAMILIES
from lexpect.models.parameters import Default
from lexpect.models.priors import parse_prior, prior_of, priors_in_force

MU, SD, VALUES = 1.2, 0.25, {"sigma": 0.5, "nu": 5.0, "shift_share": 0.3}


@pytest.mark.parametrize(
    ("name", "logged", "reference"),
    [
        ("normal", False, stats.norm(MU, SD)),
        ("lognormal", True, stats.lognorm(SD, scale=np.exp(MU))),
        ("shifted-lognormal", True, stats.lognorm(SD, 0.6, np.exp(MU))),
        ("student-t", False, stats.t(5, MU, SD)),
        ("bernoulli", False, stats.bernoulli(special.expit(MU))),
    ],
)
def test_densities_means_and_simulations_are_scipys(name, logged, reference):
    family = FAMILIES[name](Scale(0.0, 0.5, 2.0), (), logged)
    y = family.simulate(np.random.default_rng(0), np.full(20_000, MU), VALUES)
    expected = (reference.logpmf if name == "bernoulli" else reference.logpdf)(y[:20])
    assert family.log_density(y[:20], MU, VALUES) == pytest.approx(expected)
    defined = jax.jit(lambda y: family.distribution(MU, VALUES).log_prob(y))(y[:20])
    assert defined == pytest.approx(expected, abs=1e-4)
    assert family.mean(MU, VALUES) == pytest.approx(reference.mean())
    assert (y.mean(), y.std()) == pytest.approx((reference.mean(), reference.std()), rel=0.03)


def test_student_t_of_times_is_of_their_log():
    family, y = FAMILIES["student-t"](Scale(0.0, 0.5, 2.0), (), True), np.array([0.5, 3.0, 40.0])
    expected = stats.t(5, MU, SD).logpdf(np.log(y)) - np.log(y)
    assert family.log_density(y, MU, VALUES) == pytest.approx(expected)
    assert jax.jit(family.distribution(MU, VALUES).log_prob)(y) == pytest.approx(expected, abs=1e-4)


def test_correlations_have_the_lkj_density_of_their_matrix():
    pairs = np.array([[0.3, -0.2, 0.5], [0.0, 0.0, 0.0]])
    determinant = np.linalg.det([[1, 0.3, -0.2], [0.3, 1, 0.5], [-0.2, 0.5, 1]])
    found = jax.jit(lambda pairs: Correlations(3, 2.5).log_prob(pairs))(pairs)
    assert found[0] - found[1] == pytest.approx(1.5 * np.log(determinant), abs=1e-5)


@pytest.mark.parametrize(
    ("prior", "values", "reference"),
    [
        ("normal(1, 2)", "real", stats.norm(1, 2)),
        ("student_t(3, 0, 2)", "real", stats.t(3, 0, 2)),
        ("Gamma(2, 4)", "positive", stats.gamma(2, scale=0.25)),
        ("LogNormal(-1, .5)", "positive", stats.lognorm(0.5, scale=np.exp(-1))),
        (" Beta( 2,10 ) ", "unit", stats.beta(2, 10)),
        (dist.Beta(2, 10), "unit", stats.beta(2, 10)),
        (dist.TruncatedNormal(1, 2, low=0.0), "positive", stats.truncnorm(-0.5, np.inf, 1, 2)),
    ],
)
def test_priors_are_read_as_given(prior, values, reference):
    defaults = {"x": Default("", values, "")}
    in_force = priors_in_force({"x": prior}, defaults, ["x"])
    found = jax.jit(prior_of("x", in_force, defaults).log_prob)(0.3)
    assert float(found) == pytest.approx(reference.logpdf(0.3), abs=1e-4)


def test_a_distribution_is_kept_as_text_that_reads_back_and_must_suit_its_parameter():
    defaults = {"x": Default("", "unit", "")}
    text = str(priors_in_force({"x": dist.Beta(2.0, 10.0)}, defaults, ["x"])["x"])
    assert float(parse_prior("x", text, "unit").mean) == pytest.approx(1 / 6)
    with pytest.raises(LexpectError, match="x runs from 0 to 1"):
        priors_in_force({"x": dist.HalfNormal(1.0)}, defaults, ["x"])
