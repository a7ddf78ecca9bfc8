"""The sampler's density against the model's own, and its draws against plain NUTS."""

from functools import partial

import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from jax.flatten_util import ravel_pytree
from numpyro import handlers
from numpyro.infer import MCMC, NUTS
from numpyro.infer.util import log_density
from scipy import stats

import lexpect
from lexpect.data.trials.design import Design
from lexpect.inference.behaviour.calibration import invented_experiment
from lexpect.inference.behaviour.computed import GainTerm
from lexpect.inference.behaviour.layout import grid_of
from lexpect.inference.behaviour.posterior import BehaviourPosterior
from lexpect.inference.behaviour.predictions import Predictor
from lexpect.inference.mcmc.compiling import compiled
from lexpect.inference.mcmc.sampler import Sampler, Sampling
from lexpect.models.behaviour_model import Model, behaviour_model

PRIORS = {"update_weight": "Beta(8, 2)", "by_item": "StudentT(3, 1, 0.1)", "beta": "Cauchy(0, 0.5)"}
PRIORS |= {"item_sd": "Uniform(0, 2)", "subject_slope_sd": "Gamma(8, 20)"}


def experiment(family, **options):
    structure, design, tables = invented_experiment(family, 6, 7, 0)
    generator = np.random.default_rng(0)
    logs = 5.7 + 0.1 * design.covariates[1] + generator.normal(0, 0.2, 7)[design.levels["subject"]]
    model = Model.of(structure, [GainTerm.parameters], PRIORS)
    response = (
        100 + generator.lognormal(logs, 0.2) if structure.logged else generator.normal(logs, 0.2)
    )
    return BehaviourPosterior(model, design, Sampling(), **options), tables, response


def as_sampled(posterior, tables, response, monkeypatch):
    """The log density that NUTS sees, and the model's values, as functions of its position."""
    monkeypatch.setattr(Sampler, "run", lambda sampler, data, *_: (sampler, data))
    sampler, data = posterior.sample(tables, response)
    sampler._sites = sampler._find_sites(data)

    def values(position):
        model = handlers.substitute(handlers.seed(sampler.record, 0), sampler._unflatten(position))
        sites = handlers.trace(model).get_trace(data).values()
        return {site["name"]: site["value"] for site in sites if site["type"] == "deterministic"}

    positions = np.random.default_rng(1).normal(0, 0.7, (3, len(sampler._whole(np.zeros(0)))))
    return lambda position: -sampler._potential(position, data), values, positions


@pytest.mark.parametrize("family", ["student-t", "shifted-lognormal"])
def test_the_sampled_density_is_the_models_times_the_jacobian(family, monkeypatch):
    """With the shortcut, the integrated factor is a multivariate normal's covariance instead."""
    posterior, tables, response = experiment(family)
    model, design, is_integrated = posterior.model, posterior.design, family != "student-t"
    hidden = ["subject_intercept", "subject_slope"] * is_integrated

    with jax.enable_x64(True):
        density, values, positions = as_sampled(posterior, tables, response, monkeypatch)

        def parts(position):
            def placed(position):
                return ravel_pytree({k: x for k, x in values(position).items() if k not in hidden})[
                    0
                ]

            found = values(position)
            given = handlers.condition(behaviour_model, found)
            rest = handlers.block(given, hide=[*hidden, *["response"] * is_integrated])
            exact = log_density(rest, (model, design, tables, response), {}, {})[0]
            return density(position), exact, jax.jacfwd(placed)(position), found

        results = list(map(compiled(parts, hastily=True), positions))
    gaps = []
    for sampled, exact, jacobian, found in jax.device_get(results):
        if is_integrated:
            draws = {name: x[None] * (name not in hidden) for name, x in found.items()}
            predictor = Predictor(model.structure, design, tables, response, draws)
            levels, (z,), _, (root,) = predictor.varying()["subject"]
            covariance = (z @ root @ root.T @ z.T) * (levels == levels[:, None])
            covariance += np.eye(len(z)) * (0.3 * found["sigma"]) ** 2
            logs = np.log(response - 100 * found["shift_share"])
            exact = exact + (
                stats.multivariate_normal(predictor.mu()[0], covariance).logpdf(logs) - logs.sum()
            )
        gaps.append(sampled - exact - np.linalg.slogdet(jacobian)[1])
    assert np.ptp(gaps) < 1e-7


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 2)), min_size=1, max_size=80))
def test_the_grid_holds_each_trial_once_in_a_column_of_its_level(pairs):
    levels, cells = np.array(pairs).T
    none = np.zeros((0, len(pairs)))
    design = Design(none, none, {"f": none}, {"f": levels}, {"term": cells})
    grid = grid_of(design, "f")
    assert sorted(grid.trials[grid.is_trial > 0]) == list(range(len(pairs)))
    laid_out = grid.design(design)
    assert laid_out.levels["f"].ndim == 1 and (laid_out.levels["f"] == levels[grid.trials]).all()
    assert (laid_out.cells["term"] == cells[grid.trials]).all()


@pytest.mark.slow
def test_the_shortcut_draws_what_plain_nuts_draws_from_the_model():
    """Each parameter's mean and variance, within four Monte Carlo errors (by batch means)."""
    posterior, tables, response = experiment("lognormal")
    fast = posterior.sample(tables, response).values
    model = partial(behaviour_model, posterior.model, posterior.design, tables, response)
    with jax.enable_x64(True):
        kernel = NUTS(model, target_accept_prob=0.9)
        plain = MCMC(kernel, num_warmup=300, num_samples=1500, progress_bar=False)
        plain.run(jax.random.key(0))
        exact = jax.device_get(plain.get_samples())
    assert exact.keys() == fast.keys() | {"mu"}
    for name, chains in fast.items():
        both = [chains.reshape(-1, *chains.shape[2:]), exact[name]]
        for power in (1, 2):
            batches = [np.array_split((x - both[0].mean(axis=0)) ** power, 25) for x in both]
            means = [[batch.mean(axis=0) for batch in each] for each in batches]
            assert (np.abs(stats.ttest_ind(*means, equal_var=False).statistic) < 4.5).all(), name


@pytest.mark.slow
def test_ranks_are_uniform_for_accuracy_with_correlated_slopes():
    table = lexpect.calibrate("bernoulli", simulations=20, seed=1)
    assert {"update_weight", "subject_correlation[2]"} <= set(table["parameter"])
    assert table["uniform"].all(), table.to_string()
