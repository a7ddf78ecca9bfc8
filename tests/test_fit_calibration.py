"""The fast samplers against the exact models: calibration, and plain NUTS on the same data."""

from dataclasses import replace
from functools import partial

import jax
import numpy as np
import pandas as pd
import pytest
from numpyro.infer import MCMC, NUTS
from scipy import stats

import lexpect
from lexpect.data.design import Scale, Structure
from lexpect.inference.behaviour_posterior import BehaviourPosterior
from lexpect.inference.calibration import DRAWS, invented_experiment, invented_text, uniformity
from lexpect.inference.diagnostics import unconstrained
from lexpect.inference.fits import pooled
from lexpect.inference.gain_table import tabulate_gain
from lexpect.inference.sampler import Sampling
from lexpect.inference.text_posterior import TextPosterior
from lexpect.inference.text_simulation import simulate_text
from lexpect.models.behaviour_model import behaviour_model
from lexpect.models.text_model import padded, text_model

# Firm priors keep every simulated text within the smallest table, which is compiled once.
FIRM = {"prior_weight": "LogNormal(2.5, 0.4)", "update_weight": "LogitNormal(-1, 0.4)"}
FIRM |= {f"{name}{level}_sd": "HalfNormal(0.2)" for name in FIRM for level in ("", "_group")}


@pytest.mark.parametrize(("model", "priors"), [("text", FIRM), ("behaviour", None)])
def test_ranks_are_uniform(model, priors):
    table = lexpect.calibrate(model, simulations=30, priors=priors, seed=1)
    assert "update_weight" in table["parameter"].tolist()
    assert table["uniform"].all(), table.to_string()


@pytest.mark.parametrize(("shift", "sd", "uniform"), [(0, 1, True), (1, 1, False), (0, 0.3, False)])
def test_the_test_of_ranks_sees_a_shifted_or_narrow_posterior(shift, sd, uniform):
    generator = np.random.default_rng(0)
    below = generator.normal(shift, sd, (DRAWS, 30)) < generator.normal(size=30)
    assert uniformity(pd.DataFrame({"x": below.sum(axis=0)}), 0)["uniform"].item() == uniform


def assert_plain_nuts_agrees(fast, model):
    """Each parameter's mean and variance, within four Monte Carlo errors (by batch means)."""
    with jax.enable_x64(True):
        kernel = NUTS(model, target_accept_prob=0.9)
        plain = MCMC(kernel, num_warmup=400, num_samples=1500, progress_bar=False)
        plain.run(jax.random.key(0))
        exact = jax.device_get(plain.get_samples(group_by_chain=True))
    shared = fast.keys() & exact.keys()
    assert "update_weight" in shared and len(shared) > 6
    for name in shared:
        both = [unconstrained(name, pooled(draws[name])) for draws in (fast, exact)]
        for power in (1, 2):
            batches = [np.array_split((x - both[0].mean(axis=0)) ** power, 25) for x in both]
            means = [[batch.mean(axis=0) for batch in each] for each in batches]
            assert (np.abs(stats.ttest_ind(*means, equal_var=False).statistic) < 4).all(), name


@pytest.mark.slow
def test_the_posterior_of_unusual_text_under_unusual_priors_is_the_exact_models():
    text = replace(invented_text(6, 10, 30, 0), groups=np.arange(6) // 3)
    text = simulate_text(text, np.geomspace(2, 200, 6), np.linspace(0.2, 0.9, 6), 0)
    priors = {"prior_weight": "Gamma(2, 1)", "update_weight": "Uniform(0.6, 0.99)"}
    priors |= {
        f"{w}_weight{s}_sd": "Gamma(8, 8)" for w in ("prior", "update") for s in ("", "_group")
    }
    fast = TextPosterior(text.groups, priors, Sampling()).sample(text)[0].values
    assert_plain_nuts_agrees(fast, partial(text_model, *padded(text), priors))


@pytest.mark.slow
def test_the_posterior_of_shifted_times_under_unusual_priors_is_the_exact_models():
    design, contexts = invented_experiment(10, 8, 0)
    structure = Structure("shifted-lognormal", ("a", "b", "context_gain"), 10, 8, True, True)
    priors = {"update_weight": "Beta(8, 2)", "a": "StudentT(3, 1, 0.1)", "beta": "Cauchy(0, 0.5)"}
    priors |= {f"{u}{s}_sd": "Gamma(8, 20)" for u in ("item", "subject") for s in ("", "_slope")}
    generator = np.random.default_rng(0)
    logs = 5 + 0.2 * design.covariates[:, 1] + generator.normal(0, 0.3, 8)[design.subjects]
    response = 200 + generator.lognormal(logs, 0.4)
    scale = Scale(np.log(response).mean(), np.log(response).std(), response.min())
    with jax.enable_x64(True):
        gains = jax.jit(jax.vmap(contexts.gain))
        table = tabulate_gain(lambda w: np.asarray(gains(w)), np.bincount(design.cells), np.r_[0.5])
    fast = BehaviourPosterior(design, structure, table, priors, Sampling()).sample(response, scale)
    exact = partial(behaviour_model, design, structure, scale, contexts.gain, response, priors)
    assert_plain_nuts_agrees(fast.values, exact)
